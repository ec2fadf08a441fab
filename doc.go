// Package trellis runs chain models on generated SIMD kernels, in pure Go.
// This package says which kernels are in use; the work is in three others:
//
//   - [github.com/trellis/trellis/chain] does inference on tables of
//     scores: Viterbi, marginals and their gradients.
//   - [github.com/trellis/trellis/crf] trains and applies linear-chain
//     conditional random fields.
//   - [github.com/trellis/trellis/maxsum] chooses the few states that
//     represent a sequence best.
//
// The fastest kernels that the CPU can run are chosen once, at start-up. The
// environment variable TRELLIS_KERNELS asks for others, and the build tag
// purego leaves all assembly out.
package trellis

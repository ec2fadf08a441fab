// Package trellis runs chain models on generated SIMD kernels, in pure Go. This package only says which kernels are in
// use. The work is done in four others:
//
//   - [github.com/trellis/trellis/chain] does inference on tables of scores: Viterbi, marginals and their
//     gradients.
//   - [github.com/trellis/trellis/crf] trains and applies linear-chain conditional random fields.
//   - [github.com/trellis/trellis/hmm] fits and runs hidden Markov models.
//   - [github.com/trellis/trellis/maxsum] chooses the few states that represent a sequence best.
//
// The fastest set of kernels that the CPU can run is chosen once, at start-up. To ask for another set, name it in the
// environment variable TRELLIS_KERNELS. To leave all assembly out, build with the tag purego.
package trellis

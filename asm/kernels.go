package main

import "slices"

// kernels lists the kernels, in the order in which they are emitted.
var kernels = []kernel{
	// Training
	centreWeightsKernel,
	mulAddKernel,
	alphaStarKernel,
	betaStarKernel,
	logStarKernel,
	logPairsKernel,
	matMulKernel,
	gatherKernel,
	gatherShrunkKernel,
	scatterKernel,

	// Max-sum messages
	gammaKernel,
	gammaPrimeKernel,
	etaKernel,
	alphaMessageKernel,
	beliefKernel,
	supportKernel,

	// Viterbi and the marginals
	padKernel,
	centreKernel,
	expKernel,
	logKernel,
	addKernel,
	mulKernel,
	maxPlusKernel,
	backtraceKernel,
	alphaKernel,
	betaKernel,
	logSweepKernel,

	// Sparse, tied and per-step chains, and streams
	tileMaxPlusKernel,
	tileMaxPlusTiedKernel,
	tileProductKernel,
	tileLogSumKernel,
	tileLogMeanKernel,
	alphaRowKernel,
	removeDriftKernel,
	normaliseKernel,
	pickKernel,
	bestMovesKernel,

	// Few labels
	fewViterbiKernel,
	putLanesKernel,
	getLanesKernel,
	centreLanesKernel,
	maxPlusLanesKernel,
	backtraceLanesKernel,
	alphaLanesKernel,
	betaLanesKernel,
	pairLanesKernel,
	zeroBelowLanesKernel,

	// Many labels, and masks
	maxPlusSlabKernel,
	offsetKernel,
	dotKernel,
	zeroBelowKernel,

	// Compiled models
	prefetchKernel,
	gatherLayersKernel,
}

// A kernel is one routine in assembly. A method in internal/kernels says what
// it computes, and checks every argument before calling it.
//
// Some arguments mean the same in every kernel. A row has labels real elements,
// and is padded to pitch bytes, which is a whole number of vectors. A table has
// a row for each label. Counts, such as steps and rows, are at least 1.
type kernel struct {
	name string
	// signature is the parameters and at most one result, as in Go. Each is an
	// int, a pointer, or F, which stands for the element type.
	signature string
	// elements are the types for which the kernel has assembly. For another
	// type, its method runs plain Go.
	elements []element
	// isNarrow says that the kernel is for vectors of at most 32 bytes. It may have too few
	// elements to fill wider ones, or need an integer register for each lane.
	isNarrow bool
	// body emits the instructions.
	body func(*assembler)
}

// targetOn returns the target whose assembly of k runs when t is in use.
func (k kernel) targetOn(t target) target {
	if k.isNarrow && t.narrower != nil {
		return *t.narrower
	}
	return t
}

// isEmittedFor reports whether t has assembly of its own for k in e.
func (k kernel) isEmittedFor(t target, e element) bool {
	return slices.Contains(k.elements, e) && k.targetOn(t).name == t.name
}

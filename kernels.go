package trellis

import "github.com/trellis/trellis/internal/kernels"

// Kernels returns the set of kernels in use: "avx512", "avx2", "neon" or
// "generic".
func Kernels() string { return kernels.Active().String() }

// A KernelChoice says how the kernels were chosen.
type KernelChoice struct {
	// Requested is the value of TRELLIS_KERNELS at start-up. A set that this
	// CPU or build lacks is never run.
	Requested string
	// Available lists the sets that can run here, fastest first.
	Available []string
	// Reason says why [Kernels] is the one in use.
	Reason string
}

// ExplainKernels says how the kernels were chosen.
func ExplainKernels() KernelChoice {
	var c KernelChoice
	c.Requested, c.Reason = kernels.Explain()
	for _, set := range kernels.Available() {
		c.Available = append(c.Available, set.String())
	}
	return c
}

package trellis_test

import (
	"fmt"
	"slices"

	"github.com/trellis/trellis"
)

func ExampleKernels() {
	fmt.Println(slices.Contains(trellis.ExplainKernels().Available, trellis.Kernels()))
	// Output: true
}

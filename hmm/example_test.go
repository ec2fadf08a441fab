package hmm_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/hmm"
)

func Example() {
	// A machine's power draw is low, high, and low again. One reading is missing.
	x := mat.NewDense(10, 1, []float64{1.1, 0.9, 1.0, 7.8, 8.2, math.NaN(), 8.0, 1.2, 0.8, 1.0})

	model, _, err := hmm.Fit(context.Background(), []*mat.Dense{x}, hmm.Options{States: 2})
	if err != nil {
		log.Fatal(err)
	}
	path, err := model.Viterbi(x)
	if err != nil {
		log.Fatal(err)
	}

	means := model.Emission.(*hmm.Gaussian).Means
	for _, state := range path {
		fmt.Printf("%.0f ", means.At(state, 0))
	}
	// Output: 1 1 1 8 8 8 8 1 1 1
}

func ExampleFilter() {
	// A service has about 1 error a minute while it is healthy, and about 6 while it is not.
	model := &hmm.Model{
		Initial:    []float64{1, 0},
		Transition: mat.NewDense(2, 2, []float64{0.99, 0.01, 0.1, 0.9}),
		Emission:   &hmm.Poisson{Rates: mat.NewDense(2, 1, []float64{1, 6})},
	}
	filter, err := model.NewFilter()
	if err != nil {
		log.Fatal(err)
	}

	for _, count := range []float64{0, 2, 5, 7} {
		if err := filter.Push([]float64{count}); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.2f ", filter.Belief()[1])
	}
	// Output: 0.00 0.00 0.39 1.00
}

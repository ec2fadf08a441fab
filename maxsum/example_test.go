package maxsum_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/maxsum"
)

func Example() {
	// How badly each of three states represents each of five steps.
	d := mat.NewDense(5, 3, []float64{
		0, 4, 9,
		1, 4, 9,
		1, 0, 8,
		9, 4, 0,
		9, 5, 1,
	})
	r, err := maxsum.Solve(context.Background(), maxsum.Problem{Dissimilarity: d, Lambda: 2}, maxsum.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.States, r.Assignment, r.Cost)
	// Output: [0 2] [0 0 0 2 2] 7
}

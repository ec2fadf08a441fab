package hmm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/hmm"
)

// Waits is an emission of our own: a waiting time from an exponential distribution, with a mean for each state. It
// needs no scratch memory, so it is its own Estimator.
type Waits struct {
	Means []float64
}

func (w *Waits) Dims() (states, columns int)     { return len(w.Means), 1 }
func (w *Waits) NumParameters() int              { return len(w.Means) }
func (w *Waits) Prepare() (hmm.Evaluator, error) { return w, nil }

func (w *Waits) Check(row []float64) error {
	if row[0] < 0 {
		return errors.New("a wait cannot be negative")
	}
	return nil
}

func (w *Waits) LogDensities(dst, x *mat.Dense) {
	dst.Apply(func(t, state int, _ float64) float64 {
		if math.IsNaN(x.At(t, 0)) {
			return 0
		}
		return -math.Log(w.Means[state]) - x.At(t, 0)/w.Means[state]
	}, dst)
}

func (w *Waits) Sample(dst []float64, state int, rng *rand.Rand) {
	dst[0] = w.Means[state] * rng.ExpFloat64()
}

// NumSums counts two sums for each state: its weight, and its weighted waits.
func (w *Waits) NumSums() int { return 2 * len(w.Means) }

func (w *Waits) AddSums(sums []float64, x, weights *mat.Dense) {
	for t, wait := range mat.Col(nil, 0, x) {
		if math.IsNaN(wait) {
			continue
		}
		for state, weight := range weights.RawRowView(t) {
			sums[2*state] += weight
			sums[2*state+1] += weight * wait
		}
	}
}

func (w *Waits) Estimate(sums []float64, _ hmm.Smoothing) hmm.Emission {
	means := slices.Clone(w.Means)
	for state := range means {
		if sums[2*state+1] > 0 {
			means[state] = sums[2*state+1] / sums[2*state]
		}
	}
	return &Waits{Means: means}
}

func ExampleEmission() {
	start := &hmm.Model{
		Initial:    []float64{0.5, 0.5},
		Transition: mat.NewDense(2, 2, []float64{0.9, 0.1, 0.1, 0.9}),
		Emission:   &Waits{Means: []float64{1, 5}},
	}
	x := mat.NewDense(8, 1, []float64{1, 3, 2, 2, 900, 1100, 800, 1200})
	fitted, _, err := hmm.Fit(context.Background(), []*mat.Dense{x}, hmm.Options{Init: start})
	if err != nil {
		log.Fatal(err)
	}

	// To read the model back from JSON, give it an emission of the right type first.
	text, err := json.Marshal(fitted)
	if err != nil {
		log.Fatal(err)
	}
	var waits Waits
	if err := json.Unmarshal(text, &hmm.Model{Emission: &waits}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1g\n", waits.Means)
	// Output: [2 1e+03]
}

// Package synthetic generates the data of the demo, the tests and the benchmarks.
package synthetic

import (
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/maxsum"
)

// Sticky returns the default problem for a walk of a Gaussian hidden Markov
// model in four dimensions, and the walk itself. It stays where it is with the
// given probability, and moves among the first active states only.
func Sticky(seed uint64, steps, states, active int, stay float64) (maxsum.Problem, []int) {
	const dims, spread = 4, 1.5
	rng := rand.New(rand.NewPCG(seed, 0))
	means, transition := mat.NewDense(states, dims, nil), mat.NewDense(states, states, nil)
	means.Apply(func(int, int, float64) float64 { return spread * rng.NormFloat64() }, means)
	transition.Apply(func(i, j int, _ float64) float64 {
		if i == j {
			return stay
		}
		return (1 - stay) / float64(states-1)
	}, transition)
	d, walk := mat.NewDense(steps, states, nil), make([]int, steps)
	for t := range walk {
		if walk[t] = walk[max(0, t-1)]; rng.Float64() > stay {
			walk[t] = (walk[t] + 1 + rng.IntN(active-1)) % active
		}
		for k, mean := range means.RawRowView(walk[t]) {
			x := mean + rng.NormFloat64()
			for i := range states {
				d.Set(t, i, d.At(t, i)+(x-means.At(i, k))*(x-means.At(i, k))/2)
			}
		}
	}
	return maxsum.NewProblem(d, nil, transition), walk
}

// A Noise spoils training labels.
type Noise int

// The kinds of noise.
const (
	Clean      Noise = iota
	MissedRuns       // a quarter of the runs of 1 are labelled 0
	Flipped          // a fifth of the labels are flipped
)

// TwoStates returns sequences of 200 items from a chain of two states that
// switches with probability 0.05. Each item shows one of four symbols, with the
// probabilities .4, .3, .2 and .1, or in the other state their reverse.
func TwoStates(rng *rand.Rand, count int, noise Noise) []crf.Sequence {
	symbols := []string{"a", "a", "a", "a", "b", "b", "b", "c", "c", "d"}
	reversed := map[string]string{"a": "d", "b": "c", "c": "b", "d": "a"}
	sequences := make([]crf.Sequence, count)
	for k := range sequences {
		state, missed := rng.IntN(2), false
		for t := range 200 {
			switched := t > 0 && rng.Float64() < 0.05
			if switched {
				state = 1 - state
			}
			if switched || t == 0 {
				missed = noise == MissedRuns && rng.Float64() < 0.25
			}
			symbol, label := symbols[rng.IntN(len(symbols))], state
			if state == 1 {
				symbol = reversed[symbol]
			}
			if missed {
				label = 0
			} else if noise == Flipped && rng.Float64() < 0.2 {
				label = 1 - label
			}
			item := crf.Item{Attributes: []crf.Attribute{{Name: symbol, Value: 1}}, Label: strconv.Itoa(label)}
			sequences[k].Items = append(sequences[k].Items, item)
		}
	}
	return sequences
}

// Normal returns a matrix of standard normal numbers.
func Normal(seed uint64, rows, columns int) *mat.Dense {
	rng := rand.New(rand.NewPCG(seed, 0))
	m := mat.NewDense(rows, columns, nil)
	m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
	return m
}

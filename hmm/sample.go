package hmm

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// Sample draws a sequence of so many rows from the model, and returns it with the state of each row. A nil rng means
// a source with a random seed.
func (m *Model) Sample(rows int, rng *rand.Rand) (x *mat.Dense, states []int, err error) {
	evaluator, err := m.prepare()
	if err != nil {
		return nil, nil, err
	}
	if rows < 0 {
		return nil, nil, invalid("number of rows %d: it must not be negative", rows)
	}
	if rows == 0 {
		return new(mat.Dense), nil, nil
	}
	if rng == nil {
		rng = rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	}

	x = mat.NewDense(rows, m.columns(), nil)
	states = make([]int, rows)
	next := m.Initial
	for t := range states {
		states[t] = draw(next, rng)
		evaluator.Sample(x.RawRowView(t), states[t], rng)
		next = m.Transition.RawRowView(states[t])
	}
	return x, states, nil
}

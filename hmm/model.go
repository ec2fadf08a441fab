package hmm

import (
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
)

// A Model is a hidden Markov model. Each method checks the fields, and returns an error that wraps [ErrInvalid] if they
// do not make a model.
type Model struct {
	// Initial has the probability of starting in each state. They sum to 1.
	Initial []float64
	// Transition has the probability of moving from a row's state to a column's. Each row sums to 1.
	Transition *mat.Dense
	// Emission says what each state emits.
	Emission Emission
}

// Chain returns the initial and transition probabilities as a chain, whose scores are their logarithms. With the scores
// from [Model.LogDensities] it gives all that package chain offers, such as the n best paths or a streaming decoder.
func (m *Model) Chain() (*chain.Model, error) {
	if err := m.checkMoves(); err != nil {
		return nil, err
	}
	start := logOf(m.initialRow())
	return chain.New(logOf(m.Transition).dense(), start.Data, nil)
}

// initialRow returns m.Initial, which is not empty, as a matrix of one row.
func (m *Model) initialRow() *mat.Dense { return mat.NewDense(1, len(m.Initial), m.Initial) }

// checkMoves checks the initial and transition probabilities.
func (m *Model) checkMoves() error {
	if m == nil || len(m.Initial) == 0 {
		return invalid("model: it has no initial probabilities")
	}
	states := len(m.Initial)
	if err := checkDistributions("initial probabilities", m.initialRow(), 1, states); err != nil {
		return err
	}
	return checkDistributions("transition probabilities", m.Transition, states, states)
}

// prepare checks the whole model, and returns an evaluator of its emission.
func (m *Model) prepare() (Evaluator, error) {
	if err := m.checkMoves(); err != nil {
		return nil, err
	}
	if m.Emission == nil {
		return nil, invalid("model: it has no emission")
	}
	evaluator, err := m.Emission.Prepare()
	if err != nil {
		return nil, err
	}

	states, columns := m.Emission.Dims()
	if states != len(m.Initial) || columns < 1 {
		const format = "emission: it has %d states and %d columns, and the model has %d states"
		return nil, invalid(format, states, columns, len(m.Initial))
	}
	return evaluator, nil
}

// columns returns the number of columns in a sequence.
func (m *Model) columns() int {
	_, columns := m.Emission.Dims()
	return columns
}

package hmm

import (
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/kernels"
)

// A Filter follows a stream of rows, and gives the probability of each state now. Its memory does not grow with the
// stream. It is for one goroutine at a time, and comes from [Model.NewFilter].
type Filter struct {
	chain           *chain.Filter
	evaluator       Evaluator
	states, columns int

	// These are scratch, so that a steady stream allocates nothing.
	scores               []float64
	rowsView, scoresView mat.Dense
}

// NewFilter returns a filter that has seen no rows.
func (m *Model) NewFilter() (*Filter, error) {
	evaluator, err := m.prepare()
	if err != nil {
		return nil, err
	}
	model, err := m.Chain()
	if err != nil {
		return nil, err
	}
	return &Filter{chain: model.NewFilter(), evaluator: evaluator, states: len(m.Initial), columns: m.columns()}, nil
}

// Push takes in any whole number of rows, laid end to end. For a moment without a reading, push a row of NaN.
//
// If the model cannot emit the rows, the error is [ErrInfeasible]. After any error the filter is as it was before the
// call, so the stream can go on.
func (f *Filter) Push(rows []float64) error {
	if len(rows)%f.columns != 0 {
		return invalid("rows: there are %d values, and a row has %d", len(rows), f.columns)
	}
	if len(rows) == 0 {
		return nil
	}

	x := tableOver(rows, len(rows)/f.columns, f.columns)
	if err := checkRows(x, f.columns, f.evaluator); err != nil {
		return err
	}
	return f.pushChecked(x)
}

// pushChecked takes in rows that have passed checkRows.
func (f *Filter) pushChecked(x table) error {
	f.scores = kernels.Resize(f.scores, x.Rows*f.states)
	scores := tableOver(f.scores, x.Rows, f.states)
	f.evaluator.LogDensities(scores.in(&f.scoresView), x.in(&f.rowsView))
	return f.chain.Push(f.scores)
}

// Belief returns the probability of each state at the latest row, given the rows so far. It is read-only, valid until
// the next Push, and empty before the first row.
func (f *Filter) Belief() []float64 { return f.chain.Belief() }

// LogLikelihood returns what [Model.LogLikelihood] would for the rows so far.
func (f *Filter) LogLikelihood() float64 { return f.chain.LogPartition() }

// Reset forgets the rows so far.
func (f *Filter) Reset() { f.chain.Reset() }

// Package chain does exact inference on a linear chain, given tables of scores.
//
// A path y gives each of T positions one of L labels. Its score is
//
//	start[y_0] + Σ scores[t][y_t] + Σ transition[y_t][y_(t+1)] + end[y_(T−1)]
//
// and its probability is exp(score)/Z. With log probabilities as scores this
// is a hidden Markov model; with a classifier's outputs, a conditional random
// field. A score of −Inf forbids. NaN, +Inf and anything above 1e290, where
// sums could overflow, give a [*ValueError].
//
// Tables are [*mat.Dense] with a row for each position, and may be strided
// views. An empty Dense is a sequence of no positions. Inputs are never
// written. A destination is overwritten, and sized if it is empty. Any other
// wrong shape is a mistake in the program, and panics.
package chain

import (
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
)

// A Model is the transition, start and end scores of a chain. It never
// changes, and is safe for concurrent use.
type Model struct {
	chain lattice.Chain[float64]
	// Of these two, a model has one.
	transition *mat.Dense
	fill       func(t int, transition *mat.Dense)
	// single returns the chain in float32, which is made on first use.
	single func() (lattice.Chain[float32], error)
}

// New returns the model with the same L×L transition scores at every step, a
// row for each label that is left. start and end have L elements or are nil.
// All three are copied.
func New(transition mat.Matrix, start, end []float64) (*Model, error) {
	labels, columns := transition.Dims()
	if labels != columns {
		panicShape("transition", labels, columns, labels, labels)
	}
	m, err := newModel(labels, start, end)
	if err != nil {
		return nil, err
	}
	m.transition, m.chain.Table = mat.DenseCopyOf(transition), new(lattice.Table[float64])
	if err := m.chain.Table.Load(m.chain.Shape, rowsOf(m.transition)); err != nil {
		return nil, public(err)
	}
	m.chain.Table.Exponentiate()
	return m, nil
}

// NewVarying returns a model whose transitions differ at each step. No table is
// stored: whenever the move from position t to t+1 is needed, fill is given an
// L×L table of zeros to write it in, and must not keep it.
//
// fill is called several times for each step, in any order, and from as many
// goroutines as use the model. It must give the same scores each time, for as
// long as a [Posterior] from the model is read.
func NewVarying(labels int, fill func(t int, transition *mat.Dense), start, end []float64) (*Model, error) {
	if fill == nil {
		panic("chain: fill is nil")
	}
	m, err := newModel(labels, start, end)
	if err != nil {
		return nil, err
	}
	m.fill = fill
	return m, nil
}

func newModel(labels int, start, end []float64) (*Model, error) {
	if labels < 1 {
		return nil, errNoLabels
	}
	check := func(name string, scores []float64) error {
		if len(scores) != 0 && len(scores) != labels {
			panicShape(name, 1, len(scores), 1, labels)
		}
		return public(lattice.Check(name, scores))
	}
	if err := check("start", start); err != nil {
		return nil, err
	}
	if err := check("end", end); err != nil {
		return nil, err
	}
	m := &Model{chain: lattice.Chain[float64]{
		Shape: kernels.NewShape[float64](labels), Start: slices.Clone(start), End: slices.Clone(end),
	}}
	m.single = sync.OnceValues(m.narrow)
	return m, nil
}

// WithContext returns a model like m whose calls give up with ctx's error once
// ctx ends, as do those of a [Posterior] that it fills. The two share their
// tables, so it costs next to nothing. A [Batch] uses the context that it is given.
func (m *Model) WithContext(ctx context.Context) *Model {
	if m == nil || m.chain.Context == nil && ctx.Done() == nil {
		return m // no context can end here, so there is nothing to copy
	}
	bound := *m
	bound.chain.Context = ctx
	return &bound
}

// NumLabels returns L.
func (m *Model) NumLabels() int {
	if m == nil {
		return 0
	}
	return m.chain.Shape.Labels()
}

// A stepper lends a varying model's callback its table.
type stepper struct {
	model *Model
	table mat.Dense
}

func (s *stepper) Step(t int) lattice.Rows[float64] {
	labels := s.model.NumLabels()
	s.table.Reset()
	s.table.ReuseAs(labels, labels)
	s.model.fill(t, &s.table)
	return rowsOfShape("transition", &s.table, labels, labels)
}

// bind returns the model's chain, which may use s, and the rows of scores.
func (m *Model) bind(s *stepper, scores *mat.Dense) (c lattice.Chain[float64], rows lattice.Rows[float64], err error) {
	if m.NumLabels() == 0 {
		return c, rows, errNoLabels
	}
	c, s.model = m.chain, m
	if m.fill != nil {
		c.Steps = s
	}
	if scores != nil && !scores.IsEmpty() {
		rows = rowsOfShape("scores", scores, scores.RawMatrix().Rows, m.NumLabels())
	}
	return c, rows, nil
}

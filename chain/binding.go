package chain

import (
	"context"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
	"github.com/trellis/trellis/internal/matrix"
	"github.com/trellis/trellis/internal/moves"
)

// A binding is one goroutine's view of a model, as package lattice takes it.
type binding[F kernels.Float] struct {
	chain lattice.Chain[F]
	// These compute transitions that vary. They are nil until there is a model that
	// needs them, and then keep their memory for the next.
	source  *fillSource[F]
	perStep *moves.PerStep[F]
	ragged  *moves.Ragged[F]
}

// bind returns the chain with the given parameters and context, which may be nil.
// It is valid until the next call.
func (b *binding[F]) bind(ctx context.Context, p *parameters[F]) *lattice.Chain[F] {
	b.chain.Start = p.start
	b.chain.End = p.end
	b.chain.Tie = p.tie
	b.chain.Sizes = p.sizes
	b.chain.Context = ctx
	b.chain.Moves = p.fixed
	if p.fill != nil {
		b.chain.Moves = b.varyingMoves(p)
	}
	return &b.chain
}

// varyingMoves returns the transitions of a model that has a callback.
func (b *binding[F]) varyingMoves(p *parameters[F]) moves.Moves[F] {
	if b.source == nil {
		b.source = new(fillSource[F])
		b.perStep = new(moves.PerStep[F])
		b.ragged = new(moves.Ragged[F])
	}
	b.source.labels = p.shape.Labels()
	b.source.sizes = p.sizes
	b.source.fill = p.fill

	if p.sizes != nil {
		b.ragged.Use(p.shape, p.sizes, b.source)
		return b.ragged
	}
	b.perStep.Use(p.shape, b.source)
	return b.perStep
}

// size returns the number of elements that b holds on to, roughly.
func (b *binding[F]) size() int {
	if b.source == nil {
		return 0
	}
	return cap(b.source.cells) + b.perStep.Size() + b.ragged.Size()
}

// A fillSource is a [moves.Source] that gets each table from a user's callback.
type fillSource[F kernels.Float] struct {
	labels int
	sizes  []int // nil unless the model is ragged
	fill   func(t int, transition *mat.Dense)

	table     mat.Dense // what fill writes in
	cells     []float64 // the table's memory
	converted []F       // the same in F, if that is float32
}

// Step implements [moves.Source].
func (s *fillSource[F]) Step(t int) matrix.View[F] {
	rows, columns := s.labels, s.labels
	if s.sizes != nil {
		rows, columns = s.sizes[t], s.sizes[t+1]
	}
	s.cells = kernels.Reuse(s.cells, rows*columns+moves.Slack)
	clear(s.cells)
	s.table.SetRawMatrix(blas64.General{Rows: rows, Cols: columns, Stride: columns, Data: s.cells[:rows*columns]})
	s.fill(t, &s.table)

	// fill may have given the table other memory, or even another shape.
	if r, c := s.table.Dims(); r != rows || c != columns {
		panicShape("transition", r, c, rows, columns)
	}
	raw := s.table.RawMatrix()
	if data, isFloat64 := any(raw.Data).([]F); isFloat64 {
		return matrix.View[F]{Data: data, Rows: rows, Stride: raw.Stride}
	}
	s.converted = kernels.Reuse(s.converted, len(s.cells))
	clear(s.converted[rows*columns:])
	return convertTable(s.converted, viewOf(&s.table), columns)
}

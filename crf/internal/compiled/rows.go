package compiled

import (
	"math"

	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/kernels"
)

// A term is a multiple of a row of scores. The zero value adds nothing.
type term = kernels.Term[float32]

// termUnless returns x if differences is 0, and otherwise the zero term. The CPU could not predict a branch
// on that, so there is none.
func termUnless(differences uint64, x term) term {
	var mask uint32
	if differences == 0 { // The compiler makes this a conditional move.
		mask = math.MaxUint32
	}
	return term{Row: x.Row & mask, Factor: math.Float32frombits(math.Float32bits(x.Factor) & mask)}
}

// A rowBuilder makes the table of rows, and the terms that refer to it.
//
// The table starts with a row for each label, which is 1 for that label and 0 for the others. Most
// attributes have one weight, and their term is that weight times such a row.
type rowBuilder struct {
	weights *weights.Model
	shape   kernels.Shape[float32]
	table   []float32
	room    int // The number of rows that may still be added. It is below 0 if the table is too large.

	attributes []term    // By attribute.
	sum        []float64 // A row without padding.
}

// newRowBuilder gives a term to each attribute. It fails if their rows would take too much memory.
func newRowBuilder(w *weights.Model, shape kernels.Shape[float32]) (b *rowBuilder, ok bool) {
	const (
		cellsPerWeight = 32
		leastCells     = 1 << 23
		mostCells      = 1 << 27
	)
	cells := min(mostCells, max(leastCells, cellsPerWeight*int64(len(w.Values))))
	b = &rowBuilder{
		weights:    w,
		shape:      shape,
		room:       int(cells) / shape.Stride(),
		attributes: make([]term, w.Attributes.Len()),
		sum:        make([]float64, shape.Labels()),
	}

	for label := range b.sum {
		b.sum[label] = 1
		b.addRow()
	}
	for attribute := range b.attributes {
		labels, first := w.Layout.State.Row(attribute)
		switch {
		case len(labels) == 1:
			b.attributes[attribute] = term{Row: uint32(labels[0]), Factor: float32(w.Values[first])}
		case len(labels) > 1 && b.room <= 0:
			return nil, false
		case len(labels) > 1:
			b.addToSum(attribute)
			b.attributes[attribute] = b.addRow()
		}
	}
	return b, true
}

// sumOf returns one term for the sum of some attributes.
func (b *rowBuilder) sumOf(attributes []int) term {
	switch len(attributes) {
	case 0:
		return term{}
	case 1:
		return b.attributes[attributes[0]]
	}
	for _, attribute := range attributes {
		b.addToSum(attribute)
	}
	return b.addRow()
}

func (b *rowBuilder) addToSum(attribute int) {
	labels, first := b.weights.Layout.State.Row(attribute)
	for n, label := range labels {
		b.sum[label] += b.weights.Values[first+n]
	}
}

// addRow moves b.sum to a new row of the table, and returns the row's term.
func (b *rowBuilder) addRow() term {
	row := len(b.table) / b.shape.Stride()
	b.table = append(b.table, make([]float32, b.shape.Stride())...)
	cells := b.shape.Row(b.table, row)
	for label, x := range b.sum {
		cells[label] = float32(x)
	}
	clear(b.sum)
	b.room--
	return term{Row: uint32(row), Factor: 1}
}

// finish returns the table, aligned for the kernels and with no spare memory.
func (b *rowBuilder) finish() []float32 {
	table := kernels.Resize[float32](nil, len(b.table))
	copy(table, b.table)
	return table
}

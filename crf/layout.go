package crf

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/lattice"
)

// A block is a sparse table of weights with a row for each attribute. A cell is
// a label, or for a move from·L + to; a row's cells increase.
type block struct {
	starts []int32 // of each row in cells, and the end of the last
	cells  []int32
	offset int // of its weights among all
}

// row returns an attribute's cells, and the index of the first one's weight.
func (b *block) row(attribute int) (cells []int32, first int) {
	if attribute >= len(b.starts)-1 {
		return nil, 0
	}
	lo := b.starts[attribute]
	return b.cells[lo:b.starts[attribute+1]], b.offset + int(lo)
}

// find returns the index of a weight, or −1 if there is none.
func (b *block) find(attribute, cell int) int {
	cells, first := b.row(attribute)
	if k, found := slices.BinarySearch(cells, int32(cell)); found {
		return first + k
	}
	return -1
}

// followedBy returns a block with b's rows, and from the row first on those of more.
func (b *block) followedBy(more block, first int) block {
	starts := slices.Clone(b.starts[:len(b.starts)-1])
	end := int32(len(b.cells))
	for len(starts) < first {
		starts = append(starts, end)
	}
	for _, start := range more.starts {
		starts = append(starts, end+start)
	}
	return block{starts: starts, cells: slices.Concat(b.cells, more.cells)}
}

// addRow adds to dst, by cell, the weights of row t's attributes times their values.
func (b *block) addRow(dst, w []float64, l *lists, t int) {
	for k, end := l.Row(t); k < end; k++ {
		attribute, value := l.At(k)
		b.add(dst, w, attribute, value)
	}
}

func (b *block) add(dst, w []float64, attribute int, value float64) {
	cells, first := b.row(attribute)
	for n, weight := range w[first:][:len(cells)] {
		dst[cells[n]] += value * weight
	}
}

// An entry is a weight on its way into a block.
type entry struct {
	attribute, cell int32
	value           float64
}

// sortedBy is a stable counting sort, for small keys.
func sortedBy[T any](items []T, key func(T) int32) []T {
	top, ordered := int32(0), true
	for _, item := range items {
		top, ordered = max(top, key(item)), ordered && key(item) >= top
	}
	if ordered {
		return items
	}
	starts, sorted := make([]int32, top+2), make([]T, len(items))
	for _, item := range items {
		starts[key(item)+1]++
	}
	for k := range top {
		starts[k+1] += starts[k]
	}
	for _, item := range items {
		sorted[starts[key(item)]] = item
		starts[key(item)]++
	}
	return sorted
}

// newBlock returns the block of the entries, and its weights. Repeats add up.
func newBlock(entries []entry) (b block, w []float64) {
	entries = sortedBy(sortedBy(entries, func(e entry) int32 { return e.cell }), func(e entry) int32 { return e.attribute })
	b.cells, w = make([]int32, 0, len(entries)), make([]float64, 0, len(entries))
	for k, e := range entries {
		if k > 0 && e.attribute == entries[k-1].attribute && e.cell == entries[k-1].cell {
			w[len(w)-1] += e.value
			continue
		}
		for len(b.starts) <= int(e.attribute) {
			b.starts = append(b.starts, int32(len(w)))
		}
		b.cells, w = append(b.cells, e.cell), append(w, e.value)
	}
	b.starts = append(b.starts, int32(len(w)))
	return b, w
}

// A layout says what each element of a vector of weights is for.
type layout struct {
	labels int
	state  block // attribute and label
	pairs  block // one row: label and label
	edge   block // attribute, label and label
	dims   int   // dimension and label, all of them, from dense on
	dense  int
}

func (l *layout) blocks() [3]*block { return [3]*block{&l.state, &l.pairs, &l.edge} }

// place puts the blocks one after another, and returns the number of weights.
func (l *layout) place() int {
	l.dense = 0
	for _, b := range l.blocks() {
		b.offset, l.dense = l.dense, l.dense+len(b.cells)
	}
	return l.dense + l.dims*l.labels
}

// dimension returns the weights of one dimension of the vectors.
func (l *layout) dimension(w []float64, d int) []float64 { return w[l.dense+d*l.labels:][:l.labels] }

// transitions sets the L×L table dst to the weights of the pairs of labels.
func (l *layout) transitions(dst, w []float64) {
	clear(dst)
	cells, first := l.pairs.row(0)
	for n, cell := range cells {
		dst[cell] = w[first+n]
	}
}

// score sets rows of dst to the scores of items from lo on, straight from the
// sparse weights. The error is ctx's.
func (l *layout) score(ctx context.Context, dst lattice.Rows[float64], w []float64, e *encoded, lo int) error {
	for t := range dst.N {
		if err := ctx.Err(); err != nil {
			return err
		}
		row := dst.Row(t, l.labels)
		clear(row)
		l.state.addRow(row, w, &e.state, lo+t)
		for d, x := range e.vectors[(lo+t)*l.dims:][:l.dims] {
			floats.AddScaled(row, x, l.dimension(w, d))
		}
	}
	return nil
}

// addGradient is score transposed, for one item: it adds to w factor times the
// gradient that comes from residual, the gradient in the item's scores.
func (l *layout) addGradient(w, residual []float64, factor float64, e *encoded, t int) {
	for k, end := e.state.Row(t); k < end; k++ {
		attribute, value := e.state.At(k)
		cells, first := l.state.row(attribute)
		for n, cell := range cells {
			w[first+n] += factor * value * residual[cell]
		}
	}
	for d, x := range e.vectors[t*l.dims:][:l.dims] {
		floats.AddScaled(l.dimension(w, d), factor*x, residual)
	}
}

package crf

import (
	"context"

	"github.com/trellis/trellis/internal/kernels"
)

// Most of the time of a sparse CRF goes on adding up weights. A few attributes
// account for most of those, so their weights are copied into padded rows that
// the kernels add whole. The weights themselves stay sparse.

// hotRows says which attributes have such a row. The rows of the vectors'
// dimensions follow theirs.
type hotRows struct {
	shape      kernels.Shape[float64]
	layout     *layout
	rowOf      []int32 // by attribute; −1 for none
	attributes []int32 // by row
}

func newHotRows(l *layout, hot func(attribute, cells int) bool) hotRows {
	h := hotRows{shape: kernels.NewShape[float64](l.labels), layout: l, rowOf: make([]int32, len(l.state.starts)-1)}
	for attribute := range h.rowOf {
		h.rowOf[attribute] = -1
		if cells, _ := l.state.row(attribute); len(cells) > 0 && hot(attribute, len(cells)) {
			h.rowOf[attribute], h.attributes = int32(len(h.attributes)), append(h.attributes, int32(attribute))
		}
	}
	return h
}

// newTable returns a table of zeros.
func (h *hotRows) newTable() []float64 {
	return kernels.Resize[float64](nil, (len(h.attributes)+h.layout.dims)*h.shape.Stride())
}

func (h *hotRows) split(table []float64) (attributes, dimensions []float64) {
	n := len(h.attributes) * h.shape.Stride()
	return table[:n], table[n:]
}

// spread copies the weights into the table.
func (h *hotRows) spread(table, w []float64) {
	for r, attribute := range h.attributes {
		row := h.shape.Row(table, r)
		cells, first := h.layout.state.row(int(attribute))
		for n, cell := range cells {
			row[cell] = w[first+n]
		}
	}
	for d := range h.layout.dims {
		copy(h.shape.Row(table, len(h.attributes)+d), h.layout.dimension(w, d))
	}
}

// collect is spread in reverse.
func (h *hotRows) collect(w, table []float64) {
	for r, attribute := range h.attributes {
		row := h.shape.Row(table, r)
		cells, first := h.layout.state.row(int(attribute))
		for n, cell := range cells {
			w[first+n] = row[cell]
		}
	}
	for d := range h.layout.dims {
		copy(h.layout.dimension(w, d), h.shape.Row(table, len(h.attributes)+d))
	}
}

// inChunks visits the padded rows of a sequence in pieces that are quick for a
// kernel, with each piece's items. It stops early if ctx ends, so the callers of
// these methods must check ctx before they use a result.
func (h *hotRows) inChunks(ctx context.Context, rows []float64, first int, visit func(rows []float64, lo, hi int)) {
	s := h.shape
	n, chunk := len(rows)/s.Stride(), max(1, min(s.Chunk(), (1<<19)/s.Stride()/max(1, h.layout.dims)))
	for lo := 0; lo < n && ctx.Err() == nil; lo += chunk {
		hi := min(n, lo+chunk)
		visit(s.Rows(rows, lo, hi), first+lo, first+hi)
	}
}

// score sets the rows of items from first on to what the table gives them.
// hot lists the items' rows of the table.
func (h *hotRows) score(ctx context.Context, rows, table []float64, hot *lists, vectors []float64, first int) {
	attributes, dimensions := h.split(table)
	h.inChunks(ctx, rows, first, func(rows []float64, lo, hi int) {
		clear(rows)
		h.shape.Gather(rows, attributes, hot, lo)
		h.shape.AddProduct(rows, vectors[lo*h.layout.dims:hi*h.layout.dims], dimensions)
	})
}

// addGradient is score transposed.
func (h *hotRows) addGradient(ctx context.Context, table, rows []float64, hot *lists, vectors []float64, first int) {
	attributes, dimensions := h.split(table)
	h.inChunks(ctx, rows, first, func(rows []float64, lo, hi int) {
		h.shape.Scatter(attributes, rows, hot, lo)
		h.shape.AddTransposedProduct(dimensions, vectors[lo*h.layout.dims:hi*h.layout.dims], rows)
	})
}

package crf

import (
	"context"
	"slices"
)

// tagRows is a model's state weights, laid out for tagging, which is bound by
// the latency of memory and by branches. An attribute with many weights has a
// padded row, and one with up to two has them beside their labels.
type tagRows struct {
	hotRows
	table []float64
	few   []fewWeights // by attribute
}

type fewWeights struct {
	w      [2]float64 // 0 where there is none
	labels [2]uint16
	row    int32 // or −1 for none, or inBlock
}

// inBlock marks weights that are too many for fewWeights, and too few for a row.
const inBlock = -2

func newTagRows(l *layout, w []float64) *tagRows {
	r := &tagRows{hotRows: newHotRows(l, func(_, cells int) bool { return cells > max(2, l.labels/12) })}
	r.table, r.few = r.newTable(), make([]fewWeights, len(r.rowOf))
	r.spread(r.table, w)
	for attribute, row := range r.rowOf {
		few := &r.few[attribute]
		cells, first := l.state.row(attribute)
		if few.row = row; row < 0 && len(cells) > len(few.w) {
			few.row = inBlock
		}
		for n := 0; few.row == -1 && n < len(cells); n++ {
			few.w[n], few.labels[n] = w[first+n], uint16(cells[n])
		}
	}
	r.rowOf = nil
	return r
}

// sorting is the scratch of scoreItems.
type sorting struct {
	found  []fewWeights
	rows   []int32
	values []float64
	hot    lists
}

// scoreItems sets the padded scores of the items from first on. The error is ctx's.
func (r *tagRows) scoreItems(ctx context.Context, scores, w []float64, s *sorting, e *encoded, first int) error {
	r.inChunks(ctx, scores, first, func(scores []float64, lo, hi int) {
		start, _ := e.state.Row(lo)
		_, end := e.state.Row(hi - 1)
		n := end - start
		s.found, s.rows, s.values = slices.Grow(s.found[:0], n)[:n], slices.Grow(s.rows[:0], n)[:n], slices.Grow(s.values[:0], n)[:n]
		// These loads don't wait for each other.
		for k := range s.found {
			attribute, value := e.state.At(start + k)
			if s.found[k], s.values[k] = (fewWeights{row: -1}), value; attribute < len(r.few) {
				s.found[k] = r.few[attribute]
			}
		}
		for k := range s.found {
			s.rows[k] = s.found[k].row
		}
		s.hot.Truncate(0)
		for t := lo; t < hi; t++ {
			from, to := e.state.Row(t)
			s.hot.AddRow(s.rows[from-start:to-start], s.values[from-start:to-start])
		}
		r.score(ctx, scores, r.table, &s.hot, e.vectors[lo*r.layout.dims:], 0)
		for t := lo; t < hi; t++ {
			row := r.shape.Row(scores, t-lo)
			for k, to := e.state.Row(t); k < to; k++ {
				few, value := &s.found[k-start], s.values[k-start]
				switch few.row {
				case -1:
					row[few.labels[0]] += value * few.w[0]
					row[few.labels[1]] += value * few.w[1]
				case inBlock:
					attribute, _ := e.state.At(k)
					r.layout.state.add(row, w, attribute, value)
				}
			}
		}
	})
	return ctx.Err()
}

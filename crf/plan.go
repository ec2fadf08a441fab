package crf

import (
	"context"
	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/kernels"
)

// hotCount is how often an attribute must occur to get a padded row in training.
const hotCount = 64

// A term is a rare attribute's weight, and the cell of its sequence's padded
// scores that it adds to.
type term struct{ cell, weight int32 }

// A plan is a dataset's attributes, sorted by how they are best added up.
type plan struct {
	hotRows
	data *Dataset
	hot  lists // of rows of the table
	// full lists the rare attributes that have a weight for every label.
	full lists
	// The other rare ones are flattened into one loop for each sequence, which
	// has no branch to mispredict.
	terms    []term
	values   []float64 // of the terms; nil if all are 1
	termEnds []int     // by sequence, after a 0
}

func newPlan(ctx context.Context, d *Dataset, l *layout) (*plan, error) {
	counts := make([]int32, d.attributes.Len())
	countAttributes(&d.state, counts)
	p := &plan{data: d, termEnds: make([]int, 1, d.Len()+1)}
	p.hotRows = newHotRows(l, func(attribute, _ int) bool { return counts[attribute] >= hotCount })
	isFull := func(cells []int32) bool { return len(cells) == l.labels && l.labels > 4 }
	hot, terms := 0, 0
	for attribute, row := range p.rowOf {
		if cells, _ := l.state.row(attribute); row >= 0 {
			hot += int(counts[attribute])
		} else if !isFull(cells) {
			terms += int(counts[attribute]) * len(cells)
		}
	}
	p.hot.Grow(d.items, hot)
	p.terms = make([]term, 0, terms)
	for k := range d.Len() {
		lo, hi := d.span(k)
		if hi-lo > kernels.MaxEntries/p.shape.Stride() {
			return nil, invalid("sequence %d: its items times the labels are over the limit of 2³¹", k)
		}
		for t := lo; t < hi; t++ {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for n, end := d.state.Row(t); n < end; n++ {
				attribute, value := d.state.At(n)
				switch cells, first := l.state.row(attribute); {
				case len(cells) == 0:
				case p.rowOf[attribute] >= 0:
					p.hot.Add(int(p.rowOf[attribute]), value)
				case isFull(cells):
					p.full.Add(first, value)
				default:
					p.addTerms((t-lo)*p.shape.Stride(), cells, first, value)
				}
			}
			p.hot.End()
			p.full.End()
		}
		p.termEnds = append(p.termEnds, len(p.terms))
	}
	return p, nil
}

func (p *plan) addTerms(row int, cells []int32, first int, value float64) {
	if value != 1 && p.values == nil {
		p.values = make([]float64, cap(p.terms))
		kernels.Fill(p.values, 1)
	}
	for n, cell := range cells {
		if p.values != nil {
			p.values[len(p.terms)] = value
		}
		p.terms = append(p.terms, term{int32(row) + cell, int32(first + n)})
	}
}

// eachTerms visits the terms of sequence k a part at a time, with their values,
// which are nil if all are 1. It stops early if ctx ends.
func (p *plan) eachTerms(ctx context.Context, k int, visit func(terms []term, values []float64)) {
	const part = 1 << 16
	end := p.termEnds[k+1]
	for lo := p.termEnds[k]; lo < end && ctx.Err() == nil; lo += part {
		hi := min(end, lo+part)
		if p.values == nil {
			visit(p.terms[lo:hi], nil)
		} else {
			visit(p.terms[lo:hi], p.values[lo:hi])
		}
	}
}

// scoreSequence sets the padded scores of sequence k. The error is ctx's.
func (p *plan) scoreSequence(ctx context.Context, scores, table, w []float64, k int) error {
	lo, hi := p.data.span(k)
	p.score(ctx, scores, table, &p.hot, p.data.vectors, lo)
	p.eachTerms(ctx, k, func(terms []term, values []float64) { addTermScores(scores, w, terms, values) })
	for t := lo; t < hi && p.full.Entries() > 0 && ctx.Err() == nil; t++ {
		for n, end := p.full.Row(t); n < end; n++ {
			first, value := p.full.At(n)
			floats.AddScaled(p.shape.Row(scores, t-lo), value, w[first:][:p.layout.labels])
		}
	}
	return ctx.Err()
}

// addRareGradient is the rare attributes' part of scoreSequence, transposed.
func (p *plan) addRareGradient(ctx context.Context, gradient, residual []float64, k int) error {
	p.eachTerms(ctx, k, func(terms []term, values []float64) { addTermGradients(gradient, residual, terms, values) })
	lo, hi := p.data.span(k)
	for t := lo; t < hi && p.full.Entries() > 0 && ctx.Err() == nil; t++ {
		for n, end := p.full.Row(t); n < end; n++ {
			first, value := p.full.At(n)
			floats.AddScaled(gradient[first:][:p.layout.labels], value, p.shape.Row(residual, t-lo))
		}
	}
	return ctx.Err()
}

func addTermScores(scores, w []float64, terms []term, values []float64) {
	if values == nil {
		for _, x := range terms {
			scores[x.cell] += w[x.weight]
		}
	}
	for n, value := range values {
		scores[terms[n].cell] += value * w[terms[n].weight]
	}
}

func addTermGradients(gradient, residual []float64, terms []term, values []float64) {
	if values == nil {
		for _, x := range terms {
			gradient[x.weight] += residual[x.cell]
		}
	}
	for n, value := range values {
		gradient[terms[n].weight] += value * residual[terms[n].cell]
	}
}

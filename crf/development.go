package crf

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/parallel"
)

// development is held-out data in a problem's numbers, and the weights that have
// done best on it.
type development struct {
	problem *Problem
	data    *Dataset
	encoded
	truth    []int // −1 where it is not known, or is a label that training lacks
	labelled int

	// The saved model has more than the weights that are trained: also those of
	// [Options.Init] for attributes that the training data lacks. Any that occur
	// here are numbered after the training data's, and layout has rows for both.
	layout *layout
	frozen [3][]float64 // by block

	best           []float64
	loss, accuracy float64
	waited         int
}

func newDevelopment(ctx context.Context, p *Problem, data *Dataset) (*development, error) {
	switch {
	case data.Len() == 0:
		return nil, invalid("development data: it holds no sequence")
	case data.template.String() != p.data.template.String() || data.dims != p.data.dims:
		return nil, invalid("development data: its template or the length of its vectors is not the training data's")
	}
	d := &development{problem: p, data: data}
	var extra dict.Dict
	number := func(name string) int {
		if p.opts.Init == nil || p.opts.Init.attributes.Find(name) < 0 {
			return -1
		}
		return p.data.attributes.Len() + extra.Add(name)
	}
	for k := range data.Len() {
		seq, err := data.sequence(ctx, k)
		if err != nil {
			return nil, err
		}
		if err := d.add(ctx, seq, nil, &p.data.attributes, number); err != nil {
			return nil, err
		}
		for _, item := range seq.Items {
			d.truth = append(d.truth, p.labels.Find(item.Label))
			if item.Label != "" {
				d.labelled++
			}
		}
	}
	if d.labelled == 0 {
		return nil, invalid("development data: no item has a label")
	}
	return d, d.addFrozen(ctx, &extra)
}

// addFrozen sets layout and frozen, for the extra attributes.
func (d *development) addFrozen(ctx context.Context, extra *dict.Dict) error {
	p := d.problem
	d.layout = p.layout
	if extra.Len() == 0 {
		return nil
	}
	var entries [3][]entry
	for w := range p.opts.Init.Weights() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if p.frozen(w) && extra.Find(w.Attribute) >= 0 {
			entries[w.Kind] = append(entries[w.Kind], entryOf(w, p.labels, extra.Find))
		}
	}
	extended := *p.layout
	for kind, b := range extended.blocks() {
		if len(entries[kind]) > 0 {
			var more block
			more, d.frozen[kind] = newBlock(entries[kind])
			*b = b.followedBy(more, p.data.attributes.Len())
		}
	}
	extended.place()
	d.layout = &extended
	return nil
}

// model returns what would be saved with the weights w, as far as this data can tell.
func (d *development) model(w []float64) (*Model, error) {
	p := d.problem
	if d.layout == p.layout {
		return p.view(w)
	}
	var parts [][]float64
	for kind, b := range p.layout.blocks() {
		parts = append(parts, w[b.offset:][:len(b.cells)], d.frozen[kind])
	}
	parts = append(parts, w[p.layout.dense:])
	return newModel(p.labels, &p.data.attributes, d.layout, slices.Concat(parts...), p.settings())
}

// observe returns the accuracy of w, and keeps w if that is the best yet.
func (d *development) observe(ctx context.Context, w []float64, loss float64) (float64, error) {
	m, err := d.model(w)
	if err != nil {
		return 0, err
	}
	var right atomic.Int64
	err = parallel.For(ctx, d.problem.opts.Threads, d.data.Len(), func(_, k int) error {
		s := getScratch()
		defer s.release()
		lo, hi := d.data.span(k)
		c, err := m.score(ctx, s, &d.encoded, lo, hi)
		if err == nil {
			err = m.decode(ctx, s, c)
		}
		count := 0
		for t, label := range s.path {
			if err == nil && label == d.truth[lo+t] {
				count++
			}
		}
		right.Add(int64(count))
		return err
	})
	accuracy := float64(right.Load()) / float64(d.labelled)
	if d.waited++; err == nil && (d.best == nil || accuracy > d.accuracy) {
		d.best, d.loss, d.accuracy, d.waited = append(d.best[:0], w...), loss, accuracy, 0
	}
	return accuracy, err
}

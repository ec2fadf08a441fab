package crf

import (
	"context"
	"sync/atomic"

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

	best           []float64
	loss, accuracy float64
	waited         int
}

func newDevelopment(p *Problem, data *Dataset) (*development, error) {
	switch {
	case data.Len() == 0:
		return nil, invalid("development data: it holds no sequence")
	case data.template.String() != p.data.template.String() || data.dims != p.data.dims:
		return nil, invalid("development data: its template or the length of its vectors is not the training data's")
	}
	d := &development{problem: p, data: data}
	for k := range data.Len() {
		seq := data.sequence(k)
		d.add(seq, nil, &p.data.attributes, nil)
		for _, item := range seq.Items {
			if d.truth = append(d.truth, p.labels.Find(item.Label)); item.Label != "" {
				d.labelled++
			}
		}
	}
	if d.labelled == 0 {
		return nil, invalid("development data: no item has a label")
	}
	return d, nil
}

// observe returns the accuracy of w, and keeps w if that is the best yet.
func (d *development) observe(ctx context.Context, w []float64, loss float64) (float64, error) {
	m, err := d.problem.view(w)
	if err != nil {
		return 0, err
	}
	var right atomic.Int64
	err = parallel.For(ctx, d.problem.opts.Threads, d.data.Len(), func(_, k int) error {
		s := getScratch()
		defer s.release()
		lo, hi := d.data.span(k)
		c, err := m.score(s, &d.encoded, lo, hi)
		if err == nil {
			err = m.decode(s, c)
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

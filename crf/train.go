package crf

import (
	"context"
	"time"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/train"
)

// Train returns a model of the data. If ctx ends first, it returns the best model so far together with
// ctx's error, or no model if no iteration was done.
func Train(ctx context.Context, data *Dataset, opts Options) (*Model, Result, error) {
	began := time.Now()
	p, err := newProblem(ctx, data, opts)
	if err != nil {
		return nil, Result{}, err
	}
	if err := p.inner.CheckScheme(ctx); err != nil {
		return nil, Result{}, err
	}
	heldOut, err := heldOutData(opts.Development, data)
	if err != nil {
		return nil, Result{}, err
	}

	w, result, stopped := train.Run(ctx, p.inner, heldOut, progressReporter(opts.Progress, began))
	if w == nil {
		return nil, Result{}, stopped
	}
	m, err := p.Model(w)
	if err != nil {
		return nil, Result(result), err
	}
	return m, Result(result), stopped
}

// heldOutData checks that development data suits the training data, and returns it as the trainer takes
// it. It returns nil if there is none.
func heldOutData(development, training *Dataset) (*train.Data, error) {
	if development == nil {
		return nil, nil
	}
	if development.Len() == 0 {
		return nil, invalid.Errorf("development data: it holds no sequence")
	}

	sameTemplate := development.template.unwrap().Equal(training.template.unwrap())
	sameDims := development.data.Items.Dims == training.data.Items.Dims
	if !sameTemplate || !sameDims {
		return nil, invalid.Errorf(
			"development data: its template or the length of its vectors is not the training data's")
	}
	return &development.data, nil
}

// progressReporter returns the function through which the trainer calls report, or nil if report is nil.
func progressReporter(report func(Progress), began time.Time) func(train.Progress) {
	if report == nil {
		return nil
	}
	return func(p train.Progress) {
		report(Progress{
			Objective: Objective(p.Objective),
			Iteration: p.Iteration,
			Dual:      p.Dual,
			Loss:      p.Loss,
			Accuracy:  p.Accuracy,
			F1:        p.F1,
			Elapsed:   time.Since(began),
		})
	}
}

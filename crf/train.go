package crf

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/lattice"
	"github.com/trellis/trellis/internal/lbfgs"
)

// Train returns a model of the data. If ctx ends first, it returns the best
// model so far together with ctx's error, or no model if no iteration was done.
func Train(ctx context.Context, data *Dataset, opts Options) (*Model, Result, error) {
	began := time.Now()
	p, err := newProblem(ctx, data, opts)
	if err != nil {
		return nil, Result{}, err
	}
	t := &trainer{Problem: p, began: began, w: p.Start()}
	t.result.Candidates = len(t.w)
	// Faults in the scheme or the development data must show before the work.
	if err = t.checkScheme(ctx); err == nil && opts.Development != nil {
		t.development, err = newDevelopment(ctx, p, opts.Development)
	}
	if err != nil {
		return nil, Result{}, err
	}
	err = t.run(ctx)
	if err != nil && (ctx.Err() == nil || t.result.Iterations == 0) {
		return nil, Result{}, err
	}
	p.plan, p.idle = nil, nil // so that building the model can reuse their memory
	m, buildErr := p.Model(t.w)
	return m, t.result, cmp.Or(buildErr, err)
}

// A trainer is what the algorithms share: the weights, the count, the progress
// and early stopping.
type trainer struct {
	*Problem
	began       time.Time
	w           []float64
	objective   Objective
	result      Result
	development *development
	err         error // that ended an observation
}

func (t *trainer) run(ctx context.Context) error {
	stage := func(objective Objective, train func(context.Context) error) error {
		t.objective = objective
		err := cmp.Or(train(ctx), t.err)
		if d := t.development; d != nil && d.best == nil && err == nil { // no iteration was needed
			t.result.Accuracy, err = d.observe(ctx, t.w, t.result.Loss)
		} else if d != nil && d.best != nil {
			copy(t.w, d.best)
			t.result.Loss, t.result.Accuracy, d.waited = d.loss, d.accuracy, 0
		}
		return err
	}
	switch t.opts.Algorithm {
	case LBFGS:
		err := stage(Likelihood, t.minimize)
		if err == nil && t.opts.Objective == Accuracy {
			err = stage(Accuracy, t.minimize)
		}
		return err
	case SGD:
		return stage(Likelihood, t.descend)
	}
	return stage(Likelihood, t.correct)
}

// view returns a model that shares the weights and the dataset's memory.
func (p *Problem) view(w []float64) (*Model, error) {
	return newModel(p.labels, &p.data.attributes, p.layout, w, p.settings())
}

func (t *trainer) checkScheme(ctx context.Context) error {
	if t.settings().Scheme == chain.NoScheme {
		return nil
	}
	m, err := t.view(t.w)
	for k := 0; k < t.data.Len() && err == nil; k++ {
		lo, hi := t.data.span(k)
		scores := mat.NewDense(hi-lo, t.layout.labels, nil)
		for item := lo; item < hi; item++ {
			if truth := t.data.appendTruth(nil, item); len(truth) > 0 {
				chain.Allow(scores, item-lo, truth...)
			}
		}
		_, _, err = m.grammar.WithContext(ctx).Viterbi(nil, scores)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return invalid("scheme: the labels of sequence %d, counting from 0, break it, as an I-X that starts a span does", k)
		}
	}
	return err
}

// observe records an iteration, and reports whether to go on.
func (t *trainer) observe(ctx context.Context, w []float64, loss float64) bool {
	t.result.Iterations++
	t.result.Loss = loss
	progress, goOn := Progress{Objective: t.objective, Iteration: t.result.Iterations, Loss: loss}, true
	if t.development != nil {
		if progress.Accuracy, t.err = t.development.observe(ctx, w, loss); t.err != nil {
			return false
		}
		goOn = t.development.waited < t.opts.Patience
	}
	if t.opts.Progress != nil {
		progress.Elapsed = time.Since(t.began)
		t.opts.Progress(progress)
	}
	return goOn
}

func (t *trainer) minimize(ctx context.Context) error {
	limit, patient := t.opts.MaxIterations, true
	if t.objective == Accuracy {
		limit = cmp.Or(limit, 100)
	}
	r, err := lbfgs.Minimize(t.w, lbfgs.Problem{
		C1: t.opts.C1, C2: t.opts.C2, Tolerance: t.opts.Tolerance, MaxIterations: limit, Threads: t.opts.Threads, Metric: t.metric(),
		F: func(gradient, w []float64) (float64, error) {
			loss, err := t.loss(ctx, t.objective, gradient, w, 0, t.data.Len())
			if overflowed(err) {
				return math.Inf(1), nil
			}
			return loss, err
		},
		Step: func(w []float64, r lbfgs.Result) bool {
			patient = t.observe(ctx, w, r.Value)
			return patient
		},
	})
	if t.result.Evaluations += r.Evaluations; r.Evaluations > 0 {
		t.result.Loss = r.Value
	}
	t.result.Converged = r.Converged || !patient && t.err == nil
	return err
}

// overflowed reports whether err means that a step took the scores out of range.
func overflowed(err error) bool {
	return errors.As(err, new(*lattice.ValueError)) || errors.Is(err, ErrInfeasible)
}

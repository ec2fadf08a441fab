package hmm

import (
	"context"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/parallel"
)

// Fit returns the model that makes the sequences most likely, as far as Baum-Welch can find it. That climbs to a local
// maximum, so Fit tries several starts unless opts.Init gives the emission.
//
// The sequences, or else the starts, are shared among the cores. If ctx ends, Fit returns its error and no model. If
// opts.Init cannot emit a sequence, the error names it and wraps [ErrInfeasible].
func Fit(ctx context.Context, sequences []*mat.Dense, opts Options) (*Model, Result, error) {
	f, err := newFitting(ctx, sequences, nil, opts)
	if err != nil {
		return nil, Result{}, err
	}

	// Cores that one run has no work for take other starts.
	cores := parallel.Workers(f.opts.Threads, f.opts.Restarts*len(f.blocks))
	runsAtOnce := max(1, cores/len(f.blocks))
	models := make([]*Model, f.opts.Restarts)
	results := make([]Result, f.opts.Restarts)
	err = parallel.For(ctx, runsAtOnce, f.opts.Restarts, func(_, number int) error {
		var err error
		models[number], results[number], err = f.fitFromStart(ctx, number)
		return err
	})
	if err != nil {
		return nil, Result{}, err
	}

	best := 0
	for number, result := range results {
		if result.LogLikelihood > results[best].LogLikelihood {
			best = number
		}
	}
	return models[best], results[best], nil
}

// A fitting is what all the runs of one call share.
type fitting struct {
	opts      Options // These have their defaults filled in.
	data      *dataset
	blocks    []block
	smoothing Smoothing
	// starter is nil if the emission to start from needs no guess. That is then first.
	starter *starter
	first   Emission

	reporting sync.Mutex
}

// newFitting checks the options and the sequences. paths is nil unless the states are known.
func newFitting(ctx context.Context, sequences []*mat.Dense, paths [][]int, opts Options) (*fitting, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	opts = opts.withDefaults()
	data, err := newDataset(ctx, sequences)
	if err != nil {
		return nil, err
	}
	if err := data.setPaths(paths, startingMoves(opts)); err != nil {
		return nil, err
	}
	f := &fitting{opts: opts, data: data, smoothing: opts.smoothing(data)}

	evaluator, err := f.prepareFirst()
	if err != nil {
		return nil, err
	}
	_, columns := f.first.Dims()
	if err := data.check(columns, evaluator); err != nil {
		return nil, err
	}

	// A block must be large beside the sums, which are cleared and merged once for each.
	blockRows := 2 * rowsPerCheck
	if estimator, ok := evaluator.(Estimator); ok {
		blockRows = max(blockRows, estimator.NumSums()/(opts.States*columns))
	}
	f.blocks = data.blocks(blockRows)

	needsGuess := paths == nil || opts.Components > 1
	if needsGuess && !opts.hasEmission() {
		f.starter = newStarter(data, opts, f.first, f.smoothing)
	}
	return f, nil
}

// prepareFirst sets f.first to the emission of Init or else to a blank one, and returns its evaluator.
func (f *fitting) prepareFirst() (Evaluator, error) {
	if f.opts.hasEmission() {
		f.first = f.opts.Init.Emission
		return f.opts.Init.prepare()
	}

	var err error
	f.first, err = blankEmission(f.data, f.opts)
	if err != nil {
		return nil, err
	}
	return f.first.Prepare()
}

// start returns the model to start from, for the start with the given number.
func (f *fitting) start(ctx context.Context, number int) (*Model, error) {
	model := startingMoves(f.opts)
	model.Emission = f.first
	if f.starter == nil {
		return model, nil
	}

	var err error
	model.Emission, err = f.starter.emission(ctx, number)
	return model, err
}

// fitFromStart runs Baum-Welch from the start with the given number.
func (f *fitting) fitFromStart(ctx context.Context, number int) (*Model, Result, error) {
	start, err := f.start(ctx, number)
	if err != nil {
		return nil, Result{}, err
	}
	r := f.newRun(number, start)
	result, err := r.iterate(ctx)
	if err != nil {
		return nil, Result{}, err
	}

	const wantSums = false
	if err := r.expect(ctx, wantSums); err != nil {
		return nil, Result{}, err
	}
	result.LogLikelihood = r.total.logLikelihood
	return r.model, result, nil
}

func (f *fitting) report(progress Progress) {
	if f.opts.Progress == nil {
		return
	}
	f.reporting.Lock()
	defer f.reporting.Unlock()
	f.opts.Progress(progress)
}

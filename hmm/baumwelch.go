package hmm

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/parallel"
)

// A run is the iterations from one start. Each is a step of expectation, which gathers statistics under the model, and
// one of maximisation, which estimates a better model from them.
type run struct {
	fitting *fitting
	number  int
	model   *Model

	workers []worker
	total   statistics
}

func (f *fitting) newRun(number int, start *Model) *run {
	r := &run{fitting: f, number: number, model: start}
	r.workers = make([]worker, parallel.Workers(f.opts.Threads, len(f.blocks)))
	for k := range r.workers {
		r.workers[k].data = f.data
	}
	return r
}

// iterate improves r.model until the likelihood settles. It leaves the result's likelihood unset.
func (r *run) iterate(ctx context.Context) (Result, error) {
	opts := r.fitting.opts
	minGain := opts.Tolerance * float64(r.fitting.data.rows)
	previous := math.Inf(-1)

	var result Result
	for !result.Converged && result.Iterations < opts.MaxIterations {
		if err := r.expect(ctx, !opts.KeepEmission); err != nil {
			return Result{}, err
		}
		r.maximise()

		latest := r.total.logLikelihood
		result.Iterations++
		result.Converged = result.Iterations > 1 && !r.gained(latest-previous, minGain)
		previous = latest
		r.fitting.report(Progress{Start: r.number, Iteration: result.Iterations, LogLikelihood: latest})
	}
	return result, nil
}

// gained reports whether a change of the log-likelihood is worth another iteration. Smoothing can lower the likelihood
// while the parameters still move, so a fall counts too, unless it is only rounding.
func (r *run) gained(change, minGain float64) bool {
	const rounding = 1e-15
	return math.Abs(change) > max(minGain, rounding*math.Abs(r.total.logLikelihood))
}

// expect sets r.total to the statistics of all the data under r.model. The emission's sums are gathered if wanted.
func (r *run) expect(ctx context.Context, wantSums bool) error {
	if err := r.prepareWorkers(ctx, wantSums); err != nil {
		return err
	}
	r.total.reset(len(r.model.Initial), r.workers[0].numSums())

	blocks := r.fitting.blocks
	work := func(worker, k int) error { return r.workers[worker].expect(ctx, blocks[k]) }
	merge := func(worker, _ int) { r.total.add(&r.workers[worker].stats) }
	return parallel.Reduce(ctx, len(r.workers), len(blocks), work, merge)
}

// prepareWorkers gives r.model to each worker.
func (r *run) prepareWorkers(ctx context.Context, wantSums bool) error {
	model, err := r.model.Chain()
	if err != nil {
		return err
	}
	for k := range r.workers {
		w := &r.workers[k]
		w.chain = model.WithContext(ctx)
		w.estimator = nil
		if wantSums {
			w.estimator, err = prepareEstimator(r.model.Emission)
			w.evaluator = w.estimator
		} else {
			w.evaluator, err = r.model.Emission.Prepare()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// maximise replaces r.model by the estimate from r.total.
func (r *run) maximise() {
	opts := r.fitting.opts
	next := *r.model
	if !opts.KeepTransitions {
		initial := estimateDistributions(r.total.starts, viewOf(r.model.initialRow()), opts.Pseudocount)
		transition := estimateDistributions(r.total.moves, viewOf(r.model.Transition), opts.Pseudocount)
		raiseStaying(transition, viewOf(r.model.Transition), opts.MinStay)
		next.Initial = initial.Data
		next.Transition = transition.dense()
	}
	if !opts.KeepEmission {
		next.Emission = r.workers[0].estimator.Estimate(r.total.sums, r.fitting.smoothing)
	}
	r.model = &next
}

// raiseStaying raises each probability of staying to minStay, unless it is 0 in old. The other moves share what is
// left, in the same proportions.
func raiseStaying(transition, old table, minStay float64) {
	for i := range transition.Rows {
		row := transition.row(i)
		if row[i] < minStay && old.row(i)[i] > 0 {
			floats.Scale((1-minStay)/(1-row[i]), row)
			row[i] = minStay
		}
	}
}

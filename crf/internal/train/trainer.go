package train

import (
	"cmp"
	"context"
	"math"
)

// A Result describes a run of [Run]. Its fields are those of crf.Result.
type Result struct {
	Loss                    float64
	Accuracy, F1            float64
	Iterations, Evaluations int
	Candidates              int
	Converged               bool
}

// Progress is the state of [Run] after an iteration. Its fields mean what they do in crf.Progress.
type Progress struct {
	Objective Objective
	Iteration int
	Dual      bool
	Loss      float64
	Accuracy  float64
	F1        float64
}

// Run trains the problem's weights with the algorithm that its options name, and returns them.
//
// If heldOut is not nil, Run stops early by its metric on that, and returns the weights that did best.
// Its vectors must be as long as the training data's. If progress is not nil, it is called after each
// iteration. If ctx ends after at least one iteration, Run returns the best weights so far together with
// ctx's error. With any other error, the weights are nil.
func Run(ctx context.Context, p *Problem, heldOut *Data, progress func(Progress)) ([]float64, Result, error) {
	t := &trainer{problem: p, opts: &p.opts, progress: progress, w: p.Start()}
	t.result.Candidates = len(t.w)
	if heldOut != nil {
		development, err := newDevelopment(ctx, p, heldOut)
		if err != nil {
			return nil, Result{}, err
		}
		t.development = development
	}

	// The likelihood is convex and Accuracy is not, so any other objective starts from the likelihood's minimum.
	err := t.runStage(ctx, Likelihood)
	if err == nil && p.opts.Objective != Likelihood {
		err = t.runStage(ctx, p.opts.Objective)
	}

	// The caller builds a model next, which can then reuse the memory of the passes.
	p.passes.release()

	if err != nil && (ctx.Err() == nil || t.result.Iterations == 0) {
		return nil, Result{}, err
	}
	return t.w, t.result, err
}

// A trainer is the state of [Run] that every algorithm works on.
type trainer struct {
	problem     *Problem
	opts        *Options
	progress    func(Progress)
	development *development // This is nil if there is no held-out data.

	objective Objective // The objective of the current stage.
	w         []float64
	result    Result
	// bestIsDual says that the weights that did best on the held-out data are from a pass of dual
	// coordinate ascent, so that their loss is only an estimate.
	bestIsDual bool
	// observeErr is the error, if any, for which observe told the algorithm to stop.
	observeErr error
}

// runStage runs the algorithm for one objective. If there is held-out data, it leaves in t.w the weights
// that have done best on that data in any stage so far.
func (t *trainer) runStage(ctx context.Context, objective Objective) error {
	t.objective = objective
	err := algorithms[t.opts.Algorithm].run(ctx, t)
	err = cmp.Or(err, t.observeErr)

	d := t.development
	switch {
	case d == nil:
		// The last weights are the ones to keep.
	case d.best != nil:
		copy(t.w, d.best)
		t.result.Loss = d.bestLoss
		t.result.Accuracy = d.bestScore.accuracy
		t.result.F1 = d.bestScore.f1
		d.sinceBest = 0
		if t.bestIsDual && err == nil {
			err = t.correctBestLoss(ctx)
		}
	case err == nil:
		// The algorithm needed no iteration, so the starting weights have not been measured yet.
		var s score
		s, err = d.measure(ctx, t.w, t.result.Loss)
		t.result.Accuracy = s.accuracy
		t.result.F1 = s.f1
	}
	return err
}

// correctBestLoss replaces the estimate of the loss at the best weights, which t.w must hold.
func (t *trainer) correctBestLoss(ctx context.Context) error {
	loss, err := t.exactLoss(ctx)
	if err != nil {
		return err
	}
	t.result.Loss = loss
	t.development.bestLoss = loss
	t.bestIsDual = false
	return nil
}

// exactLoss returns the negative log-likelihood at t.w, with the penalty. It is +Inf if the scores overflow.
func (t *trainer) exactLoss(ctx context.Context) (float64, error) {
	p := t.problem
	gradient := make([]float64, len(t.w))
	loss, err := p.loss(ctx, Likelihood, gradient, t.w, 0, p.data.Len())
	if overflowed(err) {
		return math.Inf(1), nil
	}
	if err != nil {
		return 0, err
	}
	t.result.Evaluations++
	return loss + t.opts.penalty(t.w), nil
}

// startAgain sets the weights to 0, and gives the iterations that follow all the patience.
func (t *trainer) startAgain() {
	clear(t.w)
	t.result.Loss = t.problem.lossAtZero()
	if t.development != nil {
		t.development.sinceBest = 0
	}
}

// observe records an iteration that reached the weights w and the given loss. It reports whether the
// algorithm should go on.
func (t *trainer) observe(ctx context.Context, w []float64, loss float64) (goOn bool) {
	return t.record(ctx, w, Progress{Loss: loss})
}

// observeDual is observe for a pass of dual coordinate ascent that reached t.w.
func (t *trainer) observeDual(ctx context.Context, loss float64) (goOn bool) {
	return t.record(ctx, t.w, Progress{Loss: loss, Dual: true})
}

// record does the work of observe. It fills in the rest of the progress.
func (t *trainer) record(ctx context.Context, w []float64, progress Progress) (goOn bool) {
	t.result.Iterations++
	t.result.Loss = progress.Loss
	progress.Objective = t.objective
	progress.Iteration = t.result.Iterations

	goOn = true
	if d := t.development; d != nil {
		var s score
		s, t.observeErr = d.measure(ctx, w, progress.Loss)
		if t.observeErr != nil {
			return false
		}
		progress.Accuracy = s.accuracy
		progress.F1 = s.f1
		if d.sinceBest == 0 {
			t.bestIsDual = progress.Dual
		}
		goOn = d.sinceBest < t.opts.Patience
	}

	if t.progress != nil {
		t.progress(progress)
	}
	return goOn
}

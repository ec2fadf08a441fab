package train

import (
	"cmp"
	"context"
	"math"

	"github.com/trellis/trellis/internal/lbfgs"
)

// runLBFGS minimises the objective and the penalties by L-BFGS, or by OWL-QN if there is an L1 penalty.
// Where it pays, dual coordinate ascent goes first.
func runLBFGS(ctx context.Context, t *trainer) error {
	p := t.problem
	limit := cmp.Or(t.opts.MaxIterations, objectives[t.objective].maxIterations, math.MaxInt)

	if t.objective == Likelihood && suitsDual(p) {
		passes, goOn, err := runDual(ctx, t, limit)
		if !goOn {
			return err
		}
		limit -= passes
	}

	a := newAnchor(p)
	a.toDistances(t.w)
	defer a.toWeights(t.w)

	evaluate := func(gradient, distances []float64) (float64, error) {
		loss, err := p.loss(ctx, t.objective, gradient, a.weightsAt(distances), 0, p.data.Len())
		if overflowed(err) {
			// An infinite loss makes the line search try a shorter step.
			return math.Inf(1), nil
		}
		a.toGradientInDistances(gradient)
		return loss, err
	}

	goOn := true
	observe := func(distances []float64, r lbfgs.Result) bool {
		goOn = t.observe(ctx, a.weightsAt(distances), r.Value)
		return goOn
	}

	r, err := lbfgs.Minimize(t.w, lbfgs.Problem{
		F:             evaluate,
		C1:            t.opts.C1,
		C2:            t.opts.C2,
		Metric:        preconditioner(p.data, p.layout),
		Tolerance:     t.opts.Tolerance,
		MaxIterations: limit,
		Threads:       t.opts.Threads,
		Step:          observe,
	})

	t.result.Evaluations += r.Evaluations
	if r.Evaluations > 0 {
		t.result.Loss = r.Value
	}
	stoppedEarly := !goOn && t.observeErr == nil
	t.result.Converged = r.Converged || stoppedEarly
	return err
}

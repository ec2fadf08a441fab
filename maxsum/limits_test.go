package maxsum_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/synthetic"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
)

// irregular returns a problem whose transitions have no form to exploit.
func irregular(steps, states int) maxsum.Problem {
	transition := synthetic.Normal(2, states, states)
	transition.Apply(func(_, _ int, x float64) float64 { return 1 / (1 + x*x) }, transition)
	return maxsum.NewProblem(synthetic.Normal(1, steps, states), nil, transition)
}

func TestAContextThatEndsInTheFirstPassGivesNoAssignment(t *testing.T) {
	const steps, states = 700, 300
	uniform := maxsum.NewProblem(synthetic.Normal(1, steps, states), nil, nil)
	for _, p := range []maxsum.Problem{irregular(steps, states), uniform} {
		for _, solver := range []maxsum.Solver{maxsum.Exact, maxsum.MessagePassing} {
			// The rows are looked at once as they are copied, and again in the pass.
			for _, looks := range []int{0, steps + states + 50} {
				r, err := maxsum.Solve(testkit.EndsAfter(t, looks), p, maxsum.Options{Solver: solver})
				if !errors.Is(err, context.Canceled) || r.Assignment != nil {
					t.Errorf("solver %d, after %d looks: got %d steps, %v", solver, looks, len(r.Assignment), err)
				}
			}
		}
	}
}

func TestASearchThatIsStoppedAnywhereClaimsNothingFalse(t *testing.T) {
	for seed := range testkit.Seeds(200) {
		p := tiny(seed)
		_, states := p.Dissimilarity.Dims()
		p.MaxStates = 1 + seed%states
		optimum := enumerate(p, p.MaxStates)
		for looks, stopped := 0, true; stopped; looks += 1 + looks/8 {
			ctx := testkit.EndsAfter(t, looks)
			r, err := maxsum.Solve(ctx, p, maxsum.Options{})
			stopped = testkit.HasEnded(ctx)
			rightlyInfeasible := errors.Is(err, maxsum.ErrInfeasible) && math.IsInf(optimum, 1)
			if err != nil && !errors.Is(err, context.Canceled) && !rightlyInfeasible {
				t.Errorf("got %v", err)
			}
			if r.Assignment != nil {
				checkResult(t, p, r, optimum)
			}
			if t.Failed() {
				t.Fatalf("seed %d, after %d looks", seed, looks)
			}
		}
	}
}

func TestKeyFramesStopWithTheirContext(t *testing.T) {
	const frames = 50
	for _, looks := range []int{0, frames + 1, 2*frames + 1} { // in each of its three loops
		_, _, err := maxsum.KeyFramesContext(testkit.EndsAfter(t, looks), mat.NewDense(frames, 2, nil), maxsum.KeyFrameOptions{})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("after %d looks: got %v", looks, err)
		}
	}
}

func TestASizeIsRefusedAsSolveWouldRefuseIt(t *testing.T) {
	p := irregular(100, 10)
	for _, solver := range []maxsum.Solver{maxsum.Exact, maxsum.MessagePassing} {
		for limit, fits := range map[int64]bool{1 << 16: false, 1 << 20: true} {
			opts := maxsum.Options{Solver: solver, MemoryLimit: limit, MaxIterations: 1}
			_, err := maxsum.Solve(t.Context(), p, opts)
			if errors.Is(err, maxsum.ErrMemoryLimit) == fits || errors.Is(opts.CheckSize(100, 10), maxsum.ErrMemoryLimit) == fits {
				t.Errorf("solver %d, limit %d: got %v and %v", solver, limit, err, opts.CheckSize(100, 10))
			}
		}
	}
}

func BenchmarkResponsiveness(b *testing.B) {
	limited := irregular(3000, 3000)
	limited.MaxStates = 5
	uniform := maxsum.NewProblem(limited.Dissimilarity, nil, nil)
	uniform.MaxStates = 50
	for name, c := range map[string]struct {
		maxsum.Problem
		maxsum.Options
	}{
		"table":    {limited, maxsum.Options{Work: 3e10}},
		"uniform":  {uniform, maxsum.Options{Work: 3e10}},
		"long":     {irregular(1_000_000, 16), maxsum.Options{Work: 2e10}},
		"messages": {irregular(10_000, 100), maxsum.Options{Solver: maxsum.MessagePassing, MaxIterations: 2}},
	} {
		b.Run(name, func(b *testing.B) {
			testkit.ReportDeafness(b, func(ctx context.Context) error {
				_, err := maxsum.Solve(ctx, c.Problem, c.Options)
				return err
			})
		})
	}
}

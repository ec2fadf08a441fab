package summary

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/trellis/trellis/maxsum"
)

// A heldOut recording comes with states that were fitted without it.
type heldOut struct {
	*states
	d     *mat.Dense
	truth []string
}

type tuner struct {
	held []heldOut
	opts Options
}

// crossValidate chooses the weights that opts leaves open, starting from the rule's.
func crossValidate(ctx context.Context, takes []take, dims int, w weights, opts Options) (_ weights, err error) {
	t, err := newTuner(ctx, takes, dims, opts)
	if err == nil && opts.Beta == 0 {
		w.beta, err = t.chooseBeta(ctx, opts.over(weights{w.beta, 0}))
	}
	if err == nil && opts.Lambda == 0 {
		w.lambda, err = t.chooseLambda(ctx, w)
	}
	return w, err
}

func newTuner(ctx context.Context, takes []take, dims int, opts Options) (*tuner, error) {
	var labelled []int
	for k, tk := range takes {
		if tk.labels != nil {
			labelled = append(labelled, k)
		}
	}
	t, folds, alone := &tuner{make([]heldOut, len(labelled)), opts}, min(5, len(labelled)), opts
	alone.Threads = 1
	return t, opts.each(ctx, "fitting folds", folds, func(fold int) error {
		var rest []take
		for k, tk := range takes {
			if n, found := slices.BinarySearch(labelled, k); !found || n%folds != fold {
				rest = append(rest, tk)
			}
		}
		s, err := fitStates(ctx, rest, dims, alone)
		if err != nil {
			return err
		}
		for n := fold; n < len(labelled); n += folds {
			tk := takes[labelled[n]]
			d, err := s.dissimilarities(ctx, tk.frames)
			if err != nil {
				return err
			}
			t.held[n] = heldOut{s, d, Labels(Steps(tk.labels))}
		}
		return nil
	})
}

// scores returns the F of each held-out recording, and the states used in all.
func (t *tuner) scores(ctx context.Context, w weights) (f []float64, states int, err error) {
	const iterations = 30 // a proof is not needed here
	f, used := make([]float64, len(t.held)), make([]float64, len(t.held))
	err = t.opts.each(ctx, fmt.Sprintf("trying β = %.3g, λ = %.3g", w.beta, w.lambda), len(f), func(k int) error {
		h := t.held[k]
		p := h.problem(h.d, w)
		r, err := maxsum.Solve(ctx, p, budget(p, iterations))
		if err != nil {
			return err
		}
		f[k] = compare(ctx, Labels(h.steps(r.Assignment)), h.truth).F
		used[k] = float64(len(r.States))
		return ctx.Err()
	})
	return f, int(floats.Sum(used)), err
}

// chooseBeta tries the powers of 2 around a first guess, which has the scale of
// the features, and goes on while an end of the range wins. A tie goes to the
// value nearer the guess.
func (t *tuner) chooseBeta(ctx context.Context, guess weights) (float64, error) {
	const reach, farthest = 4, 20
	centre := int(math.Round(math.Log2(guess.beta)))
	best, most := 0, -1.0
	for distance := 0; distance <= min(farthest, max(reach, best+1, 1-best)); distance++ {
		for _, k := range slices.Compact([]int{distance, -distance}) {
			f, _, err := t.scores(ctx, weights{math.Ldexp(1, centre+k), guess.lambda})
			if err != nil {
				return 0, err
			} else if mean := stat.Mean(f, nil); mean > most {
				best, most = k, mean
			}
		}
	}
	return math.Ldexp(1, centre+best), nil
}

// chooseLambda doubles λ, from a small one, for as long as cross-validation
// cannot tell it from the best so far: its loss in F is within one standard
// error of the differences between the two, and within a point.
func (t *tuner) chooseLambda(ctx context.Context, w weights) (chosen float64, _ error) {
	const doublings, point = 24, 0.01
	best, _, err := t.scores(ctx, weights{w.beta, 0})
	lambda := max(w.beta, 1) / 2
	for n := 0; n < doublings && err == nil; n, lambda = n+1, 2*lambda {
		f, states, err := t.scores(ctx, weights{w.beta, lambda})
		if err != nil {
			return 0, err
		}
		loss, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(f)), best, f), nil)
		if loss > min(point, stat.StdErr(deviation, float64(len(f)))) {
			break
		} else if chosen = lambda; states == len(f) { // one state each: no larger λ does more
			break
		} else if loss < 0 {
			best = f
		}
	}
	return chosen, err
}

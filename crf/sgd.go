package crf

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// descend is stochastic gradient descent. The n-th step has the rate
// η/(1 + η·λ·n), with λ the penalty's share for one sequence.
func (t *trainer) descend(ctx context.Context) error {
	const period = 10
	o, w := t.newOnline(), make([]float64, len(t.w))
	lambda := 2 * t.opts.C2 / float64(t.data.Len())
	rate, err := t.calibrate(ctx, o, w, lambda)
	if err != nil {
		return err
	}
	copy(w, t.w)
	var losses []float64
	return t.epochs(ctx, o, cmp.Or(t.opts.MaxIterations, 1000), func() ([]float64, float64, bool, error) {
		loss, err := o.descendAlong(ctx, w, o.order, rate, lambda, len(losses)*len(o.order))
		if overflowed(err) || err == nil && !(loss <= math.MaxFloat64) {
			err = invalid("data for SGD: the loss overflowed; scale the attributes down, or use L-BFGS")
		}
		losses = append(losses, loss)
		done := len(losses) > period && losses[len(losses)-1-period]-loss < t.opts.Tolerance*loss
		return w, loss, done, err
	})
}

// calibrate returns the rate that does best in one pass over a sample, going up
// and then down by halves until the loss has twice been worse.
func (t *trainer) calibrate(ctx context.Context, o *online, w []float64, lambda float64) (float64, error) {
	const first, sampleSize, maxTries = 0.1, 1000, 400
	sample := slices.Clone(o.order[:min(sampleSize, len(o.order))])
	best, least := first, math.Inf(1)
	for _, factor := range []float64{2, 0.5} {
		rate := first * min(1, factor)
		for tries, worse := 0, 0; tries < maxTries && worse < 2; tries, rate = tries+1, rate*factor {
			if rate*lambda > 0.5 { // the penalty alone would overshoot 0
				if factor > 1 {
					break
				}
				continue
			}
			copy(w, t.w)
			loss, err := o.descendAlong(ctx, w, sample, rate, lambda, 0)
			if o.discardMoves(); err != nil && !overflowed(err) {
				return 0, err
			}
			if worse++; err == nil && loss < least {
				best, least, worse = rate, loss, 0
			}
		}
	}
	return best, nil
}

// descendAlong takes a step for each sequence, after so many earlier ones, and
// returns the losses met with their share of the penalty. The weights are kept
// as scale·w, so that the penalty shrinks them all at once.
func (o *online) descendAlong(ctx context.Context, w []float64, sequences []int, rate, lambda float64, earlier int) (sum float64, _ error) {
	scale := 1.0
	for n, k := range sequences {
		if err := o.visit(ctx, k, w, scale, true); err != nil {
			return 0, err
		}
		loss, err := o.likelihood(o.scores, o.data.weights[k])
		if err != nil {
			return 0, err
		}
		eta := rate / (1 + rate*lambda*float64(earlier+n))
		sum, scale = sum+loss, scale*(1-eta*lambda)
		o.drainMoves(w, -eta/scale)
		for t := o.lo; t < o.hi; t++ {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			o.layout.addGradient(w, o.shape.Row(o.scores, t-o.lo), -eta/scale, &o.data.encoded, t)
		}
	}
	floats.Scale(scale, w)
	return sum + lambda/2*float64(len(sequences))*floats.Dot(w, w), nil
}

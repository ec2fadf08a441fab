package train

// This file is the first stage of training by L-BFGS: stochastic dual coordinate ascent, with the outer loop
// of Shalev-Shwartz and Zhang, "Accelerated Proximal Stochastic Dual Coordinate Ascent for Regularized Loss
// Minimization" (2014). docs/algorithms.md has the method, and the reasons for its limits.

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis/trellis/crf/internal/weights"
)

// suitsDual reports whether the first stage can train a problem, and is likely to save time.
func suitsDual(p *Problem) bool {
	const (
		leastSequences = 400
		mostC2         = 10      // For each unit of an item's weight. With more, L-BFGS needs few steps.
		mostResiduals  = 1 << 28 // They take 1 GiB.
	)
	data := p.data
	opts := &p.opts
	if opts.NoDualStart || opts.Init != nil || p.layout.HasEdges() || data.Len() < leastSequences {
		return false
	}

	items := float64(data.Items.Len())
	residuals := items*float64(p.layout.Labels) + float64(data.Len())*float64(len(p.layout.Pair.Cells))
	hasPenalty := opts.C1 > 0 || opts.C2 > 0
	isMild := opts.C2 < mostC2*data.totalWeight()/items
	return hasPenalty && isMild && residuals <= mostResiduals && data.isFullyLabelled()
}

// runDual runs at most limit passes of the first stage, and leaves in t.w the weights to go on from. It
// returns the number of passes that count as iterations, and whether L-BFGS should follow.
func runDual(ctx context.Context, t *trainer, limit int) (passes int, goOn bool, err error) {
	// L-BFGS mostly takes ten steps or more, and they close a gap of ten times its tolerance. With a loose
	// tolerance it may stop at once, so the gap that it is left has a limit.
	const tolerances, widestGap = 10, 1e-3
	handOver := min(tolerances*t.opts.Tolerance, widestGap)

	d, err := newDual(ctx, t.problem)
	if err != nil {
		return 0, false, err
	}

	for {
		loss, err := d.pass(ctx, t.w)
		if err != nil {
			return passes, false, err
		}
		t.result.Evaluations++
		if d.hasFailed(t.w, loss) {
			t.startAgain()
			return passes, true, nil
		}

		// The loss along a pass is only an estimate. It will not do as a result, nor where it is in doubt.
		isLast := passes+1 == limit
		isNear := d.gap() < handOver*loss
		givesUp := !isNear && d.hasStalled()
		if isLast || givesUp {
			loss, err = t.exactLoss(ctx)
			if err != nil {
				return passes, false, err
			}
			if loss >= d.lossAtZero {
				t.startAgain()
				return passes, true, nil
			}
		}

		passes++
		goOn := t.observeDual(ctx, loss)
		if !goOn || isLast || isNear || givesUp {
			t.result.Converged = !goOn && t.observeErr == nil
			return passes, goOn && !isLast, nil
		}
	}
}

// A dual is the state of the first stage between its passes.
//
// The ascent works on a penalty whose curvature λ_j is above the true 2·c2. The surplus pulls each weight
// towards a centre z, and after each pass z moves to where the weights are heading. At the end z = w, so the
// surplus has no effect on the minimum.
type dual struct {
	opts   *Options
	ascent *ascent
	rng    *rand.Rand
	order  []int // The sequences, in the order of the last pass.

	lossAtZero float64
	centre     []float64 // z
	gaps       []float64 // After each pass, an estimate of how far the loss lies above its minimum.
}

func newDual(ctx context.Context, p *Problem) (*dual, error) {
	a, err := newAscent(ctx, p)
	if err != nil {
		return nil, err
	}
	// The seed is fixed, since the models of L-BFGS don't depend on Options.Seed.
	rng := rand.New(rand.NewPCG(0, 0))
	return &dual{
		opts:       &p.opts,
		ascent:     a,
		rng:        rng,
		order:      rng.Perm(p.data.Len()),
		lossAtZero: p.lossAtZero(),
		centre:     make([]float64, p.Size()),
	}, nil
}

// pass takes a step for every sequence, and returns the sum of the losses that it met, with the penalty.
// On entry w has the weights after the last pass, and on success those after this one. The loss is
// +Inf if the scores went out of range.
func (d *dual) pass(ctx context.Context, w []float64) (float64, error) {
	d.rng.Shuffle(len(d.order), func(a, b int) {
		d.order[a], d.order[b] = d.order[b], d.order[a]
	})

	var loss, gap float64
	for _, k := range d.order {
		sequenceLoss, sequenceGap, err := d.ascent.step(ctx, k)
		if overflowed(err) {
			return math.Inf(1), nil
		}
		if err != nil {
			return 0, err
		}
		loss += sequenceLoss
		gap += sequenceGap
	}

	d.ascent.weights.Edit(func(next, sums []float64) {
		gap += d.moveCentre(sums, next, w)
		copy(w, next)
	})
	d.gaps = append(d.gaps, gap)
	return loss + d.opts.penalty(w), nil
}

// moveCentre moves z past the weights w, in the direction in which they came from the previous ones, and
// changes the sums to match. With the surplus s_j = λ_j − 2·c2 and q = 2·c2/λ_j,
//
//	z′ = w + β·(w − previous)    β = (1 − √q)/(1 + √q), up to a limit    sums += s⊙(z′ − z)
//
// It returns Σ s_j·(w_j − z_j)²/2, which is the old centre's part of the gap.
func (d *dual) moveCentre(sums, w, previous []float64) (gap float64) {
	rates := d.ascent.rates.byWeight
	curvature := 2 * d.opts.C2
	uphill := 0.0
	for j, z := range d.centre {
		pull := (1/rates[j] - curvature) * (z - w[j])
		gap += pull * (z - w[j]) / 2
		uphill += pull * (w[j] - previous[j])
	}

	most := d.mostMomentum(uphill > 0)
	var rate, momentum, surplus float64
	for j, z := range d.centre {
		if rates[j] != rate { // Nearly all the weights have one rate.
			rate = rates[j]
			root := math.Sqrt(curvature * rate)
			momentum = min(most, (1-root)/(1+root))
			surplus = 1/rate - curvature
		}
		d.centre[j] = w[j] + momentum*(w[j]-previous[j])
		sums[j] += surplus * (d.centre[j] - z)
	}
	return gap
}

// mostMomentum returns the limit on β. There is no momentum at first, nor after a pass that it sent uphill.
func (d *dual) mostMomentum(wentUphill bool) float64 {
	const firstPasses = 2
	switch {
	case wentUphill || len(d.gaps) < firstPasses:
		return 0
	case d.opts.C1 > 0:
		return 0.5
	default:
		return 0.7
	}
}

// gap returns the gap after the last pass.
func (d *dual) gap() float64 { return d.gaps[len(d.gaps)-1] }

// hasStalled reports whether more passes are not worth their time, since the last few did little to the gap.
func (d *dual) hasStalled() bool {
	const mostPasses, period, leastFall = 100, 5, 0.8
	if len(d.gaps) >= mostPasses {
		return true
	}
	recent := len(d.gaps) - period
	return recent > 0 && slices.Min(d.gaps[recent:]) > leastFall*slices.Min(d.gaps[:recent])
}

// hasFailed reports whether the last pass, which gave the weights w and the loss, went out of range.
func (d *dual) hasFailed(w []float64, loss float64) bool {
	isFinite := loss < math.Inf(1) && d.gap() < math.Inf(1)
	return !isFinite || weights.CheckValues(w) != nil
}

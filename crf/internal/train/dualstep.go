package train

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/kernels"
)

// An ascent takes the steps of dual coordinate ascent, one sequence at a time.
//
// Each sequence has a residual r for the labels of its items, and one for its pairs of labels. The sums
// behind the weights are −Xᵀr, where X holds the attributes. At the minimum r is the gradient of the
// sequence's loss in its scores, so a step moves r some way towards the present gradient:
//
//	δ = u·(p − truth) − r                   for the sequence's weight u, and its marginals p
//	G = Σ δ²/(u·p − δ/2)                    about twice what a step could gain, if the weights stood still
//	Q = Σ_t reach_t·‖δ_t‖² + ‖δ_pairs‖²/λ   about twice what it loses because they move
//	r += d·G/(G + Q)·δ                      for the sequence's damping d
type ascent struct {
	data        *Data
	rates       dualRates
	weights     *weights.DualWeights
	transitions *transitions
	learner     *learner
	untilLoad   int // The number of items that the transitions may still serve.

	// The residuals are most of the memory, and need not be precise. Their rows have no padding.
	itemResiduals []float32 // A row for each item.
	pairResiduals []float32 // A row for each sequence, with an element for each pair weight.
	dampers       []damper  // By sequence.

	// These hold δ for the current sequence.
	itemChange []float64 // A padded row for each item.
	pairChange []float64
}

// newAscent returns an ascent whose residuals and weights are 0.
func newAscent(ctx context.Context, p *Problem) (*ascent, error) {
	plan, err := p.passes.planFor(ctx, p)
	if err != nil {
		return nil, err
	}
	rates, err := newDualRates(ctx, p)
	if err != nil {
		return nil, err
	}

	pairs := len(p.layout.Pair.Cells)
	a := &ascent{
		data:          p.data,
		rates:         rates,
		weights:       weights.NewDualWeights(plan, rates.byWeight, p.opts.C1),
		transitions:   &transitions{layout: p.layout, shape: plan.Shape()},
		itemResiduals: make([]float32, p.data.Items.Len()*p.layout.Labels),
		pairResiduals: make([]float32, p.data.Len()*pairs),
		dampers:       make([]damper, p.data.Len()),
		pairChange:    make([]float64, pairs),
	}
	for k := range a.dampers {
		a.dampers[k].factor = 1
	}
	a.learner = newLearner(p, a.weights, a.transitions)
	return a, nil
}

// step takes a step for sequence k. It returns the sequence's loss before the step, and G/2, which is about
// its share of the duality gap.
func (a *ascent) step(ctx context.Context, k int) (loss, gap float64, err error) {
	if a.data.SequenceWeights[k] == 0 {
		return 0, 0, nil
	}
	seq := a.data.Items.Sequence(k)
	loss, err = a.findGradient(ctx, seq)
	if err != nil {
		return 0, 0, err
	}

	gain, cost, largest := a.findChange(seq)
	if gain == 0 {
		return loss, 0, nil
	}
	damping := a.dampers[k].next(a.itemChange, largest)
	a.moveResiduals(seq, damping*gain/(gain+cost))
	return loss, gain / 2, a.weights.Add(ctx, a.itemChange, seq)
}

// findGradient sets the changes to u·(p − truth), and returns the sequence's loss.
func (a *ascent) findGradient(ctx context.Context, seq weights.Sequence) (float64, error) {
	if err := a.loadTransitions(seq); err != nil {
		return 0, err
	}
	l := a.learner
	a.itemChange = kernels.Resize(a.itemChange, seq.Len()*l.shape.Stride())
	if err := l.begin(ctx, seq, a.itemChange); err != nil {
		return 0, err
	}
	loss, err := l.likelihoodLoss(l.weight())
	l.moveGradient.DrainPairs(a.pairChange)
	return loss, err
}

// loadTransitions makes the transitions ready for a sequence. That takes L² exponentials, which would be much
// of the work on a short sequence. The pair weights change slowly, so one load serves at least L items.
func (a *ascent) loadTransitions(seq weights.Sequence) error {
	if a.untilLoad <= 0 {
		if err := a.transitions.load(a.weights.Pairs(), 1); err != nil {
			return err
		}
		a.untilLoad = a.learner.shape.Labels()
	}
	a.untilLoad -= seq.Len()
	return nil
}

// itemResidual returns the residual of item t of the data.
func (a *ascent) itemResidual(t int) []float32 {
	labels := a.learner.shape.Labels()
	return a.itemResiduals[t*labels:][:labels]
}

// pairResidual returns the residual of a sequence's pairs.
func (a *ascent) pairResidual(seq weights.Sequence) []float32 {
	pairs := len(a.pairChange)
	return a.pairResiduals[seq.Index*pairs:][:pairs]
}

// findChange turns the changes into δ. It returns G, Q, and the index of the largest element in the
// largest row of a.itemChange.
func (a *ascent) findChange(seq weights.Sequence) (gain, cost float64, largest int) {
	shape := a.learner.shape
	marginals := a.learner.posterior.Marginals().Data
	weight := a.learner.weight()

	largestRow := 0
	largestSquares := 0.0
	for t := range seq.Len() {
		item := seq.Lo + t
		change := shape.Row(a.itemChange, t)
		rowGain, squares := subtractResidual(change, a.itemResidual(item), shape.Row(marginals, t), weight)
		gain += rowGain
		cost += float64(a.rates.reach[item]) * squares
		if squares > largestSquares {
			largestRow = t
			largestSquares = squares
		}
	}

	for n, r := range a.pairResidual(seq) {
		a.pairChange[n] -= float64(r)
	}
	cost += a.rates.pair * floats.Dot(a.pairChange, a.pairChange)
	return gain, cost, largestRow*shape.Stride() + largestMagnitude(shape.Row(a.itemChange, largestRow))
}

// subtractResidual turns one item's gradient into its δ, and returns the item's terms of G and of ‖δ‖².
// The item has the marginals p.
func subtractResidual(change []float64, residual []float32, p []float64, weight float64) (gain, squares float64) {
	floor := 1e-9 * weight // The divisor is a mean of two shares of the weight, and both may be 0.
	residual = residual[:len(change)]
	p = p[:len(change)]
	for j, x := range change {
		delta := x - float64(residual[j])
		change[j] = delta
		square := delta * delta
		squares += square
		gain += square / (math.Abs(weight*p[j]-delta/2) + floor)
	}
	return gain, squares
}

// largestMagnitude returns the index of the element of x that is furthest from 0.
func largestMagnitude(x []float64) int {
	largest := 0
	for k := range x {
		if math.Abs(x[k]) > math.Abs(x[largest]) {
			largest = k
		}
	}
	return largest
}

// moveResiduals adds size·δ to a sequence's residuals, and takes it from the sums of the pair weights. It
// leaves −size·δ in a.itemChange.
func (a *ascent) moveResiduals(seq weights.Sequence, size float64) {
	for t := range seq.Len() {
		addToSingles(a.itemResidual(seq.Lo+t), size, a.learner.shape.Row(a.itemChange, t))
	}
	floats.Scale(-size, a.itemChange)

	addToSingles(a.pairResidual(seq), size, a.pairChange)
	floats.AddScaled(a.weights.PairSums(), -size, a.pairChange)
}

// addToSingles adds factor·x to dst.
func addToSingles(dst []float32, factor float64, x []float64) {
	for k := range dst[:len(x)] {
		dst[k] += float32(factor * x[k])
	}
}

// A damper shortens the steps of a sequence while they overshoot. Without it, the loss wanders near the end.
type damper struct {
	factor float64
	// These are the index and the value of the largest element of the sequence's last δ.
	index int
	last  float64
}

// next returns the damping for the change δ, whose largest element has the given index.
func (d *damper) next(change []float64, largest int) float64 {
	const (
		overshoot = 0.6 // A step overshot if the next would take back more than this share of it.
		shorten   = 0.7
		lengthen  = 1.1
	)
	if change[d.index]*d.last < -overshoot*d.last*d.last {
		d.factor *= shorten
	} else {
		d.factor = min(1, d.factor*lengthen)
	}
	d.index = largest
	d.last = change[largest]
	return d.factor
}

package train

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/kernels"
)

// dualRates has 1/λ_j for dual coordinate ascent, where λ_j is the curvature of its penalty on the weight j.
//
// A step of the ascent is short if its sequence has an attribute whose λ is small for how much it is used.
// So λ_j is raised above the true 2·c2 for frequent attributes, for large values, and for a small c2:
//
//	λ_j = max(1, the mean square of the values)·max(2·c2, ū, ū·count_j/κ)
//
// Here ū is the mean weight of an item, and κ = max(1024, items/64).
type dualRates struct {
	byWeight []float64
	pair     float64
	// reach says for each item how far its scores move when its residual does. It is Σ_j value²/λ_j, over
	// the item's attributes and dimensions.
	reach []float32
}

// newDualRates returns the rates for a problem. The error is ctx's.
func newDualRates(ctx context.Context, p *Problem) (dualRates, error) {
	const leastKappa, itemsPerKappa = 1024, 64
	items := &p.data.Items
	total := float64(items.Len())
	meanWeight := p.data.totalWeight() / total
	kappa := max(leastKappa, total/itemsPerKappa)
	rate := func(count, meanSquare float64) float64 {
		return 1 / (max(1, meanSquare) * max(2*p.opts.C2, meanWeight, meanWeight*count/kappa))
	}

	r := dualRates{byWeight: make([]float64, p.Size()), pair: rate(total/float64(p.layout.Labels), 1)}
	kernels.Fill(p.layout.Pair.Values(r.byWeight), r.pair)

	counts := weights.CountAttributes(&items.State, p.data.Attributes.Len())
	attributeRates := slices.Repeat([]float64{1}, len(counts))
	if !items.State.AllOnes() {
		attributeRates = attributeMeanSquares(&items.State, counts)
	}
	for attribute, meanSquare := range attributeRates {
		cells, first := p.layout.State.Row(attribute)
		attributeRates[attribute] = 0 // An attribute without weights moves no score.
		if len(cells) > 0 {
			attributeRates[attribute] = rate(float64(counts[attribute]), meanSquare)
			kernels.Fill(r.byWeight[first:][:len(cells)], attributeRates[attribute])
		}
	}

	dimensionRates := dimensionMeanSquares(items)
	for dimension, meanSquare := range dimensionRates {
		dimensionRates[dimension] = rate(total, meanSquare)
		first := p.layout.VectorIndex(dimension, 0)
		kernels.Fill(r.byWeight[first:][:p.layout.Labels], dimensionRates[dimension])
	}

	var err error
	r.reach, err = findReach(ctx, items, attributeRates, dimensionRates)
	return r, err
}

// findReach returns [dualRates.reach]. The error is ctx's.
func findReach(ctx context.Context, items *weights.Items, attributeRates, dimensionRates []float64) ([]float32, error) {
	reach := make([]float32, items.Len())
	for t := range reach {
		if err := ctx.Err(); err != nil {
			return nil, err
		}

		sum := 0.0
		for k, end := items.State.Row(t); k < end; k++ {
			attribute, value := items.State.At(k)
			sum += value * value * attributeRates[attribute]
		}
		for dimension, x := range items.VectorsOf(t, t+1) {
			sum += x * x * dimensionRates[dimension]
		}
		reach[t] = float32(sum)
	}
	return reach, nil
}

// penalty returns c1·‖w‖₁ + c2·‖w‖².
func (o *Options) penalty(w []float64) float64 {
	penalty := o.C2 * floats.Dot(w, w)
	if o.C1 > 0 {
		penalty += o.C1 * floats.Norm(w, 1)
	}
	return penalty
}

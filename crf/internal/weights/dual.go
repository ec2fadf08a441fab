package weights

import (
	"context"

	"github.com/trellis/trellis/internal/kernels"
)

// DualWeights holds weights in the form that dual coordinate ascent gives them. Each has a sum, to which
// gradients are added, and a fixed rate:
//
//	w[k] = rates[k]·Shrink(sums[k], threshold)
//
// It scores the sequences of a [Plan] straight from the sums, so these can change after every sequence at
// no further cost. It is for one goroutine.
type DualWeights struct {
	plan      *Plan
	threshold float64

	// These are laid out like the weights. The values are only brought up to date for a caller.
	rates, sums, values []float64
	// termRate is the rate that all the plan's terms share, or 0. It saves a wait for memory on each.
	termRate float64

	// These are tables of hot rows. The sums of the hot weights live here, and not in the vector. A cell
	// that stands for no weight has the rate 0.
	rateTable, sumTable []float64
	dimensions          []float64 // The weights of the dimensions, in padded rows.
}

// NewDualWeights returns weights whose sums are 0. The rates must not change afterwards.
func NewDualWeights(plan *Plan, rates []float64, threshold float64) *DualWeights {
	d := &DualWeights{
		plan:       plan,
		threshold:  threshold,
		rates:      rates,
		sums:       make([]float64, len(rates)),
		values:     make([]float64, len(rates)),
		rateTable:  plan.table.newTable(),
		sumTable:   plan.table.newTable(),
		dimensions: kernels.Resize[float64](nil, plan.table.layout.Dims*plan.Shape().Stride()),
	}
	plan.table.copyIn(d.rateTable, rates)
	d.termRate = sharedRate(plan.terms, rates)
	return d
}

// sharedRate returns the rate of the terms' weights, or 0 if they have different ones.
func sharedRate(terms []term, rates []float64) float64 {
	shared := 0.0
	for n, x := range terms {
		if n > 0 && rates[x.weight] != shared {
			return 0
		}
		shared = rates[x.weight]
	}
	return shared
}

// Edit calls edit with all the weights and all the sums. It may change the sums.
func (d *DualWeights) Edit(edit func(w, sums []float64)) {
	d.plan.table.copyOut(d.sums, d.sumTable)
	d.shrink(d.values, d.rates, d.sums)
	edit(d.values, d.sums)
	d.plan.table.copyIn(d.sumTable, d.sums)
}

// shrink sets the weights w from their rates and their sums.
func (d *DualWeights) shrink(w, rates, sums []float64) {
	for k, sum := range sums {
		w[k] = rates[k] * kernels.Shrink(sum, d.threshold)
	}
}

// PairSums returns the sums of the pair weights, which the caller may change.
func (d *DualWeights) PairSums() []float64 { return d.plan.table.layout.Pair.Values(d.sums) }

// Pairs returns a vector of weights in which only the pair weights are sure to be up to date.
func (d *DualWeights) Pairs() []float64 {
	pair := &d.plan.table.layout.Pair
	d.shrink(pair.Values(d.values), pair.Values(d.rates), pair.Values(d.sums))
	return d.values
}

// Score implements [Scorer]. The sequence must be one of the plan's.
func (d *DualWeights) Score(ctx context.Context, scores []float64, seq Sequence) error {
	p := d.plan
	shape := p.Shape()
	attributeRates, dimensionRates := p.table.split(d.rateTable)
	attributeSums, dimensionSums := p.table.split(d.sumTable)
	d.shrink(d.dimensions, dimensionRates, dimensionSums)

	err := p.table.eachChunk(ctx, seq.Len(), func(lo, hi int) {
		chunk := shape.Rows(scores, lo, hi)
		clear(chunk)
		shape.GatherShrunk(chunk, attributeSums, attributeRates, d.threshold, &p.hot, seq.Lo+lo)
		shape.AddProduct(chunk, seq.Items.VectorsOf(seq.Lo+lo, seq.Lo+hi), d.dimensions)
	})
	if err != nil {
		return err
	}
	return d.addRareScores(ctx, scores, seq)
}

// addRareScores adds the weights of a sequence's rare attributes to its scores. The error is ctx's.
func (d *DualWeights) addRareScores(ctx context.Context, scores []float64, seq Sequence) error {
	err := d.plan.eachRunOfTerms(ctx, seq, allStripes, func(terms []term, values []float64) {
		d.addTermScores(scores, terms, values)
	})
	if err != nil {
		return err
	}
	return d.plan.eachFull(ctx, seq, allStripes, func(t, first int, value float64) {
		row := d.plan.Shape().Row(scores, t)
		rates := d.rates[first:][:len(row)]
		for j, sum := range d.sums[first:][:len(row)] {
			row[j] += value * rates[j] * kernels.Shrink(sum, d.threshold)
		}
	})
}

func (d *DualWeights) addTermScores(scores []float64, terms []term, values []float64) {
	sums := d.sums
	threshold := d.threshold
	if rate := d.termRate; rate > 0 && values == nil {
		for _, x := range terms {
			scores[x.score] += rate * kernels.Shrink(sums[x.weight], threshold)
		}
		return
	}

	for n, x := range terms {
		factor := d.rates[x.weight]
		if values != nil {
			factor *= values[n]
		}
		scores[x.score] += factor * kernels.Shrink(sums[x.weight], threshold)
	}
}

// Add implements [Accumulator]. It adds to the sums.
func (d *DualWeights) Add(ctx context.Context, residual []float64, seq Sequence) error {
	if err := d.plan.addHotGradient(ctx, d.sumTable, residual, seq); err != nil {
		return err
	}
	return d.plan.addRareGradient(ctx, d.sums, residual, seq, allStripes)
}

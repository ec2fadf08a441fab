package weights

// This file adds up the weights of the attributes that a Plan keeps in no hot row.

import (
	"context"

	"gonum.org/v1/gonum/floats"
)

// termsPerLook is how many terms are added between two looks at the context.
const termsPerLook = 1 << 16

// A stripeRange is the stripes from lo up to hi.
type stripeRange struct {
	lo, hi int
}

var allStripes = stripeRange{hi: Stripes}

// addRareScores adds the weights of a sequence's rare attributes to its scores. The error is ctx's.
func (p *Plan) addRareScores(ctx context.Context, scores, w []float64, seq Sequence) error {
	err := p.eachRunOfTerms(ctx, seq, allStripes, func(terms []term, values []float64) {
		addTermScores(scores, w, terms, values)
	})
	if err != nil {
		return err
	}
	return p.eachFull(ctx, seq, allStripes, func(t, first int, value float64) {
		row := p.table.shape.Row(scores, t)
		floats.AddScaled(row, value, w[first:][:len(row)])
	})
}

// addRareGradient is the transpose of addRareScores, for the weights in some stripes. The error is ctx's.
func (p *Plan) addRareGradient(ctx context.Context, sum, residual []float64, seq Sequence, stripes stripeRange) error {
	err := p.eachRunOfTerms(ctx, seq, stripes, func(terms []term, values []float64) {
		addTermGradients(sum, residual, terms, values)
	})
	if err != nil {
		return err
	}
	return p.eachFull(ctx, seq, stripes, func(t, first int, value float64) {
		row := p.table.shape.Row(residual, t)
		floats.AddScaled(sum[first:][:len(row)], value, row)
	})
}

// eachFull visits the full attributes of a sequence that lie in some stripes. It gives each one's position
// in the sequence, its first weight and its value. It stops with ctx's error if ctx ends.
func (p *Plan) eachFull(
	ctx context.Context, seq Sequence, stripes stripeRange, visit func(t, first int, value float64),
) error {
	if p.full.Entries() == 0 {
		return nil
	}

	lo := p.stripeStarts[stripes.lo]
	hi := p.stripeStarts[stripes.hi]
	for t := range seq.Len() {
		if err := ctx.Err(); err != nil {
			return err
		}
		for k, end := p.full.Row(seq.Lo + t); k < end; k++ {
			first, value := p.full.At(k)
			if lo <= first && first < hi {
				visit(t, first, value)
			}
		}
	}
	return nil
}

// eachRunOfTerms visits the terms of a sequence that lie in some stripes, a run at a time, with their values.
// The values are nil if all are 1. It stops with ctx's error if ctx ends.
func (p *Plan) eachRunOfTerms(
	ctx context.Context, seq Sequence, stripes stripeRange, visit func(terms []term, values []float64),
) error {
	starts := p.termStarts[seq.Index*Stripes:]
	end := starts[stripes.hi]
	for lo := starts[stripes.lo]; lo < end; lo += termsPerLook {
		if err := ctx.Err(); err != nil {
			return err
		}

		hi := min(end, lo+termsPerLook)
		var values []float64
		if p.termValues != nil {
			values = p.termValues[lo:hi]
		}
		visit(p.terms[lo:hi], values)
	}
	return nil
}

func addTermScores(scores, w []float64, terms []term, values []float64) {
	if values == nil {
		for _, x := range terms {
			scores[x.score] += w[x.weight]
		}
		return
	}
	for n, value := range values {
		scores[terms[n].score] += value * w[terms[n].weight]
	}
}

func addTermGradients(gradient, residual []float64, terms []term, values []float64) {
	if values == nil {
		for _, x := range terms {
			gradient[x.weight] += residual[x.score]
		}
		return
	}
	for n, value := range values {
		gradient[terms[n].weight] += value * residual[terms[n].score]
	}
}

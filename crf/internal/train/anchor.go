package train

import "gonum.org/v1/gonum/floats"

// The distance of a weight from its anchor is measured in one of these units. An old weight has all the old data
// behind it, and mostly bears on many words, so it is stiff. A new one has only the new data to go by.
//
// With both at 1, twenty sentences cost a model of WNUT 2017 up to 13 points of F1. With these they cost less
// than one, and a few of them teach it a word.
const (
	oldWeightUnit = 0.1
	newWeightUnit = 2
)

// An anchor is the weights w₀ that the penalty pulls towards. L-BFGS penalises the vector that it works on, so
// it is given the distances (w − w₀)/unit. The zero value is no anchor, and then those are the weights.
type anchor struct {
	origin, units []float64
	weights       []float64 // The result of weightsAt.
}

func newAnchor(p *Problem) anchor {
	if !p.opts.Anchor {
		return anchor{}
	}

	a := anchor{origin: p.Start(), units: make([]float64, p.Size()), weights: make([]float64, p.Size())}
	for k, old := range a.origin {
		a.units[k] = oldWeightUnit
		if old == 0 {
			a.units[k] = newWeightUnit
		}
	}
	return a
}

// weightsAt returns the weights at some distances. They are valid until the next call.
func (a anchor) weightsAt(distances []float64) []float64 {
	if a.origin == nil {
		return distances
	}
	floats.MulTo(a.weights, a.units, distances)
	floats.Add(a.weights, a.origin)
	return a.weights
}

// toDistances turns weights into distances, in place.
func (a anchor) toDistances(w []float64) {
	if a.origin != nil {
		floats.Sub(w, a.origin)
		floats.Div(w, a.units)
	}
}

// toWeights is the reverse of toDistances.
func (a anchor) toWeights(distances []float64) {
	if a.origin != nil {
		copy(distances, a.weightsAt(distances))
	}
}

// toGradientInDistances turns a gradient in the weights into one in the distances, in place.
func (a anchor) toGradientInDistances(gradient []float64) {
	if a.origin != nil {
		floats.Mul(gradient, a.units)
	}
}

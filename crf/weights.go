package crf

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/trellis/trellis/crf/internal/weights"
)

// A WeightKind says what a weight scores.
type WeightKind int

const (
	// StateWeight scores Label by Attribute.
	StateWeight WeightKind = iota
	// TransitionWeight scores the move from From to Label.
	TransitionWeight
	// TransitionAttributeWeight scores the move from From to Label by Attribute.
	TransitionAttributeWeight
	// VectorWeight scores Label by one Dimension of an item's vector.
	VectorWeight
)

// A Weight is one parameter of a model. Its kind says which fields apply.
type Weight struct {
	Kind        WeightKind
	Attribute   string
	Dimension   int
	From, Label string
	Value       float64
}

// String returns the weight's value, and then what it scores, with the names quoted.
func (w Weight) String() string { return fmt.Sprintf("%+.4f  %s", w.Value, w.internal().Subject()) }

// internal returns the weight as the internal packages take it.
func (w Weight) internal() weights.Weight {
	return weights.Weight{
		Kind:      weights.Kind(w.Kind),
		Attribute: w.Attribute,
		Dimension: w.Dimension,
		From:      w.From,
		Label:     w.Label,
		Value:     w.Value,
	}
}

// publicWeight is the reverse of [Weight.internal].
func publicWeight(w weights.Weight) Weight {
	return Weight{
		Kind:      WeightKind(w.Kind),
		Attribute: w.Attribute,
		Dimension: w.Dimension,
		From:      w.From,
		Label:     w.Label,
		Value:     w.Value,
	}
}

// Weights returns the model's weights, kind by kind. [NewModel] makes a model of them again.
func (m *Model) Weights() iter.Seq[Weight] {
	return func(yield func(Weight) bool) {
		if m.empty() {
			return
		}
		for w := range m.weights.All() {
			if !yield(publicWeight(w)) {
				return
			}
		}
	}
}

// Heaviest returns the n weights of greatest magnitude, the greatest first.
func (m *Model) Heaviest(n int) []Weight { return m.HeaviestFunc(n, func(Weight) bool { return true }) }

// HeaviestFunc is like [Model.Heaviest], among the weights for which keep returns true.
func (m *Model) HeaviestFunc(n int, keep func(Weight) bool) []Weight {
	var candidates []Weight
	for w := range m.Weights() {
		if keep(w) {
			candidates = append(candidates, w)
		}
		// Cutting the list back whenever it has doubled keeps the memory in proportion to n.
		if len(candidates)/2 > n {
			candidates = keepHeaviest(candidates, n)
		}
	}
	return keepHeaviest(candidates, n)
}

// keepHeaviest sorts the weights by falling magnitude, and returns the first n. Ties keep their order.
func keepHeaviest(list []Weight, n int) []Weight {
	slices.SortStableFunc(list, func(a, b Weight) int {
		return cmp.Compare(math.Abs(b.Value), math.Abs(a.Value))
	})
	kept := max(0, min(n, len(list)))
	return list[:kept]
}

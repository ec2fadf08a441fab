package crf

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/trellis/trellis/internal/dict"
)

// A WeightKind says what a weight scores.
type WeightKind int

const (
	// StateWeight scores Label by Attribute.
	StateWeight WeightKind = iota
	// TransitionWeight scores the move from From to Label.
	TransitionWeight
	// TransitionAttributeWeight scores that move by Attribute.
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

// Weights returns the model's weights, kind by kind.
func (m *Model) Weights() iter.Seq[Weight] {
	return func(yield func(Weight) bool) {
		if !m.empty() {
			m.layout.weights(m.labels, m.attributes, m.w, yield)
		}
	}
}

func (l *layout) weights(labels, attributes *dict.Dict, w []float64, yield func(Weight) bool) {
	for kind, b := range l.blocks() {
		for attribute := range len(b.starts) - 1 {
			cells, first := b.row(attribute)
			for n, cell := range cells {
				weight := Weight{Kind: WeightKind(kind), Label: labels.Name(int(cell) % l.labels), Value: w[first+n]}
				if weight.Kind != StateWeight {
					weight.From = labels.Name(int(cell) / l.labels)
				}
				if weight.Kind != TransitionWeight {
					weight.Attribute = attributes.Name(attribute)
				}
				if !yield(weight) {
					return
				}
			}
		}
	}
	for k, value := range w[l.dense:] {
		if !yield(Weight{Kind: VectorWeight, Dimension: k / l.labels, Label: labels.Name(k % l.labels), Value: value}) {
			return
		}
	}
}

// Heaviest returns the n weights of greatest magnitude, the greatest first.
func (m *Model) Heaviest(n int) []Weight {
	var top []Weight
	trim := func() {
		slices.SortStableFunc(top, func(a, b Weight) int { return cmp.Compare(math.Abs(b.Value), math.Abs(a.Value)) })
		top = top[:max(0, min(n, len(top)))]
	}
	for w := range m.Weights() {
		if top = append(top, w); len(top)/2 > n {
			trim()
		}
	}
	trim()
	return top
}

// entryOf returns a weight of any kind but VectorWeight as an entry.
func entryOf(w Weight, labels *dict.Dict, attribute func(string) int) entry {
	e := entry{cell: int32(labels.Find(w.Label)), value: w.Value}
	if w.Kind != StateWeight {
		e.cell += int32(labels.Find(w.From) * labels.Len())
	}
	if w.Kind != TransitionWeight {
		e.attribute = int32(attribute(w.Attribute))
	}
	return e
}

// build returns the model with the given weights, which name only its labels.
func build(labels *dict.Dict, dims int, weights iter.Seq[Weight], s Settings) (*Model, error) {
	var entries [3][]entry
	attributes, dense := new(dict.Dict), make([]float64, dims*labels.Len())
	for w := range weights {
		if w.Kind == VectorWeight {
			dense[w.Dimension*labels.Len()+labels.Find(w.Label)] = w.Value
		} else {
			entries[w.Kind] = append(entries[w.Kind], entryOf(w, labels, attributes.Add))
		}
	}
	l := &layout{labels: labels.Len(), dims: dims}
	var parts [3][]float64
	for kind, b := range l.blocks() {
		*b, parts[kind] = newBlock(entries[kind])
	}
	l.place()
	return newModel(labels, attributes, l, slices.Concat(parts[0], parts[1], parts[2], dense), s)
}

// subject says what the weight scores.
func (w Weight) subject() string {
	switch w.Kind {
	case TransitionWeight:
		return fmt.Sprintf("%q -> %q", w.From, w.Label)
	case TransitionAttributeWeight:
		return fmt.Sprintf("%q -> %q when %q", w.From, w.Label, w.Attribute)
	case VectorWeight:
		return fmt.Sprintf("%q by dimension %d", w.Label, w.Dimension)
	}
	return fmt.Sprintf("%q when %q", w.Label, w.Attribute)
}

// String returns the value, and what it scores with the names quoted.
func (w Weight) String() string { return fmt.Sprintf("%+.4f  %s", w.Value, w.subject()) }

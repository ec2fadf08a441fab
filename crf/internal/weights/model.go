package weights

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/internal/dict"
)

// A Model is a vector of weights, with its layout and the names of its labels and attributes.
type Model struct {
	Labels, Attributes *dict.Dict
	Layout             *Layout
	Values             []float64
}

// ErrNoModel is the error for using the zero value of [Model], which has no layout.
var ErrNoModel = errors.New("crf: the model is empty; get one from Train, Open, Read or NewModel")

// A Weight is one weight, described by names. Its kind says which fields apply, as in crf.Weight.
type Weight struct {
	Kind        Kind
	Attribute   string
	Dimension   int
	From, Label string
	Value       float64
}

// All returns the model's weights, in the order of its values.
func (m *Model) All() iter.Seq[Weight] {
	return func(yield func(Weight) bool) {
		for kind, block := range m.Layout.Blocks() {
			for attribute := range block.rows() {
				if !m.yieldRow(Kind(kind), attribute, yield) {
					return
				}
			}
		}

		labels := m.Layout.Labels
		for k, value := range m.Layout.VectorValues(m.Values) {
			w := Weight{Kind: Vector, Dimension: k / labels, Label: m.Labels.Name(k % labels), Value: value}
			if !yield(w) {
				return
			}
		}
	}
}

// Of returns the weights of one kind, State or Edge, that an attribute has.
func (m *Model) Of(kind Kind, attribute string) iter.Seq[Weight] {
	return func(yield func(Weight) bool) {
		if number := m.Attributes.Find(attribute); number >= 0 {
			m.yieldRow(kind, number, yield)
		}
	}
}

// yieldRow yields the weights in one row of a block, and reports whether the caller wants more.
func (m *Model) yieldRow(kind Kind, attribute int, yield func(Weight) bool) bool {
	w := Weight{Kind: kind}
	if kind.HasAttribute() {
		w.Attribute = m.Attributes.Name(attribute)
	}

	labels := m.Layout.Labels
	cells, first := m.Layout.Blocks()[kind].Row(attribute)
	for n, cell := range cells {
		w.Label = m.Labels.Name(int(cell) % labels)
		if kind.scoresMove() {
			w.From = m.Labels.Name(int(cell) / labels)
		}
		w.Value = m.Values[first+n]
		if !yield(w) {
			return false
		}
	}
	return true
}

// Consistent reports whether the parts of a model that was read from a file agree with each other, so
// that using the model will index nothing out of range.
func (m *Model) Consistent() bool {
	l := m.Layout
	if l.Labels < 1 || l.Labels > MaxLabels {
		return false
	}
	// The first test keeps Size from overflowing.
	if l.Dims > len(m.Values)/l.Labels || l.Size() != len(m.Values) {
		return false
	}

	attributes := m.Attributes.Len()
	moves := l.Labels * l.Labels
	return l.State.wellFormed(attributes, l.Labels) &&
		l.Pair.wellFormed(1, moves) &&
		l.Edge.wellFormed(attributes, moves)
}

// CheckValues returns an error if any weight is NaN, or beyond ±[MaxWeight].
func CheckValues(w []float64) error {
	for _, x := range w {
		within := math.Abs(x) <= MaxWeight
		if !within {
			return invalid.Errorf("weight %v: it must be within ±%g", x, MaxWeight)
		}
	}
	return nil
}

// HasOuterSpace reports whether the name of an attribute starts or ends with a space.
// The documentation of crf.Model.Trims says why that matters.
func HasOuterSpace(name string) bool {
	return strings.HasPrefix(name, " ") || strings.HasSuffix(name, " ")
}

// Entry returns the weight with its place in the block of its kind, which must not be Vector.
// The function number gives the number of an attribute.
func (w Weight) Entry(labels *dict.Dict, number func(attribute string) int) Entry {
	e := Entry{Cell: int32(labels.Find(w.Label)), Value: w.Value}
	if w.Kind.scoresMove() {
		e.Cell += int32(labels.Find(w.From) * labels.Len())
	}
	if w.Kind.HasAttribute() {
		e.Attribute = int32(number(w.Attribute))
	}
	return e
}

// Subject says in words what the weight scores, with the names quoted.
func (w Weight) Subject() string {
	switch w.Kind {
	case Pair:
		return fmt.Sprintf("%q -> %q", w.From, w.Label)
	case Edge:
		return fmt.Sprintf("%q -> %q when %q", w.From, w.Label, w.Attribute)
	case Vector:
		return fmt.Sprintf("%q by dimension %d", w.Label, w.Dimension)
	}
	return fmt.Sprintf("%q when %q", w.Label, w.Attribute)
}

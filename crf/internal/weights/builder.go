package weights

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/trellis/trellis/internal/dict"
)

// MaxWeights keeps a model within the size of a model file.
const MaxWeights = math.MaxInt32 / 16

// A Builder collects the weights of a model. Attributes are numbered in the order in which they come, and
// weights for the same place are added up.
type Builder struct {
	labels     *dict.Dict
	attributes *dict.Dict
	entries    [SparseKinds][]Entry
	vector     []float64 // A row for each dimension.
}

// NewBuilder starts a model for vectors of at least dims values.
func NewBuilder(labels *dict.Dict, dims int) *Builder {
	return &Builder{labels: labels, attributes: new(dict.Dict), vector: make([]float64, dims*labels.Len())}
}

// Build returns the model that has the given weights, which must be fit for [Builder.Add].
func Build(labels *dict.Dict, dims int, weights iter.Seq[Weight]) Model {
	b := NewBuilder(labels, dims)
	for w := range weights {
		b.Add(w)
	}
	return b.Model()
}

// Check returns an error unless a weight from outside is fit for [Builder.Add].
func (b *Builder) Check(w Weight) error {
	count := len(b.entries[State]) + len(b.entries[Pair]) + len(b.entries[Edge]) + len(b.vector)
	mostDims := MaxWeights / b.labels.Len()
	switch {
	case w.Kind < State || w.Kind > Vector:
		return fmt.Errorf("there is no kind %d", w.Kind)
	case b.labels.Find(w.Label) < 0, w.Kind.scoresMove() && b.labels.Find(w.From) < 0:
		return errors.New("it names a label that the model lacks")
	case w.Attribute != "" && !w.Kind.HasAttribute(), w.From != "" && !w.Kind.scoresMove(),
		w.Dimension != 0 && w.Kind != Vector:
		return errors.New("it has a field that does not apply to its kind")
	case w.Dimension < 0 || w.Dimension >= mostDims:
		return fmt.Errorf("its dimension must be from 0 to %d", mostDims-1)
	case count >= MaxWeights || len(w.Attribute) > dict.MaxBytes-b.attributes.Bytes():
		return fmt.Errorf("it is past the limit of %d weights, or 2³¹ bytes in their attributes", MaxWeights)
	}
	return nil
}

// Add adds a weight, which must name no other labels than the builder's.
func (b *Builder) Add(w Weight) {
	if w.Kind != Vector {
		b.AddEntry(w.Kind, w.Entry(b.labels, b.attributes.Add))
		return
	}

	labels := b.labels.Len()
	if missing := (w.Dimension+1)*labels - len(b.vector); missing > 0 {
		b.vector = append(b.vector, make([]float64, missing)...)
	}
	b.vector[w.Dimension*labels+b.labels.Find(w.Label)] += w.Value
}

// Number returns the number of an attribute, for [Builder.AddEntry]. From then on the model knows the attribute.
func (b *Builder) Number(attribute string) int32 { return int32(b.attributes.Add(attribute)) }

// AddEntry adds a weight that has its numbers already. Its kind must not be Vector.
func (b *Builder) AddEntry(kind Kind, e Entry) { b.entries[kind] = append(b.entries[kind], e) }

// Model returns the model. The builder must not be used again.
func (b *Builder) Model() Model {
	layout := &Layout{Labels: b.labels.Len(), Dims: len(b.vector) / b.labels.Len()}
	var parts [SparseKinds][]float64
	for kind, block := range layout.Blocks() {
		*block, parts[kind] = NewBlock(b.entries[kind])
	}
	layout.Place()

	values := slices.Concat(parts[State], parts[Pair], parts[Edge], b.vector)
	return Model{Labels: b.labels, Attributes: b.attributes, Layout: layout, Values: values}
}

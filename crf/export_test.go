package crf

import (
	"context"
	"math"

	"github.com/trellis/trellis/crf/internal/compiled"
)

// Compiled returns a copy of a model that has been compiled, if it can be.
func Compiled(m *Model) *Model {
	m = m.WithTemplate(m.settings.Template)
	m.compiled.Compile()
	return m
}

// IsCompiled reports whether a model has been compiled.
func IsCompiled(m *Model) bool { return m.compiled.Model() != nil }

// TagsCompiled reports whether the compiled model vouches for its labels of a sequence.
func TagsCompiled(m *Model, seq Sequence) bool {
	return m.tagCompiled(context.Background(), new(scratch), seq)
}

// CompiledError returns how far a compiled model's scores of a sequence are from the plain ones, and how far
// it promises that they are at most. The sequence must allow every label.
func CompiledError(m *Model, seq Sequence) (largest, bound float64, err error) {
	ctx := context.Background()
	var s scratch
	if err := m.score(ctx, &s, seq); err != nil {
		return 0, 0, err
	}

	s.encoder.setTokens(seq)
	given := func(t int) []Attribute { return seq.Items[t].Attributes }
	rough, _ := compiled.Score(ctx, &s.compiled, m.compiled.Model(), len(seq.Items), s.encoder.tokens, given)
	for t := range seq.Items {
		for label, score := range rough.Shape.Row(rough.Scores, t) {
			largest = max(largest, math.Abs(float64(score)-s.work.Scores.At(t, label)))
		}
	}
	return largest, rough.Error, nil
}

// NewForgetfulDataset is NewDataset for one that remembers nothing of words, and builds every name.
func NewForgetfulDataset(template *Template) *Dataset { return &Dataset{template: template} }

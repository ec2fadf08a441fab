package crf

import (
	"iter"
	"slices"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/textio"
)

// NewModel returns the model that has the given labels, weights and settings. It is the inverse of
// [Model.Labels], [Model.Weights] and [Model.Settings], and serves to prune, average or import models.
//
// A weight that is not given is 0, and one that is given twice is the sum of both. The items' vectors must
// reach up to the greatest Dimension among the weights, and no further.
func NewModel(labels []string, all iter.Seq[Weight], s Settings) (*Model, error) {
	numbered, err := numberLabels(labels)
	if err != nil {
		return nil, err
	}
	if s.Columns < 0 || s.Columns > weights.MaxWeights {
		return nil, invalid.Errorf("number of columns %d", s.Columns)
	}

	b := weights.NewBuilder(numbered, 0)
	if all != nil {
		for w := range all {
			if err := b.Check(w.internal()); err != nil {
				return nil, invalid.Errorf("weight %v: %v", w, err)
			}
			b.Add(w.internal())
		}
	}

	if s.Template.String() == "" {
		s.Template = nil
	}
	m, err := newModel(b.Model(), s)
	if err != nil {
		return nil, err
	}
	m.exactNames = slices.ContainsFunc(m.weights.Attributes.Names(), weights.HasOuterSpace)
	return m, nil
}

// numberLabels returns an error unless the labels could be those of a model.
func numberLabels(labels []string) (*dict.Dict, error) {
	if len(labels) < 1 || len(labels) > weights.MaxLabels {
		return nil, invalid.Errorf("number of labels %d: it must be from 1 to %d", len(labels), weights.MaxLabels)
	}
	numbered := new(dict.Dict)
	for number, label := range labels {
		if label == "" || numbered.Add(label) != number {
			return nil, invalid.Errorf("label %s: it is empty, or comes twice", textio.Quote(label))
		}
	}
	return numbered, nil
}

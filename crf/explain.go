package crf

import (
	"context"

	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/dict"
)

// Evidence is one attribute of an item, with what a model makes of it.
type Evidence struct {
	Attribute Attribute
	// Transition reports that the attribute scores the move into the item, and not the item's label.
	Transition bool
	// Known reports that the model has weights for the attribute. It ignores one that it doesn't know.
	Known bool
	// Weights are those weights. Each adds its value times the attribute's to the score of its label or move.
	Weights []Weight
}

// Explain returns the attributes of each item as the model sees them: the item's own, and then those that the
// model's template gives. If few are known, the model was probably trained with another template or other columns.
func (m *Model) Explain(seq Sequence) ([][]Evidence, error) {
	if err := m.check(seq); err != nil {
		return nil, err
	}

	// These numbers are for every name that comes up, whether or not the model knows it.
	var names dict.Dict
	var items weights.Items
	var e encoder
	all := vocabulary{known: &names, learn: names.Add}
	if err := e.encode(context.Background(), &items, seq, m.settings.Template, all); err != nil {
		return nil, err
	}

	evidence := make([][]Evidence, len(seq.Items))
	for t := range evidence {
		for _, attribute := range attributesIn(&items.State, t, &names) {
			evidence[t] = append(evidence[t], m.evidenceOf(attribute, weights.State))
		}
		for _, attribute := range attributesIn(&items.Edge, t, &names) {
			evidence[t] = append(evidence[t], m.evidenceOf(attribute, weights.Edge))
		}
	}
	return evidence, nil
}

// evidenceOf looks up the weights of one kind that an attribute has.
func (m *Model) evidenceOf(attribute Attribute, kind weights.Kind) Evidence {
	var found []Weight
	for w := range m.weights.Of(kind, attribute.Name) {
		found = append(found, publicWeight(w))
	}
	return Evidence{Attribute: attribute, Transition: kind == weights.Edge, Known: found != nil, Weights: found}
}

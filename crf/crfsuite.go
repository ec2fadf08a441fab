package crf

import (
	"slices"
	"strings"

	"github.com/trellis/trellis/internal/container"
	"github.com/trellis/trellis/internal/crfsuite"
	"github.com/trellis/trellis/internal/dict"
)

func fromCRFsuite(data []byte) (*Model, error) {
	file, err := crfsuite.Unmarshal(data)
	if err != nil {
		return nil, container.Damaged("%v", err)
	}
	if n := len(file.Labels); n < 1 || n > maxLabels {
		return nil, invalid("CRFsuite model: it has %d labels, and must have from 1 to %d", n, maxLabels)
	}
	labels := new(dict.Dict)
	for id, label := range file.Labels {
		if labels.Add(label) != id {
			return nil, container.Damaged("a label comes twice")
		}
	}
	m, err := build(labels, 0, func(yield func(Weight) bool) {
		for _, f := range file.States {
			if !yield(Weight{Kind: StateWeight, Attribute: file.Attributes[f.Source], Label: file.Labels[f.Label], Value: f.Weight}) {
				return
			}
		}
		for _, f := range file.Transitions {
			if !yield(Weight{Kind: TransitionWeight, From: file.Labels[f.Source], Label: file.Labels[f.Label], Value: f.Weight}) {
				return
			}
		}
	}, Settings{})
	if err != nil {
		return nil, container.Damaged("%v", err)
	}
	m.exactNames = slices.ContainsFunc(file.Attributes, hasOuterSpace)
	return m, nil
}

func (m *Model) asCRFsuite() (*crfsuite.Model, error) {
	file := &crfsuite.Model{Labels: m.Labels(), Attributes: m.attributes.Names()}
	for w := range m.Weights() {
		f := crfsuite.Feature{Label: m.labels.Find(w.Label), Weight: w.Value}
		switch w.Kind {
		case StateWeight:
			f.Source = m.attributes.Find(w.Attribute)
			file.States = append(file.States, f)
		case TransitionWeight:
			f.Source = m.labels.Find(w.From)
			file.Transitions = append(file.Transitions, f)
		case TransitionAttributeWeight:
			return nil, invalid("model for CRFsuite: it has no transitions that depend on the input, such as %s", w.subject())
		case VectorWeight:
			return nil, invalid("model for CRFsuite: it has no weights for vectors, such as %s", w.subject())
		}
	}
	for _, name := range slices.Concat(file.Labels, file.Attributes) {
		if strings.Contains(name, "\x00") {
			return nil, invalid("model for CRFsuite: it has no names with a NUL byte, such as %q", name)
		}
	}
	return file, nil
}

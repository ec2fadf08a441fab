package modelfile

import (
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/modelfile/crfsuite"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/container"
)

func readCRFsuite(data []byte) (*Model, error) {
	file, err := crfsuite.Unmarshal(data)
	if err != nil {
		return nil, container.Damaged("%v", err)
	}
	labels, err := labelsOf(file.Labels)
	if err != nil {
		return nil, err
	}

	const dims = 0 // CRFsuite has no vectors.
	exactNames := slices.ContainsFunc(file.Attributes, weights.HasOuterSpace)
	return &Model{Weights: weights.Build(labels, dims, weightsOf(file)), ExactNames: exactNames}, nil
}

// weightsOf returns the features of a CRFsuite model as weights.
func weightsOf(file *crfsuite.Model) iter.Seq[weights.Weight] {
	return func(yield func(weights.Weight) bool) {
		for _, f := range file.States {
			w := weights.Weight{
				Kind:      weights.State,
				Attribute: file.Attributes[f.Source],
				Label:     file.Labels[f.Label],
				Value:     f.Weight,
			}
			if !yield(w) {
				return
			}
		}
		for _, f := range file.Transitions {
			w := weights.Weight{
				Kind:  weights.Pair,
				From:  file.Labels[f.Source],
				Label: file.Labels[f.Label],
				Value: f.Weight,
			}
			if !yield(w) {
				return
			}
		}
	}
}

func writeCRFsuite(dst io.Writer, m *Model) error {
	file, err := toCRFsuite(&m.Weights)
	if err != nil {
		return err
	}
	return file.Write(dst)
}

// toCRFsuite converts a model's weights. It returns an error that names a weight, or a name, for which
// CRFsuite's format has no place.
func toCRFsuite(m *weights.Model) (*crfsuite.Model, error) {
	file := &crfsuite.Model{Labels: m.Labels.Names(), Attributes: m.Attributes.Names()}
	for w := range m.All() {
		f := crfsuite.Feature{Label: m.Labels.Find(w.Label), Weight: w.Value}
		switch w.Kind {
		case weights.State:
			f.Source = m.Attributes.Find(w.Attribute)
			file.States = append(file.States, f)
		case weights.Pair:
			f.Source = m.Labels.Find(w.From)
			file.Transitions = append(file.Transitions, f)
		case weights.Edge:
			return nil, invalid.Errorf("model for CRFsuite: it has no transitions that depend on the input, such as %s",
				w.Subject())
		case weights.Vector:
			return nil, invalid.Errorf("model for CRFsuite: it has no weights for vectors, such as %s", w.Subject())
		}
	}

	for _, name := range slices.Concat(file.Labels, file.Attributes) {
		if strings.Contains(name, "\x00") {
			return nil, invalid.Errorf("model for CRFsuite: it has no names with a NUL byte, such as %q", name)
		}
	}
	return file, nil
}

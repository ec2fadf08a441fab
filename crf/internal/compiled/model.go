package compiled

import (
	"math"

	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/kernels"
)

// A Model is the compiled form of a model's state weights and its template. It never changes, and is safe
// for concurrent use.
type Model struct {
	shape kernels.Shape[float32]
	rows  []float32 // The table that all the terms refer to.
	names nameTable // The term of each attribute.
	plan  plan

	patterns int     // The number of patterns that score an item's label.
	largest  float64 // No weight has a greater magnitude.
}

// Suits reports whether a model could gain from being compiled. With vectors or many labels, finding the
// attributes is a small part of the work. The template may be nil, and must otherwise go by its patterns.
func Suits(w *weights.Model, t *template.Template) bool {
	if t != nil && t.Verbatim {
		return false
	}
	const mostLabels, mostNameBytes = 128, 1 << 26
	return w.Layout.Dims == 0 && w.Layout.Labels <= mostLabels && w.Attributes.Bytes() <= mostNameBytes
}

// New compiles a model that suits it, for scores of the given shape. The template may be nil.
// It returns nil if the tables would take too much memory, or if hashing fails.
func New(w *weights.Model, t *template.Template, shape kernels.Shape[float32]) *Model {
	rows, ok := newRowBuilder(w, shape)
	if !ok {
		return nil
	}
	m := &Model{shape: shape, largest: leastSize}
	for _, weight := range w.Values {
		m.largest = max(m.largest, math.Abs(weight))
	}

	m.names, ok = newNameTable(w.Attributes, rows.attributes)
	if ok && t != nil {
		m.patterns = len(t.State)
		m.plan, ok = newPlan(t.State, rows)
	}
	if !ok {
		return nil
	}
	m.rows = rows.finish()
	return m
}

package crf

import (
	"errors"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/dict"
)

var errNoModel = errors.New("crf: the model is empty; get one from Train, Open or Read")

// A Decoder is a way to choose labels.
type Decoder int

const (
	// ViterbiDecoder takes the most probable sequence of labels.
	ViterbiDecoder Decoder = iota
	// PosteriorDecoder takes each item's most probable label, or under a scheme
	// the valid sequence with the most right labels in expectation. A model
	// trained for accuracy needs it.
	PosteriorDecoder
)

// Settings are all of a model but its weights. They are saved with it.
type Settings struct {
	// Decoder is how [Model.Tag] chooses.
	Decoder Decoder
	// Scheme forbids the sequences of labels that break it.
	Scheme chain.Scheme
	// Template, if not nil, is applied to the items' columns.
	Template *Template
	// Columns is the number of columns in the training data, without the label,
	// or 0 if that is not known.
	Columns int
	// Field is the CoNLL-U field that the labels came from, if they did.
	Field string
}

// A Model is a trained CRF. It never changes, and is safe for concurrent use.
type Model struct {
	labels, attributes *dict.Dict
	layout             *layout
	w                  []float64
	settings           Settings
	exactNames         bool // see Trims

	transition *mat.Dense
	chain      *chain.Model // without the weights of transition attributes
	grammar    *chain.Model // the scheme alone, if there is one
	rows       *tagRows
}

// newModel checks the weights and readies them for tagging.
func newModel(labels, attributes *dict.Dict, l *layout, w []float64, s Settings) (*Model, error) {
	if err := checkWeights(w); err != nil {
		return nil, err
	}
	m := &Model{labels: labels, attributes: attributes, layout: l, w: w, transition: mat.NewDense(l.labels, l.labels, nil)}
	l.transitions(m.transition.RawMatrix().Data, w)
	m.rows = newTagRows(l, w)
	return m.with(s)
}

func checkWeights(w []float64) error {
	if k := slices.IndexFunc(w, func(x float64) bool { return !(math.Abs(x) <= maxWeight) }); k >= 0 {
		return invalid("weight %v: it must be within ±%g", w[k], maxWeight)
	}
	return nil
}

func (m *Model) empty() bool { return m == nil || m.layout == nil }

// Labels returns the labels, in the order of the columns of marginals.
func (m *Model) Labels() []string {
	if m.empty() {
		return nil
	}
	return m.labels.Names()
}

// Len returns the number of weights.
func (m *Model) Len() int {
	if m.empty() {
		return 0
	}
	return len(m.w)
}

// Settings returns the model's settings.
func (m *Model) Settings() Settings {
	if m.empty() {
		return Settings{}
	}
	return m.settings
}

// Trims reports whether a name from a data file must lose the spaces around it
// to mean what it did to this model in training.
//
// To a model that was trained on any name with such spaces, they are part of the
// name. Other models may have been trained on names that a reader had trimmed, so
// they want any that they don't know trimmed too. The corpus package asks this;
// [Model.Tag] takes names as they are.
func (m *Model) Trims(name string) bool {
	return !m.empty() && !m.exactNames && hasOuterSpace(name) && m.attributes.Find(name) < 0
}

func hasOuterSpace(name string) bool {
	return strings.HasPrefix(name, " ") || strings.HasSuffix(name, " ")
}

// WithTemplate returns a model like m that applies another template, as one from
// CRFsuite needs in order to tag columns.
func (m *Model) WithTemplate(t *Template) *Model {
	if m.empty() {
		return m
	}
	other := *m
	other.settings.Template = t
	return &other
}

// WithDecoder returns a model like m that has another decoder.
func (m *Model) WithDecoder(d Decoder) (*Model, error) {
	s := m.Settings()
	s.Decoder = d
	return m.with(s)
}

// WithScheme returns a model like m that keeps to another scheme. A label that
// is not of the scheme is an error.
func (m *Model) WithScheme(scheme chain.Scheme) (*Model, error) {
	s := m.Settings()
	s.Scheme = scheme
	return m.with(s)
}

func (m *Model) with(s Settings) (*Model, error) {
	switch {
	case m.empty():
		return nil, errNoModel
	case s.Decoder != ViterbiDecoder && s.Decoder != PosteriorDecoder:
		return nil, invalid("decoder %d", s.Decoder)
	}
	constrained := func(transition *mat.Dense) (*chain.Model, error) {
		c, err := chain.New(transition, nil, nil)
		if err == nil {
			c, err = c.Constrain(s.Scheme, m.Labels())
		}
		if err != nil {
			return nil, invalid("scheme: %v", err)
		}
		return c, nil
	}
	other := *m
	other.settings, other.grammar = s, nil
	var err error
	if other.chain, err = constrained(m.transition); err == nil && s.Scheme != chain.NoScheme {
		other.grammar, err = constrained(mat.NewDense(m.layout.labels, m.layout.labels, nil))
	}
	if err != nil {
		return nil, err
	}
	return &other, nil
}

package crf

import (
	"sync"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf/internal/compiled"
	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/tagger"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/spans"
)

// A Decoder is a way to choose labels.
type Decoder int

const (
	// ViterbiDecoder takes the most probable sequence of labels.
	ViterbiDecoder Decoder = iota
	// PosteriorDecoder takes each item's most probable label. Under a scheme it takes the valid sequence
	// that is expected to have the most right labels. Training for accuracy aims at this decoder.
	PosteriorDecoder
)

// Settings are all of a model but its weights. They are saved with the model.
type Settings struct {
	// Decoder is how [Model.Tag] chooses.
	Decoder Decoder
	// Scheme forbids the sequences of labels that break it.
	Scheme chain.Scheme
	// Template, if not nil, is applied to the items' columns.
	Template *Template
	// Columns is the number of columns in the training data, without the label, or 0 if that is not known.
	Columns int
	// Field names what the labels came from, if it had a name: a field of CoNLL-U, a column of CSV or a key of JSON.
	Field string
}

// tagging returns the settings that the tagger needs.
func (s Settings) tagging() tagger.Options {
	return tagger.Options{Decoder: tagger.Decoder(s.Decoder), Scheme: s.Scheme}
}

// A Model is a trained CRF. It never changes, and is safe for concurrent use.
//
// A model that has tagged enough to repay it builds faster tables, on a goroutine of its own. No call waits
// for that, and the labels are the same before and after.
type Model struct {
	weights  weights.Model
	settings Settings
	tagger   *tagger.Tagger // This is nil in the zero value.
	// compiled is a faster form of the weights and the template, once the model has earned one.
	compiled *compiled.Lazy
	// marks returns what the labels say about spans. It works that out on first use.
	marks func() *labelMarks
	// exactNames says that spaces around a name are part of the name; see Trims.
	exactNames bool
}

// newModel checks the weights and the settings, and makes them ready for tagging.
func newModel(w weights.Model, s Settings) (*Model, error) {
	t, err := tagger.New(w.Labels, w.Layout, w.Values, s.tagging())
	if err != nil {
		return nil, err
	}
	lazy := compiled.NewLazy(w, s.Template.unwrap(), t.RoughShape())
	marks := sync.OnceValue(func() *labelMarks { return newLabelMarks(w.Labels.Names()) })
	return &Model{weights: w, settings: s, tagger: t, compiled: lazy, marks: marks}, nil
}

// empty reports whether m is nil or the zero value.
func (m *Model) empty() bool { return m == nil || m.tagger == nil }

// Labels returns the labels, in the order of the columns of marginals.
func (m *Model) Labels() []string {
	if m.empty() {
		return nil
	}
	return m.weights.Labels.Names()
}

// Len returns the number of weights.
func (m *Model) Len() int {
	if m.empty() {
		return 0
	}
	return len(m.weights.Values)
}

// Settings returns the model's settings.
func (m *Model) Settings() Settings {
	if m.empty() {
		return Settings{}
	}
	return m.settings
}

// Trims reports whether an attribute's name from a data file must lose the spaces around it, in order to
// mean what it did when this model was trained.
//
// If the model was trained on any name that starts or ends with a space, such spaces are part of a name,
// and nothing is trimmed. Any other model may have been trained on names that a reader had trimmed, so a
// name that it doesn't know is trimmed too. The corpus package asks this question as it reads a file.
// [Model.Tag] takes names as they are.
func (m *Model) Trims(name string) bool {
	if m.empty() || m.exactNames {
		return false
	}
	return weights.HasOuterSpace(name) && m.weights.Attributes.Find(name) < 0
}

// WithTemplate returns a model like m that applies another template. A model from CRFsuite needs this in
// order to tag columns.
func (m *Model) WithTemplate(t *Template) *Model {
	if m.empty() {
		return m
	}
	other := *m
	other.settings.Template = t
	other.compiled = compiled.NewLazy(m.weights, t.unwrap(), m.tagger.RoughShape())
	return &other
}

// WithDecoder returns a model like m that has another decoder.
func (m *Model) WithDecoder(d Decoder) (*Model, error) {
	s := m.Settings()
	s.Decoder = d
	return m.withSettings(s)
}

// WithScheme returns a model like m that keeps to another scheme. It is an error if the model's labels
// don't belong to the scheme, or if one could never occur under it, as I-PER could not without B-PER.
func (m *Model) WithScheme(scheme chain.Scheme) (*Model, error) {
	s := m.Settings()
	s.Scheme = scheme
	other, err := m.withSettings(s)
	if err != nil || scheme == chain.NoScheme || scheme == m.settings.Scheme {
		return other, err
	}

	grammar, err := spans.NewGrammar(m.Labels(), tagger.RulesOf(scheme))
	if err == nil {
		err = grammar.CheckReachable()
	}
	if err != nil {
		return nil, invalid.Errorf("scheme: %v", err)
	}
	return other, nil
}

func (m *Model) withSettings(s Settings) (*Model, error) {
	if m.empty() {
		return nil, errNoModel
	}
	t, err := m.tagger.With(s.tagging())
	if err != nil {
		return nil, err
	}

	other := *m
	other.settings = s
	other.tagger = t
	return &other, nil
}

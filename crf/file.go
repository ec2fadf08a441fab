package crf

import (
	"fmt"
	"io"

	"github.com/trellis/trellis/crf/internal/modelfile"
	"github.com/trellis/trellis/internal/container"
)

// A Format is a kind of model file that can be written.
type Format int

const (
	// TrellisFormat holds all of a model, with a version and a checksum.
	TrellisFormat Format = iota
	// CRFsuiteFormat has no place for [Settings], and refuses a model that has weights for vectors or for
	// transition attributes.
	CRFsuiteFormat
	// TextFormat is for people, and cannot be read back.
	TextFormat
)

// Open reads the model in a file, as [Read] does.
func Open(path string) (*Model, error) { return container.Open(path, Read) }

// Read reads a model, gzipped or not: one in [TrellisFormat] or [CRFsuiteFormat], one of CRF++ in binary or
// text, or one of Wapiti. The last two bring their templates, and tag columns as their own tools do.
func Read(r io.Reader) (*Model, error) {
	file, err := modelfile.Read(r)
	if err != nil {
		return nil, err
	}

	m, err := newModel(file.Weights, Settings{
		Decoder:  Decoder(file.Tagging.Decoder),
		Scheme:   file.Tagging.Scheme,
		Template: wrapTemplate(file.Template),
		Columns:  file.Columns,
		Field:    file.Field,
	})
	if err != nil {
		return nil, container.Damaged("%v", err)
	}
	m.exactNames = file.ExactNames
	return m, nil
}

// Write writes the model to w.
func (m *Model) Write(w io.Writer, format Format) error {
	if m.empty() {
		return errNoModel
	}
	return modelfile.Write(w, m.contents(), modelfile.Format(format))
}

// Save writes the model to a file, which is replaced whole or not at all. A read-only file is an error.
//
// In [CRFsuiteFormat] the model's template, if it has one, goes to path + ".template", unless path is a
// device or a name such as /dev/stdout. If another template is there already, Save replaces it only if an
// earlier Save wrote it together with the model at path. Otherwise Save returns an error, and neither file
// changes.
func (m *Model) Save(path string, format Format) error {
	if m.empty() {
		return fmt.Errorf("cannot write %s: %w", path, errNoModel)
	}
	return modelfile.Save(path, m.contents(), modelfile.Format(format))
}

// contents returns what a file of the model holds.
func (m *Model) contents() *modelfile.Model {
	return &modelfile.Model{
		Weights:    m.weights,
		Tagging:    m.settings.tagging(),
		Template:   m.settings.Template.unwrap(),
		Columns:    m.settings.Columns,
		Field:      m.settings.Field,
		ExactNames: m.exactNames,
	}
}

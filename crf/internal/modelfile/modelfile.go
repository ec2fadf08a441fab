// Package modelfile reads and writes CRF models in every format. docs/formats.md describes the files.
//
//   - modelfile.go has the tables of formats, and chooses among them.
//   - trellis.go has our own format, which holds all of a model.
//   - crfsuite.go converts to and from CRFsuite's models. The package crfsuite has their bytes.
//   - templatefile.go saves a template in a file beside a CRFsuite model.
//   - crfpp.go reads CRF++'s two formats, with the tree of names in crfpptrie.go, and wapiti.go reads Wapiti's.
//   - foreign.go has what those share: their tables of weights, and their lines of text.
//   - text.go writes a model for people to read.
//
// # Adding a format
//
// In a file of its own, write a function that turns a file's bytes into a [Model], or one that writes a
// Model, or both; weights.Build makes a model's weights from their names. Then add a row to the table
// of readers in modelfile.go, or a constant and a row to the table of formats. From then on crf.Open and
// crf.Read recognise the format by its first bytes. Only a format that callers can ask to write needs anything
// outside this package: a constant of the same value in crf.Format, and a value of the flag --to in cmd/trellis.
package modelfile

import (
	"bytes"
	"io"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/modelfile/crfsuite"
	"github.com/trellis/trellis/crf/internal/tagger"
	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/atomicfile"
	"github.com/trellis/trellis/internal/container"
)

// A Model is everything that a model file can hold. A reader leaves at 0 what its format lacks.
type Model struct {
	Weights  weights.Model
	Tagging  tagger.Options
	Template *template.Template // This is nil if the model has none.
	// Columns and Field describe the training data, as in crf.Settings.
	Columns int
	Field   string
	// ExactNames says that spaces around the name of an attribute are part of the name.
	// The documentation of crf.Model.Trims has the rule.
	ExactNames bool
}

// A Format is a kind of model file that can be written. The values are those of crf.Format.
type Format int

// The formats, which crf.Format describes.
const (
	Trellis Format = iota
	CRFsuite
	Text
)

// templateName stands for a model's template in errors.
const templateName = "the model's template"

// A reader reads the files of one format.
type reader struct {
	// recognises tells the format by a file's first bytes, as [container.ReadAll] gives them.
	recognises func(head []byte) bool
	// read parses a whole file. It must return an error, and never panic, for any bytes.
	read func(data []byte) (*Model, error)
}

// readers has the formats of other tools. The package container recognises our own.
var readers = []reader{
	{recognises: startsWith(crfsuite.Magic), read: readCRFsuite},
	{recognises: isText(wapitiMagic), read: readWapiti},
	{recognises: isText(crfppTextMagic), read: readCRFPPText},
	{recognises: isCRFPPBinary, read: readCRFPPBinary},
}

func startsWith(magic string) func(head []byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
}

// isText is like startsWith, for a format of text, which an editor may have given a byte order mark.
func isText(magic string) func(head []byte) bool {
	return func(head []byte) bool { return startsWith(magic)(withoutBOM(head)) }
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// readerOf returns the function that reads a file of another tool, given its start, or nil if there is none.
func readerOf(head []byte) func(data []byte) (*Model, error) {
	for _, r := range readers {
		if r.recognises(head) {
			return r.read
		}
	}
	return nil
}

// Read reads a model in any format that can be read, gzipped or not. It checks the structure of the
// model, and leaves it to the package tagger to check the values of its weights and its options.
func Read(r io.Reader) (*Model, error) {
	data, err := container.ReadAll(r, func(head []byte) bool { return readerOf(head) != nil })
	if err != nil {
		return nil, err
	}
	if read := readerOf(data); read != nil {
		return read(data)
	}
	return readTrellis(data)
}

// A formatSpec says how a [Format] is written.
type formatSpec struct {
	write func(dst io.Writer, m *Model) error
	// saveWithTemplate is set for a format that has no place for a template. It saves a model that has
	// one, as two files.
	saveWithTemplate func(path string, m *Model) error
}

// formats has a row for each [Format].
var formats = [...]formatSpec{
	Trellis:  {write: writeTrellis},
	CRFsuite: {write: writeCRFsuite, saveWithTemplate: saveCRFsuitePair},
	Text:     {write: writeText},
}

// spec returns the format's row of the table, or an empty row if there is no such format.
func (f Format) spec() formatSpec {
	if f < 0 || int(f) >= len(formats) {
		return formatSpec{}
	}
	return formats[f]
}

// Write writes a model to dst.
func Write(dst io.Writer, m *Model, format Format) error {
	write := format.spec().write
	if write == nil {
		return invalid.Errorf("format %d", format)
	}
	return write(dst, m)
}

// Save writes a model to a file, as crf.Model.Save describes.
func Save(path string, m *Model, format Format) error {
	saveWithTemplate := format.spec().saveWithTemplate
	// A device, such as the standard output, has no folder that a second file could go in.
	if saveWithTemplate != nil && m.Template.String() != "" && atomicfile.HasFolder(path) {
		return saveWithTemplate(path, m)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return Write(w, m, format) })
}

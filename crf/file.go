package crf

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/trellis/trellis/internal/atomicfile"
	"github.com/trellis/trellis/internal/container"
	"github.com/trellis/trellis/internal/crfsuite"
)

// A Format is a kind of model file.
type Format int

const (
	// TrellisFormat holds all of a model, with a version and a checksum.
	TrellisFormat Format = iota
	// CRFsuiteFormat has no place for [Settings], and refuses a model with
	// weights for vectors or for transition attributes.
	CRFsuiteFormat
	// TextFormat is for people, and cannot be read back.
	TextFormat
)

// Open reads the model in a file, as [Read] does.
func Open(path string) (*Model, error) { return container.Open(path, Read) }

// Read reads a model in [TrellisFormat] or [CRFsuiteFormat], gzipped or not.
func Read(r io.Reader) (*Model, error) {
	data, err := container.ReadAll(r, crfsuite.Magic)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte(crfsuite.Magic)) {
		return fromCRFsuite(data)
	}
	return unmarshal(data)
}

// Write writes the model to w.
func (m *Model) Write(w io.Writer, format Format) error {
	switch {
	case m.empty():
		return errNoModel
	case format == TrellisFormat:
		return m.marshal(w)
	case format == CRFsuiteFormat:
		file, err := m.asCRFsuite()
		if err != nil {
			return err
		}
		return file.Write(w)
	case format == TextFormat:
		return m.describe(w)
	}
	return invalid("format %d", format)
}

// Save writes the model to a file, which is replaced whole or not at all. A
// read-only file is an error.
//
// In [CRFsuiteFormat] the template, if there is one, goes to path + ".template",
// unless path is a device or a name such as /dev/stdout. Another template that is
// there already is replaced only if Save wrote it with the model at path.
// Otherwise that is an error, and neither file changes.
func (m *Model) Save(path string, format Format) error {
	if format == CRFsuiteFormat && m.Settings().Template.String() != "" && atomicfile.HasFolder(path) {
		return m.saveWithTemplate(path)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return m.Write(w, format) })
}

// describe writes a line for each setting, label and weight, with names quoted.
func (m *Model) describe(dst io.Writer) error {
	w, s := bufio.NewWriter(dst), m.settings
	fmt.Fprintf(w, "decoder\t%s\nscheme\t%s\n", []string{"viterbi", "posterior"}[s.Decoder], []string{"none", "bio", "bioes"}[s.Scheme])
	for line := range strings.Lines(s.Template.String()) {
		fmt.Fprintf(w, "template\t%q\n", strings.TrimSuffix(line, "\n"))
	}
	for _, label := range m.Labels() {
		fmt.Fprintf(w, "label\t%q\n", label)
	}
	for weight := range m.Weights() {
		fmt.Fprintf(w, "weight\t%s\t%s\n", strconv.FormatFloat(weight.Value, 'g', -1, 64), weight.subject())
	}
	return w.Flush()
}

package modelfile

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/container"
	"github.com/trellis/trellis/internal/dict"
)

// A foreignModel collects a model of CRF++ or Wapiti.
//
// Both tools keep their weights in one vector. With L labels, a name that scores an item's label has L weights
// in a row, and one that scores a move has L², at previous·L + label. Most of them may be 0, and those are left out.
type foreignModel struct {
	labels   int
	template *template.Template
	builder  *weights.Builder
}

// newForeignModel starts a model that has no weights yet.
func newForeignModel(labelNames []string, source template.Source) (*foreignModel, error) {
	labels, err := labelsOf(labelNames)
	if err != nil {
		return nil, err
	}
	if labels.Find("") >= 0 {
		return nil, container.Damaged("a label is empty")
	}
	t, err := template.Parse(source, templateName)
	if err != nil {
		return nil, err
	}
	const dims = 0 // Neither tool has vectors.
	return &foreignModel{labels: labels.Len(), template: t, builder: weights.NewBuilder(labels, dims)}, nil
}

// labelsOf numbers the labels of another tool's model.
func labelsOf(names []string) (*dict.Dict, error) {
	if n := len(names); n < 1 || n > weights.MaxLabels {
		return nil, invalid.Errorf("model: it has %d labels, and must have from 1 to %d", n, weights.MaxLabels)
	}
	labels := new(dict.Dict)
	for number, label := range names {
		if labels.Add(label) != number {
			return nil, container.Damaged("a label comes twice")
		}
	}
	return labels, nil
}

// A row is the weights that one name has of one kind, State or Edge.
type row struct {
	name string
	kind weights.Kind

	// These are set once the row gets a weight that is not 0. Until then the model lacks the name.
	isUsed    bool
	use       template.NameUse
	attribute int32
}

// cells returns the number of weights in a row of the given kind.
func (m *foreignModel) cells(kind weights.Kind) int {
	if kind == weights.State {
		return m.labels
	}
	return m.labels * m.labels
}

// add adds the weight in one cell of a row.
//
// A line without a macro gives its name to every move, and counts as often as it is repeated. So its weights
// become pair weights, with which all the moves can share one table.
func (m *foreignModel) add(r *row, cell int, value float64) error {
	if within := math.Abs(value) <= weights.MaxWeight; !within {
		return container.Damaged("it has the weight %v", value)
	}
	if value == 0 {
		return nil
	}
	if !r.isUsed {
		m.startUsing(r)
	}

	if r.use.PairLines > 0 {
		m.builder.AddEntry(weights.Pair, weights.Entry{Cell: int32(cell), Value: float64(r.use.PairLines) * value})
	}
	if !r.use.OnlyPairs {
		m.builder.AddEntry(r.kind, weights.Entry{Attribute: r.attribute, Cell: int32(cell), Value: value})
	}
	return nil
}

func (m *foreignModel) startUsing(r *row) {
	r.isUsed = true
	if r.kind == weights.Edge {
		r.use = m.template.UseOf(r.name)
	}
	if !r.use.OnlyPairs {
		r.attribute = m.builder.Number(r.name)
	}
}

// finish returns the model.
func (m *foreignModel) finish() *Model {
	built := m.builder.Model()
	exactNames := slices.ContainsFunc(built.Attributes.Names(), weights.HasOuterSpace)
	return &Model{Weights: built, Template: m.template, ExactNames: exactNames}
}

// A textFile is what is left of a model in a format of text.
type textFile struct {
	rest []byte
	// lineEnd is that of the first line. If it is LF, a CR before it is part of a name.
	lineEnd []byte
	line    int // The number of the line that was taken last.
}

func newTextFile(data []byte) *textFile {
	f := &textFile{rest: withoutBOM(data), lineEnd: []byte("\n")}
	if first, _, _ := bytes.Cut(f.rest, f.lineEnd); bytes.HasSuffix(first, []byte("\r")) {
		f.lineEnd = []byte("\r\n")
	}
	return f
}

// next takes a line. Both tools end every line, so one without an end shows that the file is cut short.
// The text shares its memory with the file.
func (f *textFile) next() (string, error) {
	line, rest, isEnded := bytes.Cut(f.rest, f.lineEnd)
	f.line++
	if !isEnded {
		return "", f.damaged("the file is cut short")
	}
	f.rest = rest
	return dict.View(line), nil
}

// end returns an error unless nothing but white space is left.
func (f *textFile) end() error {
	if len(bytes.TrimSpace(f.rest)) > 0 {
		f.line++
		return f.damaged("there is more after the last weight")
	}
	return nil
}

// damaged returns an error at the line that was taken last.
func (f *textFile) damaged(format string, args ...any) error {
	return container.Damaged("line %d: %s", f.line, fmt.Sprintf(format, args...))
}

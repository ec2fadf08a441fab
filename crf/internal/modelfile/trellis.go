package modelfile

import (
	"cmp"
	"io"
	"strings"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf/internal/tagger"
	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/container"
	"github.com/trellis/trellis/internal/dict"
)

// The tags of the sections of our own format.
const (
	settingsTag   = "SETS"
	labelsTag     = "LABL"
	attributesTag = "ATTR"
	valuesTag     = "WGHT"
	// The section templateTag is there only for an extended template, and the settings then have none.
	templateTag = "TMPL"
	// The section exactNamesTag is empty, and is there only if [Model.ExactNames] is set. Its tag is in
	// lower case, so that readers that don't know it skip it.
	exactNamesTag = "spac"
)

// blockTags has the tag of the section for each block of weights.
var blockTags = [weights.SparseKinds]string{weights.State: "STAT", weights.Pair: "PAIR", weights.Edge: "EDGE"}

func writeTrellis(dst io.Writer, m *Model) error {
	w := container.NewWriter(container.CRF)
	w.Section(settingsTag, func() {
		w.Int(int(m.Tagging.Decoder))
		w.Int(int(m.Tagging.Scheme))
		w.Int(m.Columns)
		w.String(m.Field)
		if m.Template.IsExtended() {
			w.String("")
		} else {
			w.String(m.Template.String())
		}
	})
	if m.Template.IsExtended() {
		w.Section(templateTag, func() { writeTemplate(w, m.Template.Source()) })
	}
	w.Section(labelsTag, func() { w.Strings(m.Weights.Labels.Names()) })
	w.Section(attributesTag, func() { w.Strings(m.Weights.Attributes.Names()) })

	layout := m.Weights.Layout
	for kind, block := range layout.Blocks() {
		w.Section(blockTags[kind], func() {
			w.Ints(block.Starts)
			w.Ints(block.Cells)
		})
	}
	w.Section(valuesTag, func() {
		w.Int(layout.Dims)
		w.Floats(m.Weights.Values)
	})

	if m.ExactNames {
		w.Section(exactNamesTag, func() {})
	}
	return w.Finish(dst)
}

func readTrellis(data []byte) (*Model, error) {
	layout := new(weights.Layout)
	m := &Model{Weights: weights.Model{Labels: new(dict.Dict), Attributes: new(dict.Dict), Layout: layout}}
	var plain, extended *template.Source

	sections := map[string]func(*container.Reader){
		settingsTag: func(r *container.Reader) {
			m.Tagging.Decoder = tagger.Decoder(r.Int())
			m.Tagging.Scheme = chain.Scheme(r.Int())
			m.Columns = r.Int()
			m.Field = string(r.Bytes())
			plain = sourceOf(string(r.Bytes()))
		},
		templateTag:   func(r *container.Reader) { extended = readTemplate(r) },
		labelsTag:     func(r *container.Reader) { readNames(r, m.Weights.Labels) },
		attributesTag: func(r *container.Reader) { readNames(r, m.Weights.Attributes) },
		valuesTag: func(r *container.Reader) {
			layout.Dims = r.Int()
			m.Weights.Values = r.Floats(weights.MaxWeight)
		},
		exactNamesTag: func(*container.Reader) { m.ExactNames = true },
	}
	for kind, block := range layout.Blocks() {
		sections[blockTags[kind]] = func(r *container.Reader) {
			block.Starts = r.Ints()
			block.Cells = r.Ints()
		}
	}
	if err := container.Parse(data, container.CRF, sections); err != nil {
		return nil, err
	}

	layout.Labels = m.Weights.Labels.Len()
	layout.Place()
	if !m.Weights.Consistent() {
		return nil, container.Damaged("its sections don't agree")
	}

	if source := cmp.Or(extended, plain); source != nil {
		t, err := template.Parse(*source, templateName)
		if err != nil {
			return nil, err
		}
		m.Template = t
	}
	return m, nil
}

// sourceOf returns the template whose text is among the settings, or nil if that is empty.
func sourceOf(text string) *template.Source {
	if text == "" {
		return nil
	}
	lines := strings.SplitN(strings.TrimSuffix(text, "\n"), "\n", template.MaxLines+1)
	return &template.Source{Syntax: template.Own, Lines: lines}
}

func writeTemplate(w *container.Writer, source template.Source) {
	w.Int(int(source.Syntax))
	w.Strings(source.Lines)
	w.Int(len(source.Lists))
	for _, list := range source.Lists {
		entries, values := list.Entries()
		w.Int(int(list.Kind))
		w.String(list.Path)
		w.Strings(entries)
		w.Strings(values)
	}
}

func readTemplate(r *container.Reader) *template.Source {
	source := &template.Source{Syntax: template.Syntax(r.Int())}
	source.Lines = r.Strings()

	const leastListBytes = 16 // A list has its kind and three lengths.
	for range r.Count(leastListBytes) {
		source.Lists = append(source.Lists, readList(r))
	}
	return source
}

func readList(r *container.Reader) *template.List {
	list := &template.List{Kind: template.ListKind(r.Int())}
	list.Path = string(r.Bytes())
	entries := r.Strings()
	values := r.Strings()
	if list.Kind == template.WordList && len(values) == 0 {
		values = make([]string, len(entries))
	}

	r.Require(list.Kind <= template.Clusters && len(values) == len(entries))
	for k := range min(len(entries), len(values)) {
		r.Require(list.Add(entries[k], values[k]) == nil)
	}
	return list
}

// readNames fills an empty dictionary from a section that holds a list of distinct strings.
func readNames(r *container.Reader, names *dict.Dict) {
	const lengthBytes = 4 // Each string comes after its length.
	count := r.Count(lengthBytes)
	textBytes := r.Len() - count*lengthBytes
	distinct := names.Load(count, textBytes, r.Bytes)
	r.Require(distinct)
}

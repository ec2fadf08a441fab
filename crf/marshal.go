package crf

import (
	"io"
	"strings"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/container"
	"github.com/trellis/trellis/internal/dict"
)

// blockTags name the sections of a layout's blocks.
var blockTags = [3]string{"STAT", "PAIR", "EDGE"}

func (m *Model) marshal(dst io.Writer) error {
	w, l, s := container.NewWriter(container.CRF), m.layout, m.settings
	w.Section("SETS", func() {
		w.Int(int(s.Decoder))
		w.Int(int(s.Scheme))
		w.Int(s.Columns)
		w.String(s.Field)
		w.String(s.Template.String())
	})
	w.Section("LABL", func() { w.Strings(m.labels.Names()) })
	w.Section("ATTR", func() { w.Strings(m.attributes.Names()) })
	for kind, b := range l.blocks() {
		w.Section(blockTags[kind], func() {
			w.Ints(b.starts)
			w.Ints(b.cells)
		})
	}
	w.Section("WGHT", func() {
		w.Int(l.dims)
		w.Floats(m.w)
	})
	if m.exactNames {
		w.Section("spac", func() {})
	}
	return w.Finish(dst)
}

func unmarshal(data []byte) (*Model, error) {
	var (
		labels, attributes dict.Dict
		l                  layout
		w                  []float64
		s                  Settings
		template           string
		exactNames         bool
	)
	names := func(d *dict.Dict) func(*container.Reader) {
		return func(r *container.Reader) {
			n := r.Count(4)
			r.Require(d.Load(n, r.Len()-4*n, r.Bytes))
		}
	}
	sections := map[string]func(*container.Reader){
		"SETS": func(r *container.Reader) {
			s.Decoder, s.Scheme, s.Columns = Decoder(r.Int()), chain.Scheme(r.Int()), r.Int()
			s.Field, template = string(r.Bytes()), string(r.Bytes())
		},
		"spac": func(*container.Reader) { exactNames = true },
		"LABL": names(&labels),
		"ATTR": names(&attributes),
		"WGHT": func(r *container.Reader) { l.dims, w = r.Int(), r.Floats(maxWeight) },
	}
	for kind, b := range l.blocks() {
		sections[blockTags[kind]] = func(r *container.Reader) { b.starts, b.cells = r.Ints(), r.Ints() }
	}
	if err := container.Parse(data, container.CRF, sections); err != nil {
		return nil, err
	}
	l.labels = labels.Len()
	pairs := l.labels * l.labels
	if l.labels < 1 || l.labels > maxLabels || l.dims > len(w)/l.labels || l.place() != len(w) ||
		!l.state.valid(attributes.Len(), l.labels) || !l.pairs.valid(1, pairs) || !l.edge.valid(attributes.Len(), pairs) {
		return nil, container.Damaged("its sections don't agree")
	}
	var err error
	if template != "" {
		if s.Template, err = ReadTemplate(strings.NewReader(template), "the model's template"); err != nil {
			return nil, err
		}
	}
	m, err := newModel(&labels, &attributes, &l, w, s)
	if err != nil {
		return nil, container.Damaged("%v", err)
	}
	m.exactNames = exactNames
	return m, nil
}

// valid reports whether a block from a file keeps within its rows and cells.
func (b *block) valid(rows, cells int) bool {
	n := len(b.starts) - 1
	if n < 0 || n > rows || b.starts[0] != 0 || int(b.starts[n]) != len(b.cells) {
		return false
	}
	for row := range n {
		lo, hi := b.starts[row], b.starts[row+1]
		if lo > hi || hi > b.starts[n] {
			return false
		}
		for k := lo; k < hi; k++ {
			if int(b.cells[k]) >= cells || k > lo && b.cells[k] <= b.cells[k-1] {
				return false
			}
		}
	}
	return true
}

package crf

import (
	"context"
	"slices"

	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/kernels"
)

type lists = kernels.Lists[float64]

// encoded is items with numbers for their attributes: a row of each list for
// each item.
type encoded struct {
	state, edge lists
	vectors     []float64
	items       int

	// The attributes that are waiting to be looked up together.
	names  []string
	values []float64
	ids    []int32
	rows   []int  // where each item's end
	text   []byte // of those from a template
}

func (e *encoded) truncate(items, dims int) {
	e.state.Truncate(items)
	e.edge.Truncate(items)
	e.vectors, e.items = e.vectors[:items*dims], items
}

// add appends a sequence that has passed its check. An attribute that is not
// known is left out, unless learn gives it a number; learn must copy the name.
// The error is ctx's, and e must then be truncated before it is used again.
func (e *encoded) add(ctx context.Context, seq Sequence, template *Template, known *dict.Dict, learn func(name string) int) error {
	const together = 512
	var state, edge []pattern
	if seq.hasColumns() {
		state, edge = template.state, template.edge
	}
	fill := func(dst *lists, patterns []pattern, attributes func(t int) ([]Attribute, bool)) {
		for t := range seq.Items {
			if own, has := attributes(t); has {
				for _, a := range own {
					e.names, e.values = append(e.names, a.Name), append(e.values, a.Value)
				}
				for k := range patterns {
					start := len(e.text)
					e.text = patterns[k].expand(e.text, seq.Items, t)
					e.names, e.values = append(e.names, dict.View(e.text[start:])), append(e.values, 1)
				}
			}
			e.rows = append(e.rows, len(e.names))
			if len(e.names)+len(e.rows) >= together || t == len(seq.Items)-1 {
				e.flush(dst, known, learn)
				if ctx.Err() != nil {
					return
				}
			}
		}
	}
	fill(&e.state, state, func(t int) ([]Attribute, bool) { return seq.Items[t].Attributes, true })
	fill(&e.edge, edge, func(t int) ([]Attribute, bool) { return seq.Items[t].TransitionAttributes, t > 0 })
	for t := range seq.Items {
		e.vectors = append(e.vectors, seq.Items[t].Vector...)
	}
	e.items += len(seq.Items)
	return ctx.Err()
}

func (e *encoded) flush(dst *lists, known *dict.Dict, learn func(name string) int) {
	e.ids = slices.Grow(e.ids[:0], len(e.names))[:len(e.names)]
	if len(e.names) > 0 {
		known.FindAll(e.ids, e.names)
	}
	for k := 0; learn != nil && k < len(e.ids); k++ {
		if e.ids[k] < 0 {
			e.ids[k] = int32(learn(e.names[k]))
		}
	}
	start := 0
	for _, end := range e.rows {
		dst.AddRow(e.ids[start:end], e.values[start:end])
		start = end
	}
	clear(e.names)
	e.names, e.values, e.rows, e.text = e.names[:0], e.values[:0], e.rows[:0], e.text[:0]
}

package crf

import (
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
	name        []byte // scratch
}

func (e *encoded) truncate(items, dims int) {
	e.state.Truncate(items)
	e.edge.Truncate(items)
	e.vectors, e.items = e.vectors[:items*dims], items
}

// add appends a sequence that has passed its check. number gives an attribute's
// number, or −1 to leave it out, and must not keep the name.
func (e *encoded) add(seq Sequence, template *Template, number func(name string) int) {
	var state, edge []pattern
	if seq.hasColumns() {
		state, edge = template.state, template.edge
	}
	row := func(dst *lists, t int, attributes []Attribute, patterns []pattern) {
		for _, a := range attributes {
			if id := number(a.Name); id >= 0 {
				dst.Add(id, a.Value)
			}
		}
		for k := range patterns {
			e.name = patterns[k].expand(e.name[:0], seq.Items, t)
			if id := number(dict.View(e.name)); id >= 0 {
				dst.Add(id, 1)
			}
		}
	}
	for t := range seq.Items {
		item := &seq.Items[t]
		row(&e.state, t, item.Attributes, state)
		if t > 0 {
			row(&e.edge, t, item.TransitionAttributes, edge)
		}
		e.state.End()
		e.edge.End()
		e.vectors = append(e.vectors, item.Vector...)
	}
	e.items += len(seq.Items)
}

package crf

import (
	"cmp"
	"context"
	"slices"

	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/textio"
)

// A Dataset is labelled sequences in compact form, about four bytes for each
// attribute of an item. The zero value is empty, and has no template. It is safe
// for concurrent use while nothing is added.
type Dataset struct {
	// Field, if the labels come from CoNLL-U, becomes the model's [Settings.Field].
	Field string

	template           *Template
	labels, attributes dict.Dict
	encoded
	truth   lists // the labels that each item may have; none if it may have any
	ends    []int // of each sequence
	weights []float64
	dims    int
	columns int  // that all items have, or 0
	spaced  bool // some attribute's name has a space around it
}

// NewDataset returns an empty dataset that applies the template, if not nil, to
// its items' columns. A model trained on it carries the template.
func NewDataset(template *Template) *Dataset { return &Dataset{template: template} }

// Len returns the number of sequences.
func (d *Dataset) Len() int {
	if d == nil {
		return 0
	}
	return len(d.ends)
}

// Trims reports what [Model.Trims] will, for a model that is trained on d alone.
func (d *Dataset) Trims(name string) bool { return d != nil && !d.spaced && hasOuterSpace(name) }

// span returns the items of sequence k.
func (d *Dataset) span(k int) (lo, hi int) {
	if k > 0 {
		lo = d.ends[k-1]
	}
	return lo, d.ends[k]
}

// Add copies seq in, unless it is empty. After an error, which is an
// [*ItemError] if one item is at fault, d holds the sequences it held before.
func (d *Dataset) Add(seq Sequence) error { return d.insert(context.Background(), seq) }

// insert is Add. After ctx's error, d is of no more use.
func (d *Dataset) insert(ctx context.Context, seq Sequence) error {
	if len(seq.Items) == 0 {
		return nil
	}
	if d.items == 0 {
		d.dims, d.columns = len(seq.Items[0].Vector), len(seq.Items[0].Columns)
	}
	if !(seq.Weight >= 0 && seq.Weight <= maxValue) {
		return invalid("sequence weight %v: it must be from 0 to %g", seq.Weight, maxValue)
	}
	if err := cmp.Or(seq.check(d.template, d.dims), d.checkLabels(seq)); err != nil {
		return err
	}
	before, full := d.items, d.tooLargeWith(seq)
	if !full {
		err := d.add(ctx, seq, d.template, &d.attributes, func(name string) int {
			if full = full || len(name) > dict.MaxBytes-d.attributes.Bytes(); full {
				return -1
			}
			d.spaced = d.spaced || hasOuterSpace(name)
			return d.attributes.Add(name)
		})
		if err != nil {
			return err
		}
	}
	if full {
		d.truncate(before, d.dims)
		return invalid("dataset: it is over the limit of 2³¹ attributes, or bytes in their distinct names")
	}
	var ids []int
	for t := range seq.Items {
		if err := ctx.Err(); err != nil {
			return err
		}
		ids = ids[:0]
		for _, label := range seq.Items[t].truth() {
			ids = append(ids, d.labels.Add(label))
		}
		slices.Sort(ids)
		for _, id := range slices.Compact(ids) {
			d.truth.Add(id, 1)
		}
		if d.truth.End(); len(seq.Items[t].Columns) != d.columns {
			d.columns = 0
		}
	}
	d.ends, d.weights = append(d.ends, d.items), append(d.weights, orDefault(seq.Weight, 1))
	return nil
}

func (d *Dataset) tooLargeWith(seq Sequence) bool {
	entries := float64(d.state.Entries()) + float64(d.edge.Entries()) + float64(d.items)
	for t := range seq.Items {
		if entries += float64(1 + len(seq.Items[t].Attributes) + len(seq.Items[t].TransitionAttributes)); d.template != nil {
			entries += float64(len(d.template.state) + len(d.template.edge))
		}
	}
	return entries >= kernels.MaxEntries
}

// orDefault returns x, with 0 for [Zero] and the default for 0.
func orDefault(x, byDefault float64) float64 {
	if x == Zero {
		return 0
	}
	return cmp.Or(x, byDefault)
}

func (it *Item) truth() []string {
	if it.Label != "" {
		return []string{it.Label}
	}
	return it.Allowed
}

func (d *Dataset) checkLabels(seq Sequence) error {
	var unseen dict.Dict
	for t := range seq.Items {
		item := &seq.Items[t]
		if item.Label != "" && len(item.Allowed) > 0 && !slices.Contains(item.Allowed, item.Label) {
			return &ItemError{t, invalid("label %s: it is not among those allowed", textio.Quote(item.Label))}
		}
		for _, label := range item.truth() {
			if label == "" {
				return &ItemError{t, invalid("allowed label: it is empty")}
			}
			if d.labels.Find(label) < 0 && d.labels.Len()+unseen.Add(label) >= maxLabels {
				return &ItemError{t, invalid("label %s: it is past the limit of %d labels; is the right column read as the label?", textio.Quote(label), maxLabels)}
			}
		}
	}
	return nil
}

// label returns the true label of item t, or −1 unless there is just one.
func (d *Dataset) label(t int) int {
	lo, hi := d.truth.Row(t)
	if hi-lo != 1 {
		return -1
	}
	label, _ := d.truth.At(lo)
	return label
}

// appendTruth appends the labels that item t is known to be among.
func (d *Dataset) appendTruth(dst []int, t int) []int {
	for k, end := d.truth.Row(t); k < end; k++ {
		label, _ := d.truth.At(k)
		dst = append(dst, label)
	}
	return dst
}

// sequence returns sequence k with its template already applied. The error is ctx's.
func (d *Dataset) sequence(ctx context.Context, k int) (Sequence, error) {
	attributes := func(l *lists, t int) (row []Attribute) {
		for k, end := l.Row(t); k < end; k++ {
			id, value := l.At(k)
			row = append(row, Attribute{d.attributes.Name(id), value})
		}
		return row
	}
	lo, hi := d.span(k)
	seq := Sequence{Items: make([]Item, 0, hi-lo), Weight: max(Zero, d.weights[k])}
	for t := lo; t < hi; t++ {
		if err := ctx.Err(); err != nil {
			return Sequence{}, err
		}
		item := Item{Attributes: attributes(&d.state, t), TransitionAttributes: attributes(&d.edge, t), Vector: d.vectors[t*d.dims:][:d.dims]}
		if label := d.label(t); label >= 0 {
			item.Label = d.labels.Name(label)
		} else {
			for _, label := range d.appendTruth(nil, t) {
				item.Allowed = append(item.Allowed, d.labels.Name(label))
			}
		}
		seq.Items = append(seq.Items, item)
	}
	return seq, nil
}

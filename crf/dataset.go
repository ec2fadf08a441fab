package crf

import (
	"context"
	"slices"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/train"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/textio"
)

var errDatasetFull = invalid.Errorf("dataset: it is over the limit of 2³¹ attributes, or bytes in their distinct names")

// A Dataset is labelled sequences in compact form, about four bytes for each attribute of an item.
// The zero value is empty, and has no template. It is safe for concurrent use while nothing is added.
type Dataset struct {
	// Field becomes the model's [Settings.Field].
	Field string

	template *Template
	data     train.Data
	encoder  encoder
	memo     *wordMemo // This is nil without a template.
	columns  int       // The number of columns that every item has, or 0 if the items differ.
	spaced   bool      // Whether the name of some attribute starts or ends with a space.
}

// NewDataset returns an empty dataset that applies the template, if not nil, to its items' columns.
// A model that is trained on the dataset carries the template.
func NewDataset(template *Template) *Dataset {
	d := &Dataset{template: template}
	if template.String() != "" {
		d.memo = newWordMemo(template.parsed.State)
	}
	return d
}

// Len returns the number of sequences.
func (d *Dataset) Len() int {
	if d == nil {
		return 0
	}
	return d.data.Len()
}

// Trims reports what [Model.Trims] will report for a model that is trained on d alone.
func (d *Dataset) Trims(name string) bool {
	return d != nil && !d.spaced && weights.HasOuterSpace(name)
}

// Add copies seq into the dataset, unless seq is empty. After an error, d holds the sequences that it held
// before. The error is an [*ItemError] if one item is at fault.
func (d *Dataset) Add(seq Sequence) error { return d.add(context.Background(), seq) }

// add is Add with a context. After ctx's error, d is of no more use.
func (d *Dataset) add(ctx context.Context, seq Sequence) error {
	if len(seq.Items) == 0 {
		return nil
	}
	if d.Len() == 0 {
		d.data.Items.Dims = len(seq.Items[0].Vector)
		d.columns = len(seq.Items[0].Columns)
	}

	if err := d.check(seq); err != nil {
		return err
	}
	if err := d.addAttributes(ctx, seq); err != nil {
		return err
	}
	if err := d.addLabels(ctx, seq); err != nil {
		return err
	}

	d.data.SequenceWeights = append(d.data.SequenceWeights, train.OrDefault(seq.Weight, 1))
	for t := range seq.Items {
		if len(seq.Items[t].Columns) != d.columns {
			d.columns = 0
		}
	}
	return nil
}

// check returns an error if the dataset cannot take seq.
func (d *Dataset) check(seq Sequence) error {
	if seq.Weight < 0 || !inRange(seq.Weight) {
		return invalid.Errorf("sequence weight %v: it must be from 0 to %g", seq.Weight, weights.MaxValue)
	}
	if err := seq.check(d.template, d.data.Items.Dims); err != nil {
		return err
	}

	var newLabels dict.Dict
	for t := range seq.Items {
		if err := d.checkLabels(&seq.Items[t], &newLabels); err != nil {
			return &ItemError{Item: t, Err: err}
		}
	}

	if !d.hasRoomFor(seq) {
		return errDatasetFull
	}
	return nil
}

// checkLabels returns an error if an item's labels are at odds with each other, or would be too many.
// It adds to newLabels those that the dataset doesn't have yet.
func (d *Dataset) checkLabels(item *Item, newLabels *dict.Dict) error {
	if item.Label != "" && len(item.Allowed) > 0 && !slices.Contains(item.Allowed, item.Label) {
		return invalid.Errorf("label %s: it is not among those allowed", textio.Quote(item.Label))
	}

	for _, label := range item.truth() {
		if label == "" {
			return invalid.Errorf("allowed label: it is empty")
		}
		if d.data.Labels.Find(label) >= 0 {
			continue
		}
		newLabels.Add(label)
		if d.data.Labels.Len()+newLabels.Len() > weights.MaxLabels {
			return invalid.Errorf("label %s: it is past the limit of %d labels; is the right column read as the label?",
				textio.Quote(label), weights.MaxLabels)
		}
	}
	return nil
}

// hasRoomFor reports whether the items and their attributes, with those of seq, stay within what the
// lists can hold.
func (d *Dataset) hasRoomFor(seq Sequence) bool {
	patterns := 0
	if d.template != nil {
		patterns = len(d.template.parsed.State) + len(d.template.parsed.Edge)
	}

	items := &d.data.Items
	entries := int64(items.Len()) + int64(items.State.Entries()) + int64(items.Edge.Entries())
	for t := range seq.Items {
		item := &seq.Items[t]
		entries += int64(1 + patterns + len(item.Attributes) + len(item.TransitionAttributes))
		if d.template != nil && d.template.parsed.Verbatim {
			entries += 2 * int64(len(item.Columns))
		}
	}
	return entries < kernels.MaxEntries
}

// addAttributes adds the items of seq, and gives numbers to the attributes that are new.
func (d *Dataset) addAttributes(ctx context.Context, seq Sequence) error {
	names := &d.data.Attributes
	full := false
	learn := func(name string) int {
		if full || len(name) > dict.MaxBytes-names.Bytes() {
			full = true
			return -1
		}
		if weights.HasOuterSpace(name) {
			d.spaced = true
		}
		return names.Add(name)
	}

	before := d.Len()
	err := d.encoder.encode(ctx, &d.data.Items, seq, d.template, vocabulary{known: names, learn: learn, memo: d.memo})
	if err == nil && full {
		d.data.Items.Truncate(before)
		return errDatasetFull
	}
	return err
}

// addLabels records what is known of the label of each item of seq. The error is ctx's.
func (d *Dataset) addLabels(ctx context.Context, seq Sequence) error {
	var numbers []int
	for t := range seq.Items {
		if err := ctx.Err(); err != nil {
			return err
		}
		numbers = numbers[:0]
		for _, label := range seq.Items[t].truth() {
			numbers = append(numbers, d.data.Labels.Add(label))
		}
		d.data.AddTruth(numbers)
	}
	return nil
}

// sequence returns sequence k with names in place of numbers, and with its template applied already.
// The error is ctx's.
func (d *Dataset) sequence(ctx context.Context, k int) (Sequence, error) {
	stored := d.data.Items.Sequence(k)
	items := make([]Item, stored.Len())
	for t := range items {
		if err := ctx.Err(); err != nil {
			return Sequence{}, err
		}
		items[t] = d.item(stored.Lo + t)
	}

	// A stored weight of 0 must become Zero, since 0 would ask for the default.
	return Sequence{Items: items, Weight: max(Zero, d.data.SequenceWeights[k])}, nil
}

// item returns item t of the whole dataset.
func (d *Dataset) item(t int) Item {
	items := &d.data.Items
	item := Item{
		Attributes:           attributesIn(&items.State, t, &d.data.Attributes),
		TransitionAttributes: attributesIn(&items.Edge, t, &d.data.Attributes),
		Vector:               items.VectorsOf(t, t+1),
	}

	if label := d.data.Label(t); label >= 0 {
		item.Label = d.data.Labels.Name(label)
		return item
	}
	for _, label := range d.data.AppendTruth(nil, t) {
		item.Allowed = append(item.Allowed, d.data.Labels.Name(label))
	}
	return item
}

// attributesIn returns row t of some lists, with names in place of numbers.
func attributesIn(lists *weights.Lists, t int, names *dict.Dict) []Attribute {
	var row []Attribute
	for k, end := lists.Row(t); k < end; k++ {
		number, value := lists.At(k)
		row = append(row, Attribute{Name: names.Name(number), Value: value})
	}
	return row
}

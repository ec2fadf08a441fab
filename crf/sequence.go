package crf

import (
	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/textio"
)

// An Attribute is an observation about an item, such as "word=the" with the value 1. A value may be
// negative. If an item has the same name twice, the values add up.
type Attribute struct {
	Name  string
	Value float64
}

// An Item is one position of a sequence.
type Item struct {
	// Attributes score the item's label. A model ignores those that it doesn't know.
	Attributes []Attribute
	// TransitionAttributes score the move from the previous item's label to this item's.
	TransitionAttributes []Attribute
	// Columns are the text that a template reads. The token comes first.
	Columns []string
	// Vector holds dense features, such as an embedding. It has the same length in all the items of a
	// dataset, and in all those that the dataset's model tags.
	Vector []float64

	// Label is the true label, or empty if that is not known. Tagging ignores it.
	Label string
	// Allowed, if not empty, lists the labels that the item can have. Tagging chooses among them, and so
	// does training where Label is empty.
	Allowed []string
}

// A Sequence is items in order.
type Sequence struct {
	Items []Item
	// Weight multiplies the sequence's loss in training. The default is 1; see also [Zero].
	Weight float64

	// Text is the raw text that the items were cut from, if they were. Offsets then has, for each item, the
	// byte of the text at which it starts and the one before which it ends. [Words] and [Characters] set both,
	// and so may your own tokeniser. They only serve to give each [Span] its place in the text.
	Text    string
	Offsets [][2]int
}

// Tokens returns a sequence with an item for each token. The token is the item's only column.
func Tokens(tokens ...string) Sequence {
	items := make([]Item, len(tokens))
	for t := range items {
		items[t].Columns = tokens[t : t+1 : t+1]
	}
	return Sequence{Items: items}
}

// hasColumns reports whether any item has columns, in which case a template applies to all the items.
func (s Sequence) hasColumns() bool {
	for t := range s.Items {
		if len(s.Items[t].Columns) > 0 {
			return true
		}
	}
	return false
}

// countAttributes returns how many attributes score the labels of the sequence's items, under a template.
func (s Sequence) countAttributes(template *Template) int64 {
	var count int64
	if s.hasColumns() {
		count = int64(len(s.Items)) * int64(len(template.parsed.State))
	}
	for t := range s.Items {
		count += int64(len(s.Items[t].Attributes))
	}
	return count
}

// check returns an error for the first item that cannot be encoded with the given template and length of
// vectors.
func (s Sequence) check(template *Template, dims int) error {
	hasColumns := s.hasColumns()
	for t := range s.Items {
		item := &s.Items[t]
		if hasColumns {
			if err := item.checkColumns(template); err != nil {
				return &ItemError{Item: t, Err: err}
			}
		}
		if err := item.checkValues(dims); err != nil {
			return &ItemError{Item: t, Err: err}
		}
	}
	return nil
}

// checkOffsets returns an error unless the sequence has no offsets, or has them for each item, in order and
// within its text. Items may overlap, as those that share a character do.
func (s Sequence) checkOffsets() error {
	if len(s.Offsets) != 0 && len(s.Offsets) != len(s.Items) {
		return invalid.Errorf("offsets: there are %d, for %d items", len(s.Offsets), len(s.Items))
	}
	previousStart := 0
	for t, bytes := range s.Offsets {
		if bytes[0] < previousStart || bytes[1] < bytes[0] || bytes[1] > len(s.Text) {
			err := invalid.Errorf("offsets %v: they must be in order, in a text of %d bytes", bytes, len(s.Text))
			return &ItemError{Item: t, Err: err}
		}
		previousStart = bytes[0]
	}
	return nil
}

// checkColumns returns an error unless there is a template, and the item has all the columns that it reads.
func (it *Item) checkColumns(template *Template) error {
	if template.String() == "" {
		return invalid.Errorf("columns: there is no template to turn them into attributes")
	}
	if needed := template.parsed.Columns(); len(it.Columns) < needed {
		return invalid.Errorf("columns: the template reads column %d, counting from 0, and there are only %d",
			needed-1, len(it.Columns))
	}
	return nil
}

// checkValues returns an error unless the item's vector has dims values, and all its numbers are in range.
func (it *Item) checkValues(dims int) error {
	if len(it.Vector) != dims {
		return invalid.Errorf("vector: it has %d values, not %d", len(it.Vector), dims)
	}
	if err := checkAttributes(it.Attributes); err != nil {
		return err
	}
	if err := checkAttributes(it.TransitionAttributes); err != nil {
		return err
	}
	for d, x := range it.Vector {
		if !inRange(x) {
			return invalid.Errorf("value %v in dimension %d: it must be within ±%g", x, d, weights.MaxValue)
		}
	}
	return nil
}

// checkAttributes returns an error unless all the values are in range.
func checkAttributes(attributes []Attribute) error {
	for k := range attributes {
		if !inRange(attributes[k].Value) {
			return attributes[k].rangeError()
		}
	}
	return nil
}

func (a Attribute) rangeError() error {
	return invalid.Errorf("value %v of the attribute %s: it must be within ±%g",
		a.Value, textio.Quote(a.Name), weights.MaxValue)
}

// inRange reports whether a number can be the value of an attribute. NaN cannot.
func inRange(x float64) bool { return -weights.MaxValue <= x && x <= weights.MaxValue }

// truth returns the labels that the item can have in training, or none if nothing is known.
func (it *Item) truth() []string {
	if it.Label != "" {
		return []string{it.Label}
	}
	return it.Allowed
}

// Package crf trains and applies linear-chain conditional random fields.
//
// Add labelled sequences to a [Dataset], [Train] a [Model], and [Model.Tag] new
// sequences with it. An item is described by attributes, by columns of text that
// a [Template] turns into attributes, by a dense vector, or by all of these.
// [Open] reads this package's model files and CRFsuite's, and the package
// [github.com/trellis/trellis/crf/corpus] reads data files.
package crf

import (
	"errors"
	"fmt"
	"math"

	"github.com/trellis/trellis/internal/container"
	"github.com/trellis/trellis/internal/lattice"
	"github.com/trellis/trellis/internal/textio"
)

// Zero asks for 0 in a field whose zero value means a default.
const Zero = math.SmallestNonzeroFloat64

const (
	maxLabels = 2048
	// With these no score overflows.
	maxValue  = 1e50
	maxWeight = 1e100
)

var (
	// ErrInfeasible reports that the allowed labels and the scheme leave no
	// path. It is the same value as in the chain package.
	ErrInfeasible = lattice.ErrInfeasible
	// ErrDamaged is wrapped by the error for a model file that is cut short,
	// changed, or not a model.
	ErrDamaged = container.ErrDamaged
	// ErrInvalid is wrapped by the errors for items, datasets or options that cannot be used.
	ErrInvalid = errors.New("invalid")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// An Attribute is an observation about an item, such as "word=the" with the
// value 1. A value may be negative, and repeats add up.
type Attribute struct {
	Name  string
	Value float64
}

// An Item is one position of a sequence.
type Item struct {
	// Attributes score the item's label. A model ignores those it doesn't know.
	Attributes []Attribute
	// TransitionAttributes score the move from the label before to the item's.
	TransitionAttributes []Attribute
	// Columns are what a template reads: the token first.
	Columns []string
	// Vector is dense features, such as an embedding. All items of a dataset
	// have the same number, as do those that its model tags.
	Vector []float64

	// Label is the true label, or empty if that is not known. Tagging ignores it.
	Label string
	// Allowed, if not empty, lists the labels that the item can have. Tagging
	// chooses among them, and so does training where Label is empty.
	Allowed []string
}

// A Sequence is items in order.
type Sequence struct {
	Items []Item
	// Weight multiplies the sequence's loss in training. The default is 1; see
	// also [Zero].
	Weight float64
}

// Tokens returns the sequence whose items have one column each: a token.
func Tokens(tokens ...string) Sequence {
	items := make([]Item, len(tokens))
	for t := range items {
		items[t].Columns = tokens[t : t+1 : t+1]
	}
	return Sequence{Items: items}
}

// An ItemError is a fault in one item of a sequence.
type ItemError struct {
	// Item counts from 0.
	Item int
	Err  error
}

// Error says which item is at fault, and why.
func (e *ItemError) Error() string { return fmt.Sprintf("item %d: %v", e.Item, e.Err) }

// Unwrap returns the cause.
func (e *ItemError) Unwrap() error { return e.Err }

// hasColumns reports whether a template is to be applied.
func (s Sequence) hasColumns() bool {
	for t := range s.Items {
		if len(s.Items[t].Columns) > 0 {
			return true
		}
	}
	return false
}

// check returns the first fault that would stop s from being encoded.
func (s Sequence) check(template *Template, dims int) error {
	expanded := s.hasColumns()
	for t := range s.Items {
		if err := s.Items[t].check(template, expanded, dims); err != nil {
			return &ItemError{t, err}
		}
	}
	return nil
}

func (it *Item) check(template *Template, expanded bool, dims int) error {
	switch {
	case expanded && template.String() == "":
		return invalid("columns: there is no template to turn them into attributes")
	case expanded && len(it.Columns) < template.columns():
		return invalid("columns: the template reads column %d, counting from 0, and there are only %d", template.columns()-1, len(it.Columns))
	case len(it.Vector) != dims:
		return invalid("vector: it has %d values, not %d", len(it.Vector), dims)
	}
	for _, attributes := range [][]Attribute{it.Attributes, it.TransitionAttributes} {
		for _, a := range attributes {
			if !(math.Abs(a.Value) <= maxValue) {
				return invalid("value %v of the attribute %s: it must be within ±%g", a.Value, textio.Quote(a.Name), maxValue)
			}
		}
	}
	for d, x := range it.Vector {
		if !(math.Abs(x) <= maxValue) {
			return invalid("value %v in dimension %d: it must be within ±%g", x, d, maxValue)
		}
	}
	return nil
}

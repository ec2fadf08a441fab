// Package corpus reads labelled sequences from CRFsuite's text format, from
// columns (CoNLL) and from CoNLL-U, and writes them back with labels added.
//
// It takes gzip, UTF-8 with or without a BOM, UTF-16 with a BOM, and any line
// ends. Errors give the file, the line and the cause.
package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// A Format is a kind of data file. In all, a blank line ends a sequence.
type Format int

const (
	// Detect finds the format from the file, or fails with [ErrAmbiguous].
	Detect Format = iota
	// CRFsuite has an item a line: its label, then name or name:value for each
	// attribute, separated by tabs. Spaces are part of a name.
	CRFsuite
	// Columns has a token a line, with the label last.
	Columns
	// CoNLLU is the format of Universal Dependencies. An item's columns are its
	// fields from FORM on, so that column 0 is the word here too.
	CoNLLU
)

var (
	// ErrAmbiguous is wrapped by the error for a file whose format is not certain.
	ErrAmbiguous = errors.New("the format is not certain")
	// ErrNoTemplate is wrapped by the error for columns that are to be tagged by
	// a model without a template.
	ErrNoTemplate = errors.New("the model has no template to turn columns into attributes")
	// ErrNoLabel is wrapped by the error for training data that lacks a label.
	ErrNoLabel = errors.New("the label is missing")
)

// A FileError is a fault at a place in a file. Its fields are File, Line (from 1,
// or 0 for the file as a whole) and Err, the cause.
type FileError = textio.Error

// Options adjust a [Reader]. The zero value reads training data.
type Options struct {
	Format Format
	// Template is the one to train with. For columns and CoNLL-U the default is
	// [crf.DefaultTemplate].
	Template *crf.Template
	// Model, if not nil, is the one that will tag the data. Its settings take the
	// place of Template and of an empty Field, and labels may be absent.
	Model *crf.Model
	// Match, if not nil, is what attributes in CRFsuite's format must match: the
	// [*crf.Model] that training will continue from, or else, for development data,
	// the training [*crf.Dataset]. Model takes its place. See [crf.Model.Trims].
	Match interface{ Trims(name string) bool }
	// Field is the field of CoNLL-U that holds the label: upos (the default),
	// xpos, feats, deprel, lemma or misc.
	Field string
	// Partial reads the label ? as unknown, and A|B as either A or B.
	Partial bool
}

type line struct {
	text   string
	number int
	role   role
}

type role int

const (
	passive  role = iota // a comment, or the like
	token                // an item
	boundary             // a blank line
	document             // -DOCSTART-
)

// A Reader reads sequences one at a time, in memory that doesn't grow with the file.
type Reader struct {
	opts  Options
	lines *textio.Lines
	ahead backlog // read, but not yet parsed
	block []line  // of the last sequence
	parse func(l *line, seq *crf.Sequence) error

	refused error // a sequence passed the limit, and there is no way on

	separator string // of the columns
	width     int    // their number, the label's included
	labelled  bool
	field     int // the label's, in CoNLL-U
}

// NewReader starts to read r. name is the file's name in errors.
func NewReader(r io.Reader, name string, opts Options) (*Reader, error) {
	if opts.Model != nil {
		s := opts.Model.Settings()
		opts.Template, opts.Field = s.Template, cmp.Or(opts.Field, s.Field)
		opts.Match = opts.Model
	}
	rd := &Reader{opts: opts, lines: textio.NewLines(r, name), separator: "\t"}
	if opts.Format == Detect {
		var err error
		if rd.opts.Format, err = rd.detect(); err != nil {
			return nil, err
		}
	}
	switch rd.opts.Format {
	case CRFsuite:
		if rd.parse = rd.parseCRFsuite; opts.Template != nil && opts.Model == nil {
			return nil, textio.Errorf(name, 0, "CRFsuite's format lists attributes, and has no columns for a template")
		}
		return rd, nil
	case Columns:
		rd.parse = rd.parseColumns
	case CoNLLU:
		rd.parse = rd.parseCoNLLU
	default:
		return nil, fmt.Errorf("%w format %d", crf.ErrInvalid, opts.Format)
	}
	if opts.Template == nil && opts.Model != nil {
		return nil, &textio.Error{File: name, Err: ErrNoTemplate}
	}
	if opts.Template == nil {
		rd.opts.Template = crf.DefaultTemplate()
	}
	if rd.opts.Format == CoNLLU {
		if err := rd.chooseField(); err != nil {
			return nil, err
		}
	}
	return rd, nil
}

// Options returns the reader's options, with the format, template and field
// that it settled on.
func (r *Reader) Options() Options { return r.opts }

func (r *Reader) next() (line, bool) {
	if !r.ahead.empty() {
		return r.ahead.take(), true
	}
	if r.lines == nil || !r.lines.Next() {
		return line{}, false
	}
	return line{text: r.lines.Text(), number: r.lines.Number}, true
}

// Read returns the next sequence, which is never empty, or io.EOF. One of more
// than 2²⁴ lines, or 1 GiB, is an error.
func (r *Reader) Read() (crf.Sequence, error) {
	var seq crf.Sequence
	var size extent
	r.block = r.block[:0]
	if r.refused != nil {
		return seq, r.refused
	}
	for l, ok := r.next(); ok; l, ok = r.next() {
		size.add(len(l.text))
		if textio.Trim(l.text) == "" {
			l.role = boundary
		} else if err := r.parse(&l, &seq); err != nil {
			return crf.Sequence{}, r.at(l, err)
		}
		if r.block = append(r.block, l); l.role >= boundary && len(seq.Items) > 0 {
			return seq, nil
		}
		if size.long() && r.ahead.empty() {
			r.refused = r.readToEnd(size, len(seq.Items) > 0)
			if r.refused != nil {
				return crf.Sequence{}, r.refused
			}
		}
	}
	switch {
	case r.lines != nil && r.lines.Err() != nil:
		return crf.Sequence{}, r.lines.Err()
	case len(seq.Items) == 0:
		return crf.Sequence{}, io.EOF
	}
	return seq, nil
}

func (r *Reader) at(l line, err error) error {
	return &textio.Error{File: r.lines.Name, Line: l.number, Err: err}
}

// Locate gives a fault that was found in the last sequence read its file and
// line: those of the item for a [*crf.ItemError], and else of the first.
func (r *Reader) Locate(err error) error {
	item := &crf.ItemError{Err: err}
	errors.As(err, &item)
	skip := item.Item
	for _, l := range r.block {
		if l.role != token {
			continue
		}
		if skip--; skip < 0 && err != nil {
			return r.at(l, item.Err)
		}
	}
	return err
}

// Dataset reads all the sequences that are left.
func (r *Reader) Dataset() (*crf.Dataset, error) {
	d := crf.NewDataset(r.opts.Template)
	if r.opts.Format == CoNLLU {
		d.Field = r.opts.Field
	}
	for {
		seq, err := r.Read()
		if errors.Is(err, io.EOF) {
			return d, nil
		}
		if err == nil {
			err = r.Locate(d.Add(seq))
		}
		if err != nil {
			return nil, err
		}
	}
}

// addItem gives the item its label, which is empty if the line has none.
func (r *Reader) addItem(l *line, seq *crf.Sequence, item crf.Item, label string) error {
	switch partial := r.opts.Partial; {
	case label == "" && !partial && r.opts.Model == nil:
		return ErrNoLabel
	case partial && label == "?":
	case partial && strings.Contains(label, "|"):
		if item.Allowed = strings.Split(label, "|"); slices.Contains(item.Allowed, "") {
			return fmt.Errorf("the set of labels %s has an empty one", textio.Quote(label))
		}
	case partial && label != "":
		item.Label, item.Allowed = label, []string{label}
	default:
		item.Label = label
	}
	l.role, seq.Items = token, append(seq.Items, item)
	return nil
}

// trimField drops the spaces around a field, unless they are all there is.
func trimField(field string) string {
	if n := len(field); n == 0 || field[0] != ' ' && field[n-1] != ' ' {
		return field
	}
	return cmp.Or(textio.Trim(field), field)
}

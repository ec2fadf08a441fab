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

// A syntax knows how the lines of one format look. Each Format has one, which newSyntax makes.
type syntax interface {
	// roleOf returns the role of a line that is not blank.
	roleOf(text string) role
	// parse reads a line whose role is roleItem or roleNote, and adds what it holds to seq. Once it has parsed an
	// item, it is safe for concurrent use.
	parse(text string, seq *crf.Sequence) error
	// appendTagged appends to dst an item's line, with the given columns added.
	appendTagged(dst []byte, text string, added []string) []byte
	// separator returns what stands between two columns.
	separator() string
}

// A role is what a line does in a file.
type role int

const (
	roleOther         role = iota // The line is a comment, or something else that is only copied to the output.
	roleItem                      // The line holds an item.
	roleNote                      // The line holds no item, but must be parsed, as a sequence's weight must.
	roleBlank                     // The line is empty, or has only spaces and tabs.
	roleDocumentStart             // The line is CoNLL's -DOCSTART-.
)

func (r role) endsSequence() bool { return r == roleBlank || r == roleDocumentStart }

// A line is one line of the file, without its end.
type line struct {
	text   string
	number int
	role   role
}

// A Reader reads sequences one at a time, in memory that doesn't grow with the file.
type Reader struct {
	opts   Options
	syntax syntax
	name   string
	lines  *textio.Lines // This is nil in a part, which has no file of its own.

	// These are sequenceLimit and usualPartBytes, except in tests.
	limit     sequenceSize
	partBytes int

	// ahead holds the lines that have been read but not yet parsed.
	ahead backlog
	// part is what is left to read, in a reader that came from NextPart.
	part part
	// partLines is about how many lines NextPart took last time, and so will take again.
	partLines int
	// current is the sequence that is being read. Its items start out in room, so that a sentence costs one
	// allocation, of the right size.
	current crf.Sequence
	room    [128]crf.Item
	// block holds the lines that the last call of Read went through.
	block []line
	// output is the scratch memory of WriteTagged.
	output []byte
	// fatal is set once a long sequence has been given up. The rest of it must not pass for a new sequence, so every
	// later Read returns this error.
	fatal error
}

// NewReader starts to read r. name is the file's name in errors.
func NewReader(r io.Reader, name string, opts Options) (*Reader, error) {
	if opts.tagging() {
		trained := opts.Model.Settings()
		opts.Template = trained.Template
		opts.Field = cmp.Or(opts.Field, trained.Field)
		opts.Match = opts.Model
	}
	reader := &Reader{
		opts:      opts,
		name:      name,
		lines:     textio.NewLines(r, name),
		limit:     sequenceLimit,
		partBytes: usualPartBytes,
	}

	var err error
	if opts.Format == Detect {
		reader.opts.Format, err = reader.detectFormat()
		if err != nil {
			return nil, err
		}
	}
	reader.syntax, err = newSyntax(&reader.opts, name)
	if err != nil {
		return nil, err
	}
	return reader, nil
}

// newSyntax returns the syntax of opts.Format. It checks the other options against the format, and fills in their
// defaults. name is the file's name in errors.
func newSyntax(opts *Options, name string) (syntax, error) {
	switch opts.Format {
	case CRFsuite:
		return newCRFsuiteSyntax(opts, name)
	case Columns:
		return newColumnSyntax(opts, name)
	case CoNLLU:
		return newCoNLLUSyntax(opts, name)
	default:
		return nil, fmt.Errorf("%w format %d", crf.ErrInvalid, opts.Format)
	}
}

// Options returns the reader's options, with the format, template and field that it settled on.
func (r *Reader) Options() Options { return r.opts }

// Read returns the next sequence, which is never empty, or io.EOF. A sequence of more than 2²⁴ lines, or 1 GiB, is an
// error.
func (r *Reader) Read() (crf.Sequence, error) {
	r.block = r.block[:0]
	r.current = crf.Sequence{Items: r.room[:0]}
	err := r.scanSequence(r.parseLine)
	seq := r.current
	r.current = crf.Sequence{}
	if err != nil {
		return crf.Sequence{}, err
	}

	if len(seq.Items) <= len(r.room) {
		seq.Items = slices.Clone(seq.Items)
	}
	return seq, nil
}

// parseLine adds a line to the block, and what it holds to the current sequence.
func (r *Reader) parseLine(l line) error {
	if l.role == roleItem || l.role == roleNote {
		if err := r.syntax.parse(l.text, &r.current); err != nil {
			return r.errorAt(l, err)
		}
	}
	r.block = append(r.block, l)
	return nil
}

// scanSequence visits each line up to the end of the next sequence. If no item is left, it visits the lines that are,
// and returns io.EOF.
func (r *Reader) scanSequence(visit func(line) error) error {
	if r.fatal != nil {
		return r.fatal
	}

	var seen extent
	for {
		l, found := r.nextLine()
		if !found {
			break
		}
		if err := visit(l); err != nil {
			return err
		}
		if seen.isEndedBy(l) {
			return nil
		}

		seen.include(l)
		if seen.size.isLong() && r.ahead.empty() && r.lines != nil {
			r.fatal = r.readToEndOf(seen)
			if r.fatal != nil {
				return r.fatal
			}
		}
	}

	if err := r.fault(); err != nil {
		return err
	}
	if !seen.hasItems {
		return io.EOF
	}
	return nil
}

// nextLine returns the next line that has not been parsed. It finds none at the end of the file, or at a fault.
func (r *Reader) nextLine() (l line, found bool) {
	switch {
	case r.lines == nil:
		return r.part.take()
	case !r.ahead.empty():
		return r.newLine(r.ahead.take()), true
	case r.lines.Next():
		return r.newLine(r.lines.Text(), r.lines.Number), true
	default:
		return line{}, false
	}
}

// fault returns the error that ended the lines, or nil if the file simply ended.
func (r *Reader) fault() error {
	if r.lines == nil {
		return r.part.fault
	}
	return r.lines.Err()
}

func (r *Reader) newLine(text string, number int) line {
	if isBlank(text) {
		return line{text: text, number: number, role: roleBlank}
	}
	return line{text: text, number: number, role: r.syntax.roleOf(text)}
}

func isBlank(text string) bool { return textio.Trim(text) == "" }

// addItem appends an item to seq, with the label that its line gives. label is empty if the line has none.
func addItem(seq *crf.Sequence, item crf.Item, label string, opts *Options) error {
	switch {
	case !opts.Partial:
		if label == "" && !opts.tagging() {
			return ErrNoLabel
		}
		item.Label = label
	case label == "" || label == "?":
		// The label is unknown, so every label is allowed.
	case strings.Contains(label, "|"):
		item.Allowed = strings.Split(label, "|")
		if slices.Contains(item.Allowed, "") {
			return fmt.Errorf("the set of labels %s has an empty one", textio.Quote(label))
		}
	default:
		item.Label = label
		item.Allowed = []string{label}
	}

	seq.Items = append(seq.Items, item)
	return nil
}

// Dataset reads all the sequences that are left.
func (r *Reader) Dataset() (*crf.Dataset, error) {
	data := crf.NewDataset(r.opts.Template)
	if r.opts.Format == CoNLLU {
		data.Field = r.opts.Field
	}

	for {
		seq, err := r.Read()
		if errors.Is(err, io.EOF) {
			return data, nil
		}
		if err != nil {
			return nil, err
		}
		if err := data.Add(seq); err != nil {
			return nil, r.Locate(err)
		}
	}
}

// Locate adds a file and a line to an error that was found in the last sequence read. For a [*crf.ItemError] the line
// is that of the item, and for any other error it is that of the sequence's first item. Locate(nil) is nil.
func (r *Reader) Locate(err error) error {
	if err == nil {
		return nil
	}
	fault := &crf.ItemError{Item: 0, Err: err}
	errors.As(err, &fault) // If there is no ItemError in err, fault stays as it is.

	item := 0
	for _, l := range r.block {
		if l.role != roleItem {
			continue
		}
		if item >= fault.Item {
			return r.errorAt(l, fault.Err)
		}
		item++
	}
	return err
}

func (r *Reader) errorAt(l line, err error) error {
	return &textio.Error{File: r.name, Line: l.number, Err: err}
}

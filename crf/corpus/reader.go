package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/spans"
	"github.com/trellis/trellis/internal/textio"
)

// A syntax knows how the lines of one file look. It never changes, and is safe for concurrent use.
type syntax interface {
	// roleOf returns the role of a line. inSequence says that an item of the current sequence has come before it.
	roleOf(l line, inSequence bool) role
	// parse reads a line whose role is one that [role.isParsed], and adds what it holds to seq.
	parse(text string, seq *crf.Sequence) error
	// appendTagged appends to dst a line whose role is one that [role.gainsColumns], with the given columns added.
	// item is the index of the line's item, if it holds just one.
	appendTagged(dst []byte, l line, columns [][]string, item int) ([]byte, error)
	// describe says how the file is read.
	describe() description
}

// syntaxes has, for each format, the function that works out the syntax of a file from its first rows. It also
// checks the options against the format, and fills in their defaults.
var syntaxes = map[Format]func(opts *Options, s *sample) (syntax, error){
	CRFsuite:  newCRFsuiteSyntax,
	Columns:   newColumnSyntax,
	CoNLLU:    newCoNLLUSyntax,
	CSV:       newCSVSyntax,
	JSONLines: newJSONSyntax,
	Text:      newTextSyntax,
}

// A Reader reads sequences one at a time, in memory that doesn't grow with the file.
type Reader struct {
	opts   Options
	syntax syntax
	table  *csvSyntax // This is the syntax again if it is that of CSV, whose rows need more than their roles.
	name   string
	// spellings has the model's own label for each mark of a span, if labels are to be rewritten.
	spellings map[spans.Mark]string
	lines     *textio.Lines // This is nil in a part, which has no file of its own.

	// These are sequenceLimit and usualPartBytes, except in tests.
	limit     sequenceSize
	partBytes int

	// ahead holds the lines that have been read but not yet scanned.
	ahead backlog
	// held, if not empty, has the line that showed the last sequence to have ended, by starting the next.
	held []line
	// part is what is left to read, in a reader that came from NextPart.
	part part
	// partLines is about how many lines NextPart took last time, and so will take again.
	partLines int
	// counts are of all that has been scanned.
	counts counts

	// current is the sequence that is being read. Its items start out in room, so that a sentence costs one
	// allocation, of the right size.
	current crf.Sequence
	room    [128]crf.Item
	// block holds the lines that the last call of Read went through, and withItems the indices of those that have
	// items. items is the length of their sequence.
	block     []line
	withItems []int32
	items     int
	// output is the scratch memory of WriteTagged.
	output []byte
	// fatal is set once a long sequence has been given up. The rest of it must not pass for a new sequence, so every
	// later Read returns this error.
	fatal error
}

// NewReader starts to read r. name is the file's name in errors. To find the layout it reads up to 2,000 lines
// ahead, but for [Options.Model] no further than the first sequence.
func NewReader(r io.Reader, name string, opts Options) (*Reader, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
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
		spellings: spellingsOf(opts.earlierModel(), opts.Relabel),
	}

	s := &sample{lines: reader.lines, ahead: &reader.ahead, oneSequence: opts.tagging()}
	var err error
	if opts.Format == Detect {
		reader.opts.Format, err = detectFormat(s, &opts)
		if err != nil {
			return nil, err
		}
	}

	newSyntax := syntaxes[reader.opts.Format]
	if newSyntax == nil {
		return nil, fmt.Errorf("%w format %d", crf.ErrInvalid, opts.Format)
	}
	if err := reader.opts.checkAgainstFormat(name); err != nil {
		return nil, err
	}
	reader.syntax, err = newSyntax(&reader.opts, s)
	if err != nil {
		return nil, cmp.Or(reader.lines.Err(), err)
	}
	reader.table, _ = reader.syntax.(*csvSyntax)
	return reader, nil
}

// Options returns the reader's options, with the format, template, field and any delimiter that it settled on.
func (r *Reader) Options() Options { return r.opts }

// Read returns the next sequence, or io.EOF. A sequence is empty only for a line of raw text or of JSON that has no
// token. One of more than 2²⁴ lines, or 1 GiB, is an error.
func (r *Reader) Read() (crf.Sequence, error) {
	r.clearBlock()
	r.current = crf.Sequence{Items: r.room[:0]}
	err := r.scanSequence(r.parseLine)
	seq := r.current
	r.current = crf.Sequence{}
	r.items = len(seq.Items)
	if err != nil {
		return crf.Sequence{}, err
	}

	if len(seq.Items) <= len(r.room) {
		seq.Items = slices.Clone(seq.Items)
	}
	if err := r.applySchemes(seq); err != nil {
		return crf.Sequence{}, r.Locate(err)
	}
	return seq, nil
}

// parseLine adds a line to the block, and what it holds to the current sequence.
func (r *Reader) parseLine(l line) error {
	if l.role.isParsed() {
		if err := r.syntax.parse(l.text, &r.current); err != nil {
			return r.errorAt(l, err)
		}
	}
	if l.role == roleItem || l.role == roleSequence {
		r.withItems = append(r.withItems, int32(len(r.block)))
	}
	r.block = append(r.block, l)
	return nil
}

func (r *Reader) clearBlock() {
	r.block = r.block[:0]
	r.withItems = r.withItems[:0]
	r.items = 0
}

// addItem appends an item to seq, with the label that its line gives. label is empty if the line has none.
func addItem(seq *crf.Sequence, item crf.Item, label string, opts *Options) error {
	switch {
	case !opts.Partial:
		if label == "" && !opts.tagging() {
			return ErrNoLabel
		}
		item.Label = label
	case label == "" || label == unknownLabel:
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

// unknownLabel is what partly labelled data has in place of a label that is not known.
const unknownLabel = "?"

// Dataset reads all the sequences that are left.
func (r *Reader) Dataset() (*crf.Dataset, error) {
	data := crf.NewDataset(r.opts.Template)
	if r.opts.Format.hasFields() {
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

// Line returns the number, from 1, of the line that has an item of the last sequence read. It returns 0 if there
// is no such line.
func (r *Reader) Line(item int) int {
	l, _ := r.lineOf(item)
	return l.number
}

func (r *Reader) lineOf(item int) (l line, found bool) {
	item = max(0, item)
	switch {
	case len(r.withItems) == 1 && r.block[r.withItems[0]].role == roleSequence:
		return r.block[r.withItems[0]], true
	case item < len(r.withItems):
		return r.block[r.withItems[item]], true
	default:
		return line{}, false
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

	l, found := r.lineOf(fault.Item)
	switch {
	case !found:
		return err
	case l.role == roleSequence:
		return r.errorAt(l, err) // The line doesn't tell the item, so the error must.
	default:
		return r.errorAt(l, fault.Err)
	}
}

func (r *Reader) errorAt(l line, err error) error {
	return &textio.Error{File: r.name, Line: l.number, Err: err}
}

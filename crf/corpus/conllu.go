package corpus

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// standardFields are the fields of CoNLL-U, in their order.
var standardFields = []string{"id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"}

// plusHeader matches the first line of CoNLL-U Plus, whose group lists the file's own fields.
var plusHeader = regexp.MustCompile(`^\s*#\s*global\.columns\s*=(.*)`)

// noValue is what CoNLL-U has in a field without a value.
const noValue = "_"

var (
	// neverLabels are the fields that cannot be the label.
	neverLabels = []string{"id", "form", "head", "deps"}
	// In a field of requiredLabels, noValue means that the label is missing. Elsewhere it is a label like any other.
	requiredLabels = []string{"upos", "xpos", "deprel"}
	// In a field of labelsWithBars, | occurs within the values, and so cannot separate partial labels.
	labelsWithBars = []string{"feats", "misc"}
)

// conlluSyntax reads CoNLL-U, in which a word's line has ten fields, or those that CoNLL-U Plus lists. ⇥ is a tab:
//
//	1⇥The⇥the⇥DET⇥DT⇥_⇥2⇥det⇥_⇥_
//	2⇥cat⇥cat⇥NOUN⇥NN⇥_⇥0⇥root⇥_⇥_
type conlluSyntax struct {
	opts   *Options
	fields []string // In lower case.
	// These are indices into fields. Only id may be noColumn.
	id, form, label int
	isRequired      bool // The label's field is one of requiredLabels.
}

func newCoNLLUSyntax(opts *Options, s *sample) (syntax, error) {
	c := &conlluSyntax{opts: opts, fields: standardFields}
	var header row
	if rows := s.first(1); len(rows) > 0 && plusHeader.MatchString(rows[0].text) {
		header = rows[0]
		c.fields = strings.Fields(strings.ToLower(plusHeader.FindStringSubmatch(header.text)[1]))
	}

	c.id = slices.Index(c.fields, "id")
	c.form = slices.Index(c.fields, "form")
	if c.form == noColumn {
		return nil, s.errorAt(header, errors.New("the columns lack FORM, the word"))
	}
	if err := c.findLabel(); err != nil {
		return nil, s.errorAt(header, err)
	}
	if err := c.checkTemplate(); err != nil {
		return nil, s.errorAt(header, err)
	}
	return c, nil
}

// findLabel finds the label's field, which is UPOS by default, and makes it the options' Field.
func (c *conlluSyntax) findLabel() (err error) {
	c.label, err = findGivenLabel(c.fields, c.opts)
	if err != nil {
		return err
	}
	if c.label == noColumn {
		c.label = slices.Index(c.fields, "upos")
	}
	if c.label == noColumn {
		return fmt.Errorf("%w: the file has %s", ErrField, textio.QuoteAll(c.fields))
	}

	field := c.fields[c.label]
	switch {
	case slices.Contains(neverLabels, field):
		return fmt.Errorf("%w field %q: ID, FORM, HEAD and DEPS cannot be the label", crf.ErrInvalid, field)
	case c.opts.Partial && slices.Contains(labelsWithBars, field):
		return fmt.Errorf("%w field %s: it has | within its labels, so they cannot be partial", crf.ErrInvalid, field)
	}
	c.opts.Field = field
	c.isRequired = slices.Contains(requiredLabels, field)
	return nil
}

// checkTemplate returns an error unless the items will have the columns that the template reads.
func (c *conlluSyntax) checkTemplate() error {
	trained := c.opts.Model.Settings()
	if trained.Columns > 0 && trained.Field == "" && !readsOnlyWord(c.opts.Template) {
		return errors.New("this is CoNLL-U, and the model reads other columns than the word from another kind of file")
	}

	columns := c.itemColumns(c.fields)
	if err := checkNamedColumns(len(columns), c.opts); err != nil {
		return err
	}
	return c.opts.Template.CheckColumns(len(columns), slices.Index(columns, c.fields[c.label]))
}

// itemColumns turns the fields of a line into an item's columns. They are FORM, and then the others but ID.
func (c *conlluSyntax) itemColumns(fields []string) []string {
	if c.id == 0 && c.form == 1 {
		return fields[1:]
	}
	columns := []string{fields[c.form]}
	for k, field := range fields {
		if k != c.id && k != c.form {
			columns = append(columns, field)
		}
	}
	return columns
}

func (c *conlluSyntax) roleOf(l line, _ bool) role {
	text := textio.Trim(l.text)
	switch {
	case text == "":
		return roleBlank
	case text[0] == '#' && (c.id == 0 || !strings.Contains(text, "\t")): // Without an ID before it, # may be a word.
		return roleComment
	case c.id != noColumn && isRangeOrEmptyNode(fieldOf(l.text, c.id)):
		return roleNote
	default:
		return roleItem
	}
}

// fieldOf returns field k of a line, or "" if there is none.
func fieldOf(text string, k int) string {
	for range k {
		_, text, _ = strings.Cut(text, "\t")
	}
	field, _, _ := strings.Cut(text, "\t")
	return trimField(field)
}

func (c *conlluSyntax) parse(text string, seq *crf.Sequence) error {
	fields := splitTabs(text, len(c.fields))
	if len(fields) != len(c.fields) {
		return fmt.Errorf("the row has %d fields, and must have %d, separated by tabs", len(fields), len(c.fields))
	}

	if c.id != noColumn {
		id := fields[c.id]
		if isRangeOrEmptyNode(id) {
			return nil
		}
		due := len(seq.Items) + 1
		if number, ok := parseIndex(id); !ok || number != due {
			const format = "the ID is %s where %d was due; a blank line must end each sentence"
			return fmt.Errorf(format, textio.Quote(id), due)
		}
	}

	label := textio.Trim(fields[c.label])
	if label == noValue && c.isRequired {
		label = ""
	}
	fields[c.label] = noValue // The label must not be among the columns that a model sees.
	return addItem(seq, crf.Item{Columns: c.itemColumns(fields)}, label, c.opts)
}

// appendTagged puts the one added column in the label's field.
func (c *conlluSyntax) appendTagged(dst []byte, l line, columns [][]string, item int) ([]byte, error) {
	fields := strings.Split(l.text, "\t")
	fields[c.label] = columns[0][item]
	return append(dst, strings.Join(fields, "\t")...), checkCell(columns[0][item], '\t')
}

func (c *conlluSyntax) describe() description {
	return description{
		format:  "conllu",
		details: []string{describeLabel(c.fields[c.label])},
		comment: "comment",
		note:    "range or empty-node line",
	}
}

// parseIndex reads a whole number without a sign.
func parseIndex(text string) (index int, ok bool) {
	const bits = 31 // So many fit in an int on every system.
	n, err := strconv.ParseUint(text, 10, bits)
	return int(n), err == nil
}

// isRangeOrEmptyNode reports whether an ID is a range of words, such as 2-3, or an empty node, such as 2.1.
func isRangeOrEmptyNode(id string) bool {
	at := strings.IndexAny(id, "-.")
	if at < 0 {
		return false
	}
	_, firstOK := parseIndex(id[:at])
	_, secondOK := parseIndex(id[at+1:])
	return firstOK && secondOK
}

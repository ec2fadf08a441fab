package corpus

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// These are the indices of CoNLL-U's fields.
const (
	fieldID = iota
	fieldForm
	fieldLemma
	fieldUPOS
	fieldXPOS
	fieldFeats
	fieldHead
	fieldDeprel
	fieldDeps
	fieldMisc
	conlluFields // This is the number of fields.
)

// noValue is what CoNLL-U has in a field without a value.
const noValue = "_"

// A labelField is a field of CoNLL-U that can be the label.
type labelField struct {
	index int
	// required is true if noValue means that the label is missing. Otherwise noValue is a label like any other.
	required bool
	// hasBars is true if | occurs within the field's values, and so cannot separate partial labels.
	hasBars bool
}

var labelFields = map[string]labelField{
	"lemma":  {index: fieldLemma},
	"upos":   {index: fieldUPOS, required: true},
	"xpos":   {index: fieldXPOS, required: true},
	"feats":  {index: fieldFeats, hasBars: true},
	"deprel": {index: fieldDeprel, required: true},
	"misc":   {index: fieldMisc, hasBars: true},
}

// conlluSyntax reads CoNLL-U, in which a word's line has ten fields. ⇥ is a tab:
//
//	1⇥The⇥the⇥DET⇥DT⇥_⇥2⇥det⇥_⇥_
//	2⇥cat⇥cat⇥NOUN⇥NN⇥_⇥0⇥root⇥_⇥_
type conlluSyntax struct {
	opts  *Options
	label labelField
}

func newCoNLLUSyntax(opts *Options, name string) (syntax, error) {
	if err := requireTemplate(opts, name); err != nil {
		return nil, err
	}

	opts.Field = cmp.Or(strings.ToLower(opts.Field), "upos")
	label, known := labelFields[opts.Field]
	if !known {
		return nil, fmt.Errorf("%w field %s: it must be upos, xpos, feats, deprel, lemma or misc",
			crf.ErrInvalid, textio.Quote(opts.Field))
	}
	if opts.Partial && label.hasBars {
		return nil, fmt.Errorf("%w field %s: it has | within its labels, so they cannot be partial",
			crf.ErrInvalid, opts.Field)
	}

	// Of all the columns, only the word means the same in CoNLL-U as in other files.
	trained := opts.Model.Settings()
	trainedOnColumns := trained.Columns > 0 && trained.Field == ""
	if trainedOnColumns && !readsOnlyWord(opts.Template) {
		return nil, textio.Errorf(name, 0,
			"this is CoNLL-U, and the model reads other columns than the word from a file of another kind")
	}

	// An item's columns start at FORM.
	if err := opts.Template.CheckColumns(conlluFields-fieldForm, label.index-fieldForm); err != nil {
		return nil, err
	}
	return &conlluSyntax{opts: opts, label: label}, nil
}

func (s *conlluSyntax) roleOf(text string) role {
	id, _, _ := strings.Cut(text, "\t")
	switch {
	case isComment(text):
		return roleOther
	case isRangeOrEmptyNode(trimField(id)):
		return roleNote
	default:
		return roleItem
	}
}

func isComment(text string) bool { return strings.HasPrefix(textio.Trim(text), "#") }

func (s *conlluSyntax) separator() string { return "\t" }

func (s *conlluSyntax) parse(text string, seq *crf.Sequence) error {
	fields := splitTabs(text, conlluFields)
	if len(fields) != conlluFields {
		return fmt.Errorf("the row has %d fields, and CoNLL-U has ten, separated by tabs", len(fields))
	}

	id := fields[fieldID]
	if isRangeOrEmptyNode(id) {
		return nil
	}
	due := len(seq.Items) + 1
	if number, ok := parseIndex(id); !ok || number != due {
		return fmt.Errorf("the ID is %s where %d was due; a blank line must end each sentence", textio.Quote(id), due)
	}

	label := textio.Trim(fields[s.label.index])
	if label == noValue && s.label.required {
		label = ""
	}
	fields[s.label.index] = noValue // The label must not be among the columns that a model sees.
	return addItem(seq, crf.Item{Columns: fields[fieldForm:]}, label, s.opts)
}

// appendTagged puts the one added column in the label's field.
func (s *conlluSyntax) appendTagged(dst []byte, text string, added []string) []byte {
	fields := strings.Split(text, "\t")
	fields[s.label.index] = added[0]
	return appendColumns(append(dst, fields[0]...), "\t", fields[1:]...)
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

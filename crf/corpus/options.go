package corpus

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/spans"
	"github.com/trellis/trellis/internal/textio"
)

// A Format is a kind of data file.
type Format int

const (
	// Detect finds the format from the file, or fails with [ErrAmbiguous]. It never finds [Text].
	Detect Format = iota
	// CRFsuite has a line for each item: the label, and then name or name:value for each attribute, separated by tabs.
	// Spaces are part of a name. A blank line ends a sequence, as it does in the next two.
	CRFsuite
	// Columns has a line for each token, with the label last.
	Columns
	// CoNLLU is the format of Universal Dependencies, or CoNLL-U Plus. An item's columns are FORM and then the other
	// fields but ID, so that column 0 is the word here too.
	CoNLLU
	// CSV has a header, and a row for each token. One column says which sentence the token is in. An item's columns
	// are the word and then the others, without that one and the label.
	CSV
	// JSONLines has a JSON object on each line, with a list of tokens and a list of their labels.
	JSONLines
	// Text is raw text without labels. Each line is a sequence, split by [crf.Words] or [crf.Characters].
	Text
)

// Options adjust a [Reader]. The zero value reads training data.
type Options struct {
	// Format is the format of the file.
	Format Format
	// Template is the template to train with. Except in CRFsuite's format, the default is [crf.DefaultTemplate].
	Template *crf.Template
	// Model, if not nil, is the model that will tag the data, and the data then needs no labels. The model's settings
	// take the place of Template, and of Field if that is empty.
	Model *crf.Model
	// Match, if not nil, decides which names of attributes in CRFsuite's format lose the spaces around them; see
	// [crf.Model.Trims]. Set it to the [*crf.Model] that training will continue from or, for development data, to the
	// training [*crf.Dataset]. If Model is set, it takes the place of Match. A model that was trained with a column
	// of token numbers also keeps that column from being skipped.
	Match interface{ Trims(name string) bool }

	// Field names what holds the label. In CoNLL-U that is upos (the default), xpos, feats, deprel, lemma, misc, or a
	// field that CoNLL-U Plus adds. In CSV it is a column and in JSON lines a key, by default one with a usual name.
	Field string
	// LabelColumn, if not nil, is the column of the file that holds the label, counting from 0. In [Columns] the
	// default is the last. An item's own columns, which a template reads, are numbered without it.
	LabelColumn *int
	// Delimiter is what separates the columns: a tab, a space for any run of spaces and tabs, or in CSV a comma or
	// a semicolon. By default it is found from the file.
	Delimiter rune
	// Characters splits [Text] into characters, and not into words.
	Characters bool

	// Partial reads the label ? as unknown, and A|B as either A or B.
	Partial bool
	// Relabel rewrites the labels in a scheme, with the spans that conlleval sees in them. That converts them from
	// another scheme, such as IOB1 or BILOU, and repairs a span that starts with I-PER. With a model, each label is
	// then spelt as the model spells it.
	Relabel chain.Scheme
	// Scheme makes a label that breaks it an error, which wraps [ErrScheme]. It is checked after Relabel.
	Scheme chain.Scheme
}

// check returns an error for options that no file could suit.
func (o *Options) check() error {
	isScheme := func(s chain.Scheme) bool { return s == chain.NoScheme || s == chain.BIO || s == chain.BIOES }
	switch {
	case o.LabelColumn != nil && *o.LabelColumn < 0:
		return fmt.Errorf("%w column of the label %d", crf.ErrInvalid, *o.LabelColumn)
	case o.Delimiter != 0 && !strings.ContainsRune(",;\t ", o.Delimiter):
		return fmt.Errorf("%w delimiter %q: it is none of comma, semicolon, tab and space", crf.ErrInvalid, o.Delimiter)
	case !isScheme(o.Scheme) || !isScheme(o.Relabel):
		return fmt.Errorf("%w scheme: it must be BIO or BIOES", crf.ErrInvalid)
	case o.Partial && o.Relabel != chain.NoScheme:
		return fmt.Errorf("%w options: labels that are partial cannot be rewritten in a scheme", crf.ErrInvalid)
	}
	return nil
}

// hasFields reports whether the format gives a name to what holds the label.
func (f Format) hasFields() bool { return f == CoNLLU || f == CSV || f == JSONLines }

// mayHaveLabelIn reports whether a file of the format could have the label in the given column.
func (f Format) mayHaveLabelIn(column int) bool {
	return f == Columns || f == CoNLLU || f == CSV || f == CRFsuite && column == 0
}

// delimitersOf has the delimiters that each format can have.
var delimitersOf = map[Format]string{CRFsuite: "\t", Columns: "\t ", CoNLLU: "\t", CSV: ",;\t"}

// checkAgainstFormat returns an error for an option that the format has no use for, and gives the formats that have
// columns their template. Training has a default, but a model must bring its own. name is the file's name in errors.
func (o *Options) checkAgainstFormat(name string) error {
	switch {
	case o.Delimiter != 0 && !strings.ContainsRune(delimitersOf[o.Format], o.Delimiter):
		return textio.Errorf(name, 0, "%w delimiter %q: this format has none such", crf.ErrInvalid, o.Delimiter)
	case o.LabelColumn != nil && !o.Format.mayHaveLabelIn(o.labelColumn()):
		return textio.Errorf(name, 0, "%w column of the label: this format has no choice of one", crf.ErrInvalid)
	case o.Characters && o.Format != Text:
		return textio.Errorf(name, 0, "%w options: only raw text is split into characters", crf.ErrInvalid)
	case o.Format == CRFsuite && o.Template != nil && !o.tagging():
		return textio.Errorf(name, 0, "CRFsuite's format lists attributes, and has no columns for a template")
	case o.Format == CRFsuite || o.Template != nil:
		return nil
	case o.tagging():
		return &textio.Error{File: name, Err: ErrNoTemplate}
	default:
		o.Template = crf.DefaultTemplate()
		return nil
	}
}

// tagging reports whether the data is to be tagged by a model, as opposed to trained on.
func (o *Options) tagging() bool { return o.Model != nil }

// earlierModel returns the model that will tag the data, or that training will continue from, or nil.
func (o *Options) earlierModel() *crf.Model {
	model, _ := o.Match.(*crf.Model)
	return model
}

// earlier returns the settings of that model.
func (o *Options) earlier() crf.Settings { return o.earlierModel().Settings() }

// labelColumn returns the column that LabelColumn asks for, or noColumn.
func (o *Options) labelColumn() int {
	if o.LabelColumn == nil {
		return noColumn
	}
	return *o.LabelColumn
}

// noColumn stands for a column that a file lacks.
const noColumn = -1

var (
	// ErrAmbiguous is wrapped by the error for a file whose format is not certain.
	ErrAmbiguous = errors.New("the format is not certain")
	// ErrNoTemplate is wrapped by the error for columns that are to be tagged by a model without a template.
	ErrNoTemplate = errors.New("the model has no template to turn columns into attributes")
	// ErrNoLabel is wrapped by the error for training data that lacks a label.
	ErrNoLabel = errors.New("the label is missing")
	// ErrLabelColumn is wrapped by the error for columns that seem to have the label first, and by the warning
	// for those that may have it in the middle. [Options.LabelColumn] settles that.
	ErrLabelColumn = errors.New("the label's column is not certain")
	// ErrField is wrapped by the error for a file that needs [Options.Field].
	ErrField = errors.New("it is not certain which field has the labels")
	// ErrScheme is wrapped by the error for a label that breaks [Options.Scheme].
	ErrScheme = spans.ErrBroken
)

// A FileError is a fault at a place in a file. Its fields are File, Line (from 1, or 0 for the file as a whole) and
// Err, the cause.
type FileError = textio.Error

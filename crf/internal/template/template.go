// Package template turns columns of text into the names of attributes, in the syntax of CRF++ or of Wapiti.
//
// Each line of a template is a pattern, such as "U01:%x[-1,0]/%x[0,0]". A pattern gives one name for
// each token: the line, with every macro replaced by text from that token or from one near it.
//
//   - template.go has a template, and answers questions about it.
//   - read.go reads one from a file, and parse.go from the lines that a model stores.
//   - pattern.go expands one line for a token.
//   - split.go does the reverse, and finds what the macros must give for a pattern to make a name.
//   - macros.go has the table of our own macros, and their functions. script.go has the longest one.
//   - call.go parses a call of one of them.
//   - list.go has the word lists and clusters that two of them read, and listfile.go their files.
//   - wapiti.go has Wapiti's macros, and their regular expressions.
//
// # Adding a macro
//
// Write its function in macros.go, and add a row to the table there. The parser and its error
// messages follow the table. The function must depend on its arguments alone, since what it makes of a
// word is remembered. Model files store the text of their templates, so the meaning of a macro must never
// change once it is released. No code outside this package changes; crf.Template's comment and
// docs/templates.md list the macros for users.
package template

import (
	"errors"
	"slices"
	"strings"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/internal/textio"
)

// A Syntax is a way to write templates. The values are stored in model files.
type Syntax int

const (
	// Own is the syntax of CRF++, with our own macros added.
	Own Syntax = iota
	// CRFPP is that of the lines in a model of CRF++. Nothing in them is trimmed.
	CRFPP
	// Wapiti has lines that start with u, b or *, and macros of its own.
	Wapiti
)

// A Source is all that a template is made from.
type Source struct {
	Syntax Syntax
	Lines  []string
	Lists  []*List
}

// A Template is a parsed template. It never changes, and is safe for concurrent use.
type Template struct {
	// State has the patterns whose attributes score an item's label.
	State []Pattern
	// Edge has the patterns whose attributes score the move into an item. A bare B is not among them.
	Edge []Pattern
	// Pairs reports whether the template has a bare B, which asks for weights for pairs of labels.
	// In the other tools' syntax, so does any such line without a macro.
	Pairs bool
	// Verbatim reports that each column of a token is itself the name of an attribute, as in a model of
	// Wapiti that has no patterns. [WapitiKinds] tells what such a name scores.
	Verbatim bool

	source Source
	text   string
	name   string // The file's name, for errors.
	// pairLines has the use of each line that sets Pairs.
	pairLines map[string]NameUse
	// lineReading gives, for each column up to the last one that is read, the number of a line that
	// reads the column, or 0 if no line does.
	lineReading []int
	// isExtended reports that the template is more than the first release could read from its text.
	isExtended bool
}

// String returns the template's lines. It is empty only for a nil template.
func (t *Template) String() string {
	if t == nil {
		return ""
	}
	return t.text
}

// Source returns what [Parse] makes the template from. The caller must not change it.
func (t *Template) Source() Source { return t.source }

// IsExtended reports whether the template has a syntax, a macro or a comment that the first release lacks.
// A nil template has none.
func (t *Template) IsExtended() bool { return t != nil && t.isExtended }

// Equal reports whether two templates, which may be nil, have the same lines and the same lists.
func (t *Template) Equal(other *Template) bool {
	if t.String() == "" || other.String() == "" {
		return t.String() == other.String()
	}
	return t.text == other.text && slices.EqualFunc(t.source.Lists, other.source.Lists, (*List).equal)
}

// CheckFitsInText returns an error unless [Read] gives the same template from its text alone.
func (t *Template) CheckFitsInText() error {
	again, err := Read(strings.NewReader(t.text), "", nil)
	switch {
	case len(t.source.Lists) > 0:
		return errors.New("it has word lists or clusters")
	case t.Verbatim:
		return errors.New("it has no patterns")
	case err != nil || !again.Equal(t):
		return errors.New("it has a line that a file would not keep, such as one that ends in a space")
	}
	return nil
}

// PlainLines returns the lines of Edge that have no macro, and so give every move the same attribute.
// A nil template has none.
func (t *Template) PlainLines() []string {
	if t == nil {
		return nil
	}
	var lines []string
	for _, p := range t.Edge {
		if len(p.Calls) == 0 {
			lines = append(lines, p.tail)
		}
	}
	return lines
}

// A NameUse says how the lines that set [Template.Pairs] bear on one name of a move.
type NameUse struct {
	// PairLines counts those lines that are the name, and so give it to every move.
	PairLines int
	// OnlyPairs reports that there is such a line, and that no pattern of Edge could give the name too.
	OnlyPairs bool
}

// UseOf returns the use of a name that scores moves.
func (t *Template) UseOf(name string) NameUse { return t.pairLines[name] }

// Columns returns the number of columns that a token must have.
func (t *Template) Columns() int { return len(t.lineReading) }

// CheckColumns returns an error if the template reads the label's column, or a column that data with
// so many columns lacks. The label's column is −1 if there is none. The error gives the template's line.
func (t *Template) CheckColumns(columns, label int) error {
	for column, line := range t.lineReading {
		if line == 0 {
			continue
		}

		var err error
		switch {
		case column == label:
			err = invalid.Errorf("template: column %d is the label", column)
		case column >= columns:
			err = invalid.Errorf("template: there is no column %d; the data's are 0 to %d", column, columns-1)
		}
		if err != nil {
			return textio.Errorf(t.name, line, "%w", err)
		}
	}
	return nil
}

// Explains reports whether the names look like the output of this template: each name could come from
// one of the U lines, and each U line could give one of the names.
func (t *Template) Explains(names []string) bool {
	used := make([]bool, len(t.State))
	for _, name := range names {
		explained := false
		for k := range t.State {
			if t.State[k].couldGive(name) {
				explained = true
				used[k] = true
			}
		}
		if !explained {
			return false
		}
	}
	return len(names) > 0 && !slices.Contains(used, false)
}

// Package template turns columns of text into the names of attributes, in the syntax of CRF++.
//
// Each line of a template is a pattern, such as "U01:%x[-1,0]/%x[0,0]". A pattern gives one name for
// each token: the line, with every macro replaced by text from that token or from one near it.
//
//   - template.go reads a template, and answers questions about it.
//   - pattern.go parses one line, and expands it for a token.
//   - split.go does the reverse, and finds what the macros must give for a pattern to make a name.
//   - macros.go has the table of macros, and the function of each.
//
// # Adding a macro
//
// Write its function in macros.go, and add a row to the table there. The parser and its error
// messages follow the table. The function must depend on its arguments alone, since what it makes of a
// word is remembered. Model files store the text of their templates, so the meaning of a macro must never
// change once it is released. No code outside this package changes; crf.Template's comment and
// docs/labelling.md list the macros for users.
package template

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/internal/textio"
)

// maxLines is the most lines that a template can have.
const maxLines = 10000

// A Template is a parsed template. It never changes after [Read], and is safe for concurrent use.
type Template struct {
	// State has the lines that start with U, whose attributes score an item's label.
	State []Pattern
	// Edge has the lines that start with B, whose attributes score the move into an item.
	// A bare B is not among them.
	Edge []Pattern
	// Pairs reports whether the template has a bare B, which asks for weights for pairs of labels.
	Pairs bool

	text string
	name string // The file's name, for errors.
	// lineReading gives, for each column up to the last one that is read, the number of a line that
	// reads the column, or 0 if no line does.
	lineReading []int
}

// Read parses a template. The name is the file's name in errors.
func Read(r io.Reader, name string) (*Template, error) {
	t := &Template{name: name}
	var text strings.Builder

	lines := textio.NewLines(r, name)
	for lines.Next() {
		line := textio.Trim(lines.Text())
		text.WriteString(line + "\n")
		if lines.Number > maxLines || text.Len() > textio.MaxLine {
			const maxMiB = textio.MaxLine >> 20
			return nil, lines.Errorf("the template is longer than the limit of %d lines or %d MiB", maxLines, maxMiB)
		}
		if err := t.addLine(line, lines.Number); err != nil {
			return nil, lines.Errorf("%w", err)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}

	if len(t.State) == 0 && len(t.Edge) == 0 && !t.Pairs {
		return nil, textio.Errorf(name, 0, "the template has no U or B line")
	}
	t.text = text.String()
	return t, nil
}

// addLine parses the line with the given number, and adds what it says to the template.
func (t *Template) addLine(line string, number int) error {
	switch {
	case line == "" || line[0] == '#':
		return nil
	case line == "B":
		t.Pairs = true
		return nil
	case line[0] == 'B' && strings.HasPrefix(textio.Trim(line[1:]), "#"):
		return errors.New("a comment needs a line of its own")
	case line[0] != 'U' && line[0] != 'B':
		return fmt.Errorf("a line must start with U, B or #, unlike %s", textio.Quote(line))
	}

	pattern, err := parsePattern(line)
	if err != nil {
		return err
	}
	for _, c := range pattern.Calls {
		for len(t.lineReading) <= c.Reading.Column {
			t.lineReading = append(t.lineReading, 0)
		}
		t.lineReading[c.Reading.Column] = number
	}

	if line[0] == 'U' {
		t.State = append(t.State, pattern)
	} else {
		t.Edge = append(t.Edge, pattern)
	}
	return nil
}

// String returns the template's text, with each line trimmed. It is empty for a nil template.
func (t *Template) String() string {
	if t == nil {
		return ""
	}
	return t.text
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

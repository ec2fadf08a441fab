package crf

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/trellis/trellis/internal/textio"
)

// A Template turns columns of text into attributes, in the syntax of CRF++. It
// never changes, and is safe for concurrent use.
//
// Each line gives one attribute: the line with its macros replaced. A line that
// starts with U scores an item's label, and one that starts with B the move to
// it. A bare B turns on weights for pairs of labels, and # starts a comment.
//
//	%x[row,col]         column col of the item row places away
//	%lower[row,col]     the same in lower case
//	%shape[row,col]     its shape, such as "Aa-0" for "Covid-19"
//	%prefix[row,col,n]  its first n characters
//	%suffix[row,col,n]  its last n characters
//
// Past the ends of a sequence every macro gives _B-1, _B-2, … or _B+1, _B+2, ….
type Template struct {
	text        string
	state, edge []pattern
	pairs       bool // there is a bare B
	// readers has, for each column up to the last one read, a line that reads
	// it, or 0.
	readers []int
	name    string
}

// A pattern is a line: macros, each after some text, and then the rest.
type pattern struct {
	macros []macro
	rest   string
}

type macro struct {
	before              string
	apply               func(dst []byte, text string, length int) []byte
	row, column, length int
}

const (
	maxTemplateLines  = 10000
	maxTemplateNumber = 10000
)

//go:embed default.template
var defaultTemplate string

// DefaultTemplate returns the built-in template for text. It reads the first
// column alone: the word, its case, shape and affixes, and its neighbours.
func DefaultTemplate() *Template { return parseDefault() }

var parseDefault = sync.OnceValue(func() *Template {
	t, err := ReadTemplate(strings.NewReader(defaultTemplate), "the built-in template")
	if err != nil {
		panic(err)
	}
	return t
})

// ReadTemplate reads a template. name is the file's name in errors.
func ReadTemplate(r io.Reader, name string) (*Template, error) {
	t, lines := &Template{name: name}, textio.NewLines(r, name)
	var text strings.Builder
	for lines.Next() {
		line := textio.Trim(lines.Text())
		text.WriteString(line + "\n")
		if lines.Number > maxTemplateLines || text.Len() > textio.MaxLine {
			return nil, lines.Errorf("the template is longer than the limit of %d lines or %d MiB", maxTemplateLines, textio.MaxLine>>20)
		}
		if err := t.parseLine(line, lines.Number); err != nil {
			return nil, lines.Errorf("%w", err)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if len(t.state)+len(t.edge) == 0 && !t.pairs {
		return nil, textio.Errorf(name, 0, "the template has no U or B line")
	}
	t.text = text.String()
	return t, nil
}

var macroSyntax = regexp.MustCompile(`^%([a-z]+)\[ *([-+]?\d+) *, *(\d+) *(?:, *(\d+) *)?\]`)

func (t *Template) parseLine(line string, number int) error {
	switch {
	case line == "" || line[0] == '#':
		return nil
	case line == "B":
		t.pairs = true
		return nil
	case line[0] == 'B' && strings.HasPrefix(textio.Trim(line[1:]), "#"):
		return errors.New("a comment needs a line of its own")
	case line[0] != 'U' && line[0] != 'B':
		return fmt.Errorf("a line must start with U, B or #, unlike %s", textio.Quote(line))
	}
	p := pattern{rest: line}
	for at := strings.IndexByte(p.rest, '%'); at >= 0; at = strings.IndexByte(p.rest, '%') {
		m, length, err := parseMacro(p.rest[at:])
		if err != nil {
			return err
		}
		m.before, p.rest = p.rest[:at], p.rest[at+length:]
		p.macros = append(p.macros, m)
		t.readers = append(t.readers, make([]int, max(0, m.column+1-len(t.readers)))...)
		t.readers[m.column] = number
	}
	if line[0] == 'U' {
		t.state = append(t.state, p)
	} else {
		t.edge = append(t.edge, p)
	}
	return nil
}

// parseMacro reads the macro at the start of text, and returns its length.
func parseMacro(text string) (m macro, length int, err error) {
	if len(text) > 2 && text[2] == '[' && strings.ContainsAny(text[1:2], "tTmM") {
		return m, 0, errors.New("the macros %t and %m of Wapiti are not supported: their expressions are not Go's")
	}
	parts := macroSyntax.FindStringSubmatch(text)
	if parts == nil || macros[parts[1]] == nil || (parts[4] != "") != strings.HasSuffix(parts[1], "fix") {
		return m, 0, fmt.Errorf("%s is none of %%x[row,col], %%lower[row,col], %%shape[row,col], %%prefix[row,col,n] and %%suffix[row,col,n]", textio.Quote(text))
	}
	m.apply = macros[parts[1]]
	for k, field := range []*int{&m.row, &m.column, &m.length} {
		if parts[2+k] == "" {
			continue
		}
		if *field, err = strconv.Atoi(parts[2+k]); err != nil || *field > maxTemplateNumber || *field < -maxTemplateNumber {
			return m, 0, fmt.Errorf("a number in %s is beyond the limit of %d", textio.Quote(parts[0]), maxTemplateNumber)
		}
	}
	return m, len(parts[0]), nil
}

// String returns the template's text.
func (t *Template) String() string {
	if t == nil {
		return ""
	}
	return t.text
}

// columns returns the number of columns that an item needs.
func (t *Template) columns() int { return len(t.readers) }

// CheckColumns returns an error that gives the template's line if it reads a
// column past the given number, or the label's column, which may be −1.
func (t *Template) CheckColumns(columns, label int) error {
	if t == nil {
		return nil
	}
	for column, line := range t.readers {
		if line > 0 && column == label {
			return textio.Errorf(t.name, line, "%w", invalid("template: column %d is the label", column))
		} else if line > 0 && column >= columns {
			return textio.Errorf(t.name, line, "%w", invalid("template: there is no column %d; the data's are 0 to %d", column, columns-1))
		}
	}
	return nil
}

// expand appends the pattern's attribute for item t.
func (p *pattern) expand(dst []byte, items []Item, t int) []byte {
	for k := range p.macros {
		m := &p.macros[k]
		dst = append(dst, m.before...)
		switch at := t + m.row; {
		case at < 0:
			dst = strconv.AppendInt(append(dst, "_B"...), int64(at), 10)
		case at >= len(items):
			dst = strconv.AppendInt(append(dst, "_B+"...), int64(at-len(items)+1), 10)
		default:
			dst = m.apply(dst, items[at].Columns[m.column], m.length)
		}
	}
	return append(dst, p.rest...)
}

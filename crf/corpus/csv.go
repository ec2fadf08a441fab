package corpus

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// csvSyntax reads a table with a header and a row for each token. One column names the token's sentence, in every row
// or only in the sentence's first. Without such a column, an empty row ends a sentence.
//
//	Sentence #,Word,Tag
//	Sentence: 1,Oslo,B-LOC
//	,sleeps,O
type csvSyntax struct {
	opts      *Options
	delimiter rune
	header    row
	names     []string

	// These are indices into names. The first three may be noColumn.
	document, sentence, label int
	columns                   []int // The item's columns, of which the word is the first.
}

func newCSVSyntax(opts *Options, s *sample) (syntax, error) {
	c := &csvSyntax{opts: opts, delimiter: ',', document: noColumn, sentence: noColumn, label: noColumn}
	if len(s.first(1)) == 0 {
		return c, nil
	}
	c.header = findHeader(s, opts.Delimiter)
	c.names, c.delimiter = splitHeader(c.header.text, opts.Delimiter)

	if err := c.findColumns(s); err != nil {
		return nil, s.errorAt(c.header, err)
	}
	return c, nil
}

// nameIn returns the name of a sentence or a document in one of a row's cells, or "". NA is how R leaves a cell empty.
func nameIn(cells []string, column int) string {
	if column == noColumn || cells[column] == "NA" {
		return ""
	}
	return textio.Trim(cells[column])
}

// splitCSV returns the trimmed cells of a row.
func splitCSV(text string, delimiter rune) ([]string, error) {
	if !strings.Contains(text, `"`) {
		return splitPlainly(text, delimiter), nil
	}
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = delimiter
	r.TrimLeadingSpace = delimiter != '\t'
	cells, err := r.Read()
	for k, cell := range cells {
		cells[k] = trimField(cell)
	}
	return cells, err
}

// splitPlainly is splitCSV for a row in which quotes mean nothing.
func splitPlainly(text string, delimiter rune) []string {
	cells := strings.Split(text, string(delimiter))
	for k, cell := range cells {
		cells[k] = trimField(cell)
	}
	return cells
}

// split returns the cells of a row, which must have one for each name.
//
// A table that was not written by a library for CSV has its tokens " and 5" as they are. So a row that is not right
// as CSV is split at every delimiter, if that is right and leaves no quote open.
func (c *csvSyntax) split(text string) ([]string, error) {
	cells, err := splitCSV(text, c.delimiter)
	if err == nil && len(cells) == len(c.names) {
		return cells, nil
	}

	plain := splitPlainly(text, c.delimiter)
	opensQuote := func(cell string) bool { return c.delimiter != '\t' && len(cell) > 1 && cell[0] == '"' }
	switch {
	case len(plain) == len(c.names) && !slices.ContainsFunc(plain, opensQuote):
		return plain, nil
	case err != nil:
		return nil, errors.New(`a quoted cell lacks its closing quote, or has a quote that is not doubled`)
	default:
		return nil, fmt.Errorf("the row has %d cells, and the header has %d", len(cells), len(c.names))
	}
}

// completeRow returns the row that starts with a line. While a quoted cell is open, it takes more lines from next.
func (c *csvSyntax) completeRow(text string, next func() (string, int, bool)) string {
	const mostLines = 100
	for range mostLines {
		if strings.Count(text, `"`)%2 == 0 || len(text) > textio.MaxLine {
			break
		}
		if _, err := c.split(text); err == nil {
			break
		}
		more, _, found := next()
		if !found {
			break
		}
		text += "\n" + more
	}
	return text
}

func (c *csvSyntax) roleOf(l line, _ bool) role {
	isEmpty := strings.Trim(l.text, " \t"+string(c.delimiter)) == ""
	switch {
	case isEmpty && c.sentence == noColumn:
		return roleBlank
	case isEmpty:
		return roleSpacing
	case l.number < c.header.number:
		return roleComment
	case l.text == c.header.text: // It comes again where two files were joined.
		return roleHeader
	default:
		return roleItem
	}
}

// A place is the cells of a row that name its document and its sentence. Either may be empty.
type place struct {
	document, sentence string
}

// isNewAfter reports whether a row starts a sequence, which it does if it has a name that the row above lacks.
func (p place) isNewAfter(above place) bool {
	isNew := func(name, above string) bool { return name != "" && name != above }
	return isNew(p.sentence, above.sentence) || isNew(p.document, above.document)
}

// placeOf returns the place of an item's row.
func (c *csvSyntax) placeOf(text string) place {
	if c.sentence == noColumn && c.document == noColumn {
		return place{}
	}
	cells, err := c.split(text)
	if err != nil {
		return place{} // The error comes again when the row is parsed.
	}
	return place{document: nameIn(cells, c.document), sentence: nameIn(cells, c.sentence)}
}

func (c *csvSyntax) parse(text string, seq *crf.Sequence) error {
	cells, err := c.split(text)
	if err != nil {
		return err
	}

	if word := cells[c.columns[0]]; strings.HasPrefix(word, "['") && strings.HasSuffix(word, "']") {
		return fmt.Errorf("%s is a list, not one token; save such data as JSON lines", textio.Quote(word))
	}

	item := crf.Item{Columns: make([]string, len(c.columns))}
	for k, column := range c.columns {
		item.Columns[k] = cells[column]
	}
	var label string
	if c.label != noColumn {
		label = textio.Trim(cells[c.label])
	}
	return addItem(seq, item, label, c.opts)
}

func (c *csvSyntax) appendTagged(dst []byte, l line, columns [][]string, item int) ([]byte, error) {
	cells := []string{""} // This gives the delimiter that follows the row's own cells.
	if l.role == roleHeader {
		cells = append(cells, namesToAdd(len(columns), c.names)...)
	} else {
		for _, column := range columns {
			cells = append(cells, column[item])
		}
	}

	row := bytes.NewBuffer(append(dst, l.text...))
	w := csv.NewWriter(row)
	w.Comma = c.delimiter
	err := w.WriteAll([][]string{cells})
	return bytes.TrimSuffix(row.Bytes(), []byte("\n")), err
}

func (c *csvSyntax) describe() description {
	d := description{format: "CSV", comment: "title row"}
	if c.columns == nil {
		return d
	}

	sentences := "sentences between empty rows"
	if c.sentence != noColumn {
		sentences = "the sentence in " + textio.Quote(c.names[c.sentence])
	}
	if c.document != noColumn {
		sentences += " within " + textio.Quote(c.names[c.document])
	}
	var label string
	if c.label != noColumn {
		label = c.names[c.label]
	}
	d.details = []string{sentences, "the word in " + textio.Quote(c.names[c.columns[0]]), describeLabel(label)}
	return d
}

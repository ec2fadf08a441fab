package corpus

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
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

// mostTitleRows is how many rows may stand above the header.
const mostTitleRows = 5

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

// findHeader returns the first row that is known for a header, or else the first of all.
func findHeader(s *sample, delimiter rune) row {
	for count := 1; count <= 1+mostTitleRows && len(s.first(count)) == count; count++ {
		if r := s.first(count)[count-1]; isCSVHeader(r.text, delimiter) {
			return r
		}
	}
	return s.first(1)[0]
}

// isCSVHeader reports whether a row names a column of words, and one of sentences or of labels.
func isCSVHeader(text string, delimiter rune) bool {
	names, _ := splitHeader(text, delimiter)
	has := func(usual ...[]*regexp.Regexp) bool { return firstUsual(names, slices.Concat(usual...)) != noColumn }
	return has(wordNames) && has(sentenceNames, documentNames, labelNames, partOfSpeechNames)
}

// splitHeader splits a header at the given delimiter, or if that is 0 at the one that gives the most names.
func splitHeader(text string, given rune) (names []string, delimiter rune) {
	for _, candidate := range ",;\t" {
		if given != 0 && candidate != given {
			continue
		}
		if cells, _ := splitCSV(text, candidate); delimiter == 0 || len(cells) > len(names) {
			names, delimiter = cells, candidate
		}
	}
	return names, delimiter
}

// findColumns finds which column is which.
func (c *csvSyntax) findColumns(s *sample) error {
	word := firstUsual(c.names, wordNames)
	if word == noColumn {
		return errors.New(`the header has no column of words, such as "word" or "token"`)
	}
	c.document = firstUsual(c.names, documentNames)
	c.sentence = firstUsual(c.names, sentenceNames)

	var others []int
	for k, name := range c.names {
		isIndex := name == "" || name == "Unnamed: 0" // pandas and R write the numbers of the rows so.
		if k != word && k != c.document && k != c.sentence && !isIndex {
			others = append(others, k)
		}
	}

	var err error
	c.label, err = findLabel(c.names, others, c.opts)
	if err != nil {
		return err
	}
	if c.label == word {
		return errors.New("the column of words cannot be the label")
	}
	others = slices.DeleteFunc(others, func(k int) bool { return k == c.label })

	isUnplaced := c.sentence == noColumn && c.document == noColumn
	if isUnplaced && len(others) > 0 && others[0] < word && c.groupsRows(others[0], s) {
		c.sentence, others = others[0], others[1:]
	}
	c.columns = append([]int{word}, others...)
	return checkNamedColumns(len(c.columns), c.opts)
}

// groupsRows reports whether a column could name the sentences, whatever its own name. Most of its first cells are
// then empty or the same as the one above, and none comes back after another.
func (c *csvSyntax) groupsRows(column int, s *sample) bool {
	const mostRows = 200
	var cells []string
	for _, r := range s.first(mostRows) {
		if row, err := c.split(r.text); err == nil && r.number > c.header.number {
			cells = append(cells, nameIn(row, column))
		}
	}
	runs := slices.Compact(slices.DeleteFunc(slices.Clone(cells), isBlank))
	return len(runs) > 0 && 2*len(runs) <= len(cells) && len(distinct(runs)) == len(runs)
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

// placeOf returns the place of an item's row, or nil if it has none.
func (c *csvSyntax) placeOf(text string) *place {
	cells, err := c.split(text)
	if err != nil {
		return nil // The error comes again when the row is parsed.
	}
	return &place{document: nameIn(cells, c.document), sentence: nameIn(cells, c.sentence)}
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

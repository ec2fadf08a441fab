package input

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// A table reads CSV as people and spreadsheets write it: with any delimiter, empty rows, spaces around cells, and a
// title above the header.
type table struct {
	name string
	opts Options
	feed *feed
	csv  *csv.Reader
	// delimiter is a space for runs of spaces.
	delimiter rune

	// ahead holds the rows that were read to work out the layout, and that eachRow has not yet passed on.
	ahead []row
	// titleRows counts the rows that were skipped at the top, and emptyRows those of only delimiters among the data.
	titleRows, emptyRows int
	// header has no cells if the table has no header.
	header row
	// width is the number of columns.
	width int
	marks decimalMarks

	hasWarnedOfLineBreak bool
}

// openTable works out the layout of a table, and leaves it at its first row of data, of which there is at least one.
// knownNames are names of columns, in lower case, that mark a row as the header.
func openTable(r io.Reader, name string, opts Options, knownNames ...string) (*table, error) {
	lines := &feed{lines: textio.NewLines(r, name)}
	sample, err := lines.sample()
	if err != nil {
		return nil, err
	}

	delimiter := cmp.Or(opts.Delimiter, findDelimiter(sample, knownNames))
	if !strings.ContainsRune(",;\t ", delimiter) {
		return nil, fmt.Errorf("the delimiter %q is none of comma, semicolon, tab and space", delimiter)
	}
	t := &table{
		name:      name,
		opts:      opts,
		feed:      lines,
		delimiter: delimiter,
		csv:       newCSVReader(lines, delimiter),
		marks:     decimalMarks{commaIsDecimal: opts.DecimalComma || delimiter == ';'},
	}

	if err := t.readAhead(max(1, len(sample))); err != nil {
		return nil, err
	}
	t.nameRowNames(sample)
	if err := t.findHeader(knownNames); err != nil {
		return nil, err
	}
	if len(t.ahead) == 0 {
		return nil, textio.Errorf(name, 0, "the file has no rows of data")
	}
	return t, nil
}

func newCSVReader(lines *feed, delimiter rune) *csv.Reader {
	if delimiter == ' ' {
		lines.spacesToTabs = true
		delimiter = '\t'
	}

	r := csv.NewReader(lines)
	r.Comma = delimiter
	r.LazyQuotes = true
	// A title has fewer cells than the rows below it, so eachRow checks the numbers of cells instead.
	r.FieldsPerRecord = -1
	// Trimming would also take the tab that follows an empty cell.
	r.TrimLeadingSpace = delimiter != '\t'
	return r
}

// readAhead reads until t.ahead has count rows, or the file ends.
func (t *table) readAhead(count int) error {
	for len(t.ahead) < count {
		r, err := t.readRow()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		t.ahead = append(t.ahead, r)
	}
	return nil
}

// readRow returns the file's next row that is not empty, or io.EOF.
func (t *table) readRow() (row, error) {
	emptyRows := 0
	for {
		cells, err := t.csv.Read()
		if err != nil {
			return row{}, err
		}
		line, _ := t.csv.FieldPos(0)
		r := row{cells: cells, line: line, emptyRowsBefore: emptyRows}

		hasOpenQuote := t.feed.endRow()
		for k, cell := range cells {
			if hasOpenQuote && strings.Contains(cell, "\n") {
				return row{}, t.errorf(r, "a quoted cell runs past the end of the line; is its closing quote missing?")
			}
			cells[k] = textio.Trim(cell)
		}
		if r.width() > 0 {
			return r, nil
		}
		if len(cells) > 1 {
			emptyRows++
		}
	}
}

// nextRow returns the next row of data, or io.EOF.
func (t *table) nextRow() (row, error) {
	if len(t.ahead) == 0 {
		return t.readRow()
	}
	r := t.ahead[0]
	t.ahead = t.ahead[1:]
	return r, nil
}

// eachRow calls use with each row of data, and stops at the first error. Every row has a cell for each column.
func (t *table) eachRow(use func(row) error) error {
	for {
		r, err := t.nextRow()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}

		// Only empty cells may lie beyond the last column.
		cells := max(r.width(), min(len(r.cells), t.width))
		if cells != t.width {
			return t.errorf(r, "the rows are ragged: this one has %d cells, and the table has %d columns",
				cells, t.width)
		}
		r.cells = r.cells[:t.width]

		// A row of numbers may equal a header of numbers by chance.
		if slices.Equal(r.cells, t.header.cells) && isWord(r.cells[t.width-1]) {
			return t.errorf(r, "the header comes again; give files that were joined one by one")
		}

		t.emptyRows += r.emptyRowsBefore
		if err := use(r); err != nil {
			return err
		}
	}
}

// column returns the index of the column with the given name, in any case, or −1.
func (t *table) column(name string) int {
	return slices.IndexFunc(t.header.cells, func(cell string) bool { return strings.EqualFold(cell, name) })
}

// columnUnlessIgnored is like column, but also returns −1 for a column that the options leave out.
func (t *table) columnUnlessIgnored(name string) int {
	k := t.column(name)
	if k >= 0 && t.opts.ignores(t.header.cells[k]) {
		return -1
	}
	return k
}

// describeColumn returns the words for column k in a message.
func (t *table) describeColumn(k int) string {
	if t.hasHeader() && t.header.cells[k] != "" {
		return "the column " + textio.Quote(t.header.cells[k])
	}
	return fmt.Sprintf("column %d", k+1)
}

// errorf returns an error at the line of row r.
func (t *table) errorf(r row, format string, args ...any) error {
	return textio.Errorf(t.name, r.line, format, args...)
}

func (t *table) emptyCellError(r row, k int) error {
	return t.errorf(r, "%s is empty", t.describeColumn(k))
}

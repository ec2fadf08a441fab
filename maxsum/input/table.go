package input

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// A Header says whether the first row of a table names its columns.
type Header int

const (
	// DetectHeader takes a row of words as a header, and one of numbers as data.
	DetectHeader Header = iota
	// WithHeader takes the first row below any title as the header.
	WithHeader
	// NoHeader takes it as data.
	NoHeader
)

// Options settle what a file leaves open. The zero value finds all of it
// from the file, or fails with one of this package's errors.
type Options struct {
	// Delimiter is a comma, a semicolon, a tab, or a space for runs of spaces.
	Delimiter rune
	// DecimalComma reads 1,234 as a fraction. With semicolons that is the default.
	DecimalComma bool
	Header       Header
	// Transpose reads dissimilarities that have a row for each state.
	Transpose bool
	// Ignore, if not nil, is asked by name of each column of recordings or a matrix.
	Ignore func(column string) bool
	// CheckSize, if not nil, is given the size of a matrix or a recording as soon
	// as a header tells it, or else again and again as it grows. Its error ends the
	// reading. [ReadProblem] gives it steps and states, so it can be the method of
	// that name of [github.com/trellis/trellis/maxsum.Options].
	CheckSize func(rows, columns int) error
}

// The errors for files that could be read in two ways wrap these.
var (
	ErrAmbiguousDelimiter = errors.New("the delimiter is not certain")
	ErrAmbiguousDecimal   = errors.New("the decimal mark is not certain")
	ErrAmbiguousHeader    = errors.New("the first row could be a header or data")
	// ErrTextColumn is for text where a feature's number was due.
	ErrTextColumn = errors.New("a feature must be a number")
)

// A FileError is a fault at a place in a file. Its fields are File, Line (from 1,
// or 0 for the file as a whole) and Err, the cause.
type FileError = textio.Error

const lookAhead = 64 // rows

type row struct {
	cells []string
	line  int
}

// A table reads CSV as people and spreadsheets write it: with any delimiter,
// empty rows, spaces around cells, and a title above the header.
type table struct {
	name   string
	opts   Options
	csv    *csv.Reader
	ahead  []row
	header row // without cells if there is none
	width  int
	marks  decimalMarks
}

// feed gives encoding/csv the lines of a file: first those read ahead.
type feed struct {
	lines   *textio.Lines
	ahead   []string
	spaced  bool // runs of spaces become tabs
	pending []byte
}

func (f *feed) Read(p []byte) (int, error) {
	if len(f.pending) == 0 {
		var line string
		switch {
		case len(f.ahead) > 0:
			line, f.ahead = f.ahead[0], f.ahead[1:]
		case f.lines.Next():
			line = f.lines.Text()
		default:
			return 0, cmp.Or(f.lines.Err(), io.EOF)
		}
		if f.spaced {
			line = strings.Join(strings.Fields(line), "\t")
		}
		if line == `""` { // as pandas writes a missing value in a lone column
			line = "NaN"
		} else if strings.Contains(line, `"`) {
			line = quotedCell.ReplaceAllString(line, "$1$2")
		}
		f.pending = []byte(line + "\n")
	}
	n := copy(p, f.pending)
	f.pending = f.pending[n:]
	return n, nil
}

// openTable reads up to the first row of data. A row that holds one of the
// known names is the header, whatever else it holds.
func openTable(r io.Reader, name string, opts Options, known ...string) (*table, error) {
	f := &feed{lines: textio.NewLines(r, name)}
	var sample []string
	for size := 0; len(sample) < lookAhead && size < textio.MaxLine && f.lines.Next(); {
		line := f.lines.Text()
		if len(sample) == 0 {
			line = strings.TrimPrefix(line, "# ") // as NumPy writes a header
		}
		if f.ahead, size = append(f.ahead, line), size+len(line)+16; strings.Trim(line, " \t,;") != "" {
			sample = append(sample, line)
		}
	}
	if err := f.lines.Err(); err != nil {
		return nil, err
	}
	t := &table{name: name, opts: opts, csv: csv.NewReader(f)}
	t.csv.Comma = cmp.Or(opts.Delimiter, findDelimiter(sample))
	if !strings.ContainsRune(",;\t ", t.csv.Comma) {
		return nil, fmt.Errorf("the delimiter %q is none of comma, semicolon, tab and space", t.csv.Comma)
	}
	if f.spaced = t.csv.Comma == ' '; f.spaced {
		t.csv.Comma = '\t'
	}
	t.marks.commaIsDecimal = opts.DecimalComma || t.csv.Comma == ';'
	t.csv.FieldsPerRecord, t.csv.LazyQuotes, t.csv.TrimLeadingSpace = -1, true, t.csv.Comma != '\t'
	for len(t.ahead) < max(1, len(sample)) {
		r, err := t.read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		t.ahead = append(t.ahead, r)
	}
	if err := t.findHeader(known); err != nil {
		return nil, err
	}
	if len(t.ahead) == 0 {
		return nil, textio.Errorf(name, 0, "the file has no rows of data")
	}
	return t, nil
}

// quotedCell matches one with the spaces after it, which encoding/csv would
// take as part of it.
var quotedCell = regexp.MustCompile(`((?:"[^"]*")+)(?: *([,;\t]|$))?`)

// findDelimiter returns the one that splits the most lines alike.
func findDelimiter(lines []string) rune {
	best, most := ',', 0
	for _, delimiter := range "\t;," {
		alike := map[int]int{}
		for _, line := range lines {
			if n := strings.Count(quotedCell.ReplaceAllString(line, "$2"), string(delimiter)); n > 0 {
				if alike[n]++; alike[n] > most && 2*alike[n] >= len(lines) {
					best, most = delimiter, alike[n]
				}
			}
		}
		// Commas beside another delimiter on every line are decimal marks.
		if most > 0 && most >= len(lines)-3 {
			break
		}
	}
	if most == 0 && len(lines) > 0 {
		last := lines[len(lines)-1]
		if at := strings.IndexAny(last, "\t;"); at >= 0 {
			return rune(last[at])
		} else if fields := strings.Fields(last); len(fields) > 1 && (!isWord(fields[len(fields)-1]) || len(fields) == len(strings.Fields(lines[0]))) {
			return ' '
		}
	}
	return best
}

// read returns the next row that is not empty.
func (t *table) read() (row, error) {
	for {
		cells, err := t.csv.Read()
		if err != nil {
			return row{}, err
		}
		r := row{cells: cells}
		r.line, _ = t.csv.FieldPos(0)
		for k, cell := range cells {
			if cells[k] = textio.Trim(cell); strings.Contains(cell, "\n") {
				return r, t.errorf(r, "a quoted cell runs past the end of the line; is its closing quote missing?")
			}
		}
		if r.filled() > 0 {
			return r, nil
		}
	}
}

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// used returns the number of cells up to the last that is not empty.
func (r row) used() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (t *table) errorf(r row, format string, args ...any) error {
	return textio.Errorf(t.name, r.line, format, args...)
}

// each gives use the rows of data, all of the table's width.
func (t *table) each(use func(row) error) error {
	for {
		var r row
		var err error
		if len(t.ahead) > 0 {
			r, t.ahead = t.ahead[0], t.ahead[1:]
		} else if r, err = t.read(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if len(r.cells) < t.width || r.used() > t.width {
			return t.errorf(r, "the rows are ragged: this one has %d cells, and the table has %d columns", max(r.used(), min(len(r.cells), t.width)), t.width)
		}
		if r.cells = r.cells[:t.width]; slices.Equal(r.cells, t.header.cells) && isWord(r.cells[t.width-1]) {
			return t.errorf(r, "the header comes again; give files that were joined one by one")
		}
		if err := use(r); err != nil {
			return err
		}
	}
}

// column returns the index of the column with the given name in any case, or −1.
func (t *table) column(name string) int {
	return slices.IndexFunc(t.header.cells, func(cell string) bool { return strings.EqualFold(cell, name) })
}

// describe names column k in a message.
func (t *table) describe(k int) string {
	if k < len(t.header.cells) && t.header.cells[k] != "" {
		return "the column " + textio.Quote(t.header.cells[k])
	}
	return fmt.Sprintf("column %d", k+1)
}

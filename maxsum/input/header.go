package input

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// findHeader removes any title and any header from the rows read ahead. It sets the table's header and width.
func (t *table) findHeader(knownNames []string) error {
	if len(t.ahead) == 0 {
		return nil
	}
	top, hasKnownName := findTopRow(t.ahead, knownNames)
	t.titleRows = top
	t.ahead = t.ahead[top:]
	first := t.ahead[0]
	t.width = first.width()

	isHeader := t.opts.Header == WithHeader
	if t.opts.Header == DetectHeader {
		var err error
		isHeader, err = t.detectHeader(hasKnownName)
		if err != nil {
			return err
		}
	}
	if isHeader {
		t.header = row{cells: first.cells[:t.width], line: first.line}
		t.ahead = t.ahead[1:]
		return t.checkNamesDiffer()
	}

	// Empty cells at the end of the first row are missing numbers, and not padding, if later rows fill those columns.
	for _, r := range t.ahead[1:] {
		t.width = max(t.width, min(len(first.cells), r.width()))
	}

	// The lines "x", "1,5" and "2,5" could be a title and two columns, or a header and one column.
	hasTitle := top > 0
	guessedComma := t.opts.Delimiter == 0 && t.delimiter == ','
	if hasTitle && guessedComma && t.width == 2 && !haveDecimalMark(t.ahead) {
		return t.errorf(first, "%w: this could be two columns under a title, or one with decimal commas",
			ErrAmbiguousDelimiter)
	}
	return nil
}

// findTopRow returns the index of the first row below any title.
//
// That is the first row that has one of the known names and fills more than half of the columns. If no row does,
// hasKnownName is false, and the top row is the first that doesn't look like a title.
func findTopRow(rows []row, knownNames []string) (top int, hasKnownName bool) {
	width := usualWidth(rows)
	for k, r := range rows {
		if 2*r.filled() > width && r.hasAny(knownNames) {
			return k, true
		}
	}

	for top+1 < len(rows) && isTitle(rows[top], rows[top+1], width) {
		top++
	}
	return top, false
}

// usualWidth returns the commonest width of the rows. A tie goes to the width that comes first, unless that is a
// single cell, which may be a title.
func usualWidth(rows []row) int {
	rowsByWidth := map[int]int{}
	for _, r := range rows {
		rowsByWidth[r.width()]++
	}

	usual := 0
	for _, r := range rows {
		count := rowsByWidth[r.width()]
		best := rowsByWidth[usual]
		if count > best || count == best && usual <= 1 {
			usual = r.width()
		}
	}
	return usual
}

// isTitle reports whether r is a line of a title, given the next row and the usual width of the table's rows.
func isTitle(r, next row, width int) bool {
	if !isWord(r.cells[0]) || isShortRow(r, next) {
		return false
	}
	if 2*r.width() <= width {
		return true
	}

	// A title with commas in it, such as "Costs, May 2026", may be as wide as the table. Such a title must have a whole
	// row of words below it. So has a header above a row of units, but a header reads as names and not as prose.
	nextIsHeader := next.width() == width && next.words() == width && !next.isAllMissing()
	endsInWord := isWord(r.cells[r.width()-1])
	hasSpace := slices.ContainsFunc(r.cells, func(cell string) bool { return strings.Contains(cell, " ") })
	readsAsNames := r.width() == width && width > 1 && endsInWord && !hasSpace
	return nextIsHeader && !readsAsNames
}

// isShortRow reports whether r is a row of data like the next, only with cells missing, as "s0,5,," is above
// "s1,5,9,9". Both have a name and then numbers, and r has the delimiters of a whole row or a name like the next.
func isShortRow(r, next row) bool {
	isNamedData := func(r row) bool { return isWord(r.cells[0]) && r.words() == 1 && r.filled() > 1 }
	return isNamedData(r) && isNamedData(next) && (len(r.cells) == len(next.cells) || stemOf(r) == stemOf(next))
}

// stemOf returns a row's name without the number at its end.
func stemOf(r row) string { return strings.TrimRight(r.cells[0], "0123456789") }

// detectHeader reports whether the first of the rows read ahead is a header. It returns an error if that is in doubt.
func (t *table) detectHeader(hasKnownName bool) (bool, error) {
	first := t.ahead[0]
	below := t.ahead[1:]
	cells := first.cells[:first.width()]
	words := first.words()

	switch {
	case hasKnownName, words == first.filled():
		return true, nil
	case cells[0] == "" && countFromZero(cells[1:]):
		// This is ",0,1,2", which pandas writes for an index and columns without names.
		return true, nil
	case words == 1 && isHeading(cells[0]) && len(cells) > 2 && countUpwards(cells[1:]):
		// This is "name,0,1,2", which has the heading of the rows' names and the numbers of the columns.
		return true, nil
	case words == 1 && len(below) > 0 && allStartWithName(t.ahead):
		// The one word is the row's name, as in "s0,1,2".
		if len(cells) > 2 && countUpwards(cells[1:]) && stemOf(first) != stemOf(below[0]) {
			t.opts.warn(t.errorf(first, "%w: it is read as data, and it counts the columns", ErrAmbiguousHeader))
		}
		return false, nil
	case len(cells) > 1 && countFromZero(cells) && !mayBeCountingData(len(cells), below):
		return false, t.errorf(first, "%w: it counts 0, 1, …, as pandas names columns", ErrAmbiguousHeader)
	case words > 0:
		return false, t.errorf(first, "%w: it has both words and numbers", ErrAmbiguousHeader)
	default:
		return false, nil
	}
}

// isHeading reports whether a cell has a usual name of a column that names or counts the rows. One letter is more
// likely the name of a row.
func isHeading(cell string) bool {
	return len(cell) > 1 && (counterName.MatchString(cell) || rowsName.MatchString(cell))
}

// countFromZero reports whether the cells are 0, 1, 2 and so on.
func countFromZero(cells []string) bool { return countFrom(0, cells) }

// countUpwards reports whether the cells count from 0 or from 1.
func countUpwards(cells []string) bool { return countFrom(0, cells) || countFrom(1, cells) }

func countFrom(first int, cells []string) bool {
	for k, cell := range cells {
		if cell != strconv.Itoa(first+k) {
			return false
		}
	}
	return true
}

// mayBeCountingData reports whether a first row of 0, 1, … is likely to be data, given its width and the rows below
// it. It is likely in a table of whole numbers that has two columns or is square, such as a table of distances.
func mayBeCountingData(width int, below []row) bool {
	square := width == len(below)+1
	return !haveDecimalMark(below) && (width == 2 || square)
}

// checkNamesDiffer returns an error if two columns have the same name, in any case. Several may have no name.
func (t *table) checkNamesDiffer() error {
	seen := map[string]bool{}
	for _, name := range t.header.cells {
		lower := strings.ToLower(name)
		if name != "" && seen[lower] {
			return t.errorf(t.header, "two columns have the name %s", textio.Quote(name))
		}
		seen[lower] = true
	}
	return nil
}

func (t *table) hasHeader() bool { return t.header.cells != nil }

// hasIndexColumn reports whether the first column holds the names or numbers of the rows, as pandas and R write them.
func (t *table) hasIndexColumn() bool {
	if len(t.header.cells) <= 1 {
		return false
	}

	// The column has no name, until pandas reads the file and writes it again.
	name := t.header.cells[0]
	return name == "" || name == "Unnamed: 0"
}

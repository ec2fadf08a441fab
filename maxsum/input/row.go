package input

import (
	"slices"
	"strings"
)

// A row is one line of a table, with the spaces around its cells removed. At least one cell is not empty.
type row struct {
	cells []string
	line  int
	// emptyRowsBefore counts the rows of nothing but delimiters that were skipped just before this one.
	emptyRowsBefore int
}

// filled returns the number of cells that are not empty.
func (r row) filled() int {
	n := 0
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// width returns the number of cells up to the last that is not empty. Spreadsheets pad short rows with empty cells.
func (r row) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// words returns the number of cells that are neither empty nor numbers.
func (r row) words() int {
	n := 0
	for _, cell := range r.cells {
		if isWord(cell) {
			n++
		}
	}
	return n
}

// hasAny reports whether some cell, in lower case, is one of the names.
func (r row) hasAny(names []string) bool {
	for _, cell := range r.cells {
		if slices.Contains(names, strings.ToLower(cell)) {
			return true
		}
	}
	return false
}

// haveDecimalMark reports whether any cell of the rows holds a point or a comma.
func haveDecimalMark(rows []row) bool {
	for _, r := range rows {
		for _, cell := range r.cells {
			if strings.ContainsAny(cell, ".,") {
				return true
			}
		}
	}
	return false
}

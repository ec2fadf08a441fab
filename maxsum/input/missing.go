package input

import (
	"slices"
	"strings"
)

// missingMarks are the ways in which programs write a missing value in a cell, besides NaN in any case.
var missingMarks = []string{"", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "None"}

func isMissing(cell string) bool {
	return slices.Contains(missingMarks, cell) || strings.EqualFold(cell, "NaN")
}

// isAllMissing reports whether a row holds nothing but missing values.
func (r row) isAllMissing() bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool { return !isMissing(cell) })
}

// isDoubleSpaced reports whether an empty line lies between each of some rows and the next.
func isDoubleSpaced(rows []row) bool {
	const fewestRows = 3
	for k := 1; k < len(rows); k++ {
		if rows[k].line == rows[k-1].line+1 {
			return false
		}
	}
	return len(rows) >= fewestRows
}

// A gapCounter finds the frames of a table in which every cell is empty. The table itself skips those rows.
//
// With several columns, such a row has its delimiters, and an empty line is only spacing. With one column the two look
// alike, so an empty line between two values is a frame too, unless there is one between all the first values.
type gapCounter struct {
	countsLines bool
	// lastLine is that of the latest row, or 0 before the first.
	lastLine int
}

func newGapCounter(t *table) *gapCounter {
	return &gapCounter{countsLines: t.width == 1 && !isDoubleSpaced(t.ahead)}
}

// before returns the number of empty frames between the latest row and r, which becomes the latest.
func (g *gapCounter) before(r row) int {
	gaps := r.emptyRowsBefore
	if g.countsLines && g.lastLine > 0 {
		gaps = r.line - g.lastLine - 1
	}
	g.lastLine = r.line
	return gaps
}

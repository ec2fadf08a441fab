package input

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/trellis/trellis/internal/textio"
)

// These are the parts of counterName: what is counted, and a word that may follow it.
const (
	counted  = `(step|time|timestamp|elapsed|frame|sample|row|index|idx|id|state|from|second|sec)`
	counting = `(id|idx|index|no|nr|num|number|stamp|#|s|ms|sec)`
)

var (
	// counterName matches the usual names of a column that counts the rows or the time, such as "time (s)" and
	// "frame_id".
	counterName = regexp.MustCompile(`(?i)^(t|` + counted + `s?([ _.-]?` + counting + `)?)( *[(\[].*[)\]])?$`)
	// rowsName matches the other usual names of a column that names the rows.
	rowsName = regexp.MustCompile(`(?i)^(names?|item|key|from\W?to)$`)
	// totalName matches the name that a spreadsheet gives to a row or a column that sums up the others.
	totalName = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum|mean|average|all):?$`)
)

// firstColumnNamesRows reports whether the first of several columns of a matrix holds the names or numbers of the
// rows. It does if it is the index that pandas or R writes, if it holds only names, or if it rises under a heading such
// as "step" or "time", or with zeros before its numbers.
func (t *table) firstColumnNamesRows() bool {
	if t.width <= 1 {
		return false
	}
	if t.hasIndexColumn() || allStartWithName(t.ahead) {
		return true
	}

	isCounter := t.hasHeader() && counterName.MatchString(t.header.cells[0])
	isPadded := slices.ContainsFunc(t.ahead, func(r row) bool { return zeroPadded.MatchString(r.cells[0]) })
	return (isCounter || isPadded) && alwaysRises(t.ahead)
}

// zeroPadded matches a number such as 001.
var zeroPadded = regexp.MustCompile(`^0\d+$`)

// allStartWithName reports whether every row starts with a word. A column that has nothing but marks of missing
// values, such as NA or ?, holds no names.
func allStartWithName(rows []row) bool {
	startsOtherwise := func(r row) bool { return !isWord(r.cells[0]) }
	hasName := func(r row) bool {
		isLetterOrDigit := func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
		return !isMissing(r.cells[0]) && strings.ContainsFunc(r.cells[0], isLetterOrDigit)
	}
	return !slices.ContainsFunc(rows, startsOtherwise) && slices.ContainsFunc(rows, hasName)
}

// alwaysRises reports whether there are at least three rows, and their first cell is a number that always rises.
func alwaysRises(rows []row) bool {
	const fewestRows = 3
	previous := math.Inf(-1)
	for _, r := range rows {
		x, isNumber := parseNumber(r.cells[0])
		if rose := isNumber && x > previous && !math.IsInf(x, 1); !rose {
			return false
		}
		previous = x
	}
	return len(rows) >= fewestRows
}

// warnOfFirstColumn warns if the first column of a matrix is read as numbers, and yet looks like a counter: by its
// heading, or because it always rises. In a table of distances, which is square, rising is no sign.
func (t *table) warnOfFirstColumn() {
	const enoughToTell = 4
	isNamedSo := t.hasHeader() && counterName.MatchString(t.header.cells[0])
	rises := len(t.ahead) >= enoughToTell && len(t.ahead) != t.width && alwaysRises(t.ahead)
	switch {
	case t.width <= 1 || !isNamedSo && !rises:
	case t.hasHeader():
		t.opts.warn(t.errorf(t.header, "%s is read as numbers, but %w", t.describeColumn(0), ErrTimeColumn))
	default:
		t.opts.warn(t.errorf(t.ahead[0], `the first column rises; if it counts the rows, give it the heading "row"`))
	}
}

// warnOfTotal warns if the name of a row or a column, which is in row r, is that of a total.
func (t *table) warnOfTotal(r row, kind, name string) {
	if totalName.MatchString(name) {
		t.opts.warn(t.errorf(r, "the %s %s is read like the others; if it sums them up, leave it out",
			kind, textio.Quote(name)))
	}
}

// nameRowNames completes the header of a table that R wrote, which has no cell above the names of the rows. Those are
// in quotes, or count from 1. lines are the file's first lines.
func (t *table) nameRowNames(lines []string) {
	if len(t.ahead) < 2 || t.opts.Header == NoHeader {
		return
	}
	header, below := &t.ahead[0], t.ahead[1:]
	isOneWider := !slices.ContainsFunc(below, func(r row) bool { return len(r.cells) != len(header.cells)+1 })
	areQuoted := !slices.ContainsFunc(lines, func(line string) bool { return !strings.HasPrefix(line, `"`) })
	var names []string
	for _, r := range below {
		names = append(names, r.cells[0])
	}
	areNumbered := len(header.cells) > 1 && len(names) > 2 && countFrom(1, names)

	if isOneWider && header.words() == len(header.cells) && (areQuoted || areNumbered) {
		header.cells = slices.Insert(header.cells, 0, "")
	}
}

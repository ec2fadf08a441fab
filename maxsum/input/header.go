package input

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// findHeader drops any title from the rows read ahead, takes the header out of
// them, and sets the width.
func (t *table) findHeader(known []string) error {
	if len(t.ahead) == 0 {
		return nil
	}
	// The commonest width, or of those the first.
	counts := map[int]int{}
	for _, r := range t.ahead {
		counts[r.used()]++
	}
	for _, r := range t.ahead {
		if counts[r.used()] > counts[t.width] || t.width <= 1 && counts[r.used()] == counts[t.width] {
			t.width = r.used()
		}
	}
	first := slices.IndexFunc(t.ahead, func(r row) bool {
		return 2*r.filled() > t.width && slices.ContainsFunc(r.cells, func(cell string) bool { return slices.Contains(known, strings.ToLower(cell)) })
	})
	named := first >= 0
	if !named {
		for first = 0; first < len(t.ahead)-1 && t.isTitle(t.ahead[first], t.ahead[first+1]); {
			first++
		}
	}
	top, below := t.ahead[first], t.ahead[first+1:]
	hasHeader, err := t.isHeader(top, below, named)
	if err != nil {
		return err
	}
	if t.ahead, t.width = t.ahead[first:], top.used(); hasHeader {
		t.header, t.ahead = row{top.cells[:t.width], top.line}, below
		return t.checkNames()
	}
	for _, r := range below { // the first row's last cell may be the faulty one
		t.width = max(t.width, min(len(top.cells), r.used()))
	}
	if first > 0 && t.width == 2 && t.csv.Comma == ',' && t.opts.Delimiter == 0 && allWhole(t.ahead) {
		return t.errorf(top, "%w: this could be two columns under a title, or one with decimal commas", ErrAmbiguousDelimiter)
	}
	return nil
}

func (t *table) isTitle(r, next row) bool {
	if !isWord(r.cells[0]) {
		return false
	}
	allWords := !slices.ContainsFunc(next.cells[:next.used()], func(cell string) bool { return !isWord(cell) })
	// A title may have commas in it, but a header above a row of units is no title.
	prose := r.used() != t.width || t.width == 1 || !isWord(r.cells[r.used()-1]) || strings.Contains(strings.Join(r.cells, ""), " ")
	return 2*r.used() <= t.width || prose && allWords && next.used() == t.width
}

func (t *table) isHeader(top row, below []row, named bool) (bool, error) {
	cells := top.cells[:top.used()]
	numbered := func(from int) bool {
		for k, cell := range cells[from:] {
			if cell != strconv.Itoa(k) {
				return false
			}
		}
		return true
	}
	words := 0
	for _, cell := range cells {
		if isWord(cell) {
			words++
		}
	}
	switch {
	case t.opts.Header != DetectHeader:
		return t.opts.Header == WithHeader, nil
	case named, words == top.filled(), cells[0] == "" && numbered(1):
		return true, nil
	case words == 1 && len(below) > 0 && namesRows(t.ahead[len(t.ahead)-len(below)-1:]):
		return false, nil
	// Whole numbers in a square, or in two columns, may well start 0, 1, ….
	case len(cells) > 1 && numbered(0) && (!allWhole(below) || len(cells) > 2 && len(cells) != len(below)+1):
		return false, t.errorf(top, "%w: it counts 0, 1, …, as pandas names columns", ErrAmbiguousHeader)
	case words > 0:
		return false, t.errorf(top, "%w: it has both words and numbers", ErrAmbiguousHeader)
	}
	return false, nil
}

// namesRows reports whether every row starts with a word.
func namesRows(rows []row) bool {
	return !slices.ContainsFunc(rows, func(r row) bool { return !isWord(r.cells[0]) })
}

// countsRows reports whether the rows start with consecutive numbers.
func countsRows(rows []row) bool {
	first, err := strconv.Atoi(rows[0].cells[0])
	for k, r := range rows {
		if r.cells[0] != strconv.Itoa(first+k) {
			return false
		}
	}
	return err == nil && len(rows) > 2
}

func allWhole(rows []row) bool {
	return !slices.ContainsFunc(rows, func(r row) bool {
		return slices.ContainsFunc(r.cells, func(cell string) bool { return strings.ContainsAny(cell, ".,") })
	})
}

func (t *table) checkNames() error {
	seen := map[string]bool{}
	for _, name := range t.header.cells {
		if seen[strings.ToLower(name)] {
			return t.errorf(t.header, "two columns have the name %s", textio.Quote(name))
		}
		seen[strings.ToLower(name)] = name != ""
	}
	return nil
}

// hasIndex reports whether the first column is the rows' own names or numbers,
// as pandas and R write them.
func (t *table) hasIndex() bool {
	return len(t.header.cells) > 1 && (t.header.cells[0] == "" || t.header.cells[0] == "Unnamed: 0")
}

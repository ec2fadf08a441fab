package input

import (
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// describe tells the caller how a file has been read, if it asked.
func (o Options) describe(name, how string) {
	if o.Describe != nil {
		o.Describe(name, how)
	}
}

// warn gives the caller a warning, if it asked.
func (o Options) warn(warning error) {
	if o.Warn != nil {
		o.Warn(warning)
	}
}

var delimiterNames = map[rune]string{',': "commas", ';': "semicolons", '\t': "tabs", ' ': "spaces"}

// describe says how the table has been read, given the indices of the columns that were.
func (t *table) describe(read ...int) {
	how := "CSV: split at " + delimiterNames[t.delimiter]
	if t.hasHeader() {
		how += ", with a header"
	} else {
		how += ", without a header"
	}
	if t.marks.seenComma {
		how += ", with decimal commas"
	}

	var skipped []string
	if t.titleRows > 0 {
		skipped = append(skipped, textio.Count(t.titleRows, "title row"))
	}
	if t.emptyRows > 0 {
		skipped = append(skipped, textio.Count(t.emptyRows, "empty row"))
	}
	skipped = append(skipped, t.describeUnread(read)...)
	if len(skipped) > 0 {
		how += "; skipped " + strings.Join(skipped, ", ")
	}
	t.opts.describe(t.name, how)
}

// warnOfLineBreak warns, once for a table, if a name in column k of a row has a line break. Two stray quotes give one.
func (t *table) warnOfLineBreak(r row, k int) {
	if !t.hasWarnedOfLineBreak && strings.Contains(r.cells[k], "\n") {
		t.hasWarnedOfLineBreak = true
		t.opts.warn(t.errorf(r, "%s runs over several lines; is its quote a stray one?", textio.Quote(r.cells[k])))
	}
}

// describeUnread returns the words for the columns that were not read. It only counts those after the first few.
func (t *table) describeUnread(read []int) []string {
	isRead := make([]bool, t.width)
	for _, k := range read {
		if k >= 0 {
			isRead[k] = true
		}
	}
	var unread []string
	for k := range t.width {
		switch {
		case isRead[k]:
		case k == 0 && (!t.hasHeader() || t.hasIndexColumn()):
			unread = append(unread, "the names of the rows")
		default:
			unread = append(unread, t.describeColumn(k))
		}
	}

	const mostNamed = 5
	if len(unread) > mostNamed {
		return append(unread[:mostNamed], textio.Count(len(unread)-mostNamed, "more column"))
	}
	return unread
}

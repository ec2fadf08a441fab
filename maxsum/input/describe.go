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
		if !isRead[k] {
			unread = append(unread, t.describeColumn(k))
		}
	}

	const mostNamed = 5
	if len(unread) > mostNamed {
		return append(unread[:mostNamed], textio.Count(len(unread)-mostNamed, "more column"))
	}
	return unread
}

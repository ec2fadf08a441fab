package corpus

import (
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// A sample is the first rows of a file, from which its format and its layout are worked out. A row is a line that
// is neither blank nor -DOCSTART-. The sample reads no more of them than it is asked for.
type sample struct {
	lines *textio.Lines
	ahead *backlog // This gets each line that is read, so that the reader still starts from the first.
	// oneSequence stops the sample after the first sequence, so that a pipe gets its answer before it sends another.
	oneSequence bool

	rows       []row
	size       int
	inSequence bool // A row that starts otherwise than with # has come since the last blank line.
	hasToken   bool // Some row is unlikely to be a comment.
	isComplete bool
}

// A row is a line of a sample.
type row struct {
	text   string
	number int
	// isFirst says that only rows which start with # come before it in its sequence.
	isFirst bool
}

// mayBeComment reports whether the row starts with #, and comes before the other rows of its sequence.
func (r row) mayBeComment() bool { return r.isFirst && strings.HasPrefix(textio.Trim(r.text), "#") }

// first returns the first rows, up to the given number. After a fault in the file there are no more.
func (s *sample) first(most int) []row {
	const (
		mostBytes = textio.MaxLine
		// Each line counts for this much more than its text, so that endless blank lines reach mostBytes too.
		lineOverhead = 64
	)
	for len(s.rows) < most && s.size < mostBytes && !s.isComplete && s.lines.Next() {
		s.ahead.add(s.lines.Bytes(), s.lines.Number)
		text := s.lines.Text()
		s.size += len(text) + lineOverhead

		if isBlank(text) || isDocumentStart(text) {
			s.inSequence = false
			s.isComplete = s.oneSequence && s.hasToken
			continue
		}
		r := row{text: text, number: s.lines.Number, isFirst: !s.inSequence}
		s.rows = append(s.rows, r)
		s.inSequence = !r.mayBeComment()
		s.hasToken = s.hasToken || !r.mayBeComment() || !readsAsComment(text)
	}
	return s.rows[:min(most, len(s.rows))]
}

// tokens returns up to 2,000 rows, without those that may be comments. If all may be, it returns those that
// don't read as one.
func (s *sample) tokens() []row {
	const mostRows = 2000
	var certain, possible []row
	for _, r := range s.first(mostRows) {
		if !r.mayBeComment() {
			certain = append(certain, r)
		} else if !readsAsComment(r.text) {
			possible = append(possible, r)
		}
	}
	if len(certain) > 0 {
		return certain
	}
	return possible
}

// errorAt returns an error at a row of the sample. The zero row stands for the file as a whole.
func (s *sample) errorAt(r row, err error) error {
	return &textio.Error{File: s.lines.Name, Line: r.number, Err: err}
}

// A table is the fields of some rows, which need not have the same number of them.
type table [][]string

func splitRows(rows []row, split func(text string, likely int) []string) table {
	t := make(table, len(rows))
	for k, r := range rows {
		t[k] = split(r.text, 0)
	}
	return t
}

// lastColumn stands for the last field of each row of a table.
const lastColumn = -1

// column returns field k of each row that has one.
func (t table) column(k int) []string {
	var values []string
	for _, fields := range t {
		switch {
		case k == lastColumn && len(fields) > 0:
			values = append(values, fields[len(fields)-1])
		case k >= 0 && k < len(fields):
			values = append(values, fields[k])
		}
	}
	return values
}

// distinct returns the different values, in the order in which they first come.
func distinct(values []string) []string {
	seen := map[string]bool{}
	var different []string
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			different = append(different, value)
		}
	}
	return different
}

// most reports whether more than half of the values pass a test.
func most[T any](values []T, passes func(T) bool) bool {
	count := 0
	for _, value := range values {
		if passes(value) {
			count++
		}
	}
	return 2*count > len(values)
}

// variesAsWords reports whether a column varies as words do beside one of labels: it has at least 20 different
// values, and three times as many as the other.
func variesAsWords(column, labels []string) bool {
	const fewestWords, wordsPerLabel = 20, 3
	return len(distinct(column)) >= max(fewestWords, wordsPerLabel*len(distinct(labels)))
}

package input

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// quotedCell matches a quoted cell, which is group 1. If a delimiter or the end of the line comes next, the match also
// takes in any spaces before that, and the delimiter is group 2.
var quotedCell = regexp.MustCompile(`((?:"[^"]*")+)(?: *([,;\t]|$))?`)

// A feed is the io.Reader that encoding/csv reads. It passes on the lines of a file, after mending those that
// encoding/csv would misread. Each line stays one line, so that line numbers hold.
type feed struct {
	lines *textio.Lines
	// ahead holds the lines that sample has read, and that Read has not yet passed on.
	ahead []string
	// spacesToTabs turns each run of spaces into a tab, since encoding/csv cannot split on runs.
	spacesToTabs bool
	// pending is what is left of the current line.
	pending bytes.Buffer
	// quotes counts those in the lines of the current row, and hasEnded says that the row has run to the file's end.
	quotes   int
	hasEnded bool
}

// sample returns the first lines of the file that are not empty rows. Read still starts from the first line.
func (f *feed) sample() ([]string, error) {
	const (
		mostLines = 64
		mostBytes = textio.MaxLine
		// Each line counts for this much more than its text, so that endless blank lines reach mostBytes too.
		lineOverhead = 16
	)

	var sample []string
	size := 0
	for len(sample) < mostLines && size < mostBytes && f.lines.Next() {
		line := f.lines.Text()
		if len(sample) == 0 {
			line = strings.TrimPrefix(line, "# ") // NumPy writes this before a header.
		}
		f.ahead = append(f.ahead, line)
		size += len(line) + lineOverhead

		if strings.Trim(line, " \t,;") != "" {
			sample = append(sample, line)
		}
	}
	return sample, f.lines.Err()
}

func (f *feed) Read(p []byte) (int, error) {
	if f.pending.Len() == 0 {
		line, err := f.nextLine()
		if err != nil {
			f.hasEnded = true
			return 0, err
		}
		f.quotes += strings.Count(line, `"`)
		f.pending.WriteString(f.mend(line))
		f.pending.WriteByte('\n')
	}
	return f.pending.Read(p)
}

// endRow is called after each row that encoding/csv has read, which takes no line before it needs it. It reports
// whether the row left a quote open.
func (f *feed) endRow() (hasOpenQuote bool) {
	hasOpenQuote = f.quotes%2 == 1 || f.hasEnded
	f.quotes = 0
	return hasOpenQuote
}

func (f *feed) nextLine() (string, error) {
	if len(f.ahead) > 0 {
		line := f.ahead[0]
		f.ahead = f.ahead[1:]
		return line, nil
	}
	if f.lines.Next() {
		return f.lines.Text(), nil
	}
	return "", cmp.Or(f.lines.Err(), io.EOF)
}

// mend returns a line in the form that encoding/csv needs.
func (f *feed) mend(line string) string {
	if f.spacesToTabs {
		line = strings.Join(splitAtSpaces(line), "\t")
	}

	switch {
	case line == `""`:
		// This is how pandas writes a missing value in a table of one column. It must not pass for an empty row.
		return "NaN"
	case strings.Contains(line, `"`):
		// Drop the spaces after each quoted cell, which encoding/csv would take as part of the cell.
		return quotedCell.ReplaceAllString(line, "$1$2")
	default:
		return line
	}
}

// spacedCell matches a cell of a table whose delimiter is a run of spaces. Those within quotes are part of a cell.
var spacedCell = regexp.MustCompile(`(?:"[^"]*")+|\S+`)

func splitAtSpaces(line string) []string {
	if !strings.Contains(line, `"`) {
		return strings.Fields(line) // This is many times as fast.
	}
	return spacedCell.FindAllString(line, -1)
}

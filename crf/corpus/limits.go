package corpus

import "github.com/trellis/trellis/internal/textio"

// sequenceLimit is the size of the largest sequence.
var sequenceLimit = sequenceSize{lines: textio.MaxSequence, bytes: 1 << 30}

// A sequence counts as long once it has this many lines or bytes.
const (
	longLines = 1 << 16
	longBytes = 4 << 20
)

// A sequenceSize is the size of a sequence so far.
type sequenceSize struct {
	lines int
	bytes int
}

func (s *sequenceSize) addLine(text string) {
	s.lines++
	s.bytes += len(text) + len("\n")
}

func (s *sequenceSize) isLong() bool { return s.lines >= longLines || s.bytes >= longBytes }

func (s *sequenceSize) exceeds(limit sequenceSize) bool {
	return s.lines > limit.lines || s.bytes > limit.bytes
}

// readToEndOf reads the rest of a long sequence into the backlog, without parsing it. It returns an error as soon as
// the sequence passes a limit.
//
// Parsed items are tens of times the size of their text, so refusing an endless sequence would otherwise take many
// gigabytes.
func (r *Reader) readToEndOf(seen extent) error {
	for r.lines.Next() {
		r.ahead.add(r.lines.Bytes(), r.lines.Number)

		l := r.newLine(r.lines.Text(), r.lines.Number, seen.hasItems)
		if seen.endsBefore(l, r.table) || seen.endsWith(l) {
			return nil
		}
		seen.include(l)
		if seen.size.exceeds(r.limit) {
			r.ahead = backlog{}
			return r.lines.Errorf("the sequence that starts at line %d is over the limit of %d lines or %d GiB; "+
				"a blank line ends a sequence", seen.firstLine, r.limit.lines, r.limit.bytes>>30)
		}
	}
	return r.lines.Err()
}

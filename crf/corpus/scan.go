package corpus

import (
	"io"

	"github.com/trellis/trellis/internal/textio"
)

// A role is what a line does in a file.
type role uint8

const (
	roleComment       role = iota // The line is only copied to the output.
	roleItem                      // The line holds an item.
	roleSequence                  // The line holds a whole sequence.
	roleNote                      // The line holds no item, but must be parsed, as a sequence's weight must.
	roleBlank                     // The line holds nothing, and ends a sequence.
	roleSpacing                   // The line holds nothing, and ends no sequence.
	roleDocumentStart             // The line is CoNLL's -DOCSTART-.
	roleHeader                    // The line names the columns of CSV.
	roles                         // This is the number of roles.
)

func (r role) isParsed() bool { return r == roleItem || r == roleSequence || r == roleNote }

func (r role) gainsColumns() bool {
	return r == roleItem || r == roleSequence || r == roleDocumentStart || r == roleHeader
}

// A line is one line of the file, without its end. A row of CSV is one line, even if a quoted cell has line breaks.
type line struct {
	text   string
	number int
	role   role
}

func isBlank(text string) bool { return textio.Trim(text) == "" }

// An extent describes the lines of a sequence so far.
type extent struct {
	firstLine int
	size      sequenceSize
	hasItems  bool
	place     place // That of the last item.
}

func (e *extent) include(l line) {
	if e.size.lines == 0 {
		e.firstLine = l.number
	}
	if l.role == roleItem {
		e.hasItems = true
	}
	e.size.addLine(l.text)
}

// endsBefore reports whether a row of CSV starts the next sequence, and notes its place. The table may be nil.
func (e *extent) endsBefore(l line, table *csvSyntax) bool {
	if table == nil || l.role != roleItem {
		return false
	}
	above := e.place
	e.place = table.placeOf(l.text)
	return e.hasItems && e.place.isNewAfter(above)
}

// endsWith reports whether a line is the last of the sequence. Blank lines before the first item are not.
func (e *extent) endsWith(l line) bool {
	isBreak := l.role == roleBlank || l.role == roleDocumentStart || l.role == roleHeader
	return l.role == roleSequence || e.hasItems && isBreak
}

// scanSequence visits each line up to the end of the next sequence. If no sequence is left, it visits the lines that
// are, and returns io.EOF.
func (r *Reader) scanSequence(visit func(line) error) error {
	if r.fatal != nil {
		return r.fatal
	}

	var seen extent
	for {
		l, found := r.nextLine(seen.hasItems)
		if !found {
			break
		}
		if seen.endsBefore(l, r.table) {
			r.held = append(r.held, l)
			r.counts.sequences++
			return nil
		}

		r.counts.lines[l.role]++
		if err := visit(l); err != nil {
			return err
		}
		if seen.endsWith(l) {
			r.counts.sequences++
			return nil
		}

		seen.include(l)
		if seen.size.isLong() && r.ahead.empty() && r.lines != nil {
			r.fatal = r.readToEndOf(seen)
			if r.fatal != nil {
				return r.fatal
			}
		}
	}

	if err := r.fault(); err != nil {
		return err
	}
	if !seen.hasItems {
		return io.EOF
	}
	r.counts.sequences++
	return nil
}

// nextLine returns the next line that has not been scanned. It finds none at the end of the file, or at a fault.
func (r *Reader) nextLine(inSequence bool) (l line, found bool) {
	if len(r.held) > 0 {
		l = r.held[0]
		r.held = r.held[:0]
		return l, true
	}
	if r.lines == nil {
		return r.part.take()
	}

	text, number, found := r.nextText()
	if !found {
		return line{}, false
	}
	if r.table != nil {
		text = r.table.completeRow(text, r.nextText)
	}
	return r.newLine(text, number, inSequence), true
}

// nextText returns the next line of the file as it is.
func (r *Reader) nextText() (text string, number int, found bool) {
	switch {
	case !r.ahead.empty():
		text, number = r.ahead.take()
		return text, number, true
	case r.lines.Next():
		return r.lines.Text(), r.lines.Number, true
	default:
		return "", 0, false
	}
}

func (r *Reader) newLine(text string, number int, inSequence bool) line {
	l := line{text: text, number: number}
	l.role = r.syntax.roleOf(l, inSequence)
	return l
}

// fault returns the error that ended the lines, or nil if the file simply ended.
func (r *Reader) fault() error {
	if r.lines == nil {
		return r.part.fault
	}
	return r.lines.Err()
}

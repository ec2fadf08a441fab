package corpus

import (
	"bytes"

	"github.com/trellis/trellis/internal/textio"
)

// maxSequenceBytes is the most text in one sequence.
const maxSequenceBytes = 1 << 30

// A backlog is consecutive lines, kept in no more memory than their text.
type backlog struct {
	pieces [][]byte // each holds whole lines, with a newline after each
	number int      // of the first line
}

func (b *backlog) empty() bool { return len(b.pieces) == 0 }

func (b *backlog) add(text []byte, number int) {
	const smallest, largest = 1 << 12, 1 << 20
	if b.empty() {
		b.number = number
	}
	last := len(b.pieces) - 1
	if b.empty() || len(text) >= cap(b.pieces[last])-len(b.pieces[last]) {
		size := max(len(text)+1, min(largest, smallest*(1+len(b.pieces))))
		b.pieces = append(b.pieces, make([]byte, 0, size))
		last++
	}
	b.pieces[last] = append(b.pieces[last], text...)
	b.pieces[last] = append(b.pieces[last], '\n')
}

// take removes the first line.
func (b *backlog) take() line {
	text, rest, _ := bytes.Cut(b.pieces[0], []byte{'\n'})
	b.pieces[0] = rest
	if len(rest) == 0 {
		b.pieces[0] = nil
		b.pieces = b.pieces[1:]
	}
	b.number++
	return line{text: string(text), number: b.number - 1}
}

// An extent is the size of a sequence so far.
type extent struct{ lines, bytes int }

func (e *extent) add(bytes int) {
	e.lines++
	e.bytes += bytes + 1
}

// long reports whether the sequence's end should be found before more is parsed.
func (e extent) long() bool { return e.lines >= 1<<16 || e.bytes >= 1<<22 }

// readToEnd reads the rest of a long sequence into the backlog, and returns an
// error as soon as it passes a limit. Parsed items are tens of times the size of
// their text, so an endless sequence would otherwise take gigabytes to refuse.
func (r *Reader) readToEnd(size extent, hasItems bool) error {
	for r.lines.Next() {
		r.ahead.add(r.lines.Bytes(), r.lines.Number)
		text := r.lines.Text()
		ends := textio.Trim(text) == "" || r.opts.Format == Columns && isDocumentStart(text)
		if ends && hasItems {
			return nil
		}
		hasItems = hasItems || !ends && (r.opts.Format != CoNLLU || !isComment(text))
		size.add(len(text))
		if size.lines > textio.MaxSequence || size.bytes > maxSequenceBytes {
			r.ahead = backlog{}
			return r.lines.Errorf("the sequence that starts at line %d is over the limit of %d lines or 1 GiB; a blank line ends a sequence",
				r.block[0].number, textio.MaxSequence)
		}
	}
	return r.lines.Err()
}

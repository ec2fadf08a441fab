package corpus

import (
	"errors"
	"io"
)

// usualPartBytes is the size at which a part takes no more sequences. Handing one over then costs next to nothing
// beside the work on it, and a file of a megabyte still keeps many cores busy.
const usualPartBytes = 64 << 10

// A part is lines that have been cut from a file. The zero value is empty.
type part struct {
	lines []line
	fault error // This is what kept the file from being read beyond the lines, or nil.
}

// take removes the first line, if there is one, and returns it.
func (p *part) take() (l line, found bool) {
	if len(p.lines) == 0 {
		return line{}, false
	}
	l = p.lines[0]
	p.lines = p.lines[1:]
	return l, true
}

// NextPart returns a reader of the next whole sequences, about 64 KiB of them, or io.EOF. It takes a small share of
// the time that reading them does, and each part may go to a goroutine of its own.
//
// In their order, the parts give the sequences, the lines and the first error that r would have given.
func (r *Reader) NextPart() (*Reader, error) {
	r.clearBlock()
	if r.fatal != nil {
		return nil, r.fatal
	}

	lines := make([]line, 0, r.partLines+r.partLines/4)
	var size sequenceSize
	keep := func(l line) error {
		lines = append(lines, l)
		size.addLine(l.text)
		return nil
	}

	err := r.scanSequence(keep)
	for err == nil && size.bytes < r.partBytes {
		err = r.scanSequence(keep)
	}
	if !errors.Is(err, io.EOF) {
		r.fatal = err
	}
	if len(lines) == 0 {
		return nil, err
	}
	r.partLines = min(len(lines), longLines)
	cut := part{lines: lines, fault: r.fatal}
	return &Reader{opts: r.opts, syntax: r.syntax, table: r.table, name: r.name, spellings: r.spellings, part: cut}, nil
}

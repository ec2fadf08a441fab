package textio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

const (
	// MaxLine is the length of the longest line, in bytes.
	MaxLine = 16 << 20
	// MaxSequence is the most lines in one sequence or recording.
	MaxSequence = 1 << 24
)

// Lines reads a text file a line at a time.
type Lines struct {
	// Name is the file's name in errors.
	Name string
	// Number is the number of the current line, from 1.
	Number int

	text    *trackedReader
	scanner *bufio.Scanner
	current []byte
	err     error

	// afterCR is true if the last line ended in CR. An LF that comes next belongs to that line's end.
	afterCR bool
	// hasLoneCR is true once a line has ended in CR alone. Until then CR CR LF is one line end, as Python's csv
	// module writes it on Windows, and so a second CR must wait for the byte after it.
	hasLoneCR bool
	// searched counts the bytes of the next line that are known to hold no line end. A long line arrives in many
	// pieces, and searching from its start after each would take quadratic time.
	searched int
}

// NewLines returns the lines of r. name is the file's name in errors.
func NewLines(r io.Reader, name string) *Lines {
	l := &Lines{Name: name}
	text, err := Text(r)
	if err != nil {
		l.err = &Error{File: name, Err: err}
		return l
	}

	l.text = &trackedReader{source: text}
	l.scanner = bufio.NewScanner(l.text)
	l.scanner.Buffer(make([]byte, bufferSize), MaxLine+len("\r\r\n"))
	l.scanner.Split(l.split)
	return l
}

// Next moves to the next line. It returns false at the end of the file, or at a fault, which [Lines.Err] then returns.
func (l *Lines) Next() bool {
	if l.err != nil {
		return false
	}
	if !l.scanner.Scan() {
		l.err = l.scanError()
		return false
	}

	l.Number++
	l.current = dropJoinedBOM(l.scanner.Bytes())
	if bytes.IndexByte(l.current, 0) >= 0 {
		l.err = l.Errorf("the line holds a NUL byte, so this is a binary file or UTF-16 without a BOM; " +
			"save it as UTF-8 text")
		return false
	}
	return true
}

// Bytes returns the current line without its end. The slice is valid until the next call of [Lines.Next].
func (l *Lines) Bytes() []byte { return l.current }

// Text returns the current line without its end.
func (l *Lines) Text() string { return string(l.current) }

// Err returns the fault that ended the lines, or nil.
func (l *Lines) Err() error { return l.err }

// Errorf returns an error at the current line.
func (l *Lines) Errorf(format string, args ...any) error {
	return Errorf(l.Name, l.Number, format, args...)
}

// scanError returns the fault that stopped the scanner, or nil at the end of the file.
func (l *Lines) scanError() error {
	err := l.scanner.Err()
	switch {
	case err == nil:
		return nil
	case errors.Is(err, bufio.ErrTooLong):
		return Errorf(l.Name, l.Number+1, "the line is longer than the limit of %d MiB", MaxLine>>20)
	default:
		return &Error{File: l.Name, Line: l.Number + 1, Err: err}
	}
}

// split is the scanner's [bufio.SplitFunc]. It ends a line at a CR without waiting to see whether LF follows, so that a
// pipe gets its answer at once.
func (l *Lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start, isKnown := l.restOfLineEnd(data)
	if !isKnown && !atEOF {
		return 0, nil, nil
	}

	from := max(start, l.searched)
	if n := indexLineEnd(data[from:]); n >= 0 {
		end := from + n
		l.hasLoneCR = l.hasLoneCR || l.afterCR && start == 0
		l.afterCR = data[end] == '\r'
		l.searched = 0
		return end + 1, data[start:end], nil
	}
	if !atEOF {
		l.searched = len(data)
		return 0, nil, nil
	}

	// The last line needs no end. The scanner also sets atEOF after a fault, and then the line was cut short.
	l.searched = 0
	if len(data) > start && errors.Is(l.text.err, io.EOF) {
		return len(data), data[start:], nil
	}
	return 0, nil, nil
}

// restOfLineEnd returns how many bytes at the start of data belong to the end of the last line, and whether data is
// long enough to tell.
func (l *Lines) restOfLineEnd(data []byte) (length int, isKnown bool) {
	switch {
	case !l.afterCR:
		return 0, true
	case bytes.HasPrefix(data, []byte("\n")):
		return len("\n"), true
	case l.hasLoneCR:
		return 0, true
	case bytes.HasPrefix(data, []byte("\r\n")):
		return len("\r\n"), true
	default:
		return 0, string(data) != "\r"
	}
}

// indexLineEnd returns the index of the first CR or LF in data, or −1. It is a faster bytes.IndexAny.
func indexLineEnd(data []byte) int {
	// The search goes a window at a time. Otherwise each line of a file without LF would search all of data for one.
	const windowSize = 256
	for start := 0; start < len(data); start += windowSize {
		window := data[start:min(start+windowSize, len(data))]

		lf := bytes.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			return start + cr
		}
		if lf >= 0 {
			return start + lf
		}
	}
	return -1
}

// dropJoinedBOM removes the BOM that joining two files leaves at the start of a line. A BOM that is followed by a space
// or a tab stays, because it is then a token of its own.
func dropJoinedBOM(line []byte) []byte {
	rest, found := bytes.CutPrefix(line, []byte("\ufeff"))
	if found && (len(rest) == 0 || rest[0] > ' ') {
		return rest
	}
	return line
}

// Trim removes the spaces and tabs around text. A no-break space is data, and stays.
func Trim(text string) string {
	// Readers call this for every line and field, and strings.Trim would first make a set of the two characters.
	for text != "" && IsSpace(text[0]) {
		text = text[1:]
	}
	for text != "" && IsSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// IsSpace reports whether a byte is a space or a tab.
func IsSpace(b byte) bool { return b == ' ' || b == '\t' }

// Package textio is the one input layer under every reader. Whether a file is
// gzipped, in UTF-8 with or without a BOM or in UTF-16 with one, and whether
// its lines end in LF, CRLF or CR, a reader sees the same lines.
package textio

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	// MaxLine is the longest line, in bytes.
	MaxLine = 16 << 20
	// MaxSequence is the most lines in one sequence or recording.
	MaxSequence = 1 << 24
	// A gzipped file may expand to gzipSlack, and beyond that maxExpansion times.
	gzipSlack    = 64 << 20
	maxExpansion = 500
)

// An Error is a fault at a place in a file.
type Error struct {
	File string
	Line int // from 1, or 0 for the file as a whole
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an *Error.
func Errorf(file string, line int, format string, args ...any) error {
	return &Error{file, line, fmt.Errorf(format, args...)}
}

// Quote returns a user's text for a message: quoted, and cut if it is long.
func Quote(text string) string {
	if len(text) > 60 {
		return fmt.Sprintf("%q…", strings.ToValidUTF8(text[:60], ""))
	}
	return fmt.Sprintf("%q", text)
}

// Bytes returns the contents of r, expanded if they are gzipped.
func Bytes(r io.Reader) (*bufio.Reader, error) {
	packed := &counter{r: r}
	in := bufio.NewReaderSize(packed, 64<<10)
	if !HasPrefix(in, "\x1f\x8b") {
		return in, nil
	}
	z, err := gzip.NewReader(in)
	if err != nil {
		return nil, fmt.Errorf("the gzip data is damaged: %w", err)
	}
	return bufio.NewReaderSize(&expander{counter{r: z}, packed}, 64<<10), nil
}

// HasPrefix reports whether the unread bytes of r start with prefix. It reads
// no further than the first difference, so that it never waits for a pipe
// without need.
func HasPrefix(r *bufio.Reader, prefix string) bool {
	for n := 1; n <= len(prefix); n++ {
		if head, _ := r.Peek(n); string(head) != prefix[:n] {
			return false
		}
	}
	return true
}

// A counter counts the bytes read. It repeats its first error for ever, since
// a bufio.Reader forgets one that Peek met.
type counter struct {
	r   io.Reader
	n   int64
	err error
}

func (c *counter) Read(p []byte) (n int, err error) {
	if c.err == nil {
		n, c.err = c.r.Read(p)
		c.n += int64(n)
	}
	return n, c.err
}

type expander struct {
	counter
	packed *counter
}

func (e *expander) Read(p []byte) (int, error) {
	if e.n > gzipSlack+maxExpansion*e.packed.n {
		return 0, fmt.Errorf("the gzip data expands more than %d times; if that is right, unpack it first", maxExpansion)
	}
	n, err := e.counter.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the gzip data is damaged: %w", err)
	}
	return n, err
}

// Text returns the contents of r as UTF-8 without a BOM. Invalid UTF-8 passes
// through unchanged.
func Text(r io.Reader) (io.Reader, error) {
	in, err := Bytes(r)
	switch {
	case err != nil:
		return nil, err
	case HasPrefix(in, "\xff\xfe"), HasPrefix(in, "\xfe\xff"):
		u := &utf16Reader{in: in, bigEndian: HasPrefix(in, "\xfe")}
		_, err = in.Discard(2)
		return u, err
	case HasPrefix(in, "\xef\xbb\xbf"):
		_, err = in.Discard(3)
	}
	return in, err
}

// Lines reads a text file a line at a time.
type Lines struct {
	// Name is the file's name in errors, and Number that of the current line.
	Name   string
	Number int

	source  *counter
	scanner *bufio.Scanner
	afterCR bool
	err     error
}

// NewLines returns the lines of r.
func NewLines(r io.Reader, name string) *Lines {
	l := &Lines{Name: name}
	text, err := Text(r)
	if err != nil {
		l.err = &Error{name, 0, err}
		return l
	}
	l.source = &counter{r: text}
	l.scanner = bufio.NewScanner(l.source)
	l.scanner.Buffer(make([]byte, 64<<10), MaxLine+2)
	l.scanner.Split(l.split)
	return l
}

func (l *Lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if l.afterCR && len(data) > 0 && data[0] == '\n' {
		advance, data = 1, data[1:]
	}
	// Look for LF in a window that doubles, or a file of CRs would be quadratic.
	end := -1
	for lo, hi := 0, 256; end < 0 && lo < len(data); lo, hi = hi, 2*hi {
		window := data[lo:min(hi, len(data))]
		if n := bytes.IndexByte(window, '\n'); n >= 0 {
			end, window = lo+n, window[:n]
		}
		if n := bytes.IndexByte(window, '\r'); n >= 0 {
			end = lo + n
		}
	}
	switch {
	case end >= 0:
		l.afterCR = data[end] == '\r'
		return advance + end + 1, data[:end], nil
	case atEOF && len(data) > 0 && errors.Is(l.source.err, io.EOF): // not a line that a fault cut short
		return advance + len(data), data, nil
	}
	return 0, nil, nil
}

// Next moves to the next line. At the end, or at a fault, it returns false.
func (l *Lines) Next() bool {
	if l.err != nil {
		return false
	}
	if !l.scanner.Scan() {
		if err := l.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			l.err = Errorf(l.Name, l.Number+1, "the line is longer than the limit of %d MiB", MaxLine>>20)
		} else if err != nil {
			l.err = &Error{l.Name, l.Number + 1, err}
		}
		return false
	}
	l.Number++
	if bytes.IndexByte(l.Bytes(), 0) >= 0 {
		l.err = l.Errorf("the line holds a NUL byte, so this is a binary file or UTF-16 without a BOM; save it as UTF-8 text")
	}
	return l.err == nil
}

// Bytes returns the current line without its end, until the next call of Next.
// Joining files leaves a BOM at the start of a line, and it is dropped there too,
// unless it is a field of its own.
func (l *Lines) Bytes() []byte {
	line := l.scanner.Bytes()
	if rest, found := bytes.CutPrefix(line, []byte("\ufeff")); found && (len(rest) == 0 || rest[0] > ' ') {
		return rest
	}
	return line
}

// Text returns the current line without its end.
func (l *Lines) Text() string { return string(l.Bytes()) }

// Err returns the fault that ended the lines, if any.
func (l *Lines) Err() error { return l.err }

// Errorf returns an error at the current line.
func (l *Lines) Errorf(format string, args ...any) error {
	return Errorf(l.Name, l.Number, format, args...)
}

// Trim removes the spaces and tabs around text. A no-break space is data.
func Trim(text string) string { return strings.Trim(text, " \t") }

package input

import (
	"bufio"
	"bytes"
	"io"
	"regexp"

	"github.com/trellis/trellis/internal/textio"
)

// A format is one of the kinds of file that this package reads.
type format int

const (
	formatCSV format = iota
	formatNpy
	formatJSONList
	formatJSONObject
)

const zipMagic = "PK\x03\x04"

// bracketedName matches the start of a header of CSV whose first name is in brackets, as in "[m],[s]". No JSON starts
// so, since more follows the bracket that closes the first.
var bracketedName = regexp.MustCompile(`^\[[^\[\],"\r\n]*\]\s*[^\s\]]`)

// A source is an unread file whose format is known.
type source struct {
	in     *bufio.Reader
	name   string
	format format
	size   int64 // This is the size on the disk, or 0 if that is not known.
}

// openSource tells the format of a file from its first bytes. Whatever is not .npy or JSON is taken for CSV.
func openSource(r io.Reader, name string) (source, error) {
	s := source{name: name, size: textio.Size(r)}
	text, err := textio.Text(r)
	if err != nil {
		return source{}, s.fault(err)
	}

	const headSize = 64 << 10
	s.in = bufio.NewReaderSize(text, headSize)
	head, _ := s.in.Peek(headSize) // Any error comes again when the file is read.
	trimmed := bytes.TrimLeft(head, jsonSpace)

	switch {
	case bytes.HasPrefix(head, []byte(npyMagic)):
		s.format = formatNpy
	case bytes.HasPrefix(head, []byte(zipMagic)):
		return source{}, s.errorf("this is a zip archive, such as .npz or .xlsx; save the table as .npy or CSV")
	case bytes.HasPrefix(trimmed, []byte("[")) && !bracketedName.Match(trimmed):
		s.format = formatJSONList
	case bytes.HasPrefix(trimmed, []byte("{")):
		s.format = formatJSONObject
	default:
		s.format = formatCSV
	}
	return s, nil
}

// fault returns err as an error of the file as a whole.
func (s source) fault(err error) error {
	return &textio.Error{File: s.name, Err: err}
}

// errorf returns an error of the file as a whole.
func (s source) errorf(format string, args ...any) error {
	return textio.Errorf(s.name, 0, format, args...)
}

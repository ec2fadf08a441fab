package testkit

import (
	"compress/gzip"
	"encoding/binary"
	"io"
	"strings"
	"unicode/utf16"
)

const byteOrderMark = "\ufeff"

// Forms returns text, whose lines end in LF, in each form that every reader must take to mean the same. The keys are
// the forms' names.
func Forms(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string]string{
		"clean":            text,
		"BOM":              byteOrderMark + text,
		"CRLF":             crlf,
		"CR":               strings.ReplaceAll(text, "\n", "\r"),
		"CR CR LF":         strings.ReplaceAll(text, "\n", "\r\r\n"),
		"UTF-16LE":         toUTF16(crlf, binary.LittleEndian),
		"UTF-16BE":         toUTF16(crlf, binary.BigEndian),
		"gzip":             Gzip(text),
		"gzipped UTF-16":   Gzip(toUTF16(crlf, binary.LittleEndian)),
		"no final newline": strings.TrimSuffix(text, "\n"),
	}
}

// toUTF16 returns text in UTF-16, after a byte order mark.
func toUTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(byteOrderMark + text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

// Gzip returns data compressed by gzip.
func Gzip(data string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)

	// Writing to a strings.Builder cannot fail.
	_, _ = io.WriteString(w, data)
	_ = w.Close()
	return packed.String()
}

// Endless returns a reader that repeats text for ever.
func Endless(text string) io.Reader {
	// Many copies are laid end to end, so that each Read returns a good amount even if text is short.
	const leastBytes = 4096
	copies := 1 + leastBytes/len(text)
	return &endless{text: strings.Repeat(text, copies)}
}

type endless struct {
	text string
	next int // The next Read starts at this index of text.
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.next:])
	e.next = (e.next + n) % len(e.text)
	return n, nil
}

package testkit

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"strings"
	"unicode/utf16"
)

// Forms returns text, whose lines end in LF, in each form that every reader
// must take to mean the same.
func Forms(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	wide := func(order binary.AppendByteOrder) string {
		var b []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + crlf)) {
			b = order.AppendUint16(b, unit)
		}
		return string(b)
	}
	zip := func(text string) string {
		var b bytes.Buffer
		z := gzip.NewWriter(&b)
		_, _ = z.Write([]byte(text)) // a Buffer cannot fail
		_ = z.Close()
		return b.String()
	}
	return map[string]string{
		"clean":            text,
		"BOM":              "\ufeff" + text,
		"CRLF":             crlf,
		"CR":               strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16LE":         wide(binary.LittleEndian),
		"UTF-16BE":         wide(binary.BigEndian),
		"gzip":             zip(text),
		"gzipped UTF-16":   zip(wide(binary.LittleEndian)),
		"no final newline": strings.TrimSuffix(text, "\n"),
	}
}

// Endless returns a reader that repeats text for ever.
func Endless(text string) io.Reader { return &endless{text: strings.Repeat(text, 1+4096/len(text))} }

type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

package textio

import (
	"fmt"
	"strings"
)

// An Error is a fault at a place in a file.
type Error struct {
	File string
	Line int // Lines count from 1, and 0 stands for the file as a whole.
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an [*Error] whose cause is formatted as by [fmt.Errorf].
func Errorf(file string, line int, format string, args ...any) error {
	return &Error{File: file, Line: line, Err: fmt.Errorf(format, args...)}
}

// Quote returns a user's text as a message should show it: quoted, and cut if it is long.
func Quote(text string) string {
	const mostBytes = 60
	if len(text) <= mostBytes {
		return fmt.Sprintf("%q", text)
	}

	// The cut may fall inside a character.
	start := strings.ToValidUTF8(text[:mostBytes], "")
	return fmt.Sprintf("%q…", start)
}

// QuoteAll returns a list of a user's texts as a message should show it: each as [Quote] does, and cut if it is long.
func QuoteAll(texts []string) string {
	const mostListed = 50
	var quoted []string
	for _, text := range texts[:min(mostListed, len(texts))] {
		quoted = append(quoted, Quote(text))
	}
	if len(texts) > mostListed {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

// Count returns a number and a noun, with an s after the noun unless the number is 1.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

package crf

import (
	"unicode"
	"unicode/utf8"
)

// macros append their text for a column. Models store their templates, so what
// a macro means can never change. A byte of invalid UTF-8 is a character of its
// own, and stays as it is.
var macros = map[string]func(dst []byte, text string, length int) []byte{
	"x":      func(dst []byte, text string, _ int) []byte { return append(dst, text...) },
	"lower":  appendLower,
	"shape":  appendShape,
	"prefix": appendPrefix,
	"suffix": appendSuffix,
}

func appendLower(dst []byte, text string, _ int) []byte {
	for at, r := range text {
		if invalidAt(text, at, r) {
			dst = append(dst, text[at])
		} else {
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		}
	}
	return dst
}

// appendShape writes A for a capital, a for another letter, 0 for a digit and u
// for anything else outside ASCII, and then collapses runs.
func appendShape(dst []byte, text string, _ int) []byte {
	start := len(dst)
	for at, r := range text {
		class := text[at]
		switch {
		case unicode.IsUpper(r):
			class = 'A'
		case unicode.IsLetter(r):
			class = 'a'
		case unicode.IsDigit(r):
			class = '0'
		case r >= utf8.RuneSelf && !invalidAt(text, at, r):
			class = 'u'
		}
		if len(dst) == start || dst[len(dst)-1] != class {
			dst = append(dst, class)
		}
	}
	return dst
}

func invalidAt(text string, at int, r rune) bool {
	if r != utf8.RuneError {
		return false
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	return size == 1
}

func appendPrefix(dst []byte, text string, length int) []byte {
	for at := range text {
		if length--; length < 0 {
			return append(dst, text[:at]...)
		}
	}
	return append(dst, text...)
}

func appendSuffix(dst []byte, text string, length int) []byte {
	at := len(text)
	for ; length > 0 && at > 0; length-- {
		_, size := utf8.DecodeLastRuneInString(text[:at])
		at -= size
	}
	return append(dst, text[at:]...)
}

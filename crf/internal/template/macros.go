package template

import (
	"unicode"
	"unicode/utf8"
)

// macros lists every macro, in the order in which error messages name them.
var macros = []macro{
	{name: "x", expand: appendText, keepsWords: true},
	{name: "lower", expand: appendLower, keepsWords: true},
	{name: "shape", expand: appendShape},
	{name: "prefix", expand: appendPrefix, takesLength: true},
	{name: "suffix", expand: appendSuffix, takesLength: true},
}

// A macro is a function of the text in one column of one token.
type macro struct {
	name   string // The name is in lower-case ASCII letters.
	expand expander
	// takesLength says that a call has a third argument, after the row and the column.
	takesLength bool
	// keepsWords says that the macro leaves most words as they are. A compiled model then takes the
	// macro's results for words that it is likely to meet. This affects only its speed.
	keepsWords bool
}

// An expander appends to dst what a macro makes of a column's text. The length is the call's third
// argument. A byte that is not valid UTF-8 counts as one character, and is never changed.
type expander func(dst []byte, text string, length int) []byte

// findMacro returns the macro with the given name, or nil.
func findMacro(name string) *macro {
	for k := range macros {
		if macros[k].name == name {
			return &macros[k]
		}
	}
	return nil
}

// form returns how the macro is called, for error messages.
func (m macro) form() string {
	if m.takesLength {
		return "%" + m.name + "[row,col,n]"
	}
	return "%" + m.name + "[row,col]"
}

// appendText appends the text as it is.
func appendText(dst []byte, text string, _ int) []byte {
	return append(dst, text...)
}

// appendLower appends the text in lower case.
func appendLower(dst []byte, text string, _ int) []byte {
	for at, r := range text {
		switch {
		case 'A' <= r && r <= 'Z':
			dst = append(dst, text[at]-'A'+'a')
		case r < utf8.RuneSelf || isInvalidByte(text, at, r):
			dst = append(dst, text[at])
		default:
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		}
	}
	return dst
}

// appendShape appends the class of each character: A for a capital, a for another letter, 0 for a
// digit, and u for anything else outside ASCII. Any other character is its own class. A run of
// characters of one class is written once, so "Covid-19" gives "Aa-0".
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
		case r >= utf8.RuneSelf && !isInvalidByte(text, at, r):
			class = 'u'
		}
		if len(dst) == start || dst[len(dst)-1] != class {
			dst = append(dst, class)
		}
	}
	return dst
}

// appendPrefix appends the first length characters of the text, or all of a shorter text.
func appendPrefix(dst []byte, text string, length int) []byte {
	for at := range text {
		if length == 0 {
			return append(dst, text[:at]...)
		}
		length--
	}
	return append(dst, text...)
}

// appendSuffix appends the last length characters of the text, or all of a shorter text.
func appendSuffix(dst []byte, text string, length int) []byte {
	start := len(text)
	for ; length > 0 && start > 0; length-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	return append(dst, text[start:]...)
}

// isInvalidByte reports whether r, which a range loop found at the given offset in text, stands for a
// byte that is not valid UTF-8. A real U+FFFD in the text gives the same rune, but is three bytes long.
func isInvalidByte(text string, at int, r rune) bool {
	if r != utf8.RuneError {
		return false
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	return size == 1
}

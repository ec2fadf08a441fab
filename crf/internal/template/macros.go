package template

import (
	"math"
	"regexp"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// macros lists every macro of our own, in the order in which error messages name them.
var macros = []macro{
	{name: "x", expand: appendText, keepsWords: true, inFirstRelease: true},
	{name: "lower", expand: appendLower, keepsWords: true, inFirstRelease: true},
	{name: "shape", expand: appendShape, inFirstRelease: true},
	{name: "prefix", expand: appendPrefix, length: requiredLength, inFirstRelease: true},
	{name: "suffix", expand: appendSuffix, length: requiredLength, inFirstRelease: true},
	{name: "script", expand: appendScript},
	{name: "test", expand: appendTest, quoted: expression},
	{name: "match", expand: appendMatch, quoted: expression},
	{name: "list", expand: appendListed, quoted: wordListFile},
	{name: "cluster", expand: appendCluster, quoted: clusterFile, length: optionalLength},
}

// A macro is a function of the text in one column of one token.
type macro struct {
	name   string // The name is in ASCII letters.
	expand expander
	// These are the arguments that a call has after the row and the column.
	quoted quotedArgument
	length lengthArgument
	// keepsWords says that the macro leaves most words as they are. A compiled model then takes the
	// macro's results for words that it is likely to meet. This affects only its speed.
	keepsWords bool
	// inFirstRelease says that a model with this macro needs no newer section in its file.
	inFirstRelease bool
	isWapitis      bool
}

// A quotedArgument says what a macro takes in quotes.
type quotedArgument int

const (
	noQuotes quotedArgument = iota
	expression
	wordListFile
	clusterFile
)

// A lengthArgument says whether a macro takes a number of characters.
type lengthArgument int

const (
	noLength lengthArgument = iota
	requiredLength
	optionalLength
)

// arguments are those of a call, after its row and column.
type arguments struct {
	length     int // This is wholeText if the call has none.
	expression *regexp.Regexp
	list       *List
}

const wholeText = math.MaxInt

// An expander appends to dst what a macro makes of a column's text. A byte that is not valid UTF-8 counts
// as one character, and is never changed.
type expander func(dst []byte, text string, a arguments) []byte

// findMacro returns the macro with the given name, or nil.
func findMacro(name string) *macro {
	for k := range macros {
		if macros[k].name == name {
			return &macros[k]
		}
	}
	return nil
}

// takes reports whether a call may have these arguments, and no others.
func (m *macro) takes(hasQuoted, hasLength bool) bool {
	lengthFits := m.length == optionalLength || hasLength == (m.length == requiredLength)
	return lengthFits && hasQuoted == (m.quoted != noQuotes)
}

// form returns how the macro is called, for error messages.
func (m *macro) form() string {
	quoted := [...]string{expression: `,"re"`, wordListFile: `,"file"`, clusterFile: `,"file"`}
	length := [...]string{requiredLength: ",n", optionalLength: ",n"}
	return "%" + m.name + "[row,col" + quoted[m.quoted] + length[m.length] + "]"
}

// appendText appends the text as it is.
func appendText(dst []byte, text string, _ arguments) []byte {
	return append(dst, text...)
}

// appendLower appends the text in lower case.
func appendLower(dst []byte, text string, _ arguments) []byte {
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
func appendShape(dst []byte, text string, _ arguments) []byte {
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

// appendPrefix appends the first a.length characters of the text, or all of a shorter text.
func appendPrefix(dst []byte, text string, a arguments) []byte {
	length := a.length
	for at := range text {
		if length == 0 {
			return append(dst, text[:at]...)
		}
		length--
	}
	return append(dst, text...)
}

// appendSuffix appends the last a.length characters of the text, or all of a shorter text.
func appendSuffix(dst []byte, text string, a arguments) []byte {
	start := len(text)
	for length := a.length; length > 0 && start > 0; length-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	return append(dst, text[start:]...)
}

// appendTest appends true if the expression matches somewhere in the text, and otherwise false.
func appendTest(dst []byte, text string, a arguments) []byte {
	return strconv.AppendBool(dst, a.expression.MatchString(text))
}

// appendMatch appends the expression's leftmost match in the text, or that of its first group if it has one.
// It appends nothing if there is no match.
func appendMatch(dst []byte, text string, a arguments) []byte {
	groups := a.expression.FindStringSubmatch(text)
	if groups == nil {
		return dst
	}
	return append(dst, groups[min(1, len(groups)-1)]...)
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

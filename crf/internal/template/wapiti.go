package template

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/trellis/trellis/internal/textio"
)

// WapitiKinds tells, by its first byte, what one of Wapiti's patterns or attributes scores: an item's label for
// u, the move into the item for b, and both for *.
func WapitiKinds(name string) (scoresLabel, scoresMove bool) {
	if name == "" {
		return false, false
	}
	return name[0] == 'u' || name[0] == '*', name[0] == 'b' || name[0] == '*'
}

// wapitiOnly matches a line that starts as only Wapiti's do, or that has a call which only Wapiti knows.
var wapitiOnly = regexp.MustCompile(`^[ub*]|^[UB].*%([XtTmM]\[|x\[@)`)

var quotedText = regexp.MustCompile(quotedSyntax)

func isOnlyWapitis(line string) bool {
	return wapitiOnly.MatchString(quotedText.ReplaceAllString(line, `""`))
}

// asWapitiStoresIt returns a line of a file without its comment, and with its first letter in lower case.
func asWapitiStoresIt(line string) string {
	if isComment(line) {
		return ""
	}
	line, _, _ = strings.Cut(line, "#")
	stored := []byte(textio.Trim(line))
	lowerASCII(stored[:1])
	return string(stored)
}

func lowerASCII(text []byte) {
	for k, b := range text {
		if 'A' <= b && b <= 'Z' {
			text[k] = b - 'A' + 'a'
		}
	}
}

// wapitiMacros has Wapiti's macros by their names. A capital puts the result in lower case.
var wapitiMacros = map[string]*macro{
	"x": {name: "x", expand: appendText, keepsWords: true, isWapitis: true},
	"X": {name: "X", expand: lowered(appendText), keepsWords: true, isWapitis: true},
	"t": {name: "t", expand: appendByteTest, quoted: expression, isWapitis: true},
	"T": {name: "T", expand: appendByteTest, quoted: expression, isWapitis: true},
	"m": {name: "m", expand: appendByteMatch, quoted: expression, isWapitis: true},
	"M": {name: "M", expand: lowered(appendByteMatch), quoted: expression, isWapitis: true},
}

// lowered returns an expander like expand, which then puts ASCII letters in lower case.
func lowered(expand expander) expander {
	return func(dst []byte, text string, a arguments) []byte {
		start := len(dst)
		dst = expand(dst, text, a)
		lowerASCII(dst[start:])
		return dst
	}
}

// wapitiCall matches a call at the start of a text. Its groups are the macro's name, an optional @, the row, the
// column, and an optional quoted expression.
var wapitiCall = regexp.MustCompile(
	`^%([A-Za-z])\[(@?)\s*([-+]?(?:0[xX][[:xdigit:]]+|\d+)),\s*\+?(\d+)(?:,(` + quotedSyntax + `))?\]`)

// parseWapitiCall parses the call at the start of text, and returns it with its length in bytes.
func (p *parser) parseWapitiCall(text string) (c Call, size int, err error) {
	groups := wapitiCall.FindStringSubmatch(text)
	if groups == nil {
		return Call{}, 0, unknownWapitiMacro(text)
	}
	whole, name, quoted := groups[0], groups[1], groups[5]

	m := wapitiMacros[name]
	if m == nil || !m.takes(quoted != "", false) {
		return Call{}, 0, unknownWapitiMacro(text)
	}
	c.Reading.macro = m
	c.isAbsolute = groups[2] != ""

	const byPrefix = 0 // As in C, 010 is octal.
	var rowErr, columnErr error
	c.Row, rowErr = parseArgument(groups[3], byPrefix, whole)
	c.Reading.Column, columnErr = parseArgument(groups[4], 10, whole)
	if err := cmp.Or(rowErr, columnErr); err != nil {
		return Call{}, 0, err
	}

	if quoted != "" {
		c.Reading.expression, err = p.compileWapitis(unquote(quoted), strings.EqualFold(name, "m"))
	}
	return c, len(whole), err
}

func unknownWapitiMacro(text string) error {
	return fmt.Errorf(`%s is none of %%x[row,col], %%t[row,col,"re"], %%m[row,col,"re"] and their capitals`,
		textio.Quote(text))
}

// wapitiOutside returns the token that Wapiti sees at a distance from a sequence, as in [Reading.AppendOutside].
func wapitiOutside(distance int) string {
	before := [...]string{"_x-1", "_x-2", "_x-3", "_x-4", "_x-#"}
	after := [...]string{"_x+1", "_x+2", "_x+3", "_x+4", "_x+#"}
	if distance < 0 {
		return before[min(-distance, len(before))-1]
	}
	return after[min(distance, len(after))-1]
}

// Wapiti's expressions match bytes, and Go's match characters. So each byte of a token is given to Go's as the
// character with that number. Go's matcher prefers the same matches as Wapiti's, and never takes long.

// wapitiClasses gives the bytes of each class, such as \d. The same letter as a capital stands for all the others.
var wapitiClasses = map[byte]string{
	'a': "alpha", 'd': "digit", 'l': "lower", 'u': "upper", 'p': "punct", 's': "space", 'w': "alnum",
}

var errGivesBack = errors.New("in %m, Wapiti mismeasures a match if ? comes before something that must match")

// compileWapitis translates one of Wapiti's expressions. extracts says that the match itself will be used.
func (p *parser) compileWapitis(text string, extracts bool) (*regexp.Regexp, error) {
	translated := []string{"(?s)"}
	rest, isAnchored := strings.CutPrefix(text, "^")
	if isAnchored {
		translated = append(translated, "^")
	}

	hasOptional := false
	for rest != "" {
		if rest == "$" {
			translated = append(translated, "$")
			break
		}
		if rest[0] == '*' || rest[0] == '?' {
			return nil, fmt.Errorf("the expression %s has %c with nothing to repeat", textio.Quote(text), rest[0])
		}

		var atom string
		atom, rest = cutAtom(rest)
		switch {
		case strings.HasPrefix(rest, "?"):
			hasOptional = true
			atom += "?"
			rest = rest[1:]
		case strings.HasPrefix(rest, "*"):
			atom += "*?" // Wapiti's star takes as little as it can.
			rest = rest[1:]
		case hasOptional && extracts:
			return nil, fmt.Errorf("the expression %s is refused: %w", textio.Quote(text), errGivesBack)
		}
		translated = append(translated, atom)
	}
	return p.compile(strings.Join(translated, ""))
}

// cutAtom returns the first atom of an expression in Go's syntax, and the rest of the expression.
func cutAtom(text string) (atom, rest string) {
	literal := func(b byte) string { return fmt.Sprintf(`\x{%x}`, b) }
	switch {
	case text[0] == '.':
		return ".", text[1:]
	case text[0] != '\\':
		return literal(text[0]), text[1:]
	}

	escaped := text[1] // The quotes have made sure that no backslash comes last.
	const toLower = 'a' - 'A'
	switch {
	case wapitiClasses[escaped] != "":
		return "[[:" + wapitiClasses[escaped] + ":]]", text[2:]
	case wapitiClasses[escaped+toLower] != "":
		return "[[:^" + wapitiClasses[escaped+toLower] + ":]]", text[2:]
	default:
		return literal(escaped), text[2:]
	}
}

// bytesAsCharacters returns a text that has a character for each byte of the given one, with the same number.
func bytesAsCharacters(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	characters := make([]rune, len(text))
	for k := range characters {
		characters[k] = rune(text[k])
	}
	return string(characters)
}

// appendByteTest appends whether the expression matches the text's bytes.
func appendByteTest(dst []byte, text string, a arguments) []byte {
	return strconv.AppendBool(dst, a.expression.MatchString(bytesAsCharacters(text)))
}

// appendByteMatch appends the leftmost bytes of the text that the expression matches, if there are any.
func appendByteMatch(dst []byte, text string, a arguments) []byte {
	for _, character := range a.expression.FindString(bytesAsCharacters(text)) {
		dst = append(dst, byte(character))
	}
	return dst
}

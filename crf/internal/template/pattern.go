package template

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// A Pattern is one line of a template: calls of macros, with literal text around them.
type Pattern struct {
	Calls []Call
	tail  string // The literal text after the last call.
}

// A Call is one use of a macro, such as %suffix[-1,0,3], with the literal text that comes before it.
type Call struct {
	before string
	// Row is the distance from the current token to the one that is read.
	Row     int
	Reading Reading
}

// A Reading is what a call takes from a token, such as the last three characters of its column 0.
// Two readings that are equal give the same text.
type Reading struct {
	Column int
	macro  *macro
	length int // The third argument, or 0 if the macro has none.
}

// Append appends to dst what the reading makes of the text in its column.
func (r Reading) Append(dst []byte, text string) []byte { return r.macro.expand(dst, text, r.length) }

// IsVerbatim reports whether the reading gives its column's text as it is.
func (r Reading) IsVerbatim() bool { return r.macro.name == "x" }

// KeepsWords reports whether what the reading gives is likely to be the whole text of some token.
func (r Reading) KeepsWords() bool { return r.macro.keepsWords }

// maxArgument is the largest magnitude of a macro's argument.
const maxArgument = 10000

// callSyntax matches a call at the start of a text. Its groups are the macro's name, the row, the
// column and the length, which is optional.
var callSyntax = regexp.MustCompile(`^%([a-z]+)\[ *([-+]?\d+) *, *(\d+) *(?:, *(\d+) *)?\]`)

var errWapitiExpression = errors.New("the macros %t and %m of Wapiti are not supported: their expressions are not Go's")

// parsePattern parses a line, in which every % must start a call.
func parsePattern(line string) (Pattern, error) {
	var calls []Call
	for {
		start := strings.IndexByte(line, '%')
		if start < 0 {
			return Pattern{Calls: calls, tail: line}, nil
		}

		c, rest, err := parseCall(line[start:])
		if err != nil {
			return Pattern{}, err
		}
		c.before = line[:start]
		calls = append(calls, c)
		line = rest
	}
}

// parseCall parses the call at the start of text, and returns it with the text that follows it.
func parseCall(text string) (c Call, rest string, err error) {
	if isWapitiExpression(text) {
		return Call{}, "", errWapitiExpression
	}

	groups := callSyntax.FindStringSubmatch(text)
	if groups == nil {
		return Call{}, "", unknownMacro(text)
	}
	whole := groups[0]
	name := groups[1]
	arguments := groups[2:]

	m := findMacro(name)
	hasLength := arguments[2] != ""
	if m == nil || hasLength != m.takesLength {
		return Call{}, "", unknownMacro(text)
	}

	c.Reading.macro = m
	for k, field := range []*int{&c.Row, &c.Reading.Column, &c.Reading.length} {
		if arguments[k] == "" {
			continue
		}
		n, err := strconv.Atoi(arguments[k])
		if err != nil || n > maxArgument || n < -maxArgument {
			return Call{}, "", fmt.Errorf("a number in %s is beyond the limit of %d", textio.Quote(whole), maxArgument)
		}
		*field = n
	}
	return c, text[len(whole):], nil
}

// isWapitiExpression reports whether text starts with one of Wapiti's macros for regular expressions.
func isWapitiExpression(text string) bool {
	return len(text) > 2 && text[2] == '[' && strings.ContainsAny(text[1:2], "tTmM")
}

// unknownMacro returns the error for a text that starts with % and calls no macro rightly.
func unknownMacro(text string) error {
	forms := make([]string, len(macros))
	for k, m := range macros {
		forms[k] = m.form()
	}
	last := len(forms) - 1
	return fmt.Errorf("%s is none of %s and %s", textio.Quote(text), strings.Join(forms[:last], ", "), forms[last])
}

// Append appends to dst the pattern's name for token t. Each token is a list of columns, and must have
// at least [Template.Columns] of them.
func (p *Pattern) Append(dst []byte, tokens [][]string, t int) []byte {
	for k := range p.Calls {
		c := &p.Calls[k]
		dst = append(dst, c.before...)

		at := t + c.Row
		switch {
		case at < 0:
			dst = AppendOutside(dst, at)
		case at >= len(tokens):
			dst = AppendOutside(dst, at-len(tokens)+1)
		default:
			dst = c.Reading.Append(dst, tokens[at][c.Reading.Column])
		}
	}
	return append(dst, p.tail...)
}

// AppendOutside appends what every macro gives outside a sequence: _B-1, _B-2 and so on before its first
// token, and _B+1, _B+2 and so on after its last. The distance is that number, with its sign.
func AppendOutside(dst []byte, distance int) []byte {
	dst = append(dst, "_B"...)
	if distance > 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(distance), 10)
}

// ReadsOneCell reports whether the pattern has calls, and they all read the same column of the same token.
func (p *Pattern) ReadsOneCell() bool {
	for _, call := range p.Calls {
		if call.Row != p.Calls[0].Row || call.Reading.Column != p.Calls[0].Reading.Column {
			return false
		}
	}
	return len(p.Calls) > 0
}

// Prefix returns the literal text that all of the pattern's names start with.
func (p *Pattern) Prefix() string {
	if len(p.Calls) == 0 {
		return p.tail
	}
	return p.Calls[0].before
}

// couldGive reports whether a name starts as all of the pattern's names do.
func (p *Pattern) couldGive(name string) bool {
	if len(p.Calls) == 0 {
		return name == p.tail
	}
	return strings.HasPrefix(name, p.Prefix())
}

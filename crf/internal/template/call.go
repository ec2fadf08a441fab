package template

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// quotedSyntax matches a text in double quotes, in which a backslash escapes the next character.
const quotedSyntax = `"(?:[^"\\]|\\(?s:.))*"`

// callSyntax matches a call at the start of a text. Its groups are the macro's name, the row, the column, the
// quoted text and the length. The last two are optional.
var callSyntax = regexp.MustCompile(
	`^%([a-z]+)\[ *([-+]?\d+) *, *(\d+) *(?:, *(` + quotedSyntax + `) *)?(?:, *(\d+) *)?\]`)

// parseOwnCall parses the call at the start of text, and returns it with its length in bytes.
func (p *parser) parseOwnCall(text string) (c Call, size int, err error) {
	groups := callSyntax.FindStringSubmatch(text)
	if groups == nil {
		return Call{}, 0, unknownMacro(text)
	}
	whole, name, quoted, length := groups[0], groups[1], groups[4], groups[5]

	m := findMacro(name)
	if m == nil || !m.takes(quoted != "", length != "") {
		return Call{}, 0, unknownMacro(text)
	}
	if !m.inFirstRelease {
		p.template.isExtended = true
	}

	c.Reading.macro = m
	c.Reading.length = wholeText
	numbers := []string{groups[2], groups[3], length}
	for k, field := range []*int{&c.Row, &c.Reading.Column, &c.Reading.length} {
		if numbers[k] == "" {
			continue
		}
		*field, err = parseArgument(numbers[k], 10, whole)
		if err != nil {
			return Call{}, 0, err
		}
	}

	if quoted != "" {
		err = p.setQuoted(&c.Reading, unquote(quoted))
	}
	return c, len(whole), err
}

// unquote drops the quotes around a text. Its backslashes stay, for the regular expression that it may be.
func unquote(quoted string) string { return quoted[1 : len(quoted)-1] }

// parseArgument parses a number of the given call. The base is as for [strconv.ParseInt].
func parseArgument(number string, base int, call string) (int, error) {
	const maxArgument = 10000
	n, err := strconv.ParseInt(number, base, 64)
	if err != nil || n > maxArgument || n < -maxArgument {
		return 0, fmt.Errorf("a number in %s is malformed, or beyond the limit of %d", textio.Quote(call), maxArgument)
	}
	return int(n), nil
}

// setQuoted gives a reading the regular expression or the list that its quoted argument stands for.
func (p *parser) setQuoted(r *Reading, text string) (err error) {
	switch r.macro.quoted {
	case wordListFile:
		r.list, err = p.list(WordList, text)
	case clusterFile:
		r.list, err = p.list(Clusters, text)
	default:
		r.expression, err = p.compile(text)
	}
	return err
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

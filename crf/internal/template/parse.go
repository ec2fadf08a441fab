package template

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// MaxLines is the most lines that a template can have.
const MaxLines = 10000

// checkSize returns an error if a template of so many lines and bytes is too long.
func checkSize(lines, bytes int) error {
	if lines > MaxLines || bytes > textio.MaxLine {
		return fmt.Errorf("the template is longer than the limit of %d lines or %d MiB", MaxLines, textio.MaxLine>>20)
	}
	return nil
}

// Parse returns the template that a model stores. The name stands for it in errors.
func Parse(source Source, name string) (*Template, error) {
	if source.Syntax < Own || source.Syntax > Wapiti {
		return nil, textio.Errorf(name, 0, "it has the syntax %d, and needs a newer Trellis than this", source.Syntax)
	}
	return parse(source, name, func(_ ListKind, path string) (*List, error) {
		return nil, fmt.Errorf("the model lacks the list %s", textio.Quote(path))
	})
}

// A parser builds a template a line at a time.
type parser struct {
	template *Template
	// openList is called once for each list that the source doesn't have.
	openList func(kind ListKind, path string) (*List, error)
	// expressionSize is that of the regular expressions so far.
	expressionSize int64
}

func parse(source Source, name string, openList func(ListKind, string) (*List, error)) (*Template, error) {
	t := &Template{source: source, name: name, pairLines: map[string]NameUse{}, isExtended: source.Syntax != Own}
	if source.Syntax == Wapiti && len(source.Lines) == 0 {
		t.Verbatim = true
		t.text = "# Each column is the name of an attribute.\n"
		return t, nil
	}

	t.text = strings.Join(source.Lines, "\n") + "\n"
	if err := checkSize(len(source.Lines), len(t.text)); err != nil {
		return nil, textio.Errorf(name, 0, "%w", err)
	}
	p := &parser{template: t, openList: openList}
	for k, line := range source.Lines {
		if err := p.addLine(line, k+1); err != nil {
			return nil, textio.Errorf(name, k+1, "%w", err)
		}
	}

	if len(t.State) == 0 && len(t.Edge) == 0 && !t.Pairs {
		return nil, textio.Errorf(name, 0, "the template has no U or B line")
	}

	for line, use := range t.pairLines {
		use.OnlyPairs = !slices.ContainsFunc(t.Edge, func(p Pattern) bool { return p.couldGive(line) })
		t.pairLines[line] = use
	}
	return t, nil
}

// startsWithCall matches a line that starts with a call of a macro, and so only lacks its U or B.
var startsWithCall = regexp.MustCompile(`^%[A-Za-z]+\[`)

// isComment reports whether a line is empty or a comment. GROBID's templates start their comments with %.
func isComment(line string) bool {
	return line == "" || line[0] == '#' || line[0] == '%' && !startsWithCall.MatchString(line)
}

// addLine parses the line with the given number, and adds what it says to the template.
func (p *parser) addLine(line string, number int) error {
	t := p.template
	if isComment(line) {
		t.isExtended = t.isExtended || strings.HasPrefix(line, "%")
		return nil
	}
	scoresLabel, scoresMove, err := p.kindsOf(line)
	if err != nil {
		return err
	}
	pattern, err := p.parsePattern(line)
	if err != nil {
		return err
	}

	for _, c := range pattern.Calls {
		for len(t.lineReading) <= c.Reading.Column {
			t.lineReading = append(t.lineReading, 0)
		}
		t.lineReading[c.Reading.Column] = number
	}

	if scoresLabel {
		t.State = append(t.State, pattern)
	}
	// Our own models may hold weights under the name of a line such as B0, so there it stays a pattern.
	isPlain := line == "B" || len(pattern.Calls) == 0 && t.source.Syntax != Own
	switch {
	case scoresMove && isPlain:
		t.Pairs = true
		t.pairLines[line] = NameUse{PairLines: t.pairLines[line].PairLines + 1}
	case scoresMove:
		t.Edge = append(t.Edge, pattern)
	}
	return nil
}

// kindsOf tells what a line's attributes score: an item's label, the move into it, or both.
func (p *parser) kindsOf(line string) (scoresLabel, scoresMove bool, err error) {
	switch dialect := p.template.source.Syntax; {
	case dialect == Wapiti:
		scoresLabel, scoresMove = WapitiKinds(line)
		if !scoresLabel && !scoresMove {
			err = fmt.Errorf("a line must start with u, b, * or #, unlike %s", textio.Quote(line))
		}
		return scoresLabel, scoresMove, err
	case dialect == Own && line[0] == 'B' && strings.HasPrefix(textio.Trim(line[1:]), "#"):
		return false, false, errors.New("a comment needs a line of its own")
	case line[0] != 'U' && line[0] != 'B':
		return false, false, fmt.Errorf("a line must start with U, B or #, unlike %s", textio.Quote(line))
	default:
		return line[0] == 'U', line[0] == 'B', nil
	}
}

// parsePattern parses a line, in which every % must start a call.
func (p *parser) parsePattern(line string) (Pattern, error) {
	parseCall := p.parseOwnCall
	if p.template.source.Syntax == Wapiti {
		parseCall = p.parseWapitiCall
	}

	var calls []Call
	for {
		start := strings.IndexByte(line, '%')
		if start < 0 {
			return Pattern{Calls: calls, tail: line}, nil
		}

		c, length, err := parseCall(line[start:])
		if err != nil {
			return Pattern{}, err
		}
		c.before = line[:start]
		calls = append(calls, c)
		line = line[start+length:]
	}
}

// list returns one of the template's lists, which it opens if that is the first use.
func (p *parser) list(kind ListKind, path string) (*List, error) {
	source := &p.template.source
	known := slices.IndexFunc(source.Lists, func(l *List) bool { return l.Kind == kind && l.Path == path })
	if known >= 0 {
		return source.Lists[known], nil
	}

	list, err := p.openList(kind, path)
	if err != nil {
		return nil, err
	}
	source.Lists = append(source.Lists, list)
	return list, nil
}

// compile compiles a regular expression of Go's, unless that takes the template over the limit on them all.
func (p *parser) compile(expression string) (*regexp.Regexp, error) {
	const mostSize = 100_000
	errTooLarge := fmt.Errorf("the regular expressions are over the limit of %d parts, with repeats counted", mostSize)

	// Parsing takes memory too, so the text counts first.
	p.expressionSize += int64(len(expression))
	if p.expressionSize > mostSize {
		return nil, errTooLarge
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p.expressionSize += sizeOf(tree)
	if p.expressionSize > mostSize {
		return nil, errTooLarge
	}
	return regexp.Compile(expression)
}

// sizeOf returns the number of an expression's parts, once its counted repeats such as a{1000} are written out.
func sizeOf(tree *syntax.Regexp) int64 {
	size := 1 + int64(len(tree.Rune))
	if tree.Op == syntax.OpCharClass {
		const runesPerPart = 16 // A class such as \pL lists hundreds of ranges.
		size = 1 + size/runesPerPart
	}
	for _, part := range tree.Sub {
		size += sizeOf(part)
	}
	return size * int64(max(1, tree.Min, tree.Max))
}

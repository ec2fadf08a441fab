package corpus

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// weightPrefix starts a line that gives the weight of its sequence.
const weightPrefix = "@weight:"

// crfsuiteSyntax reads CRFsuite's format, in which a line has the label and then the attributes. ⇥ is a tab:
//
//	DET⇥w=The⇥length:3
//	NOUN⇥w=cat⇥length:3
type crfsuiteSyntax struct {
	opts   *Options
	labels []string // Those of the model that will tag the data, if there is one.
	// lacksTabs says that none of the file's first rows has a tab.
	lacksTabs bool
}

func newCRFsuiteSyntax(opts *Options, s *sample) (syntax, error) {
	const mostRows = 100
	hasTab := func(r row) bool { return strings.Contains(r.text, "\t") }
	lacksTabs := !slices.ContainsFunc(s.first(1), hasTab) && !slices.ContainsFunc(s.first(mostRows), hasTab)
	return &crfsuiteSyntax{opts: opts, labels: opts.Model.Labels(), lacksTabs: lacksTabs}, nil
}

func (s *crfsuiteSyntax) roleOf(l line, _ bool) role {
	switch text := textio.Trim(l.text); {
	case text == "":
		return roleBlank
	case strings.HasPrefix(text, weightPrefix):
		return roleNote
	default:
		return roleItem
	}
}

func (s *crfsuiteSyntax) parse(text string, seq *crf.Sequence) error {
	if number, isWeight := strings.CutPrefix(textio.Trim(text), weightPrefix); isWeight {
		return setWeight(seq, number)
	}

	label, fields, _ := strings.Cut(text, "\t")
	if fields == "" {
		if err := s.checkSeparated(label); err != nil {
			return err
		}
	}
	attributes := make([]crf.Attribute, 0, 1+strings.Count(fields, "\t"))
	for field := range strings.SplitSeq(fields, "\t") {
		attribute, err := parseAttribute(field)
		if err == nil && s.opts.Match != nil && s.opts.Match.Trims(attribute.Name) {
			field = textio.Trim(field)
			attribute, err = parseAttribute(field)
		}
		if err != nil {
			return err
		}
		if field != "" {
			attributes = append(attributes, attribute)
		}
	}
	return addItem(seq, crf.Item{Attributes: attributes}, parseLabel(label), s.opts)
}

// checkSeparated returns an error if a line without a tab seems to have its attributes after spaces. A label may hold
// spaces too, so what follows them must look like an attribute, or the whole file must lack tabs.
func (s *crfsuiteSyntax) checkSeparated(first string) error {
	_, rest, hasSpace := strings.Cut(textio.Trim(first), " ")
	if !hasSpace || slices.Contains(s.labels, parseLabel(first)) {
		return nil
	}
	if slices.ContainsFunc(splitSpaces(rest, 0), looksLikeAttribute) || s.lacksTabs {
		return fmt.Errorf("%s has spaces where CRFsuite's format needs tabs, after the label and each attribute",
			textio.Quote(first))
	}
	return nil
}

// appendTagged repeats the line's own label before the added columns, so that the two labels stand side by side.
func (s *crfsuiteSyntax) appendTagged(dst []byte, l line, columns [][]string, item int) ([]byte, error) {
	text := l.text
	label, _, hasAttributes := strings.Cut(text, "\t")

	padding := " \t"
	if hasAttributes {
		padding = "\t" // A space at the end is part of the last attribute's name.
	}
	dst = append(dst, strings.TrimRight(text, padding)...)

	if !isBlank(label) {
		dst = append(dst, '\t')
		dst = append(dst, parseLabel(label)...)
	}
	return appendCells(dst, "\t", columns, item)
}

func (s *crfsuiteSyntax) describe() description { return description{format: "crfsuite"} }

// setWeight gives seq the weight that follows weightPrefix.
func setWeight(seq *crf.Sequence, text string) error {
	weight, ok := parseFinite(textio.Trim(text))
	if !ok || weight < 0 {
		return fmt.Errorf("the weight %s is not a finite number, 0 or more", textio.Quote(text))
	}

	// A Weight of 0 would mean the default.
	seq.Weight = cmp.Or(weight, crf.Zero)
	return nil
}

func parseLabel(field string) string { return unescape(textio.Trim(field)) }

// parseAttribute reads name or name:value. The value is 1 unless it is given.
func parseAttribute(field string) (crf.Attribute, error) {
	if !hasColonOrBackslash(field) {
		return crf.Attribute{Name: field, Value: 1}, nil
	}

	name, text := cutValue(field)
	text = textio.Trim(text)
	if text == "" {
		return crf.Attribute{Name: unescape(name), Value: 1}, nil
	}

	value, ok := parseFinite(text)
	if !ok {
		return crf.Attribute{}, fmt.Errorf("the value %s of the attribute %s is not a finite number; "+
			`write \: for a colon in a name`, textio.Quote(text), textio.Quote(name))
	}
	return crf.Attribute{Name: unescape(name), Value: value}, nil
}

func hasColonOrBackslash(field string) bool {
	return strings.IndexByte(field, ':') >= 0 || strings.IndexByte(field, '\\') >= 0
}

func parseFinite(text string) (x float64, ok bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// cutValue splits a field at its first colon that is not escaped.
func cutValue(field string) (name, value string) {
	for at := 0; at < len(field); at++ {
		switch field[at] {
		case '\\':
			at++
		case ':':
			return field[:at], field[at+1:]
		}
	}
	return field, ""
}

var unescaper = strings.NewReplacer(`\:`, ":", `\\`, `\`)

// unescape turns \: into a colon and \\ into a backslash. Any other backslash stays.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text // The replacer would make a copy.
	}
	return unescaper.Replace(text)
}

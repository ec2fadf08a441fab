package corpus

import (
	"cmp"
	"fmt"
	"math"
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
	opts *Options
}

func newCRFsuiteSyntax(opts *Options, name string) (syntax, error) {
	if opts.Template != nil && !opts.tagging() {
		return nil, textio.Errorf(name, 0, "CRFsuite's format lists attributes, and has no columns for a template")
	}
	return &crfsuiteSyntax{opts: opts}, nil
}

func (s *crfsuiteSyntax) roleOf(text string) role {
	if strings.HasPrefix(textio.Trim(text), weightPrefix) {
		return roleNote
	}
	return roleItem
}

func (s *crfsuiteSyntax) separator() string { return "\t" }

func (s *crfsuiteSyntax) parse(text string, seq *crf.Sequence) error {
	if number, isWeight := strings.CutPrefix(textio.Trim(text), weightPrefix); isWeight {
		return setWeight(seq, number)
	}

	label, fields, _ := strings.Cut(text, "\t")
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

// appendTagged repeats the line's own label before the added columns, so that the two labels stand side by side.
func (s *crfsuiteSyntax) appendTagged(dst []byte, text string, added []string) []byte {
	label, _, hasAttributes := strings.Cut(text, "\t")

	padding := " \t"
	if hasAttributes {
		padding = "\t" // A space at the end is part of the last attribute's name.
	}
	dst = append(dst, strings.TrimRight(text, padding)...)

	if !isBlank(label) {
		dst = appendColumns(dst, "\t", parseLabel(label))
	}
	return appendColumns(dst, "\t", added...)
}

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

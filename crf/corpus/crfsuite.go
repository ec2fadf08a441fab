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

const weightPrefix = "@weight:"

var unescaper = strings.NewReplacer(`\:`, ":", `\\`, `\`)

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return unescaper.Replace(text)
}

func (r *Reader) parseCRFsuite(l *line, seq *crf.Sequence) error {
	if text, ok := strings.CutPrefix(textio.Trim(l.text), weightPrefix); ok {
		weight, err := strconv.ParseFloat(textio.Trim(text), 64)
		if err != nil || !(weight >= 0 && weight <= math.MaxFloat64) {
			return fmt.Errorf("the weight %s is not a finite number, 0 or more", textio.Quote(text))
		}
		seq.Weight = cmp.Or(weight, crf.Zero)
		return nil
	}
	label, rest, _ := strings.Cut(l.text, "\t")
	item := crf.Item{Attributes: make([]crf.Attribute, 0, strings.Count(rest, "\t")+1)}
	for field := range strings.SplitSeq(rest, "\t") {
		a, err := parseAttribute(field)
		if err == nil && r.opts.Match != nil && r.opts.Match.Trims(a.Name) {
			field = textio.Trim(field)
			a, err = parseAttribute(field)
		}
		if err != nil {
			return err
		}
		if field == "" {
			continue
		}
		item.Attributes = append(item.Attributes, a)
	}
	return r.addItem(l, seq, item, unescape(textio.Trim(label)))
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

func parseAttribute(field string) (crf.Attribute, error) {
	name, text := cutValue(field)
	a := crf.Attribute{Name: unescape(name), Value: 1}
	text = textio.Trim(text)
	if text == "" {
		return a, nil
	}
	var err error
	if a.Value, err = strconv.ParseFloat(text, 64); err != nil || !(math.Abs(a.Value) <= math.MaxFloat64) {
		return a, fmt.Errorf(`the value %s of the attribute %s is not a finite number; write \: for a colon in a name`, textio.Quote(text), textio.Quote(name))
	}
	return a, nil
}

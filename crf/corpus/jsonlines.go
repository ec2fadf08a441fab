package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// jsonSyntax reads JSON lines, in which a line is a sequence. The first line settles which keys are read.
//
//	{"id": 7, "tokens": ["Oslo", "sleeps"], "ner_tags": ["B-LOC", "O"]}
type jsonSyntax struct {
	opts *Options
	// labelKey is empty if the lines have no labels.
	tokenKey, labelKey string
	keys               []string // All those of the first line.
}

// An object is a line of JSON, whose values have not been decoded.
type object map[string]json.RawMessage

func newJSONSyntax(opts *Options, s *sample) (syntax, error) {
	j := &jsonSyntax{opts: opts}
	rows := s.first(1)
	if len(rows) == 0 {
		return j, nil
	}
	if err := j.findKeys(rows[0].text); err != nil {
		return nil, s.errorAt(rows[0], err)
	}
	return j, nil
}

// findKeys chooses the keys of the tokens and of the labels among those of a line that have lists.
func (j *jsonSyntax) findKeys(text string) error {
	first, err := parseObject(text)
	if err != nil {
		return err
	}
	j.keys = slices.Sorted(maps.Keys(first))
	lists := slices.DeleteFunc(slices.Clone(j.keys), func(key string) bool { return first[key][0] != '[' })

	tokens := firstUsual(lists, slices.Concat(wordNames, sentenceNames))
	if tokens == noColumn {
		return fmt.Errorf(`the object has no list of tokens, such as "tokens", among %s`, textio.QuoteAll(j.keys))
	}
	j.tokenKey = lists[tokens]

	var others []int
	for k := range lists {
		if k != tokens {
			others = append(others, k)
		}
	}
	label, err := findLabel(lists, others, j.opts)
	if err != nil {
		return err
	}
	if label == tokens {
		return errors.New("the list of tokens cannot be the labels")
	}
	if label != noColumn {
		j.labelKey = lists[label]
	}

	return checkNamedColumns(1, j.opts)
}

func parseObject(text string) (object, error) {
	if !strings.HasPrefix(textio.Trim(text), "{") {
		return nil, errors.New("in JSON lines, each line must be one whole object")
	}
	var o object
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		return nil, fmt.Errorf("the line is not one whole object of JSON: %w", err)
	}
	return o, nil
}

// texts returns the elements of a list of strings or numbers. null is the empty string.
func (o object) texts(key string) ([]string, error) {
	var elements []json.RawMessage
	if err := json.Unmarshal(o[key], &elements); err != nil || elements == nil {
		return nil, fmt.Errorf("the object has no list %s", textio.Quote(key))
	}

	texts := make([]string, len(elements))
	for k, element := range elements {
		switch {
		case element[0] == '[' || element[0] == '{':
			return nil, fmt.Errorf("element %d of %s is not a string or a number", k, textio.Quote(key))
		case element[0] == '"' && bytes.IndexByte(element, '\\') < 0:
			texts[k] = string(element[1 : len(element)-1]) // This keeps invalid UTF-8, as the other formats do.
		case element[0] == '"' || element[0] == 'n':
			if err := json.Unmarshal(element, &texts[k]); err != nil {
				return nil, err
			}
		default:
			texts[k] = string(element)
		}
	}
	return texts, nil
}

func (j *jsonSyntax) roleOf(l line, _ bool) role {
	if isBlank(l.text) {
		return roleBlank
	}
	return roleSequence
}

func (j *jsonSyntax) parse(text string, seq *crf.Sequence) error {
	o, err := parseObject(text)
	if err != nil {
		return err
	}
	tokens, err := o.texts(j.tokenKey)
	if err != nil {
		return err
	}

	labels := make([]string, len(tokens))
	isUnlabelled := j.labelKey == "" || slices.Contains([]string{"", "null", "[]"}, string(o[j.labelKey]))
	if !isUnlabelled || !j.opts.tagging() {
		labels, err = o.texts(j.labelKey)
		if err != nil {
			return err
		}
	}
	if len(labels) != len(tokens) {
		return fmt.Errorf("the line has %d tokens and %d labels", len(tokens), len(labels))
	}

	for t, item := range crf.Tokens(tokens...).Items {
		item.Columns[0] = trimField(tokens[t])
		if err := addItem(seq, item, textio.Trim(labels[t]), j.opts); err != nil {
			return &crf.ItemError{Item: t, Err: err}
		}
	}
	return nil
}

// appendTagged adds a key to the object for each column, and leaves the rest of its text as it is.
func (j *jsonSyntax) appendTagged(dst []byte, l line, columns [][]string, _ int) ([]byte, error) {
	added := map[string][]string{}
	for k, key := range namesToAdd(len(columns), j.keys) {
		added[key] = append([]string{}, columns[k]...) // A nil list would be null.
	}

	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(added); err != nil {
		return nil, err
	}

	// The two objects become one, as a comma takes the place of the braces between them.
	dst = append(dst, strings.TrimSuffix(textio.Trim(l.text), "}")...)
	dst = append(dst, ", "...)
	return append(dst, bytes.TrimSpace(encoded.Bytes())[len("{"):]...), nil
}

func (j *jsonSyntax) describe() description {
	d := description{format: "JSON lines"}
	if j.tokenKey != "" {
		d.details = []string{"the tokens in " + textio.Quote(j.tokenKey), describeLabel(j.labelKey)}
	}
	isRead := func(key string) bool { return key == j.tokenKey || key == j.labelKey }
	if others := slices.DeleteFunc(slices.Clone(j.keys), isRead); len(others) > 0 {
		d.skipped = []string{textio.QuoteAll(others)}
	}
	return d
}

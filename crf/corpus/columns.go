package corpus

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// columnSyntax reads columns, in which a line has a token's columns and then its label:
//
//	The DT B-NP
//	cat NN I-NP
type columnSyntax struct {
	opts    *Options
	layout  layout
	warning error
}

func newColumnSyntax(opts *Options, s *sample) (syntax, error) {
	rows := s.tokens()
	if len(rows) == 0 {
		return &columnSyntax{opts: opts, layout: layout{tabs: true, label: noColumn}}, nil
	}
	f := &layoutFinder{opts: opts, rows: rows}
	if err := f.find(); err != nil {
		return nil, s.errorAt(rows[0], err)
	}

	c := &columnSyntax{opts: opts, layout: f.layout}
	if f.warning != nil {
		c.warning = s.errorAt(rows[0], f.warning)
	}
	return c, nil
}

func (s *columnSyntax) roleOf(l line, inSequence bool) role {
	switch {
	case isBlank(l.text):
		return roleBlank
	case isDocumentStart(l.text):
		return roleDocumentStart
	case !inSequence && s.isComment(textio.Trim(l.text)):
		return roleComment
	default:
		return roleItem
	}
}

// isDocumentStart reports whether a line's first column is -DOCSTART-.
func isDocumentStart(text string) bool {
	rest, found := strings.CutPrefix(textio.Trim(text), "-DOCSTART-")
	return found && (rest == "" || textio.IsSpace(rest[0]))
}

var (
	// certainComment matches CoNLL-U's comments, "# key = value" and "# newdoc"; MultiCoNER's "# id 7"; and the
	// probability that CRF++ and Wapiti write above a sequence, as in "# 0.478113".
	certainComment = regexp.MustCompile(`^# (?:[\pL_][^=\t]* =(?: |$)|new(?:doc|par)$|id \S|(?:\d+ )?[01]\.\d+$)`)
	// keyAndValue matches "# key=value" too, which may also be the token # with a label such as Case=Nom.
	keyAndValue = regexp.MustCompile(`^#+(?: +[\pL_][^=]*|[\pL_][^=\t]*)=`)
	// hashAlone matches a line whose first column is #.
	hashAlone = regexp.MustCompile(`^#+(?:[ \t]|$)`)
)

// readsAsComment reports whether a line that starts with # is likely to be a comment, before the layout is known.
func readsAsComment(text string) bool {
	text = textio.Trim(text)
	if !hashAlone.MatchString(text) {
		return false
	}
	const fewestWords = 4
	isProse := !strings.Contains(text, "\t") && len(splitSpaces(text, 0)) >= fewestWords
	return isProse || certainComment.MatchString(text) || keyAndValue.MatchString(text)
}

// isComment reports whether a line that comes before the first token of its sequence is a comment. # can be a
// token too, so a line that has the file's columns and one of its labels is none.
func (s *columnSyntax) isComment(text string) bool {
	if text[0] != '#' {
		return false
	}
	if certainComment.MatchString(text) {
		return true
	}

	fields, fits := s.layout.split(text)
	if !fits {
		return keyAndValue.MatchString(text) || hashAlone.MatchString(text)
	}
	isOddlySplit := s.layout.tabs && !strings.Contains(text, "\t")
	isSuspect := keyAndValue.MatchString(text) || isOddlySplit && hashAlone.MatchString(text)
	return isSuspect && !s.layout.hasKnownLabel(fields)
}

func (s *columnSyntax) parse(text string, seq *crf.Sequence) error {
	l := &s.layout
	fields, fits := l.split(text)
	if !fits {
		return fmt.Errorf("the row has %d columns, and the first had %d", len(fields), l.width)
	}

	var label string
	switch {
	case l.label == noColumn:
	case l.isRagged:
		if len(fields) > l.leastWidth {
			label = textio.Trim(fields[len(fields)-1])
		}
	default:
		label = textio.Trim(fields[l.label])
		fields = slices.Clip(slices.Delete(fields, l.label, l.label+1))
	}
	if l.hasCounter {
		if _, isNumber := parseIndex(fields[0]); !isNumber {
			return fmt.Errorf("the first rows number their tokens, and %s is no number", textio.Quote(fields[0]))
		}
		fields = fields[1:]
	}
	return addItem(seq, crf.Item{Columns: fields}, label, s.opts)
}

// appendTagged repeats a label that is not in the last column before the added ones, so that the two labels stand
// side by side.
func (s *columnSyntax) appendTagged(dst []byte, l line, columns [][]string, item int) ([]byte, error) {
	separator := " "
	if s.layout.tabs || strings.Contains(textio.Trim(l.text), "\t") {
		separator = "\t"
	}
	repeatsLabel := s.layout.label != noColumn && s.layout.label < s.layout.width-1

	if l.role == roleDocumentStart {
		// The label O keeps this line as wide as the others.
		added := len(columns)
		if repeatsLabel {
			added++
		}
		dst = append(dst, textio.Trim(l.text)...)
		return append(dst, strings.Repeat(separator+"O", added)...), nil
	}

	dst = append(dst, s.withoutPadding(l.text)...)
	if repeatsLabel {
		fields, _ := s.layout.split(l.text)
		dst = append(dst, separator...)
		dst = append(dst, fields[s.layout.label]...)
	}
	return appendCells(dst, separator, columns, item)
}

// withoutPadding returns an item's line without the blank fields or the spaces that follow its last column.
func (s *columnSyntax) withoutPadding(text string) string {
	if !s.layout.tabs {
		return strings.TrimRight(text, " \t")
	}
	for range 1 + strings.Count(text, "\t") - s.layout.width {
		at := strings.LastIndexByte(text, '\t')
		if !isBlank(text[at:]) {
			break
		}
		text = text[:at]
	}
	return text
}

func (s *columnSyntax) describe() description {
	d := description{format: "columns", details: []string{"split at spaces", "no labels"}, comment: "comment"}
	d.warning = s.warning
	if s.layout.tabs {
		d.details[0] = "split at tabs"
	}
	if s.layout.label != noColumn {
		d.details[1] = fmt.Sprintf("the label in column %d", s.layout.label)
	}
	if s.layout.hasCounter {
		d.skipped = []string{"the token numbers"}
	}
	return d
}

// splitSpaces splits a line at its runs of spaces and tabs. It is likely to have so many fields.
func splitSpaces(text string, likely int) []string {
	fields := make([]string, 0, likely)
	start := 0
	for end := 0; end <= len(text); end++ {
		if end < len(text) && !textio.IsSpace(text[end]) {
			continue
		}
		if end > start {
			fields = append(fields, text[start:end])
		}
		start = end + 1
	}
	return fields
}

// splitTabs splits a line at its tabs, and trims each field. It drops blank fields from the end of the line, as long
// as there are more than keep fields.
func splitTabs(text string, keep int) []string {
	fields := strings.Split(text, "\t")
	for len(fields) > keep && isBlank(fields[len(fields)-1]) {
		fields = fields[:len(fields)-1]
	}

	for k, field := range fields {
		fields[k] = trimField(field)
	}
	return fields
}

// trimField drops the spaces around a field. A field of only spaces is a token, and stays as it is.
func trimField(field string) string {
	if field == "" || field[0] != ' ' && field[len(field)-1] != ' ' {
		return field // Nearly every field takes this quick way out.
	}
	return cmp.Or(textio.Trim(field), field)
}

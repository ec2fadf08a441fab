package corpus

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// noLabelColumn tells Template.CheckColumns that none of the columns is the label.
const noLabelColumn = -1

// columnSyntax reads columns, in which a line has a token's columns and then its label:
//
//	The DT B-NP
//	cat NN I-NP
//
// The first token's line settles the layout of the whole file.
type columnSyntax struct {
	opts *Options

	tabs     bool // If this is false, runs of spaces separate the columns.
	width    int  // This counts the columns, with the label's. It is 0 until the layout is settled.
	labelled bool // If this is false, the lines have no labels.
}

func newColumnSyntax(opts *Options, name string) (syntax, error) {
	if err := requireTemplate(opts, name); err != nil {
		return nil, err
	}
	return &columnSyntax{opts: opts, tabs: true}, nil
}

// requireTemplate makes sure that opts has a template. Training has a default, but a model must bring its own.
func requireTemplate(opts *Options, name string) error {
	if opts.Template != nil {
		return nil
	}
	if opts.tagging() {
		return &textio.Error{File: name, Err: ErrNoTemplate}
	}
	opts.Template = crf.DefaultTemplate()
	return nil
}

// readsOnlyWord reports whether a template needs no column but the first.
func readsOnlyWord(template *crf.Template) bool {
	return template.CheckColumns(1, noLabelColumn) == nil
}

func (s *columnSyntax) roleOf(text string) role {
	if isDocumentStart(text) {
		return roleDocumentStart
	}
	return roleItem
}

// isDocumentStart reports whether a line's first column is -DOCSTART-.
func isDocumentStart(text string) bool {
	rest, found := strings.CutPrefix(textio.Trim(text), "-DOCSTART-")
	return found && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
}

func (s *columnSyntax) separator() string {
	if s.tabs {
		return "\t"
	}
	return " "
}

func (s *columnSyntax) parse(text string, seq *crf.Sequence) error {
	if s.width == 0 {
		if err := s.settleLayout(text); err != nil {
			return err
		}
	}

	fields := s.split(text)
	if len(fields) != s.width {
		return fmt.Errorf("the row has %d columns, and the first had %d", len(fields), s.width)
	}
	if !s.labelled {
		return addItem(seq, crf.Item{Columns: fields}, "", s.opts)
	}

	last := s.width - 1
	item := crf.Item{Columns: fields[:last:last]}
	return addItem(seq, item, textio.Trim(fields[last]), s.opts)
}

func (s *columnSyntax) appendTagged(dst []byte, text string, added []string) []byte {
	if s.tabs {
		// Any fields beyond the file's width are blank.
		for range 1 + strings.Count(text, "\t") - s.width {
			text = text[:strings.LastIndexByte(text, '\t')]
		}
	} else {
		text = strings.TrimRight(text, " \t")
	}
	return appendColumns(append(dst, text...), s.separator(), added...)
}

// settleLayout works out the layout from the first token's line, and checks that the template fits it.
func (s *columnSyntax) settleLayout(text string) error {
	s.tabs = strings.Contains(textio.Trim(text), "\t")
	width := len(s.split(text))
	labelled, err := s.endsInLabel(width)
	if err != nil {
		return err
	}
	s.width = width
	s.labelled = labelled

	labelColumn := noLabelColumn
	if labelled {
		labelColumn = width - 1
	}
	return s.opts.Template.CheckColumns(width, labelColumn)
}

// endsInLabel reports whether the last of so many columns is the label. In training data it must be. In data to tag,
// the answer depends on what the model was trained on.
func (s *columnSyntax) endsInLabel(width int) (bool, error) {
	if !s.opts.tagging() {
		if width == 1 {
			return false, fmt.Errorf("%w: the row has one column, and the label comes after the others", ErrNoLabel)
		}
		return true, nil
	}

	template := s.opts.Template
	trained := s.opts.Model.Settings()
	widthUnknown := trained.Columns == 0
	wordsOfCoNLLU := trained.Field != "" && readsOnlyWord(template)

	switch {
	case widthUnknown, wordsOfCoNLLU:
		// The training data is no guide, so the last column is the label unless the template reads it.
		return width > 1 && template.CheckColumns(width, width-1) == nil, nil
	case width == trained.Columns+1:
		return true, nil
	case width == trained.Columns:
		return false, nil
	case width == 1:
		// Bare tokens will do if the template reads nothing else, which settleLayout checks.
		return false, nil
	default:
		return false, fmt.Errorf("the row has %d columns, and the model was trained on %d and a label",
			width, trained.Columns)
	}
}

func (s *columnSyntax) split(text string) []string {
	if s.tabs {
		return splitTabs(text, s.width)
	}
	return splitSpaces(text, s.width)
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

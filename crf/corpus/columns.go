package corpus

import (
	"fmt"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

func isDocumentStart(text string) bool {
	rest, ok := strings.CutPrefix(textio.Trim(text), "-DOCSTART-")
	return ok && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
}

// separatorOf returns what separates the columns, given the first token's line.
func separatorOf(text string) string {
	if strings.Contains(textio.Trim(text), "\t") {
		return "\t"
	}
	return " "
}

// split returns a line's columns. Empty ones at its end are dropped while there
// are more than width.
func split(text, separator string, width int) []string {
	if separator == " " {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' })
	}
	fields := strings.Split(text, "\t")
	for len(fields) > width && textio.Trim(fields[len(fields)-1]) == "" {
		fields = fields[:len(fields)-1]
	}
	for k, field := range fields {
		fields[k] = trimField(field)
	}
	return fields
}

func (r *Reader) parseColumns(l *line, seq *crf.Sequence) error {
	if isDocumentStart(l.text) {
		l.role = document
		return nil
	}
	if r.width == 0 {
		r.separator = separatorOf(l.text)
		if err := r.settleColumns(len(split(l.text, r.separator, 0))); err != nil {
			return err
		}
	}
	fields := split(l.text, r.separator, r.width)
	if len(fields) != r.width {
		return fmt.Errorf("the row has %d columns, and the first had %d", len(fields), r.width)
	}
	if !r.labelled {
		return r.addItem(l, seq, crf.Item{Columns: fields}, "")
	}
	last := r.width - 1
	return r.addItem(l, seq, crf.Item{Columns: fields[:last:last]}, textio.Trim(fields[last]))
}

// settleColumns decides, from the first row's width, whether the last column is
// the label.
func (r *Reader) settleColumns(width int) error {
	template, trained := r.opts.Template, r.opts.Model.Settings().Columns
	switch {
	case r.opts.Model == nil && width == 1:
		return fmt.Errorf("%w: the row has one column, and the label comes after the others", ErrNoLabel)
	case r.opts.Model == nil:
		r.labelled = true
	case trained == 0, r.opts.Model.Settings().Field != "" && template.CheckColumns(1, -1) == nil:
		r.labelled = width > 1 && template.CheckColumns(width, width-1) == nil
	case width == trained || width == trained+1:
		r.labelled = width > trained
	case width > 1: // bare tokens will do, if the template reads no more
		return fmt.Errorf("the row has %d columns, and the model was trained on %d and a label", width, trained)
	}
	if r.width = width; r.labelled {
		return template.CheckColumns(width, width-1)
	}
	return template.CheckColumns(width, -1)
}

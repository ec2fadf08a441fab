package corpus

import (
	"fmt"
	"io"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// WriteTagged writes the lines that the last Read went through, and adds the given columns to the items' lines. Each
// column has a cell for each item. After Read has returned io.EOF, the lines are those that follow the file's last
// sequence, and the columns must be empty.
//
// The true label and the first new column end up side by side, as conlleval wants. To that end the true label is
// repeated in CRFsuite's format, where it comes first. CoNLL-U takes only one column, which replaces the label's field.
func (r *Reader) WriteTagged(w io.Writer, columns ...[]string) error {
	if err := r.checkAddedColumns(columns); err != nil {
		return err
	}

	const flushSize = 64 << 10
	out := r.output[:0]
	cells := make([]string, len(columns))
	item := 0
	for _, l := range r.block {
		if l.role == roleItem {
			for k, column := range columns {
				cells[k] = column[item]
			}
			item++
		}
		var err error
		out, err = r.appendLine(out, l, cells)
		if err != nil {
			return err
		}

		out = append(out, '\n')
		if len(out) >= flushSize {
			if _, err := w.Write(out); err != nil {
				return err
			}
			out = out[:0]
		}
	}

	r.output = out
	_, err := w.Write(out)
	return err
}

// checkAddedColumns returns an error unless the columns fit the format and the last sequence.
func (r *Reader) checkAddedColumns(columns [][]string) error {
	if len(columns) == 0 || r.opts.Format == CoNLLU && len(columns) > 1 {
		return fmt.Errorf("%w number of columns %d: CoNLL-U has room for one, and the others need at least one",
			crf.ErrInvalid, len(columns))
	}

	items := 0
	for _, l := range r.block {
		if l.role == roleItem {
			items++
		}
	}
	for _, column := range columns {
		if len(column) != items {
			return fmt.Errorf("%w column: it must have a cell for each of the %d items", crf.ErrInvalid, items)
		}
	}
	return nil
}

// appendLine appends to dst the text to write for a line. cells has an entry for each added column. If the line
// holds an item, the entries are what to add to it.
func (r *Reader) appendLine(dst []byte, l line, cells []string) ([]byte, error) {
	switch l.role {
	case roleItem:
		for _, cell := range cells {
			if wouldSplit(cell, r.syntax.separator()[0]) {
				err := fmt.Errorf("the label %s would split into two columns or lines here", textio.Quote(cell))
				return nil, r.errorAt(l, err)
			}
		}
		return r.syntax.appendTagged(dst, l.text, cells), nil
	case roleDocumentStart:
		// The label O keeps this line as wide as the others.
		dst = append(dst, textio.Trim(l.text)...)
		return append(dst, strings.Repeat(r.syntax.separator()+"O", len(cells))...), nil
	case roleBlank:
		return dst, nil
	default:
		return append(dst, l.text...), nil
	}
}

// wouldSplit reports whether a cell holds the separator, a tab or the end of a line.
func wouldSplit(cell string, separator byte) bool {
	for _, b := range []byte(cell) {
		if b == separator || b == '\t' || b == '\r' || b == '\n' {
			return true
		}
	}
	return false
}

// appendColumns appends each column to dst, with the separator before it.
func appendColumns(dst []byte, separator string, columns ...string) []byte {
	for _, column := range columns {
		dst = append(dst, separator...)
		dst = append(dst, column...)
	}
	return dst
}

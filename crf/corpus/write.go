package corpus

import (
	"fmt"
	"io"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// WriteTagged writes the lines that the last Read went through, and adds the given columns to the items' lines. Each
// column has a cell for each item. After Read has returned io.EOF, the lines are those that follow the file's last
// sequence, and the columns must be empty.
//
// The true label and the first new column end up side by side, as conlleval wants. To that end a true label that is
// not in the last column is repeated. The other formats differ:
//
//   - CoNLL-U takes only one column, which replaces the label's field.
//   - CSV and JSON lines name the new columns predicted, predicted_2 and so on.
//   - Raw text is written as columns, with a line for each token.
func (r *Reader) WriteTagged(w io.Writer, columns ...[]string) error {
	if err := r.checkAddedColumns(columns); err != nil {
		return err
	}

	const flushSize = 64 << 10
	out := r.output[:0]
	item := 0
	for _, l := range r.block {
		var err error
		out, err = r.appendLine(out, l, columns, item)
		if err != nil {
			return r.errorAt(l, err)
		}
		if l.role == roleItem {
			item++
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
	for _, column := range columns {
		if len(column) != r.items {
			return fmt.Errorf("%w column: it must have a cell for each of the %d items", crf.ErrInvalid, r.items)
		}
	}
	return nil
}

// appendLine appends to dst the text to write for a line. item is the number of items on the lines before it.
func (r *Reader) appendLine(dst []byte, l line, columns [][]string, item int) ([]byte, error) {
	switch {
	case l.role.gainsColumns():
		return r.syntax.appendTagged(dst, l, columns, item)
	case isBlank(l.text):
		return dst, nil
	default:
		return append(dst, l.text...), nil
	}
}

// appendCells appends an item's cell of each column to dst, with the separator before it.
func appendCells(dst []byte, separator string, columns [][]string, item int) ([]byte, error) {
	for _, column := range columns {
		if err := checkCell(column[item], separator[0]); err != nil {
			return nil, err
		}
		dst = append(dst, separator...)
		dst = append(dst, column[item]...)
	}
	return dst, nil
}

// checkCell returns an error if a cell holds the separator, a tab or the end of a line.
func checkCell(cell string, separator byte) error {
	for _, b := range []byte(cell) {
		if b == separator || b == '\t' || b == '\r' || b == '\n' {
			return fmt.Errorf("the label %s would split into two columns or lines here", textio.Quote(cell))
		}
	}
	return nil
}

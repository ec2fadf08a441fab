package corpus

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// WriteTagged writes the lines that the last Read went through, with the given
// columns added to each item's. After io.EOF these are the file's last lines,
// and the columns are empty.
//
// The true label and the first new column are then side by side, as conlleval
// wants: in CRFsuite's format, where the label is first, it is repeated. CoNLL-U
// takes one column, which replaces the label's field.
func (r *Reader) WriteTagged(w io.Writer, columns ...[]string) error {
	if len(columns) == 0 || r.opts.Format == CoNLLU && len(columns) > 1 {
		return fmt.Errorf("%w number of columns %d: CoNLL-U has room for one, and the others need at least one", crf.ErrInvalid, len(columns))
	}
	items := len(slices.DeleteFunc(slices.Clone(r.block), func(l line) bool { return l.role != token }))
	if slices.ContainsFunc(columns, func(column []string) bool { return len(column) != items }) {
		return fmt.Errorf("%w column: it must have a cell for each of the %d items", crf.ErrInvalid, items)
	}
	const flushAt = 1 << 16
	var out []byte
	t := 0
	for _, l := range r.block {
		added := make([]string, len(columns))
		switch l.role {
		case token:
			for k, column := range columns {
				if added[k] = column[t]; strings.ContainsAny(added[k], r.separator+"\t\r\n") {
					return r.at(l, fmt.Errorf("the label %s would split into two columns or lines here", textio.Quote(added[k])))
				}
			}
			l.text, t = r.tagged(l.text, added), t+1
		case document:
			l.text = strings.Join(append([]string{textio.Trim(l.text)}, slices.Repeat([]string{"O"}, len(columns))...), r.separator)
		case boundary:
			l.text = ""
		case passive:
		}
		out = append(append(out, l.text...), '\n')
		if len(out) >= flushAt {
			if _, err := w.Write(out); err != nil {
				return err
			}
			out = out[:0]
		}
	}
	_, err := w.Write(out)
	return err
}

func (r *Reader) tagged(text string, added []string) string {
	fields := []string{strings.TrimRight(text, " \t")}
	if r.opts.Format == CoNLLU {
		fields = strings.Split(text, "\t")
		fields[r.field] = added[0]
		return strings.Join(fields, "\t")
	}
	if r.opts.Format == CRFsuite && strings.Contains(text, "\t") {
		fields[0] = strings.TrimRight(text, "\t") // a space at the end is part of a name
	}
	if label, _, _ := strings.Cut(text, "\t"); r.opts.Format == CRFsuite && textio.Trim(label) != "" {
		fields = append(fields, unescape(textio.Trim(label)))
	} else if r.opts.Format == Columns && r.separator == "\t" {
		fields = strings.Split(text, "\t")[:r.width]
	}
	return strings.Join(append(fields, added...), r.separator)
}

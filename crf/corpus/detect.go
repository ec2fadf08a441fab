package corpus

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// look reads ahead until it has so many rows, or with firstOnly a whole
// sequence, and returns those that are not blank or -DOCSTART-.
func (r *Reader) look(limit int, firstOnly bool) (rows []string) {
	for bytes := 0; len(rows) < limit && bytes < textio.MaxLine && r.lines.Next(); {
		text := r.lines.Text()
		r.ahead.add(r.lines.Bytes(), r.lines.Number)
		bytes += len(text) + 64
		if blank := textio.Trim(text) == ""; blank && firstOnly && len(rows) > 0 {
			break
		} else if !blank && !isDocumentStart(text) {
			rows = append(rows, text)
		}
	}
	return rows
}

var extensions = map[string]Format{".crfsuite": CRFsuite, ".conllu": CoNLLU, ".conll": Columns, ".cols": Columns}

// detect finds the format. With a model it looks no further than the first
// sequence, so that tagging a pipe never waits for the second.
func (r *Reader) detect() (Format, error) {
	rows := r.look(2000, r.opts.Model != nil)
	if err := r.lines.Err(); err != nil {
		return Detect, err
	}
	extension := path.Ext(strings.TrimSuffix(strings.ToLower(r.lines.Name), ".gz"))
	named, guess := extensions[extension], guessFormat(rows)
	switch tagging, template := r.opts.Model != nil, r.opts.Template != nil; {
	case named == CRFsuite, named == CoNLLU:
		return named, nil
	case looksLikeCoNLLU(rows):
		return CoNLLU, nil
	case tagging && r.labelsAt(rows, false) && !r.labelsAt(rows, true):
		return Columns, nil
	case tagging && r.labelsAt(rows, true) && guess == CRFsuite:
		return CRFsuite, nil
	case template && (tagging || named == Columns || guess != CRFsuite):
		return Columns, nil
	case template, named == Columns && guess == CRFsuite: // the signs disagree
	case len(rows) == 0, guess == CRFsuite:
		return CRFsuite, nil
	case named == Columns:
		return Columns, nil
	case tagging && strings.HasPrefix(rows[0], "\t"), tagging && r.labelsAt(rows, true):
		return CRFsuite, nil // all that a model without a template can read
	case guess == Columns:
		return Columns, nil
	}
	return Detect, textio.Errorf(r.lines.Name, 0, "%w: the label could be first, as in CRFsuite's format, or last, as in columns", ErrAmbiguous)
}

// labelsAt reports whether most rows start, or else end, with a label of the model.
func (r *Reader) labelsAt(rows []string, start bool) bool {
	labels, count := r.opts.Model.Labels(), 0
	for _, row := range rows {
		fields := split(row, "\t", 0)
		if field := map[bool]string{true: unescape(fields[0]), false: fields[len(fields)-1]}[start]; slices.Contains(labels, field) {
			count++
		}
	}
	return 2*count > len(rows)
}

func looksLikeCoNLLU(rows []string) bool {
	for _, row := range rows {
		if fields := split(row, "\t", conlluFields); !isComment(row) {
			const head = 6
			return len(fields) == conlluFields && (fields[0] == "1" || wordNumber(fields[0]) == 0) &&
				(fields[head] == "_" || fields[head] == "0" || wordNumber(fields[head]) > 0)
		}
	}
	return false
}

// hasAttributeSyntax reports whether most rows end as attributes do, and labels don't.
func hasAttributeSyntax(rows []string) bool {
	count := 0
	for _, row := range rows {
		fields := split(row, "\t", 0)
		last := fields[len(fields)-1]
		if strings.HasPrefix(row, weightPrefix) || len(fields) > 1 && (last == "__BOS__" || last == "__EOS__") {
			return true
		}
		_, value := cutValue(last)
		if _, err := strconv.ParseFloat(value, 64); len(fields) > 1 && (err == nil || strings.Index(last, "=") > 0 || strings.Contains(last, `\:`)) {
			count++
		}
	}
	return 2*count > len(rows)
}

// guessFormat tells CRFsuite's format from columns, or returns Detect. CRFsuite's
// is known by its attributes' syntax, and columns by words that vary far more
// than the labels do.
func guessFormat(rows []string) Format {
	const farMore = 3
	firsts, lasts, widths, commonest := map[string]bool{}, map[string]bool{}, map[int]int{}, 0
	tabs := false
	for _, row := range rows {
		fields := split(row, "\t", 0)
		firsts[fields[0]], lasts[fields[len(fields)-1]] = true, true
		widths[len(fields)]++
		commonest, tabs = max(commonest, widths[len(fields)]), tabs || len(fields) > 1
	}
	ragged := 5*(len(rows)-commonest) > len(rows) // more than a few faulty rows
	switch {
	case !tabs:
		return Columns
	case hasAttributeSyntax(rows) && (ragged || len(firsts) <= len(lasts) || widths[2] == 0 && len(firsts) < 2*len(lasts)):
		return CRFsuite
	case !ragged && len(lasts) > 1 && len(firsts) >= max(20, farMore*len(lasts)) && !hasAttributeSyntax(rows):
		return Columns
	}
	return Detect
}

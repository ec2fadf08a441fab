package corpus

import (
	"strings"

	"github.com/trellis/trellis/crf"
)

// skipsCounter reports whether column 0 numbers the tokens, and is to be skipped. It is only under the built-in
// template, which would take the numbers for words. Any other template was written for the columns as they are.
func (f *layoutFinder) skipsCounter() bool {
	l := &f.layout
	isPossible := isBuiltIn(f.opts.Template) && l.width > 1 && l.label != 0
	if !isPossible || !countsTokens(f.rows, f.fields) || takesNumbersForWords(f.opts.earlierModel()) {
		return false
	}

	last := f.fields.column(lastColumn)
	switch {
	case l.width == 2:
		// The second column must be the words of data without labels, and not labels or a filler.
		return f.opts.tagging() && l.label == noColumn && !f.areLabels(last) && len(distinct(last)) > 1
	case len(f.rows) == 1:
		// One row proves nothing, unless it has a column too many for the model.
		return f.opts.tagging() && l.width > f.opts.earlier().Columns+1 && f.opts.earlier().Columns > 0
	default:
		return true
	}
}

// countsTokens reports whether the first field of each row is one more than that of the row above. At the start of a
// sequence it may be 0 or 1 again.
func countsTokens(rows []row, fields table) bool {
	previous := 0
	for k, r := range rows {
		number, isNumber := parseIndex(fields[k][0])
		startsAgain := r.isFirst && number <= 1
		if !isNumber || number != previous+1 && !startsAgain {
			return false
		}
		previous = number
	}
	return true
}

// takesNumbersForWords reports whether a model with the built-in template was trained on a file that numbered its
// tokens, as the first release let happen. All the words that it knows are then numbers. The model may be nil.
func takesNumbersForWords(model *crf.Model) bool {
	const wordPrefix = "U01:" // The built-in template gives the word so.
	knowsNumber := false
	for w := range model.Weights() {
		word, isWord := strings.CutPrefix(w.Attribute, wordPrefix)
		if !isWord {
			continue
		}
		if _, isNumber := parseIndex(word); !isNumber {
			return false
		}
		knowsNumber = true
	}
	return knowsNumber
}

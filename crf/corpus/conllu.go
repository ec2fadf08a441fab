package corpus

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

const conlluFields = 10

// labelFields are the fields that can be the label. In some, _ is a label like
// any other, and not a missing one.
var labelFields = map[string]struct {
	index    int
	required bool
}{"lemma": {2, false}, "upos": {3, true}, "xpos": {4, true}, "feats": {5, false}, "deprel": {7, true}, "misc": {9, false}}

func (r *Reader) chooseField() error {
	r.opts.Field = cmp.Or(strings.ToLower(r.opts.Field), "upos")
	if r.field = labelFields[r.opts.Field].index; r.field == 0 {
		return fmt.Errorf("%w field %s: it must be upos, xpos, feats, deprel, lemma or misc", crf.ErrInvalid, textio.Quote(r.opts.Field))
	}
	if r.opts.Partial && (r.opts.Field == "feats" || r.opts.Field == "misc") {
		return fmt.Errorf("%w field %s: it has | within its labels, so they cannot be partial", crf.ErrInvalid, r.opts.Field)
	}
	if trained := r.opts.Model.Settings(); trained.Columns > 0 && trained.Field == "" && r.opts.Template.CheckColumns(1, -1) != nil {
		return textio.Errorf(r.lines.Name, 0, "this is CoNLL-U, and the model reads other columns than the word from a file of another kind")
	}
	return r.opts.Template.CheckColumns(conlluFields-1, r.field-1)
}

// wordNumber reads an ID. It is 0 for a range or an empty node, and −1 for no ID.
func wordNumber(id string) int {
	first, second, isPair := strings.Cut(strings.Replace(id, ".", "-", 1), "-")
	n, err := strconv.ParseUint(first, 10, 31)
	if _, secondErr := strconv.ParseUint(second, 10, 31); err != nil || isPair && secondErr != nil || !isPair && n == 0 {
		return -1
	} else if isPair {
		return 0
	}
	return int(n)
}

func isComment(text string) bool { return strings.HasPrefix(textio.Trim(text), "#") }

func (r *Reader) parseCoNLLU(l *line, seq *crf.Sequence) error {
	if isComment(l.text) {
		return nil
	}
	fields := split(l.text, "\t", conlluFields)
	if len(fields) != conlluFields {
		return fmt.Errorf("the row has %d fields, and CoNLL-U has ten, separated by tabs", len(fields))
	}
	switch n := wordNumber(fields[0]); {
	case n == 0:
		return nil
	case n != len(seq.Items)+1:
		return fmt.Errorf("the ID is %s where %d was due; a blank line must end each sentence", textio.Quote(fields[0]), len(seq.Items)+1)
	}
	label := textio.Trim(fields[r.field])
	if fields[r.field] = "_"; label == "_" && labelFields[r.opts.Field].required {
		label = ""
	}
	return r.addItem(l, seq, crf.Item{Columns: fields[1:]}, label)
}

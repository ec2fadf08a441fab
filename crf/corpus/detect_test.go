package corpus_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
)

// manyRows returns 30 rows. In the format, the first argument differs from row to row, as a word does, and the second
// takes two values, as a label does.
func manyRows(format string) string {
	var text strings.Builder
	for k := range 30 {
		fmt.Fprintf(&text, format+"\n", k, k%2)
	}
	return text.String()
}

func TestFormatsAreRecognisedOnlyWhereCertain(t *testing.T) {
	const inDoubt = corpus.Detect
	withTemplate := corpus.Options{Template: crf.DefaultTemplate()}
	modelOfWords := corpus.Options{Model: trainModel(t, 1).WithTemplate(parseTemplate(t, wordTemplate))}
	labelFirst := corpus.Options{LabelColumn: column(0)}
	modelOfAttributes := corpus.Options{Model: trainModel(t, 0)}

	for _, c := range []struct {
		extension string
		text      string
		opts      corpus.Options
		want      corpus.Format
	}{
		{text: manyRows("word%d\tL%d"), want: corpus.Columns},
		{text: manyRows("L%[2]d\tword%[1]d"), want: inDoubt},
		{text: manyRows("L%[2]d\tw=%[1]d"), want: corpus.CRFsuite},
		{text: manyRows("L%[2]d\tw=%[1]d"), opts: withTemplate, want: inDoubt},
		{text: manyRows("# id = 1\nword%d\tL%d\n"), want: corpus.Columns},
		{text: manyRows("0\tword%d\tL%d\n"), want: corpus.Columns},
		{text: manyRows("L%[2]d\tword%[1]d"), opts: labelFirst, want: corpus.Columns},
		{text: manyRows("word%d\tlemma%[1]d\tCase=%d"), want: inDoubt},
		{text: `{"words": ["a"], "ner": ["O"]}`, want: corpus.JSONLines},
		{text: "{ O\n", want: corpus.Columns},
		{text: "Sentence #;Word;Tag\n", want: corpus.CSV},
		{text: "token\tlabel\na\tO\n", want: corpus.CSV},
		{extension: ".conll", text: "word\tNOUN\n", want: corpus.Columns},
		{extension: ".csv", text: manyRows("word%d\tL%d"), want: corpus.Columns},
		{extension: ".conllu", text: "0\ta\tO\n", want: corpus.Columns},
		{text: "sep=;\nword;tag\n", want: corpus.CSV},
		{text: "id\tword\ttag\n", opts: corpus.Options{Template: parseTemplate(t, "U%x[0,1]")}, want: corpus.Columns},
		{text: "# global.columns = FORM UPOS\n", want: corpus.CoNLLU},
		{text: "1\ta=1\ta=2\ta=3\ta=4\ta=5\ta=6\ta=7\ta=8\ta=9\n", want: corpus.CRFsuite},
		{text: "X\tw=a\n", opts: modelOfWords, want: corpus.CRFsuite},
		{text: manyRows("word%d\tCase=%d"), want: inDoubt},
		{text: "B\tw=a\t__BOS__\nI\tw=b\n", want: corpus.CRFsuite},
		{text: "a\tx\nb\ty\n", want: inDoubt},
		{text: "a\tx\nb\ty\n", opts: withTemplate, want: corpus.Columns},
		{text: "X\tx\nX\ty\n", opts: modelOfAttributes, want: corpus.CRFsuite},
		{text: "\tx\n", opts: modelOfAttributes, want: corpus.CRFsuite},
		{extension: ".conll", text: "der\tCase=Nom\nHund\tCase=Acc\n", want: inDoubt},
		{extension: ".CoNLL.gz", text: "a\tx\nb\ty\n", want: corpus.Columns},
		{extension: ".crfsuite", text: "a\tx\nb\ty\n", want: corpus.CRFsuite},
		{extension: ".conll", text: conllu, opts: withTemplate, want: corpus.CoNLLU},
	} {
		name := "f" + c.extension
		r, err := corpus.NewReader(strings.NewReader(c.text), name, c.opts)

		ambiguous := errors.Is(err, corpus.ErrAmbiguous)
		if ambiguous != (c.want == inDoubt) {
			t.Errorf("%s, %.30q: got the error %v, want format %d", name, c.text, err, c.want)
		}
		if err == nil && r.Options().Format != c.want {
			t.Errorf("%s, %.30q: got format %d, want %d", name, c.text, r.Options().Format, c.want)
		}
	}
}

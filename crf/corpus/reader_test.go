package corpus_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"reflect"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/testkit"
)

func ExampleReader() {
	file := strings.NewReader("The DET\ncat NOUN\n\nHello INTJ\n")
	r, err := corpus.NewReader(file, "train.conll", corpus.Options{})
	if err != nil {
		log.Fatal(err)
	}
	data, err := r.Dataset()
	fmt.Println(data.Len(), err)
	// Output: 2 <nil>
}

// readAll returns the sequences of a file with the given text and name.
func readAll(text, name string, opts corpus.Options) ([]crf.Sequence, error) {
	r, err := corpus.NewReader(strings.NewReader(text), name, opts)
	if err != nil {
		return nil, err
	}

	var all []crf.Sequence
	for {
		seq, err := r.Read()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		all = append(all, seq)
	}
}

// trainModel returns a model whose only label is X, trained on items with so many columns. With 0 columns, the model
// has no template.
func trainModel(t testing.TB, columns int) *crf.Model {
	data := new(crf.Dataset)
	if columns > 0 {
		data = crf.NewDataset(crf.DefaultTemplate())
	}
	item := crf.Item{Label: "X", Columns: make([]string, columns)}
	testkit.Must(t, data.Add(crf.Sequence{Items: []crf.Item{item}}))

	model, _, err := crf.Train(t.Context(), data, crf.Options{})
	testkit.Must(t, err)
	return model
}

// wordTemplate reads only the first column.
const wordTemplate = "U%x[0,0]"

func parseTemplate(t testing.TB, text string) *crf.Template {
	template, err := crf.ReadTemplate(strings.NewReader(text), "template")
	testkit.Must(t, err)
	return template
}

// conllu is a sentence of two words, with comments, a range and an empty node.
const conllu = "# text = _ don't\n" +
	"1\t_\t_\tSYM\t_\t_\t0\troot\t_\t_\n" +
	"2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_\n" +
	"2\tdo it\tdo\tAUX\tVB\t_\t1\taux\t_\tA=B C\n" +
	"2.1\tx\t_\t_\t_\t_\t_\t_\t_\t_\n" +
	"\n" +
	"# the end\n"

func token(label string, columns ...string) crf.Item {
	return crf.Item{Label: label, Columns: columns}
}

// samples are files in each format that has labels.
var samples = []struct {
	name   string
	text   string
	tagged string // This is the file as it is written back with the label P for every item.
	want   []crf.Sequence
}{
	{
		name:   "f",
		text:   "@weight:2.5\n:\ta\tb:\t\tc:-1e1\td\\:e\\\\:0\t\\x \n \t\n\n#\\:\tw=1\n",
		tagged: "@weight:2.5\n:\ta\tb:\t\tc:-1e1\td\\:e\\\\:0\t\\x \t:\tP\n\n\n#\\:\tw=1\t#:\tP\n",
		want: []crf.Sequence{
			{Weight: 2.5, Items: []crf.Item{{Label: ":", Attributes: []crf.Attribute{
				{Name: "a", Value: 1},
				{Name: "b", Value: 1},
				{Name: "c", Value: -10},
				{Name: `d:e\`, Value: 0},
				{Name: `\x `, Value: 1},
			}}}},
			{Items: []crf.Item{{Label: "#:", Attributes: []crf.Attribute{{Name: "w=1", Value: 1}}}}},
		},
	},
	{
		name:   "f",
		text:   "-DOCSTART- -X- O\n\n #  a\u00a0b   : \nx y O\n-DOCSTART- -X- O\nz z O\n",
		tagged: "-DOCSTART- -X- O O\n\n #  a\u00a0b   : P\nx y O P\n-DOCSTART- -X- O O\nz z O P\n",
		want: []crf.Sequence{
			{Items: []crf.Item{token(":", "#", "a\u00a0b"), token("O", "x", "y")}},
			{Items: []crf.Item{token("O", "z", "z")}},
		},
	},
	{
		name:   "f.conll",
		text:   "New York\tB\t\n \t O \n\t\n\n",
		tagged: "New York\tB\tP\n \t O \tP\n\n\n",
		want:   []crf.Sequence{{Items: []crf.Item{token("B", "New York"), token("O", " ")}}},
	},
	{
		name:   "f",
		text:   conllu,
		tagged: strings.NewReplacer("SYM", "P", "AUX", "P").Replace(conllu),
		want: []crf.Sequence{{Items: []crf.Item{
			token("SYM", "_", "_", "_", "_", "_", "0", "root", "_", "_"),
			token("AUX", "do it", "do", "_", "VB", "_", "1", "aux", "_", "A=B C"),
		}}},
	},
	{
		name:   "f",
		text:   "# global.columns = ID FORM UPOS NE\n1\ta\tX\t_\n",
		tagged: "# global.columns = ID FORM UPOS NE\n1\ta\tP\t_\n",
		want:   []crf.Sequence{{Items: []crf.Item{token("X", "a", "_", "_")}}},
	},
	{
		name:   "f",
		text:   "Sentence,Word,Tag,predicted\n1,\"a,\nb\",X,c\n,,,\n,d,O,e\n2,f,O,g\n",
		tagged: "Sentence,Word,Tag,predicted,predicted_2\n1,\"a,\nb\",X,c,P\n,,,\n,d,O,e,P\n2,f,O,g,P\n",
		want: []crf.Sequence{
			{Items: []crf.Item{token("X", "a,\nb", "c"), token("O", "d", "e")}},
			{Items: []crf.Item{token("O", "f", "g")}},
		},
	},
	{
		name:   "f",
		text:   `{"id": 1e400, "tokens": ["a", "b"], "tags": ["X", "O"] } ` + "\n\n",
		tagged: `{"id": 1e400, "tokens": ["a", "b"], "tags": ["X", "O"] , "predicted":["P","P"]}` + "\n\n",
		want:   []crf.Sequence{{Items: []crf.Item{token("X", "a"), token("O", "b")}}},
	},
}

func TestEveryFormatInEveryForm(t *testing.T) {
	for _, s := range samples {
		for form, text := range testkit.Forms(s.text) {
			got, err := readAll(text, s.name, corpus.Options{})
			if err != nil || !reflect.DeepEqual(got, s.want) {
				t.Errorf("%q, %s: got %+v, %v", s.text, form, got, err)
			}
		}
	}
}

func TestTheModelSaysWhetherThereIsALabel(t *testing.T) {
	for _, c := range []struct {
		trainedColumns int
		text           string
		label          string
	}{
		{trainedColumns: 2, text: "a b", label: ""},
		{trainedColumns: 2, text: "a b c", label: "c"},
		{trainedColumns: 2, text: "a", label: ""},
		{trainedColumns: 0, text: "a", label: ""},
		{trainedColumns: 0, text: "a b", label: "b"},
	} {
		model := trainModel(t, c.trainedColumns).WithTemplate(parseTemplate(t, wordTemplate))
		got, err := readAll(c.text, "f", corpus.Options{Model: model})
		if err != nil || got[0].Items[0].Label != c.label {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestPartialLabelsGiveTheAllowedOnes(t *testing.T) {
	got, err := readAll("a ?\nb X|Y\nc X\n", "f", corpus.Options{Partial: true})
	testkit.Must(t, err)

	items := got[0].Items
	if fmt.Sprint(items[0].Label, items[1].Allowed, items[2].Allowed) != "[X Y] [X]" {
		t.Errorf("got %+v", got)
	}
}

func TestFaultsGiveTheFileLineAndCause(t *testing.T) {
	suite := corpus.Options{Format: corpus.CRFsuite}
	columns := corpus.Options{Format: corpus.Columns}
	modelOfTwoColumns := corpus.Options{Model: trainModel(t, 2).WithTemplate(parseTemplate(t, wordTemplate))}
	modelOfAttributes := corpus.Options{Model: trainModel(t, 0)}
	readsColumn1 := corpus.Options{Template: parseTemplate(t, "\nU%x[0,1]")}
	readsColumn2 := corpus.Options{Template: parseTemplate(t, "U%x[0,2]")}
	unendedSentence := strings.Replace(conllu, "\n\n", "\n", 1)

	for _, c := range []struct {
		text string
		opts corpus.Options
		want string
	}{
		{
			text: "a\tx\nb\tw:the\n",
			opts: suite,
			want: `f:2: the value "the" of the attribute "w" is not a finite number; write \: for a colon in a name`,
		},
		{text: "a\tx:NaN", opts: suite, want: `f:1: the value "NaN"`},
		{text: "a\tx:-inf", opts: suite, want: `f:1: the value "-inf"`},
		{text: "\n@weight:2\na\tx\nb\tx:1e60\n", opts: suite, want: `f:4: invalid value 1e+60 of the attribute "x"`},
		{text: "@weight:-1\na", opts: suite, want: "f:1: the weight"},
		{text: "a\tx\nb w=c\n", opts: suite, want: `f:2: "b w=c" has spaces where CRFsuite's format needs tabs`},
		{text: "a b\nc d\n", opts: suite, want: `f:1: "a b" has spaces`},
		{text: "a\n\tx\n", opts: suite, want: "f:2: the label is missing"},

		{text: "a b\n\nc d e\n", opts: columns, want: "f:3: the row has 3 columns, and the first had 2"},
		{text: "a\tb\nc\t\n", opts: columns, want: "f:2: the label is missing"},
		{text: "a\n", opts: columns, want: "f:1: the label is missing"},
		{text: "a b c d", opts: modelOfTwoColumns, want: "f:1: the row has 4 columns, and the model was trained on 2"},
		{text: "a b", opts: readsColumn1, want: "template:2: invalid template: column 1 is the label"},
		{text: "a b", opts: modelOfAttributes, want: "f: the model has no template"},
		{text: "a\tX", opts: modelOfAttributes, want: "f: the model has no template"},

		{text: conllu, opts: corpus.Options{Field: "feats", Partial: true}, want: "has | within its labels"},
		{text: conllu, opts: corpus.Options{Field: "xpos"}, want: "f:2: the label is missing"},
		{text: conllu, opts: corpus.Options{Field: "head"}, want: `invalid field "head"`},
		{text: conllu, opts: readsColumn2, want: "column 2 is the label"},
		{text: conllu + "1\ta\n", want: "f:8: the row has 2 fields"},
		{text: unendedSentence + conllu, want: `f:8: the ID is "1" where 3 was due`},
	} {
		r, err := corpus.NewReader(strings.NewReader(c.text), "f", c.opts)
		if err == nil {
			_, err = r.Dataset()
		}
		testkit.Refused(t, err, c.want)
	}
}

func TestAModelFromCoNLLUKeepsItsFieldAndReadsPlainColumns(t *testing.T) {
	r, err := corpus.NewReader(strings.NewReader(conllu), "f", corpus.Options{Field: "DepRel"})
	testkit.Must(t, err)
	data, err := r.Dataset()
	testkit.Must(t, err)
	model, _, err := crf.Train(t.Context(), data, crf.Options{})
	testkit.Must(t, err)

	for _, text := range []string{conllu, "word root\n", "a b\n\n\ufeffword root\n"} {
		got, err := readAll(text, "f", corpus.Options{Model: model})
		testkit.Must(t, err)

		last := got[len(got)-1]
		if last.Items[0].Label != "root" || strings.Contains(fmt.Sprint(got), "\ufeff") {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}

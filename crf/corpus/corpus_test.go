package corpus_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/testkit"
)

func ExampleReader() {
	r, err := corpus.NewReader(strings.NewReader("The DET\ncat NOUN\n\nHello INTJ\n"), "train.conll", corpus.Options{})
	if err != nil {
		log.Fatal(err)
	}
	data, err := r.Dataset()
	fmt.Println(data.Len(), err)
	// Output: 2 <nil>
}

func readAll(text, name string, opts corpus.Options) (all []crf.Sequence, err error) {
	r, err := corpus.NewReader(strings.NewReader(text), name, opts)
	for err == nil {
		var seq crf.Sequence
		if seq, err = r.Read(); errors.Is(err, io.EOF) {
			return all, nil
		}
		all = append(all, seq)
	}
	return nil, err
}

func model(t testing.TB, template string, columns int) *crf.Model {
	var data crf.Dataset
	d := &data
	if columns > 0 {
		d = crf.NewDataset(crf.DefaultTemplate())
	}
	testkit.Must(t, d.Add(crf.Sequence{Items: []crf.Item{{Label: "X", Columns: make([]string, columns)}}}))
	m, _, err := crf.Train(t.Context(), d, crf.Options{})
	if testkit.Must(t, err); template == "" {
		return m
	}
	parsed, err := crf.ReadTemplate(strings.NewReader(template), "template")
	testkit.Must(t, err)
	return m.WithTemplate(parsed)
}

const conllu = "# text = _ don't\n1\t_\t_\tSYM\t_\t_\t0\troot\t_\t_\n2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_\n" +
	"2\tdo it\tdo\tAUX\tVB\t_\t1\taux\t_\tA=B C\n2.1\tx\t_\t_\t_\t_\t_\t_\t_\t_\n\n# the end\n"

func row(label string, columns ...string) crf.Item { return crf.Item{Label: label, Columns: columns} }

var samples = []struct {
	name, text, tagged string
	want               []crf.Sequence
}{
	{
		"f", "@weight:2.5\n:\ta\tb:\t\tc:-1e1\td\\:e\\\\:0\t\\x \n \t\n\n#\\:\tw=1\n",
		"@weight:2.5\n:\ta\tb:\t\tc:-1e1\td\\:e\\\\:0\t\\x \t:\tP\n\n\n#\\:\tw=1\t#:\tP\n",
		[]crf.Sequence{
			{Weight: 2.5, Items: []crf.Item{{Label: ":", Attributes: []crf.Attribute{
				{Name: "a", Value: 1}, {Name: "b", Value: 1}, {Name: "c", Value: -10}, {Name: `d:e\`}, {Name: `\x `, Value: 1},
			}}}},
			{Items: []crf.Item{{Label: "#:", Attributes: []crf.Attribute{{Name: "w=1", Value: 1}}}}},
		},
	},
	{
		"f", "-DOCSTART- -X- O\n\n #  a\u00a0b   : \nx y O\n-DOCSTART- -X- O\nz z O\n",
		"-DOCSTART- -X- O O\n\n #  a\u00a0b   : P\nx y O P\n-DOCSTART- -X- O O\nz z O P\n",
		[]crf.Sequence{{Items: []crf.Item{row(":", "#", "a\u00a0b"), row("O", "x", "y")}}, {Items: []crf.Item{row("O", "z", "z")}}},
	},
	{
		"f.conll", "New York\tB\t\n \t O \n\t\n\n", "New York\tB\tP\n \t O \tP\n\n\n",
		[]crf.Sequence{{Items: []crf.Item{row("B", "New York"), row("O", " ")}}},
	},
	{
		"f", conllu, strings.NewReplacer("SYM", "P", "AUX", "P").Replace(conllu),
		[]crf.Sequence{{Items: []crf.Item{
			row("SYM", "_", "_", "_", "_", "_", "0", "root", "_", "_"), row("AUX", "do it", "do", "_", "VB", "_", "1", "aux", "_", "A=B C"),
		}}},
	},
}

func TestEveryFormatInEveryForm(t *testing.T) {
	for _, s := range samples {
		for form, text := range testkit.Forms(s.text) {
			if got, err := readAll(text, s.name, corpus.Options{}); err != nil || !reflect.DeepEqual(got, s.want) {
				t.Errorf("%q, %s: got %+v, %v", s.text, form, got, err)
			}
		}
	}
}

func TestTaggedFilesAreWrittenBackWhole(t *testing.T) {
	for _, s := range samples {
		r, err := corpus.NewReader(strings.NewReader(s.text), s.name, corpus.Options{})
		var out bytes.Buffer
		for err == nil {
			var seq crf.Sequence
			seq, err = r.Read()
			testkit.Must(t, r.WriteTagged(&out, slices.Repeat([]string{"P"}, len(seq.Items))))
		}
		if !errors.Is(err, io.EOF) || out.String() != s.tagged {
			t.Errorf("got %q, %v; want %q", out.String(), err, s.tagged)
		}
	}
}

func TestFormatsAreRecognisedOnlyWhereCertain(t *testing.T) {
	many := func(format string) (text string) {
		for k := range 30 {
			text += fmt.Sprintf(format, k, k%2) + "\n"
		}
		return text
	}
	for _, c := range []struct {
		name, text string
		opts       corpus.Options
		want       corpus.Format
	}{
		{"f", many("word%d\tL%d"), corpus.Options{}, corpus.Columns},
		{"f", many("L%[2]d\tword%[1]d"), corpus.Options{}, corpus.Detect},
		{"f", many("L%[2]d\tw=%[1]d"), corpus.Options{}, corpus.CRFsuite},
		{"f", many("L%[2]d\tw=%[1]d"), corpus.Options{Template: crf.DefaultTemplate()}, corpus.Detect},
		{"f", many("# sentence\nword%d\tL%d"), corpus.Options{}, corpus.Detect},
		{"f", "1\ta=1\ta=2\ta=3\ta=4\ta=5\ta=6\ta=7\ta=8\ta=9\n", corpus.Options{}, corpus.CRFsuite},
		{"f", "X\tw=a\n", corpus.Options{Model: model(t, "U%x[0,0]", 1)}, corpus.CRFsuite},
		{"f", many("word%d\tCase=%d"), corpus.Options{}, corpus.Detect},
		{"f", "B\tw=a\t__BOS__\nI\tw=b\n", corpus.Options{}, corpus.CRFsuite},
		{"f", "a\tx\nb\ty\n", corpus.Options{}, corpus.Detect},
		{"f", "a\tx\nb\ty\n", corpus.Options{Template: crf.DefaultTemplate()}, corpus.Columns},
		{"f", "X\tx\nX\ty\n", corpus.Options{Model: model(t, "", 0)}, corpus.CRFsuite},
		{"f", "Noor\tNNP\nleft\tVBD\n", corpus.Options{Model: model(t, "", 0)}, corpus.Detect},
		{"f.conll", "der\tCase=Nom\nHund\tCase=Acc\n", corpus.Options{}, corpus.Detect},
		{"f.CoNLL.gz", "a\tx\nb\ty\n", corpus.Options{}, corpus.Columns},
		{"f.crfsuite", "a\tx\nb\ty\n", corpus.Options{}, corpus.CRFsuite},
		{"f.conll", conllu, corpus.Options{Template: crf.DefaultTemplate()}, corpus.CoNLLU},
	} {
		r, err := corpus.NewReader(strings.NewReader(c.text), c.name, c.opts)
		if errors.Is(err, corpus.ErrAmbiguous) != (c.want == corpus.Detect) || err == nil && r.Options().Format != c.want {
			t.Errorf("%s, %.30q: got %v", c.name, c.text, err)
		}
	}
}

func TestTheModelSaysWhetherThereIsALabel(t *testing.T) {
	for _, c := range []struct {
		columns    int
		text, want string
	}{{2, "a b", ""}, {2, "a b c", "c"}, {2, "a", ""}, {0, "a", ""}, {0, "a b", "b"}} {
		got, err := readAll(c.text, "f", corpus.Options{Model: model(t, "U%x[0,0]", c.columns)})
		if err != nil || got[0].Items[0].Label != c.want {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
	got, err := readAll("a ?\nb X|Y\nc X\n", "f", corpus.Options{Partial: true})
	if testkit.Must(t, err); fmt.Sprint(got[0].Items[0].Label, got[0].Items[1].Allowed, got[0].Items[2].Allowed) != "[X Y] [X]" {
		t.Errorf("got %+v", got)
	}
}

func TestFaultsGiveTheFileLineAndCause(t *testing.T) {
	suite, columns := corpus.Options{Format: corpus.CRFsuite}, corpus.Options{Format: corpus.Columns}
	for _, c := range []struct {
		text string
		opts corpus.Options
		want string
	}{
		{"a\tx\nb\tw:the\n", suite, `f:2: the value "the" of the attribute "w" is not a finite number; write \: for a colon in a name`},
		{"a\tx:NaN", suite, `f:1: the value "NaN"`},
		{"a\tx:-inf", suite, `f:1: the value "-inf"`},
		{"\n@weight:2\na\tx\nb\tx:1e60\n", suite, `f:4: invalid value 1e+60 of the attribute "x"`},
		{"@weight:-1\na", suite, "f:1: the weight"},
		{"a\n\tx\n", suite, "f:2: the label is missing"},
		{"a b\n\nc d e\n", columns, "f:3: the row has 3 columns, and the first had 2"},
		{"a\tb\nc\t\n", columns, "f:2: the label is missing"},
		{"a\n", columns, "f:1: the label is missing"},
		{"a b c d", corpus.Options{Model: model(t, "U%x[0,0]", 2)}, "f:1: the row has 4 columns, and the model was trained on 2"},
		{"a b", corpus.Options{Template: model(t, "\nU%x[0,1]", 0).Settings().Template}, "template:2: invalid template: column 1 is the label"},
		{"a b", corpus.Options{Model: model(t, "", 0)}, "f: the model has no template"},
		{"a\tX", corpus.Options{Model: model(t, "", 0)}, "f: the model has no template"},
		{conllu, corpus.Options{Field: "feats", Partial: true}, "has | within its labels"},
		{conllu, corpus.Options{Field: "xpos"}, "f:2: the label is missing"},
		{conllu, corpus.Options{Field: "head"}, `invalid field "head"`},
		{conllu, corpus.Options{Template: model(t, "U%x[0,2]", 0).Settings().Template}, "column 2 is the label"},
		{conllu + "1\ta\n", corpus.Options{}, "f:8: the row has 2 fields"},
		{strings.Replace(conllu, "\n\n", "\n", 1) + conllu, corpus.Options{}, `f:8: the ID is "1" where 3 was due`},
	} {
		r, err := corpus.NewReader(strings.NewReader(c.text), "f", c.opts)
		if err == nil {
			_, err = r.Dataset()
		}
		testkit.Refused(t, err, c.want)
	}
}

func FuzzReader(f *testing.F) {
	for _, s := range samples {
		for format := range 8 {
			f.Add(s.text, uint8(format))
		}
	}
	f.Add(testkit.Forms(conllu)["gzipped UTF-16"], uint8(0))
	m := model(f, "U%x[0,0]", 0)
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		opts := corpus.Options{Format: corpus.Format(choice & 3), Partial: choice&8 != 0}
		if choice&4 != 0 {
			opts.Model = m
		}
		r, err := corpus.NewReader(strings.NewReader(text), "file", opts)
		for data := crf.NewDataset(crf.DefaultTemplate()); err == nil; {
			var seq crf.Sequence
			if seq, err = r.Read(); err == nil {
				err = errors.Join(r.Locate(data.Add(seq)), r.WriteTagged(io.Discard, slices.Repeat([]string{"P"}, len(seq.Items))))
			}
		}
		if !errors.Is(err, io.EOF) && !strings.HasPrefix(err.Error(), "file") {
			t.Errorf("%v doesn't name the file", err)
		}
	})
}

func TestAModelFromCoNLLUKeepsItsFieldAndReadsPlainColumns(t *testing.T) {
	r, err := corpus.NewReader(strings.NewReader(conllu), "f", corpus.Options{Field: "DepRel"})
	testkit.Must(t, err)
	data, err := r.Dataset()
	testkit.Must(t, err)
	m, _, err := crf.Train(t.Context(), data, crf.Options{})
	testkit.Must(t, err)
	for _, text := range []string{conllu, "word root\n", "a b\n\n\ufeffword root\n"} {
		got, err := readAll(text, "f", corpus.Options{Model: m})
		if testkit.Must(t, err); got[len(got)-1].Items[0].Label != "root" || strings.Contains(fmt.Sprint(got), "\ufeff") {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}

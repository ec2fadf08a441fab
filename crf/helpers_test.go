package crf_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/testkit"
)

var must = testkit.Must

var everyAlgorithm = []crf.Algorithm{crf.LBFGS, crf.SGD, crf.Perceptron, crf.PassiveAggressive, crf.AROW}

func near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !testkit.Near(got, want, tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// errorOf returns the error of a call that has two results.
func errorOf(_ any, err error) error { return err }

func dataset(t testing.TB, template *crf.Template, sequences ...crf.Sequence) *crf.Dataset {
	t.Helper()
	d := crf.NewDataset(template)
	for _, seq := range sequences {
		must(t, d.Add(seq))
	}
	return d
}

// crfsuiteReader returns a reader of a text in CRFsuite's format.
func crfsuiteReader(t testing.TB, text string, opts corpus.Options) *corpus.Reader {
	t.Helper()
	opts.Format = corpus.CRFsuite
	r, err := corpus.NewReader(strings.NewReader(text), "f", opts)
	must(t, err)
	return r
}

// parse reads CRFsuite's format, written with spaces for tabs. The label ? is unknown.
func parse(t testing.TB, text string) *crf.Dataset {
	t.Helper()
	withTabs := strings.ReplaceAll(text, " ", "\t")
	d, err := crfsuiteReader(t, withTabs, corpus.Options{Partial: true}).Dataset()
	must(t, err)
	return d
}

func template(t testing.TB, text string) *crf.Template {
	t.Helper()
	tp, err := crf.ReadTemplateFS(strings.NewReader(text), "template", listFiles)
	must(t, err)
	return tp
}

// words makes a sequence from tokens of the form "word/LABEL".
func words(text string) crf.Sequence {
	var seq crf.Sequence
	for _, token := range strings.Fields(text) {
		word, label, _ := strings.Cut(token, "/")
		seq.Items = append(seq.Items, crf.Item{Columns: []string{word}, Label: label})
	}
	return seq
}

// named makes a sequence whose items have one attribute each.
func named(names ...string) crf.Sequence {
	var seq crf.Sequence
	for _, name := range names {
		seq.Items = append(seq.Items, crf.Item{Attributes: []crf.Attribute{{Name: name, Value: 1}}})
	}
	return seq
}

// itemsOf returns a pointer to each item of the sequences, so that a test can change them.
func itemsOf(sequences []crf.Sequence) []*crf.Item {
	var items []*crf.Item
	for _, seq := range sequences {
		for k := range seq.Items {
			items = append(items, &seq.Items[k])
		}
	}
	return items
}

func train(t testing.TB, d *crf.Dataset, opts crf.Options) (*crf.Model, crf.Result) {
	t.Helper()
	m, r, err := crf.Train(t.Context(), d, opts)
	must(t, err)
	return m, r
}

// tag returns the labels that a model gives a sequence, with spaces between them.
func tag(t testing.TB, m *crf.Model, seq crf.Sequence) string {
	t.Helper()
	labels, err := m.Tag(seq)
	must(t, err)
	return strings.Join(labels, " ")
}

// evaluate returns a model's scores on labelled sequences.
func evaluate(t testing.TB, m *crf.Model, sequences []crf.Sequence) crf.Scores {
	t.Helper()
	predicted, err := m.TagBatch(t.Context(), sequences, 0)
	must(t, err)

	var e crf.Evaluation
	for k, seq := range sequences {
		var truth []string
		for _, item := range seq.Items {
			truth = append(truth, item.Label)
		}
		e.Add(truth, predicted[k])
	}
	return e.Scores()
}

func marshal(t testing.TB, m *crf.Model, format crf.Format) []byte {
	t.Helper()
	var b bytes.Buffer
	must(t, m.Write(&b, format))
	return b.Bytes()
}

// sameModel reports whether two models have the same bytes in our own format.
func sameModel(t testing.TB, a, b *crf.Model) bool {
	t.Helper()
	return bytes.Equal(marshal(t, a, crf.TrellisFormat), marshal(t, b, crf.TrellisFormat))
}

func open(t testing.TB, path string) *crf.Model {
	t.Helper()
	m, err := crf.Open(path)
	must(t, err)
	return m
}

// reopen writes a model in a format, and reads it back.
func reopen(t testing.TB, m *crf.Model, format crf.Format) *crf.Model {
	t.Helper()
	again, err := crf.Read(bytes.NewReader(marshal(t, m, format)))
	must(t, err)
	return again
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

package crf_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/testkit"
)

var must = testkit.Must

func near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !testkit.Near(got, want, tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func dataset(t testing.TB, template *crf.Template, sequences ...crf.Sequence) *crf.Dataset {
	t.Helper()
	d := crf.NewDataset(template)
	for _, seq := range sequences {
		must(t, d.Add(seq))
	}
	return d
}

// parse reads CRFsuite's format, written with spaces for tabs.
func parse(t testing.TB, text string) *crf.Dataset {
	t.Helper()
	r, err := corpus.NewReader(strings.NewReader(strings.ReplaceAll(text, " ", "\t")), "f", corpus.Options{Format: corpus.CRFsuite, Partial: true})
	must(t, err)
	d, err := r.Dataset()
	must(t, err)
	return d
}

func template(t testing.TB, text string) *crf.Template {
	t.Helper()
	tp, err := crf.ReadTemplate(strings.NewReader(text), "template")
	must(t, err)
	return tp
}

// words makes a sequence of "word/LABEL" tokens.
func words(text string) (seq crf.Sequence) {
	for _, token := range strings.Fields(text) {
		word, label, _ := strings.Cut(token, "/")
		seq.Items = append(seq.Items, crf.Item{Columns: []string{word}, Label: label})
	}
	return seq
}

// named makes a sequence whose items have one attribute each.
func named(names ...string) (seq crf.Sequence) {
	for _, name := range names {
		seq.Items = append(seq.Items, crf.Item{Attributes: []crf.Attribute{{Name: name, Value: 1}}})
	}
	return seq
}

func train(t testing.TB, d *crf.Dataset, opts crf.Options) (*crf.Model, crf.Result) {
	t.Helper()
	m, r, err := crf.Train(t.Context(), d, opts)
	must(t, err)
	return m, r
}

func tag(t testing.TB, m *crf.Model, seq crf.Sequence) string {
	t.Helper()
	labels, err := m.Tag(seq)
	must(t, err)
	return strings.Join(labels, " ")
}

func marshal(t testing.TB, m *crf.Model, format crf.Format) []byte {
	t.Helper()
	var b bytes.Buffer
	must(t, m.Write(&b, format))
	return b.Bytes()
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func accuracy(t testing.TB, m *crf.Model, sequences []crf.Sequence) crf.Scores {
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

var richLabels = []string{"O", "B-x", "I-x", "B-y", "I-y"}

// rich returns short sequences that use all that an item can hold: frequent and
// rare attributes with values, transition attributes, vectors and weights, and
// if asked, labels that are unknown or one of a set.
func rich(seed uint64, count int, partial bool) (sequences []crf.Sequence) {
	rng := rand.New(rand.NewPCG(seed, 1))
	for k := range count {
		seq := crf.Sequence{Weight: []float64{0, 2.5, 0, crf.Zero}[k%4]}
		for range 1 + rng.IntN(3) {
			label := rng.IntN(len(richLabels))
			item := crf.Item{
				Label: richLabels[label], Vector: []float64{float64(label) + rng.NormFloat64(), rng.NormFloat64()},
				Attributes: []crf.Attribute{
					{Name: "often", Value: rng.NormFloat64()}, {Name: fmt.Sprint("is", label), Value: 1},
					{Name: fmt.Sprint("rare", rng.IntN(30)), Value: -0.5}, {Name: fmt.Sprint("some", rng.IntN(3)), Value: 1},
				},
				TransitionAttributes: []crf.Attribute{{Name: fmt.Sprint("move", rng.IntN(2)), Value: rng.NormFloat64()}},
			}
			if kind := rng.IntN(6); partial && kind < 2 {
				item.Label, item.Allowed = "", [][]string{nil, {item.Label, "O"}}[kind]
			}
			seq.Items = append(seq.Items, item)
		}
		sequences = append(sequences, seq)
	}
	return sequences
}

// enumerate returns every path and its log probability, from the model's list
// of weights alone.
func enumerate(m *crf.Model, seq crf.Sequence) (paths [][]string, logs []float64) {
	weights, labels, top := map[crf.Weight]float64{}, m.Labels(), math.Inf(-1)
	for w := range m.Weights() {
		value := w.Value
		w.Value = 0
		weights[w] = value
	}
	for code := range int(math.Pow(float64(len(labels)), float64(len(seq.Items)))) {
		var path []string
		score := 0.0
		for t, item := range seq.Items {
			path, code = append(path, labels[code%len(labels)]), code/len(labels)
			for _, a := range item.Attributes {
				score += a.Value * weights[crf.Weight{Kind: crf.StateWeight, Attribute: a.Name, Label: path[t]}]
			}
			for d, x := range item.Vector {
				score += x * weights[crf.Weight{Kind: crf.VectorWeight, Dimension: d, Label: path[t]}]
			}
			if t == 0 {
				continue
			}
			score += weights[crf.Weight{Kind: crf.TransitionWeight, From: path[t-1], Label: path[t]}]
			for _, a := range item.TransitionAttributes {
				score += a.Value * weights[crf.Weight{Kind: crf.TransitionAttributeWeight, Attribute: a.Name, From: path[t-1], Label: path[t]}]
			}
		}
		paths, logs, top = append(paths, path), append(logs, score), max(top, score)
	}
	sum := 0.0
	for _, score := range logs {
		sum += math.Exp(score - top)
	}
	for k := range logs {
		logs[k] -= top + math.Log(sum)
	}
	return paths, logs
}

func fits(seq crf.Sequence, path []string) bool {
	for t, item := range seq.Items {
		if item.Label != "" && item.Label != path[t] || item.Allowed != nil && !slices.Contains(item.Allowed, path[t]) {
			return false
		}
	}
	return true
}

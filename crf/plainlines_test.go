package crf_test

import (
	"slices"
	"testing"

	"github.com/trellis/trellis/crf"
)

// newYork is the data of testdata/v1-b0.trellis.
var newYork = []crf.Sequence{words("to/O New/B-LOC York/I-LOC"), words("New/O to/O York/B-LOC")}

// logProbability returns that of a sequence's own labels.
func logProbability(t *testing.T, m *crf.Model, seq crf.Sequence) float64 {
	t.Helper()
	var labels []string
	for _, item := range seq.Items {
		labels = append(labels, item.Label)
	}
	var p crf.Posterior
	must(t, m.Infer(&p, seq))
	result, err := p.LogProbability(labels)
	must(t, err)
	return result
}

func TestABLineWithoutAMacroIsABareB(t *testing.T) {
	const states = "U:%x[0,0]\n"
	bare, _ := train(t, dataset(t, template(t, states+"B"), newYork...), crf.Options{})
	want := slices.Collect(bare.Weights())

	for _, lines := range []string{"B0", "B01:", "B0\nB0", "B\nB0\nB1"} {
		m, _ := train(t, dataset(t, template(t, states+lines), newYork...), crf.Options{})
		if got := slices.Collect(m.Weights()); !slices.Equal(got, want) {
			t.Errorf("%q gives the weights %v, want %v", lines, got, want)
		}
	}
}

func TestTaggingAgreesWithTrainingWhenAMacroAlsoGivesB0(t *testing.T) {
	seq := words("1/A 0/B 1/A 1/A 0/A")
	d := dataset(t, template(t, "U:%x[0,0]\nB0\nB%x[0,0]"), seq)
	m, r := train(t, d, crf.Options{C2: crf.Zero, MaxIterations: 2})
	near(t, "the loss", r.Loss, -logProbability(t, m, seq), 1e-12)
}

func TestAStoredModelKeepsItsWeightsForB0(t *testing.T) {
	stored := open(t, "testdata/v1-b0.trellis")
	const whenStored = -1.6824053039657718
	near(t, "the log probability", logProbability(t, stored, words("New/O York/B-LOC")), whenStored, 1e-12)

	// Training goes on from the same scores, but has them in the pair weights.
	for _, lines := range []string{"B0", "B0\nB0\nB"} {
		tp := template(t, "U:%x[0,0]\n"+lines)
		p, err := crf.NewProblem(dataset(t, tp, newYork...), crf.Options{Init: stored})
		must(t, err)
		continued, err := p.Model(p.Start())
		must(t, err)

		want := logProbability(t, stored.WithTemplate(tp), newYork[0])
		near(t, "the log probability", logProbability(t, continued, newYork[0]), want, 1e-12)
		reopen(t, continued, crf.CRFsuiteFormat) // That format refuses transition attributes.
	}
}

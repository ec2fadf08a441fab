package crf_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// The later data lacks the attributes a and b, so their weights are frozen. Only they can label the
// development data.
func TestTheDevelopmentScoreCountsFrozenWeights(t *testing.T) {
	old := parse(t, "A a\n\nB b\n")
	earlier, _ := train(t, old, crf.Options{})
	_, r := train(t, parse(t, "A x\n\nB y\n"), crf.Options{Init: earlier, Development: old})
	if r.Accuracy != 1 {
		t.Errorf("the accuracy is %v", r.Accuracy)
	}
}

// narrowed returns sequences that lack most of the attributes of those from rich. With an odd seed they
// have one of its two transition attributes, and with an even seed neither.
func narrowed(seed uint64) []crf.Sequence {
	sequences := rich(seed, 12)
	for _, item := range itemsOf(sequences) {
		item.Attributes = item.Attributes[2:3]
		item.TransitionAttributes = nil
		if seed%2 == 1 {
			item.TransitionAttributes = []crf.Attribute{{Name: "move0", Value: 1}}
		}
	}
	return sequences
}

func TestTheDevelopmentScoreIsThatOfTheSavedModel(t *testing.T) {
	for seed := range uint64(6) {
		earlier, _ := train(t, dataset(t, nil, rich(seed, 40)...), crf.Options{})
		later := dataset(t, nil, narrowed(seed)...)
		held := rich(seed+100, 200)
		development := dataset(t, nil, held...)

		for _, opts := range []crf.Options{{}, {Objective: crf.Accuracy}, {Algorithm: crf.Perceptron}} {
			opts.Init = earlier
			opts.Development = development
			opts.MaxIterations = 4
			m, r := train(t, later, opts)
			if want := evaluate(t, m, held).Accuracy; r.Accuracy != want {
				t.Errorf("seed %d: training says %v, and the model scores %v", seed, r.Accuracy, want)
			}
		}
	}
}

func TestTrainingCanStopOnTheF1OfTheSpans(t *testing.T) {
	sequences := rich(4, 90)
	for _, item := range itemsOf(sequences) {
		item.Attributes = item.Attributes[2:]
	}
	heldOut := sequences[30:]

	var all []crf.Progress
	opts := crf.Options{
		C2:                0.01,
		Development:       dataset(t, nil, heldOut...),
		DevelopmentMetric: crf.SpanF1,
		Progress:          func(p crf.Progress) { all = append(all, p) },
	}
	m, r := train(t, dataset(t, nil, sequences[:30]...), opts)
	byF1 := slices.MaxFunc(all, func(a, b crf.Progress) int { return cmp.Compare(a.F1, b.F1) })
	byAccuracy := slices.MaxFunc(all, func(a, b crf.Progress) int { return cmp.Compare(a.Accuracy, b.Accuracy) })
	if byF1.F1 == byAccuracy.F1 {
		t.Error("both metrics choose the same model, so this proves nothing")
	}

	scores := evaluate(t, m, heldOut)
	near(t, "the model's F1", scores.F1, byF1.F1, 1e-12)
	near(t, "the result's F1", r.F1, scores.F1, 1e-12)
	near(t, "the result's accuracy", r.Accuracy, scores.Accuracy, 1e-12)

	plain := parse(t, "a x\nb y\n")
	_, _, err := crf.Train(t.Context(), plain, crf.Options{Development: plain, DevelopmentMetric: crf.SpanF1})
	testkit.Refused(t, err, "the labels mark no spans")
}

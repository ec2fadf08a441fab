package crf_test

import (
	"testing"

	"github.com/trellis/trellis/crf"
)

func TestTheDevelopmentScoreCountsFrozenWeights(t *testing.T) {
	earlier, _ := train(t, parse(t, "A a\n\nB b\n"), crf.Options{})
	_, r := train(t, parse(t, "A x\n\nB y\n"), crf.Options{Init: earlier, Development: parse(t, "A a\n\nB b\n")})
	if r.Accuracy != 1 {
		t.Errorf("the accuracy is %v", r.Accuracy)
	}
}

func TestTheDevelopmentScoreIsThatOfTheSavedModel(t *testing.T) {
	// The later data lacks most of the state attributes, and one or both of the
	// transition attributes.
	later := func(seed uint64) []crf.Sequence {
		sequences := rich(seed, 12, false)
		for _, seq := range sequences {
			for k := range seq.Items {
				item := &seq.Items[k]
				item.Attributes = item.Attributes[2:3]
				item.TransitionAttributes = []crf.Attribute{{Name: "move0", Value: 1}}[:seed%2]
			}
		}
		return sequences
	}
	for seed := range uint64(6) {
		earlier, _ := train(t, dataset(t, nil, rich(seed, 40, false)...), crf.Options{})
		held := rich(seed+100, 200, false)
		for _, opts := range []crf.Options{{}, {Objective: crf.Accuracy}, {Algorithm: crf.Perceptron}} {
			opts.Init, opts.Development, opts.MaxIterations = earlier, dataset(t, nil, held...), 4
			m, r := train(t, dataset(t, nil, later(seed)...), opts)
			if want := accuracy(t, m, held).Accuracy; r.Accuracy != want {
				t.Errorf("seed %d: training says %v, and the model scores %v", seed, r.Accuracy, want)
			}
		}
	}
}

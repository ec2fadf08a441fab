package crf_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

func TestRememberingWordsChangesNoModel(t *testing.T) {
	for seed := range testkit.Seeds(200) {
		rng := rand.New(rand.NewPCG(uint64(seed), 3))
		tp := template(t, awkwardTemplate(rng))
		remembering := crf.NewDataset(tp)
		forgetful := crf.NewForgetfulDataset(tp)
		for range 10 {
			seq := awkwardSequence(rng, pick(rng, 1, 5, 100))
			seq.Items[0].Columns[0] += strings.Repeat("x", pick(rng, 0, 100)) // A long word is not remembered.
			must(t, remembering.Add(seq))
			must(t, forgetful.Add(seq))
		}

		got, _ := train(t, remembering, crf.Options{MaxIterations: 1})
		want, _ := train(t, forgetful, crf.Options{MaxIterations: 1})
		if !sameModel(t, got, want) {
			t.Fatalf("seed %d: the models differ, with the template\n%s", seed, tp)
		}
	}
}

package crf_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/synthetic"
	"github.com/trellis/trellis/internal/testkit"
)

func TestAccuracyTrainingResistsNoisyLabels(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const seeds = 10
	for noise, want := range [][3]float64{{86.4, 88.0, 87.8}, {74.4, 82.1, 86.0}, {85.8, 77.1, 87.7}} {
		var mean [3]float64
		for seed := range uint64(seeds) {
			got, err := synthetic.Contest(t.Context(), seed, synthetic.Noise(noise))
			must(t, err)
			for k := range mean {
				mean[k] += 100 * got[k] / seeds
			}
		}
		if t.Logf("noise %d: %.1f", noise, mean); !slices.EqualFunc(mean[:], want[:], func(a, b float64) bool { return math.Abs(a-b) <= 2 }) {
			t.Errorf("want %v", want)
		}
	}
}

func TestEveryAlgorithmLearnsFromAllKindsOfItem(t *testing.T) {
	d, partial, test := dataset(t, nil, rich(1, 200, false)...), dataset(t, nil, rich(1, 200, true)...), rich(2, 60, false)
	for algorithm := crf.LBFGS; algorithm <= crf.AROW; algorithm++ {
		opts := crf.Options{Algorithm: algorithm, MaxIterations: 25}
		m, _ := train(t, d, opts)
		guessing, _ := train(t, partial, opts)
		if got, less := accuracy(t, m, test).Accuracy, accuracy(t, guessing, test).Accuracy; got < 0.9 || less < 0.8 {
			t.Errorf("algorithm %d reaches %v, and %v with a third of the labels uncertain", algorithm, got, less)
		}
		if again, _ := train(t, d, opts); !bytes.Equal(marshal(t, m, crf.TrellisFormat), marshal(t, again, crf.TrellisFormat)) {
			t.Errorf("algorithm %d doesn't repeat", algorithm)
		}
	}
}

func TestSGDFindsTheMinimumOfLBFGS(t *testing.T) {
	testkit.Slow(t)
	d := dataset(t, nil, rich(1, 40, true)...)
	_, exact := train(t, d, crf.Options{})
	_, r := train(t, d, crf.Options{Algorithm: crf.SGD, MaxIterations: 150, Tolerance: crf.Zero})
	near(t, "the loss", r.Loss, exact.Loss, 0.03)
}

func TestAWeightCountsAsRepeats(t *testing.T) {
	_, weighted := train(t, parse(t, "@weight:2\na x\nb y\n\nb x\n\n@weight:0\na y\n"), crf.Options{AllStates: true})
	_, repeated := train(t, parse(t, "a x\nb y\n\na x\nb y\n\nb x\n"), crf.Options{AllStates: true})
	near(t, "the loss", weighted.Loss, repeated.Loss, 1e-9)
}

func TestVectorsAreAttributesWithoutNames(t *testing.T) {
	dense, sparse := rich(3, 90, false), rich(3, 90, false)
	for k := range dense {
		for n, item := range dense[k].Items {
			dense[k].Items[n] = crf.Item{Label: item.Label, Vector: item.Vector}
			sparse[k].Items[n] = crf.Item{Label: item.Label}
			for d, x := range item.Vector {
				sparse[k].Items[n].Attributes = append(sparse[k].Items[n].Attributes, crf.Attribute{Name: strconv.Itoa(d), Value: x})
			}
		}
	}
	m, got := train(t, dataset(t, nil, dense...), crf.Options{Tolerance: 1e-9})
	_, want := train(t, dataset(t, nil, sparse...), crf.Options{Tolerance: 1e-9})
	near(t, "the loss", got.Loss, want.Loss, 1e-8)
	_, err := m.Tag(named("x"))
	testkit.Refused(t, err, "item 0: invalid vector: it has 0 values, not 2")
}

func TestTrainingContinuesWithNewLabels(t *testing.T) {
	old := parse(t, "a x\nb y\n\nb y\n")
	first, r := train(t, old, crf.Options{})
	if _, again := train(t, old, crf.Options{Init: first}); again.Iterations > 1 || !testkit.Near(again.Loss, r.Loss, 1e-8) {
		t.Errorf("on the same data: %+v after %+v", again, r)
	}
	for algorithm := crf.LBFGS; algorithm <= crf.AROW; algorithm++ {
		second, _ := train(t, parse(t, "d w\nc z\n\nc z\n"), crf.Options{Init: first, Algorithm: algorithm})
		if got := tag(t, second, named("x")) + tag(t, second, named("y")) + tag(t, second, named("z")); got != "abc" {
			t.Errorf("algorithm %d gives %s", algorithm, got)
		}
	}
}

func TestEarlyStoppingKeepsTheBestModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	d, held := dataset(t, nil, synthetic.TwoStates(rng, 3, synthetic.MissedRuns)...), synthetic.TwoStates(rng, 3, synthetic.Clean)
	for _, algorithm := range []crf.Algorithm{crf.LBFGS, crf.SGD, crf.Perceptron} {
		var seen []float64
		m, r := train(t, d, crf.Options{
			Algorithm: algorithm, Development: dataset(t, nil, held...), Patience: 4,
			Progress: func(p crf.Progress) { seen = append(seen, p.Accuracy) },
		})
		best := slices.Max(seen)
		if r.Accuracy != best || accuracy(t, m, held).Accuracy != best || len(seen) != slices.Index(seen, best)+1+4 {
			t.Errorf("algorithm %d: %+v after %v", algorithm, r, seen)
		}
	}
}

func TestCancellingKeepsTheModelSoFar(t *testing.T) {
	d := dataset(t, nil, rich(1, 40, false)...)
	for algorithm := crf.LBFGS; algorithm <= crf.AROW; algorithm++ {
		ctx, cancel := context.WithCancel(t.Context())
		m, r, err := crf.Train(ctx, d, crf.Options{Algorithm: algorithm, Progress: func(crf.Progress) { cancel() }})
		want, _ := train(t, d, crf.Options{Algorithm: algorithm, MaxIterations: 1})
		if !errors.Is(err, context.Canceled) || r.Converged || !bytes.Equal(marshal(t, m, crf.TrellisFormat), marshal(t, want, crf.TrellisFormat)) {
			t.Errorf("algorithm %d: %+v, %v", algorithm, r, err)
		}
		if m, _, err := crf.Train(ctx, d, crf.Options{Algorithm: algorithm}); m != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("algorithm %d gives a model without an iteration, %v", algorithm, err)
		}
		cancel()
	}
}

func TestCrossValidationTrainsWithoutTheFold(t *testing.T) {
	sequences := rich(1, 30, false)
	for _, seq := range sequences {
		for k := range seq.Items {
			seq.Items[k].Attributes = seq.Items[k].Attributes[2:] // so that there are errors
		}
	}
	scores, err := crf.CrossValidate(t.Context(), dataset(t, nil, sequences...), 3, crf.Options{})
	must(t, err)
	var parts [2][]crf.Sequence
	for k, seq := range sequences {
		parts[k%3%2] = append(parts[k%3%2], seq)
	}
	m, _ := train(t, dataset(t, nil, parts[0]...), crf.Options{})
	if want := accuracy(t, m, parts[1]); len(scores) != 3 || scores[1].Accuracy != want.Accuracy || scores[1].Tokens != want.Tokens || want.Accuracy == 1 {
		t.Errorf("got %+v, want %+v", scores[1], want)
	}
}

func TestBadDataAndOptionsAreErrors(t *testing.T) {
	good := parse(t, "a x\n")
	for want, c := range map[string]struct {
		data *crf.Dataset
		opts crf.Options
	}{
		"holds no sequence":                     {data: dataset(t, nil, crf.Sequence{})},
		"data: it holds no":                     {},
		"no item has a label":                   {data: parse(t, "? x\n")},
		"c2 -1":                                 {good, crf.Options{C2: -1}},
		"c1 NaN":                                {good, crf.Options{C1: math.NaN()}},
		"only L-BFGS takes c1":                  {good, crf.Options{C1: 1, Algorithm: crf.SGD}},
		"only L-BFGS and SGD":                   {good, crf.Options{C2: 1, Algorithm: crf.AROW}},
		`"a" is not of the scheme`:              {good, crf.Options{Scheme: chain.BIO}},
		"sequence 1, counting from 0, break it": {parse(t, "B-x a\n? b\n\nO a\nI-x b\n"), crf.Options{Scheme: chain.BIO}},
		"its template":                          {good, crf.Options{Development: dataset(t, crf.DefaultTemplate(), words("x/a"))}},
	} {
		_, _, err := crf.Train(t.Context(), c.data, c.opts)
		if testkit.Refused(t, err, want); !errors.Is(err, crf.ErrInvalid) {
			t.Errorf("%v is not ErrInvalid", err)
		}
	}
	var many crf.Sequence
	for k := range 3000 {
		many.Items = append(many.Items, crf.Item{Label: strconv.Itoa(k)})
	}
	second := func(item crf.Item) crf.Sequence { return crf.Sequence{Items: []crf.Item{{Label: "new"}, item}} }
	for want, seq := range map[string]crf.Sequence{
		`item 1: invalid value NaN of the attribute "x"`: second(crf.Item{Attributes: []crf.Attribute{{Name: "x", Value: math.NaN()}}}),
		"item 1: invalid value +Inf":                     second(crf.Item{TransitionAttributes: []crf.Attribute{{Value: math.Inf(1)}}}),
		"it has 1 values, not 0":                         second(crf.Item{Vector: []float64{1}}),
		"not among those allowed":                        second(crf.Item{Label: "a", Allowed: []string{"b"}}),
		"there is no template":                           words("x/a"),
		"sequence weight -1":                             {Items: named("x").Items, Weight: -1},
		"limit of 2048 labels":                           many,
	} {
		testkit.Refused(t, good.Add(seq), want)
	}
	if m, _ := train(t, good, crf.Options{}); good.Len() != 1 || len(m.Labels()) != 1 {
		t.Error("a refused sequence left something behind")
	}
}

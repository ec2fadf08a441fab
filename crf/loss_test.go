package crf_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

func TestTheSmallestCaseHasCRFsuitesAnswer(t *testing.T) {
	m, r := train(t, parse(t, "a x\nb y\n"), crf.Options{})
	near(t, "the loss", r.Loss, 1.166593, 1e-6)
	for k, w := range m.Heaviest(5) {
		near(t, w.String(), w.Value, []float64{0.313554, 0.202241, 0.202241}[k], 1e-5)
	}
	if got := m.Heaviest(1)[0].String(); m.Len() != 3 || got != `+0.3136  "a" -> "b"` {
		t.Errorf("%d weights, and the heaviest is %s", m.Len(), got)
	}
}

// lossByEnumeration is the definition of both objectives.
func lossByEnumeration(m *crf.Model, sequences []crf.Sequence, objective crf.Objective) (loss float64) {
	for _, seq := range sequences {
		weight := map[float64]float64{0: 1, 2.5: 2.5}[seq.Weight]
		paths, logs := enumerate(m, seq)
		var fitting []float64
		for k, path := range paths {
			if fits(seq, path) {
				fitting = append(fitting, logs[k])
			}
		}
		if objective == crf.Likelihood {
			loss -= weight * floats.LogSumExp(fitting)
			continue
		}
		for t, item := range seq.Items {
			truth, rivals := 0.0, map[string]float64{}
			for k, path := range paths {
				if fits(crf.Sequence{Items: seq.Items[t : t+1]}, path[t:]) {
					truth += math.Exp(logs[k])
				} else {
					rivals[path[t]] += math.Exp(logs[k])
				}
			}
			strongest := 0.0
			for _, p := range rivals {
				strongest = max(strongest, p)
			}
			if item.Label != "" || item.Allowed != nil {
				loss += weight * (1 - 1/(1+math.Exp(-4*(truth-strongest))))
			}
		}
	}
	return loss
}

func TestLossesMatchEnumerationAndGradientsFiniteDifferences(t *testing.T) {
	testkit.EachSet(t, func(t *testing.T) {
		for variant := range 8 {
			rng, sequences := rand.New(rand.NewPCG(uint64(variant), 2)), rich(uint64(variant), 50, variant&2 != 0)
			opts := crf.Options{Objective: crf.Objective(variant & 1), Sharpness: 4, AllStates: variant%3 == 0, AllTransitions: variant%5 == 0}
			for _, seq := range sequences {
				for k := 0; k < len(seq.Items) && variant&4 != 0; k++ {
					seq.Items[k].TransitionAttributes = nil
				}
			}
			p, err := crf.NewProblem(dataset(t, nil, sequences...), opts)
			must(t, err)
			w, direction := p.Start(), p.Start()
			for k := range w {
				w[k], direction[k] = rng.NormFloat64()/2, rng.NormFloat64()
			}
			loss := func(w []float64, from, to int) (float64, []float64) {
				gradient := slices.Repeat([]float64{math.NaN()}, len(w))
				value, err := p.Loss(t.Context(), gradient, w, from, to)
				must(t, err)
				return value, gradient
			}
			value, gradient := loss(w, 0, 50)
			m, err := p.Model(w)
			must(t, err)
			near(t, "the loss", value, lossByEnumeration(m, sequences, opts.Objective), 1e-10)

			const h = 1e-6
			up, _ := loss(floats.AddScaledTo(p.Start(), w, h, direction), 0, 50)
			down, _ := loss(floats.AddScaledTo(p.Start(), w, -h, direction), 0, 50)
			near(t, "the derivative", floats.Dot(gradient, direction), (up-down)/(2*h), 1e-6)

			first, firstGradient := loss(w, 0, 20)
			rest, restGradient := loss(w, 20, 50)
			near(t, "the sum of two shards", first+rest, value, 1e-12)
			if floats.Add(firstGradient, restGradient); !floats.EqualApprox(firstGradient, gradient, 1e-11) || t.Failed() {
				t.Fatalf("variant %d fails, or its shards' gradients don't add up", variant)
			}
		}
	})
}

func TestAnyThreadsGiveTheSameBytes(t *testing.T) {
	d := dataset(t, nil, rich(1, 1100, true)...)
	for _, opts := range []crf.Options{{MaxIterations: 3, Objective: crf.Accuracy}, {MaxIterations: 4, C1: 1}} {
		var want []byte
		for _, opts.Threads = range []int{1, 2, 7} {
			m, _ := train(t, d, opts)
			if got := marshal(t, m, crf.TrellisFormat); want == nil {
				want = got
			} else if !bytes.Equal(got, want) {
				t.Errorf("%d threads give another model", opts.Threads)
			}
		}
	}
}

func TestHugeValuesGiveAFiniteLossAndTrueMarginals(t *testing.T) {
	d := parse(t, "a x:10000\nb y:10000 x:1\na x:9000\n\nb y:3\nb x:-10000\n")
	for algorithm := crf.LBFGS; algorithm <= crf.AROW; algorithm++ {
		m, r := train(t, d, crf.Options{Algorithm: algorithm})
		seq := named("x", "y", "x")
		seq.Items[0].Attributes[0].Value, seq.Items[1].Attributes[0].Value = 1e4, 1e7
		if checkPosterior(t, m, seq); !(r.Loss < 1e9) || tag(t, m, seq)[:3] != "a b" {
			t.Errorf("algorithm %d: the loss is %v, and the labels %s", algorithm, r.Loss, tag(t, m, seq))
		}
	}
}

func TestMinimumFrequencyCountsOccurrences(t *testing.T) {
	d := parse(t, "a minus:-1 cancels:2 once:9\n\na minus:-3 cancels:-2\n\nb other\n")
	for minimum, want := range []int{4, 4, 2, 0} {
		if _, r := train(t, d, crf.Options{MinFrequency: minimum}); r.Candidates != want {
			t.Errorf("a minimum of %d keeps %d weights, want %d", minimum, r.Candidates, want)
		}
	}
	if _, r := train(t, d, crf.Options{AllStates: true, AllTransitions: true, MinFrequency: 2}); r.Candidates != 2*2+4 {
		t.Errorf("all states and transitions are %d weights", r.Candidates)
	}
}

func TestTransitionWeightsFollowThePairsThatOccur(t *testing.T) {
	// Only the word says whether the label changes, and no label says which it is.
	d := dataset(t, template(t, "U:%x[0,0]\nB1:%x[0,0]\n"), words("a/A same/A flip/B same/B flip/A"), words("b/B flip/A same/A flip/B same/B c/C"))
	m, r := train(t, d, crf.Options{C2: 0.01})
	if got := tag(t, m, words("b same flip flip same")); got != "B B A B B" || r.Candidates != 7+5 {
		t.Errorf("got %s, with %d weights", got, r.Candidates)
	}
}

// An extra attribute can only lower the minimum, however large its values.
func TestALargeAttributeDoesNotStallTraining(t *testing.T) {
	testkit.Slow(t)
	loss := func(size float64, inVector bool) float64 {
		rng, sequences := rand.New(rand.NewPCG(1, 1)), rich(1, 100, false)
		for _, seq := range sequences {
			for k := range seq.Items {
				if item, x := &seq.Items[k], size*(1+rng.Float64()); inVector {
					item.Vector = append(item.Vector, x)
				} else {
					item.Attributes = append(item.Attributes, crf.Attribute{Name: "large", Value: x})
				}
			}
		}
		_, r := train(t, dataset(t, nil, sequences...), crf.Options{})
		return r.Loss
	}
	without := loss(0, false)
	for _, size := range []float64{1e4, 1e40} {
		if got := max(loss(size, false), loss(size, true)); got > without || got < 0.9*without {
			t.Errorf("values near %g give the loss %v, against %v without them", size, got, without)
		}
	}
}

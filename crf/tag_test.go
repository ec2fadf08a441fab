package crf_test

import (
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// checkPosterior compares every query with enumeration, for a model without a scheme.
func checkPosterior(t *testing.T, m *crf.Model, seq crf.Sequence) {
	t.Helper()
	var p crf.Posterior
	must(t, m.Infer(&p, seq))
	paths, logs := enumerate(m, seq)
	best := floats.MaxIdx(logs)
	var maxima mat.Dense
	top, topErr := p.NBest(3)
	entropy, entropyErr := p.Entropy()
	span, spanErr := p.Probability(len(seq.Items)-1, paths[best][len(seq.Items)-1:])
	whole, wholeErr := p.LogProbability(paths[0])
	must(t, errors.Join(topErr, entropyErr, spanErr, wholeErr, p.MaxMarginals(&maxima)))
	_, noneErr := p.NBest(0)
	_, pastErr := p.Probability(1, paths[0])
	_, shortErr := p.LogProbability(paths[0][1:])
	if !errors.Is(noneErr, crf.ErrInvalid) || !errors.Is(pastErr, crf.ErrInvalid) || !errors.Is(shortErr, crf.ErrInvalid) || math.IsInf(p.LogPartition(), 0) {
		t.Errorf("bad queries give %v, %v and %v", noneErr, pastErr, shortErr)
	}
	near(t, "a path's log probability", whole, logs[0], 1e-7)
	for k, path := range top {
		near(t, "a best path's log probability", path.LogProbability, slices.Sorted(slices.Values(logs))[len(logs)-1-k], 1e-7)
	}
	if got := tag(t, m, seq); got != strings.Join(paths[best], " ") || !slices.Equal(top[0].Labels, paths[best]) {
		t.Errorf("the best path is given as %s and %v, and is %v", got, top[0], paths[best])
	}
	for _, l := range logs {
		entropy += math.Exp(l) * l
	}
	near(t, "the error in the entropy", entropy, 0, 1e-7)
	for at := range seq.Items {
		for i, label := range m.Labels() {
			sum, most := 0.0, math.Inf(-1)
			for k, path := range paths {
				if path[at] == label {
					sum, most = sum+math.Exp(logs[k]), max(most, logs[k])
				}
			}
			near(t, "a marginal", p.Marginals().At(at, i), sum, 1e-7)
			near(t, "a max-marginal", maxima.At(at, i), most, 1e-7)
			if at == len(seq.Items)-1 && label == paths[best][at] {
				near(t, "a span's probability", span, sum, 1e-7)
			}
		}
	}
}

func TestInferenceMatchesEnumeration(t *testing.T) {
	testkit.EachSet(t, func(t *testing.T) {
		m, _ := train(t, dataset(t, nil, rich(1, 40, false)...), crf.Options{MaxIterations: 5})
		for _, seq := range rich(2, 10, false) {
			checkPosterior(t, m, seq)
		}
	})
}

func TestSchemesAndAllowedLabelsBindEveryDecoder(t *testing.T) {
	trained, _ := train(t, dataset(t, nil, rich(1, 60, false)...), crf.Options{MaxIterations: 10}) // its labels follow no scheme
	rng, broken := rand.New(rand.NewPCG(1, 1)), 0
	valid := func(seq crf.Sequence, path []string) bool {
		for t, label := range path {
			if label[0] == 'I' && (t == 0 || path[t-1][1:] != label[1:]) || seq.Items[t].Allowed != nil && !slices.Contains(seq.Items[t].Allowed, label) {
				return false
			}
		}
		return true
	}
	for _, decoder := range []crf.Decoder{crf.ViterbiDecoder, crf.PosteriorDecoder} {
		m, err := trained.WithDecoder(decoder)
		must(t, err)
		m, err = m.WithScheme(chain.BIO)
		must(t, err)
		var p crf.Posterior
		for _, seq := range rich(2, 100, true) {
			must(t, m.Infer(&p, seq))
			decoded, decodeErr := p.Decode()
			sample, err := p.Sample(rng)
			must(t, errors.Join(decodeErr, err))
			if got := strings.Fields(tag(t, m, seq)); !valid(seq, got) || !valid(seq, sample) || !slices.Equal(got, decoded) {
				t.Fatalf("decoder %d gives %v, %v and the sample %v", decoder, got, decoded, sample)
			}
			if !valid(seq, strings.Fields(tag(t, trained, seq))) {
				broken++
			}
		}
		seq := crf.Sequence{Items: []crf.Item{{Vector: []float64{0, 0}, Allowed: []string{"I-x"}}}}
		if _, err := m.Tag(seq); !errors.Is(err, crf.ErrInfeasible) {
			t.Errorf("got %v", err)
		}
		seq.Items[0].Allowed[0] = "nope"
		_, err = m.TagBatch(t.Context(), []crf.Sequence{{}, seq}, 2)
		testkit.Refused(t, err, `sequence 1: item 0: invalid label "nope"`)
	}
	if broken == 0 {
		t.Error("the model keeps to the scheme by itself, so this proves nothing")
	}
}

func TestAnAccuracyModelDecodesByMarginals(t *testing.T) {
	m, _ := train(t, parse(t, "a x\nb y\n"), crf.Options{Objective: crf.Accuracy})
	if m.Settings().Decoder != crf.PosteriorDecoder || tag(t, m, named("x", "y")) != "a b" || tag(t, m, crf.Sequence{}) != "" {
		t.Errorf("the settings are %+v", m.Settings())
	}
}

func TestZeroValuesAreErrors(t *testing.T) {
	var p crf.Posterior
	var problem crf.Problem
	second := func(_ any, err error) error { return err }
	for _, m := range []*crf.Model{nil, {}} {
		for k, err := range []error{
			second(m.Tag(named("x"))), second(m.TagBatch(t.Context(), nil, 0)), second(m.WithTemplate(nil).WithScheme(chain.BIO)), m.Infer(&p, named("x")),
			m.Write(io.Discard, crf.TrellisFormat), second(p.Decode()), second(p.NBest(1)), second(p.Entropy()), second(p.Sample(nil)),
			second(p.Probability(0, nil)), second(p.LogProbability(nil)), p.MaxMarginals(nil), second(problem.Model(nil)),
			second(problem.Loss(t.Context(), nil, nil, 0, 0)), crf.NewDataset(new(crf.Template)).Add(words("x/a")),
		} {
			if err == nil {
				t.Errorf("call %d gave no error", k)
			}
		}
		if m.Len()+len(m.Labels())+len(m.Heaviest(3)) != 0 || !p.Marginals().IsEmpty() {
			t.Error("an empty model has contents")
		}
	}
}

func TestGoroutinesShareAModel(t *testing.T) {
	m, _ := train(t, dataset(t, nil, rich(1, 40, false)...), crf.Options{MaxIterations: 5, Objective: crf.Accuracy})
	m, err := m.WithScheme(chain.BIO)
	must(t, err)
	sequences := rich(2, 20, false)
	want, err := m.TagBatch(t.Context(), sequences, 1)
	must(t, err)
	var wg sync.WaitGroup
	for range 64 {
		wg.Go(func() {
			if got, err := m.TagBatch(t.Context(), sequences, 2); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
	wg.Wait()
}

func TestScoresCountAsConllevalDoes(t *testing.T) {
	for _, c := range []struct {
		truth, predicted string
		spans            crf.Tally
		f1               float64
	}{
		{"B-a I-a O B-b", "B-a I-a O B-a", crf.Tally{True: 2, Predicted: 2, Correct: 1}, 0.5},
		{"B-a I-a B-a", "I-a I-a I-a", crf.Tally{True: 2, Predicted: 1}, 0},
		{"O B-a B-b", "O I-a I-b", crf.Tally{True: 2, Predicted: 2, Correct: 2}, 1},
		{"B-a-b I-a-b", "B-a-b I-a-c", crf.Tally{True: 1, Predicted: 2}, 0},
		{"S-a S-a B-a E-a I-a", "U-a U-a B-a L-a B-a", crf.Tally{True: 4, Predicted: 4, Correct: 4}, 1},
		{"NOUN L-PAREN", "VERB L-PAREN", crf.Tally{}, 1. / 3},
		{"NOUN S VERB NOUN", "NOUN S NOUN NOUN", crf.Tally{}, (0.8 + 1 + 0) / 3},
	} {
		var e crf.Evaluation
		e.Add(strings.Fields(c.truth), strings.Fields(c.predicted))
		if s := e.Scores(); s.AllSpans != c.spans || !testkit.Near(s.F1, c.f1, 1e-12) {
			t.Errorf("%s as %s: got %+v, F1 %v", c.truth, c.predicted, s.AllSpans, s.F1)
		}
	}
	var e crf.Evaluation
	e.Add([]string{"a", "b", "b", "c", ""}, []string{"a", "a", "a", "b", "a"})
	e.Add([]string{"a"}, []string{"a"})
	s := e.Scores()
	if a := s.Labels[0]; s.Tokens != 5 || s.Accuracy != 0.4 || s.SequenceAccuracy != 0.5 || a.Precision() != 0.5 || a.Recall() != 1 ||
		!slices.Equal(s.Confusions, []crf.Confusion{{True: "b", Predicted: "a", Count: 2}, {True: "c", Predicted: "b", Count: 1}}) {
		t.Errorf("got %+v", s)
	}
}

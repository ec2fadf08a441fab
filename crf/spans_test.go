package crf_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// randomModel returns a model with random weights for the attributes x, y and z, and for pairs of labels.
func randomModel(t *testing.T, rng *rand.Rand, labels []string, scheme chain.Scheme) *crf.Model {
	var all []crf.Weight
	add := func(w crf.Weight) {
		w.Value = 1.5 * rng.NormFloat64()
		all = append(all, w)
	}
	for _, label := range labels {
		for _, attribute := range []string{"x", "y", "z"} {
			add(crf.Weight{Kind: crf.StateWeight, Attribute: attribute, Label: label})
		}
		for _, from := range labels {
			add(crf.Weight{Kind: crf.TransitionWeight, From: from, Label: label})
		}
	}
	if rng.IntN(2) == 0 {
		add(crf.Weight{Kind: crf.TransitionAttributeWeight, Attribute: "x", From: labels[1], Label: labels[2]})
	}
	m, err := crf.NewModel(labels, slices.Values(all), crf.Settings{Scheme: scheme})
	must(t, err)
	return m
}

// isSpan is the definition of a span, for labels such as B-a. A label without a hyphen is outside.
func isSpan(path []string, span crf.Span) bool {
	goesOn := func(t int) bool {
		return t > 0 && t < len(path) &&
			slices.Contains([]string{"B-" + span.Type, "I-" + span.Type}, path[t-1]) &&
			slices.Contains([]string{"I-" + span.Type, "E-" + span.Type}, path[t])
	}
	for t := span.Start + 1; t < span.End; t++ {
		if !goesOn(t) {
			return false
		}
	}
	return strings.HasSuffix(path[span.Start], "-"+span.Type) && !goesOn(span.Start) && !goesOn(span.End)
}

// isRun is the definition of a span for labels of no scheme.
func isRun(path []string, span crf.Span) bool {
	marked := slices.Clone(path)
	for t := range marked {
		marked[t] = "I-" + marked[t]
	}
	return isSpan(marked, span)
}

// keepsTo is the definition of each scheme, for labels such as B-a.
func keepsTo(scheme chain.Scheme, path []string) bool {
	padded := slices.Concat([]string{"O"}, path, []string{"O"})
	for t := 1; t < len(padded); t++ {
		before, label := padded[t-1], padded[t]
		isOpen := before[0] == 'B' || before[0] == 'I'
		continues := label[0] == 'I' || label[0] == 'E'
		if scheme != chain.NoScheme && continues && (!isOpen || before[1:] != label[1:]) {
			return false
		}
		if scheme == chain.BIOES && isOpen && !continues {
			return false
		}
	}
	return true
}

func TestSpansHaveTheProbabilitiesOfEnumeration(t *testing.T) {
	const bio, bioes = "O B-a I-a B-b I-b <PAD>", "O B-a I-a E-a S-a B-b E-b"
	for _, c := range []struct {
		labels string
		scheme chain.Scheme
		holds  func(path []string, span crf.Span) bool
	}{
		{bio, chain.BIO, isSpan},
		{bio, chain.NoScheme, isSpan},
		{bioes, chain.BIOES, isSpan},
		{bioes, chain.NoScheme, isSpan},
		{"O a b", chain.NoScheme, isRun},
	} {
		for seed := range uint64(testkit.Seeds(40)) {
			rng := rand.New(rand.NewPCG(seed, 1))
			m := randomModel(t, rng, strings.Fields(c.labels), c.scheme)
			seq := named([]string{"x", "y", "z", "x"}[seed%4:]...)
			for at := range seq.Items {
				seq.Items[at].TransitionAttributes = seq.Items[at].Attributes
			}
			paths := slices.DeleteFunc(newOracle(m).enumerate(seq), func(p crf.Path) bool {
				return !keepsTo(c.scheme, p.Labels)
			})
			checkSpans(t, m, seq, paths, c.holds)
		}
	}
}

// checkSpans checks the probability of every span that a sequence could have, and those that the model finds.
func checkSpans(t *testing.T, m *crf.Model, seq crf.Sequence, paths []crf.Path, holds func([]string, crf.Span) bool) {
	var p crf.Posterior
	must(t, m.Infer(&p, seq))
	best := strings.Fields(tag(t, m, seq))

	var want []crf.Span
	for start := range seq.Items {
		for end := start + 1; end <= len(seq.Items); end++ {
			for _, spanType := range []string{"a", "b"} {
				span := crf.Span{Type: spanType, Start: start, End: end}
				var err error
				span.Probability, err = p.SpanProbability(spanType, start, end)
				must(t, err)
				near(t, fmt.Sprint(m.Labels(), span), span.Probability, shareOf(paths, span, holds), 1e-12)
				if holds(best, span) {
					want = append(want, span)
				}
			}
		}
	}

	fromModel, err := m.Spans(seq)
	must(t, err)
	fromPosterior, err := p.Spans()
	must(t, err)
	if !slices.Equal(fromModel, want) || !slices.Equal(fromPosterior, want) {
		t.Errorf("%v has the spans %v and %v, want %v", best, fromModel, fromPosterior, want)
	}
}

// shareOf returns the share of the paths' probability that those with a span have.
func shareOf(paths []crf.Path, span crf.Span, holds func([]string, crf.Span) bool) float64 {
	var with, all float64
	for _, path := range paths {
		all += math.Exp(path.LogProbability)
		if holds(path.Labels, span) {
			with += math.Exp(path.LogProbability)
		}
	}
	return with / all
}

// echoModel returns a model that gives each token the label of the same name, if it has one, and otherwise its first.
func echoModel(t *testing.T, labels ...string) *crf.Model {
	var all []crf.Weight
	for _, label := range labels {
		all = append(all, crf.Weight{Attribute: "U" + label, Label: label, Value: 50})
	}
	m, err := crf.NewModel(labels, slices.Values(all), crf.Settings{Template: template(t, "U%x[0,0]")})
	must(t, err)
	return m
}

func TestEveryNotationMarksSpans(t *testing.T) {
	for labels, want := range map[string]string{
		"B_LOC I_LOC O B_PER":                    "LOC 0 2, PER 3 4",
		"LOC-B LOC-I O PER_B":                    "LOC 0 2, PER 3 4",
		"<PAD> B-a_b L-a_b [SEP] U-S":            "a_b 1 3, S 4 5",
		"B M E S":                                " 0 3,  3 4",
		"E E I E":                                "E 0 2, I 2 3, E 3 4",
		"SIZE_M O COLOR":                         "SIZE_M 0 1, COLOR 2 3",
		"SIZE_M SIZE_L O":                        "SIZE_M 0 1, SIZE_L 1 2",
		"PLAN_B O COST DAY":                      "PLAN_B 0 1, COST 2 3, DAY 3 4",
		"B-a X O":                                "a 0 1",
		"title title O year":                     "title 0 2, year 3 4",
		"I-<day> I-<year> <year> I-<year> <day>": "<day> 0 1, <year> 1 3, <year> 3 4, <day> 4 5",
	} {
		tokens := strings.Fields(labels)
		m := echoModel(t, slices.Compact(slices.Sorted(slices.Values(tokens)))...)
		found, err := m.Spans(crf.Tokens(tokens...))
		must(t, err)

		var got []string
		for _, span := range found {
			got = append(got, fmt.Sprintf("%s %d %d", span.Type, span.Start, span.End))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s gives %q, want %s", labels, got, want)
		}
	}
}

func TestASchemeMustSuitTheLabels(t *testing.T) {
	for _, c := range []struct {
		labels string
		scheme chain.Scheme
		want   string
	}{
		{"O LOC-B LOC-I <PAD>", chain.BIO, ""},
		{"O B-LOC I-LOC I-PER", chain.BIO, `"I-PER" could never occur, since there is no label "B-PER"`},
		{"O LOC_B LOC_I", chain.BIOES, `"LOC_B" could never occur, since there is no label "LOC_E"`},
		{"O S-LOC", chain.BIO, `"S-LOC" is not of the scheme BIO`},
		{"NOUN S L-PAREN O", chain.BIOES, `"NOUN" is not of the scheme BIOES`},
	} {
		_, err := echoModel(t, strings.Fields(c.labels)...).WithScheme(c.scheme)
		if c.want == "" {
			must(t, err)
		} else {
			testkit.Refused(t, err, c.want)
		}
	}
}

func TestSpansRefuseWhatDoesNotFit(t *testing.T) {
	m := echoModel(t, "O", "B-a")
	var p crf.Posterior
	testkit.Refused(t, errorOf(p.Spans()), "no result")
	testkit.Refused(t, errorOf(p.SpanProbability("a", 0, 1)), "no result")
	testkit.Refused(t, errorOf(new(crf.Model).Spans(crf.Words("x"))), "the model is empty")

	must(t, m.Infer(&p, crf.Words("x y")))
	testkit.Refused(t, errorOf(p.SpanProbability("a", 1, 1)), "no items from 1 up to 1")
	testkit.Refused(t, errorOf(p.SpanProbability("a", 1, 3)), "no items from 1 up to 3")
	testkit.Refused(t, errorOf(p.SpanProbability("B-a", 0, 1)), "no label of the model marks")

	for _, offsets := range [][][2]int{{{0, 1}}, {{2, 3}, {0, 1}}, {{0, 1}, {2, 4}}, {{1, 0}, {2, 3}}} {
		seq := crf.Words("x y")
		seq.Offsets = offsets
		testkit.Refused(t, errorOf(m.Spans(seq)), "offsets")
	}
}

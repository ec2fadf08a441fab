package chain_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/testkit"
)

func TestPathQueriesMatchEnumeration(t *testing.T) {
	eachTinyProblem(t, func(t *testing.T, p problem, rng *rand.Rand) {
		paths, scores := p.paths()
		m, count := p.model(t), 1+rng.IntN(40)
		got, gotScores, err := m.NBest(count, p.scores)
		if !feasible(scores) {
			if !errors.Is(err, chain.ErrInfeasible) {
				t.Errorf("got %v", err)
			}
			return
		}
		want := slices.DeleteFunc(slices.Sorted(slices.Values(scores)), func(x float64) bool { return x == never })
		slices.Reverse(want)
		if err != nil || !slices.Equal(gotScores, want[:min(count, len(want))]) || !slices.Equal(got[0], paths[floats.MaxIdx(scores)]) {
			t.Fatalf("the %d best scores are %v, %v", count, gotScores, err)
		}
		seen := map[string]bool{}
		for k, y := range got {
			if score, err := m.Score(y, p.scores); err != nil || score != gotScores[k] || p.score(y, 0, len(y)) != score || seen[fmt.Sprint(y)] {
				t.Errorf("path %d, %v, is wrong or repeated", k, y)
			}
			seen[fmt.Sprint(y)] = true
		}

		n, labels := p.scores.Dims()
		best := draw(n, labels, func() float64 { return never })
		start := rng.IntN(n)
		span := got[rng.IntN(len(got))][start : start+rng.IntN(n-start+1)]
		logZ, entropy, spanProbability := floats.LogSumExp(scores), 0.0, 0.0
		for k, y := range paths {
			for t, i := range y {
				best.Set(t, i, max(best.At(t, i), scores[k]))
			}
			if probability := math.Exp(scores[k] - logZ); probability > 0 {
				entropy -= probability * (scores[k] - logZ)
				if slices.Equal(y[start:start+len(span)], span) {
					spanProbability += probability
				}
			}
		}
		nearTable(t, "max-marginals", read(t, func(dst *mat.Dense) error { return m.MaxMarginals(dst, p.scores) }), best)
		post := p.infer(t)
		h, entropyErr := post.Entropy()
		probability, err := post.Probability(start, span)
		must(t, errors.Join(entropyErr, err))
		near(t, "entropy", h, entropy)
		near(t, "the span's probability", probability, spanProbability)
	})
}

func TestNBestOfFewOrTiedPaths(t *testing.T) {
	m, err := chain.New(mat.NewDense(2, 2, nil), nil, nil)
	must(t, err)
	paths, _, err := m.NBest(10, mat.NewDense(2, 2, []float64{2, 0, 1, 0}))
	if got := fmt.Sprint(paths); err != nil || got != "[[0 0] [0 1] [1 0] [1 1]]" {
		t.Errorf("got %s, %v", got, err)
	}
	if paths, _, err = m.NBest(50, mat.NewDense(2000, 2, nil)); err != nil || len(paths) != 50 {
		t.Errorf("of 2^2000 ties: %d paths, %v", len(paths), err)
	}
}

func TestSamplesFollowTheDistribution(t *testing.T) {
	const draws = 10000
	for _, low := range []float64{never, -1000} { // one for each form
		p := ordinary(3, 3, false)
		p.shared.SetCol(0, []float64{low, low, low})
		paths, scores := p.paths()
		post, rng, counts := p.infer(t), rand.New(rand.NewPCG(8, 8)), map[[3]int]float64{}
		for range draws {
			y, err := post.Sample(nil, rng)
			must(t, err)
			counts[[3]int(y)]++
		}
		for k, y := range paths {
			want := draws * math.Exp(scores[k]-floats.LogSumExp(scores))
			if got := counts[[3]int(y)]; math.Abs(got-want) > 4*math.Sqrt(want) {
				t.Errorf("%v form: %v was drawn %v times, want about %.0f", post.Form(), y, got, want)
			}
		}
	}
}

func TestSchemesAllowJustTheWellFormedPaths(t *testing.T) {
	for scheme, c := range map[chain.Scheme]struct{ names, grammar string }{
		chain.BIO:   {"O B-x I-x B-y I-y", `^(O|B-x(I-x)*|B-y(I-y)*)*$`},
		chain.BIOES: {"O B-x I-x E-x S-x B-y L-y U-y", `^(O|S-x|U-y|B-x(I-x)*E-x|B-yL-y)*$`},
	} {
		names, grammar := strings.Fields(c.names), regexp.MustCompile(c.grammar)
		for _, varying := range []bool{false, true} {
			p := ordinary(3, len(names), varying)
			chain.Allow(p.scores, 2, 0, 2, 3)
			m, err := p.model(t).Constrain(scheme, names)
			must(t, err)
			paths, scores := p.paths()
			for k, y := range paths {
				text := names[y[0]] + names[y[1]] + names[y[2]]
				if !grammar.MatchString(text) || !slices.Contains([]int{0, 2, 3}, y[2]) {
					scores[k] = never
				}
				score, err := m.Score(y, p.scores)
				must(t, err)
				near(t, text, score, scores[k])
			}
		}
	}
	_, err := ordinary(1, 2, false).model(t).Constrain(chain.BIO, []string{"O", "NOUN"})
	testkit.Refused(t, err, `"NOUN" is not of the scheme BIO`)
}

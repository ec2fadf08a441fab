package chain_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/testkit"
)

func TestViterbiMatchesEnumeration(t *testing.T) {
	eachTinyProblem(t, func(t *testing.T, p problem, _ *rand.Rand) {
		paths, scores := p.paths()
		path, score, err := p.model(t).Viterbi(nil, p.scores)
		if !feasible(scores) {
			if !errors.Is(err, chain.ErrInfeasible) {
				t.Errorf("got %v, want ErrInfeasible", err)
			}
			return
		}
		if best := floats.MaxIdx(scores); err != nil || score != scores[best] || !slices.Equal(path, paths[best]) {
			t.Errorf("got %v, %v, %v; want %v, %v", path, score, err, paths[best], scores[best])
		}
	})
}

func TestMarginalsAndGradientsMatchEnumeration(t *testing.T) {
	forms := map[chain.Form]int{}
	var post chain.Posterior // reused across shapes, sets and forms
	eachTinyProblem(t, func(t *testing.T, p problem, rng *rand.Rand) {
		paths, scores := p.paths()
		if err := p.model(t).Infer(&post, p.scores); !feasible(scores) || err != nil {
			if feasible(scores) || !errors.Is(err, chain.ErrInfeasible) {
				t.Errorf("got %v", err)
			}
			return
		}
		forms[post.Form()]++
		n, labels := p.scores.Dims()
		weights, logZ := draw(n, labels, rng.NormFloat64), floats.LogSumExp(scores)
		total, mean := make([]float64, len(paths)), 0.0
		for k, y := range paths {
			for t, i := range y {
				total[k] += weights.At(t, i)
			}
			mean += total[k] * math.Exp(scores[k]-logZ)
		}
		marginals, dScores := mat.NewDense(n, labels, nil), mat.NewDense(n, labels, nil)
		pairs, dTransition := mat.NewDense(labels, labels, nil), mat.NewDense(labels, labels, nil)
		for k, y := range paths {
			probability := math.Exp(scores[k] - logZ)
			for t, i := range y {
				add(marginals, t, i, probability)
				add(dScores, t, i, probability*(total[k]-mean))
				if t > 0 {
					add(pairs, y[t-1], i, probability)
					add(dTransition, y[t-1], i, probability*(total[k]-mean))
				}
			}
		}
		near(t, "log Z", post.LogPartition(), logZ)
		nearTable(t, "marginals", post.Marginals(), marginals)
		nearTable(t, "pair marginals", read(t, post.PairMarginals), pairs)
		var du, da mat.Dense
		must(t, post.Gradient(&du, &da, weights))
		nearTable(t, "dScores", &du, dScores)
		nearTable(t, "dTransition", &da, dTransition)
	})
	if forms[chain.ScaledForm] < 10 || forms[chain.LogForm] < 10 {
		t.Errorf("the forms ran %v times", forms)
	}
}

// α and β sum the scores of the parts of paths up to and after a position, and
// α* and β* weight each part by its sum of centred weights.
func TestRecurrencesMatchTheirDefinitions(t *testing.T) {
	eachTinyProblem(t, func(t *testing.T, p problem, rng *rand.Rand) {
		paths, scores := p.paths()
		if !feasible(scores) {
			return
		}
		n, labels := p.scores.Dims()
		post, weights := p.infer(t), draw(n, labels, rng.NormFloat64)
		must(t, post.Gradient(nil, nil, weights))
		define := func(at, label, lo, hi int) (logSum, mean float64) {
			var parts, totals []float64
			for _, y := range paths {
				other := slices.Concat(y[:min(lo, at)], y[hi:])
				if y[at] != label || slices.ContainsFunc(other, func(i int) bool { return i != 0 }) {
					continue
				}
				total := 0.0
				for s := lo; s < hi; s++ {
					total += weights.At(s, y[s]) - floats.Dot(weights.RawRowView(s), post.Marginals().RawRowView(s))
				}
				parts, totals = append(parts, p.score(y, lo, hi)), append(totals, total)
			}
			logSum = floats.LogSumExp(parts)
			for k := 0; k < len(parts) && logSum > never; k++ {
				mean += math.Exp(parts[k]-logSum) * totals[k]
			}
			return logSum, mean
		}
		logAlpha, logBeta := read(t, post.LogAlpha), read(t, post.LogBeta)
		alphaStar, betaStar := read(t, post.AlphaStar), read(t, post.BetaStar)
		for at := range n {
			for i := range labels {
				alpha, aStar := define(at, i, 0, at+1)
				beta, bStar := define(at, i, at+1, n)
				if alpha == never {
					beta, bStar = never, 0
				}
				if sum := alpha + beta; post.Form() == chain.ScaledForm && sum > never && sum < post.LogPartition()-100 {
					continue // a share too small for the scaled form to promise
				} else if post.Form() == chain.ScaledForm && sum == never && alpha < floats.Max(logAlpha.RawRowView(at))-100 && alpha > never {
					continue
				}
				near(t, "log α", logAlpha.At(at, i), alpha)
				near(t, "log β", logBeta.At(at, i), beta)
				near(t, "α*/α", alphaStar.At(at, i), aStar)
				near(t, "β*/β", betaStar.At(at, i), bStar)
			}
		}
	})
}

// These are long enough to take several calls of each kernel.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	testkit.EachSet(t, func(t *testing.T) {
		for _, form := range []chain.Form{chain.ScaledForm, chain.LogForm} {
			for _, shape := range [][2]int{{1100, 3}, {120, 22}, {30, 53}} {
				rng := rand.New(rand.NewPCG(3, 3))
				n, labels := shape[0], shape[1]
				p := problem{scores: draw(n, labels, rng.NormFloat64), shared: draw(labels, labels, rng.NormFloat64)}
				if form == chain.LogForm {
					p.shared.SetCol(0, slices.Repeat([]float64{-1000}, labels))
				}
				weights, post := draw(n, labels, rng.NormFloat64), p.infer(t)
				if post.Form() != form {
					t.Fatalf("the %v form ran, want %v", post.Form(), form)
				}
				var dScores, dTransition mat.Dense
				must(t, post.Gradient(&dScores, &dTransition, weights))
				inner := func(x, y *mat.Dense) float64 {
					var product mat.Dense
					product.MulElem(x, y)
					return mat.Sum(&product)
				}
				for _, c := range []struct{ input, gradient, logZGradient *mat.Dense }{
					{p.scores, &dScores, post.Marginals()}, {p.shared, &dTransition, read(t, post.PairMarginals)},
				} {
					const h = 1e-5
					rows, _ := c.input.Dims()
					direction := draw(rows, labels, rng.NormFloat64)
					move := func(by float64) *chain.Posterior {
						c.input.Apply(func(i, j int, x float64) float64 { return x + by*direction.At(i, j) }, c.input)
						return p.infer(t)
					}
					up, down, _ := move(h), move(-2*h), move(h)
					for _, pair := range [][2]float64{
						{inner(c.gradient, direction), inner(up.Marginals(), weights) - inner(down.Marginals(), weights)},
						{inner(c.logZGradient, direction), up.LogPartition() - down.LogPartition()},
					} {
						if !testkit.Near(pair[0], pair[1]/(2*h), 1e-6) {
							t.Errorf("%v form, %v: derivative %v, difference %v", form, shape, pair[0], pair[1]/(2*h))
						}
					}
				}
			}
		}
	})
}

func TestViterbiPathsAreIdenticalOnAllSets(t *testing.T) {
	for seed, labels := range []int{2, 3, 7, 8, 22, 45, 101} {
		for _, stay := range []float64{0, 3, 50} {
			rng := rand.New(rand.NewPCG(uint64(seed), 4))
			value := func() float64 { return float64(rng.IntN(5)) / 10 } // ties, and near ties from rounding
			p := problem{scores: draw(12000/labels, labels, value), shared: draw(labels, labels, value)}
			for i := range labels {
				add(p.shared, i, i, stay)
			}
			var want []int
			for _, set := range kernels.Available() {
				kernels.With(set, func() {
					path, score, err := p.model(t).Viterbi(nil, p.scores)
					must(t, err)
					near(t, "the path's score", p.score(path, 0, len(path)), score)
					if want == nil {
						want = path
					} else if !slices.Equal(path, want) {
						t.Errorf("L = %d: %v gives another path", labels, set)
					}
				})
			}
		}
	}
}

func TestTheGuardCatchesUnderflow(t *testing.T) {
	noSwitch := mat.NewDense(2, 2, []float64{0, never, never, 0})
	slow := mat.NewDense(3400, 2, nil)
	for t := range 3400 {
		slow.Set(t, 1, map[bool]float64{true: -1, false: 1}[t < 1650])
	}
	testkit.EachSet(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			problem
			logZ float64
		}{
			"live, with α = 0": {problem{scores: mat.NewDense(4, 2, []float64{0, -800, 0, 290, 0, 290, 0, 290}), shared: noSwitch}, 70},
			"by a start score": {problem{scores: mat.NewDense(4, 2, []float64{0, 0, 0, 290, 0, 290, 0, 290}), shared: noSwitch, start: []float64{0, -800}}, 70},
			"by an end score":  {problem{scores: mat.NewDense(2, 2, []float64{0, 0, 0, -800}), shared: noSwitch, end: []float64{0, 900}}, 100},
			"small scores":     {problem{scores: slow, shared: noSwitch}, 100},
		} {
			post := c.infer(t)
			near(t, name, post.LogPartition(), c.logZ)
			near(t, name, post.Marginals().At(0, 1), 1)
		}
	})
}

func TestForbiddenMovesStayOnTheScaledForm(t *testing.T) {
	testkit.EachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 5))
		// O, B, I: I neither starts nor follows O, and some positions must be O.
		p := problem{scores: draw(2000, 3, rng.NormFloat64), shared: draw(3, 3, rng.NormFloat64), start: []float64{0, 0, never}}
		p.shared.Set(0, 2, never)
		for t := 0; t < 1999; t += 7 {
			p.scores.SetRow(t, []float64{0, never, never})
			p.scores.Set(t+1, 2, 1e6) // out of reach, so of no effect
		}
		post := p.infer(t)
		if post.Form() != chain.ScaledForm || post.Marginals().At(1, 2) != 0 {
			t.Errorf("the %v form gives P(I after O) = %v", post.Form(), post.Marginals().At(1, 2))
		}
	})
}

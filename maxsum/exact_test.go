package maxsum_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/synthetic"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
)

func prove(t *testing.T, s solved) {
	r, err := maxsum.Solve(t.Context(), s.Problem, maxsum.Options{})
	must(t, err)
	if checkResult(t, s.Problem, r, s.Optimum); !r.Optimal || !r.Converged {
		t.Errorf("%s is not proved: %v to %v", s.name, r.LowerBound, r.Cost)
	}
}

func TestKnownOptimaAreProved(t *testing.T) {
	for k, s := range loadAll(t) {
		if k%5 == 0 || !testing.Short() {
			prove(t, s)
		}
	}
}

func TestARealProblemIsProved(t *testing.T) {
	prove(t, load(t, testkit.Data(t, "bedexit/problem.json")))
}

func TestExactSearchMatchesEnumeration(t *testing.T) {
	kinds := map[string]int{}
	for seed := range testkit.Seeds(6000) {
		p := tiny(seed)
		_, states := p.Dissimilarity.Dims()
		limit := states
		if seed%2 == 1 {
			limit = 1 + seed/14%states
			p.MaxStates = limit
		}
		optimum := enumerate(p, limit)
		for _, iterations := range []int{0, 1 + seed%4} {
			r, err := maxsum.Solve(t.Context(), p, maxsum.Options{MaxIterations: iterations})
			switch {
			case errors.Is(err, maxsum.ErrWorkLimit) && iterations > 0 && p.MaxStates > 0:
				kinds["no answer yet"]++
			case errors.Is(err, maxsum.ErrInfeasible) && math.IsInf(optimum, 1):
				kinds["infeasible"]++
			case err != nil || len(r.States) > limit || iterations == 0 && !r.Optimal:
				t.Errorf("got %+v, %v; the optimum is %v", r, err, optimum)
			default:
				kinds[map[bool]string{true: "proved", false: "cut short"}[r.Optimal]]++
				checkResult(t, p, r, optimum)
			}
			if t.Failed() {
				t.Fatalf("seed %d, %d iterations", seed, iterations)
			}
		}
	}
	if len(kinds) != 4 {
		t.Errorf("the cases were %v", kinds)
	}
}

// bySubsets finds the optimum from a plain Viterbi over every set of states.
func bySubsets(p maxsum.Problem) float64 {
	steps, states := p.Dissimilarity.Dims()
	best := math.Inf(1)
	for mask := 1; mask < 1<<states; mask++ {
		var set []int
		for i := range states {
			if mask>>i&1 == 1 {
				set = append(set, i)
			}
		}
		if p.MaxStates > 0 && len(set) > p.MaxStates {
			continue
		}
		var before []float64
		for t := range steps {
			now := make([]float64, len(set))
			for n, j := range set {
				reach := -p.Beta * math.Log(1/float64(states))
				for m := range before {
					if c := before[m] - p.Beta*math.Log(p.Transition.At(set[m], j)); m == 0 || c < reach {
						reach = c
					}
				}
				now[n] = reach + p.Dissimilarity.At(t, j)
			}
			before = now
		}
		best = min(best, mat.Min(mat.NewVecDense(len(set), before))+p.Lambda*float64(len(set)))
	}
	return best
}

// These are large enough to need branching.
func TestExactSearchMatchesAllSubsets(t *testing.T) {
	testkit.Slow(t)
	for seed := range 60 {
		const steps, states = 24, 8
		rng := rand.New(rand.NewPCG(uint64(seed), 1))
		p := maxsum.Problem{Dissimilarity: mat.NewDense(steps, states, nil), Transition: mat.NewDense(states, states, nil), Beta: 0.2}
		p.Dissimilarity.Apply(func(int, int, float64) float64 { return rng.Float64() }, p.Dissimilarity)
		p.Transition.Apply(func(i, j int, _ float64) float64 {
			if seed%3 == 0 && j < i && j < 4 { // some states can be folded
				return 0
			}
			return rng.Float64()
		}, p.Transition)
		p.Lambda, p.MaxStates = float64(seed%4)/2, seed%5
		prove(t, solved{Problem: p, Optimum: bySubsets(p)})
	}
}

func TestALimitedSearchRepeatsExactly(t *testing.T) {
	s := load(t, "testdata/problems/random_m24_t20.json")
	var want *maxsum.Result
	testkit.EachSet(t, func(t *testing.T) {
		r, err := maxsum.Solve(t.Context(), s.Problem, maxsum.Options{Work: 4e6})
		must(t, err)
		if checkResult(t, s.Problem, r, s.Optimum); want == nil {
			want = &r
		}
		if r.Optimal || r.Converged || !reflect.DeepEqual(r, *want) {
			t.Errorf("got %+v, want %+v, cut short", r, *want)
		}
	})
}

func TestACancelledSearchHasAnAnswerAndABound(t *testing.T) {
	s := load(t, "testdata/problems/random_m24_t20.json")
	for _, after := range []int{0, 1, 10, 35} {
		ctx, cancel := context.WithCancel(t.Context())
		if after == 0 {
			cancel()
		}
		r, err := maxsum.Solve(ctx, s.Problem, maxsum.Options{Progress: func(p maxsum.Progress) {
			if p.LowerBound > s.Optimum || p.Cost < s.Optimum-1e-9 {
				t.Errorf("progress %+v", p)
			}
			if p.Iteration == after {
				cancel()
			}
		}})
		cancel()
		if checkResult(t, s.Problem, r, s.Optimum); !errors.Is(err, context.Canceled) || r.Iterations != after {
			t.Errorf("after %d: got %+v, %v", after, r, err)
		}
	}
}

func TestTiesGiveTheLowestDistinctStates(t *testing.T) {
	// Three groups of steps, each served equally well by two twins.
	d := mat.NewDense(6, 6, nil)
	d.Apply(func(t, i int, _ float64) float64 { return math.Abs(float64(t/2 - i/2)) }, d)
	testkit.EachSet(t, func(t *testing.T) {
		r, err := maxsum.Solve(t.Context(), maxsum.Problem{Dissimilarity: d, MaxStates: 4}, maxsum.Options{})
		if err != nil || !reflect.DeepEqual(r.States, []int{0, 2, 4}) {
			t.Errorf("got %v, %v", r.States, err)
		}
	})
}

func BenchmarkExact(b *testing.B) {
	for _, s := range loadAll(b) {
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				if r, err := maxsum.Solve(b.Context(), s.Problem, maxsum.Options{}); err != nil || !r.Optimal {
					b.Fatal(r, err)
				}
			}
		})
	}
}

// BenchmarkLarge runs until the default work is spent, and reports the gap.
func BenchmarkLarge(b *testing.B) {
	p, _ := synthetic.Sticky(1, 5000, 200, 200, 0.95)
	b.ReportAllocs()
	for b.Loop() {
		r, err := maxsum.Solve(b.Context(), p, maxsum.Options{})
		must(b, err)
		b.ReportMetric(100*(r.Cost-r.LowerBound)/r.Cost, "%gap")
		b.ReportMetric(float64(len(r.States)), "states")
	}
}

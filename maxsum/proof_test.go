package maxsum_test

import (
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
)

var hostileProblems = flag.Int("hostile", 5000, "the number of seeded problems in TestNoFalseProofOrBound")

// hostile returns a tiny problem in units from 1e-30 to 1e30, in which some
// costs are masks from 1e6 to 1e90.
func hostile(seed int) maxsum.Problem {
	rng := rand.New(rand.NewPCG(uint64(seed), 9))
	power := func(lo, hi int) float64 { return math.Pow10(lo + rng.IntN(hi-lo+1)) }

	p := tiny(seed)
	steps, states := p.Dissimilarity.Dims()
	scale := 1.0
	if rng.IntN(2) == 0 {
		scale = power(-30, 30)
	}
	p.Dissimilarity.Scale(scale, p.Dissimilarity)
	p.Lambda *= scale
	p.Beta *= scale

	mask, masksDiffer := power(6, 90), rng.IntN(4) == 0
	for range rng.IntN(1 + steps*states/3) {
		if masksDiffer {
			mask = power(6, 90)
		}
		p.Dissimilarity.Set(rng.IntN(steps), rng.IntN(states), mask)
	}
	if rng.IntN(5) > 0 {
		p.MaxStates = 1 + rng.IntN(min(3, states))
	}
	return p
}

// magnitude returns the sum of the magnitudes of the terms of a path's cost.
func magnitude(p maxsum.Problem, path []int) float64 {
	sum := cost(p, path)
	for t, i := range path {
		sum += 2 * max(0, -p.Dissimilarity.At(t, i))
	}
	return sum
}

// checkProof solves p, perhaps with few iterations, and compares every claim
// with the optimum. The tolerance is relative, so that it holds in any units.
func checkProof(t *testing.T, p maxsum.Problem, optimum float64, iterations int) {
	t.Helper()
	highest := math.Inf(-1)
	r, err := maxsum.Solve(t.Context(), p, maxsum.Options{
		MaxIterations: iterations,
		Progress:      func(at maxsum.Progress) { highest = max(highest, at.LowerBound) },
	})
	if errors.Is(err, maxsum.ErrInfeasible) && math.IsInf(optimum, 1) || errors.Is(err, maxsum.ErrWorkLimit) && iterations > 0 {
		return
	}
	if err != nil {
		t.Errorf("got %v; the optimum is %v", err, optimum)
		return
	}
	slack := 2e-9*math.Abs(optimum) + 1e-14*magnitude(p, r.Assignment)
	switch {
	case p.MaxStates > 0 && len(r.States) > p.MaxStates, math.Abs(r.Cost-cost(p, r.Assignment)) > slack:
		t.Errorf("%+v is not an answer at its cost", r)
	case !(max(highest, r.LowerBound) <= optimum+2e-9*math.Abs(optimum)+min(slack, 1e-12*p.Beta+1e-12*unit(p))):
		t.Errorf("the bound %v, or %v on the way, is above the optimum %v", r.LowerBound, highest, optimum)
	case r.Optimal && r.Cost > optimum+slack:
		t.Errorf("%v is called optimal, but the optimum is %v", r.Cost, optimum)
	case !r.Optimal && iterations == 0:
		t.Errorf("%+v is not proved", r)
	}
}

// unit returns the size of the most negative cost, which rounding can leave a
// trace of in a sum near 0.
func unit(p maxsum.Problem) float64 { return max(0, -mat.Min(p.Dissimilarity)) }

func checkHostile(t *testing.T, seed int) {
	p := hostile(seed)
	_, limit := p.Dissimilarity.Dims()
	if p.MaxStates > 0 {
		limit = p.MaxStates
	}
	optimum := enumerate(p, limit)
	checkProof(t, p, optimum, 0)
	checkProof(t, p, optimum, 1+seed%9)
	if t.Failed() {
		t.Fatalf("seed %d", seed)
	}
}

func TestNoFalseProofOrBound(t *testing.T) {
	for seed := range testkit.Seeds(*hostileProblems) {
		checkHostile(t, seed)
	}
}

// Each of the search's two safeguards is the only one that saves some rare problems.
func TestEachSafeguardIsNeeded(t *testing.T) {
	checkHostile(t, 41739)  // the allowance for rounding
	checkHostile(t, 224559) // that only the bound closes a node
}

func TestAMaskGivesTheAnswerThatInfinityDoes(t *testing.T) {
	for _, mask := range []float64{1e6, 1e12, 1e20, 1e90, math.Inf(1)} {
		p := load(t, "testdata/false-proof.json").Problem
		p.Dissimilarity.Set(1, 1, mask)
		p.MaxStates, p.Lambda = 1, 0
		r, err := maxsum.Solve(t.Context(), p, maxsum.Options{})
		if err != nil || !r.Optimal || r.States[0] != 2 || !testkit.Near(r.Cost, 3.7-math.Log(0.3*0.5), 1e-12) {
			t.Errorf("with a mask of %g: got %+v, %v", mask, r, err)
		}
	}
}

// Rounding grows with the length, so here a smaller mask is enough to do harm.
func TestNoFalseProofOnLongProblems(t *testing.T) {
	const steps, states = 400, 5
	for seed := range testkit.Seeds(100) {
		rng := rand.New(rand.NewPCG(uint64(seed), 4))
		p := maxsum.Problem{
			Dissimilarity: mat.NewDense(steps, states, nil),
			Transition:    mat.NewDense(states, states, nil),
			Beta:          0.01,
			MaxStates:     1 + seed%3,
		}
		p.Dissimilarity.Apply(func(int, int, float64) float64 { return rng.Float64() }, p.Dissimilarity)
		p.Transition.Apply(func(i, j int, _ float64) float64 {
			if j < i && seed%2 == 0 { // left to right
				return 0
			}
			return rng.Float64()
		}, p.Transition)
		for range 1 + rng.IntN(3) {
			p.Dissimilarity.Set(rng.IntN(steps), rng.IntN(states), math.Pow10(12+seed%5))
		}
		checkProof(t, p, bySubsets(p), 0)
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

package summary

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
)

func TestLimitsAgreeWithEnumeration(t *testing.T) {
	const frames, beta = 6, 0.7
	names := []string{"a", "", "a", "b"}
	paths := combin.Cartesian(slices.Repeat([]int{len(names)}, frames))
	for seed := range uint64(testkit.Seeds(200)) {
		rng := rand.New(rand.NewPCG(seed, 0))
		s := &stateSet{names: names, initial: []float64{0.1, 0.2, 0, 0.7}, transition: mat.NewDense(4, 4, nil)}
		s.transition.Apply(func(int, int, float64) float64 { return max(0, rng.Float64()-0.15) }, s.transition)
		costs := testkit.Normal(seed, frames, len(names))
		l := limits{steps: rng.IntN(4), minLength: 1 + rng.IntN(3)}

		var want []int
		least := math.Inf(1)
		for _, path := range paths {
			cost := costs.At(0, path[0]) - beta*math.Log(s.initial[path[0]])
			for row := 1; row < frames; row++ {
				cost += costs.At(row, path[row]) - beta*math.Log(s.transition.At(path[row-1], path[row]))
			}
			if cost < least && l.metBy(s, path) {
				want, least = path, cost
			}
		}

		got, err := l.decode(t.Context(), rememberSteps(s.flatGraph(beta), names), beta, costs, nil)
		if !slices.Equal(got, want) || errors.Is(err, maxsum.ErrInfeasible) != (want == nil) {
			t.Fatalf("seed %d, %v: got %v and %v, want %v", seed, l, got, err, want)
		}
	}
}

func TestAScriptIsSmoothedByItsShorterHistories(t *testing.T) {
	const pause, a, b, c = 0, 1, 2, 3
	s := learnScript([][]int{{pause, a, a, b}, {a, pause, a, b, c}, {c, b, pause}}, 4, pause)

	// With 1 added, a, b, c and the end come 3, 4, 3 and 4 times. After b come c once and the end twice, so two counts
	// are discounted, and b itself is left out of the rest.
	afterB := []float64{0, 1.5 * 0.3 / 3, 0, (0.25 + 1.5*0.3) / 3, (1.25 + 1.5*0.4) / 3}
	afterAB := []float64{0, 1.5 * afterB[a] / 2, 0, (0.25 + 1.5*afterB[c]) / 2, (0.25 + 1.5*afterB[4]) / 2}
	for h, want := range map[history][]float64{
		{previous: anyStep, latest: b}: afterB,
		{previous: a, latest: b}:       afterAB,
	} {
		if got := s.next(h); !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("after %v: got %v, want %v", h, got, want)
		}
	}
	if !slices.Equal(s.gaps, []float64{0, 1, 1, 0}) || !slices.Equal(s.resumptions, []float64{0, 1, 0, 0}) {
		t.Errorf("the gaps are %v, and the resumptions %v", s.gaps, s.resumptions)
	}
}

// The frames are so few that every cut is a candidate.
func TestTheBestPartitionAgreesWithEnumeration(t *testing.T) {
	const rows, price = 9, 1.5
	for seed := range uint64(testkit.Seeds(100)) {
		frames := testkit.Normal(seed, rows, 2)
		frames.Set(int(seed%rows), 1, math.NaN())
		costOf := func(spans []span) (cost float64) {
			for _, s := range spans {
				for d := range 2 {
					values := presentIn(frames.Slice(s.start, s.end, 0, 2).(*mat.Dense), d)
					_, variance := meanAndVariance(values)
					cost += variance * float64(len(values))
				}
			}
			return cost + price*float64(len(spans))
		}

		least := math.Inf(1)
		for chosen := range 1 << (rows - 1) {
			var cuts []cut
			for k := range rows - 1 {
				if chosen>>k&1 == 1 {
					cuts = append(cuts, cut{before: k + 1})
				}
			}
			least = min(least, costOf(spansBetween(cuts, rows)))
		}

		ranked, err := rankCuts(t.Context(), frames, 1)
		testkit.Must(t, err)
		got, err := bestPartition(t.Context(), frames, ranked, price)
		testkit.Must(t, err)
		if !testkit.Near(costOf(got), least, 1e-12) {
			t.Fatalf("seed %d: %v costs %v, and the least is %v", seed, got, costOf(got), least)
		}
	}
}

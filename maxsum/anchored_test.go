package maxsum_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
)

// keepsToAnchors reports whether each state of a path has one stretch, with its anchor in it.
func keepsToAnchors(path, anchors []int) bool {
	stretches := slices.Compact(slices.Clone(path))
	missesAnchor := func(state int) bool { return path[anchors[state]] != state }
	return len(stretches) == len(statesOf(path)) && !slices.ContainsFunc(stretches, missesAnchor)
}

func TestAnchorsAgreeWithEnumeration(t *testing.T) {
	solved := 0
	for seed := range testkit.Seeds(2000) {
		p := tiny(seed)
		steps, states := p.Dissimilarity.Dims()
		if steps < states {
			continue
		}
		p.Anchors = rand.New(rand.NewPCG(uint64(seed), 1)).Perm(steps)[:states]
		slices.Sort(p.Anchors)

		optimum := math.Inf(1)
		for _, path := range combin.Cartesian(slices.Repeat([]int{states}, steps)) {
			if keepsToAnchors(path, p.Anchors) && len(statesOf(path)) <= stateLimit(p) {
				optimum = min(optimum, cost(p, path))
			}
		}

		r, err := maxsum.Solve(t.Context(), p, maxsum.Options{})
		if math.IsInf(optimum, 1) {
			if !errors.Is(err, maxsum.ErrInfeasible) {
				t.Fatalf("seed %d: got %+v and %v, and there is no path", seed, r, err)
			}
			continue
		}
		testkit.Must(t, err)
		checkResult(t, p, r, optimum)
		if !r.Optimal || !keepsToAnchors(r.Assignment, p.Anchors) {
			t.Fatalf("seed %d: got %+v for the anchors %v", seed, r, p.Anchors)
		}
		solved++
	}
	if solved < testkit.Seeds(500) {
		t.Errorf("only %d problems had a path", solved)
	}
}

func TestAnchorsThatCannotBeUsed(t *testing.T) {
	for want, c := range map[string]struct {
		anchors []int
		opts    maxsum.Options
	}{
		"there are 1 for 2 states": {anchors: []int{0}},
		"anchor 1 of state 1":      {anchors: []int{1, 1}},
		"anchor 3 of state 1":      {anchors: []int{1, 3}},
		"only the exact search":    {anchors: []int{0, 1}, opts: maxsum.Options{Solver: maxsum.MessagePassing}},
		"the work ran out":         {anchors: []int{0, 1}, opts: maxsum.Options{Work: 1}},
	} {
		p := maxsum.Problem{Dissimilarity: mat.NewDense(3, 2, nil), Anchors: c.anchors}
		_, err := maxsum.Solve(t.Context(), p, c.opts)
		testkit.Refused(t, err, want)
	}
}

func TestAFilmsCreditsDoNotStandForItsOpening(t *testing.T) {
	scenes := []float64{0, 50, 100, 0}
	points := testkit.Normal(1, 80, 1)
	points.Apply(func(t, _ int, noise float64) float64 { return scenes[t/20] + noise }, points)

	for contiguous, want := range map[bool]int{false: 3, true: 4} {
		p, _, err := maxsum.KeyFrames(points, maxsum.KeyFrameOptions{Contiguous: contiguous})
		testkit.Must(t, err)
		if !contiguous {
			p.MaxStates = want
		}
		r, err := maxsum.Solve(t.Context(), p, maxsum.Options{})
		testkit.Must(t, err)
		if len(r.States) != want || slices.IsSorted(r.Assignment) != contiguous {
			t.Errorf("contiguous %v: got %v", contiguous, r.Assignment)
		}
	}
}

package maxsum_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/input"
)

var must = testkit.Must

// A solved problem comes with its proven optimum.
type solved struct {
	maxsum.Problem `json:"-"`
	name           string
	Optimum        float64
}

func load(t testing.TB, path string) solved {
	text, err := os.ReadFile(path)
	must(t, err)
	s := solved{name: strings.TrimSuffix(filepath.Base(path), ".json")}
	must(t, json.Unmarshal(text, &s))
	s.Problem, err = input.ReadProblem(strings.NewReader(string(text)), path, input.Options{})
	must(t, err)
	return s
}

func loadAll(t testing.TB) (all []solved) {
	paths, err := filepath.Glob("testdata/problems/*.json")
	if err != nil || len(paths) != 40 {
		t.Fatalf("%d problems, %v", len(paths), err)
	}
	for _, path := range paths {
		all = append(all, load(t, path))
	}
	return all
}

func statesOf(path []int) []int { return slices.Compact(slices.Sorted(slices.Values(path))) }

// cost is the objective, straight from its definition.
func cost(p maxsum.Problem, path []int) float64 {
	_, states := p.Dissimilarity.Dims()
	sum := p.Lambda * float64(len(statesOf(path)))
	for t, i := range path {
		probability := 1 / float64(states)
		if t == 0 && p.Initial != nil {
			probability = p.Initial[i]
		} else if t > 0 && p.Transition != nil {
			probability = p.Transition.At(path[t-1], i)
		}
		if sum += p.Dissimilarity.At(t, i); p.Beta > 0 {
			sum -= p.Beta * math.Log(probability)
		}
	}
	return sum
}

// enumerate returns the least cost of a path with at most the given states.
func enumerate(p maxsum.Problem, maxStates int) float64 {
	steps, states := p.Dissimilarity.Dims()
	best, path := math.Inf(1), make([]int, steps)
	for code := range int(math.Pow(float64(states), float64(steps))) {
		for t := range path {
			path[t], code = code%states, code/states
		}
		if c := cost(p, path); c < best && len(statesOf(path)) <= maxStates {
			best = c
		}
	}
	return best
}

// tiny returns a problem with ties and forbidden entries, perhaps infeasible,
// and perhaps left to right.
func tiny(seed int) maxsum.Problem {
	rng := rand.New(rand.NewPCG(uint64(seed), 7))
	shape := [][2]int{{1, 3}, {3, 1}, {6, 2}, {5, 3}, {4, 4}, {4, 5}, {3, 6}}[seed%7]
	steps, states := shape[0], shape[1]
	forbidden, grain := []float64{0, 0.15, 0.4}[rng.IntN(3)], []int{2, 4, 1000}[rng.IntN(3)]
	fill := func(rows int, offset, never float64) *mat.Dense {
		m := mat.NewDense(rows, states, nil)
		m.Apply(func(int, int, float64) float64 {
			if rng.Float64() < forbidden {
				return never
			}
			return offset + float64(1+rng.IntN(grain))/float64(grain)
		}, m)
		return m
	}
	p := maxsum.Problem{
		Dissimilarity: fill(steps, -float64(rng.IntN(2))/2, math.Inf(1)),
		Lambda:        []float64{0, 0.1, 0.25, 0.5, 1e6}[rng.IntN(5)],
		Beta:          []float64{0, 0.2, 1}[rng.IntN(3)],
	}
	if kind := rng.IntN(4); kind > 0 {
		p.Initial, p.Transition = fill(1, 0, 0).RawRowView(0), fill(states, 0, 0)
		for i := 0; i < states && kind == 1; i++ {
			clear(p.Transition.RawRowView(i)[:i])
		}
	}
	return p
}

// checkResult checks all that a result promises, given the true optimum.
func checkResult(t *testing.T, p maxsum.Problem, r maxsum.Result, optimum float64) {
	t.Helper()
	steps, _ := p.Dissimilarity.Dims()
	slack := 2e-9 * max(1, math.Abs(optimum))
	switch {
	case len(r.Assignment) != steps || !slices.Equal(r.States, statesOf(r.Assignment)):
		t.Errorf("the assignment %v has the states %v", r.Assignment, r.States)
	case math.IsInf(r.Cost, 0) || !testkit.Near(r.Cost, cost(p, r.Assignment), 1e-12):
		t.Errorf("the cost is given as %v, and is %v", r.Cost, cost(p, r.Assignment))
	case r.Cost < optimum-slack || !(r.LowerBound <= optimum+slack):
		t.Errorf("the optimum %v is not from %v to %v", optimum, r.LowerBound, r.Cost)
	case r.Optimal && r.Cost > optimum+slack:
		t.Errorf("%v is called optimal, but the optimum is %v", r.Cost, optimum)
	}
}

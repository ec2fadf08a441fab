package maxsum

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
	"github.com/trellis/trellis/internal/testkit"
)

// orderedCase returns ordered moves and scores. A small grain gives many ties.
func orderedCase(rng *rand.Rand, steps, states, grain int) (square, scores []float64) {
	draw := func() float64 {
		if rng.IntN(8) == 0 {
			return math.Inf(-1)
		}
		return -float64(rng.IntN(grain)) / float64(grain)
	}
	for i := range states {
		stay, forward := draw(), draw()
		back := min(stay, forward) + draw()
		square = slices.Concat(square, slices.Repeat([]float64{back}, i), []float64{stay}, slices.Repeat([]float64{forward}, states-1-i))
	}
	for range steps * states {
		scores = append(scores, draw())
	}
	return square, scores
}

// bothForms returns the same moves in their two forms, and a judge to decode them.
func bothForms(t testing.TB, square []float64, steps, states int) (ordered, table *moves, j *judge) {
	ordered, table = &moves{states: states, isOrdered: true}, &moves{states: states}
	if !ordered.ordered.load(square, states) {
		t.Fatalf("%v is not taken as ordered", square)
	}
	rows := lattice.Rows[float64]{Data: square, N: states, Stride: states}
	testkit.Must(t, table.table.Load(kernels.NewShape[float64](states), rows))
	return ordered, table, &judge{scores: &scores{steps: steps}, ctx: t.Context(), path: make([]int, steps)}
}

func TestOrderedMovesGiveTheTablesPathAndScore(t *testing.T) {
	for seed := range testkit.Seeds(2000) {
		rng := rand.New(rand.NewPCG(uint64(seed), 2))
		steps, states := 1+rng.IntN(12), 1+rng.IntN(30)
		square, scores := orderedCase(rng, steps, states, []int{2, 5, 1000}[seed%3])
		ordered, table, j := bothForms(t, square, steps, states)
		found := j.decode(table, scores)
		path, score := slices.Clone(j.path), j.score
		if j.decode(ordered, scores) != found || j.score != score || found && !slices.Equal(j.path, path) {
			t.Fatalf("seed %d: got %v at %v, want %v at %v", seed, j.path, j.score, path, score)
		}
	}
}

func TestOtherMovesAreNotTakenAsOrdered(t *testing.T) {
	for name, square := range map[string][]float64{
		"two scores forward":      {0, -1, -2, -3, 0, -1, -3, -3, 0},
		"two scores back":         {0, -1, -1, -3, 0, -1, -3, -4, 0},
		"back beats forward":      {0, -1, -1, -1, 0, -2, -3, -3, 0},
		"back beats the last one": {0, -1, -1, -3, 0, -1, -3, -3, -4},
	} {
		if new(orderedMoves).load(square, 3) {
			t.Error(name)
		}
	}
}

// BenchmarkOrdered shows from how many states the ordered form is the quicker.
func BenchmarkOrdered(b *testing.B) {
	const steps = 1000
	for _, states := range []int{12, 16, 24, 32, 100, 400} {
		square, scores := orderedCase(rand.New(rand.NewPCG(1, 1)), steps, states, 1000)
		ordered, table, j := bothForms(b, square, steps, states)
		for _, m := range []*moves{ordered, table} {
			b.Run(fmt.Sprintf("M=%d/ordered=%v", states, m.isOrdered), func(b *testing.B) {
				for b.Loop() {
					j.decode(m, scores)
				}
			})
		}
	}
}

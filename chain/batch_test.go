package chain_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/testkit"
)

// pack lays sequences out for a batch, with NaN for padding.
func pack[F float32 | float64](sequences []*mat.Dense, labels, padTo int) *chain.Batch[F] {
	b := &chain.Batch[F]{PadTo: padTo, Lengths: []int{}}
	for _, s := range sequences {
		n := s.RawMatrix().Rows
		for k := range max(n, padTo) * labels {
			x := math.NaN()
			if k < n*labels {
				x = s.At(k/labels, k%labels)
			}
			b.Scores = append(b.Scores, F(x))
		}
		b.Lengths = append(b.Lengths, n)
	}
	return b
}

// checkBatch compares a batch with one float64 call for each sequence. The
// scores are exact in float32, so the paths must be the same.
func checkBatch[F float32 | float64](t *testing.T, m *chain.Model, sequences []*mat.Dense, padTo, threads int, tolerance float64) {
	t.Helper()
	labels := m.NumLabels()
	b := pack[F](sequences, labels, padTo)
	b.Threads = threads
	viterbiErr, inferErr := b.Viterbi(t.Context(), m), b.Infer(t.Context(), m)
	var post chain.Posterior
	if slices.ContainsFunc(sequences, func(s *mat.Dense) bool { return m.Infer(&post, s) != nil }) {
		if !errors.Is(viterbiErr, chain.ErrInfeasible) || !errors.Is(inferErr, chain.ErrInfeasible) {
			t.Errorf("got %v and %v", viterbiErr, inferErr)
		}
		return
	}
	must(t, errors.Join(viterbiErr, inferErr))
	row := 0
	for k, s := range sequences {
		path, score, err := m.Viterbi(nil, s)
		must(t, errors.Join(err, m.Infer(&post, s)))
		if score != b.PathScores[k] || !testkit.Near(b.LogPartitions[k], post.LogPartition(), tolerance) {
			t.Fatalf("sequence %d: %v and %v, want %v and %v", k, b.PathScores[k], b.LogPartitions[k], score, post.LogPartition())
		}
		for at := range max(len(path), padTo) {
			label, want := -1, make([]float64, labels)
			if at < len(path) {
				label, want = path[at], post.Marginals().RawRowView(at)
			}
			got := b.Marginals[row*labels:][:labels]
			if b.Paths[row] != label || !slices.EqualFunc(got, want, func(x F, y float64) bool { return testkit.Near(float64(x), y, tolerance) }) {
				t.Fatalf("sequence %d, position %d: %d and %v, want %d and %v", k, at, b.Paths[row], got, label, want)
			}
			row++
		}
	}
}

func TestBatchesMatchSingleCalls(t *testing.T) {
	testkit.EachSet(t, func(t *testing.T) {
		for _, c := range []struct{ labels, count, longest int }{{1, 9, 4}, {2, 50, 9}, {4, 500, 20}, {7, 30, 30}, {45, 8, 150}, {3, 2, 3000}} {
			rng := rand.New(rand.NewPCG(9, 9))
			value := func() float64 { return math.Round(32*rng.NormFloat64()) / 16 }
			p := problem{scores: draw(1, c.labels, value), shared: draw(c.labels, c.labels, value)}
			p.start, p.end = draw(1, c.labels, value).RawRowView(0), draw(1, c.labels, value).RawRowView(0)
			sequences := []*mat.Dense{new(mat.Dense)}
			for range c.count {
				sequences = append(sequences, draw(max(c.longest*rng.IntN(2), 1+rng.IntN(c.longest)), c.labels, value))
			}
			checkBatch[float64](t, p.model(t), sequences, 0, 1, 1e-12)
			checkBatch[float64](t, p.model(t), sequences, c.longest, 3, 1e-12)
			checkBatch[float32](t, p.model(t), sequences, c.longest, 0, 2e-6)
		}
	})
}

func TestBatchesOfHardProblems(t *testing.T) {
	eachTinyProblem(t, func(t *testing.T, p problem, _ *rand.Rand) {
		sequences := slices.Repeat([]*mat.Dense{p.scores}, 17)
		checkBatch[float64](t, p.model(t), sequences, 0, 1, 1e-12)
		checkBatch[float32](t, p.model(t), sequences, 0, 1, 3e-4) // scores reach thousands
	})
}

// Shares of e^−120 are fine in float64, and vanish in float32.
func TestFloat32HasItsOwnGuard(t *testing.T) {
	p := problem{scores: mat.NewDense(6, 2, []float64{0, -120, 0, 25, 0, 25, 0, 25, 0, 25, 0, 25}), shared: mat.NewDense(2, 2, []float64{0, never, never, 0})}
	testkit.EachSet(t, func(t *testing.T) { checkBatch[float32](t, p.model(t), []*mat.Dense{p.scores}, 0, 1, 1e-5) })
}

func TestBatchErrors(t *testing.T) {
	m := ordinary(1, 2, false).model(t)
	b := chain.Batch[float32]{Scores: make([]float32, 2*3*9000), PadTo: 3}
	b.Scores[2*3*8000], b.Scores[2*(3*40+1)+1] = 1e30, float32(math.NaN())
	testkit.Refused(t, b.Viterbi(t.Context(), m), "sequence 40: chain: scores: position 1, label 1: NaN")
	b.Scores[2*(3*40+1)+1] = 0
	testkit.Refused(t, b.Infer(t.Context(), m), "sequence 8000: chain: scores: position 0, label 0")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	testkit.Refused(t, b.Infer(ctx, m), "canceled")
	testkit.Refused(t, b.Infer(t.Context(), new(chain.Model)), "no labels")
	for _, lengths := range [][]int{{2}, {4}, {-1, 4}, {math.MaxInt, math.MaxInt, 5}} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("the lengths %v don't panic", lengths)
				}
			}()
			must(t, (&chain.Batch[float64]{Scores: make([]float64, 6), Lengths: lengths}).Viterbi(t.Context(), m))
		}()
	}
}

func TestFloat32SurvivesARowOfMasks(t *testing.T) {
	m, err := chain.New(mat.NewDense(2, 2, nil), nil, nil)
	must(t, err)
	for _, mask := range []float32{-1e9, -math.MaxFloat32} {
		for count := 1; count <= 2; count++ {
			b := chain.Batch[float32]{Scores: slices.Repeat([]float32{mask, mask, 0, 1, mask, mask, 0, 5}, count), PadTo: 4}
			if err := b.Viterbi(t.Context(), m); err != nil || !slices.Equal(b.Paths[:4], []int{0, 1, 0, 1}) {
				t.Errorf("a mask of %v gives %v, %v", mask, b.Paths, err)
			}
		}
	}
}

package maxsum

import (
	"cmp"
	"context"
	"math"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
)

// A judge finds best paths, counts the work, and keeps the cheapest path that it
// has been shown.
type judge struct {
	*scores
	best []int
	cost float64 // +Inf until there is a best
	work float64

	ctx   context.Context
	path  []int   // the last one found
	score float64 // its score
	used  []bool

	tableViterbi   lattice.Viterbi[float64]
	orderedViterbi orderedViterbi
	// The problem cut down to the states that are being tried.
	columns, square []float64
	trialMoves      moves
}

// newJudge starts by trying all the states, which leaves in score the best
// that any path has without λ.
func newJudge(ctx context.Context, p Problem) (*judge, error) {
	// A path that takes only milliseconds is always finished, so that even a
	// context that has already ended gets an answer.
	const quickWork = 5e7
	first := ctx
	if tableWork(p.Dissimilarity.Dims()) < quickWork {
		first = context.WithoutCancel(ctx)
	}
	s, err := newScores(first, p)
	if err != nil {
		return nil, err
	}
	j := &judge{scores: s, cost: math.Inf(1), ctx: first, used: make([]bool, s.states), path: make([]int, s.steps)}
	j.try(j.allStates())
	if math.IsInf(j.score, -1) {
		return nil, cmp.Or(first.Err(), ErrInfeasible)
	}
	j.ctx = ctx
	return j, nil
}

func (j *judge) cancelled() bool { return j.ctx.Err() != nil }

// decode sets path and score, and reports whether it found a path. It finds
// none, and the score is −Inf, if the context ends first.
func (j *judge) decode(m *moves, scores []float64) bool {
	var err error
	if m.isOrdered {
		j.score, err = j.orderedViterbi.decode(j.ctx, j.path, &m.ordered, scores)
	} else {
		c := m.table.Chain()
		c.Context = j.ctx
		rows := lattice.Rows[float64]{Data: scores, N: j.steps, Stride: m.states}
		j.score, err = j.tableViterbi.Decode(j.path, c, rows)
	}
	if err != nil {
		j.score = math.Inf(-1)
	}
	j.work += m.work(j.steps)
	return !math.IsInf(j.score, -1)
}

// offer returns the true cost of path, or +Inf if it has too many states, and
// keeps it if it is the cheapest yet.
func (j *judge) offer(path []int) float64 {
	clear(j.used)
	cost, distinct := 0.0, 0
	for t, i := range path {
		cost -= j.sigma[t*j.states+i]
		if t > 0 {
			cost -= j.w[path[t-1]*j.states+i]
		}
		if !j.used[i] {
			j.used[i] = true
			distinct++
		}
	}
	if distinct > j.maxStates {
		return math.Inf(1)
	}
	if cost += float64(j.lambda * float64(distinct)); cost < j.cost {
		j.best, j.cost = append(j.best[:0], path...), cost
	}
	return cost
}

// try offers the best path over the given states, which are in order, and
// returns its cost. Only their columns are copied, so a small set is quick
// however many states there are.
func (j *judge) try(states []int) float64 {
	k, columns, square := len(states), j.sigma, j.w
	if k < j.states {
		j.columns, j.square = kernels.Resize(j.columns, j.steps*j.states)[:j.steps*k], kernels.Resize(j.square, k*k)
		for t := range j.steps {
			gather(j.columns[t*k:], j.row(t), states)
		}
		for n, i := range states {
			gather(j.square[n*k:], j.from(i), states)
		}
		columns, square = j.columns, j.square
	}
	j.trialMoves.load(square, k)
	if !j.decode(&j.trialMoves, columns) {
		return math.Inf(1)
	}
	for t, n := range j.path {
		j.path[t] = states[n]
	}
	return j.offer(j.path)
}

func gather(dst, src []float64, indices []int) {
	dst = dst[:len(indices)]
	for n, i := range indices {
		dst[n] = src[i]
	}
}

package maxsum

import (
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

	ctx             context.Context // nil for the first path, so that there always is one
	path            []int           // the last one found
	score           float64         // its score
	used            []bool
	viterbi         lattice.Viterbi[float64]
	table           lattice.Table[float64]
	columns, square []float64
}

func newJudge(s *scores) *judge {
	return &judge{scores: s, cost: math.Inf(1), used: make([]bool, s.states), path: make([]int, s.steps)}
}

// begin tries all the states, and returns the least cost without λ.
func (j *judge) begin(ctx context.Context) (float64, error) {
	if j.try(j.allStates()); math.IsInf(j.score, -1) {
		return 0, ErrInfeasible
	}
	j.ctx = ctx
	return -j.score, nil
}

func load(table *lattice.Table[float64], square []float64, states int) {
	// Check has ruled out every error.
	_ = table.Load(kernels.NewShape[float64](states), lattice.Rows[float64]{Data: square, N: states, Stride: states})
}

// decode sets path and score for scores with the given number of columns. The
// score is −Inf if there is no path, or if the context has ended.
func (j *judge) decode(table *lattice.Table[float64], scores []float64, states int) bool {
	c := table.Chain()
	c.Context = j.ctx
	score, err := j.viterbi.Decode(j.path, c, lattice.Rows[float64]{Data: scores, N: j.steps, Stride: states})
	// What goes with each row and each call, measured in cells.
	j.work += float64(float64(j.steps+states+10) * float64(states*(states+16)+200))
	if j.score = score; err != nil {
		j.score = math.Inf(-1)
	}
	return err == nil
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
	if load(&j.table, square, k); !j.decode(&j.table, columns, k) {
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

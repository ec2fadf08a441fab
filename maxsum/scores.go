package maxsum

import (
	"math"
	"slices"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
)

// scores is a problem as the kernels want it: to be maximised, with −Inf to
// forbid.
type scores struct {
	steps, states int
	sigma         []float64 // σ = −d, T×M, with β·log initial added to the first row
	w             []float64 // w = β·log transition, M×M
	lambda        float64
}

func newScores(p Problem) *scores {
	steps, states := p.Dissimilarity.Dims()
	s := &scores{steps, states, make([]float64, steps*states), make([]float64, states*states), p.Lambda}
	// weigh sets dst to β·log of the probabilities, the same bits on every CPU.
	weigh := func(dst, probabilities []float64) {
		if p.Beta == 0 {
			return
		}
		kernels.Fill(dst, 1/float64(states))
		copy(dst, probabilities)
		kernels.NewShape[float64](states).Log(dst, dst)
		for i := range dst {
			dst[i] *= p.Beta
		}
	}
	weigh(s.row(0), p.Initial)
	for i := range states {
		var probabilities []float64
		if p.Transition != nil {
			probabilities = p.Transition.RawRowView(i)
		}
		weigh(s.from(i), probabilities)
	}
	for t := range steps {
		row := s.row(t)
		for i, d := range p.Dissimilarity.RawRowView(t) {
			row[i] -= d
		}
	}
	return s
}

func (s *scores) row(t int) []float64  { return s.sigma[t*s.states:][:s.states] }
func (s *scores) from(i int) []float64 { return s.w[i*s.states:][:s.states] }

// A judge finds the best path over a set of states, and keeps the cheapest
// path that it has been shown.
type judge struct {
	*scores
	best []int
	cost float64 // +Inf until there is a best

	used            []bool
	path            []int
	viterbi         lattice.Viterbi[float64]
	table           lattice.Table[float64]
	columns, square []float64
}

func newJudge(s *scores) *judge {
	return &judge{scores: s, cost: math.Inf(1), used: make([]bool, s.states), path: make([]int, s.steps)}
}

// offer returns the true cost of path, and keeps it if it is the cheapest yet.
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
	if cost += float64(j.lambda * float64(distinct)); cost < j.cost {
		j.best, j.cost = append(j.best[:0], path...), cost
	}
	return cost
}

// try offers the best path over the given states, which are in order, and
// returns its cost without λ: +Inf if there is no such path. Only their columns
// are copied, so a small set is quick however many states there are.
func (j *judge) try(states []int) float64 {
	k := len(states)
	j.columns, j.square = kernels.Resize(j.columns, j.steps*k), kernels.Resize(j.square, k*k)
	for t := range j.steps {
		gather(j.columns[t*k:], j.row(t), states)
	}
	for n, i := range states {
		gather(j.square[n*k:], j.from(i), states)
	}
	// Check has ruled out every error but that there is no path.
	_ = j.table.Load(kernels.NewShape[float64](k), lattice.Rows[float64]{Data: j.square, N: k, Stride: k})
	score, err := j.viterbi.Decode(j.path, j.table.Chain(), lattice.Rows[float64]{Data: j.columns, N: j.steps, Stride: k})
	if err != nil {
		return math.Inf(1)
	}
	for t, n := range j.path {
		j.path[t] = states[n]
	}
	j.offer(j.path)
	return -score
}

func gather(dst, src []float64, indices []int) {
	dst = dst[:len(indices)]
	for n, i := range indices {
		dst[n] = src[i]
	}
}

func (s *scores) allStates() []int {
	all := make([]int, s.states)
	for i := range all {
		all[i] = i
	}
	return all
}

// proves reports whether a lower bound leaves no room below cost, but for rounding.
func (s *scores) proves(bound, cost float64) bool {
	return bound >= cost-float64(1e-9*math.Abs(cost-s.lambda))-float64(1e-14*math.Abs(cost))
}

func distinct(path []int) []int {
	return slices.Clip(slices.Compact(slices.Sorted(slices.Values(path))))
}

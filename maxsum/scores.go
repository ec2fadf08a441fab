package maxsum

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/trellis/trellis/internal/kernels"
)

// scores is a problem as the kernels want it: to be maximised, with −Inf to
// forbid.
type scores struct {
	steps, states int
	sigma         []float64 // σ = −d, T×M, with β·log initial added to the first row
	w             []float64 // w = β·log transition, M×M
	lambda        float64
	maxStates     int
}

func newScores(ctx context.Context, p Problem) (*scores, error) {
	steps, states := p.Dissimilarity.Dims()
	s := &scores{steps, states, make([]float64, steps*states), make([]float64, states*states), p.Lambda, cmp.Or(p.MaxStates, states)}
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
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var probabilities []float64
		if p.Transition != nil {
			probabilities = p.Transition.RawRowView(i)
		}
		weigh(s.from(i), probabilities)
	}
	for t := range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row := s.row(t)
		for i, d := range p.Dissimilarity.RawRowView(t) {
			row[i] -= d
		}
	}
	return s, nil
}

func (s *scores) row(t int) []float64  { return s.sigma[t*s.states:][:s.states] }
func (s *scores) from(i int) []float64 { return s.w[i*s.states:][:s.states] }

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

package maxsum

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/kernels"
)

// orderedMoves are transitions in which a state has only three scores: one to
// stay, one to go to any later state, and one, the lowest, to go to any earlier.
// Key frames have them, and so do sticky and uniform models. A step of Viterbi
// is then linear in the number of states.
type orderedMoves struct {
	stay, forward, back []float64 // by the state that is left
}

// load reports whether a square of scores has this form, and if so takes it.
func (m *orderedMoves) load(square []float64, states int) bool {
	m.stay, m.forward, m.back = m.stay[:0], m.forward[:0], m.back[:0]
	for i := range states {
		row := square[i*states:][:states]
		back, allBackAlike := common(row[:i])
		forward, allForwardAlike := common(row[i+1:])
		if !allBackAlike || !allForwardAlike || back > slices.Min(row[i:]) {
			return false
		}
		m.stay = append(m.stay, row[i])
		m.forward = append(m.forward, forward)
		m.back = append(m.back, back)
	}
	return true
}

// common returns the value that all of x have, if they do. With none it is −Inf.
func common(x []float64) (value float64, alike bool) {
	if len(x) == 0 {
		return math.Inf(-1), true
	}
	return x[0], !slices.ContainsFunc(x, func(v float64) bool { return v != x[0] })
}

// orderedViterbi is the scratch for best paths under ordered moves. It holds
// costs, which are the scores negated, because Go's min is quicker than its max.
type orderedViterbi struct {
	reached []float64 // T×M: the least cost that ends in each state at each step
	jump    []float64 // by step: no change of state into it costs less
}

// decode fills path with the best path, and returns its score, which is −Inf if
// there is none. Ties go as in the lattice package. The error is ctx's.
func (v *orderedViterbi) decode(ctx context.Context, path []int, m *orderedMoves, scores []float64) (float64, error) {
	steps, states := len(path), len(m.stay)
	v.reached = kernels.Resize(v.reached, steps*states)
	v.jump = kernels.Resize(v.jump, steps)
	row := func(x []float64, t int) []float64 { return x[t*states:][:states] }

	goingBack := math.Inf(1)
	for i, score := range row(scores, 0) {
		v.reached[i] = -score
		goingBack = min(goingBack, -score-m.back[i])
	}
	for t := 1; t < steps; t++ {
		if err := ctx.Err(); err != nil {
			return math.Inf(-1), err
		}
		v.jump[t], goingBack = m.advance(row(v.reached, t), row(v.reached, t-1), row(scores, t), goingBack)
	}

	last := row(v.reached, steps-1)
	state := floats.MinIdx(last)
	score := -last[state]
	for t := steps - 1; t > 0; t-- {
		path[t] = state
		before := row(v.reached, t-1)
		if before[state]-m.stay[state] >= v.jump[t] {
			state = m.bestSource(before, state, v.jump[t])
		}
	}
	path[0] = state
	return score, nil
}

// advance sets now[j] = min_i(before[i] − w[i][j]) − scores[j].
//
// goingBack is the least cost of a move back out of before. No move is worse, so
// offering it to every state changes nothing. advance returns the least cost of
// any change of state, and goingBack for the next step.
func (m *orderedMoves) advance(now, before, scores []float64, goingBack float64) (jump, nextGoingBack float64) {
	n := len(before)
	now, scores = now[:n], scores[:n]
	stay, forward, back := m.stay[:n], m.forward[:n], m.back[:n]
	jump, nextGoingBack = goingBack, math.Inf(1)
	for i, cost := range before {
		reached := min(cost-stay[i], jump) - scores[i]
		now[i] = reached
		jump = min(jump, cost-forward[i])
		nextGoingBack = min(nextGoingBack, reached-back[i])
	}
	return jump, nextGoingBack
}

// bestSource returns the lowest of the states from which j is best reached. None
// reaches it for less than floor.
func (m *orderedMoves) bestSource(before []float64, j int, floor float64) int {
	source, least := 0, math.Inf(1)
	for i, cost := range before {
		switch {
		case i < j:
			cost -= m.forward[i]
		case i == j:
			cost -= m.stay[i]
		default:
			cost -= m.back[i]
		}
		if cost == floor {
			return i
		}
		if cost < least {
			source, least = i, cost
		}
	}
	return source
}

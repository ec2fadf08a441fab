package maxsum

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/kernels"
)

// An anchoredSearch solves a problem that has [Problem.Anchors], by dynamic programming. The states that are used come
// in order, and the cut between two of them lies between their anchors. So the best cut depends on those two alone.
type anchoredSearch struct {
	problem *scoredProblem
	anchors []int

	// spread is M×T. Its element (i, t) is the score of extending the stretch of state i from its anchor as far as step
	// t.
	spread []float64
	// best has a row for each state j, and a column for each number of states before j. It has the best score of the
	// steps up to j's anchor, less λ for each state. Without a limit on the states, one column serves for any number.
	best    []float64
	columns int
	// previous is laid out like best. It has the state before j, or −1.
	previous []int
}

// solveAnchored is Solve for a checked problem that has anchors.
func solveAnchored(ctx context.Context, p Problem, opts Options) (Result, error) {
	problem, err := newScoredProblem(ctx, p)
	if err != nil {
		return Result{}, err
	}
	s := &anchoredSearch{problem: problem, anchors: p.Anchors, columns: 1}
	if problem.limited {
		s.columns = problem.maxStates
	}
	if s.work() > opts.Work {
		return Result{}, ErrWorkLimit
	}

	s.spread = make([]float64, problem.states*problem.steps)
	s.best = make([]float64, problem.states*s.columns)
	s.previous = make([]int, len(s.best))
	for j := range problem.states {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		s.fillSpread(j)
		s.fillBest(j)
	}

	assignment, score := s.backtrace()
	if assignment == nil {
		return Result{}, ErrInfeasible
	}
	return Result{
		Assignment: assignment,
		States:     distinct(assignment),
		Cost:       0 - score, // Unlike −score, this is never −0.
		LowerBound: 0 - score,
		Optimal:    true,
		Converged:  true,
		Iterations: 1,
	}, nil
}

// work returns about how many cells the search visits: for each pair of states, the steps between their anchors.
func (s *anchoredSearch) work() float64 {
	states := float64(s.problem.states)
	return states * states / 2 * (float64(s.problem.steps)/3 + float64(s.columns))
}

func (s *anchoredSearch) spreadOf(i int) []float64 { return rowOf(s.spread, i, s.problem.steps) }

// fillSpread sums outwards from a state's anchor. Differences of running sums would not do, since a score may be −Inf.
func (s *anchoredSearch) fillSpread(i int) {
	spread := s.spreadOf(i)
	stay := s.problem.pairwiseFrom(i)[i]
	for t := s.anchors[i] + 1; t < len(spread); t++ {
		spread[t] = spread[t-1] + stay + s.problem.unaryAt(t)[i]
	}
	for t := s.anchors[i] - 1; t >= 0; t-- {
		spread[t] = spread[t+1] + stay + s.problem.unaryAt(t)[i]
	}
}

// bestCut returns the step at which state j best takes over from state i, and the score of all between their anchors.
func (s *anchoredSearch) bestCut(i, j int) (cut int, score float64) {
	before, after := s.spreadOf(i), s.spreadOf(j)
	score = math.Inf(-1)
	for t := s.anchors[i] + 1; t <= s.anchors[j]; t++ {
		if sum := before[t-1] + after[t]; sum > score {
			cut = t
			score = sum
		}
	}
	return cut, score + s.problem.pairwiseFrom(i)[j]
}

// columnBefore returns the column of best that leads to the given one, or −1 if none does.
func (s *anchoredSearch) columnBefore(column int) int {
	if s.problem.limited {
		return column - 1
	}
	return column
}

// fillBest sets the row of state j, from those of the earlier states.
func (s *anchoredSearch) fillBest(j int) {
	best, previous := rowOf(s.best, j, s.columns), s.previous[j*s.columns:]
	kernels.Fill(best, math.Inf(-1))
	best[0] = s.spreadOf(j)[0]
	previous[0] = -1

	for i := range j {
		_, between := s.bestCut(i, j)
		earlier := rowOf(s.best, i, s.columns)
		for column := range best {
			from := s.columnBefore(column)
			if from >= 0 && earlier[from]+between > best[column] {
				best[column] = earlier[from] + between
				previous[column] = i
			}
		}
	}
	floats.AddConst(s.problem.unaryAt(s.anchors[j])[j]-s.problem.lambda, best)
}

// backtrace returns the best assignment and its score. The assignment is nil if all are forbidden.
func (s *anchoredSearch) backtrace() (assignment []int, score float64) {
	end := s.problem.steps
	state, column := 0, 0
	score = math.Inf(-1)
	for k, upToAnchor := range s.best {
		if total := upToAnchor + s.spreadOf(k / s.columns)[end-1]; total > score {
			state, column, score = k/s.columns, k%s.columns, total
		}
	}
	if math.IsInf(score, -1) {
		return nil, score
	}

	assignment = make([]int, end)
	for state >= 0 {
		before := s.previous[state*s.columns+column]
		start := 0
		if before >= 0 {
			start, _ = s.bestCut(before, state)
		}
		for t := start; t < end; t++ {
			assignment[t] = state
		}
		state, column, end = before, s.columnBefore(column), start
	}
	return assignment, score
}

// checkAnchors returns an error unless the anchors are nil, or are a step for each state, in increasing order.
func checkAnchors(anchors []int, steps, states int) error {
	if anchors != nil && len(anchors) != states {
		return invalid("anchors: there are %d for %d states", len(anchors), states)
	}
	least := 0
	for i, anchor := range anchors {
		if anchor < least || anchor >= steps {
			return invalid("anchor %d of state %d: they must rise, from 0 to at most %d", anchor, i, steps-1)
		}
		least = anchor + 1
	}
	return nil
}

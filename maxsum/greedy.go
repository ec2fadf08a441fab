package maxsum

import (
	"gonum.org/v1/gonum/floats"
)

// A greedy choice adds states one at a time, each the one that lowers the sum of
// the steps' costs most. It ignores transitions.
type greedy struct {
	costs   func(t int) []float64 // of each state at step t
	nearest []float64             // by step: its least cost so far
	totals  []float64             // by state: the sum of nearest, were it added
	newest  int                   // the state that nearest doesn't count yet, or −1
}

// newGreedy starts with no state, and each step at its worst finite cost.
func newGreedy(steps, states int, costs func(t int) []float64) *greedy {
	g := &greedy{costs: costs, nearest: make([]float64, steps), totals: make([]float64, states), newest: -1}
	for t := range g.nearest {
		_, g.nearest[t] = finiteRange(costs(t))
	}
	return g
}

// add returns the next state, and the sum of the costs with it. Once no state
// gains anything, it may return one that it has returned before.
func (g *greedy) add() (state int, total float64) {
	clear(g.totals)
	for t, least := range g.nearest {
		costs := g.costs(t)
		if g.newest >= 0 {
			least = min(least, costs[g.newest])
			g.nearest[t] = least
		}
		for i, cost := range costs {
			g.totals[i] += min(least, cost)
		}
	}
	g.newest = floats.MinIdx(g.totals)
	return g.newest, g.totals[g.newest]
}

package maxsum

import (
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
)

// manyStates is the number above which a row of ordered moves, in plain Go, is
// quicker than one of the whole table on the kernels.
const manyStates = 32

// moves are transition scores, in the form that finds a best path soonest.
// Both forms find the same path, with the same score.
type moves struct {
	states    int
	isOrdered bool
	ordered   orderedMoves
	table     lattice.Table[float64]
}

// load takes a square of scores, with a row for each state that is left.
func (m *moves) load(square []float64, states int) {
	m.states = states
	m.isOrdered = states > manyStates && m.ordered.load(square, states)
	if m.isOrdered {
		return
	}
	rows := lattice.Rows[float64]{Data: square, N: states, Stride: states}
	_ = m.table.Load(kernels.NewShape[float64](states), rows) // Check has ruled out every error
}

// work returns what one best path costs, in the unit of [Options.Work].
func (m *moves) work(steps int) float64 {
	if m.isOrdered {
		return linearWork(steps, m.states) + float64(200*float64(steps))
	}
	return tableWork(steps, m.states)
}

// tableWork is the cost of a best path through a whole table. Beside the cells,
// it counts what was measured to go with each row and each call.
func tableWork(steps, states int) float64 {
	m := float64(states)
	return float64(float64(steps+states+10) * (float64(m*(m+16)) + 200))
}

// linearWork is the cost of a loop in plain Go over every state of every step.
func linearWork(steps, states int) float64 {
	return float64(28 * float64(steps) * float64(states))
}

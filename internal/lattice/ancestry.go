package lattice

import (
	"slices"

	"github.com/trellis/trellis/internal/kernels"
)

// An ancestry is a queue of back pointers, with a row for each open position of a stream.
// It says which label the best path to any current label has at the oldest open position.
//
// Following the pointers back would take longer the more positions are open. So one position
// is the anchor. For each open position up to it, the pointers have been composed into
// a row that leads there from the anchor in one jump. When those positions have all closed,
// the latest position becomes the anchor. Each row is composed once, so a position costs O(L).
type ancestry struct {
	ancestryRows // It is embedded so that one assignment can save or restore it.

	labels   int
	toAnchor []int32 // for each current label, its best path's label at the anchor
	spareRow []int32

	// These hold the state at the last call of save.
	saved         ancestryRows
	savedToAnchor []int32
}

// ancestryRows is the queue itself. A row has L elements.
type ancestryRows struct {
	open   int     // the number of open positions
	jumps  []int32 // a row for each position up to the anchor, the oldest first
	closed int     // the rows of jumps whose positions have closed
	steps  []int32 // the back pointers of each position after the anchor

	// While isSaved, the saved state still needs jumps and steps, so the next anchor moves to the spares.
	isSaved                bool
	spareJumps, spareSteps []int32
}

// reset empties the queue.
func (a *ancestry) reset(labels int) {
	a.labels = labels
	a.open = 0
	a.closed = 0
	a.jumps = a.jumps[:0]
	a.steps = a.steps[:0]
	if len(a.toAnchor) != labels {
		a.toAnchor = make([]int32, labels)
		a.spareRow = make([]int32, labels)
	}
}

// save remembers the state, in time O(L).
func (a *ancestry) save() {
	a.isSaved = true
	a.saved = a.ancestryRows
	a.savedToAnchor = append(a.savedToAnchor[:0], a.toAnchor...)
}

// restore goes back to the state that was saved.
func (a *ancestry) restore() {
	a.ancestryRows = a.saved
	copy(a.toAnchor, a.savedToAnchor)
}

func (a *ancestry) row(rows []int32, k int) []int32 {
	return rows[k*a.labels:][:a.labels]
}

// add opens a new position, whose first labels have the given back pointers. It has no others.
func (a *ancestry) add(from []float64) {
	a.open++
	end := len(a.steps)
	a.steps = slices.Grow(a.steps, a.labels)[:end+a.labels]
	step := a.steps[end:]
	clear(step[len(from):])

	for j, i := range from {
		step[j] = int32(i)
		a.spareRow[j] = a.toAnchor[step[j]]
	}
	a.toAnchor, a.spareRow = a.spareRow, a.toAnchor
}

// prepareOldest moves the anchor to the latest position, if it lies before the oldest open one.
func (a *ancestry) prepareOldest() {
	if a.closed*a.labels < len(a.jumps) {
		return
	}
	steps := a.steps
	if a.isSaved {
		a.jumps, a.spareJumps = a.spareJumps, a.jumps
		a.steps, a.spareSteps = a.spareSteps, a.steps
		a.isSaved = false
	}

	a.jumps = kernels.Reuse(a.jumps, len(steps))
	for j := range a.toAnchor {
		a.toAnchor[j] = int32(j)
	}
	copy(a.row(a.jumps, a.open-1), a.toAnchor)
	for k := a.open - 1; k > 0; k-- {
		step := a.row(steps, k)
		earlier := a.row(a.jumps, k-1)
		for j, label := range a.row(a.jumps, k) {
			earlier[j] = step[label]
		}
	}
	a.closed = 0
	a.steps = a.steps[:0]
}

// oldest returns the label that the best path to the current label j has at the oldest
// open position, after prepareOldest.
func (a *ancestry) oldest(j int) int {
	return int(a.jumps[a.closed*a.labels+int(a.toAnchor[j])])
}

// closeOldest removes the oldest open position, after prepareOldest.
func (a *ancestry) closeOldest() {
	a.open--
	a.closed++
}

// appendOpen closes every open position, and appends the labels that the best path to the current label j has there.
func (a *ancestry) appendOpen(path []int, j int) []int {
	for a.open > 0 {
		a.prepareOldest()
		path = append(path, a.oldest(j))
		a.closeOldest()
	}
	return path
}

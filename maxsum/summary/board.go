package summary

import (
	"math/rand/v2"
	"slices"
)

// maxAlignCells limits one sequence's steps times the slots.
const maxAlignCells = 1 << 27

// An aligner is what all the boards of one search share.
type aligner struct {
	sequences [][]int
	labels    []string
	rng       *rand.Rand
	stop      func() bool
	work      float64
	table     []int32
	err       error
}

type slot struct {
	label   int
	members []int
}

// A board is an alignment in the making. A slot never mixes labels.
type board struct {
	*aligner
	slots []slot
}

func (b *board) clone() *board {
	c := &board{b.aligner, slices.Clone(b.slots)}
	for n := range c.slots {
		c.slots[n].members = slices.Clone(c.slots[n].members)
	}
	return c
}

func (b *board) pairs() (sum int) {
	for _, s := range b.slots {
		sum += len(s.members) * (len(s.members) - 1) / 2
	}
	return sum
}

func (b *board) remove(k int) {
	for n := range b.slots {
		s := &b.slots[n]
		b.work += float64(len(s.members))
		if at := slices.Index(s.members, k); at >= 0 {
			s.members = slices.Delete(s.members, at, at+1)
		}
	}
}

// removeAll is remove for many sequences, in one pass over the slots.
func (b *board) removeAll(sequences []int) {
	leaving := make([]bool, len(b.sequences))
	for _, k := range sequences {
		leaving[k] = true
	}
	for n := range b.slots {
		s := &b.slots[n]
		b.work += float64(len(s.members))
		s.members = slices.DeleteFunc(s.members, func(k int) bool { return leaving[k] })
	}
}

// insert puts sequence k in by a longest common subsequence with the slots, each
// weighted by its members. If slots may be added, each step left over gets one
// at a random place between its neighbours, and empty slots go.
func (b *board) insert(k int, grow bool) {
	if b.err != nil || b.stop() {
		return
	}
	if grow {
		b.slots = slices.DeleteFunc(b.slots, func(s slot) bool { return len(s.members) == 0 })
	}
	steps, width := b.sequences[k], len(b.slots)+1
	if len(steps)+1 > maxAlignCells/width {
		b.err = invalid("alignment: %d steps against %d slots is over the limit of %d cells", len(steps), len(b.slots), maxAlignCells)
		return
	}
	// best[s][l] is the most that steps from s on can gain in slots from l on.
	cells := (len(steps) + 1) * width
	if cells > len(b.table) {
		b.table = make([]int32, cells+cells/8)
	}
	b.work += float64(cells)
	best := func(s int) []int32 { return b.table[s*width:][:width] }
	clear(best(len(steps)))
	gain := func(l int) int32 { return int32(max(1, 2*len(b.slots[l].members))) }
	for s, step := range slices.Backward(steps) {
		if b.stop() {
			return
		}
		row, below := best(s), best(s+1)
		row[width-1] = 0
		for l := width - 2; l >= 0; l-- {
			if row[l] = max(row[l+1], below[l]); b.slots[l].label == step {
				row[l] = max(row[l], below[l+1]+gain(l))
			}
		}
	}
	slots := make([]slot, 0, width+len(steps))
	for s, l := 0, 0; s < len(steps) || l < len(b.slots); {
		stepsLeft, slotsLeft := len(steps)-s, len(b.slots)-l
		skipSlot := slotsLeft > 0 && best(s)[l] == best(s)[l+1]
		skipStep := stepsLeft > 0 && best(s)[l] == best(s + 1)[l]
		switch {
		case stepsLeft > 0 && slotsLeft > 0 && b.slots[l].label == steps[s] && best(s)[l] == best(s + 1)[l+1]+gain(l):
			slots, s, l = append(slots, slot{steps[s], append(b.slots[l].members, k)}), s+1, l+1
		case skipSlot && (!skipStep || b.rng.IntN(stepsLeft+slotsLeft) < slotsLeft):
			slots, l = append(slots, b.slots[l]), l+1
		case grow:
			slots, s = append(slots, slot{steps[s], []int{k}}), s+1
		default:
			s++
		}
	}
	b.slots = slots
}

// refine takes each sequence out and puts it back, which never loses a pair,
// until two rounds gain none or the work passes the budget.
func (b *board) refine(grow bool, budget float64) {
	goOn := func() bool { return b.work < budget && b.err == nil && !b.stop() }
	for idle, before := 0, b.pairs(); idle < 2 && goOn(); before = b.pairs() {
		for _, k := range b.rng.Perm(len(b.sequences)) {
			if !goOn() {
				break
			}
			b.remove(k)
			b.insert(k, grow)
		}
		if idle++; b.pairs() > before {
			idle = 0
		}
	}
	b.slots = slices.DeleteFunc(b.slots, func(s slot) bool { return len(s.members) == 0 })
}

// fullest returns the n slots with the most members, in their order. Of those
// that tie, the earlier are taken.
func (b *board) fullest(n int) []slot {
	order := make([]int, len(b.slots))
	for l := range order {
		order[l] = l
	}
	slices.SortStableFunc(order, func(x, y int) int { return len(b.slots[y].members) - len(b.slots[x].members) })
	var kept []slot
	for _, l := range slices.Sorted(slices.Values(order[:min(n, len(order))])) {
		kept = append(kept, b.slots[l])
	}
	return kept
}

// limit returns the board with its n fullest slots alone, if n is not 0.
func (b *board) limit(n int) *board {
	const budget = 1e8
	if n == 0 || n >= len(b.slots) {
		return b
	}
	c := (&board{b.aligner, b.fullest(n)}).clone()
	c.refine(false, c.work+budget)
	return c
}

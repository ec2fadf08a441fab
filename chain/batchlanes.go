package chain

// This file sorts a task's sequences into groups of like length, which run side by side.

import (
	"slices"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
)

// A laneGroups is one worker's scratch memory for sorting sequences into groups.
type laneGroups[F kernels.Float] struct {
	byLength []int // the sequences that are short enough and not empty, the longest first
	places   []int // for each length, where the next such sequence goes in byLength
	alone    []int // the sequences that are to run one by one
	rows     [][]F
}

// each visits every sequence from first up to end. It offers groups of them to together, the longest
// sequence first. It then passes the rest to alone, in their order, and so also the members of any group
// for which together returns false. So an error is that of the first sequence that has one.
func (g *laneGroups[F]) each(
	layout *batchLayout, first, end int, fill lattice.LaneFill,
	together func(group []int) bool, alone func(k int) error,
) error {
	g.sort(layout, first, end)
	for left := g.byLength; len(left) > 0; {
		group := left[:min(len(left), kernels.Lanes[F]())]
		rows := 0
		for _, k := range group {
			rows += layout.sequences[k].length()
		}

		if !fill.IsMetBy(rows, kernels.Lanes[F]()*layout.sequences[group[0]].length()) {
			group = group[:1]
			g.alone = append(g.alone, group...)
		} else if !together(group) {
			g.alone = append(g.alone, group...)
		}
		left = left[len(group):]
	}

	slices.Sort(g.alone)
	for _, k := range g.alone {
		if err := alone(k); err != nil {
			return sequenceError(k, err)
		}
	}
	return nil
}

// sort fills byLength by a counting sort, and puts the other sequences in alone.
func (g *laneGroups[F]) sort(layout *batchLayout, first, end int) {
	suits := func(length int) bool { return 0 < length && length <= lattice.LongestInLanes }
	sequences := layout.sequences[first:end]
	g.places = kernels.Reuse(g.places, lattice.LongestInLanes+1)
	clear(g.places)
	g.alone = g.alone[:0]
	for k, rows := range sequences {
		if suits(rows.length()) {
			g.places[rows.length()]++
		} else {
			g.alone = append(g.alone, first+k)
		}
	}

	longer := 0
	for length, count := range slices.Backward(g.places) {
		g.places[length] = longer
		longer += count
	}

	g.byLength = kernels.Reuse(g.byLength, longer)
	for k, rows := range sequences {
		if suits(rows.length()) {
			g.byLength[g.places[rows.length()]] = first + k
			g.places[rows.length()]++
		}
	}
}

// rowsOf returns each sequence's part of an array that is laid out like the scores. It is valid until the next call.
func (g *laneGroups[F]) rowsOf(array []F, layout *batchLayout, group []int) [][]F {
	g.rows = g.rows[:0]
	for _, k := range group {
		rows := &layout.sequences[k]
		g.rows = append(g.rows, array[rows.start*layout.width:rows.end*layout.width])
	}
	return g.rows
}

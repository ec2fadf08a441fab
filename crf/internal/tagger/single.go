package tagger

import (
	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/spans"
)

// A singleChain is a tagger's pair weights within its scheme, in float32, as the kernels take them.
type singleChain struct {
	shape      kernels.Shape[float32]
	from, into []float32 // The tables with a row for each label that is left, and for each that is reached.
	start, end []float32 // Padded rows.
}

func (t *Tagger) newSingleChain() *singleChain {
	labels := t.layout.Labels
	shape := t.RoughShape()
	forbidden := func(rows int) []float32 {
		x := kernels.Resize[float32](nil, rows*shape.Stride())
		kernels.Fill(x, kernels.MinusInf[float32]())
		return x
	}
	c := &singleChain{
		shape: shape,
		from:  forbidden(labels),
		into:  forbidden(labels),
		start: forbidden(1),
		end:   forbidden(1),
	}

	var grammar *spans.Grammar
	if t.opts.Scheme != chain.NoScheme {
		grammar, _ = spans.NewGrammar(t.labels.Names(), RulesOf(t.opts.Scheme)) // With has checked the names.
	}
	for i := range labels {
		if grammar == nil || grammar.CanStart(i) {
			c.start[i] = 0
		}
		if grammar == nil || grammar.CanEnd(i) {
			c.end[i] = 0
		}
		for j := range labels {
			if grammar == nil || grammar.Allows(i, j) {
				score := float32(t.transitions.Fixed()[t.layout.MoveCell(i, j)])
				shape.Row(c.from, i)[j] = score
				shape.Row(c.into, j)[i] = score
			}
		}
	}
	return c
}

// singleWork is the scratch memory of [singleChain.decode].
type singleWork struct {
	delta []float32 // Viterbi's δ, in padded rows.

	// These have an element for each item.
	chosen, rivals []float32
	moves          []kernels.Term[float32]
	ends           []uint32
}

// decode fills path by Viterbi's recurrence in float32. It returns true if each choice on the way back won
// by more than the errors in δ, so that exact arithmetic would make the same choices.
func (c *singleChain) decode(w *singleWork, path []int, r Rough) (isSure bool) {
	// The bound on the errors grows as the square of the length. This also keeps the calls of assembly short.
	const mostItems, mostCells = 128, 1 << 20
	if r.Items > mostItems || r.Items*len(c.from) > mostCells {
		return false
	}

	shape := c.shape
	w.delta = kernels.Resize(w.delta, len(r.Scores))
	copy(w.delta, r.Scores)
	first := shape.Rows(w.delta, 0, 1)
	last := shape.Rows(w.delta, r.Items-1, r.Items)
	shape.Add(first, first, c.start)
	shape.Add(last, last, c.end)

	shape.MaxPlus(w.delta, c.from)
	path[r.Items-1] = kernels.Argmax(shape.Row(last, 0))
	shape.Backtrace(path, w.delta, c.into)

	// The δ of item t is at most (t + 1)·Size, and each item rounds it twice, by 2⁻²⁴ of itself. A choice
	// compares two sums, and so has the errors of both. The 8 covers the transitions and the comparison.
	items := float64(r.Items)
	margin := 2*items*r.Error + 0x1p-23*r.Size*items*(items+8)
	return c.winsBy(w, path, float32(margin))
}

// winsBy reports whether each label of the path beats every other by more than margin, given the next label.
// It overwrites w.delta.
func (c *singleChain) winsBy(w *singleWork, path []int, margin float32) bool {
	shape := c.shape
	items := len(path)

	// Add to each row but the last the scores of the moves into the next label.
	w.moves = kernels.Reuse(w.moves, items-1)
	for t := range w.moves {
		w.moves[t] = kernels.Term[float32]{Row: uint32(path[t+1]), Factor: 1}
	}
	for len(w.ends) < items {
		w.ends = append(w.ends, uint32(len(w.ends)))
	}
	shape.GatherTerms(shape.Rows(w.delta, 0, items-1), c.into, w.moves, w.ends[:items])

	// Take the chosen sum out of each row. The largest that is left is the strongest rival's.
	w.chosen = kernels.Resize(w.chosen, items)
	for t, label := range path {
		cell := &shape.Row(w.delta, t)[label]
		w.chosen[t] = *cell
		*cell = kernels.MinusInf[float32]()
	}
	w.rivals = kernels.Resize(w.rivals, items)
	shape.Centre(w.delta, w.rivals)

	for t, chosen := range w.chosen {
		if wins := chosen-margin > w.rivals[t]; !wins {
			return false
		}
	}
	return true
}

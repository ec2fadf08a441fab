package train

import (
	"context"

	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
	"github.com/trellis/trellis/internal/matrix"
	"github.com/trellis/trellis/internal/moves"
)

// rows is a matrix as the package lattice takes it.
type rows = matrix.View[float64]

// transitions holds the scores of the moves between labels at the current weights, in the form that the
// package lattice needs. Between loads it is only read, so all the workers of a pass share one.
type transitions struct {
	layout *weights.Layout
	shape  weights.Shape
	scores weights.Transitions
	table  moves.Dense[float64] // The fixed scores.
}

// load takes in the weights scale·w.
func (tr *transitions) load(w []float64, scale float64) error {
	tr.scores.Load(tr.layout, w, scale)
	return tr.table.Load(tr.shape, tr.asRows(tr.scores.Fixed()))
}

// asRows returns an L×L table without padding as rows.
func (tr *transitions) asRows(table []float64) rows {
	return rows{Data: table, Rows: tr.layout.Labels, Stride: tr.layout.Labels}
}

// A sequenceChain gives the transitions of one sequence at a time, for one worker.
type sequenceChain struct {
	transitions *transitions
	seq         weights.Sequence
	perStep     moves.Kept[float64]
	step        []float64 // The table that Step returned last.
}

// begin turns to a sequence, and returns its chain.
func (c *sequenceChain) begin(ctx context.Context, seq weights.Sequence) lattice.Chain[float64] {
	c.seq = seq
	if !c.transitions.layout.HasEdges() {
		return lattice.Chain[float64]{Moves: &c.transitions.table, Context: ctx}
	}
	c.perStep.Use(c.transitions.shape, c)
	return lattice.Chain[float64]{Moves: &c.perStep, Context: ctx}
}

// Step returns the scores of the moves from the sequence's position t to t+1.
func (c *sequenceChain) Step(t int) rows {
	scores := &c.transitions.scores
	c.step = kernels.Resize(c.step, len(scores.Fixed())+moves.Slack)[:len(scores.Fixed())]
	scores.Step(c.step, c.seq.Items, c.seq.Lo+t+1)
	return c.transitions.asRows(c.step)
}

package chain

import (
	"fmt"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/moves"
)

// A Move is a step from one label to the next, and its transition score.
type Move struct {
	From, To int
	Score    float64
}

// NewSparse returns the model with the given number of labels, in which only the listed
// moves are allowed. A move that is listed twice is an error, and so is one to or from a
// label that the model lacks. start and end are as for [New]. All three are copied.
//
// The time and memory of every call follow the number of moves and labels, and not L².
// The exceptions are the calls whose result is an L×L table: in place of those, use
// [Posterior.MoveMarginals] and [Posterior.MoveGradient]. Moves run fastest where many of
// them change the label by the same amount, so number the labels along the model's chains.
// There may be 2²⁷ labels, and as many moves.
func NewSparse(labels int, list []Move, start, end []float64) (*Model, error) {
	if max(labels, len(list)) > kernels.MaxIndex {
		const message = "chain: there are %d labels and %d moves, but the limit for each is %d"
		return nil, fmt.Errorf(message, labels, len(list), kernels.MaxIndex)
	}
	p, err := newParameters(labels, start, end)
	if err != nil {
		return nil, err
	}

	listed := make([]moves.Move[float64], len(list))
	for k, move := range list {
		if min(move.From, move.To) < 0 || max(move.From, move.To) >= labels {
			const message = "chain: move %d is from label %d to %d, but the labels are 0 to %d"
			return nil, fmt.Errorf(message, k, move.From, move.To, labels-1)
		}
		listed[k] = moves.Move[float64]{From: int32(move.From), To: int32(move.To), Score: move.Score}
	}
	if err := p.setList(listed); err != nil {
		return nil, err
	}

	m := newModel(p)
	m.listed = &listed
	return m, nil
}

// MoveMarginals is [Posterior.PairMarginals] for a model from [NewSparse]. It returns the
// expected number of each listed move, in the order of the list, and reuses dst.
func (p *Posterior) MoveMarginals(dst []float64) ([]float64, error) {
	if !p.inferred {
		return dst[:0], errNoInference
	}
	return p.listPairs(dst, p.lattice.PairMarginals, 0, p.lattice.Len())
}

// MoveMarginalsAt is like [Posterior.MoveMarginals], for the step from position t to t+1 alone.
func (p *Posterior) MoveMarginalsAt(dst []float64, t int) ([]float64, error) {
	if !p.inferred {
		return dst[:0], errNoInference
	}
	p.checkMove(t)
	return p.listPairs(dst, p.lattice.PairMarginals, t, t+2)
}

// MoveGradient returns the last [Posterior.Gradient]'s gradient in the score of each move
// of a model from [NewSparse], in the order of the list, and reuses dst. Pass nil as that
// call's dTransition.
func (p *Posterior) MoveGradient(dst []float64) ([]float64, error) {
	if !p.differentiated {
		return dst[:0], errNoGradient
	}
	return p.listPairs(dst, p.lattice.TransitionGradient, 0, p.lattice.Len())
}

// MoveGradientAt is like [Posterior.MoveGradient], for the step from position t to t+1 alone.
func (p *Posterior) MoveGradientAt(dst []float64, t int) ([]float64, error) {
	if !p.differentiated {
		return dst[:0], errNoGradient
	}
	p.checkMove(t)
	return p.listPairs(dst, p.lattice.TransitionGradient, t, t+2)
}

// listPairs returns the result of sum for each listed move.
func (p *Posterior) listPairs(dst []float64, sum pairSum, lo, hi int) ([]float64, error) {
	if p.listed == nil {
		return dst[:0], errNotListed
	}
	table, err := sum(lo, hi)
	if err != nil {
		return dst[:0], publicError(err)
	}

	dst = kernels.Reuse(dst, len(*p.listed))
	transitions := p.lattice.Moves()
	for k, move := range *p.listed {
		dst[k] = moves.Pair(transitions, table.Data, int(move.From), int(move.To))
	}
	return dst, nil
}

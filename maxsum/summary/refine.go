package summary

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trellis/trellis/maxsum"
)

// refine makes a selection's assignment heed the order of the steps and the limits, within the states that it chose.
//
// If states are free and unlimited, there was nothing to choose: the selection is as good with any more of them. Then
// the assignment may use them all.
func (s *stateSet) refine(ctx context.Context, p problem, selection *maxsum.Result) error {
	allAreChosen := p.Lambda == 0 && (p.MaxStates == 0 || p.MaxStates == s.count())
	var closed []bool
	if !allAreChosen {
		closed = slices.Repeat([]bool{true}, s.count())
		for _, state := range selection.States {
			closed[state] = false
		}
	}

	assignment, err := s.bestPath(ctx, p, selection.Assignment, closed)
	if errors.Is(err, maxsum.ErrInfeasible) {
		const format = "the %d states that it may use cannot give %v: %w"
		usable := len(selection.States)
		if allAreChosen {
			usable = s.count()
		}
		return fmt.Errorf(format, usable, p.limits, err)
	}
	if err != nil {
		return err
	}

	selection.Assignment = assignment
	if allAreChosen {
		selection.States = slices.Compact(slices.Sorted(slices.Values(assignment)))
	}
	return nil
}

// bestPath returns the best assignment that heeds the order and the limits, and avoids the closed states. selected is
// the assignment that heeds neither.
func (s *stateSet) bestPath(ctx context.Context, p problem, selected []int, closed []bool) ([]int, error) {
	// The order is part of the transitions, so at β = 0 it plays no part.
	ordered := s.order != nil && p.Beta > 0
	if ordered {
		d, err := s.order.newDecoder(p.Beta, columnCount(p.classCosts), closed)
		if err != nil {
			return nil, err
		}
		selected, err = d.decode(ctx, p.classCosts)
		if err != nil {
			return nil, err
		}
	}
	if p.limits.metBy(s, selected) {
		return selected, nil
	}

	if ordered {
		assignment, err := p.limits.decode(ctx, rememberSteps(s.order, s.names), p.Beta, p.classCosts, closed)
		if !errors.Is(err, maxsum.ErrInfeasible) {
			return assignment, err
		}
		// In the order, a step takes several frames. If there is no room for that, the problem's own transitions serve.
	}
	return p.limits.decode(ctx, rememberSteps(s.flatGraph(p.Beta), s.names), p.Beta, p.Dissimilarity, closed)
}

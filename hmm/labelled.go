package hmm

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// FitLabelled is [Fit] for sequences whose states are known: row t of sequence k is in the state states[k][t]. States
// count from 0, and by default go up to the largest of those. One that has no row gets an arbitrary emission.
//
// It has one start, and iterates only to settle what is still hidden: the components of a mixture, and missing values.
func FitLabelled(ctx context.Context, sequences []*mat.Dense, states [][]int, opts Options) (*Model, error) {
	if len(sequences) == 0 {
		return nil, errNoRows
	}
	if len(states) != len(sequences) {
		return nil, invalid("states: there are %d lists for %d sequences", len(states), len(sequences))
	}
	if opts.States == 0 && opts.Init == nil {
		opts.States = countStates(states)
	}

	f, err := newFitting(ctx, sequences, states, opts)
	if err != nil {
		return nil, err
	}
	start, err := f.start(ctx, 0)
	if err != nil {
		return nil, err
	}
	r := f.newRun(0, start)
	if _, err := r.iterate(ctx); err != nil {
		return nil, err
	}
	return r.model, nil
}

// countStates returns one more than the largest state in the paths, or a number that is over the limit.
func countStates(paths [][]int) int {
	largest := 0
	for _, path := range paths {
		if len(path) > 0 {
			largest = max(largest, slices.Max(path))
		}
	}
	return min(largest, maxStates) + 1
}

// setPaths checks the known state of each row against a model's initial and transition probabilities, and keeps them.
func (data *dataset) setPaths(paths [][]int, m *Model) error {
	for k, path := range paths {
		if err := checkPath(path, data.sequences[k].Rows, m); err != nil {
			return inSequence(k, err)
		}
	}
	data.paths = paths
	return nil
}

// checkPath returns an error unless a path has so many rows, and a probability above 0 under the model's moves.
func checkPath(path []int, rows int, m *Model) error {
	if len(path) != rows {
		return invalid("states: there are %d for %d rows", len(path), rows)
	}
	next := m.Initial
	for t, state := range path {
		if state < 0 || state >= len(next) {
			return invalid("row %d: its state is %d, and must be from 0 to %d", t, state, len(next)-1)
		}
		if next[state] == 0 {
			return fmt.Errorf("row %d: Init forbids the way to its state %d: %w", t, state, ErrInfeasible)
		}
		next = m.Transition.RawRowView(state)
	}
	return nil
}

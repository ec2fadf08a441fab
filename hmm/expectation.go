package hmm

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/kernels"
)

// statistics are the sums from which a model is estimated. They are counts where the states are known, and otherwise
// their expectations under the model so far.
type statistics struct {
	logLikelihood float64
	starts        table     // Its one row counts the sequences that start in each state.
	moves         table     // It counts the moves from a row's state to a column's.
	sums          []float64 // These are the emission's.
}

// reset makes s the statistics of no rows, for so many states and sums.
func (s *statistics) reset(states, sums int) {
	s.logLikelihood = 0
	s.starts = tableOver(kernels.Resize(s.starts.Data, states), 1, states)
	s.moves = tableOver(kernels.Resize(s.moves.Data, states*states), states, states)
	s.sums = kernels.Resize(s.sums, sums)
	clear(s.starts.Data)
	clear(s.moves.Data)
	clear(s.sums)
}

func (s *statistics) add(other *statistics) {
	s.logLikelihood += other.logLikelihood
	floats.Add(s.starts.Data, other.starts.Data)
	floats.Add(s.moves.Data, other.moves.Data)
	floats.Add(s.sums, other.sums)
}

// prepareEstimator returns an evaluator of an emission that is to be fitted.
func prepareEstimator(emission Emission) (Estimator, error) {
	evaluator, err := emission.Prepare()
	if err != nil {
		return nil, err
	}
	estimator, ok := evaluator.(Estimator)
	if !ok {
		return nil, invalid("emission: %T is not an Estimator, so it can be fitted only with KeepEmission", evaluator)
	}
	return estimator, nil
}

// A worker finds the statistics of one block at a time. It keeps its memory from one iteration to the next.
type worker struct {
	data  *dataset
	stats statistics

	// These are the model of this iteration.
	chain     *chain.Model
	evaluator Evaluator
	estimator Estimator // It is the evaluator, or nil if no sums are wanted.

	// byState has a row for each row of the block: first its log densities, and then its weights.
	byState   table
	posterior chain.Posterior
	pairs     mat.Dense

	rowsView, byStateView mat.Dense
}

// expect sets w.stats to the statistics of a block.
func (w *worker) expect(ctx context.Context, b block) error {
	states := w.chain.NumLabels()
	w.stats.reset(states, w.numSums())
	w.byState = tableOver(kernels.Resize(w.byState.Data, b.x.Rows*states), b.x.Rows, states)

	err := w.eachChunk(ctx, b, func(x, logDensities *mat.Dense) { w.evaluator.LogDensities(logDensities, x) })
	if err != nil {
		return err
	}
	if err := w.weighSequences(b); err != nil {
		return err
	}
	if w.estimator == nil {
		return nil
	}
	return w.eachChunk(ctx, b, func(x, weights *mat.Dense) { w.estimator.AddSums(w.stats.sums, x, weights) })
}

func (w *worker) numSums() int {
	if w.estimator == nil {
		return 0
	}
	return w.estimator.NumSums()
}

// eachChunk calls visit with a few rows of the block at a time, and the same rows of w.byState.
func (w *worker) eachChunk(ctx context.Context, b block, visit func(x, byState *mat.Dense)) error {
	for lo := 0; lo < b.x.Rows; lo += rowsPerCheck {
		if err := ctx.Err(); err != nil {
			return err
		}
		hi := min(b.x.Rows, lo+rowsPerCheck)
		visit(b.x.rows(lo, hi).in(&w.rowsView), w.byState.rows(lo, hi).in(&w.byStateView))
	}
	return nil
}

// weighSequences replaces the log densities in w.byState by weights, and counts the starts and the moves.
func (w *worker) weighSequences(b block) error {
	lo := 0
	for k := b.first; k < b.end; k++ {
		length := w.data.sequences[k].Rows
		if length == 0 {
			continue
		}
		rows := w.byState.rows(lo, lo+length)
		lo += length

		var err error
		if w.data.paths != nil {
			err = w.weighByPath(rows, w.data.paths[k])
		} else {
			err = w.weighByPosterior(rows)
		}
		if err != nil {
			return inSequence(k, err)
		}
		floats.Add(w.stats.starts.Data, rows.row(0))
	}
	return nil
}

// weighByPosterior weighs the rows of one sequence by the probability of each state.
func (w *worker) weighByPosterior(rows table) error {
	if err := w.chain.Infer(&w.posterior, rows.in(&w.byStateView)); err != nil {
		return err
	}
	if err := w.posterior.PairMarginals(&w.pairs); err != nil {
		return err
	}
	w.stats.logLikelihood += w.posterior.LogPartition()
	floats.Add(w.stats.moves.Data, w.pairs.RawMatrix().Data)
	copyTable(rows, viewOf(w.posterior.Marginals()))
	return nil
}

// weighByPath gives each row of one sequence wholly to its known state.
func (w *worker) weighByPath(rows table, path []int) error {
	for t, state := range path {
		row := rows.row(t)
		if math.IsInf(row[state], -1) {
			return fmt.Errorf("row %d: its state %d cannot emit it: %w", t, state, ErrInfeasible)
		}
		w.stats.logLikelihood += row[state]
		clear(row)
		row[state] = 1
		if t > 0 {
			w.stats.moves.row(path[t-1])[state]++
		}
	}
	return nil
}

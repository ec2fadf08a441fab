package crf

import (
	"cmp"
	"context"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/parallel"
)

// A pass is the memory for going over the data once.
//
// The sequences are cut into shards by their size alone. Each shard is summed
// by one worker, and the shards are added in order, so the number of workers
// changes no rounding.
type pass struct {
	*plan
	table, total []float64 // the hot weights, and their gradient
	moves        moves
	shards       []int // the first sequence of each, and the end
	workers      []*worker
	// One worker alone is always in order, so it adds each sequence's rare
	// gradient at once, while that is in the cache.
	alone bool
}

type worker struct {
	*learner
	loss      float64
	hot       []float64 // the shard's gradient in the table
	residuals []float64 // its gradient in the scores
}

func (s *pass) run(ctx context.Context, opts Options, objective Objective, gradient, w []float64, from, to int) (loss float64, err error) {
	if err := s.moves.load(s.layout, s.shape, w, 1, true); err != nil {
		return 0, err
	}
	s.spread(s.table, w)
	clear(s.total)
	clear(gradient)
	s.cut(from, to)
	workers := parallel.Workers(opts.Threads, len(s.shards)-1)
	s.alone = workers == 1
	for len(s.workers) < workers {
		s.workers = append(s.workers, &worker{learner: newLearner(s.data, s.layout, s.shape, &s.moves), hot: s.newTable()})
	}
	err = parallel.Reduce(ctx, opts.Threads, len(s.shards)-1, func(id, shard int) error {
		wk := s.workers[id]
		wk.loss = 0
		return s.eachSequence(wk, shard, func(k int, scores []float64) (err error) {
			var loss float64
			wk.begin(ctx, k)
			if err := s.scoreSequence(ctx, scores, s.table, w, k); err != nil {
				return err
			}
			if objective == Accuracy {
				loss, err = wk.accuracy(scores, s.data.weights[k], opts.Sharpness)
			} else {
				loss, err = wk.likelihood(scores, s.data.weights[k])
			}
			if err != nil {
				return err
			}
			wk.loss += loss
			s.addGradient(ctx, wk.hot, scores, &s.hot, s.data.vectors, wk.lo)
			if s.alone {
				return s.addRareGradient(ctx, gradient, scores, k)
			}
			return nil
		})
	}, func(id, shard int) {
		wk := s.workers[id]
		loss += wk.loss
		wk.drainMoves(gradient, 1)
		s.inChunks(ctx, wk.hot, 0, func(rows []float64, lo, hi int) {
			s.shape.Add(s.shape.Rows(s.total, lo, hi), s.shape.Rows(s.total, lo, hi), rows)
			clear(rows)
		})
		if s.alone {
			return
		}
		_ = s.eachSequence(wk, shard, func(k int, residual []float64) error {
			return s.addRareGradient(ctx, gradient, residual, k) // ctx's error is picked up below
		})
	})
	s.collect(gradient, s.total)
	return loss, cmp.Or(ctx.Err(), err)
}

// cut makes shards long enough that adding their tables costs little.
func (s *pass) cut(from, to int) {
	items := max(1024, 2*(len(s.attributes)+s.layout.dims))
	s.shards = s.shards[:0]
	for k, end := from, -1; k < to; k++ {
		if lo, _ := s.data.span(k); lo >= end {
			s.shards, end = append(s.shards, k), lo+items
		}
	}
	s.shards = append(s.shards, to)
}

// eachSequence visits a shard's sequences, each with its rows of the residuals.
func (s *pass) eachSequence(wk *worker, shard int, visit func(k int, rows []float64) error) error {
	first, _ := s.data.span(s.shards[shard])
	_, end := s.data.span(s.shards[shard+1] - 1)
	if n := (end - first) * s.shape.Stride(); n > len(wk.residuals) {
		wk.residuals = kernels.Resize[float64](nil, n+n/16)
	}
	for k := s.shards[shard]; k < s.shards[shard+1]; k++ {
		lo, hi := s.data.span(k)
		if s.alone {
			first = lo
		}
		if err := visit(k, s.shape.Rows(wk.residuals, lo-first, hi-first)); err != nil {
			return err
		}
	}
	return nil
}

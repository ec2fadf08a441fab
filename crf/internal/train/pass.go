package train

import (
	"cmp"
	"context"
	"sync"

	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/parallel"
)

// A pass is the memory for summing the loss and its gradient over many sequences, on several cores.
//
// The sequences are cut into shards by their sizes alone. One worker sums each shard, and the shards
// are added in order, so the number of workers changes no rounding. They are added a stripe of the
// weights at a time, and a shard can start on one stripe while the shard before it is on the next.
type pass struct {
	problem     *Problem
	plan        *weights.Plan
	scorer      *weights.BatchScorer
	transitions *transitions
	gradient    *weights.BatchGradient

	shardStarts []int // The first sequence of each shard, and then the end of the last.
	workers     []*worker
}

// A worker sums one shard at a time.
type worker struct {
	learner  *learner
	gradient *weights.ShardGradient
	loss     float64
}

func newPass(p *Problem, plan *weights.Plan) *pass {
	return &pass{
		problem:     p,
		plan:        plan,
		scorer:      weights.NewBatchScorer(plan),
		transitions: &transitions{layout: p.layout, shape: plan.Shape()},
		gradient:    weights.NewBatchGradient(plan),
	}
}

// run returns the loss of the sequences from up to to at the weights w, and overwrites gradient.
func (s *pass) run(ctx context.Context, objective Objective, gradient, w []float64, from, to int) (float64, error) {
	if err := s.transitions.load(w, 1); err != nil {
		return 0, err
	}
	s.scorer.Load(w)

	s.cutIntoShards(from, to)
	shards := len(s.shardStarts) - 1
	threads := s.problem.opts.Threads
	workers := parallel.Workers(threads, shards)
	s.ensureWorkers(workers)

	loss := 0.0
	sumShard := func(id, shard int) error {
		return s.workers[id].sum(ctx, objective, s.shardStarts[shard], s.shardStarts[shard+1])
	}
	mergeMoves := func(id, _ int) error {
		loss += s.workers[id].loss
		s.workers[id].learner.moveGradient.Drain(gradient, 1)
		return nil
	}
	stages := []parallel.Stage{{Run: sumShard}, {Run: mergeMoves, InOrder: true}}
	for stripe := range weights.Stripes {
		mergeStripe := func(id, _ int) error { return s.workers[id].gradient.Merge(ctx, stripe) }
		stages = append(stages, parallel.Stage{Run: mergeStripe, InOrder: true})
	}

	s.gradient.Begin(gradient, workers)
	err := parallel.Pipeline(ctx, threads, shards, stages)
	s.gradient.Finish()
	return loss, cmp.Or(ctx.Err(), err)
}

// cutIntoShards sets shardStarts for the sequences from up to to. Merging a shard adds a whole table of
// hot rows, so a shard has enough items for that to cost little beside the rest of its work.
func (s *pass) cutIntoShards(from, to int) {
	const minItems, itemsPerHotRow = 1024, 2
	size := max(minItems, itemsPerHotRow*s.plan.HotRows())

	s.shardStarts = s.shardStarts[:0]
	nextShard := 0 // A sequence that starts at this item, or later, starts a new shard.
	for k := from; k < to; k++ {
		start := s.problem.data.Items.Sequence(k).Lo
		if start >= nextShard {
			s.shardStarts = append(s.shardStarts, k)
			nextShard = start + size
		}
	}
	s.shardStarts = append(s.shardStarts, to)
}

// ensureWorkers makes sure that there are at least n workers.
func (s *pass) ensureWorkers(n int) {
	for len(s.workers) < n {
		s.workers = append(s.workers, &worker{
			learner:  newLearner(s.problem, s.scorer, s.transitions),
			gradient: s.gradient.NewShard(),
		})
	}
}

// sum sums the loss and the gradient over the shard of the sequences from up to to.
func (wk *worker) sum(ctx context.Context, objective Objective, from, to int) error {
	wk.loss = 0
	wk.gradient.Begin(from, to)
	for k := from; k < to; k++ {
		seq := wk.learner.problem.data.Items.Sequence(k)
		if err := wk.learner.begin(ctx, seq, wk.gradient.Buffer(seq)); err != nil {
			return err
		}
		loss, err := wk.learner.addGradient(ctx, objective, wk.gradient)
		if err != nil {
			return err
		}
		wk.loss += loss
	}
	return nil
}

// A passPool keeps a problem's passes from one evaluation to the next. Concurrent evaluations each get
// their own pass. The zero value is ready.
type passPool struct {
	mu   sync.Mutex // It guards idle, and is locked before planMu.
	idle []*pass

	planMu sync.Mutex
	plan   *weights.Plan // All the passes share it. It is made on first use.
}

// take returns a pass that no one else is using.
func (pool *passPool) take(ctx context.Context, p *Problem) (*pass, error) {
	pool.mu.Lock()
	defer pool.mu.Unlock()

	if n := len(pool.idle); n > 0 {
		last := pool.idle[n-1]
		pool.idle = pool.idle[:n-1]
		return last, nil
	}

	plan, err := pool.planFor(ctx, p)
	if err != nil {
		return nil, err
	}
	return newPass(p, plan), nil
}

// planFor returns the plan of the problem's data.
func (pool *passPool) planFor(ctx context.Context, p *Problem) (*weights.Plan, error) {
	pool.planMu.Lock()
	defer pool.planMu.Unlock()

	var err error
	if pool.plan == nil {
		pool.plan, err = weights.NewPlan(ctx, p.layout, &p.data.Items, p.data.Attributes.Len())
	}
	return pool.plan, err
}

// put hands back a pass that ran without an error.
func (pool *passPool) put(s *pass) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.idle = append(pool.idle, s)
}

// release lets the garbage collector have the plan and the idle passes.
func (pool *passPool) release() {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.idle = nil

	pool.planMu.Lock()
	defer pool.planMu.Unlock()
	pool.plan = nil
}

package weights

import (
	"context"

	"github.com/trellis/trellis/internal/kernels"
)

// A BatchScorer scores the sequences of a [Plan]. Loading new weights copies all the hot ones, so it
// suits trainers that change the weights once in a pass. Between loads it is safe for concurrent use.
type BatchScorer struct {
	plan   *Plan
	values []float64
	table  []float64 // The copy of the hot weights.
}

// NewBatchScorer returns a scorer that is ready to be loaded.
func NewBatchScorer(plan *Plan) *BatchScorer {
	return &BatchScorer{plan: plan, table: plan.table.newTable()}
}

// Load makes the scorer use the weights w, which must not change until the next Load.
func (s *BatchScorer) Load(w []float64) {
	s.values = w
	s.plan.table.copyIn(s.table, w)
}

// Score implements [Scorer]. The sequence must be one of the plan's.
func (s *BatchScorer) Score(ctx context.Context, scores []float64, seq Sequence) error {
	p := s.plan
	err := p.table.eachChunk(ctx, seq.Len(), func(lo, hi int) {
		vectors := seq.Items.VectorsOf(seq.Lo+lo, seq.Lo+hi)
		p.table.score(p.Shape().Rows(scores, lo, hi), s.table, &p.hot, seq.Lo+lo, vectors)
	})
	if err != nil {
		return err
	}
	return p.addRareScores(ctx, scores, s.values, seq)
}

// A BatchGradient sums a gradient over the sequences of a [Plan], with several workers.
//
// The caller cuts the sequences into shards, and gives each worker a [ShardGradient]. If the shards merge
// each stripe in order, the sum has the same bits for any number of workers.
type BatchGradient struct {
	plan    *Plan
	sum     []float64
	table   []float64 // The sum for the hot weights, until Finish.
	workers int
}

// NewBatchGradient returns a gradient that is ready for Begin.
func NewBatchGradient(plan *Plan) *BatchGradient {
	return &BatchGradient{plan: plan, table: plan.table.newTable()}
}

// Begin clears sum, which is laid out like the weights, and starts to add to it with so many workers.
func (g *BatchGradient) Begin(sum []float64, workers int) {
	g.sum = sum
	g.workers = workers
	clear(g.sum)
	clear(g.table)
}

// Finish completes the sum, once every shard has been merged.
func (g *BatchGradient) Finish() {
	g.plan.table.copyOut(g.sum, g.table)
	g.sum = nil
}

// A ShardGradient is one worker's part of a [BatchGradient]. For each shard the worker calls Begin,
// then Buffer and Add for each sequence, and then Merge for each stripe.
//
// The gradient in the hot weights is summed in a table of the worker's own. That in the rare weights
// goes straight to the shared sum, so it must wait for the shard's turn at each stripe, and the residuals
// are kept until then. A worker that is alone always has the turn. It adds each residual at once,
// while that is still in the cache.
type ShardGradient struct {
	batch     *BatchGradient
	table     []float64
	residuals []float64 // A padded row for each item of the shard.
	from, to  int       // The shard's sequences.
}

// NewShard returns the part of one more worker.
func (g *BatchGradient) NewShard() *ShardGradient {
	return &ShardGradient{batch: g, table: g.plan.table.newTable()}
}

func (s *ShardGradient) alone() bool { return s.batch.workers == 1 }

// Begin starts the shard of the sequences from up to to.
func (s *ShardGradient) Begin(from, to int) {
	s.from = from
	s.to = to

	p := s.batch.plan
	items := p.items.start(to) - p.items.start(from)
	size := items * p.Shape().Stride()
	if size > len(s.residuals) {
		// Shards are of nearly one size, so a little to spare saves allocating again.
		s.residuals = kernels.Resize[float64](nil, size+size/16)
	}
}

// Buffer returns the memory for the scores, and then for the residual, of a sequence of the shard.
func (s *ShardGradient) Buffer(seq Sequence) []float64 {
	p := s.batch.plan
	firstRow := 0
	if !s.alone() {
		firstRow = seq.Lo - p.items.start(s.from)
	}
	return p.Shape().Rows(s.residuals, firstRow, firstRow+seq.Len())
}

// Add implements [Accumulator]. The residual must be the slice that Buffer returned for seq.
func (s *ShardGradient) Add(ctx context.Context, residual []float64, seq Sequence) error {
	p := s.batch.plan
	err := p.addHotGradient(ctx, s.table, residual, seq)
	if err != nil || !s.alone() {
		return err
	}
	return p.addRareGradient(ctx, s.batch.sum, residual, seq, allStripes)
}

// Merge adds one stripe of the shard to the batch's sum. Only one worker may merge a stripe at a time.
// The error is ctx's.
func (s *ShardGradient) Merge(ctx context.Context, stripe int) error {
	p := s.batch.plan
	shape := p.Shape()
	firstRow := p.table.rows() * stripe / Stripes
	endRow := p.table.rows() * (stripe + 1) / Stripes
	err := p.table.eachChunk(ctx, endRow-firstRow, func(lo, hi int) {
		total := shape.Rows(s.batch.table, firstRow+lo, firstRow+hi)
		part := shape.Rows(s.table, firstRow+lo, firstRow+hi)
		shape.Add(total, total, part)
		clear(part)
	})
	if err != nil || s.alone() {
		return err
	}

	stripes := stripeRange{lo: stripe, hi: stripe + 1}
	for k := s.from; k < s.to; k++ {
		seq := p.items.Sequence(k)
		if err := p.addRareGradient(ctx, s.batch.sum, s.Buffer(seq), seq, stripes); err != nil {
			return err
		}
	}
	return nil
}

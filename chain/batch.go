package chain

import (
	"context"
	"fmt"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
	"github.com/trellis/trellis/internal/parallel"
)

// A Batch runs a model on many sequences in one flat slice, as a neural network
// gives them, on all cores. Set the inputs, call [Batch.Viterbi] or
// [Batch.Infer], and read the outputs, which are the same for any number of
// threads. A Batch reuses its memory, and is for one call at a time.
//
// In float32 the scores are never copied to float64, and may be up to 1e28.
// For scores of a few units, marginals are then within 2e-6 where any label can
// soon follow any other. A chain that never forgets, such as a left-to-right one,
// can add 3e-7 at each position. Log Z and path scores are summed in float64.
type Batch[F float32 | float64] struct {
	// Scores has a row of L scores for each position of each sequence.
	Scores []F
	// Lengths has the number of positions in each sequence. If it is nil, all
	// have PadTo, or without that Scores is one sequence.
	Lengths []int
	// PadTo, if not 0, is the number of rows that each sequence takes up. The
	// values of those past its length don't matter.
	PadTo int
	// Threads limits the cores to use, if it is above 0.
	Threads int

	// Paths, from Viterbi, has a label for each row of Scores, and −1 for
	// padding. PathScores has a score for each sequence.
	Paths      []int
	PathScores []float64
	// Marginals, from Infer, is laid out like Scores, with 0 for padding.
	// LogPartitions has log Z for each sequence.
	Marginals     []F
	LogPartitions []float64

	extents []extent
	tasks   []int // where each starts in extents, and where the last ends
	workers []*batchWorker[F]
}

// An extent is a sequence's rows: its own up to end, then padding up to next.
type extent struct{ start, end, next int }

type batchWorker[F lattice.Float] struct {
	chain     lattice.Chain[F]
	stepper   convertingStepper[F]
	viterbi   lattice.Viterbi[F]
	posterior lattice.Posterior[F]
}

// prepare finds the sequences, and readies the workers.
func (b *Batch[F]) prepare(ctx context.Context, m *Model) error {
	c, err := chainOf[F](m)
	if err != nil {
		return err
	}
	c.Context = ctx
	b.divide(m.NumLabels())
	for k := range parallel.Workers(b.Threads, len(b.tasks)-1) {
		if k == len(b.workers) {
			b.workers = append(b.workers, new(batchWorker[F]))
		}
		w := b.workers[k]
		if w.chain, w.stepper.model = c, m; m.fill != nil {
			w.chain.Steps = &w.stepper
		}
	}
	return nil
}

func (b *Batch[F]) divide(labels int) {
	const cellsPerTask = 1 << 19
	rows, count := len(b.Scores)/labels, len(b.Lengths)
	if b.Lengths == nil {
		if count = 1; b.PadTo > 0 {
			count = rows / b.PadTo
		}
	}
	b.extents, b.tasks = b.extents[:0], b.tasks[:0]
	at, taskEnd := 0, -1
	for k := range count {
		length := rows
		if b.Lengths != nil {
			length = b.Lengths[k]
		} else if b.PadTo != 0 {
			length = b.PadTo
		}
		taken := max(length, b.PadTo)
		if length < 0 || b.PadTo != 0 && length > b.PadTo || taken > rows-at {
			panic(fmt.Sprintf("chain: sequence %d, of length %d, doesn't fit the batch", k, length))
		}
		if at > taskEnd {
			b.tasks, taskEnd = append(b.tasks, k), at+cellsPerTask/(labels*labels+128)
		}
		b.extents = append(b.extents, extent{at, at + length, at + taken})
		at += taken
	}
	if b.tasks = append(b.tasks, count); at*labels != len(b.Scores) {
		panic(fmt.Sprintf("chain: the batch has %d scores, want %d rows of %d", len(b.Scores), at, labels))
	}
}

// each calls run for every sequence that is left by some, which may do several
// of those from k up to end at once, and returns how many it did.
func (b *Batch[F]) each(ctx context.Context, some func(w *batchWorker[F], k, end int) int, run func(w *batchWorker[F], k int, e extent, scores lattice.Rows[F]) error) error {
	return parallel.For(ctx, b.Threads, len(b.tasks)-1, func(worker, task int) error {
		w := b.workers[worker]
		labels := w.chain.Shape.Labels()
		for k := b.tasks[task]; k < b.tasks[task+1]; k++ {
			if some != nil {
				if done := some(w, k, b.tasks[task+1]); done > 0 {
					k += done - 1
					continue
				}
			}
			e := b.extents[k]
			if err := run(w, k, e, lattice.Rows[F]{Data: b.Scores[e.start*labels:], N: e.end - e.start, Stride: labels}); err != nil {
				return fmt.Errorf("sequence %d: %w", k, public(err))
			}
		}
		return nil
	})
}

// Viterbi sets Paths and PathScores, as [Model.Viterbi] would. An error names
// the first sequence that has one, and leaves the outputs undefined.
func (b *Batch[F]) Viterbi(ctx context.Context, m *Model) error {
	if err := b.prepare(ctx, m); err != nil {
		return err
	}
	b.Paths, b.PathScores = resize(b.Paths, len(b.Scores)/m.NumLabels()), resize(b.PathScores, len(b.extents))
	return b.each(ctx, b.viterbiTogether, func(w *batchWorker[F], k int, e extent, scores lattice.Rows[F]) (err error) {
		for t := e.end; t < e.next; t++ {
			b.Paths[t] = -1
		}
		b.PathScores[k], err = w.viterbi.Decode(b.Paths[e.start:e.end], w.chain, scores)
		return err
	})
}

func (b *Batch[F]) viterbiTogether(w *batchWorker[F], k, end int) (n int) {
	start, labels := b.extents[k].start, w.chain.Shape.Labels()
	length := b.extents[k].end - start
	for most := min(end-k, w.chain.Together(length)); n < most && b.extents[k+n] == (extent{start + n*length, start + (n+1)*length, start + (n+1)*length}); {
		n++
	}
	scores := lattice.Rows[F]{Data: b.Scores[start*labels:], N: n * length, Stride: labels}
	if n < 2 || !w.viterbi.DecodeTogether(b.Paths[start:][:scores.N], b.PathScores[k:k+n], w.chain, scores) {
		return 0
	}
	return n
}

// Infer sets Marginals and LogPartitions, as [Model.Infer] would. Errors are as
// for [Batch.Viterbi].
func (b *Batch[F]) Infer(ctx context.Context, m *Model) error {
	if err := b.prepare(ctx, m); err != nil {
		return err
	}
	labels := m.NumLabels()
	if b.Marginals = resize(b.Marginals, len(b.Scores)); kernels.Overlap(b.Marginals, b.Scores) {
		panic("chain: Marginals overlaps Scores")
	}
	b.LogPartitions = resize(b.LogPartitions, len(b.extents))
	return b.each(ctx, nil, func(w *batchWorker[F], k int, e extent, scores lattice.Rows[F]) error {
		if err := w.posterior.Infer(w.chain, scores); err != nil {
			return err
		}
		b.LogPartitions[k] = w.posterior.LogZ()
		w.chain.Shape.Unpad(b.Marginals[e.start*labels:e.end*labels], w.posterior.Marginals().Data)
		clear(b.Marginals[e.end*labels : e.next*labels])
		return nil
	})
}

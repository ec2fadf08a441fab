package chain

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
	"github.com/trellis/trellis/internal/matrix"
	"github.com/trellis/trellis/internal/parallel"
)

// A Batch runs a model on many sequences in one flat slice, as a neural network
// gives them, on all cores. Set the inputs, call [Batch.Viterbi], [Batch.Infer],
// [Batch.Loss] or [Batch.Gradient], and read the outputs, which are the same for any
// number of threads. A Batch reuses its memory, and is for one call at a time.
//
// In float32 the scores are never copied to float64, and may be up to 1e28.
// For scores of a few units, marginals are then within 2e-6 where any label can
// soon follow any other. A chain that never forgets, such as a left-to-right one,
// can add 3e-7 at each position. Log Z and path scores are summed in float64.
type Batch[F float32 | float64] struct {
	// Scores has a row for each position of each sequence. A row has L scores, or the
	// width of a tied model.
	Scores []F
	// Lengths has the number of positions in each sequence. If it is nil, every
	// sequence has PadTo positions. If PadTo is 0 too, Scores is one sequence.
	Lengths []int
	// PadTo, if not 0, is the number of rows that each sequence takes up. The
	// rows past a sequence's length are padding, and their values don't matter.
	PadTo int
	// Threads limits the cores to use, if it is above 0.
	Threads int

	// Paths, from Viterbi, has a label for each row of Scores, and −1 for
	// padding. PathScores has a score for each sequence.
	Paths      []int
	PathScores []float64
	// Marginals, from Infer, is laid out like Scores, with 0 for padding. For tied
	// scores, a cell has the total of the labels that read it.
	// LogPartitions has log Z for each sequence.
	Marginals     []F
	LogPartitions []float64

	// Losses, from Loss, has −log P(labels) for each sequence.
	Losses []float64
	// These are the gradient, from Loss or Gradient, summed over the sequences. DScores is laid out
	// like Scores, with 0 for padding. DStart and DEnd have L elements, even if the model has no such scores.
	DScores      []F
	DStart, DEnd []float64
	// DTransition is L×L, and is summed over the steps. For a model from [NewSparse] it is
	// nil, and DMoves has an element for each move, in the order of the list.
	DTransition *mat.Dense
	DMoves      []float64

	total   gradientSums
	layout  batchLayout
	workers []*batchWorker[F]
}

// A batchWorker is the scratch memory of one goroutine.
type batchWorker[F kernels.Float] struct {
	binding   binding[F]
	chain     *lattice.Chain[F] // from binding
	viterbi   lattice.Viterbi[F]
	posterior lattice.Posterior[F]

	groups    laneGroups[F]
	pathLanes lattice.PathLanes[F]
	paths     [][]int // those of a group
	sumLanes  lattice.SumLanes[F]

	// These hold one task's part of a gradient. The kernels add to pairs, which goes into sums at the task's end.
	pairs []F
	sums  gradientSums
}

// Viterbi sets Paths and PathScores, as [Model.Viterbi] would. An error names
// the first sequence that has one, and leaves the outputs undefined.
func (b *Batch[F]) Viterbi(ctx context.Context, m *Model) error {
	if err := b.prepare(ctx, m); err != nil {
		return err
	}
	b.Paths = kernels.Reuse(b.Paths, len(b.Scores)/b.layout.width)
	b.PathScores = kernels.Reuse(b.PathScores, len(b.layout.sequences))
	return b.runTasks(ctx, b.decodeTask)
}

// Infer sets Marginals and LogPartitions, as [Model.Infer] would. Errors are as
// for [Batch.Viterbi].
func (b *Batch[F]) Infer(ctx context.Context, m *Model) error {
	if err := b.prepare(ctx, m); err != nil {
		return err
	}
	b.Marginals = kernels.Reuse(b.Marginals, len(b.Scores))
	if kernels.Overlap(b.Marginals, b.Scores) {
		panic("chain: Marginals overlaps Scores")
	}
	b.LogPartitions = kernels.Reuse(b.LogPartitions, len(b.layout.sequences))
	return b.runTasks(ctx, b.inferTask)
}

// prepare finds the sequences, and gives each worker the model.
func (b *Batch[F]) prepare(ctx context.Context, m *Model) error {
	p, err := parametersIn[F](m)
	if err != nil {
		return err
	}
	b.layout.find(len(b.Scores), p.width(), b.Lengths, b.PadTo)
	b.layout.cutIntoTasks(m.NumLabels())
	for _, rows := range b.layout.sequences {
		m.checkLength(rows.length())
	}

	for k := range parallel.Workers(b.Threads, b.layout.numTasks()) {
		if k == len(b.workers) {
			b.workers = append(b.workers, new(batchWorker[F]))
		}
		w := b.workers[k]
		w.chain = w.binding.bind(ctx, p)
	}
	return nil
}

// runTasks shares the tasks among the workers. It calls run for each task, with
// the range of the task's sequences.
func (b *Batch[F]) runTasks(ctx context.Context, run func(w *batchWorker[F], first, end int) error) error {
	return parallel.For(ctx, b.Threads, b.layout.numTasks(), func(worker, task int) error {
		first, end := b.layout.task(task)
		return run(b.workers[worker], first, end)
	})
}

// eachSequence visits the sequences from first up to end. It offers together the groups that
// meet the fill, and passes the other sequences to alone.
func (b *Batch[F]) eachSequence(
	w *batchWorker[F], first, end int, fill lattice.LaneFill,
	together func(group []int) bool, alone func(k int) error,
) error {
	if fill != lattice.NoLanes {
		return w.groups.each(&b.layout, first, end, fill, together, alone)
	}
	for k := first; k < end; k++ {
		if err := alone(k); err != nil {
			return sequenceError(k, err)
		}
	}
	return nil
}

// decodeTask finds the best paths of the sequences from first up to end.
func (b *Batch[F]) decodeTask(w *batchWorker[F], first, end int) error {
	for _, rows := range b.layout.sequences[first:end] {
		for t := rows.end; t < rows.paddedEnd; t++ {
			b.Paths[t] = -1
		}
	}
	if fill := w.chain.PathFill(); fill != lattice.NoLanes {
		together := func(group []int) bool { return b.decodeInLanes(w, group) }
		alone := func(k int) error { return b.decodeOne(w, k) }
		return w.groups.each(&b.layout, first, end, fill, together, alone)
	}

	for k := first; k < end; {
		done := b.decodeGroup(w, k, end)
		if done == 0 {
			if err := b.decodeOne(w, k); err != nil {
				return sequenceError(k, err)
			}
			done = 1
		}
		k += done
	}
	return nil
}

// decodeInLanes decodes some sequences side by side. It returns false if one of them may have an error.
func (b *Batch[F]) decodeInLanes(w *batchWorker[F], group []int) bool {
	if !w.pathLanes.Sweep(w.chain, w.groups.rowsOf(b.Scores, &b.layout, group)) {
		return false
	}
	w.paths = w.paths[:0]
	for _, k := range group {
		rows := &b.layout.sequences[k]
		w.paths = append(w.paths, b.Paths[rows.start:rows.end])
	}
	if !w.pathLanes.Backtrace(w.paths) {
		return false
	}
	for lane, k := range group {
		b.PathScores[k] = w.pathLanes.Score(lane)
	}
	return true
}

// decodeGroup decodes several short sequences at once, from first on, and returns
// their number. That is 0 if they don't form a group, or if one of them has an error.
func (b *Batch[F]) decodeGroup(w *batchWorker[F], first, end int) int {
	head := b.layout.sequences[first]
	end = min(end, first+w.chain.MaxGroup(head.length()))
	count := b.layout.countAlike(first, end)
	if count < 2 {
		return 0
	}

	endRow := head.start + count*head.length()
	paths := b.Paths[head.start:endRow]
	pathScores := b.PathScores[first : first+count]
	if !w.viterbi.DecodeGroup(paths, pathScores, w.chain, b.rowsOf(b.Scores, head.start, endRow)) {
		return 0
	}
	return count
}

// decodeOne finds the best path of sequence k.
func (b *Batch[F]) decodeOne(w *batchWorker[F], k int) (err error) {
	rows := b.layout.sequences[k]
	path := b.Paths[rows.start:rows.end]
	b.PathScores[k], err = w.viterbi.Decode(path, w.chain, b.rowsOf(b.Scores, rows.start, rows.end))
	return err
}

// inferTask finds the marginals of the sequences from first up to end.
func (b *Batch[F]) inferTask(w *batchWorker[F], first, end int) error {
	b.clearPadding(b.Marginals, first, end)
	together := func(group []int) bool { return b.inferGroup(w, group, b.Marginals) }
	alone := func(k int) error { return b.inferOne(w, k, b.Marginals) }
	return b.eachSequence(w, first, end, w.chain.SumFill(), together, alone)
}

// inferGroup is inferOne for some sequences side by side. It returns false if they must be taken one by one.
func (b *Batch[F]) inferGroup(w *batchWorker[F], group []int, marginals []F) bool {
	if !w.sumLanes.Sweep(w.chain, w.groups.rowsOf(b.Scores, &b.layout, group)) {
		return false
	}
	if w.sumLanes.Marginals(w.groups.rowsOf(marginals, &b.layout, group)) != nil {
		return false
	}
	for lane, k := range group {
		b.LogPartitions[k] = w.sumLanes.LogZ(lane)
	}
	return true
}

// inferOne sets the log Z of sequence k, and its part of marginals, which is laid out like Scores.
func (b *Batch[F]) inferOne(w *batchWorker[F], k int, marginals []F) error {
	rows := b.layout.sequences[k]
	if err := w.posterior.Infer(w.chain, b.rowsOf(b.Scores, rows.start, rows.end)); err != nil {
		return err
	}
	b.LogPartitions[k] = w.posterior.LogZ()
	w.posterior.ColumnMarginals(marginals[rows.start*b.layout.width : rows.end*b.layout.width])
	return nil
}

// clearPadding clears the padding of the sequences from first up to end, in an array that is laid out like Scores.
func (b *Batch[F]) clearPadding(array []F, first, end int) {
	for _, rows := range b.layout.sequences[first:end] {
		clear(array[rows.end*b.layout.width : rows.paddedEnd*b.layout.width])
	}
}

// rowsOf returns the rows from start up to end of an array that is laid out like Scores.
func (b *Batch[F]) rowsOf(array []F, start, end int) matrix.View[F] {
	width := b.layout.width
	return matrix.View[F]{Data: array[start*width:], Rows: end - start, Stride: width}
}

func sequenceError(k int, err error) error {
	return fmt.Errorf("sequence %d: %w", k, publicError(err))
}

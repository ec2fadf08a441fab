package chain

// This file has the calls that train a model's scores: a batch's loss, and the
// gradient of any function of its marginals.

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
	"github.com/trellis/trellis/internal/matrix"
	"github.com/trellis/trellis/internal/moves"
	"github.com/trellis/trellis/internal/parallel"
)

// Loss sets Losses to −log P(labels) of each sequence, and LogPartitions. It sets DScores,
// DTransition, DMoves, DStart and DEnd to the gradient of the sum of the losses.
//
// labels is laid out like Paths, and its values on padding don't matter. A label that is not one of
// the model's gives a [*ValueError]. If a sequence's labels are forbidden,
// the error wraps [ErrInfeasible]. Errors are otherwise as for [Batch.Viterbi].
func (b *Batch[F]) Loss(ctx context.Context, m *Model, labels []int) error {
	if err := b.prepare(ctx, m); err != nil {
		return err
	}
	if rows := len(b.Scores) / b.layout.width; len(labels) != rows {
		panic(fmt.Sprintf("chain: there are %d labels, want one for each of %d rows", len(labels), rows))
	}
	b.Losses = kernels.Reuse(b.Losses, len(b.layout.sequences))

	return b.sumGradients(ctx, m, func(w *batchWorker[F], first, end int) error {
		together := func(group []int) bool { return b.lossOfGroup(w, group, labels) }
		alone := func(k int) error { return b.lossOfOne(w, k, labels) }
		return b.eachSequence(w, first, end, w.chain.SumFill(), together, alone)
	})
}

// Gradient sets DScores, DTransition, DMoves, DStart and DEnd to the gradient of
//
//	Σ weights[t][i]·P(y_t = i)
//
// over all the sequences, as [Posterior.Gradient] would. It sets LogPartitions too. For any function of the
// marginals, call [Batch.Infer] first, and pass the function's derivatives in them.
//
// weights has a row of L for each row of Scores, even if the scores are tied, and its values on padding
// don't matter. In float32 a weight may be up to ±1e12. Errors are as for [Batch.Viterbi].
func (b *Batch[F]) Gradient(ctx context.Context, m *Model, weights []F) error {
	if err := b.prepare(ctx, m); err != nil {
		return err
	}
	if rows := len(b.Scores) / b.layout.width; len(weights) != rows*m.NumLabels() {
		panic(fmt.Sprintf("chain: there are %d weights, want %d rows of %d", len(weights), rows, m.NumLabels()))
	}
	if kernels.Overlap(weights, b.DScores[:cap(b.DScores)]) {
		panic("chain: DScores overlaps weights")
	}

	return b.sumGradients(ctx, m, func(w *batchWorker[F], first, end int) error {
		alone := func(k int) error { return b.gradientOfOne(w, k, weights) }
		return b.eachSequence(w, first, end, lattice.NoLanes, nil, alone)
	})
}

// gradientSums is the gradient in a model's own scores.
type gradientSums struct {
	pairs      []float64 // laid out like the transitions' tables of pairs
	start, end []float64
}

func (s *gradientSums) reset(pairs, labels int) {
	s.pairs = zeros(s.pairs, pairs)
	s.start = zeros(s.start, labels)
	s.end = zeros(s.end, labels)
}

func (s *gradientSums) add(other *gradientSums) {
	floats.Add(s.pairs, other.pairs)
	floats.Add(s.start, other.start)
	floats.Add(s.end, other.end)
}

// addRow adds x to dst.
func addRow[F kernels.Float](dst []float64, x []F) {
	for k, v := range x {
		dst[k] += float64(v)
	}
}

// sumGradients calls run for each task, which fills the task's part of DScores and adds to the worker's
// pairs and sums. It adds those up in the order of the tasks, so the threads change no rounding.
func (b *Batch[F]) sumGradients(
	ctx context.Context, m *Model, run func(w *batchWorker[F], first, end int) error,
) error {
	b.DScores = kernels.Reuse(b.DScores, len(b.Scores))
	if kernels.Overlap(b.DScores, b.Scores) {
		panic("chain: DScores overlaps Scores")
	}
	b.LogPartitions = kernels.Reuse(b.LogPartitions, len(b.layout.sequences))
	head := b.workers[0]
	head.pairs = head.chain.Moves.NewPairs(head.pairs).Data
	b.total.reset(len(head.pairs), m.NumLabels())

	runTask := func(worker, task int) error {
		w := b.workers[worker]
		w.pairs = w.chain.Moves.NewPairs(w.pairs).Data
		w.sums.reset(len(w.pairs), m.NumLabels())
		first, end := b.layout.task(task)
		b.clearPadding(b.DScores, first, end)
		err := run(w, first, end)
		addRow(w.sums.pairs, w.pairs)
		return err
	}
	merge := func(worker, _ int) { b.total.add(&b.workers[worker].sums) }
	if err := parallel.Reduce(ctx, b.Threads, b.layout.numTasks(), runTask, merge); err != nil {
		return err
	}

	b.DStart = append(b.DStart[:0], b.total.start...)
	b.DEnd = append(b.DEnd[:0], b.total.end...)
	b.setTransitionGradient(m)
	return nil
}

// setTransitionGradient sets DMoves or DTransition, whichever the model has, and the other to nil.
func (b *Batch[F]) setTransitionGradient(m *Model) {
	transitions := b.workers[0].chain.Moves
	if m.listed != nil {
		b.DTransition = nil
		b.DMoves = kernels.Reuse(b.DMoves, len(*m.listed))
		for k, move := range *m.listed {
			b.DMoves[k] = moves.Pair(transitions, b.total.pairs, int(move.From), int(move.To))
		}
		return
	}

	b.DMoves = nil
	labels := m.NumLabels()
	if b.DTransition == nil || !hasShape(b.DTransition, labels, labels) {
		b.DTransition = mat.NewDense(labels, labels, nil)
	}
	for i := range labels {
		row := b.DTransition.RawRowView(i)
		for j := range row {
			row[j] = moves.Pair(transitions, b.total.pairs, i, j)
		}
	}
}

// lossOfGroup is lossOfOne for several sequences side by side. It returns false if they must be
// taken one by one.
func (b *Batch[F]) lossOfGroup(w *batchWorker[F], group, labels []int) bool {
	for _, k := range group {
		if b.checkLabelsOf(w, k, labels) != nil {
			return false
		}
	}
	if !b.inferGroup(w, group, b.DScores) {
		return false
	}

	// A failure from here on leaves the sums half done. No one reads them, since the
	// sequences then fail again one by one, and that ends the call.
	if w.sumLanes.AddPairMarginals(w.pairs) != nil {
		return false
	}
	for _, k := range group {
		rows := b.layout.sequences[k]
		width := b.layout.width
		addRow(w.sums.start, b.DScores[rows.start*width:][:width])
		addRow(w.sums.end, b.DScores[(rows.end-1)*width:][:width])
		if b.subtractLabels(w, k, labels) != nil {
			return false
		}
	}
	return true
}

// lossOfOne finds the loss of sequence k. Its gradient is the expected counts, less those of the labels.
func (b *Batch[F]) lossOfOne(w *batchWorker[F], k int, labels []int) error {
	if err := b.checkLabelsOf(w, k, labels); err != nil {
		return err
	}
	if err := b.inferOne(w, k, b.DScores); err != nil {
		return err
	}
	if err := w.posterior.AddPairMarginals(w.pairs); err != nil {
		return err
	}
	if marginals := w.posterior.Marginals(); marginals.Rows > 0 {
		addRow(w.sums.start, marginals.Row(0, len(w.sums.start)))
		addRow(w.sums.end, marginals.Row(marginals.Rows-1, len(w.sums.end)))
	}
	return b.subtractLabels(w, k, labels)
}

// checkLabelsOf returns an error if sequence k has a label that the model lacks.
func (b *Batch[F]) checkLabelsOf(w *batchWorker[F], k int, labels []int) error {
	rows := b.layout.sequences[k]
	count := len(w.sums.start)
	for t, label := range labels[rows.start:rows.end] {
		if label < 0 || label >= count {
			return &ValueError{Input: "labels", Position: t, From: matrix.None, Label: label, Value: float64(label)}
		}
	}
	return nil
}

// subtractLabels takes the counts of sequence k's labels from the gradient, and sets its loss.
func (b *Batch[F]) subtractLabels(w *batchWorker[F], k int, labels []int) error {
	rows := b.layout.sequences[k]
	path := labels[rows.start:rows.end]
	first := rows.start * b.layout.width
	score, err := w.chain.SubtractPath(w.sums.pairs, b.DScores[first:], path, b.Scores[first:])
	if err != nil {
		return err
	}
	if math.IsInf(score, -1) {
		return errForbiddenLabels
	}
	b.Losses[k] = max(0, b.LogPartitions[k]-score) // Rounding could leave it below 0.

	if len(path) > 0 {
		w.sums.start[path[0]]--
		w.sums.end[path[len(path)-1]]--
	}
	return nil
}

// gradientOfOne is [Batch.Gradient] for sequence k.
func (b *Batch[F]) gradientOfOne(w *batchWorker[F], k int, weights []F) error {
	rows := b.layout.sequences[k]
	if err := w.posterior.Sweep(w.chain, b.rowsOf(b.Scores, rows.start, rows.end)); err != nil {
		return err
	}
	b.LogPartitions[k] = w.posterior.LogZ()
	if rows.length() == 0 {
		return nil
	}

	labels := len(w.sums.start)
	view := matrix.View[F]{Data: weights[rows.start*labels:], Rows: rows.length(), Stride: labels}
	if err := w.posterior.Differentiate(view); err != nil {
		return err
	}
	if err := w.posterior.ScoreGradient(b.rowsOf(b.DScores, rows.start, rows.end)); err != nil {
		return err
	}
	addRow(w.sums.start, w.posterior.LabelGradient(0))
	addRow(w.sums.end, w.posterior.LabelGradient(rows.length()-1))
	return w.posterior.AddTransitionGradient(w.pairs)
}

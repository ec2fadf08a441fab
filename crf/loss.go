package crf

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
)

type rows = lattice.Rows[float64]

// moves holds the transition scores for some weights, which are scale·w.
type moves struct {
	w     []float64
	scale float64
	plain []float64 // L×L, without the transition attributes
	table lattice.Table[float64]
}

func (m *moves) load(l *layout, shape kernels.Shape[float64], w []float64, scale float64, exponentiate bool) error {
	m.w, m.scale, m.plain = w, scale, kernels.Resize(m.plain, l.labels*l.labels)
	l.transitions(m.plain, w)
	floats.Scale(scale, m.plain)
	err := m.table.Load(shape, rows{Data: m.plain, N: l.labels, Stride: l.labels})
	if err == nil && exponentiate {
		m.table.Exponentiate()
	}
	return err
}

// A change is an amount to add to one weight's gradient.
type change struct {
	weight int
	by     float64
}

// A learner turns one sequence's scores into its loss and the gradient in those
// scores. Every trainer goes through it.
type learner struct {
	data   *Dataset
	layout *layout
	shape  kernels.Shape[float64]
	moves  *moves
	lo, hi int // the sequence's items
	chain  lattice.Chain[float64]

	// The gradient in the transitions adds up here, until its owner takes it.
	pairs []float64 // padded
	edges []change

	free, bound lattice.Posterior[float64]
	step, spare []float64
	truth, path []int
}

func newLearner(d *Dataset, l *layout, shape kernels.Shape[float64], m *moves) *learner {
	return &learner{data: d, layout: l, shape: shape, moves: m, pairs: make([]float64, l.labels*shape.Stride())}
}

// begin turns to sequence k.
func (l *learner) begin(ctx context.Context, k int) {
	l.lo, l.hi = l.data.span(k)
	l.chain = l.moves.table.Chain()
	if l.chain.Context = ctx; len(l.layout.edge.cells) > 0 {
		l.chain.Steps = l
	}
}

func (l *learner) rows(padded []float64) rows {
	return rows{Data: padded, N: l.hi - l.lo, Stride: l.shape.Stride()}
}

// Step returns the scores of the moves from the sequence's item t.
func (l *learner) Step(t int) rows {
	l.step = kernels.Resize(l.step, len(l.moves.plain))
	clear(l.step)
	l.layout.edge.addRow(l.step, l.moves.w, &l.data.edge, l.lo+t+1)
	floats.AddScaledTo(l.step, l.moves.plain, l.moves.scale, l.step)
	return rows{Data: l.step, N: l.layout.labels, Stride: l.layout.labels}
}

// labelled sets path to the true labels, and reports whether each item has just one.
func (l *learner) labelled() (all bool) {
	l.path, all = l.path[:0], true
	for t := l.lo; t < l.hi; t++ {
		label := l.data.label(t)
		l.path, all = append(l.path, label), all && label >= 0
	}
	return all
}

// restricted returns a copy of the scores that forbids what the truth rules out.
func (l *learner) restricted(scores []float64) rows {
	l.spare = append(l.spare[:0], scores...)
	for t := range l.hi - l.lo {
		if l.truth = l.data.appendTruth(l.truth[:0], l.lo+t); len(l.truth) > 0 {
			row := l.shape.Row(l.spare, t)
			kernels.Fill(row, math.Inf(-1))
			for _, label := range l.truth {
				row[label] = l.shape.Row(scores, t)[label]
			}
		}
	}
	return l.rows(l.spare)
}

// likelihood returns weight·−log P(truth), and replaces the padded scores by
// its gradient: the expected counts less the true ones.
func (l *learner) likelihood(scores []float64, weight float64) (float64, error) {
	if err := l.free.Infer(l.chain, l.rows(scores)); err != nil {
		return 0, err
	}
	if err := l.addMoves(l.free.PairMarginals, weight); err != nil {
		return 0, err
	}
	if !l.labelled() {
		// The true counts are themselves expected, over the paths that fit.
		if err := l.bound.Infer(l.chain, l.restricted(scores)); err != nil {
			return 0, err
		}
		floats.Scale(weight, floats.SubTo(scores, l.free.Marginals().Data, l.bound.Marginals().Data))
		return weight * (l.free.LogZ() - l.bound.LogZ()), l.addMoves(l.bound.PairMarginals, -weight)
	}
	loss, stride := l.free.LogZ(), l.shape.Stride()
	for t, label := range l.path {
		loss -= scores[t*stride+label]
	}
	floats.ScaleTo(scores, weight, l.free.Marginals().Data)
	for t, label := range l.path {
		if scores[t*stride+label] -= weight; t > 0 {
			loss -= l.takeTrueMove(l.lo+t, l.path[t-1], label, weight)
		}
	}
	return weight * loss, nil
}

// takeTrueMove takes the move into item t from the gradient, and returns its score.
func (l *learner) takeTrueMove(t, from, to int, weight float64) float64 {
	cell := from*l.layout.labels + to
	l.pairs[from*l.shape.Stride()+to] -= weight
	score := l.moves.plain[cell]
	for k, end := l.data.edge.Row(t); k < end; k++ {
		attribute, value := l.data.edge.At(k)
		if index := l.layout.edge.find(attribute, cell); index >= 0 {
			score += l.moves.scale * l.moves.w[index] * value
			l.edges = append(l.edges, change{index, -weight * value})
		}
	}
	return score
}

// accuracy returns weight·Σ_t (1 − Q(margin_t)), with Q(x) = 1/(1 + e^(−κx)), and
// replaces the padded scores by its gradient. The margin is the probability of
// the truth less that of its strongest rival.
func (l *learner) accuracy(scores []float64, weight, sharpness float64) (loss float64, err error) {
	if err := l.free.Infer(l.chain, l.rows(scores)); err != nil {
		return 0, err
	}
	clear(scores) // now c, the derivatives in the marginals
	for t := range l.hi - l.lo {
		if l.truth = l.data.appendTruth(l.truth[:0], l.lo+t); len(l.truth) == 0 {
			continue
		}
		p, c := l.shape.Row(l.free.Marginals().Data, t), l.shape.Row(scores, t)
		margin, rival, strongest := 0.0, -1, -1.0
		for label, x := range p {
			if x > strongest && !slices.Contains(l.truth, label) {
				rival, strongest = label, x
			}
		}
		for _, label := range l.truth {
			margin += p[label]
		}
		miss := 1 / (1 + math.Exp(sharpness*(margin-max(0, strongest))))
		slope := weight * sharpness * miss * (1 - miss)
		for _, label := range l.truth {
			c[label] = -slope
		}
		if loss += weight * miss; rival >= 0 {
			c[rival] = slope
		}
	}
	if err := l.free.Differentiate(l.rows(scores)); err != nil {
		return 0, err
	}
	if err := l.free.ScoreGradient(l.rows(scores)); err != nil {
		return 0, err
	}
	return loss, l.addMoves(l.free.TransitionGradient, 1)
}

// addMoves adds factor times the tables that sum gives to the gradient.
func (l *learner) addMoves(sum func(lo, hi int) (rows, error), factor float64) error {
	if l.chain.Steps == nil {
		table, err := sum(0, l.hi-l.lo)
		floats.AddScaled(l.pairs, factor, table.Data)
		return err
	}
	labels := l.layout.labels
	for t := 1; t < l.hi-l.lo; t++ {
		table, err := sum(t-1, t+1)
		if err != nil {
			return err
		}
		floats.AddScaled(l.pairs, factor, table.Data)
		for k, end := l.data.edge.Row(l.lo + t); k < end; k++ {
			attribute, value := l.data.edge.At(k)
			cells, first := l.layout.edge.row(attribute)
			for n, cell := range cells {
				l.edges = append(l.edges, change{first + n, factor * value * table.Row(int(cell)/labels, labels)[int(cell)%labels]})
			}
		}
	}
	return nil
}

// drainMoves adds factor times the gradient in the transitions to dst, and
// clears it.
func (l *learner) drainMoves(dst []float64, factor float64) {
	cells, first := l.layout.pairs.row(0)
	labels, from := l.layout.labels, 0
	for n, cell := range cells {
		for int(cell) >= (from+1)*labels {
			from++
		}
		dst[first+n] += factor * l.pairs[int(cell)+from*(l.shape.Stride()-labels)]
	}
	for _, c := range l.edges {
		dst[c.weight] += factor * c.by
	}
	l.discardMoves()
}

func (l *learner) discardMoves() {
	clear(l.pairs)
	l.edges = l.edges[:0]
}

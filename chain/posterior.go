package chain

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
	"github.com/trellis/trellis/internal/matrix"
	"github.com/trellis/trellis/internal/moves"
)

// A Form is a way to compute the recurrences.
type Form int

const (
	// ScaledForm multiplies exponentiated scores. It is the fast one.
	ScaledForm Form = iota
	// LogForm adds logarithms by logsumexp. It runs when underflow could make the
	// scaled form wrong. That takes a move that is forbidden, or more than 299 below
	// another, and also scores that favour a path through that move by about as much.
	LogForm
)

// String returns "scaled" or "log".
func (f Form) String() string {
	if f == LogForm {
		return "log"
	}
	return "scaled"
}

// A Posterior is the distribution over the paths of one sequence, as
// [Model.Infer] leaves it. The zero value is ready for Infer, and keeps its
// memory from one sequence to the next. It is for one goroutine at a time, and
// must not be copied.
type Posterior struct {
	lattice   lattice.Posterior[float64]
	binding   binding[float64]
	listed    *[]moves.Move[float64] // the model's
	marginals mat.Dense              // a view of the lattice's own

	inferred       bool // whether it holds a result of Infer
	differentiated bool // whether it also holds one of Gradient
}

// Infer runs the α and β recurrences on the scores, and leaves the result
// in p. After an error p holds no result.
func (m *Model) Infer(p *Posterior, scores *mat.Dense) error {
	p.inferred = false
	p.differentiated = false
	if m.NumLabels() == 0 {
		p.marginals = mat.Dense{}
		return errNoLabels
	}

	// scores may be p.marginals, so take their view before emptying those.
	view := m.scoresView(scores)
	p.marginals = mat.Dense{}

	p.listed = m.listed
	c := p.binding.bind(m.ctx, m.inFloat64)
	if err := p.lattice.Infer(c, view); err != nil {
		return publicError(err)
	}
	p.inferred = true
	p.viewMarginals()
	return nil
}

// viewMarginals makes p.marginals a view of the lattice's rows.
func (p *Posterior) viewMarginals() {
	padded := p.lattice.Marginals()
	if padded.Rows == 0 {
		return
	}
	labels := p.lattice.Shape().Labels()
	endOfLastRow := (padded.Rows-1)*padded.Stride + labels
	p.marginals.SetRawMatrix(blas64.General{
		Rows:   padded.Rows,
		Cols:   labels,
		Stride: padded.Stride,
		Data:   padded.Data[:endOfLastRow],
	})
}

// Form returns the form in which the recurrences ran.
func (p *Posterior) Form() Form {
	if p.lattice.UsedLogForm() {
		return LogForm
	}
	return ScaledForm
}

// LogPartition returns log Z, the logsumexp of the scores of all paths. It is
// 0 for a sequence of no positions, and −Inf if p holds no result.
func (p *Posterior) LogPartition() float64 {
	if !p.inferred {
		return math.Inf(-1)
	}
	return p.lattice.LogZ()
}

// Marginals returns the T×L table of P(y_t = i), which is empty if p holds no
// result. It is a read-only view whose rows may have padding, valid until the next Infer.
// Tiny probabilities are accurate absolutely, not relatively.
func (p *Posterior) Marginals() *mat.Dense { return &p.marginals }

// Decode returns the most probable label of each position, reusing dst. Ties go
// to the lowest label. This gets the most labels right on average. Unlike the
// path of [Model.Viterbi], though, it may hold a forbidden move.
func (p *Posterior) Decode(dst []int) []int {
	path := kernels.Reuse(dst, p.marginals.RawMatrix().Rows)
	p.lattice.Decode(path)
	return path
}

// PairMarginals sets the L×L table dst to Σ_t P(y_t = i, y_(t+1) = j): the
// expected number of each move, which is the gradient of log Z in the
// transitions. [Posterior.MoveMarginals] gives the same as a list.
func (p *Posterior) PairMarginals(dst *mat.Dense) error {
	if !p.inferred {
		return errNoInference
	}
	return p.sumPairs("dst", dst, p.lattice.PairMarginals, 0, p.lattice.Len())
}

// PairMarginalsAt sets the L×L table dst to P(y_t = i, y_(t+1) = j).
func (p *Posterior) PairMarginalsAt(dst *mat.Dense, t int) error {
	if !p.inferred {
		return errNoInference
	}
	p.checkMove(t)
	return p.sumPairs("dst", dst, p.lattice.PairMarginals, t, t+2)
}

// Gradient runs the α* and β* recurrences for the gradient of
//
//	Σ weights[t][i]·P(y_t = i)
//
// in the scores (shaped like them) and in the transitions (L×L, summed over the steps).
// For any function of the marginals, pass its derivatives as the T×L weights. Either
// destination may be nil. Unless the scores are tied, the gradients in the start and
// end scores are the first and last rows of dScores.
func (p *Posterior) Gradient(dScores, dTransition, weights *mat.Dense) error {
	if !p.inferred {
		return errNoInference
	}
	positions := p.lattice.Len()
	view := checkedView("weights", weights, positions, p.lattice.Shape().Labels())
	err := p.lattice.Differentiate(view)
	p.differentiated = err == nil
	if err != nil {
		return publicError(err)
	}

	if dScores != nil {
		out := p.wideDestination("dScores", dScores, positions, p.lattice.Width())
		if err := p.lattice.ScoreGradient(out); err != nil {
			return err
		}
	}
	if dTransition != nil {
		return p.sumPairs("dTransition", dTransition, p.lattice.TransitionGradient, 0, positions)
	}
	return nil
}

// TransitionGradientAt sets the L×L table dst to the part of the last
// [Posterior.Gradient]'s dTransition that comes from the move from t to t+1.
func (p *Posterior) TransitionGradientAt(dst *mat.Dense, t int) error {
	if !p.differentiated {
		return errNoGradient
	}
	p.checkMove(t)
	return p.sumPairs("dst", dst, p.lattice.TransitionGradient, t, t+2)
}

// checkMove panics unless there is a move from position t to t+1.
func (p *Posterior) checkMove(t int) {
	if t < 0 || t >= p.lattice.Len()-1 {
		panic(fmt.Sprintf("chain: no move leaves position %d of %d", t, p.lattice.Len()))
	}
}

// A pairSum is a method of the lattice that sums something for each pair of
// labels, over the moves between the positions from lo up to hi.
type pairSum func(lo, hi int) (matrix.View[float64], error)

// sumPairs sets the L×L table dst to the result of sum. A panic calls dst by the given name.
func (p *Posterior) sumPairs(name string, dst *mat.Dense, sum pairSum, lo, hi int) error {
	labels := p.lattice.Shape().Labels()
	out := p.destination(name, dst, labels)
	table, err := sum(lo, hi)
	if err != nil {
		return publicError(err)
	}
	p.lattice.Moves().CopyPairs(out, table.Data)
	return nil
}

// destination returns a view of dst, which has L columns and the given number of
// rows. It panics if writing there would change p's own marginals.
func (p *Posterior) destination(name string, dst *mat.Dense, rows int) matrix.View[float64] {
	return p.wideDestination(name, dst, rows, p.lattice.Shape().Labels())
}

// wideDestination is destination for any number of columns.
func (p *Posterior) wideDestination(name string, dst *mat.Dense, rows, columns int) matrix.View[float64] {
	if dst != nil {
		sharesMemory := kernels.Overlap(dst.RawMatrix().Data, p.lattice.Marginals().Data)
		if sharesMemory || dst == &p.marginals {
			panic("chain: " + name + " is the Posterior's own marginals, which are read-only")
		}
	}
	return destinationView(name, dst, rows, columns)
}

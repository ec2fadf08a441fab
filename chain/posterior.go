package chain

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/lattice"
)

// A Form is a way to compute the recurrences.
type Form int

const (
	// ScaledForm multiplies exponentiated scores. It is the fast one.
	ScaledForm Form = iota
	// LogForm adds logarithms by logsumexp. It runs when underflow could make
	// the scaled form wrong, which takes moves that are forbidden, even by −Inf,
	// or transition scores more than 299 apart.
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
	lattice                  lattice.Posterior[float64]
	stepper                  stepper
	marginals                mat.Dense
	inferred, differentiated bool
}

// Infer runs the α and β recurrences on the T×L scores, and leaves the result
// in p. After an error p holds no result.
func (m *Model) Infer(p *Posterior, scores *mat.Dense) error {
	p.inferred, p.differentiated = false, false
	c, rows, err := m.bind(&p.stepper, scores)
	p.marginals = mat.Dense{}
	if err != nil {
		return err
	}
	if err := p.lattice.Infer(c, rows); err != nil {
		return public(err)
	}
	p.inferred = true
	if out := p.lattice.Marginals(); out.N > 0 {
		data := out.Data[:(out.N-1)*out.Stride+m.NumLabels()]
		p.marginals.SetRawMatrix(blas64.General{Rows: out.N, Cols: m.NumLabels(), Stride: out.Stride, Data: data})
	}
	return nil
}

// Form returns the form in which the recurrences ran.
func (p *Posterior) Form() Form {
	if p.lattice.LogForm() {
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
// result. It is a read-only view with padded rows, valid until the next Infer.
// Tiny probabilities are accurate absolutely, not relatively.
func (p *Posterior) Marginals() *mat.Dense { return &p.marginals }

// Decode returns the most probable label of each position, the lowest if some
// tie, reusing dst. That gives the most right labels in expectation but, unlike
// [Model.Viterbi], may join them by a forbidden move.
func (p *Posterior) Decode(dst []int) []int {
	path := resize(dst, p.marginals.RawMatrix().Rows)
	p.lattice.Decode(path)
	return path
}

// PairMarginals sets the L×L table dst to Σ_t P(y_t = i, y_(t+1) = j): the
// expected number of each move, which is the gradient of log Z in the
// transitions.
func (p *Posterior) PairMarginals(dst *mat.Dense) error {
	if !p.inferred {
		return errNoInference
	}
	return p.sumMoves("dst", dst, 0, p.lattice.Len(), false)
}

// PairMarginalsAt sets the L×L table dst to P(y_t = i, y_(t+1) = j).
func (p *Posterior) PairMarginalsAt(dst *mat.Dense, t int) error {
	if !p.inferred {
		return errNoInference
	}
	return p.sumMoves("dst", dst, p.step(t), t+2, false)
}

// Gradient runs the α* and β* recurrences for the gradient of
//
//	Σ weights[t][i]·P(y_t = i)
//
// in the scores (T×L) and in the transitions (L×L, summed over the steps). For
// any function of the marginals, pass its derivatives as the weights. Either
// destination may be nil. The gradients in the start and end scores are the
// first and last rows of dScores.
func (p *Posterior) Gradient(dScores, dTransition, weights *mat.Dense) error {
	if !p.inferred {
		return errNoInference
	}
	n := p.lattice.Len()
	err := p.lattice.Differentiate(rowsOfShape("weights", weights, n, p.lattice.Shape.Labels()))
	if p.differentiated = err == nil; err != nil {
		return public(err)
	}
	if dScores != nil {
		if err := p.lattice.ScoreGradient(p.destination("dScores", dScores, n)); err != nil {
			return err
		}
	}
	if dTransition != nil {
		return p.sumMoves("dTransition", dTransition, 0, n, true)
	}
	return nil
}

// TransitionGradientAt sets the L×L table dst to the part of the last
// [Posterior.Gradient]'s dTransition that comes from the move from t to t+1.
func (p *Posterior) TransitionGradientAt(dst *mat.Dense, t int) error {
	if !p.differentiated {
		return errNoGradient
	}
	return p.sumMoves("dst", dst, p.step(t), t+2, true)
}

func (p *Posterior) step(t int) int {
	if t < 0 || t+1 >= p.lattice.Len() {
		panic(fmt.Sprintf("chain: no move leaves position %d of %d", t, p.lattice.Len()))
	}
	return t
}

func (p *Posterior) sumMoves(name string, dst *mat.Dense, lo, hi int, gradient bool) error {
	labels := p.lattice.Shape.Labels()
	out, sum := p.destination(name, dst, labels), p.lattice.PairMarginals
	if gradient {
		sum = p.lattice.TransitionGradient
	}
	table, err := sum(lo, hi)
	if err != nil {
		return public(err)
	}
	for i := range labels {
		copy(out.Row(i, labels), table.Row(i, labels))
	}
	return nil
}

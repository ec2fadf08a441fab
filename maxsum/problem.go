// Package maxsum chooses the few states that represent a sequence best under a
// transition model: the sequential facility location of Elhamifar and De Paolis
// Kaluza, "Subset Selection and Summarization in Sequential Data" (2017).
//
// Each of T steps is assigned one of M states r_t, to minimise
//
//	Σ d[t][r_t] + λ·(number of distinct states) − β·(log initial[r_0] + Σ log transition[r_(t−1)][r_t])
//
// Results are the same on every run and CPU, unless a context cuts them short.
package maxsum

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/lattice"
)

var (
	// ErrInfeasible reports that every assignment is forbidden. It is the same
	// value as in the chain package.
	ErrInfeasible = lattice.ErrInfeasible
	// ErrInvalid is wrapped by the errors for a value that a problem or an
	// option cannot have.
	ErrInvalid = errors.New("invalid")
	// ErrWorkLimit reports that the work ran out before any assignment within
	// [Problem.MaxStates] was found, or shown not to exist.
	ErrWorkLimit = errors.New("the work ran out before any assignment of so few states was found")
	// ErrMemoryLimit is wrapped by the error for a problem that would take more
	// than [Options.MemoryLimit].
	ErrMemoryLimit = errors.New("over the memory limit")
)

// maxValue bounds the numbers of a problem, so that no sum overflows.
const maxValue = 1e100

// A Problem is a sequence to summarise. Solving never writes to it.
type Problem struct {
	// Dissimilarity is d, T×M: how badly state i represents step t. It may be
	// negative. +Inf forbids.
	Dissimilarity *mat.Dense
	// Initial has M probabilities, and Transition M×M, a row for each state that
	// is left. They are used as given, not renormalised; nil means uniform. A
	// zero forbids, unless Beta is 0.
	Initial    []float64
	Transition *mat.Dense
	// Lambda is the cost of each state that is used.
	Lambda float64
	// Beta weighs the transition model. At 0 it plays no part.
	Beta float64
	// MaxStates, if not 0, is the most states that may be used.
	MaxStates int
}

// NewProblem returns the problem with the default weights: Beta is 1, and Lambda
// is a hundredth of [LambdaScale]. initial and transition may be nil.
func NewProblem(dissimilarity *mat.Dense, initial []float64, transition *mat.Dense) Problem {
	return Problem{Dissimilarity: dissimilarity, Initial: initial, Transition: transition, Lambda: LambdaScale(dissimilarity) / 100, Beta: 1}
}

// LambdaScale returns the natural unit of Lambda: how much more the best single state
// costs than the best state for each step,
//
//	G = min_i Σ_t d[t][i] − Σ_t min_i d[t][i].
//
// With Beta 0, a Lambda of G or more leaves one state. A forbidden entry counts
// as the largest finite one of its step.
func LambdaScale(dissimilarity *mat.Dense) float64 {
	if dissimilarity == nil || dissimilarity.IsEmpty() {
		return 0
	}
	steps, states := dissimilarity.Dims()
	excess := make([]float64, states)
	for t := range steps {
		row := dissimilarity.RawRowView(t)
		lo, hi := finiteRange(row)
		for i, d := range row {
			if !finite(d) {
				d = hi
			}
			excess[i] += d - lo
		}
	}
	return slices.Min(excess)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// finiteRange returns the least and greatest finite element, or zeros.
func finiteRange(x []float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, v := range x {
		if finite(v) {
			lo, hi = min(lo, v), max(hi, v)
		}
	}
	if lo > hi {
		return 0, 0
	}
	return lo, hi
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Check returns an error that wraps [ErrInvalid] if p cannot be solved as it
// stands. [Solve] calls it.
func (p Problem) Check() error {
	if p.Dissimilarity == nil || p.Dissimilarity.IsEmpty() {
		return invalid("dissimilarity: it has no steps")
	}
	steps, states := p.Dissimilarity.Dims()
	for t := range steps {
		for i, d := range p.Dissimilarity.RawRowView(t) {
			if !(math.Abs(d) <= maxValue) && !math.IsInf(d, 1) {
				return invalid("dissimilarity %v at step %d, state %d: it must be within ±%g, or +Inf to forbid", d, t, i, maxValue)
			}
		}
	}
	if err := p.checkProbabilities(states); err != nil {
		return err
	}
	if !(p.Lambda >= 0 && p.Lambda <= maxValue) {
		return invalid("lambda %v: it must not be negative, nor above %g", p.Lambda, maxValue)
	}
	if !(p.Beta >= 0 && p.Beta <= maxValue) {
		return invalid("beta %v: it must not be negative, nor above %g", p.Beta, maxValue)
	}
	if p.MaxStates < 0 || p.MaxStates > states {
		return invalid("number of states: %d are asked for, and there are %d", p.MaxStates, states)
	}
	return nil
}

func (p Problem) checkProbabilities(states int) error {
	outside := func(x float64) bool { return !(x >= 0 && x <= 1) }
	if p.Initial != nil && len(p.Initial) != states {
		return invalid("initial probabilities: there are %d for %d states", len(p.Initial), states)
	}
	if i := slices.IndexFunc(p.Initial, outside); i >= 0 {
		return invalid("initial probability %v of state %d: it must be from 0 to 1", p.Initial[i], i)
	}
	if p.Transition == nil {
		return nil
	}
	if rows, columns := p.Transition.Dims(); rows != states || columns != states {
		return invalid("transition probabilities: they are %d×%d for %d states", rows, columns, states)
	}
	for i := range states {
		if j := slices.IndexFunc(p.Transition.RawRowView(i), outside); j >= 0 {
			return invalid("transition probability %v from state %d to %d: it must be from 0 to 1", p.Transition.At(i, j), i, j)
		}
	}
	return nil
}

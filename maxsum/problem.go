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
	// Initial has M probabilities. Transition has M×M, and its entry (i, j) is for
	// the move from state i to state j. They are used as given, not renormalised;
	// nil means uniform. A zero forbids, unless Beta is 0.
	Initial    []float64
	Transition *mat.Dense
	// Lambda is the cost of each state that is used.
	Lambda float64
	// Beta weighs the transition model. At 0 it plays no part.
	Beta float64
	// MaxStates, if not 0, is the most states that may be used.
	MaxStates int
	// Anchors, if not nil, has a step for each state, and they rise. A state that is
	// used must then cover one unbroken stretch of steps, with its anchor among them.
	// Only the Exact solver takes such a problem. It always proves its answer, in about
	// T·M²/6 of work, and has none before it has finished.
	Anchors []int
}

// NewProblem returns the problem with the default weights: Beta is 1, and Lambda
// is a hundredth of [LambdaScale]. initial and transition may be nil.
func NewProblem(dissimilarity *mat.Dense, initial []float64, transition *mat.Dense) Problem {
	return Problem{
		Dissimilarity: dissimilarity,
		Initial:       initial,
		Transition:    transition,
		Lambda:        LambdaScale(dissimilarity) / 100,
		Beta:          1,
	}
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

// finite reports whether x is neither infinite nor NaN.
func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// finiteRange returns the least and the greatest finite element of x. If x has
// none, both are 0.
func finiteRange(x []float64) (lo, hi float64) {
	lo = math.Inf(1)
	hi = math.Inf(-1)
	for _, v := range x {
		if finite(v) {
			lo = min(lo, v)
			hi = max(hi, v)
		}
	}
	if lo > hi {
		return 0, 0
	}
	return lo, hi
}

// invalid returns an error that wraps [ErrInvalid]. Its message is the word
// "invalid" followed by the formatted text.
func invalid(format string, args ...any) error {
	return fmt.Errorf("%w %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Check returns an error that wraps [ErrInvalid] if p cannot be solved as it
// stands. [Solve] calls it.
func (p Problem) Check() error {
	if err := checkDissimilarity(p.Dissimilarity); err != nil {
		return err
	}
	steps, states := p.Dissimilarity.Dims()
	if err := checkInitial(p.Initial, states); err != nil {
		return err
	}
	if err := checkTransition(p.Transition, states); err != nil {
		return err
	}
	if err := checkWeight("lambda", p.Lambda); err != nil {
		return err
	}
	if err := checkWeight("beta", p.Beta); err != nil {
		return err
	}
	if p.MaxStates < 0 || p.MaxStates > states {
		return invalid("number of states: %d are asked for, and there are %d", p.MaxStates, states)
	}
	return checkAnchors(p.Anchors, steps, states)
}

func checkDissimilarity(dissimilarity *mat.Dense) error {
	if dissimilarity == nil || dissimilarity.IsEmpty() {
		return invalid("dissimilarity: it has no steps")
	}
	steps, _ := dissimilarity.Dims()
	for t := range steps {
		for i, d := range dissimilarity.RawRowView(t) {
			if math.Abs(d) <= maxValue || math.IsInf(d, 1) {
				continue
			}
			const format = "dissimilarity %v at step %d, state %d: it must be within ±%g, or +Inf to forbid"
			return invalid(format, d, t, i, maxValue)
		}
	}
	return nil
}

func checkInitial(initial []float64, states int) error {
	if initial != nil && len(initial) != states {
		return invalid("initial probabilities: there are %d for %d states", len(initial), states)
	}
	for i, x := range initial {
		if !isProbability(x) {
			return invalid("initial probability %v of state %d: it must be from 0 to 1", x, i)
		}
	}
	return nil
}

func checkTransition(transition *mat.Dense, states int) error {
	if transition == nil {
		return nil
	}
	rows, columns := transition.Dims()
	if rows != states || columns != states {
		return invalid("transition probabilities: they are %d×%d for %d states", rows, columns, states)
	}
	for i := range states {
		for j, x := range transition.RawRowView(i) {
			if !isProbability(x) {
				return invalid("transition probability %v from state %d to %d: it must be from 0 to 1", x, i, j)
			}
		}
	}
	return nil
}

func checkWeight(name string, weight float64) error {
	if weight >= 0 && weight <= maxValue {
		return nil
	}
	return invalid("%s %v: it must not be negative, nor above %g", name, weight, maxValue)
}

func isProbability(x float64) bool { return x >= 0 && x <= 1 }

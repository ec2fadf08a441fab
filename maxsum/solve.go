package maxsum

import (
	"cmp"
	"context"
	"fmt"
	"math"
)

// A Solver is a way to search.
type Solver int

const (
	// Exact is branch and bound on which states are used. It proves its answer
	// optimal when the work allows, and takes memory in T·M.
	Exact Solver = iota
	// MessagePassing is the paper's max-sum. It is approximate, takes memory in
	// T·M², and cannot keep to [Problem.MaxStates].
	MessagePassing
)

const defaultWork = 7e10

// A Schedule is the order in which messages are updated.
type Schedule int

const (
	// Sweep goes forward and then back along the sequence, always using the
	// newest messages. It finds cheaper answers than Flooding.
	Sweep Schedule = iota
	// Flooding computes every message from those of the iteration before.
	Flooding
)

// Zero asks for 0 in an option whose zero value means a default.
const Zero = math.SmallestNonzeroFloat64

// Options adjust [Solve]. The zero value gives the defaults.
type Options struct {
	Solver Solver
	// Work limits the Exact search, in cells of its tables: one iteration is
	// about T·M², or 28·T·M with key-frame, sticky or uniform transitions. Unlike
	// a deadline, it gives the same answer on every run. The default is 7e10,
	// 10 to 20 seconds with AVX2. It may be +Inf.
	Work float64
	// MaxIterations limits the iterations. The default is 1,000 for messages,
	// and no limit for the Exact search.
	MaxIterations int

	// Schedule is the order of the messages.
	Schedule Schedule
	// Damping is the fraction of its old value that a message keeps, below 1.
	// The default is 0.7; see also [Zero].
	Damping float64
	// Tolerance is the largest move of any message in an iteration at which they
	// have converged. The default is 1e-6.
	Tolerance float64

	// MemoryLimit is the most bytes to allocate; a larger problem is refused
	// first. The Exact search takes up to 100·T·M, and messages about 16·T·M².
	// The default is 2 GiB.
	MemoryLimit int64
	// Progress, if not nil, is called after each iteration.
	Progress func(Progress)
}

// Progress is the state of [Solve] after an iteration.
type Progress struct {
	// Iteration counts from 1.
	Iteration int
	// Spent is the fraction of the work or the iterations that has been used.
	Spent float64
	// Cost is that of the best assignment so far, or +Inf.
	Cost float64
	// LowerBound is a cost that no assignment is below.
	LowerBound float64
	// Change is the largest move of any message in this iteration.
	Change float64
	// Messages, from MessagePassing alone, can be read until the callback returns.
	Messages *Messages
}

// A Result is the best assignment that [Solve] saw.
type Result struct {
	// Assignment has a state for each step.
	Assignment []int
	// States lists the states that are used, in increasing order.
	States []int
	// Cost is the objective at Assignment.
	Cost float64
	// LowerBound is a cost that no assignment is below.
	LowerBound float64
	// Optimal reports that no assignment is cheaper, to nine digits.
	Optimal bool
	// Converged reports that the search ended by itself. For messages that means
	// that they stopped moving, and says nothing of whether the answer is optimal.
	Converged bool
	// Iterations counts the iterations that ran.
	Iterations int
}

func (o *Options) fillIn() error {
	switch {
	case o.Solver != Exact && o.Solver != MessagePassing:
		return invalid("solver %d", o.Solver)
	case !(o.Work >= 0):
		return invalid("work %v: it must not be negative", o.Work)
	case o.MaxIterations < 0:
		return invalid("number of iterations %d: it must not be negative", o.MaxIterations)
	case o.Schedule != Sweep && o.Schedule != Flooding:
		return invalid("schedule %d", o.Schedule)
	case !(o.Damping >= 0 && o.Damping < 1):
		return invalid("damping %v: it must be from 0 to below 1", o.Damping)
	case !(o.Tolerance >= 0):
		return invalid("tolerance %v: it must not be negative", o.Tolerance)
	case o.MemoryLimit < 0:
		return invalid("memory limit %d: it must not be negative", o.MemoryLimit)
	}
	if o.Damping = cmp.Or(o.Damping, 0.7); o.Damping == Zero {
		o.Damping = 0
	}
	o.Tolerance, o.Work = cmp.Or(o.Tolerance, 1e-6), cmp.Or(o.Work, defaultWork)
	o.MemoryLimit = cmp.Or(o.MemoryLimit, 2<<30)
	return nil
}

// CheckSize returns the error that [Solve] would give a problem of this size for
// being over MemoryLimit. It lets a program refuse one before building it.
func (o Options) CheckSize(steps, states int) error {
	if err := o.fillIn(); err != nil {
		return err
	}
	need := searchBytes(steps, states)
	if o.Solver == MessagePassing {
		need = messageBytes(steps, max(1, states))
	}
	if need <= float64(o.MemoryLimit) {
		return nil
	}
	return fmt.Errorf("%w: %d steps and %d states need %.1f MiB, and the limit is %.1f MiB",
		ErrMemoryLimit, steps, states, need/(1<<20), float64(o.MemoryLimit)/(1<<20))
}

// Solve returns the best assignment that it finds. If ctx ends first, it returns
// ctx's error, together with the best so far. A result without an Assignment then
// means that the context ended before any was found.
func Solve(ctx context.Context, p Problem, opts Options) (Result, error) {
	if err := cmp.Or(p.Check(), opts.fillIn()); err != nil {
		return Result{}, err
	}
	solve := searchExactly
	if opts.Solver == MessagePassing {
		if p.MaxStates != 0 {
			return Result{}, invalid("solver: only the exact search can keep to a number of states")
		}
		solve = passMessages
	}
	if err := opts.CheckSize(p.Dissimilarity.Dims()); err != nil {
		return Result{}, err
	}
	j, err := newJudge(ctx, p)
	if err != nil {
		return Result{}, err
	}
	r, err := solve(ctx, j, opts)
	if j.best == nil {
		return Result{}, err
	}
	r.Assignment, r.States, r.Cost = j.best, distinct(j.best), j.cost
	r.LowerBound = min(r.LowerBound, r.Cost)
	r.Optimal = j.proves(r.LowerBound, r.Cost) || opts.Solver == Exact && r.Converged
	return r, err
}

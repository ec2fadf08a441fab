package maxsum

import (
	"cmp"
	"context"
	"fmt"
	"math"
)

// A Schedule is the order in which messages are updated.
type Schedule int

const (
	// Sweep goes forward and then back along the sequence, always using the
	// newest messages. It finds cheaper answers than Flooding.
	Sweep Schedule = iota
	// Flooding computes every message from those of the iteration before.
	Flooding
)

// Undamped is the value of [Options.Damping] that turns damping off.
const Undamped = math.SmallestNonzeroFloat64

// Options adjust [Solve]. The zero value gives the defaults.
type Options struct {
	// MaxIterations limits the iterations. The default is 1,000.
	MaxIterations int
	// Schedule is the order of the messages.
	Schedule Schedule
	// Damping is the fraction of its old value that a message keeps, below 1.
	// The default is 0.7; see also [Undamped].
	Damping float64
	// Tolerance is the largest move of any message in an iteration at which they
	// have converged. The default is 1e-6.
	Tolerance float64
	// MemoryLimit is the most bytes to allocate; a larger problem is refused
	// first. Messages take about 16·T·M². The default is 1 GiB.
	MemoryLimit int64
	// Progress, if not nil, is called after each iteration.
	Progress func(Progress)
}

// Progress is the state of [Solve] after an iteration.
type Progress struct {
	// Iteration counts from 1, up to MaxIterations at most.
	Iteration, MaxIterations int
	// Cost is that of the best assignment so far.
	Cost float64
	// LowerBound is a cost that no assignment is below.
	LowerBound float64
	// Change is the largest move of any message in this iteration.
	Change float64
	// Messages can be read until the callback returns.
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
	// Optimal reports that Cost meets LowerBound, to nine digits.
	Optimal bool
	// Converged reports that the messages stopped moving. It says nothing of
	// whether the answer is optimal.
	Converged bool
	// Iterations counts the iterations that ran.
	Iterations int
}

func (o *Options) fillIn() error {
	switch {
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
	if o.Damping = cmp.Or(o.Damping, 0.7); o.Damping == Undamped {
		o.Damping = 0
	}
	o.Tolerance = cmp.Or(o.Tolerance, 1e-6)
	o.MemoryLimit = cmp.Or(o.MemoryLimit, 1<<30)
	return nil
}

// Solve returns the best assignment that it finds. If ctx ends first, it
// returns the best so far together with ctx's error.
func Solve(ctx context.Context, p Problem, opts Options) (Result, error) {
	if err := cmp.Or(p.Check(), opts.fillIn()); err != nil {
		return Result{}, err
	}
	steps, states := p.Dissimilarity.Dims()
	if need := messageBytes(steps, states); need > float64(opts.MemoryLimit) {
		return Result{}, fmt.Errorf("%w: %d steps and %d states need %.1f MiB, and the limit is %.1f MiB",
			ErrMemoryLimit, steps, states, need/(1<<20), float64(opts.MemoryLimit)/(1<<20))
	}
	j := newJudge(newScores(p))
	r, err := passMessages(ctx, j, opts)
	if j.best == nil {
		return Result{}, err
	}
	r.Assignment, r.States, r.Cost = j.best, distinct(j.best), j.cost
	r.LowerBound = min(r.LowerBound, r.Cost)
	r.Optimal = j.proves(r.LowerBound, r.Cost)
	return r, err
}

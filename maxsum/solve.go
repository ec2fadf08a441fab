package maxsum

import (
	"cmp"
	"context"
	"math"
)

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
	// Change is the largest change of any message in this iteration.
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
	// that they stopped changing, and says nothing of whether the answer is optimal.
	Converged bool
	// Iterations counts the iterations that ran.
	Iterations int
}

// Solve returns the best assignment that it finds. If ctx ends first, it returns
// ctx's error, together with the best so far. A result without an Assignment then
// means that the context ended before any was found.
func Solve(ctx context.Context, p Problem, opts Options) (Result, error) {
	if err := checkRequest(p, opts); err != nil {
		return Result{}, err
	}
	opts = opts.withDefaults()
	if p.Anchors != nil {
		return solveAnchored(ctx, p, opts)
	}

	shared, err := newWorkspace(ctx, p, opts)
	if err != nil {
		return Result{}, err
	}

	solve := searchExactly
	if opts.Solver == MessagePassing {
		solve = passMessages
	}
	result, err := solve(ctx, shared, opts)
	if !shared.best.exists() {
		return Result{}, err
	}

	result.Assignment = shared.best.assignment
	result.States = distinct(result.Assignment)
	result.Cost = shared.best.cost
	result.LowerBound = min(result.LowerBound, result.Cost)
	searchedEverything := opts.Solver == Exact && result.Converged
	result.Optimal = searchedEverything || shared.problem.proves(result.LowerBound, result.Cost)
	return result, err
}

// checkRequest returns an error if the problem or the options are invalid, or
// if they do not suit each other.
func checkRequest(p Problem, opts Options) error {
	if err := p.Check(); err != nil {
		return err
	}
	if err := opts.check(); err != nil {
		return err
	}
	if opts.Solver == MessagePassing && p.MaxStates != 0 {
		return invalid("solver: only the exact search can keep to a number of states")
	}
	if opts.Solver == MessagePassing && p.Anchors != nil {
		return invalid("solver: only the exact search can keep to anchors")
	}
	return opts.CheckSize(p.Dissimilarity.Dims())
}

// A workspace owns the parts that both solvers need during one call of [Solve].
// A solver leaves its answer in best. In the Result that it returns, it sets only
// LowerBound, Converged and Iterations.
type workspace struct {
	problem *scoredProblem
	budget  *budget
	decoder *decoder
	subsets *subsetDecoder
	best    *incumbent

	// firstBound is a lower bound on the cost: that of the best path when states
	// are free of charge, plus the λ of the one state that every path needs.
	firstBound float64
}

// newWorkspace prepares a checked problem, and finds the best path over all its
// states. That path gives the first bound and, unless it has too many states,
// the first answer. If there is no such path, the problem is infeasible.
func newWorkspace(ctx context.Context, p Problem, opts Options) (*workspace, error) {
	// A path that takes only milliseconds is always finished, so that even a
	// context that has already ended gets an answer.
	const quickWork = 5e7
	if denseWork(p.Dissimilarity.Dims()) < quickWork {
		ctx = context.WithoutCancel(ctx)
	}

	problem, err := newScoredProblem(ctx, p)
	if err != nil {
		return nil, err
	}
	w := &workspace{
		problem: problem,
		budget:  &budget{maxWork: opts.Work, maxPasses: opts.MaxIterations},
		best:    newIncumbent(problem),
	}
	w.decoder = &decoder{budget: w.budget}
	w.subsets = newSubsetDecoder(problem, w.decoder, w.best)

	path, score := w.subsets.bestPath(ctx, problem.allStates())
	if math.IsInf(score, -1) {
		return nil, cmp.Or(ctx.Err(), ErrInfeasible)
	}
	w.best.offer(path)
	w.firstBound = problem.lambda - score
	return w, nil
}

package summary

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
	"github.com/trellis/trellis/maxsum"
)

// A Summary is one recording's steps, and the selection that they come from.
type Summary struct {
	Steps []Step
	// Selection numbers the states as [Model.States] does, and Steps follows from its
	// Assignment.
	//
	// The paper's problem knows neither a learnt order, nor Options.Steps or MinLength.
	// With any of those, Assignment is the best path that heeds them through the states
	// that the problem chose. The cost, the bound and the proof are still the problem's.
	//
	// For a model that was fitted without labels and is not plain, λ and MaxStates choose
	// for whole stretches. The bound and the proof are then among such choices.
	Selection maxsum.Result
	// Beta and Lambda are the weights that were used.
	Beta, Lambda float64
}

// Summarize returns a summary of each recording. It reads no labels. On each
// recording, the exact search may do the work of about a thousand iterations.
//
// If the states cannot give a recording the steps or the length that the options ask
// for, the error wraps [maxsum.ErrInfeasible].
func (m *Model) Summarize(ctx context.Context, recordings []Recording, opts Options) ([]Summary, error) {
	summaries := make([]Summary, len(recordings))
	err := m.eachProblem(ctx, "summarising", recordings, opts, func(k int, p problem) error {
		if err := p.limits.checkRoom(rowCount(p.Dissimilarity)); err != nil {
			return err
		}
		solve := selectFrames
		if m.view.cutsStretches() {
			solve = selectStretches
		}
		selection, err := solve(ctx, p.Problem, opts.Solver)
		if err != nil {
			return err
		}
		if err := m.states.refine(ctx, p, &selection); err != nil {
			return err
		}

		summaries[k] = Summary{
			Steps:     m.states.steps(selection.Assignment),
			Selection: selection,
			Beta:      p.Beta,
			Lambda:    p.Lambda,
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return summaries, nil
}

// selectFrames solves a selection problem as it stands.
func selectFrames(ctx context.Context, p maxsum.Problem, solver maxsum.Solver) (maxsum.Result, error) {
	const iterations = 1000
	if solver == maxsum.Exact {
		return maxsum.Solve(ctx, p, exactSearchOptions(p, iterations))
	}
	return maxsum.Solve(ctx, p, maxsum.Options{Solver: solver})
}

// selectStretches solves a selection problem in which the state may change only where it would if states were free.
//
// A model without labels has a β that suits the noise. If the state of a stretch were dropped, its frames could
// otherwise follow their noise back and forth between the two states that are next nearest.
func selectStretches(ctx context.Context, p maxsum.Problem, solver maxsum.Solver) (maxsum.Result, error) {
	free := p
	free.Lambda = 0
	free.MaxStates = 0
	selection, err := selectFrames(ctx, free, maxsum.Exact)
	if err != nil || p.Lambda == 0 && p.MaxStates == 0 && solver == maxsum.Exact {
		return selection, err
	}

	// Each stretch becomes one step of a smaller problem, with the cost of its frames and of staying among them.
	stretches := runsOf(selection.Assignment)
	costs := mat.NewDense(len(stretches), columnCount(p.Dissimilarity), nil)
	for k, s := range stretches {
		row := costs.RawRowView(k)
		for t := s.start; t < s.end; t++ {
			floats.Add(row, p.Dissimilarity.RawRowView(t))
		}
		for state := range row {
			row[state] -= float64(s.length()-1) * p.Beta * math.Log(p.Transition.At(state, state))
		}
	}
	p.Dissimilarity = costs
	selection, err = selectFrames(ctx, p, solver)

	var assignment []int
	for k, state := range selection.Assignment {
		assignment = append(assignment, slices.Repeat([]int{state}, stretches[k].length())...)
	}
	selection.Assignment = assignment
	return selection, err
}

// A problem is one recording's selection problem, and what that leaves out.
type problem struct {
	maxsum.Problem
	classCosts *mat.Dense
	limits     limits
}

// eachProblem builds the problem of each recording, and calls use with the
// recording's index and its problem. The calls run in parallel, as one stage.
func (m *Model) eachProblem(
	ctx context.Context, stage string, recordings []Recording, opts Options, use func(k int, p problem) error,
) error {
	if m.empty() {
		return errNoModel
	}
	if err := opts.check(); err != nil {
		return err
	}
	w := m.weights
	if opts.MaxStates != 0 || opts.Steps != 0 {
		w.lambda = 0 // The limit takes the place of λ.
	}

	return opts.runStage(ctx, stage, len(recordings), func(k int) error {
		costs, err := m.classCosts(ctx, recordings[k])
		if err != nil {
			return err
		}
		p := problem{
			Problem:    m.states.problem(m.states.stateCosts(costs), w.overriddenBy(opts)),
			classCosts: costs,
			limits:     opts.limitsFor(rowCount(costs)),
		}
		p.MaxStates = min(opts.MaxStates, m.states.count())
		if err := use(k, p); err != nil {
			return fmt.Errorf("recording %s: %w", textio.Quote(recordings[k].Name), err)
		}
		return nil
	})
}

// classCosts checks a recording, and returns the cost of each class at each of its frames.
func (m *Model) classCosts(ctx context.Context, r Recording) (*mat.Dense, error) {
	frames, err := m.scaler.apply(ctx, r)
	if err != nil {
		return nil, err
	}
	frames, err = m.view.apply(ctx, frames)
	if err != nil {
		return nil, err
	}
	return m.states.classCosts(ctx, frames)
}

// exactSearchOptions lets the exact search do the work of about so many iterations
// on p. It sets no limit on memory, since the search's memory is in proportion to
// p's dissimilarities, which already exist.
func exactSearchOptions(p maxsum.Problem, iterations float64) maxsum.Options {
	const (
		// A shorter recording gets as much work as one of minFrames.
		minFrames = 1000
		// An iteration's work on a frame is a unit for each pair of states, and this.
		overheadPerFrame = 4000
		maxWork          = 7e10
	)
	frames, states := p.Dissimilarity.Dims()
	workPerFrame := float64(states*states + overheadPerFrame)
	work := iterations * float64(max(minFrames, frames)) * workPerFrame
	return maxsum.Options{Work: min(work, maxWork), MemoryLimit: math.MaxInt64}
}

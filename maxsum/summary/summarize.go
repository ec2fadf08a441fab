package summary

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
	"github.com/trellis/trellis/maxsum"
)

var errNoModel = errors.New("summary: the model is empty; get one from Fit, Open or Read")

func (m *Model) empty() bool { return m == nil || m.states == nil }

// A Step is a label, and the rows from Start up to End that it covers.
type Step struct {
	Label      string
	Start, End int
}

// Steps turns a label for each frame into steps. Background is dropped and then
// repeats are collapsed, so a step may have background within it.
func Steps(labels []string) (steps []Step) {
	for t, label := range labels {
		if n := len(steps); n > 0 && steps[n-1].Label == label {
			steps[n-1].End = t + 1
		} else if label != "" {
			steps = append(steps, Step{label, t, t + 1})
		}
	}
	return steps
}

// Labels returns the label of each step.
func Labels(steps []Step) []string {
	labels := make([]string, len(steps))
	for k, step := range steps {
		labels[k] = step.Label
	}
	return labels
}

// A Summary is one recording's steps, and the selection that they come from.
type Summary struct {
	Steps []Step
	// Selection numbers the states as [Model.States] does.
	Selection maxsum.Result
	// Beta and Lambda are the weights that were used.
	Beta, Lambda float64
}

func (s *states) problem(d *mat.Dense, w weights) maxsum.Problem {
	return maxsum.Problem{Dissimilarity: d, Initial: s.initial, Transition: s.transition, Beta: w.beta, Lambda: w.lambda}
}

func (s *states) steps(assignment []int) []Step {
	labels := make([]string, len(assignment))
	for t, i := range assignment {
		labels[t] = s.names[i]
	}
	return Steps(labels)
}

// budget gives the exact search about so many iterations, and a short recording
// as much work as one of 1,000 frames. Its memory is in proportion to the
// recording, which is already here, so it has no limit.
func budget(p maxsum.Problem, iterations float64) maxsum.Options {
	const most = 7e10
	steps, states := p.Dissimilarity.Dims()
	work := iterations * float64(max(1000, steps)) * float64(states*states+4000)
	return maxsum.Options{Work: min(work, most), MemoryLimit: math.MaxInt64}
}

// Summarize returns a summary of each recording. It reads no labels. The exact
// search has work for about a thousand iterations on each.
func (m *Model) Summarize(ctx context.Context, recordings []Recording, opts Options) ([]Summary, error) {
	summaries := make([]Summary, len(recordings))
	err := m.eachRecording(ctx, "summarising", recordings, opts, func(k int, p maxsum.Problem) error {
		solver := maxsum.Options{Solver: opts.Solver}
		if opts.Solver == maxsum.Exact {
			solver = budget(p, 1000)
		}
		r, err := maxsum.Solve(ctx, p, solver)
		summaries[k] = Summary{m.steps(r.Assignment), r, p.Beta, p.Lambda}
		return err
	})
	if err != nil {
		return nil, err
	}
	return summaries, nil
}

func (m *Model) eachRecording(ctx context.Context, stage string, recordings []Recording, opts Options, use func(k int, p maxsum.Problem) error) error {
	if m.empty() {
		return errNoModel
	} else if err := opts.check(); err != nil {
		return err
	}
	return opts.each(ctx, stage, len(recordings), func(k int) error {
		frames, err := m.scaler.apply(ctx, recordings[k])
		if err != nil {
			return err
		}
		d, err := m.dissimilarities(ctx, frames)
		if err != nil {
			return err
		}
		p := m.problem(d, opts.over(m.weights))
		p.MaxStates = min(opts.MaxStates, m.count)
		if err := use(k, p); err != nil {
			return fmt.Errorf("recording %s: %w", textio.Quote(recordings[k].Name), err)
		}
		return nil
	})
}

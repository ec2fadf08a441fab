package summary

import (
	"context"
	"slices"

	"github.com/trellis/trellis/maxsum"
)

// An Evaluation has the scores of some summaries, and of three simpler ways to make
// them. Each mean is over the recordings that have labels.
type Evaluation struct {
	// Scores has the score of each recording's summary, or nil if it has no labels.
	Scores []*Score
	// Mean is the mean of Scores.
	Mean Score
	// NoTransitions is the mean score of summaries that are made with β = 0.
	NoTransitions Score
	// Uniform is the mean score of naming the nearest state at evenly spaced frames.
	// It takes as many frames as a training recording has steps on average.
	Uniform Score
	// Script is the mean score of ignoring the recording, and always giving the steps
	// of the most typical training recording. Where people follow a script, this is
	// hard to beat.
	Script Score
	// FrameAccuracy is the mean share of a recording's frames whose state has their label,
	// among those that are not background. F doesn't ask when a step happens, and this does.
	FrameAccuracy float64
}

// Evaluate scores the summaries that [Model.Summarize] made of the recordings
// with the same options. It returns nil if no recording has labels, or if the
// model was fitted without labels.
func (m *Model) Evaluate(
	ctx context.Context, recordings []Recording, summaries []Summary, opts Options,
) (*Evaluation, error) {
	if len(summaries) != len(recordings) {
		return nil, invalid("summaries: there are %d for %d recordings", len(summaries), len(recordings))
	}
	if m.empty() {
		return nil, errNoModel
	}
	fittedWithLabels := m.baselines.meanLength > 0
	if !fittedWithLabels || !slices.ContainsFunc(recordings, Recording.labelled) {
		return nil, nil //nolint:nilnil // Having nothing to score is not an error.
	}

	scores := make([]*methodScores, len(recordings))
	err := m.eachProblem(ctx, "scoring baselines", recordings, opts, func(k int, p problem) error {
		if !recordings[k].labelled() {
			return nil
		}
		var err error
		scores[k], err = m.scoreMethods(ctx, p.Problem, summaries[k], recordings[k].Labels)
		return err
	})
	if err != nil {
		return nil, err
	}
	return newEvaluation(scores), nil
}

// methodScores has the score of each method of an [Evaluation], on one recording.
type methodScores struct {
	summary, noTransitions, uniform, script Score
	frameAccuracy                           float64
}

// scoreMethods scores a recording's summary and the simpler methods against its
// labels. p is the recording's selection problem.
func (m *Model) scoreMethods(
	ctx context.Context, p maxsum.Problem, summary Summary, labels []string,
) (*methodScores, error) {
	const iterations = 100
	truth := stepLabels(labels)
	p.Beta = 0
	selection, err := maxsum.Solve(ctx, p, exactSearchOptions(p, iterations))
	if err != nil {
		return nil, err
	}
	noTransitions := m.states.steps(selection.Assignment)
	uniform := m.states.steps(sampleUniformly(p.Dissimilarity, m.baselines.meanLength))

	scores := &methodScores{
		summary:       compare(ctx, Labels(summary.Steps), truth),
		noTransitions: compare(ctx, Labels(noTransitions), truth),
		uniform:       compare(ctx, Labels(uniform), truth),
		script:        compare(ctx, m.baselines.script, truth),
		frameAccuracy: m.states.frameAccuracy(summary.Selection.Assignment, labels),
	}
	return scores, ctx.Err()
}

// newEvaluation averages the scores of the recordings, skipping those that are nil.
func newEvaluation(recordings []*methodScores) *Evaluation {
	e := &Evaluation{Scores: make([]*Score, len(recordings))}
	var summary, noTransitions, uniform, script scoreSum
	for k, scores := range recordings {
		if scores == nil {
			continue
		}
		e.Scores[k] = &scores.summary
		summary.add(scores.summary)
		noTransitions.add(scores.noTransitions)
		uniform.add(scores.uniform)
		script.add(scores.script)
		e.FrameAccuracy += scores.frameAccuracy
	}

	e.Mean = summary.mean()
	e.NoTransitions = noTransitions.mean()
	e.Uniform = uniform.mean()
	e.Script = script.mean()
	e.FrameAccuracy /= summary.count
	return e
}

// A scoreSum adds up scores, for their mean.
type scoreSum struct {
	total Score
	count float64
}

func (s *scoreSum) add(score Score) {
	s.total.Precision += score.Precision
	s.total.Recall += score.Recall
	s.total.F += score.F
	s.count++
}

func (s *scoreSum) mean() Score {
	return Score{
		Precision: s.total.Precision / s.count,
		Recall:    s.total.Recall / s.count,
		F:         s.total.F / s.count,
	}
}

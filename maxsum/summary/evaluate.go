package summary

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/maxsum"
)

// An Evaluation scores summaries, and three simpler ways to make them.
type Evaluation struct {
	// Scores has an element for each recording: nil if it has no labels.
	Scores []*Score
	Mean   Score
	// NoTransitions is the mean with β = 0.
	NoTransitions Score
	// Uniform names the nearest state at evenly spaced frames, as many as the
	// training truths have steps on average.
	Uniform Score
	// Script ignores the recording, and gives the most typical training truth.
	// Where people follow a script, it is hard to beat.
	Script Score
}

// Evaluate scores the summaries that [Model.Summarize] made of the recordings
// with the same options. It returns nil if no recording has labels, or if the
// model's states have none.
func (m *Model) Evaluate(ctx context.Context, recordings []Recording, summaries []Summary, opts Options) (*Evaluation, error) {
	if len(summaries) != len(recordings) {
		return nil, invalid("summaries: there are %d for %d recordings", len(summaries), len(recordings))
	}
	if !m.empty() && (m.length == 0 || !slices.ContainsFunc(recordings, Recording.labelled)) {
		return nil, nil //nolint:nilnil // there is nothing to score, and that is no fault
	}
	all := make([][]Score, len(recordings))
	err := m.eachRecording(ctx, "scoring baselines", recordings, opts, func(k int, p maxsum.Problem) error {
		if !recordings[k].labelled() {
			return nil
		}
		sampled := make([]int, m.length)
		for n := range sampled {
			t := (float64(n) + 0.5) * float64(len(recordings[k].Labels)) / float64(m.length)
			sampled[n] = floats.MinIdx(p.Dissimilarity.RawRowView(int(t)))
		}
		p.Beta = 0
		r, err := maxsum.Solve(ctx, p, budget(p, 100))
		if err != nil {
			return err
		}
		truth := Labels(Steps(recordings[k].Labels))
		for _, answer := range [][]string{Labels(summaries[k].Steps), Labels(m.steps(r.Assignment)), Labels(m.steps(sampled)), m.script} {
			all[k] = append(all[k], compare(ctx, answer, truth))
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	e := &Evaluation{Scores: make([]*Score, len(all))}
	for k, scores := range all {
		if scores != nil {
			e.Scores[k] = &scores[0]
		}
	}
	all = slices.DeleteFunc(all, func(scores []Score) bool { return scores == nil })
	for n, mean := range []*Score{&e.Mean, &e.NoTransitions, &e.Uniform, &e.Script} {
		for _, scores := range all {
			*mean = Score{mean.Precision + scores[n].Precision, mean.Recall + scores[n].Recall, mean.F + scores[n].F}
		}
		count := float64(len(all))
		*mean = Score{mean.Precision / count, mean.Recall / count, mean.F / count}
	}
	return e, nil
}

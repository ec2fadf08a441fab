package summary

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/maxsum"
)

// A Score compares a summary with the truth. With n the length of their longest
// common subsequence, Precision is n over the summary's length, Recall is n over
// the truth's, and F is their harmonic mean.
type Score struct {
	Precision, Recall, F float64
}

// Compare scores a summary. Two empty lists agree.
func Compare(summary, truth []string) Score {
	if len(summary)+len(truth) == 0 {
		return Score{1, 1, 1}
	}
	longest := make([]int, len(truth)+1)
	for _, step := range summary {
		diagonal := 0
		for k, other := range truth {
			if step == other {
				diagonal++
			}
			diagonal, longest[k+1] = longest[k+1], max(diagonal, longest[k], longest[k+1])
		}
	}
	n := float64(longest[len(truth)])
	return Score{n / float64(max(1, len(summary))), n / float64(max(1, len(truth))), 2 * n / float64(len(summary)+len(truth))}
}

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
		truth := Labels(Steps(recordings[k].Labels))
		for _, answer := range [][]string{Labels(summaries[k].Steps), Labels(m.steps(r.Assignment)), Labels(m.steps(sampled)), m.script} {
			all[k] = append(all[k], Compare(answer, truth))
		}
		return err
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

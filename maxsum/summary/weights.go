package summary

import (
	"cmp"
	"context"

	"github.com/trellis/trellis/maxsum"
)

// weights are the β and λ of a [maxsum.Problem].
type weights struct {
	beta, lambda float64
}

// overriddenBy returns w, with each weight replaced if the options set it.
func (w weights) overriddenBy(opts Options) weights {
	return weights{
		beta:   optionOr(opts.Beta, w.beta),
		lambda: optionOr(opts.Lambda, w.lambda),
	}
}

// optionOr returns the weight that an option asks for, or fallback if it is unset.
func optionOr(option, fallback float64) float64 {
	switch option {
	case 0:
		return fallback
	case maxsum.Zero:
		return 0
	}
	return option
}

// ruleOfThumb returns weights that follow the scale of the dissimilarities, and
// need no labels. [Method] states the rule.
func ruleOfThumb(ctx context.Context, states *stateSet, training trainingSet) (weights, error) {
	gain := 0.0
	for _, r := range training {
		dissimilarity, err := states.dissimilarities(ctx, r.frames)
		if err != nil {
			return weights{}, err
		}
		gain += maxsum.LambdaScale(dissimilarity)
	}

	gainPerFrame := gain / float64(training.frameCount())
	beta := cmp.Or(gainPerFrame/2, 1)

	// In short recordings, ten times β could be more than any state is worth.
	gainPerState := gain / float64(len(training)*states.count())
	return weights{beta: beta, lambda: min(10*beta, gainPerState/4)}, nil
}

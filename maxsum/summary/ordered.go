package summary

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// A recording's score is its F plus this much of its frame accuracy, which prefers the right steps at the right
	// times.
	frameWeight = 0.25
	// Mean scores above nearlyPerfect count as equal, so the smallest β wins among them. A larger one would gain
	// nothing, and would make up a brief step wherever a recording skips one that is usual.
	nearlyPerfect = 0.99 * (1 + frameWeight)
)

// candidateViews are the views that cross-validation chooses among. A tie goes to the earlier one, which assumes
// less, and then to the smaller β.
var candidateViews = []viewKind{frameView, windowView, relativeView}

// A candidate is one way to describe frames, and the training set as it sees it.
type candidate struct {
	view     view
	training trainingSet
}

// fitOrdered sets m's view, states and weights from recordings that all have labels, and learns their order.
func (m *Model) fitOrdered(ctx context.Context, training trainingSet, opts Options) error {
	if labels := len(labelNames(training)); labels > maxModelStates {
		return invalid("labels: there are %d, and the limit is %d", labels, maxModelStates)
	}

	// A step's evidence adds up over its frames, so β and the windows follow the length of a step.
	length := medianStepLength(training)
	reach := max(1, int(math.Round(length/4)))
	beta := length / 2
	var betas []float64
	for exponent := -5; exponent <= 2; exponent++ {
		betas = append(betas, math.Ldexp(length, exponent))
	}
	if asked := optionOr(opts.Beta, 0); asked > 0 {
		betas = []float64{asked}
	}

	var best candidate
	var err error
	if training.folds() < 2 {
		best, err = newCandidate(ctx, training, windowView, reach)
	} else {
		best, beta, err = chooseCandidate(ctx, training, reach, betas, opts)
	}
	if err != nil {
		return err
	}

	m.view = best.view
	m.weights = weights{beta: beta}.overriddenBy(opts)
	m.states, err = fitOrderedStates(ctx, best.training, best.view.kind, opts)
	return err
}

func newCandidate(ctx context.Context, training trainingSet, kind viewKind, reach int) (c candidate, err error) {
	c.view = view{kind: kind}
	if kind != frameView {
		c.view, err = fitWindows(ctx, training, kind, reach)
		if err != nil {
			return candidate{}, err
		}
	}
	c.training, err = training.through(ctx, c.view)
	return c, err
}

// chooseCandidate returns the candidate and the β that do best on recordings that they were not fitted to.
func chooseCandidate(
	ctx context.Context, training trainingSet, reach int, betas []float64, opts Options,
) (best candidate, beta float64, err error) {
	candidates := make([]candidate, len(candidateViews))
	err = opts.runStage(ctx, "describing frames", len(candidates), func(k int) (err error) {
		candidates[k], err = newCandidate(ctx, training, candidateViews[k], reach)
		return err
	})
	if err != nil {
		return candidate{}, 0, err
	}

	folds := training.folds()
	foldOptions := opts
	foldOptions.Threads = 1 // The folds run in parallel.

	scores := make([][]float64, len(candidates)*folds)
	err = opts.runStage(ctx, "fitting folds", len(scores), func(task int) (err error) {
		scores[task], err = candidates[task/folds].scoreFold(ctx, task%folds, betas, foldOptions)
		return err
	})
	if err != nil {
		return candidate{}, 0, err
	}

	bestScore := math.Inf(-1)
	for k, c := range candidates {
		totals := make([]float64, len(betas))
		for _, foldScores := range scores[k*folds:][:folds] {
			floats.Add(totals, foldScores)
		}
		for n, total := range totals {
			if score := min(nearlyPerfect, total/float64(len(training))); score > bestScore {
				best = c
				beta = betas[n]
				bestScore = score
			}
		}
	}
	return best, beta, nil
}

// scoreFold fits states without one fold. For each β, it returns the sum of the scores of that fold's recordings.
func (c candidate) scoreFold(ctx context.Context, fold int, betas []float64, opts Options) ([]float64, error) {
	heldOut, rest := c.training.split(fold)
	states, err := fitOrderedStates(ctx, rest, c.view.kind, opts)
	if err != nil {
		return nil, err
	}

	classes, _ := states.emission.Dims()
	decoders := make([]*decoder, len(betas))
	for k, beta := range betas {
		decoders[k], err = states.order.newDecoder(beta, classes, nil)
		if err != nil {
			return nil, err
		}
	}

	scores := make([]float64, len(betas))
	for _, r := range heldOut {
		costs, err := states.classCosts(ctx, r.frames)
		if err != nil {
			return nil, err
		}
		truth := stepLabels(r.labels)
		for k, d := range decoders {
			assignment, err := d.decode(ctx, costs)
			if err != nil {
				return nil, err
			}
			scores[k] += compare(ctx, Labels(states.steps(assignment)), truth).F
			scores[k] += frameWeight * states.frameAccuracy(assignment, r.labels)
		}
	}
	return scores, ctx.Err()
}

// fitOrderedStates returns a state for each label of a training set, which is seen through a view of the given kind.
func fitOrderedStates(ctx context.Context, training trainingSet, kind viewKind, opts Options) (*stateSet, error) {
	names := labelNames(training)
	paths := make([][]int, len(training))
	for k, r := range training {
		for _, label := range r.labels {
			number, _ := slices.BinarySearch(names, label)
			paths[k] = append(paths[k], number)
		}
	}

	var fitted classes
	var err error
	if kind == frameView {
		fitted, err = fitMixtures(ctx, training, names, opts)
	} else {
		fitted, err = fitThirds(ctx, training, names, paths, opts)
	}
	if err != nil {
		return nil, err
	}

	script := learnScript(paths, len(names), slices.Index(names, background))
	states := &stateSet{names: names, emission: fitted.emission, order: script.graph(fitted.ofLabel)}
	states.initial, states.transition = script.transitions()
	return states, nil
}

// labelNames returns the distinct labels of a training set, sorted.
func labelNames(training trainingSet) []string {
	seen := map[string]bool{}
	for _, r := range training {
		for _, run := range runsOf(r.labels) {
			seen[r.labels[run.start]] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// medianStepLength returns the median length of the runs of a label, background aside.
func medianStepLength(training trainingSet) float64 {
	var lengths []int
	for _, r := range training {
		for _, run := range runsOf(r.labels) {
			if r.labels[run.start] != background {
				lengths = append(lengths, run.length())
			}
		}
	}
	slices.Sort(lengths)
	return float64(lengths[(len(lengths)-1)/2]+lengths[len(lengths)/2]) / 2
}

package summary

import (
	"context"
	"maps"
	"math"
	"slices"
)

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

	// A step's evidence adds up over its frames, so β and the windows follow the median length of a step.
	lengths := stepLengths(training)
	length := float64(lengths[(len(lengths)-1)/2]+lengths[len(lengths)/2]) / 2
	reach := max(1, int(math.Round(length/4)))
	var betas []float64
	for exponent := -5; exponent <= 2; exponent++ {
		betas = append(betas, math.Ldexp(length, exponent))
	}
	if asked := optionOr(opts.Beta, 0); asked > 0 {
		betas = []float64{asked}
	}

	c := chooser{training: training, reach: reach, opts: opts, score: math.Inf(-1)}
	var err error
	if training.folds() < 2 {
		err = c.chooseForOne(ctx, betas[0], length/2)
	} else {
		err = c.try(ctx, []viewKind{c.frameKind(), windowView, relativeView}, betas)
	}
	if err != nil {
		return err
	}

	m.view = c.best.view
	m.weights = weights{beta: c.beta}.overriddenBy(opts)
	m.states, err = c.best.fitStates(ctx, c.best.training, opts)
	return err
}

// fitStates returns a state for each label of some of the candidate's recordings.
func (c candidate) fitStates(ctx context.Context, training trainingSet, opts Options) (*stateSet, error) {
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
	if c.view.hasWindows() {
		fitted, err = fitThirds(ctx, training, names, paths, opts)
	} else {
		fitted, err = fitMixtures(ctx, training, names, opts)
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

// stepLengths returns the length of each run of a label, background aside, sorted.
func stepLengths(training trainingSet) []int {
	var lengths []int
	for _, r := range training {
		for _, run := range runsOf(r.labels) {
			if r.labels[run.start] != background {
				lengths = append(lengths, run.length())
			}
		}
	}
	slices.Sort(lengths)
	return lengths
}

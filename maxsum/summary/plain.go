package summary

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/kmeans"
)

const (
	// pseudocount is added to the count of every start and every move, so that none
	// of them has the probability 0.
	pseudocount = 0.1
	// varianceFloor is the least variance of a state, for features whose overall
	// variance is 1. It keeps a state from collapsing onto a few equal frames.
	varianceFloor = 0.05
	// minStayWithoutLabels is the least probability of staying in a state, when there
	// are no labels. Each state is then a step of its own, so two states that took
	// turns from frame to frame would make a summary as long as the recording.
	minStayWithoutLabels = 0.9
)

// fitPlain sets m's states to those of a hidden Markov model, and chooses its weights.
func (m *Model) fitPlain(ctx context.Context, training trainingSet, opts Options) (err error) {
	if opts.ModelStates == 0 && !training.labelled() {
		m.states, err = fitStatesByBIC(ctx, training, opts)
	} else {
		opts.ModelStates = cmp.Or(opts.ModelStates, defaultModelStates)
		m.states, _, err = fitStates(ctx, training, opts)
	}
	if err != nil {
		return err
	}

	guess, err := ruleOfThumb(ctx, m.states, training)
	if err != nil {
		return err
	}
	m.weights = guess.overriddenBy(opts)
	bothAreSet := opts.Beta != 0 && opts.Lambda != 0
	if !bothAreSet && training.folds() >= 2 {
		m.weights, err = crossValidate(ctx, training, m.weights, opts)
	}
	return err
}

// fitStates makes about opts.ModelStates states, by opts.Method. Both methods start
// with a state for each k-means cluster. HMM goes on from there with Baum-Welch, and
// also returns the log-likelihood of the training set.
func fitStates(ctx context.Context, training trainingSet, opts Options) (*stateSet, float64, error) {
	const (
		maxIterations = 50
		// An iteration must gain so many nats for each value of each frame, or it is the last.
		minGainPerValue = 1e-4
	)
	clusters, err := fitClusters(ctx, training, opts)
	if err != nil {
		return nil, 0, err
	}
	if opts.Method == Clusters {
		return newStateSet(clusters.model, clusters.names), 0, nil
	}

	fitting := plainFitting(training, opts)
	fitting.Init = clusters.model
	fitting.MaxIterations = maxIterations
	fitting.Tolerance = minGainPerValue * float64(training.dims())
	model, result, err := hmm.Fit(ctx, training.sequences(), fitting)
	if err != nil {
		return nil, 0, err
	}
	states := newStateSet(model, nil)
	states.names, err = nameStates(ctx, states, training)
	return states, result.LogLikelihood, err
}

// plainFitting returns the options that every plain model is fitted with.
func plainFitting(training trainingSet, opts Options) hmm.Options {
	fitting := hmm.Options{Pseudocount: pseudocount, MinVariance: varianceFloor, Threads: opts.Threads}
	if !training.labelled() {
		fitting.MinStay = minStayWithoutLabels
	}
	return fitting
}

// A clusterModel has a Gaussian state for each k-means cluster, with the name of its
// group and its number of frames.
type clusterModel struct {
	model *hmm.Model
	names []string
	sizes []int
}

func fitClusters(ctx context.Context, training trainingSet, opts Options) (clusterModel, error) {
	names, paths, err := clusterIntoStates(ctx, training, opts)
	if err != nil {
		return clusterModel{}, err
	}
	sizes := make([]int, len(names))
	for _, path := range paths {
		for _, state := range path {
			sizes[state]++
		}
	}

	fitting := plainFitting(training, opts)
	fitting.MaxIterations = 1
	model, err := hmm.FitLabelled(ctx, training.sequences(), paths, fitting)
	return clusterModel{model: model, names: names, sizes: sizes}, err
}

// clusterIntoStates runs k-means on each group of frames, and makes each cluster a
// state. The groups share opts.ModelStates evenly. It returns the name of each
// state's group, and for each recording a path: the state of each of its frames.
func clusterIntoStates(
	ctx context.Context, training trainingSet, opts Options,
) (names []string, paths [][]int, err error) {
	groups, err := groupFrames(ctx, training, opts.Method)
	if err != nil {
		return nil, nil, err
	}
	if len(groups) > maxModelStates {
		return nil, nil, invalid("labels: there are %d, and the limit is %d", len(groups), maxModelStates)
	}

	rng := rand.New(rand.NewPCG(opts.Seed, 0))
	statesPerGroup := max(1, opts.ModelStates/len(groups))
	statesOfFrames := map[string][]int{}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		assignment, clusters, err := kmeans.Best(ctx, groups[group], training.dims(), statesPerGroup, rng)
		if err != nil {
			return nil, nil, err
		}
		firstState := len(names)
		for t := range assignment {
			assignment[t] += firstState
		}
		statesOfFrames[group] = assignment
		names = append(names, slices.Repeat([]string{group}, clusters)...)
	}

	// A group has its frames in the order of the recordings, so each frame's state
	// is the first of its group's that has not been taken yet.
	for _, r := range training {
		path := make([]int, rowCount(r.frames))
		for t := range path {
			group := groupOf(r, t, opts.Method)
			remaining := statesOfFrames[group]
			path[t] = remaining[0]
			statesOfFrames[group] = remaining[1:]
		}
		paths = append(paths, path)
	}
	return names, paths, nil
}

// groupFrames returns the frames of each group, one after another.
func groupFrames(ctx context.Context, training trainingSet, method Method) (map[string][]float64, error) {
	groups := map[string][]float64{}
	for _, r := range training {
		frames := withoutGaps(r.frames)
		for t := range rowCount(frames) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			group := groupOf(r, t, method)
			groups[group] = append(groups[group], frames.RawRowView(t)...)
		}
	}
	return groups, nil
}

// groupOf names the group in which frame t is clustered. Clusters has a group for
// each label, and HMM has a single group.
func groupOf(r scaledRecording, t int, method Method) string {
	if method == HMM {
		return ""
	}
	return r.labels[t]
}

// fitStatesByBIC tries ever more states, and returns the set with the best Bayesian
// information criterion. Without labels the number matters, because each spare
// state splits a step in two.
func fitStatesByBIC(ctx context.Context, training trainingSet, opts Options) (*stateSet, error) {
	const patience = 2 // The search ends after so many sizes in a row that are no better.
	sizes := []int{1, 2, 3, 4, 5, 6, 7, 8, 10, 12}

	var best *stateSet
	var bestScore float64
	triesSinceBest := 0
	for n, size := range sizes {
		opts.report(fittingStates, n, len(sizes))
		opts.ModelStates = size
		states, logLikelihood, err := fitStates(ctx, training, opts)
		if err != nil {
			return nil, err
		}

		// The score is −BIC/2, so higher is better.
		parameters := states.emission.NumParameters() + states.count()*states.count()
		penalty := float64(parameters) * math.Log(float64(training.frameCount())) / 2
		score := logLikelihood - penalty
		triesSinceBest++
		if best == nil || score > bestScore {
			best = states
			bestScore = score
			triesSinceBest = 0
		}
		if triesSinceBest == patience {
			break
		}
	}
	return best, nil
}

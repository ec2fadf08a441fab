package summary

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/hmm"
)

// classes are the kinds of frame that the labels have.
type classes struct {
	emission hmm.Emission
	// ofLabel lists each label's classes, in the order in which a step goes through them, for at least a frame each.
	ofLabel [][]int
}

// fitThirds gives each label a class for the first, the middle and the last third of its runs. Background has one
// class. Each class has a mean of its own, and all share one full covariance. paths has the number of each frame's
// label.
func fitThirds(
	ctx context.Context, training trainingSet, names []string, paths [][]int, opts Options,
) (classes, error) {
	const (
		parts = 3
		// This is added to each variance. The views repeat each feature, so the covariance alone is nearly singular.
		ridge = 0.3
	)
	// A label whose runs are all shorter has fewer parts, so that each class has frames.
	partsOf := slices.Repeat([]int{1}, len(names))
	for _, path := range paths {
		for _, run := range runsOf(path) {
			if label := path[run.start]; names[label] != background {
				partsOf[label] = max(partsOf[label], min(parts, run.length()))
			}
		}
	}
	fitted := classes{ofLabel: make([][]int, len(names))}
	count := 0
	for label, n := range partsOf {
		for range n {
			fitted.ofLabel[label] = append(fitted.ofLabel[label], count)
			count++
		}
	}

	classPaths := make([][]int, len(paths))
	for k, path := range paths {
		for _, run := range runsOf(path) {
			own := fitted.ofLabel[path[run.start]]
			for t := range run.length() {
				classPaths[k] = append(classPaths[k], own[t*len(own)/run.length()])
			}
		}
	}

	fitting := hmm.Options{Family: hmm.TiedGaussians, MaxIterations: 1, Threads: opts.Threads}
	model, err := hmm.FitLabelled(ctx, training.sequences(), classPaths, fitting)
	if err != nil {
		return classes{}, err
	}
	covariance := model.Emission.(*hmm.Gaussian).Covariances[0]
	for d := range training.dims() {
		covariance.SetSym(d, d, covariance.At(d, d)+ridge)
	}
	fitted.emission = model.Emission
	return fitted, nil
}

// fitMixtures gives each label one class: a mixture of its k-means clusters, each weighed by its share of the frames.
func fitMixtures(ctx context.Context, training trainingSet, names []string, opts Options) (classes, error) {
	opts.ModelStates = defaultModelStates
	clusters, err := fitClusters(ctx, training, opts)
	if err != nil {
		return classes{}, err
	}
	gaussians := clusters.model.Emission.(*hmm.Gaussian)

	// A mixture has as many components for each label, so a label that has fewer clusters repeats one, at no weight.
	size := max(1, defaultModelStates/len(names))
	weights := mat.NewDense(len(names), size, nil)
	components := &hmm.Gaussian{
		Means:     mat.NewDense(len(names)*size, training.dims(), nil),
		Variances: mat.NewDense(len(names)*size, training.dims(), nil),
	}
	least := leastLengths(training)
	fitted := classes{emission: &hmm.Mixture{Weights: weights, Components: components}}
	for label, name := range names {
		first := slices.Index(clusters.names, name)
		for c := range size {
			cluster := first
			if first+c < len(clusters.names) && clusters.names[first+c] == name {
				cluster = first + c
				weights.Set(label, c, float64(clusters.sizes[cluster]))
			}
			components.Means.SetRow(label*size+c, gaussians.Means.RawRowView(cluster))
			components.Variances.SetRow(label*size+c, gaussians.Variances.RawRowView(cluster))
		}
		floats.Scale(1/floats.Sum(weights.RawRowView(label)), weights.RawRowView(label))
		fitted.ofLabel = append(fitted.ofLabel, slices.Repeat([]int{label}, least[name]))
	}
	return fitted, nil
}

// leastLengths returns how many frames each label must last, if it has one class: a third of its shortest run, up to a
// few. Otherwise one odd frame would be enough to put in a step that the order expects.
func leastLengths(training trainingSet) map[string]int {
	const most = 8
	least := map[string]int{}
	for _, r := range training {
		for _, run := range runsOf(r.labels) {
			label := r.labels[run.start]
			least[label] = min(cmp.Or(least[label], most), max(1, run.length()/3))
		}
	}
	least[background] = 1
	return least
}

package summary

import (
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// fitCuttingViews returns a levelView and a waveView of the recordings.
func fitCuttingViews(ctx context.Context, training trainingSet) ([]view, error) {
	noise := make([]float64, training.dims())
	deviations := make([]float64, training.dims())
	for d := range noise {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		noise[d] = measureNoise(training, d)

		// Recordings may differ in their means, which says nothing of the changes within each.
		sum, count := 0.0, 0
		for _, r := range training {
			values := mat.Col(nil, d, r.frames)
			dropSpikes(values, spikeDeviations*noise[d])
			values = slices.DeleteFunc(values, math.IsNaN)
			_, variance := meanAndVariance(values)
			sum += variance * float64(len(values))
			count += len(values)
		}
		deviations[d] = max(noise[d], math.Sqrt(sum/float64(max(1, count))))
	}
	return []view{{kind: levelView, noise: noise}, {kind: waveView, noise: noise, deviations: deviations}}, nil
}

// measureNoise returns the standard deviation of a column's noise, from the differences between one value and the next.
// It leaves out the largest, so neither spikes nor changes of level count. The result is above 0.
func measureNoise(training trainingSet, column int) float64 {
	const (
		keptShare = 0.8
		// For normal noise of the variance 1, the squares that are kept have this mean.
		meanOfKept = 2 * 0.4377
	)
	hold := holdLength(training, column)
	var squares []float64
	for _, r := range training {
		values := presentIn(r.frames, column)
		if hold > 1 {
			values = slices.Compact(values)
		}
		for t := 1; t < len(values); t++ {
			difference := values[t] - values[t-1]
			squares = append(squares, difference*difference)
		}
	}
	slices.Sort(squares)
	firstChange := sort.Search(len(squares), func(k int) bool { return squares[k] > 0 })
	if firstChange == len(squares) {
		return 1
	}

	kept := squares[:max(1, int(keptShare*float64(len(squares))))]
	// A reading that is held adds its noise to a sum that many times over.
	variance := float64(hold) * floats.Sum(kept) / float64(len(kept)) / meanOfKept
	// Readings that seldom change have at least the noise of rounding to their smallest change.
	rounding := squares[firstChange] / 12
	return max(minViewScale, math.Sqrt(max(variance, rounding)))
}

// holdLength returns for how many frames a column's readings are held, as when a sensor is logged faster than it
// updates. That is 1 unless there are many readings, and most of them repeat.
func holdLength(training trainingSet, column int) int {
	var lengths []int
	for _, r := range training {
		for _, run := range runsOf(presentIn(r.frames, column)) {
			lengths = append(lengths, run.length())
		}
	}
	slices.Sort(lengths)

	// Runs that are few, or long beside their number, are taken for levels that have no noise.
	const minReadings, readingsPerHeldFrame = 40, 2
	readings := len(lengths) / len(training)
	if readings < minReadings || lengths[len(lengths)/4] == 1 {
		return 1
	}
	hold := lengths[len(lengths)/2]
	if readings < readingsPerHeldFrame*hold {
		return 1
	}
	return hold
}

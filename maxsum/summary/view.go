package summary

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"
)

// A viewKind is a way to describe a frame. Model files hold these numbers, so they never change.
type viewKind int

const (
	// plainView leaves the frames as they are.
	plainView viewKind = iota
	// frameView does too, but for wild spikes, which become missing values.
	frameView
	// windowView follows a frame's values by the mean and the standard deviation of each, over the frames around it.
	windowView
	// relativeView is windowView, after each recording has been standardised alone. That removes what differs from one
	// person or sensor to the next.
	relativeView
	// levelView has the values in units of their noise, with spikes as missing values.
	levelView
	// waveView has the sine and the cosine of each value, in units of its standard deviation, and without spikes. Their
	// means over a stretch change with the spread of the values as well as with their level, and no frame counts for
	// much.
	waveView
)

const (
	// minViewScale is the least that a view divides by. Scaled values are within ±maxScore, so the results stay
	// moderate.
	minViewScale = 1e-6
	// Without labels, a value is a spike if it stands out by so many times the noise.
	spikeDeviations = 6
)

// A view turns scaled frames into those that a model's states describe.
type view struct {
	kind viewKind
	// reach is how many frames a window takes in on each side.
	reach int
	// noise has the standard deviation of each column's noise, for levelView and waveView.
	noise []float64
	// means and deviations standardise the columns that a window view makes. waveView has only deviations, for the
	// columns that it takes.
	means, deviations []float64
}

// hasWindows reports whether the view looks at the frames around each one.
func (v view) hasWindows() bool { return v.kind == windowView || v.kind == relativeView }

// cutsStretches reports whether the view is for a model that was fitted without labels.
func (v view) cutsStretches() bool { return v.kind == levelView || v.kind == waveView }

// dims returns the number of values in a frame of the view, given that of a scaled frame.
func (v view) dims(scaled int) int {
	switch v.kind {
	case windowView, relativeView:
		return 3 * scaled
	case waveView:
		return 2 * scaled
	default:
		return scaled
	}
}

// apply returns the view of a recording's frames.
func (v view) apply(ctx context.Context, frames *mat.Dense) (*mat.Dense, error) {
	if v.kind == plainView {
		return frames, nil
	}

	rows, dims := frames.Dims()
	seen := mat.NewDense(rows, v.dims(dims), nil)
	for d := range dims {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for k, column := range v.columnsFrom(d, dims, mat.Col(nil, d, frames)) {
			seen.SetCol(k*dims+d, column)
		}
	}
	return seen, nil
}

// columnsFrom returns the columns that the view makes from the values of column d, which it may change.
func (v view) columnsFrom(d, dims int, values []float64) [][]float64 {
	const maxWindowScore = 6

	switch v.kind {
	case frameView:
		dropSpikes(values, maxTameScore)
		return [][]float64{values}
	case levelView:
		dropSpikes(values, spikeDeviations*v.noise[d])
		for t := range values {
			values[t] /= v.noise[d]
		}
		return [][]float64{values}
	case waveView:
		dropSpikes(values, spikeDeviations*v.noise[d])
		cosines := make([]float64, len(values))
		for t, x := range values {
			values[t], cosines[t] = math.Sincos(x / v.deviations[d])
		}
		return [][]float64{values, cosines}
	}

	columns := v.windows(values)
	for k, column := range columns {
		for t, x := range column {
			column[t] = clip((x-v.means[k*dims+d])/v.deviations[k*dims+d], maxWindowScore)
		}
	}
	return columns
}

// windows returns the three columns of a window view, before they are standardised.
func (v view) windows(values []float64) [][]float64 {
	const minRecordingVariance = 0.01
	dropSpikes(values, maxTameScore)
	fillGaps(values)
	for t, x := range values {
		values[t] = clip(x, maxTameScore)
	}
	if v.kind == relativeView {
		mean, variance := meanAndVariance(values)
		for t, x := range values {
			values[t] = (x - mean) / math.Sqrt(variance+minRecordingVariance)
		}
	}

	// sums[t] and squares[t] are over the first t values.
	sums := make([]float64, len(values)+1)
	squares := make([]float64, len(values)+1)
	for t, x := range values {
		sums[t+1] = sums[t] + x
		squares[t+1] = squares[t] + x*x
	}

	means := make([]float64, len(values))
	deviations := make([]float64, len(values))
	for t := range values {
		lo := max(0, t-v.reach)
		hi := min(len(values), t+v.reach+1)
		means[t] = (sums[hi] - sums[lo]) / float64(hi-lo)
		meanSquare := (squares[hi] - squares[lo]) / float64(hi-lo)
		deviations[t] = math.Sqrt(max(0, meanSquare-means[t]*means[t]))
	}
	return [][]float64{values, means, deviations}
}

// fitWindows returns a windowView or a relativeView whose columns are standardised on the training set.
func fitWindows(ctx context.Context, training trainingSet, kind viewKind, reach int) (view, error) {
	const minDeviation = 1e-3 // A column that varies less has only rounding errors, which must not be blown up.
	dims := training.dims()
	v := view{kind: kind, reach: reach}
	v.means = make([]float64, v.dims(dims))
	v.deviations = make([]float64, v.dims(dims))

	for d := range dims {
		var joined [3][]float64
		for _, r := range training {
			if err := ctx.Err(); err != nil {
				return view{}, err
			}
			for k, column := range v.windows(mat.Col(nil, d, r.frames)) {
				joined[k] = append(joined[k], column...)
			}
		}
		for k, column := range joined {
			mean, variance := meanAndVariance(column)
			v.means[k*dims+d] = mean
			v.deviations[k*dims+d] = max(minDeviation, math.Sqrt(variance))
		}
	}
	return v, nil
}

package summary

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// This file has helpers for matrices that have a row for each frame, and NaN for a missing value.

func rowCount(frames *mat.Dense) int { return frames.RawMatrix().Rows }

func columnCount(frames *mat.Dense) int { return frames.RawMatrix().Cols }

// withoutGaps returns the frames after fillGaps on each column. If nothing is missing, it returns the frames
// themselves.
func withoutGaps(frames *mat.Dense) *mat.Dense {
	if !floats.HasNaN(frames.RawMatrix().Data) {
		return frames
	}
	filled := mat.NewDense(rowCount(frames), columnCount(frames), nil)
	for d := range columnCount(frames) {
		column := mat.Col(nil, d, frames)
		fillGaps(column)
		filled.SetCol(d, column)
	}
	return filled
}

// fillGaps replaces each missing value by the last one before it. Before the first value it takes that one, and 0 if
// there is none.
func fillGaps(values []float64) {
	last := 0.0
	if first := slices.IndexFunc(values, isPresent); first >= 0 {
		last = values[first]
	}
	for t, x := range values {
		if isPresent(x) {
			last = x
		}
		values[t] = last
	}
}

func isPresent(x float64) bool { return !math.IsNaN(x) }

// presentIn returns the values of a column that are not missing.
func presentIn(frames *mat.Dense, column int) []float64 {
	return slices.DeleteFunc(mat.Col(nil, column, frames), math.IsNaN)
}

// meanAndVariance returns those of some values, or zeros if there are none.
func meanAndVariance(values []float64) (mean, variance float64) {
	if len(values) == 0 {
		return 0, 0
	}
	mean, variance = stat.PopMeanVariance(values, nil)
	return mean, max(0, variance)
}

func clip(x, limit float64) float64 { return max(-limit, min(limit, x)) }

// squaredDistance returns ‖frame − mean‖², over the values that the frame has.
func squaredDistance(frame, mean []float64) float64 {
	sum := 0.0
	for d, x := range frame {
		if isPresent(x) {
			sum += (x - mean[d]) * (x - mean[d])
		}
	}
	return sum
}

// dropSpikes makes a value missing if it is further than a limit from the median of the five values around it. So a
// level must last for three values to count.
func dropSpikes(values []float64, limit float64) {
	const width = 5
	var rows []int
	var present []float64
	for t, x := range values {
		if isPresent(x) {
			rows = append(rows, t)
			present = append(present, x)
		}
	}
	if len(present) < width || floats.Max(present)-floats.Min(present) <= limit {
		return
	}

	var window [width]float64
	for n, t := range rows {
		lo := max(0, min(n-width/2, len(present)-width))
		copy(window[:], present[lo:])
		slices.Sort(window[:])
		if math.Abs(values[t]-window[width/2]) > limit {
			values[t] = math.NaN()
		}
	}
}

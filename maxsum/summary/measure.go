package summary

import (
	"context"
	"math"
	"slices"
)

// A valueRange is the values of a column that count towards its mean and standard deviation.
type valueRange struct {
	least, most float64
}

var anyValue = valueRange{least: -maxValue, most: maxValue}

// holds reports whether x is in the range, which NaN is not.
func (r valueRange) holds(x float64) bool { return x >= r.least && x <= r.most }

// eachFrame calls visit with each frame of the recordings, in the order of the training columns.
func (s *scaler) eachFrame(ctx context.Context, recordings []Recording, visit func(frame []float64)) error {
	allColumns := make([]int32, s.width)
	for column := range allColumns {
		allColumns[column] = int32(column)
	}

	frame := make([]float64, s.width)
	for _, r := range recordings {
		positions, err := s.locate(ctx, r, allColumns)
		if err != nil {
			return err
		}
		for t := range rowCount(r.Frames) {
			if err := ctx.Err(); err != nil {
				return err
			}
			row := r.Frames.RawRowView(t)
			for column, position := range positions {
				frame[column] = row[position]
			}
			visit(frame)
		}
	}
	return nil
}

// measureColumns returns the mean and standard deviation of every training column, over its values that are in range.
// It uses Welford's running sums, which give exactly 0 for a constant column.
func (s *scaler) measureColumns(
	ctx context.Context, recordings []Recording, ranges []valueRange,
) (means, deviations []float64, err error) {
	means = make([]float64, s.width)
	sumsOfSquares := make([]float64, s.width)
	counts := make([]float64, s.width)
	err = s.eachFrame(ctx, recordings, func(frame []float64) {
		for column, x := range frame {
			if !ranges[column].holds(x) {
				continue
			}
			counts[column]++
			fromOldMean := x - means[column]
			means[column] += fromOldMean / counts[column]
			sumsOfSquares[column] += fromOldMean * (x - means[column])
		}
	})

	deviations = make([]float64, s.width)
	for column, sum := range sumsOfSquares {
		deviations[column] = math.Sqrt(sum / max(1, counts[column]))
	}
	return means, deviations, err
}

// narrowRanges leaves wild values, such as a sensor's −9999, out of each column's range. A value is wild if it lies far
// outside the bulk of a sample of the column, in units of the bulk's width.
func (s *scaler) narrowRanges(ctx context.Context, recordings []Recording, ranges []valueRange) error {
	const (
		maxSampleSize = 1024
		tail          = 0.1 // This share of the values lies outside the bulk at each end.
		far           = 100
	)
	spacing := 1 + totalFrames(recordings)/maxSampleSize
	samples := make([][]float64, s.width)
	seen := 0
	err := s.eachFrame(ctx, recordings, func(frame []float64) {
		if seen%spacing == 0 {
			for column, x := range frame {
				samples[column] = append(samples[column], x)
			}
		}
		seen++
	})

	for column, sample := range samples {
		sample = slices.DeleteFunc(sample, math.IsNaN)
		if len(sample) == 0 {
			continue
		}
		slices.Sort(sample)
		outside := int(tail * float64(len(sample)))
		low, high := sample[outside], sample[len(sample)-1-outside]
		if width := high - low; width > minDeviation {
			ranges[column] = valueRange{least: low - far*width, most: high + far*width}
		}
	}
	return err
}

func totalFrames(recordings []Recording) int {
	total := 0
	for _, r := range recordings {
		total += rowCount(r.Frames)
	}
	return total
}

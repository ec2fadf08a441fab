package summary

import (
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
)

const (
	// minDeviation is the standard deviation up to which a column counts as constant.
	minDeviation = 1 / maxValue
	// Standard scores are clipped to ±maxScore, so that rounding in one wild value's
	// square does not wipe out the other features.
	maxScore = 1e6
	// A score beyond ±maxTameScore is wild, and must not spoil a sum over many frames.
	maxTameScore = 30
)

// A scaler turns a recording's frames into those that a model works on. It picks
// out the model's columns, standardises them, and may project them onto their
// principal components.
type scaler struct {
	// width is the number of columns in training.
	width int
	// names has the name of each training column, or is nil if they had no names.
	names []string
	// kept lists the training columns that the model uses.
	kept []int32
	// means and deviations have the mean and standard deviation of each kept column.
	means, deviations []float64
	// axes is empty, or is a matrix with a row for each kept column and a column for
	// each principal component.
	axes []float64
}

// fitScaler fits a scaler to the training recordings. It keeps only the columns
// that vary, so a constant column has no effect on a model. If robust is true, a few
// wild values have little effect on it either.
func fitScaler(ctx context.Context, recordings []Recording, robust bool) (*scaler, error) {
	// The recording with the most named features decides what the columns are.
	reference := recordings[0]
	for _, r := range recordings {
		if err := r.check(ctx); err != nil {
			return nil, err
		}
		if len(r.Features) > len(reference.Features) {
			reference = r
		}
	}
	_, width := reference.Frames.Dims()
	s := &scaler{width: width, names: slices.Clone(reference.Features)}

	ranges := slices.Repeat([]valueRange{anyValue}, width)
	if robust {
		if err := s.narrowRanges(ctx, recordings, ranges); err != nil {
			return nil, err
		}
	}
	means, deviations, err := s.measureColumns(ctx, recordings, ranges)
	if err != nil {
		return nil, err
	}
	for column, deviation := range deviations {
		if deviation > minDeviation {
			s.keep(column, means[column], deviation)
		}
	}
	if len(s.kept) == 0 {
		// All the frames are equal. A model needs a column, and will have one state.
		s.keep(0, means[0], 1)
	}

	if len(s.kept) > maxUnreducedFeatures {
		s.axes, err = s.findAxes(ctx, recordings, robust)
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// keep adds a training column to those that the model uses.
func (s *scaler) keep(column int, mean, deviation float64) {
	s.kept = append(s.kept, int32(column))
	s.means = append(s.means, mean)
	s.deviations = append(s.deviations, deviation)
}

// locate checks r, and returns the position in r of each of the given training
// columns. It goes by name if both r and the training columns have names.
func (s *scaler) locate(ctx context.Context, r Recording, columns []int32) ([]int, error) {
	if err := r.check(ctx); err != nil {
		return nil, err
	}
	if s.names != nil && r.Features != nil {
		return s.locateByName(r, columns)
	}

	_, width := r.Frames.Dims()
	if width != s.width {
		return nil, r.invalid("it has %d features, not %d", width, s.width)
	}
	positions := make([]int, len(columns))
	for n, column := range columns {
		positions[n] = int(column)
	}
	return positions, nil
}

func (s *scaler) locateByName(r Recording, columns []int32) ([]int, error) {
	positionOf := map[string]int{}
	for position, name := range r.Features {
		positionOf[strings.ToLower(name)] = position
	}

	positions := make([]int, len(columns))
	for n, column := range columns {
		name := s.names[column]
		position, found := positionOf[strings.ToLower(name)]
		if !found {
			return nil, r.invalid("the feature column %s is missing", textio.Quote(name))
		}
		positions[n] = position
	}
	return positions, nil
}

// dims returns the number of values in each frame that apply returns.
func (s *scaler) dims() int {
	if len(s.axes) > 0 {
		return len(s.axes) / len(s.kept)
	}
	return len(s.kept)
}

// apply checks r, and returns its scaled frames.
func (s *scaler) apply(ctx context.Context, r Recording) (*mat.Dense, error) {
	positions, err := s.locate(ctx, r, s.kept)
	if err != nil {
		return nil, err
	}

	// Working in blocks avoids a full-width copy of a recording that is to be reduced.
	const blockRows = 1024
	rows, _ := r.Frames.Dims()
	frames := make([]float64, 0, rows*s.dims())
	block := make([]float64, 0, min(rows, blockRows)*len(s.kept))
	for lo := 0; lo < rows; lo += blockRows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		block = block[:0]
		for t := lo; t < min(rows, lo+blockRows); t++ {
			block = s.appendStandardised(block, r.Frames.RawRowView(t), positions)
		}
		frames = append(frames, s.project(block)...)
	}
	return mat.NewDense(rows, s.dims(), frames), nil
}

// appendStandardised appends the standard score of each kept column to dst. The
// kept columns are at the given positions in row.
func (s *scaler) appendStandardised(dst, row []float64, positions []int) []float64 {
	for n, position := range positions {
		score := (row[position] - s.means[n]) / s.deviations[n]
		dst = append(dst, clip(score, maxScore))
	}
	return dst
}

package summary

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
)

// A scaler picks a model's features from a recording, and standardises them.
type scaler struct {
	names       []string // of all the training columns; nil if they had none
	width       int      // their number
	kept        []int32  // those that vary
	mean, scale []float64
	axes        []float64 // a row for each kept column, if they are reduced
}

// dims returns the number of values in a frame that apply gives.
func (s *scaler) dims() int {
	if len(s.axes) > 0 {
		return len(s.axes) / len(s.kept)
	}
	return len(s.kept)
}

// locate returns where r has each of the given training columns.
func (s *scaler) locate(ctx context.Context, r Recording, columns []int32) ([]int, error) {
	if err := r.check(ctx); err != nil {
		return nil, err
	}
	byName, index := s.names != nil && r.Features != nil, map[string]int{}
	if _, width := r.Frames.Dims(); !byName && width != s.width {
		return nil, r.invalid("it has %d features, not %d", width, s.width)
	}
	for k, name := range r.Features {
		index[strings.ToLower(name)] = k
	}
	at := make([]int, len(columns))
	for n, column := range columns {
		found := true
		if at[n] = int(column); byName {
			at[n], found = index[strings.ToLower(s.names[column])]
		}
		if !found {
			return nil, r.invalid("the feature column %s is missing", textio.Quote(s.names[column]))
		}
	}
	return at, nil
}

// newScaler leaves out the columns that never vary, which so change nothing.
func newScaler(ctx context.Context, recordings []Recording) (*scaler, error) {
	widest := recordings[0]
	for _, r := range recordings {
		if err := r.check(ctx); err != nil {
			return nil, err
		} else if len(r.Features) > len(widest.Features) {
			widest = r
		}
	}
	s := &scaler{names: slices.Clone(widest.Features), width: widest.Frames.RawMatrix().Cols}
	all := make([]int32, s.width)
	for k := range all {
		all[k] = int32(k)
	}
	// Welford's running mean and sum of squares, which is 0 for a constant.
	mean, squares, count := make([]float64, s.width), make([]float64, s.width), 0.0
	for _, r := range recordings {
		at, err := s.locate(ctx, r, all)
		if err != nil {
			return nil, err
		}
		for t := range r.Frames.RawMatrix().Rows {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			count++
			row := r.Frames.RawRowView(t)
			for n, k := range at {
				delta := row[k] - mean[n]
				mean[n] += delta / count
				squares[n] += delta * (row[k] - mean[n])
			}
		}
	}
	for k, sum := range squares {
		if deviation := math.Sqrt(sum / count); deviation > 1/maxValue {
			s.kept, s.mean, s.scale = append(s.kept, int32(k)), append(s.mean, mean[k]), append(s.scale, deviation)
		}
	}
	if len(s.kept) == 0 { // all frames are the same, and will be one state
		s.kept, s.mean, s.scale = all[:1], mean[:1], []float64{1}
	}
	return s, s.reduce(ctx, recordings, int(count))
}

// reduce replaces many features, as in an embedding, by their leading principal
// components, each of variance 1. Such features repeat each other, and diagonal
// Gaussians would count the same evidence hundreds of times.
func (s *scaler) reduce(ctx context.Context, recordings []Recording, frames int) error {
	const manyFeatures, mostAxes, sampleSize, rounds = 64, 32, 4096, 4
	dims, apart := len(s.kept), 1+frames/sampleSize
	if dims <= manyFeatures {
		return nil
	}
	var sample []float64
	seen := 0
	for _, r := range recordings {
		all, err := s.apply(ctx, r)
		if err != nil {
			return err
		}
		for frame := range slices.Chunk(all, dims) {
			if seen++; (seen-1)%apart == 0 {
				sample = append(sample, frame...)
			}
		}
	}
	// Subspace iteration from a random start, since a full decomposition is cubic.
	x, rng := mat.NewDense(len(sample)/dims, dims, sample), rand.New(rand.NewPCG(0, 0))
	axes := mat.NewDense(dims, min(mostAxes, len(sample)/dims), nil)
	axes.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, axes)
	var svd mat.SVD
	for range rounds {
		if err := ctx.Err(); err != nil {
			return err
		}
		var along, back mat.Dense
		along.Mul(x, axes)
		if back.Mul(x.T(), &along); !svd.Factorize(&back, mat.SVDThinU) {
			return invalid("recordings: their principal components cannot be found")
		}
		svd.UTo(axes)
	}
	// Keep the components that vary more than one feature does.
	variances := svd.Values(nil)
	count := 1
	for count < len(variances) && variances[count] > float64(len(sample)/dims) {
		count++
	}
	for d := range dims {
		for k, sum := range variances[:count] {
			s.axes = append(s.axes, axes.At(d, k)/math.Sqrt(max(1, sum/float64(len(sample)/dims))))
		}
	}
	return nil
}

// apply returns r's standardised frames, a row after another.
func (s *scaler) apply(ctx context.Context, r Recording) ([]float64, error) {
	const far = 1e6 // deviations; a wild value must not drown the other features
	const block = 1024
	at, err := s.locate(ctx, r, s.kept)
	if err != nil {
		return nil, err
	}
	rows := r.Frames.RawMatrix().Rows
	frames := make([]float64, 0, rows*s.dims())
	standard := make([]float64, 0, min(rows, block)*len(at))
	for lo := 0; lo < rows; lo += block {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		standard = standard[:0]
		for t := lo; t < min(rows, lo+block); t++ {
			row := r.Frames.RawRowView(t)
			for n, k := range at {
				standard = append(standard, max(-far, min(far, (row[k]-s.mean[n])/s.scale[n])))
			}
		}
		frames = append(frames, s.project(standard)...)
	}
	return frames, nil
}

// project returns standardised frames along the principal axes, if there are any.
func (s *scaler) project(frames []float64) []float64 {
	if len(s.axes) == 0 {
		return frames
	}
	width := len(s.kept)
	var reduced mat.Dense
	reduced.Mul(mat.NewDense(len(frames)/width, width, frames), mat.NewDense(width, s.dims(), s.axes))
	return reduced.RawMatrix().Data
}

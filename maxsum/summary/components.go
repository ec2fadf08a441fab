package summary

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
)

const (
	// With more than maxUnreducedFeatures, as in an embedding, a model works on the
	// leading principal components instead. So many features repeat one another, and
	// diagonal Gaussians would count the same evidence hundreds of times.
	maxUnreducedFeatures = 64
	// maxComponents limits the principal components that a model keeps.
	maxComponents = 32
)

// findAxes returns the value of s.axes for the training recordings. It keeps the
// first principal component, and the others that vary more than one standardised
// feature does. The axes are scaled to give each component the variance 1.
func (s *scaler) findAxes(ctx context.Context, recordings []Recording, robust bool) ([]float64, error) {
	sample, err := s.sampleEvenly(ctx, recordings)
	if err != nil {
		return nil, err
	}
	if robust {
		sample.Apply(func(_, _ int, x float64) float64 { return clip(x, maxTameScore) }, sample)
	}
	directions, sumsOfSquares, err := principalDirections(ctx, sample)
	if err != nil {
		return nil, err
	}

	rows, features := sample.Dims()
	components := 1
	for components < len(sumsOfSquares) && sumsOfSquares[components] > float64(rows) {
		components++
	}

	axes := make([]float64, 0, features*components)
	for feature := range features {
		for component := range components {
			variance := max(1, sumsOfSquares[component]/float64(rows))
			axes = append(axes, directions.At(feature, component)/math.Sqrt(variance))
		}
	}
	return axes, nil
}

// sampleEvenly returns up to 4,096 standardised frames, evenly spaced through the
// recordings. The scaler must have no axes yet.
func (s *scaler) sampleEvenly(ctx context.Context, recordings []Recording) (*mat.Dense, error) {
	const maxSampleSize = 4096
	spacing := 1 + totalFrames(recordings)/maxSampleSize

	features := len(s.kept)
	var sample []float64
	seen := 0
	for _, r := range recordings {
		frames, err := s.apply(ctx, r)
		if err != nil {
			return nil, err
		}
		for frame := range slices.Chunk(withoutGaps(frames).RawMatrix().Data, features) {
			if seen%spacing == 0 {
				sample = append(sample, frame...)
			}
			seen++
		}
	}
	return mat.NewDense(len(sample)/features, features, sample), nil
}

// principalDirections returns the leading eigenvectors of xᵀ·x as columns, and their
// eigenvalues, largest first. Each eigenvalue is the sum of the squares of x's rows
// along that direction.
//
// A full decomposition takes time that is cubic in the number of features. So this
// approximates the leading part, by subspace iteration from a random start.
func principalDirections(
	ctx context.Context, x *mat.Dense,
) (directions *mat.Dense, sumsOfSquares []float64, err error) {
	const rounds = 4
	rows, features := x.Dims()
	rng := rand.New(rand.NewPCG(0, 0))
	directions = mat.NewDense(features, min(maxComponents, rows), nil)
	directions.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, directions)

	var svd mat.SVD
	for range rounds {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		// Multiply the directions by xᵀ·x, and make them orthonormal again.
		var projected, stretched mat.Dense
		projected.Mul(x, directions)
		stretched.Mul(x.T(), &projected)
		ok := svd.Factorize(&stretched, mat.SVDThinU)
		if !ok {
			return nil, nil, invalid("recordings: their principal components cannot be found")
		}
		svd.UTo(directions)
	}
	return directions, svd.Values(nil), nil
}

// project returns the principal components of standardised frames. If the scaler
// has no axes, it returns the frames themselves. A missing value counts as its
// column's mean, and a frame is missing if all its values are.
func (s *scaler) project(frames []float64) []float64 {
	if len(s.axes) == 0 {
		return frames
	}
	features := len(s.kept)
	x := mat.NewDense(len(frames)/features, features, nil)
	for k, value := range frames {
		if isPresent(value) {
			x.RawMatrix().Data[k] = value
		}
	}
	axes := mat.NewDense(features, s.dims(), s.axes)

	var components mat.Dense
	components.Mul(x, axes)
	for t := range rowCount(x) {
		if !slices.ContainsFunc(frames[t*features:][:features], isPresent) {
			kernels.Fill(components.RawRowView(t), math.NaN())
		}
	}
	return components.RawMatrix().Data
}

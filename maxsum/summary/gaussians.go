package summary

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
)

const varianceFloor = 0.05

// gaussians are states with diagonal covariance. Their work on frames is done as
// products of matrices, on the kernels.
type gaussians struct {
	count, dims      int
	means, variances []float64 // count×dims
}

func (g *gaussians) mean(i int) []float64 { return g.means[i*g.dims:][:g.dims] }

// eachChunk visits frames a few at a time, with their squares if asked. The
// error is ctx's.
func eachChunk(ctx context.Context, shape kernels.Shape[float64], frames []float64, dims int, squared bool,
	visit func(lo, hi int, x, squares []float64),
) error {
	var squares []float64
	for lo, chunk := 0, max(1, min(shape.Chunk(), (1<<14)/dims)); lo*dims < len(frames); lo += chunk {
		if err := ctx.Err(); err != nil {
			return err
		}
		x := frames[lo*dims : min(len(frames), (lo+chunk)*dims)]
		if squared {
			squares = kernels.Resize(squares, len(x))
			for k, v := range x {
				squares[k] = v * v
			}
		}
		visit(lo, lo+len(x)/dims, x, squares)
	}
	return nil
}

// logDensities sets dst to the T×M table of log densities, in padded rows.
// Without variances it gives −½ of the squared distances, less a constant for
// each frame.
func (g *gaussians) logDensities(ctx context.Context, dst *mat.Dense, frames []float64) error {
	shape := kernels.NewShape[float64](g.count)
	stride, n := shape.Stride(), len(frames)/g.dims
	linear, quadratic := kernels.Resize[float64](nil, g.dims*stride), kernels.Resize[float64](nil, g.dims*stride)
	constant := make([]float64, stride)
	for i := range g.count {
		for d, mean := range g.mean(i) {
			variance := 1.0
			if g.variances != nil {
				variance = g.variances[i*g.dims+d]
				constant[i] -= math.Log(2*math.Pi*variance) / 2
			}
			linear[d*stride+i], quadratic[d*stride+i] = mean/variance, -0.5/variance
			constant[i] -= mean * mean / variance / 2
		}
	}
	data := kernels.Resize(dst.RawMatrix().Data, n*stride)
	dst.SetRawMatrix(blas64.General{Rows: n, Cols: g.count, Stride: stride, Data: data})
	return eachChunk(ctx, shape, frames, g.dims, g.variances != nil, func(lo, hi int, x, squares []float64) {
		for t := lo; t < hi; t++ {
			copy(shape.Rows(data, t, t+1), constant)
		}
		if shape.AddProduct(shape.Rows(data, lo, hi), x, linear); g.variances != nil {
			shape.AddProduct(shape.Rows(data, lo, hi), squares, quadratic)
		}
	})
}

// dissimilarities returns −log density.
func (g *gaussians) dissimilarities(ctx context.Context, frames []float64) (*mat.Dense, error) {
	d := new(mat.Dense)
	if err := g.logDensities(ctx, d, frames); err != nil {
		return nil, err
	}
	d.Scale(-1, d)
	return d, nil
}

// moments sums frames and their squares, weighted for each state.
type moments struct {
	shape         kernels.Shape[float64]
	dims          int
	weights       []float64
	sums, squares []float64 // a padded row for each dimension
}

func newMoments(count, dims int) *moments {
	shape := kernels.NewShape[float64](count)
	return &moments{shape, dims, make([]float64, count), make([]float64, dims*shape.Stride()), make([]float64, dims*shape.Stride())}
}

// add takes frames whose weights fill gives, a row at a time.
func (m *moments) add(ctx context.Context, frames []float64, fill func(t int, weights []float64)) error {
	var rows []float64
	return eachChunk(ctx, m.shape, frames, m.dims, true, func(lo, hi int, x, squares []float64) {
		rows = kernels.Resize(rows, (hi-lo)*m.shape.Stride())
		clear(rows)
		for t := lo; t < hi; t++ {
			row := m.shape.Row(rows, t-lo)
			fill(t, row)
			for i, w := range row {
				m.weights[i] += w
			}
		}
		m.shape.AddTransposedProduct(m.sums, x, rows)
		m.shape.AddTransposedProduct(m.squares, squares, rows)
	})
}

func (m *moments) merge(other *moments) {
	m.shape.Add(m.sums, m.sums, other.sums)
	m.shape.Add(m.squares, m.squares, other.squares)
	for i, w := range other.weights {
		m.weights[i] += w
	}
}

// update fits g to the moments. A state with next to no weight stays as it is.
func (m *moments) update(g *gaussians) {
	for i, weight := range m.weights {
		for d := 0; d < m.dims && weight > 1e-6; d++ {
			mean := m.shape.Row(m.sums, d)[i] / weight
			g.means[i*g.dims+d] = mean
			g.variances[i*g.dims+d] = max(varianceFloor, m.shape.Row(m.squares, d)[i]/weight-mean*mean)
		}
	}
}

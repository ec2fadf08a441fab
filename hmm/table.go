package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/matrix"
)

// maxValue limits the size of an observation or a mean, so that squares and their sums stay finite.
const maxValue = 1e100

// A table is a view of a matrix. Unlike a *mat.Dense, it can be sliced without allocating.
type table blas64.General

// viewOf returns a view of m, which has no rows if m is nil.
func viewOf(m *mat.Dense) table {
	if m == nil || m.IsEmpty() {
		return table{}
	}
	return table(m.RawMatrix())
}

// copyOf returns a table that has m's values in memory of its own, without padding.
func copyOf(m *mat.Dense) table { return viewOf(mat.DenseCopyOf(m)) }

func newTable(rows, columns int) table {
	return tableOver(make([]float64, rows*columns), rows, columns)
}

// tableOver returns a view of the start of data, as a table without padding.
func tableOver(data []float64, rows, columns int) table {
	return table{Rows: rows, Cols: columns, Stride: columns, Data: data[:rows*columns]}
}

// resize gives m so many padded rows of a shape, with any values. It reuses m's memory.
func (m *table) resize(rows int, shape kernels.Shape[float64]) {
	data := kernels.Resize(m.Data, rows*shape.Stride())
	*m = table{Rows: rows, Cols: shape.Labels(), Stride: shape.Stride(), Data: data}
}

func (m *table) row(i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// rows returns a view of the rows from lo up to hi, of which there is at least one.
func (m table) rows(lo, hi int) table {
	m.Data = m.Data[lo*m.Stride : (hi-1)*m.Stride+m.Cols]
	m.Rows = hi - lo
	return m
}

// columns returns a view of the columns from lo up to hi.
func (m table) columns(lo, hi int) table {
	m.Data = m.Data[lo:]
	m.Cols = hi - lo
	return m
}

// copyTable copies src to a table of the same size. It leaves the padding of dst alone.
func copyTable(dst, src table) {
	const shortRow = 6 // Up to this length, a call of copy for each row takes longer than a loop for each column.
	if dst.Cols > shortRow || dst.Stride == dst.Cols && src.Stride == src.Cols {
		matrix.Copy(dst.view(), src.view(), dst.Cols)
		return
	}
	for j := range dst.Cols {
		to, from := dst.Data[j:], src.Data[j:]
		toStride, fromStride := dst.Stride, src.Stride
		for i := range dst.Rows {
			to[i*toStride] = from[i*fromStride]
		}
	}
}

func (m table) view() matrix.View[float64] {
	return matrix.View[float64]{Data: m.Data, Rows: m.Rows, Stride: m.Stride}
}

// in makes dst a view of m, and returns dst.
func (m table) in(dst *mat.Dense) *mat.Dense {
	dst.SetRawMatrix(blas64.General(m))
	return dst
}

// dense returns m as a matrix that shares its memory.
func (m table) dense() *mat.Dense { return m.in(new(mat.Dense)) }

// checkRange returns an error unless m has the given size, and values from least to most. The name is for the message.
func checkRange(name string, m *mat.Dense, rows, columns int, least, most float64) error {
	view := viewOf(m)
	if view.Rows == 0 {
		return invalid("%s: there are none", name)
	}
	if view.Rows != rows || view.Cols != columns {
		return invalid("%s: they are %d×%d, not %d×%d", name, view.Rows, view.Cols, rows, columns)
	}

	for i := range rows {
		for j, x := range view.row(i) {
			inRange := x >= least && x <= most // This is false for NaN.
			if !inRange {
				return invalid("%s: row %d, column %d is %v, and must be from %g to %g", name, i, j, x, least, most)
			}
		}
	}
	return nil
}

// checkDistributions returns an error unless m has the given size, and each row is probabilities that sum to 1.
func checkDistributions(name string, m *mat.Dense, rows, columns int) error {
	const tolerance = 1e-5 // This lets in numbers that have been rounded to float32.
	if err := checkRange(name, m, rows, columns, 0, 1+tolerance); err != nil {
		return err
	}
	for i := range rows {
		sum := floats.Sum(m.RawRowView(i))
		if math.Abs(sum-1) > tolerance {
			return invalid("%s: row %d sums to %v, not to 1", name, i, sum)
		}
	}
	return nil
}

// logOf returns a table of the logarithms of m's values, which are finite and not negative.
func logOf(m *mat.Dense) table {
	logs := copyOf(m)
	kernels.NewShape[float64](1).Log(logs.Data, logs.Data)
	return logs
}

// median returns the middle one of some values, which it sorts.
func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

package chain

// This file checks the shapes of arguments, and turns gonum's matrices into the
// views that package lattice reads and writes.

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/matrix"
)

func panicShape(name string, rows, columns, wantRows, wantColumns int) {
	panic(fmt.Sprintf("chain: %s is %d×%d, want %d×%d", name, rows, columns, wantRows, wantColumns))
}

// checkLabels panics unless every label is from 0 up to count.
func checkLabels(labels []int, count int) {
	for _, label := range labels {
		if label < 0 || label >= count {
			panic(fmt.Sprintf("chain: there is no label %d among %d", label, count))
		}
	}
}

func hasShape(m *mat.Dense, rows, columns int) bool {
	r, c := m.Dims()
	return r == rows && c == columns
}

func viewOf(m *mat.Dense) matrix.View[float64] {
	raw := m.RawMatrix()
	return matrix.View[float64]{Data: raw.Data, Rows: raw.Rows, Stride: raw.Stride}
}

// checkedView returns a view of m, and panics unless m has the given shape. A
// matrix of no rows is nil or empty, since gonum has no 0×L matrices.
func checkedView(name string, m *mat.Dense, rows, columns int) matrix.View[float64] {
	if rows == 0 && (m == nil || m.IsEmpty()) {
		return matrix.View[float64]{}
	}
	if m == nil {
		panicShape(name, 0, 0, rows, columns)
	}
	if r, c := m.Dims(); r != rows || c != columns {
		panicShape(name, r, c, rows, columns)
	}
	return viewOf(m)
}

// destinationView is checkedView for a matrix to write in. It sizes an empty one first.
func destinationView(name string, dst *mat.Dense, rows, columns int) matrix.View[float64] {
	if dst != nil && dst.IsEmpty() && rows > 0 {
		dst.ReuseAs(rows, columns)
	}
	return checkedView(name, dst, rows, columns)
}

// zeros is [kernels.Reuse] for elements of 0.
func zeros(x []float64, n int) []float64 {
	x = kernels.Reuse(x, n)
	clear(x)
	return x
}

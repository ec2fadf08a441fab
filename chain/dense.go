package chain

import (
	"fmt"
	"slices"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/lattice"
)

func panicShape(name string, rows, columns, wantRows, wantColumns int) {
	panic(fmt.Sprintf("chain: %s is %d×%d, want %d×%d", name, rows, columns, wantRows, wantColumns))
}

func rowsOf(m *mat.Dense) lattice.Rows[float64] {
	raw := m.RawMatrix()
	return lattice.Rows[float64]{Data: raw.Data, N: raw.Rows, Stride: raw.Stride}
}

// rowsOfShape returns the rows of m, which must have the given shape. With no
// rows, that is an empty matrix.
func rowsOfShape(name string, m *mat.Dense, rows, columns int) lattice.Rows[float64] {
	if rows == 0 && (m == nil || m.IsEmpty()) {
		return lattice.Rows[float64]{}
	}
	if m == nil {
		panicShape(name, 0, 0, rows, columns)
	}
	if r, c := m.Dims(); r != rows || c != columns {
		panicShape(name, r, c, rows, columns)
	}
	return rowsOf(m)
}

// destination returns the rows of dst, sizing it first if it is empty.
func (p *Posterior) destination(name string, dst *mat.Dense, rows int) lattice.Rows[float64] {
	labels := p.lattice.Shape.Labels()
	if dst != nil && (dst == &p.marginals || overlap(dst.RawMatrix().Data, p.lattice.Marginals().Data)) {
		panic("chain: " + name + " is the Posterior's own marginals, which are read-only")
	}
	if dst != nil && dst.IsEmpty() && rows > 0 {
		dst.ReuseAs(rows, labels)
	}
	return rowsOfShape(name, dst, rows, labels)
}

func overlap(x, y []float64) bool {
	address := func(x []float64, k int) uintptr { return uintptr(unsafe.Pointer(&x[k])) }
	return len(x) > 0 && len(y) > 0 && address(x, 0) <= address(y, len(y)-1) && address(y, 0) <= address(x, len(x)-1)
}

func resize(path []int, n int) []int { return slices.Grow(path[:0], n)[:n] }

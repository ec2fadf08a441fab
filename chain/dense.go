package chain

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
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

// destination is sized, for a table that must not be p's own.
func (p *Posterior) destination(name string, dst *mat.Dense, rows int) lattice.Rows[float64] {
	if dst != nil && (dst == &p.marginals || kernels.Overlap(dst.RawMatrix().Data, p.lattice.Marginals().Data)) {
		panic("chain: " + name + " is the Posterior's own marginals, which are read-only")
	}
	return sized(name, dst, rows, p.lattice.Shape.Labels())
}

// sized returns the rows of dst, sizing it first if it is empty.
func sized(name string, dst *mat.Dense, rows, labels int) lattice.Rows[float64] {
	if dst != nil && dst.IsEmpty() && rows > 0 {
		dst.ReuseAs(rows, labels)
	}
	return rowsOfShape(name, dst, rows, labels)
}

func resize[T any](x []T, n int) []T { return slices.Grow(x[:0], n)[:n] }

package kernels

import (
	"math/bits"
	"unsafe"
)

// Float is the element type of a kernel.
type Float interface{ float32 | float64 }

// The sizes of the element types, in bytes.
const (
	float32Bytes = 4
	float64Bytes = 8
)

// sizeOf returns the size of F in bytes.
func sizeOf[F Float]() int { return int(unsafe.Sizeof(F(0))) }

// A Shape is the layout of rows of one length, and the set of kernels that runs
// on them. A row has [Shape.Labels] real elements, and is padded to a whole
// number of vectors. The padding holds −Inf in a row of logarithms, and 0 in any
// other. A table has a padded row for each label.
type Shape[F Float] struct {
	set    Set
	labels int
	stride int
}

// NewShape returns the active set's shape for rows of the given length.
func NewShape[F Float](labels int) Shape[F] {
	return Shape[F]{set: active}.WithLabels(labels)
}

// WithLabels returns the shape for rows of another length, on the same set.
func (s Shape[F]) WithLabels(labels int) Shape[F] {
	need(labels >= 1)
	return Shape[F]{set: s.set, labels: labels, stride: s.WholeVectors(labels)}
}

// InFloat32 returns the shape for rows of the same length in float32, on the same set.
func (s Shape[F]) InFloat32() Shape[float32] { return Shape[float32]{set: s.set}.WithLabels(s.labels) }

// WholeVectors rounds a number of elements up to whole vectors.
func (s Shape[F]) WholeVectors(n int) int { return (n + s.lanes() - 1) &^ (s.lanes() - 1) }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// lanes returns the number of elements in a vector, which is 1 in plain Go.
func (s Shape[F]) lanes() int { return max(1, vectorBytes[s.set]/sizeOf[F]()) }

// pitch returns the stride in bytes.
func (s Shape[F]) pitch() int { return s.stride * sizeOf[F]() }

// HasVectors reports whether the shape's set is assembly.
func (s Shape[F]) HasVectors() bool { return s.set != Generic }

// Labels returns the number of real elements in a row.
func (s Shape[F]) Labels() int { return s.labels }

// Stride returns the number of elements in a padded row.
func (s Shape[F]) Stride() int { return s.stride }

// Chunk returns how many rows to give a kernel at once. In float32 it divides
// [SinglePeriod].
func (s Shape[F]) Chunk() int {
	const (
		mostTableCells = 1 << 17 // Visiting this many takes about 100 µs.
		mostElements   = 1 << 11 // This many stay in the first-level cache for the next kernel.
	)
	rows := max(1, min(mostTableCells/s.labels, mostElements)/s.stride)
	if sizeOf[F]() == float32Bytes {
		// Round down to a power of two.
		return min(SinglePeriod, 1<<(bits.Len(uint(rows))-1))
	}
	return rows
}

// SinglePeriod is a number of rows at which a chunk ends in float32, whatever
// the set. A caller that corrects rounding errors once in so many rows therefore
// does so at the same places on every set.
const SinglePeriod = 32

// Rows returns the padded rows of x from lo up to hi.
func (s Shape[F]) Rows(x []F, lo, hi int) []F { return x[lo*s.stride : hi*s.stride] }

// Row returns the real elements of row t of x.
func (s Shape[F]) Row(x []F, t int) []F { return x[t*s.stride:][:s.labels] }

// paddedRow returns row t of x, with its padding.
func (s Shape[F]) paddedRow(x []F, t int) []F { return x[t*s.stride : (t+1)*s.stride] }

// ptr returns the address of the first element of x.
func ptr[T any](x []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(x)) }

// rowPtr returns the address of row t of x.
func (s Shape[F]) rowPtr(x []F, t int) unsafe.Pointer { return ptr(x[t*s.stride:]) }

// lastRowPtr returns the address of the last row of x.
func (s Shape[F]) lastRowPtr(x []F) unsafe.Pointer { return ptr(x[len(x)-s.stride:]) }

const wrongShape = "kernels: an argument has the wrong length"

// need panics unless ok, which is a condition on a kernel's arguments.
func need(ok bool) {
	if !ok {
		panic(wrongShape)
	}
}

// needTable panics unless table has a row for each label.
func (s Shape[F]) needTable(table []F) { need(len(table) == s.labels*s.stride) }

// needRows panics unless each argument is one padded row.
func (s Shape[F]) needRows(rows ...[]F) {
	for _, row := range rows {
		need(len(row) == s.stride)
	}
}

// countRows returns the number of rows in x. It panics unless x is a whole
// number of rows, and the others are as long.
func (s Shape[F]) countRows(x []F, others ...[]F) int {
	n := 1
	if len(x) != s.stride { // On some CPUs a division takes as long as a short row does.
		n = len(x) / s.stride
	}
	need(n*s.stride == len(x))
	for _, y := range others {
		need(len(y) == len(x))
	}
	return n
}

package kernels

import (
	"math"
	"math/bits"
	"unsafe"
)

// Float is the element type of a kernel.
type Float interface{ float32 | float64 }

const (
	alignBytes = 64 // a cache line, and the widest vector
	wrongShape = "kernels: an argument has the wrong length"
)

// A Shape is a set of kernels and a length of row. Rows are padded to Stride
// elements, and a table has a row for each label. The padding holds −Inf among
// logarithms, and 0 elsewhere.
type Shape[F Float] struct {
	set            Set
	labels, stride int
}

// NewShape returns the active set's shape for rows of the given length.
func NewShape[F Float](labels int) Shape[F] {
	if labels < 1 {
		panic(wrongShape)
	}
	s := Shape[F]{set: active, labels: labels}
	s.stride = roundUp(labels, s.lanes())
	return s
}

func sizeOf[F Float]() int { return int(unsafe.Sizeof(F(0))) }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func (s Shape[F]) lanes() int { return max(1, vectorBytes[s.set]/sizeOf[F]()) }

// double reports whether to run the assembly that exists only for float64.
func (s Shape[F]) double() bool { return s.set != Generic && sizeOf[F]() == 8 }

// pitch is the stride in bytes.
func (s Shape[F]) pitch() int { return s.stride * sizeOf[F]() }

// Labels returns the number of real elements in a row.
func (s Shape[F]) Labels() int { return s.labels }

// Stride returns the number of elements in a padded row.
func (s Shape[F]) Stride() int { return s.stride }

// Chunk returns how many rows to give a kernel at once: about 100 µs of work,
// and few enough to stay in the first-level cache for the next kernel.
func (s Shape[F]) Chunk() int {
	const cells, elements = 1 << 17, 1 << 11
	rows := max(1, min(cells/s.labels, elements)/s.stride)
	if sizeOf[F]() == 4 {
		return min(SinglePeriod, 1<<(bits.Len(uint(rows))-1))
	}
	return rows
}

// SinglePeriod is a multiple of every Chunk in float32: a number of rows after
// which callers can take out the rounding errors, at the same places on all sets.
const SinglePeriod = 32

// Rows returns the padded rows of x from lo up to hi.
func (s Shape[F]) Rows(x []F, lo, hi int) []F { return x[lo*s.stride : hi*s.stride] }

// Row returns the real elements of row t of x.
func (s Shape[F]) Row(x []F, t int) []F { return x[t*s.stride:][:s.labels] }

// count returns the number of rows in x, and checks that the others are as long.
func (s Shape[F]) count(x []F, others ...[]F) int {
	n := len(x) / s.stride
	need(n*s.stride == len(x))
	for _, y := range others {
		need(len(y) == len(x))
	}
	return n
}

func (s Shape[F]) needTable(table []F) { need(len(table) == s.labels*s.stride) }

func need(ok bool) {
	if !ok {
		panic(wrongShape)
	}
}

func ptr[T any](x []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(x)) }

// last points at the last row of x.
func (s Shape[F]) last(x []F) unsafe.Pointer { return ptr(x[len(x)-s.stride:]) }

// Resize returns n elements that start on a cache line, with any values. It
// reuses the memory of x, which came from Resize, if that is large enough.
func Resize[F Float](x []F, n int) []F {
	if n <= cap(x) {
		return x[:n]
	}
	x = make([]F, n+alignBytes/sizeOf[F]())
	skip := int(-uintptr(ptr(x))%alignBytes) / sizeOf[F]()
	return x[skip : skip+n]
}

// Fill sets every element of x to v.
func Fill[F Float](x []F, v F) {
	for k := range x {
		x[k] = v
	}
}

// MinusInf returns −Inf.
func MinusInf[F Float]() F { return F(math.Inf(-1)) }

// Overlap reports whether x and y share an element.
func Overlap[F Float](x, y []F) bool {
	address := func(x []F, k int) uintptr { return uintptr(ptr(x[k:])) }
	return len(x) > 0 && len(y) > 0 && address(x, 0) <= address(y, len(y)-1) && address(y, 0) <= address(x, len(x)-1)
}

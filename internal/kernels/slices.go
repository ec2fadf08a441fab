package kernels

import (
	"math"
	"slices"
)

// cacheLine is the alignment of rows, in bytes. The assembly is right at any
// alignment, but slower when a vector spans two lines.
const cacheLine = 64

// Resize returns n elements that start on a cache line, with any values. It
// reuses the memory of x, which is nil or came from Resize, if that is large enough.
func Resize[F Float](x []F, n int) []F {
	if n <= cap(x) {
		return x[:n]
	}

	// The negated address, modulo a line, is the distance to the next line.
	x = make([]F, n+cacheLine/sizeOf[F]())
	skip := int(-uintptr(ptr(x))%cacheLine) / sizeOf[F]()
	return x[skip : skip+n]
}

// Reuse is [Resize] for elements of any type, which need not start on a cache line.
func Reuse[T any](x []T, n int) []T { return slices.Grow(x[:0], n)[:n] }

// Fill sets every element of x to v.
func Fill[F Float](x []F, v F) {
	for k := range x {
		x[k] = v
	}
}

// MinusInf returns −Inf.
func MinusInf[F Float]() F { return F(math.Inf(-1)) }

// Argmax returns the index of the first largest element of x, which must not be empty.
func Argmax[F Float](x []F) int {
	best := 0
	largest := x[0]
	for k, v := range x {
		if v > largest {
			best = k
			largest = v
		}
	}
	return best
}

// Overlap reports whether x and y share an element.
func Overlap[F Float](x, y []F) bool {
	if len(x) == 0 || len(y) == 0 {
		return false
	}
	address := func(x []F, k int) uintptr { return uintptr(ptr(x[k:])) }
	return address(x, 0) <= address(y, len(y)-1) && address(y, 0) <= address(x, len(x)-1)
}

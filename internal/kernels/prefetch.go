package kernels

import "unsafe"

// Prefetch asks the CPU to bring table[k] into its cache, for each k of indices, and does not wait for that.
// It changes nothing, and an index may be out of range. Without assembly it does nothing at all.
func Prefetch[T any](table []T, indices []uint32) { PrefetchRows(table, 1, indices) }

// PrefetchRows is [Prefetch] for a table whose rows have so many elements.
func PrefetchRows[T any](table []T, width int, rows []uint32) {
	var element T
	prefetch(ptr(table), ptr(rows), len(rows), columnBytes, width*int(unsafe.Sizeof(element)))
}

// PrefetchTerms is [Prefetch] for the row of each term. Of a long row, it asks only for the two ends.
func (s Shape[F]) PrefetchTerms(table []F, terms []Term[F]) {
	prefetch(ptr(table), ptr(terms), len(terms), int(unsafe.Sizeof(Term[F]{})), s.pitch())
}

func prefetch(table, index unsafe.Pointer, count, indexStep, pitch int) {
	if hasPrefetchAsm[float64](active) && count > 0 {
		prefetchAsm[float64](active, table, index, count, indexStep, pitch, pitch-1)
	}
}

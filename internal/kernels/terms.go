package kernels

import (
	"runtime"
	"unsafe"
)

// A Term is a multiple of one row of a table.
type Term[F Float] struct {
	Row    uint32
	Factor F
}

// GatherTerms adds to each row dst[t] the terms from ends[t] up to ends[t+1], in their order. The table may
// have any number of rows.
func (s Shape[F]) GatherTerms(dst, table []F, terms []Term[F], ends []uint32) {
	n := s.countRows(dst)
	s.countRows(table)
	need(len(ends) == n+1)
	for t := range n {
		need(ends[t] <= ends[t+1])
	}
	used := terms[ends[0]:ends[n]:len(terms)]

	if hasGatherAsm[F](s.set) && len(used) > 0 {
		s.touchRows(table, used)
		step := int(unsafe.Sizeof(terms[0]))
		factors := unsafe.Pointer(&terms[0].Factor)
		gatherAsm[F](s.set, ptr(dst), ptr(table), ptr(ends), ptr(terms), factors, n, step, step, s.pitch())
		return
	}

	for t := range n {
		for _, term := range terms[ends[t]:ends[t+1]] {
			addScaled(s.Row(dst, t), term.Factor, s.Row(table, int(term.Row)))
		}
	}
}

// touchRows reads the last element of each term's row. That panics if the table lacks the row. It also
// starts to bring the rows into the cache, and many more at a time than the assembly would.
func (s Shape[F]) touchRows(table []F, terms []Term[F]) {
	stride := uint64(s.stride)
	var touched uint32
	for _, term := range terms {
		last := uint64(term.Row)*stride + stride - 1
		touched |= *(*uint32)(unsafe.Pointer(&table[last]))
	}
	runtime.KeepAlive(touched) // Without a use, the compiler would drop the reads.
}

package kernels

import "unsafe"

// A Term is a multiple of one row of a table.
type Term[F Float] struct {
	Row    uint32
	Factor F
}

// GatherTerms adds to each row dst[t] the terms from ends[t] up to ends[t+1], in their order. The table may
// have any number of rows.
func (s Shape[F]) GatherTerms(dst, table []F, terms []Term[F], ends []uint32) {
	n := s.countRows(dst)
	rows := s.countRows(table)
	need(len(ends) == n+1)
	for t := range n {
		need(ends[t] <= ends[t+1])
	}
	used := terms[ends[0]:ends[n]:len(terms)]

	if hasGatherAsm[F](s.set) && len(used) > 0 {
		needTerms(used, rows)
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

// GatherLayers is GatherTerms for the same number of terms in each row. They come in layers: first a term
// for each row of dst, then a second for each, and so on.
func (s Shape[F]) GatherLayers(dst, table []F, terms []Term[F]) {
	n := s.countRows(dst)
	rows := s.countRows(table)
	if len(terms) == 0 {
		return
	}
	need(n > 0 && len(terms)%n == 0)
	needTerms(terms, rows)
	if hasGatherLayersAsm[F](s.set) {
		step := int(unsafe.Sizeof(terms[0]))
		gatherLayersAsm[F](s.set, ptr(dst), ptr(table), ptr(terms), n, n*step, len(terms)*step, s.pitch())
		return
	}

	for t := range n {
		for k := t; k < len(terms); k += n {
			addScaled(s.Row(dst, t), terms[k].Factor, s.Row(table, int(terms[k].Row)))
		}
	}
}

// needTerms panics unless a table of so many rows has the row of each term.
func needTerms[F Float](terms []Term[F], rows int) {
	for _, term := range terms {
		need(uint(term.Row) < uint(rows))
	}
}

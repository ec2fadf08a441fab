package kernels

import (
	"math"
	"slices"
)

// Lists is a sparse matrix. Each of its rows is a list of entries, and an entry
// is a column and a value. The zero value is empty.
//
// It can only be built through its methods, which keep a bound on the columns.
// So Gather and Scatter need not look at each entry to know that it is in range.
type Lists[F Float] struct {
	ends    []uint32 // Row t has the entries from ends[t] up to ends[t+1]. It is empty until a row ends.
	columns []uint32
	values  []F // It stays empty while every value is 1.
	bound   int // Every column is below it.
}

// columnBytes is the size of an entry's column.
const columnBytes = 4

// MaxEntries is the most entries that Lists can hold.
const MaxEntries = math.MaxInt32

// Add adds an entry to the row that End will close.
func (l *Lists[F]) Add(column int, value F) {
	need(uint(column) < MaxEntries && len(l.columns) < MaxEntries)
	if value != 1 || len(l.values) > 0 {
		// At the first value that is not 1, store the ones that came before it.
		for len(l.values) < len(l.columns) {
			l.values = append(l.values, 1)
		}
		l.values = append(l.values, value)
	}
	l.columns = append(l.columns, uint32(column))
	l.bound = max(l.bound, column+1)
}

// AddRow adds entries, leaving out those whose column is negative, and ends the row.
func (l *Lists[F]) AddRow(columns []int32, values []F) {
	allOnes := len(l.values) == 0
	for _, value := range values[:len(columns)] {
		allOnes = allOnes && value == 1
	}
	allFit := len(l.columns) < MaxEntries-len(columns)
	if !allOnes || !allFit {
		for k, column := range columns {
			if column >= 0 {
				l.Add(int(column), values[k])
			}
		}
		l.End()
		return
	}

	// The CPU cannot predict which columns are negative, so this loop has no branch
	// on that. It stores every column, and lets the next overwrite a negative one.
	n := len(l.columns)
	if len(columns) > cap(l.columns)-n {
		// Growing by a quarter, as append does, would copy a large data set five times over.
		l.columns = slices.Grow(l.columns, max(len(columns), min(n, MaxEntries-n)))
	}
	stored := l.columns[:n+len(columns)]
	largest := int32(-1)
	for _, column := range columns {
		stored[n] = uint32(column)
		largest = max(largest, column)
		oneUnlessNegative := ^uint32(column) >> 31
		n += int(oneUnlessNegative)
	}
	l.columns = stored[:n]
	l.bound = max(l.bound, int(largest)+1)
	l.End()
}

// End closes a row.
func (l *Lists[F]) End() {
	if len(l.ends) == 0 {
		l.ends = append(l.ends, 0)
	}
	l.ends = append(l.ends, uint32(len(l.columns)))
}

// Grow makes room for so many rows and entries. l must be empty.
func (l *Lists[F]) Grow(rows, entries int) {
	l.ends = make([]uint32, 0, rows+1)
	l.columns = make([]uint32, 0, entries)
}

// Truncate drops all but the first n rows, and keeps their memory for reuse.
func (l *Lists[F]) Truncate(n int) {
	entries := 0
	if n > 0 {
		entries = int(l.ends[n])
		l.ends = l.ends[:n+1]
	} else {
		l.ends = l.ends[:0]
		l.bound = 0
	}
	l.columns = l.columns[:entries]
	l.values = l.values[:min(entries, len(l.values))]
}

// Entries returns the number of entries in all rows.
func (l *Lists[F]) Entries() int { return len(l.columns) }

// AllOnes reports whether every value is known to be 1.
func (l *Lists[F]) AllOnes() bool { return len(l.values) == 0 }

// Row returns the numbers of row t's entries, which run from lo up to hi.
func (l *Lists[F]) Row(t int) (lo, hi int) { return int(l.ends[t]), int(l.ends[t+1]) }

// At returns entry number k.
func (l *Lists[F]) At(k int) (column int, value F) {
	if len(l.values) == 0 {
		return int(l.columns[k]), 1
	}
	return int(l.columns[k]), l.values[k]
}

// needRows panics unless l has n rows from first on, and a table of tableRows rows
// has one for each of l's columns.
func (l *Lists[F]) needRows(first, n, tableRows int) {
	need(first >= 0 && l.bound <= tableRows)
	need(n == 0 || first+n < len(l.ends))
}

// asmValues returns l's values, and the bytes from each to the next, as the
// assembly takes them. While no values are stored, every entry reads one[0].
func (l *Lists[F]) asmValues(one []F) (values []F, step int) {
	if len(l.values) == 0 {
		return one, 0
	}
	return l.values, sizeOf[F]()
}

// Gather adds value·table[column] to the row dst[t], for each entry in row
// first+t of l. Here the table may have any number of rows.
func (s Shape[F]) Gather(dst, table []F, l *Lists[F], first int) {
	n := s.countRows(dst)
	l.needRows(first, n, s.countRows(table))
	if hasGatherAsm[F](s.set) && n > 0 {
		values, step := l.asmValues([]F{1})
		gatherAsm[F](s.set, ptr(dst), ptr(table), ptr(l.ends[first:]), ptr(l.columns), ptr(values),
			n, columnBytes, step, s.pitch())
		return
	}

	for t := range n {
		row := s.Row(dst, t)
		lo, hi := l.Row(first + t)
		for k := lo; k < hi; k++ {
			column, value := l.At(k)
			addScaled(row, value, s.Row(table, column))
		}
	}
}

// GatherShrunk is Gather from the table whose cells are rates[k]·Shrink(table[k], threshold).
func (s Shape[F]) GatherShrunk(dst, table, rates []F, threshold F, l *Lists[F], first int) {
	n := s.countRows(dst)
	l.needRows(first, n, s.countRows(table, rates))
	if hasGatherShrunkAsm[F](s.set) && n > 0 {
		values, step := l.asmValues([]F{1})
		gatherShrunkAsm[F](s.set, ptr(dst), ptr(table), ptr(rates), ptr(l.ends[first:]), ptr(l.columns), ptr(values),
			n, columnBytes, step, s.pitch(), -threshold, threshold)
		return
	}

	for t := range n {
		row := s.Row(dst, t)
		lo, hi := l.Row(first + t)
		for k := lo; k < hi; k++ {
			column, value := l.At(k)
			rateRow := s.Row(rates, column)
			for j, x := range s.Row(table, column) {
				row[j] += value * rateRow[j] * Shrink(x, threshold)
			}
		}
	}
}

// Shrink moves x towards 0 by the threshold, and stops at 0. It is also called soft thresholding.
func Shrink[F Float](x, threshold F) F {
	if threshold == 0 {
		return x
	}
	return x - max(-threshold, min(threshold, x))
}

// Scatter is the transpose of Gather. It adds value·src[t] to the row
// table[column], for each entry in row first+t of l.
func (s Shape[F]) Scatter(table, src []F, l *Lists[F], first int) {
	n := s.countRows(src)
	l.needRows(first, n, s.countRows(table))
	if hasScatterAsm[F](s.set) && n > 0 {
		values, step := l.asmValues([]F{1})
		scatterAsm[F](s.set, ptr(src), ptr(table), ptr(l.ends[first:]), ptr(l.columns), ptr(values),
			n, columnBytes, step, s.pitch())
		return
	}

	for t := range n {
		row := s.Row(src, t)
		lo, hi := l.Row(first + t)
		for k := lo; k < hi; k++ {
			column, value := l.At(k)
			addScaled(s.Row(table, column), value, row)
		}
	}
}

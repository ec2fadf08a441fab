package kernels

import (
	"math"
	"slices"
)

// Outer adds Σ_t x_t⊗y_t to the table dst.
func (s Shape[F]) Outer(dst, x, y []F) {
	s.needTable(dst)
	s.matMul(dst, x, y, s.labels, s.count(x, y), 1, s.stride)
}

// AddProduct adds x·table to the rows of dst. x is not padded: it has a row for
// each of dst, and a column for each row of the table.
func (s Shape[F]) AddProduct(dst, x, table []F) {
	n, dims := s.count(dst), s.count(table)
	need(len(x) == n*dims)
	s.matMul(dst, x, table, n, dims, dims, 1)
}

// AddTransposedProduct adds xᵀ·y to the table dst, with x as in AddProduct.
func (s Shape[F]) AddTransposedProduct(dst, x, y []F) {
	dims, n := s.count(dst), s.count(y)
	need(len(x) == n*dims)
	s.matMul(dst, x, y, dims, n, 1, dims)
}

// matMul is dst[i] += Σ_k x[i·next + k·apart]·y[k].
func (s Shape[F]) matMul(dst, x, y []F, count, rows, next, apart int) {
	if s.double() && count > 0 && rows > 0 {
		matMulAsm[F](s.set, ptr(dst), ptr(x), ptr(y), count, rows, next*sizeOf[F](), apart*sizeOf[F](), s.pitch())
		return
	}
	for i := 0; i < count && rows > 0; i++ {
		s.addRows(s.Row(dst, i), x[i*next:], apart, y, rows)
	}
}

// Lists is a sparse matrix: for each row, a list of columns and their values.
// It can only be built through its methods, so Gather and Scatter need not look
// at each entry to know that it is in range. The zero value is empty.
type Lists[F Float] struct {
	ends    []uint32 // starts with 0, once there is a row
	columns []uint32
	values  []F // empty while all are 1
	bound   int // above every column
}

// MaxEntries is the most entries that Lists can hold.
const MaxEntries = math.MaxInt32

// Add adds an entry to the row that End will close.
func (l *Lists[F]) Add(column int, value F) {
	need(uint(column) < MaxEntries && len(l.columns) < MaxEntries)
	if value != 1 || len(l.values) > 0 {
		for len(l.values) < len(l.columns) {
			l.values = append(l.values, 1)
		}
		l.values = append(l.values, value)
	}
	l.columns, l.bound = append(l.columns, uint32(column)), max(l.bound, column+1)
}

// AddRow adds entries, leaving out those whose column is negative, and ends the row.
func (l *Lists[F]) AddRow(columns []int32, values []F) {
	plain := len(l.values) == 0 && len(l.columns) < MaxEntries-len(columns)
	for _, value := range values[:len(columns)] {
		plain = plain && value == 1
	}
	if !plain {
		for k, column := range columns {
			if column >= 0 {
				l.Add(int(column), values[k])
			}
		}
		l.End()
		return
	}
	// Which are left out follows no pattern, so this has no branch on it.
	n, top := len(l.columns), int32(-1)
	all := slices.Grow(l.columns, len(columns))[:n+len(columns)]
	for _, column := range columns {
		all[n], top = uint32(column), max(top, column)
		n += int(^uint32(column) >> 31)
	}
	l.columns, l.bound = all[:n], max(l.bound, int(top)+1)
	l.End()
}

// End closes a row.
func (l *Lists[F]) End() {
	if len(l.ends) == 0 {
		l.ends = append(l.ends, 0)
	}
	l.ends = append(l.ends, uint32(len(l.columns)))
}

// Grow makes room for so many rows and entries in an empty l.
func (l *Lists[F]) Grow(rows, entries int) {
	l.ends, l.columns = make([]uint32, 0, rows+1), make([]uint32, 0, entries)
}

// Truncate keeps the first n rows, and the memory of the rest.
func (l *Lists[F]) Truncate(n int) {
	entries := 0
	if n > 0 {
		entries = int(l.ends[n])
		l.ends = l.ends[:n+1]
	} else {
		l.ends, l.bound = l.ends[:0], 0
	}
	l.columns, l.values = l.columns[:entries], l.values[:min(entries, len(l.values))]
}

// Entries returns the number of entries in all rows.
func (l *Lists[F]) Entries() int { return len(l.columns) }

// AllOnes reports whether every value is known to be 1.
func (l *Lists[F]) AllOnes() bool { return len(l.values) == 0 }

// Row returns the range of entries in row t.
func (l *Lists[F]) Row(t int) (lo, hi int) { return int(l.ends[t]), int(l.ends[t+1]) }

// At returns the k-th entry.
func (l *Lists[F]) At(k int) (column int, value F) {
	if len(l.values) == 0 {
		return int(l.columns[k]), 1
	}
	return int(l.columns[k]), l.values[k]
}

// Gather adds to each row t of dst the rows of the table that list first+t
// names, each times its value.
func (s Shape[F]) Gather(dst, table []F, l *Lists[F], first int) {
	s.sparse(dst, table, l, first, true)
}

// Scatter is Gather transposed: it adds each row of src to the rows of the
// table that its list names.
func (s Shape[F]) Scatter(table, src []F, l *Lists[F], first int) {
	s.sparse(src, table, l, first, false)
}

func (s Shape[F]) sparse(dense, table []F, l *Lists[F], first int, gather bool) {
	n := s.count(dense)
	need(l.bound <= s.count(table) && first >= 0 && (n == 0 || first+n < len(l.ends)))
	if s.double() && n > 0 {
		one := [1]F{1}
		values, step := one[:], 0
		if len(l.values) > 0 {
			values, step = l.values, sizeOf[F]()
		}
		if gather {
			gatherAsm[F](s.set, ptr(dense), ptr(table), ptr(l.ends[first:]), ptr(l.columns), ptr(values), n, step, s.pitch())
		} else {
			scatterAsm[F](s.set, ptr(dense), ptr(table), ptr(l.ends[first:]), ptr(l.columns), ptr(values), n, step, s.pitch())
		}
		return
	}
	for t := range n {
		row := s.Row(dense, t)
		for k, end := l.Row(first + t); k < end; k++ {
			if column, value := l.At(k); gather {
				addScaled(row, value, s.Row(table, column))
			} else {
				addScaled(s.Row(table, column), value, row)
			}
		}
	}
}

package kernels

import "unsafe"

// A Direction is the order in which a recurrence visits the rows. Backward, its
// table is transposed.
type Direction int

// The directions.
const (
	Forward  Direction = 1
	Backward Direction = -1
)

// first returns the row where a recurrence over n rows starts.
func (d Direction) first(n int) int {
	need(d == Forward || d == Backward)
	if d == Backward {
		return n - 1
	}
	return 0
}

// LogSweep runs log α or log β, without each position's own scores u. With t′
// the row after t in the given direction,
//
//	x = sums_t + u_t, less its maximum top_t    sums_t′[j] = logsumexp_i(x[i] + table[i][j])
//
// The row x is scratch. The top of the row where it ends is not set.
func (s Shape[F]) LogSweep(d Direction, sums, u, top, table, x []F) {
	n := s.count(sums, u)
	s.needTable(table)
	need(len(top) == n && len(x) == s.stride)
	t := d.first(n)
	if s.set != Generic && n > 1 {
		logSweepAsm[F](s.set, ptr(sums[t*s.stride:]), ptr(u[t*s.stride:]), ptr(top[t:]), ptr(x), ptr(table),
			n-1, int(d)*s.pitch(), int(d)*sizeOf[F](), s.labels, s.pitch())
		return
	}
	for range n - 1 {
		s.Add(x, s.Rows(sums, t, t+1), s.Rows(u, t, t+1))
		s.Centre(x, top[t:t+1])
		t += int(d)
		for j := range s.stride {
			largest, total := MinusInf[F](), F(0)
			for i, v := range x[:s.labels] {
				largest = max(largest, v+table[i*s.stride+j])
			}
			for i, v := range x[:s.labels] {
				total += exp(v + table[i*s.stride+j] - largest)
			}
			sums[t*s.stride+j] = largest + F(log(float64(total)))
		}
	}
}

// LogStar runs α*/α or β*/β, without each position's own weights c, given
// LogSweep's x and sums, and the marginals p:
//
//	K[i][j] = exp(x_t[i] + table[i][j] − sums_t′[j])    r_t′ = (r_t + c_t) K    r_t′ −= p_t′·r_t′
func (s Shape[F]) LogStar(d Direction, r, c, x, sums, p, table []F) {
	n := s.count(r, c, x, sums, p)
	s.needTable(table)
	t := d.first(n)
	if s.double() && n > 1 {
		at := func(x []F) unsafe.Pointer { return ptr(x[t*s.stride:]) }
		logStarAsm[F](s.set, at(r), at(c), at(x), at(sums), at(p), ptr(table), n-1, int(d)*s.pitch(), s.labels, s.pitch())
		return
	}
	for range n - 1 {
		xt, rt, ct := s.Row(x, t), s.Row(r, t), s.Row(c, t)
		t += int(d)
		next := s.Rows(r, t, t+1)
		for j, sum := range s.Rows(sums, t, t+1) {
			next[j] = 0
			for i, v := range xt {
				next[j] += exp(v+table[i*s.stride+j]-sum) * (rt[i] + ct[i])
			}
		}
		s.CentreWeights(next, s.Rows(p, t, t+1))
	}
}

// LogPairs adds to each dst[i][j], over the rows t,
//
//	exp(x_t[i] + table[i][j] − sums_t[j])·(y_t[i]·w_t[j] + z_t[j])
func (s Shape[F]) LogPairs(dst, x, y, sums, w, z, table []F) {
	n := s.count(x, y, sums, w, z)
	s.needTable(dst)
	s.needTable(table)
	if s.double() && n > 0 {
		logPairsAsm[F](s.set, ptr(dst), ptr(x), ptr(y), ptr(sums), ptr(w), ptr(z), ptr(table), n, s.labels, s.pitch())
		return
	}
	for t := range n {
		yt, st, wt, zt := s.Row(y, t), s.Row(sums, t), s.Row(w, t), s.Row(z, t)
		for i, v := range s.Row(x, t) {
			row := s.Row(dst, i)
			for j, move := range s.Row(table, i) {
				row[j] += exp(v+move-st[j]) * (yt[i]*wt[j] + zt[j])
			}
		}
	}
}

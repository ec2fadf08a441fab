package kernels

// ScratchRows is the number of rows of scratch that Alpha and Beta take.
const ScratchRows = 3

// times sets the padded row dst to x·table.
func (s Shape[F]) times(dst, x, table []F) {
	clear(dst)
	s.addRows(dst, x, 1, table, s.labels)
}

// Alpha runs the scaled forward recurrence over the rows after the first,
//
//	q = α_(t−1) M    scale_t = q·e_t    e_t /= scale_t    α_t = q*e_t
//
// and returns how many it did. It stops before a row where scale_t, or q at a
// label whose u is finite, is below floor.
func (s Shape[F]) Alpha(alpha, e, u, scale, table, scratch []F, floor F) int {
	n := s.count(alpha, e, u)
	s.needTable(table)
	need(n > 0 && len(scale) == n && len(scratch) == ScratchRows*s.stride)
	if s.set != Generic && n > 1 {
		return alphaAsm[F](s.set, ptr(alpha), ptr(e), ptr(u), ptr(scale), ptr(scratch), s.last(scratch), ptr(table),
			n-1, s.labels, s.pitch(), floor)
	}
	q := s.Rows(scratch, 0, 1)
	for t := 1; t < n; t++ {
		s.times(q, s.Row(alpha, t-1), table)
		for j, score := range s.Row(u, t) {
			if q[j] < floor && score > MinusInf[F]() {
				return t - 1
			}
		}
		at, et := s.Rows(alpha, t, t+1), s.Rows(e, t, t+1)
		sum := dot(q, et)
		if sum < floor {
			return t - 1
		}
		scale[t] = sum
		inverse := 1 / sum
		for j := range at {
			et[j] *= inverse
			at[j] = q[j] * et[j]
		}
	}
	return n - 1
}

// Beta runs β_(t−1) = M (e_t*β_t) back from the last row. into is M transposed.
func (s Shape[F]) Beta(beta, e, into, scratch []F) {
	n := s.count(beta, e)
	s.needTable(into)
	need(len(scratch) == ScratchRows*s.stride)
	if s.set != Generic && n > 1 {
		betaAsm[F](s.set, s.last(beta), s.last(e), ptr(scratch), ptr(into), n-1, s.labels, s.pitch())
		return
	}
	v := s.Rows(scratch, 0, 1)
	for t := n - 1; t > 0; t-- {
		s.Mul(v, s.Rows(e, t, t+1), s.Rows(beta, t, t+1))
		s.times(s.Rows(beta, t-1, t), v, into)
	}
}

// AlphaStar runs the scaled α*, here a, over the rows after the first:
//
//	a_t = (a_(t−1) M)*e_t + c_t*α_t    a_t −= α_t (a_t·β_t)
func (s Shape[F]) AlphaStar(a, alpha, beta, e, c, table []F) {
	n := s.count(a, alpha, beta, e, c)
	s.needTable(table)
	if s.double() && n > 1 {
		alphaStarAsm[F](s.set, ptr(a), ptr(alpha), ptr(beta), ptr(e), ptr(c), ptr(table), n-1, s.labels, s.pitch())
		return
	}
	for t := 1; t < n; t++ {
		row := func(x []F) []F { return s.Rows(x, t, t+1) }
		at := row(a)
		s.times(at, s.Row(a, t-1), table)
		s.Mul(at, at, row(e))
		s.MulAdd(at, row(c), row(alpha))
		addScaled(at, -dot(at, row(beta)), row(alpha))
	}
}

// BetaStar runs the scaled β*, here b, back from the last row, and leaves u in
// the rows after the first:
//
//	u_t = e_t*(b_t + c_t*β_t)    b_(t−1) = M u_t    b_(t−1) −= β_(t−1) (α_(t−1)·b_(t−1))
func (s Shape[F]) BetaStar(b, u, alpha, beta, e, c, into []F) {
	n := s.count(b, u, alpha, beta, e, c)
	s.needTable(into)
	if s.double() && n > 1 {
		betaStarAsm[F](s.set, s.last(b), s.last(u), s.last(alpha), s.last(beta), s.last(e), s.last(c), ptr(into),
			n-1, s.labels, s.pitch())
		return
	}
	for t := n - 1; t > 0; t-- {
		row := func(x []F) []F { return s.Rows(x, t, t+1) }
		ut, earlier := row(u), s.Rows(b, t-1, t)
		copy(ut, row(b))
		s.MulAdd(ut, row(c), row(beta))
		s.Mul(ut, ut, row(e))
		s.times(earlier, ut, into)
		addScaled(earlier, -dot(earlier, s.Rows(alpha, t-1, t)), s.Rows(beta, t-1, t))
	}
}

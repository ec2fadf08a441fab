package kernels

// Pad copies the rows of src, which start srcStride apart, into the padded
// rows of dst. It reports whether every element lies from lo to hi, which
// must include 0. A NaN doesn't.
func (s Shape[F]) Pad(dst, src []F, srcStride int, fill, lo, hi F) bool {
	n, done, ok := s.count(dst), 0, true
	need(srcStride >= 0)
	if s.set != Generic && len(src) >= s.stride {
		// The assembly reads whole vectors, so it leaves the rows at the very
		// end of src to the twin.
		done = n
		if (n-1)*srcStride+s.stride > len(src) {
			done = (len(src)-s.stride)/srcStride + 1
		}
	}
	if done > 0 {
		tail := s.labels - s.stride + s.lanes()
		ok = padAsm[F](s.set, ptr(dst), ptr(src), done, s.pitch(), srcStride*sizeOf[F](),
			F(tail), fill, lo, hi) == 0
	}
	for t := done; t < n; t++ {
		row := s.Rows(dst, t, t+1)
		for j, x := range src[t*srcStride:][:s.labels] {
			row[j] = x
			ok = ok && lo <= x && x <= hi
		}
		Fill(row[s.labels:], fill)
	}
	return ok
}

// Unpad copies the padded rows of src to dst, with nothing between them.
func (s Shape[F]) Unpad(dst, src []F) {
	n := s.count(src)
	need(len(dst) == n*s.labels)
	if s.stride == s.labels {
		copy(dst, src)
		return
	}
	for t := range n {
		copy(dst[t*s.labels:], s.Row(src, t))
	}
}

// Centre subtracts from each row of x its maximum, and stores that in top. A
// row of −Inf stays as it is.
func (s Shape[F]) Centre(x, top []F) {
	n := s.count(x)
	need(len(top) == n)
	if s.set != Generic && n > 0 {
		centreAsm[F](s.set, ptr(x), ptr(top), n, s.pitch())
		return
	}
	for t := range top {
		row := s.Row(x, t)
		top[t] = row[Argmax(row)]
		if top[t] > MinusInf[F]() {
			subtract(row, top[t])
		}
	}
}

// CentreWeights subtracts from each row of c its mean under that row of p,
// in the padding too.
func (s Shape[F]) CentreWeights(c, p []F) {
	n := s.count(c, p)
	if s.double() && n > 0 {
		centreWeightsAsm[F](s.set, ptr(c), ptr(p), n, s.pitch())
		return
	}
	for t := range n {
		subtract(s.Rows(c, t, t+1), dot(s.Row(c, t), s.Row(p, t)))
	}
}

// Add sets dst = x + y, on whole rows.
func (s Shape[F]) Add(dst, x, y []F) {
	if n := s.count(dst, x, y); s.set != Generic && n > 0 {
		addAsm[F](s.set, ptr(dst), ptr(x), ptr(y), n*s.pitch())
		return
	}
	for k := range dst {
		dst[k] = x[k] + y[k]
	}
}

// Mul sets dst = x*y, on whole rows.
func (s Shape[F]) Mul(dst, x, y []F) {
	if n := s.count(dst, x, y); s.set != Generic && n > 0 {
		mulAsm[F](s.set, ptr(dst), ptr(x), ptr(y), n*s.pitch())
		return
	}
	for k := range dst {
		dst[k] = x[k] * y[k]
	}
}

// MulAdd adds x*y to dst, on whole rows.
func (s Shape[F]) MulAdd(dst, x, y []F) {
	if n := s.count(dst, x, y); s.double() && n > 0 {
		mulAddAsm[F](s.set, ptr(dst), ptr(x), ptr(y), n*s.pitch())
		return
	}
	for k := range dst {
		dst[k] += x[k] * y[k]
	}
}

// Argmax returns the index of the first largest element of x.
func Argmax[F Float](x []F) int {
	best, top := 0, x[0]
	for k, v := range x {
		if v > top {
			best, top = k, v
		}
	}
	return best
}

func subtract[F Float](x []F, v F) {
	for k := range x {
		x[k] -= v
	}
}

func dot[F Float](x, y []F) (sum F) {
	y = y[:len(x)]
	for k, v := range x {
		sum += v * y[k]
	}
	return sum
}

// addScaled adds a·x to dst.
func addScaled[F Float](dst []F, a F, x []F) {
	x = x[:len(dst)]
	for k, v := range x {
		dst[k] += a * v
	}
}

// addRows adds Σ_k x[k·apart]·table[k] to dst, over so many rows. Four rows at a
// time is more than twice as fast as one.
func (s Shape[F]) addRows(dst, x []F, apart int, table []F, rows int) {
	k := 0
	for ; k+4 <= rows; k += 4 {
		row := table[k*s.stride:]
		addFour(dst, [4]F{x[k*apart], x[(k+1)*apart], x[(k+2)*apart], x[(k+3)*apart]}, row, row[s.stride:], row[2*s.stride:], row[3*s.stride:])
	}
	for ; k < rows; k++ {
		addScaled(dst, x[k*apart], table[k*s.stride:])
	}
}

func addFour[F Float](dst []F, by [4]F, w, x, y, z []F) {
	a, b, c, d := by[0], by[1], by[2], by[3]
	w, x, y, z = w[:len(dst)], x[:len(dst)], y[:len(dst)], z[:len(dst)]
	for k := range dst {
		dst[k] += (a*w[k] + b*x[k]) + (c*y[k] + d*z[k])
	}
}

package kernels

import "math"

// Exp sets dst = e^src, to within 3 ulp, for src of any length and up to 709, or
// 88 in float32. A result that would be denormal may be 0, and so is that of NaN.
func (s Shape[F]) Exp(dst, src []F) {
	need(len(dst) == len(src))
	if s.set != Generic {
		s.anyLength(dst, src, true)
		return
	}
	for k, x := range src {
		dst[k] = exp(x)
	}
}

// Log sets dst = log(src), to within 1 ulp, for src finite, not negative and of
// any length. In float64 it gives the same bits on every set and CPU, unlike math.Log.
func (s Shape[F]) Log(dst, src []F) {
	need(len(dst) == len(src))
	if s.set != Generic {
		s.anyLength(dst, src, false)
		return
	}
	for k, x := range src {
		dst[k] = F(log(float64(x)))
	}
}

// anyLength runs the assembly for exp or log in short calls, and on a copy of
// what is left after the last whole vector.
func (s Shape[F]) anyLength(dst, src []F, isExp bool) {
	const perCall = 1 << 14
	run := func(dst, src []F) {
		if isExp {
			expAsm[F](s.set, ptr(dst), ptr(src), len(dst)*sizeOf[F]())
		} else {
			logAsm[F](s.set, ptr(dst), ptr(src), len(dst)*sizeOf[F]())
		}
	}
	whole := len(src) &^ (s.lanes() - 1)
	for lo := 0; lo < whole; lo += perCall {
		hi := min(lo+perCall, whole)
		run(dst[lo:hi], src[lo:hi])
	}
	if whole < len(src) {
		var buffer [alignBytes / 4]F
		rest := buffer[:s.lanes()]
		copy(rest, src[whole:])
		run(rest, rest)
		copy(dst[whole:], rest)
	}
}

func exp[F Float](x F) F {
	if x > -708.5 {
		return F(math.Exp(float64(x)))
	}
	return 0
}

// log follows the generator's description step by step. The conversions stop
// the compiler from fusing multiplications.
func log(x float64) float64 {
	const (
		ln2Hi = 0x1.62e42feep-1
		ln2Lo = math.Ln2 - ln2Hi
	)
	if x == 0 {
		return math.Inf(-1)
	}
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = 2*m, exponent-1
	}
	f, k := m-1, float64(exponent)
	s := f / (f + 2)
	z, r := float64(s*s), 0.0
	for _, c := range [...]float64{2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3} {
		r = float64((r + c) * z)
	}
	return f - float64((f-r)*s) + float64(k*ln2Lo) + float64(k*ln2Hi)
}

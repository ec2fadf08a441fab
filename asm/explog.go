package main

import "math"

var expKernel = kernel{"exp", "(dst, src *F, pitch int)", func(a *assembler) {
	exp := a.exponential()
	a.eachBlock(a.target.expWidths, func(off reg, width int) {
		x := a.loadBlock(a.ptr("src", off), width)
		exp(x)
		a.storeBlock(a.ptr("dst", off), x)
	})
}}

var logKernel = kernel{"log", "(dst, src *F, pitch int)", func(a *assembler) {
	dst, src := a.ptr("dst"), a.ptr("src")
	a.eachVector(func(off reg) {
		x := a.load(src.at(off))
		a.log(x)
		a.Store(dst.at(off), x)
	})
}}

// exponential returns a function that replaces vectors by their exponentials,
// as e^x = 2^n·e^r with n = round(x/log 2) and r = x − n·log 2. The argument
// must not overflow. It is first raised to where 2^n is written as 0, which
// is therefore the result for −Inf and NaN too.
func (a *assembler) exponential() func(x []vec) {
	e := a.element
	// Adding round leaves n + bias in the lowest bits.
	round := a.hoist(a.number(math.Ldexp(1.5, e.mantissa) + float64(e.bias)))
	lowest, log2e := a.number(-float64(e.bias)*math.Ln2), a.number(math.Log2E)
	ln2Hi, ln2Lo := a.hoist(a.number(-e.ln2Hi)), a.hoist(a.number(-e.ln2Lo))
	series := []vector{a.hoist(a.number(1))} // 1/k!
	series = append(series, series[0])
	for k, factorial := 2, 2.0; k <= e.expDegree; k, factorial = k+1, factorial*float64(k+1) {
		series = append(series, a.hoist(a.number(1/factorial)))
	}
	return func(x []vec) {
		a.scope(func() {
			n, p := a.vecs(len(x)), a.vecs(len(x))
			each := func(step func(x, n, p vec)) {
				for k := range x {
					step(x[k], n[k], p[k])
				}
			}
			each(func(x, n, _ vec) {
				a.Op(opMax, x, x, lowest)
				a.Load(n, round)
				a.AddProduct(n, x, log2e)
			})
			each(func(_, n, p vec) { a.Op(opSub, p, n, round) })
			each(func(x, _, p vec) { a.AddProduct(x, p, ln2Hi) })
			each(func(x, _, p vec) { a.AddProduct(x, p, ln2Lo) })
			each(func(_, _, p vec) { a.Load(p, series[e.expDegree]) })
			var next []vec
			if a.target.loadStore {
				next = a.vecs(len(x))
			}
			for k := e.expDegree - 1; k >= 0; k-- {
				if next == nil {
					each(func(x, _, p vec) { a.Horner(p, x, series[k]) })
					continue
				}
				// Two registers take turns, which saves a move in each step.
				for i := range x {
					a.Load(next[i], series[k])
					a.AddProduct(next[i], p[i], x[i])
				}
				p, next = next, p
			}
			each(func(x, n, p vec) {
				a.Shift(n, n, e.mantissa)
				a.Op(opMul, x, p, n)
			})
		})
	}
}

// log replaces x, which is finite and not negative, by its logarithm. With
// x = 2^k·(1+f), 1+f within √2 of 1 and s = f/(2+f),
//
//	log x = k·log 2 + 2·atanh(s) = k·log 2 + f − s·(f − 2·(s²/3 + s⁴/5 + …)).
//
// No multiplication is fused, so that plain Go can give the same bits.
func (a *assembler) log(x vec) {
	e := a.element
	a.scope(func() {
		k, s, z, r, zero := a.vec(), a.vec(), a.vec(), a.vec(), a.vec()
		a.Op(opEqual, zero, x, a.number(0))
		// Scale a denormal up, and keep the exponent that this adds in r.
		a.Op(opLess, r, x, a.number(math.Ldexp(1, 1-e.bias)))
		a.Op(opAnd, s, r, a.number(math.Ldexp(1, e.mantissa)))
		a.Op(opMax, s, s, a.number(1))
		a.Op(opMul, x, x, s)
		a.Op(opAnd, r, r, a.number(float64(e.mantissa)))

		a.Op(opIntAdd, k, x, a.raw(e.bits(1)-e.bits(math.Sqrt2/2)))
		a.Shift(k, k, -e.mantissa)
		a.Shift(s, k, e.mantissa)
		a.Op(opIntSub, x, x, s)
		a.Op(opIntAdd, x, x, a.number(1))
		a.Op(opSub, x, x, a.number(1)) // f
		a.Op(opOr, k, k, a.number(math.Ldexp(1, e.mantissa)))
		a.Op(opSub, k, k, a.number(math.Ldexp(1, e.mantissa)+float64(e.bias)))
		a.Op(opSub, k, k, r)

		a.Op(opAdd, s, x, a.number(2))
		a.Op(opDiv, s, x, s)
		a.Op(opMul, z, s, s)
		a.Load(r, a.number(0))
		for n := e.logTerms; n > 0; n-- {
			a.Op(opAdd, r, r, a.number(2/float64(2*n+1)))
			a.Op(opMul, r, r, z)
		}
		a.Op(opSub, r, x, r)
		a.Op(opMul, r, r, s)
		a.Op(opSub, x, x, r)
		a.Op(opMul, r, k, a.number(e.ln2Lo))
		a.Op(opAdd, x, x, r)
		a.Op(opMul, r, k, a.number(e.ln2Hi))
		a.Op(opAdd, x, x, r)
		a.Op(opAnd, zero, zero, a.minusInf())
		a.Op(opAdd, x, x, zero)
	})
}

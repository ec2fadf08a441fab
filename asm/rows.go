package main

// padKernel copies rows into padded rows, and reports whether all of their
// elements lie from lo to hi. It reads whole vectors, of which the last in a
// row has tail real lanes.
var padKernel = kernel{"pad", "(dst, src *F, rows, pitch, srcPitch int, tail, fill, lo, hi F) int", func(a *assembler) {
	fill, lo, hi := a.load(a.param("fill")), a.load(a.param("lo")), a.load(a.param("hi"))
	inRow := a.load(lanesOf(a.target, a.element, func(k int) uint64 { return a.element.bits(float64(k)) }))
	a.Op(opLess, inRow, inRow, a.load(a.param("tail")))
	a.Op(opAndNot, fill, inRow, fill)
	x, above, below := a.vec(), a.vec(), a.vec()
	ok := a.load(a.raw(^uint64(0)))
	check := func() {
		a.Op(opLessEqual, above, lo, x)
		a.Op(opLessEqual, below, x, hi)
		a.Op(opAnd, above, above, below)
		a.Op(opAnd, ok, ok, above)
	}
	dst, src := a.ptr("dst"), a.ptr("src")
	last := a.reg(a.param("pitch"), imm(-a.target.bytes))
	a.repeat("rows", func() {
		partial := a.label("partial")
		a.JumpIf(last, ifEqual, imm(0), partial)
		a.count(imm(a.target.bytes), last, func(off reg) {
			a.Load(x, src.at(off))
			check()
			a.Store(dst.at(off), x)
		})
		a.Label(partial)
		a.Op(opAnd, x, inRow, src.at(last))
		check()
		a.Op(opOr, x, x, fill)
		a.Store(dst.at(last), x)
		a.advance(a.param("pitch"), dst)
		a.advance(a.param("srcPitch"), src)
	})
	bad := a.reg()
	a.Bits(opEqual, bad, ok, a.number(0))
	a.SetIntResult(*a.function.result, bad)
}}

// centreKernel subtracts from each row its maximum, which goes to top.
var centreKernel = kernel{"centre", "(x, top *F, rows, pitch int)", func(a *assembler) {
	x, top := a.ptr("x"), a.ptr("top")
	a.repeat("rows", func() {
		a.centre(x, top)
		a.advance(a.param("pitch"), x)
		a.advance(imm(a.element.size), top)
	})
}}

func (a *assembler) centre(x, top mem) {
	a.scope(func() {
		m := a.load(a.minusInf())
		a.eachVector(func(off reg) { a.Op(opMax, m, m, x.at(off)) })
		a.spread(opMax, m)
		a.StoreLane(top, m)
		a.Op(opMax, m, m, a.number(-a.element.largest)) // a row of −Inf stays so
		a.subtract(x, m)
	})
}

// subtract takes v from every vector of a row.
func (a *assembler) subtract(row mem, v vec) {
	a.eachVector(func(off reg) {
		x := a.load(row.at(off))
		a.Op(opSub, x, x, v)
		a.Store(row.at(off), x)
	})
}

// centreWeightsKernel is c −= p·c, for each row.
var centreWeightsKernel = kernel{"centreWeights", "(c, p *F, rows, pitch int)", func(a *assembler) {
	c, p := a.ptr("c"), a.ptr("p")
	a.repeat("rows", func() {
		a.subtractMean(c, p)
		a.advance(a.param("pitch"), c, p)
	})
}}

// subtractMean is x −= p·x.
func (a *assembler) subtractMean(x, p mem) {
	a.scope(func() {
		mean := a.load(a.number(0))
		a.eachVector(func(off reg) { a.AddProduct(mean, a.load(x.at(off)), p.at(off)) })
		a.spread(opAdd, mean)
		a.subtract(x, mean)
	})
}

// The elementwise kernels treat their operands as one row.
var (
	addKernel = elementwise("add", func(a *assembler, x vec, y, _ mem) { a.Op(opAdd, x, x, y) })
	mulKernel = elementwise("mul", func(a *assembler, x vec, y, _ mem) { a.Op(opMul, x, x, y) })
	// mulAddKernel is dst += x*y.
	mulAddKernel = elementwise("mulAdd", func(a *assembler, x vec, y, dst mem) { a.Horner(x, a.load(y), dst) })
)

func elementwise(name string, compute func(a *assembler, x vec, y, dst mem)) kernel {
	return kernel{name, "(dst, x, y *F, pitch int)", func(a *assembler) {
		dst, x, y := a.ptr("dst"), a.ptr("x"), a.ptr("y")
		a.eachVector(func(off reg) {
			v := a.load(x.at(off))
			compute(a, v, y.at(off), dst.at(off))
			a.Store(dst.at(off), v)
		})
	}}
}

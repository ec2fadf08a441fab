package main

// The recurrences of the scaled form. Their tables are exponentiated, and
// those that run backwards are transposed and given pointers to their last row.

// flip moves p to the other of the two rows of the argument ring.
func (a *assembler) flip(p mem) {
	a.scope(func() {
		other := a.reg(a.param("ring"), a.param("ring"), a.param("pitch"))
		a.Int(intSub, other, p.base)
		a.Int(intMove, p.base, other)
	})
}

func byTable(x mem) product {
	return product{semiring: sumProduct, x: x, table: "table", rows: "labels"}
}

// alphaKernel is
//
//	q = α_(t−1) M    s_t = q·e_t    e_t /= s_t    α_t = q*e_t
//
// for t from 1 to steps. It stops before a step where s_t, or q at a label
// whose u is finite, is below floor, and returns the number of steps done.
//
// The next product reads q*e from the ring and is divided by s afterwards,
// which takes the sum and the division off the path from step to step.
var alphaKernel = kernel{"alpha", "(alpha, e, u, scale, ring, inverse, table *F, steps, labels, pitch int, floor F) int", func(a *assembler) {
	stop := a.label("stop")
	done, row := a.reg(imm(0)), a.reg(imm(0))
	from, to := a.ptr("alpha"), a.ptr("ring")
	a.scope(func() { a.Store(a.ptr("inverse"), a.load(a.number(1))) })
	step := a.label("step")
	a.Label(step)
	a.Int(intAdd, row, a.param("pitch"))
	s, least := a.load(a.number(0)), a.load(a.number(1))
	a.multiply(byTable(from), func(off reg, q []vec) {
		inverse, excused := a.load(a.ptr("inverse")), a.vec()
		u := a.ptr("u", row, off)
		for k, v := range q {
			a.Op(opMul, v, v, inverse)
			// This is +Inf where u is −Inf, and not positive elsewhere.
			a.Load(excused, a.number(-a.element.largest))
			a.Op(opSub, excused, excused, a.nth(u, k))
			a.Op(opMax, excused, excused, v)
			a.Op(opMin, least, least, excused)
		}
		a.opBlock(opMul, q, a.ptr("e", row, off))
		a.storeBlock(mem{base: a.reg(to.base, off)}, q)
		a.fold(opAdd, q)
		a.Op(opAdd, s, s, q[0])
	})
	a.spread(opAdd, s)
	a.Op(opMin, least, least, s)
	a.scope(func() {
		low := a.reg()
		a.Bits(opLess, low, least, a.load(a.param("floor")))
		a.JumpIf(low, ifNotEqual, imm(0), stop)
		a.Int(intAdd, done, imm(1))
		a.StoreLane(a.indexed("scale", done, imm(a.element.size)), s)

		inverse := a.load(a.number(1))
		a.Op(opDiv, inverse, inverse, s)
		a.Store(a.ptr("inverse"), inverse)
		alpha, e := a.ptr("alpha", row), a.ptr("e", row)
		a.eachVector(func(off reg) {
			x := a.vec()
			a.Op(opMul, x, inverse, to.at(off))
			a.Store(alpha.at(off), x)
			a.Op(opMul, x, inverse, e.at(off))
			a.Store(e.at(off), x)
		})
	})
	a.Int(intMove, from.base, to.base)
	a.flip(to)
	a.JumpIf(done, ifLess, a.param("steps"), step)
	a.Label(stop)
	a.SetIntResult(*a.function.result, done)
}}

// betaKernel is β_(t−1) = M (e_t*β_t).
var betaKernel = kernel{"beta", "(beta, e, ring, table *F, steps, labels, pitch int)", func(a *assembler) {
	beta, e := a.ptr("beta"), a.ptr("e")
	from, to := a.ptr("ring"), a.ptr("ring", a.param("pitch"))
	a.eachVector(func(off reg) {
		v := a.load(beta.at(off))
		a.Op(opMul, v, v, e.at(off))
		a.Store(from.at(off), v)
	})
	a.repeat("steps", func() {
		a.Int(intSub, beta.base, a.param("pitch"))
		a.Int(intSub, e.base, a.param("pitch"))
		a.multiply(byTable(from), func(off reg, block []vec) {
			a.storeBlock(mem{base: a.reg(beta.base, off)}, block)
			a.opBlock(opMul, block, mem{base: a.reg(e.base, off)})
			a.storeBlock(mem{base: a.reg(to.base, off)}, block)
		})
		a.Int(intMove, from.base, to.base)
		a.flip(to)
	})
}}

// alphaStarKernel is, with a for α*,
//
//	a_t = (a_(t−1) M)*e_t + c_t*α_t    a_t −= α_t (a_t·β_t)
var alphaStarKernel = kernel{"alphaStar", "(star, alpha, beta, e, c, table *F, steps, labels, pitch int)", func(a *assembler) {
	row := a.reg(imm(0))
	a.repeat("steps", func() {
		from := a.ptr("star", row)
		a.Int(intAdd, row, a.param("pitch"))
		a.starStep(from, row, "alpha", "beta", func(off reg, block []vec) {
			a.opBlock(opMul, block, a.ptr("e", row, off))
			c, alpha, x := a.ptr("c", row, off), a.ptr("alpha", row, off), a.vec()
			for k, v := range block {
				a.Load(x, a.nth(c, k))
				a.AddProduct(v, x, a.nth(alpha, k))
			}
		})
	})
}}

// betaStarKernel is, with b for β*,
//
//	u_t = e_t*(b_t + c_t*β_t)    b_(t−1) = M u_t    b_(t−1) −= β_(t−1) (α_(t−1)·b_(t−1))
var betaStarKernel = kernel{"betaStar", "(star, u, alpha, beta, e, c, table *F, steps, labels, pitch int)", func(a *assembler) {
	row := a.reg(imm(0))
	a.repeat("steps", func() {
		u := a.ptr("u", row)
		a.scope(func() {
			star, c, beta, e := a.ptr("star", row), a.ptr("c", row), a.ptr("beta", row), a.ptr("e", row)
			a.eachVector(func(off reg) {
				x := a.load(star.at(off))
				a.AddProduct(x, a.load(c.at(off)), beta.at(off))
				a.Op(opMul, x, x, e.at(off))
				a.Store(u.at(off), x)
			})
		})
		a.Int(intSub, row, a.param("pitch"))
		a.starStep(u, row, "beta", "alpha", func(reg, []vec) {})
	})
}}

// starStep sets a row x of the argument star to from·table, as changed by
// adjust. It then subtracts own·(x·other), which is 0 but for rounding, so
// that errors don't add up along the sequence.
func (a *assembler) starStep(from mem, row reg, own, other string, adjust func(off reg, block []vec)) {
	dot := a.load(a.number(0))
	a.multiply(byTable(from), func(off reg, block []vec) {
		a.scope(func() { adjust(off, block) })
		a.storeBlock(a.ptr("star", row, off), block)
		a.opBlock(opMul, block, a.ptr(other, row, off))
		a.fold(opAdd, block)
		a.Op(opSub, dot, dot, block[0])
	})
	a.spread(opAdd, dot)
	star, along := a.ptr("star", row), a.ptr(own, row)
	a.eachVector(func(off reg) {
		x := a.load(star.at(off))
		a.AddProduct(x, dot, along.at(off))
		a.Store(star.at(off), x)
	})
}

package main

// The recurrences of the log form. The first two run in either direction:
// move is the bytes from one row to the next, and backwards the table is
// transposed. A row of sums holds logsumexp_i(x[i] + table[i][j]) over the
// row x before it, so K[i][j] = exp(x[i] + table[i][j] − sums[j]) is the
// probability of i given j. Where no i leads to j that is exp(NaN), or 0.

// eachTableRow runs body for each label i, with a block of x[i] + table[i].
func (a *assembler) eachTableRow(x mem, off reg, width int, body func(i reg, block []vec)) {
	a.scope(func() {
		table := a.ptr("table", off)
		a.eachLabel(func(i reg) {
			block := a.vecs(width)
			a.Load(block[0], splat(x.at(i)))
			for k := width - 1; k >= 0; k-- {
				a.Op(opAdd, block[k], block[0], a.nth(table, k))
			}
			body(i, block)
			a.advance(a.param("pitch"), table)
		})
	})
}

// filled takes registers and sets each to c.
func (a *assembler) filled(width int, c constant) []vec {
	block := make([]vec, width)
	for k := range block {
		block[k] = a.load(c)
	}
	return block
}

// logSweepKernel is log α or log β, without the position's own scores u:
//
//	x = sums_t + u_t, less its maximum top_t    sums_(t+1)[j] = logsumexp_i(x[i] + table[i][j])
var logSweepKernel = kernel{"logSweep", "(sums, u, top, x, table *F, steps, move, topMove, labels, pitch int)", func(a *assembler) {
	exp := a.exponential()
	sums, u, top, x := a.ptr("sums"), a.ptr("u"), a.ptr("top"), a.ptr("x")
	a.repeat("steps", func() {
		a.eachVector(func(off reg) {
			v := a.load(sums.at(off))
			a.Op(opAdd, v, v, u.at(off))
			a.Store(x.at(off), v)
		})
		a.centre(x, top)
		a.advance(a.param("move"), sums, u)
		a.advance(a.param("topMove"), top)
		a.eachBlock(a.target.expWidths, func(off reg, width int) {
			out := mem{base: a.reg(sums.base, off)}
			a.scope(func() {
				largest := a.filled(width, a.minusInf())
				a.eachTableRow(x, off, width, func(_ reg, block []vec) {
					for k, v := range block {
						a.Op(opMax, largest[k], largest[k], v)
					}
				})
				a.storeBlock(out, largest)
			})
			total := a.filled(width, a.number(0))
			a.eachTableRow(x, off, width, func(_ reg, block []vec) {
				a.opBlock(opSub, block, out)
				exp(block)
				for k, v := range block {
					a.Op(opAdd, total[k], total[k], v)
				}
			})
			for _, v := range total {
				a.log(v)
			}
			a.opBlock(opAdd, total, out)
			a.storeBlock(out, total)
		})
	})
}}

// logStarKernel is α*/α or β*/β, without the position's own weights c:
//
//	r_(t+1) = (r_t + c_t) K    r_(t+1) −= p_(t+1)·r_(t+1)
var logStarKernel = kernel{"logStar", "(r, c, x, sums, p, table *F, steps, move, labels, pitch int)", func(a *assembler) {
	exp := a.exponential()
	row := a.reg(imm(0))
	a.repeat("steps", func() {
		a.scope(func() {
			r, c, x := a.ptr("r", row), a.ptr("c", row), a.ptr("x", row)
			a.Int(intAdd, row, a.param("move"))
			a.eachBlock(a.target.expWidths, func(off reg, width int) {
				mean, sums := a.filled(width, a.number(0)), a.ptr("sums", row, off)
				a.eachTableRow(x, off, width, func(i reg, block []vec) {
					a.opBlock(opSub, block, sums)
					exp(block)
					y := a.load(splat(r.at(i)))
					a.Op(opAdd, y, y, a.load(splat(c.at(i))))
					for k, v := range block {
						a.AddProduct(mean[k], v, y)
					}
				})
				a.storeBlock(a.ptr("r", row, off), mean)
			})
		})
		a.subtractMean(a.ptr("r", row), a.ptr("p", row))
	})
}}

// logPairsKernel is dst[i][j] += Σ_t K_t[i][j]·(y_t[i]·w_t[j] + z_t[j]), where
// K_t comes from x_t and sums_t.
var logPairsKernel = kernel{"logPairs", "(dst, x, y, sums, w, z, table *F, rows, labels, pitch int)", func(a *assembler) {
	exp := a.exponential()
	row := a.reg(imm(0))
	a.repeat("rows", func() {
		x, y := a.ptr("x", row), a.ptr("y", row)
		a.eachBlock(a.target.expWidths, func(off reg, width int) {
			dst, sums := a.ptr("dst", off), a.ptr("sums", row, off)
			w, z := a.ptr("w", row, off), a.ptr("z", row, off)
			a.eachTableRow(x, off, width, func(i reg, block []vec) {
				a.opBlock(opSub, block, sums)
				exp(block)
				yi, factor := a.load(splat(y.at(i))), a.vec()
				for k, v := range block {
					a.Load(factor, a.nth(z, k))
					a.AddProduct(factor, yi, a.nth(w, k))
					a.Horner(v, factor, a.nth(dst, k))
				}
				a.storeBlock(dst, block)
				a.advance(a.param("pitch"), dst)
			})
		})
		a.Int(intAdd, row, a.param("pitch"))
	})
}}

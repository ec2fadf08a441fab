package main

import "math/bits"

// maxPlusKernel is δ_t[j] += max_i(δ_(t−1)[i] + table[i][j]), for t from 1 to
// steps.
var maxPlusKernel = kernel{"maxPlus", "(delta, table *F, steps, labels, pitch int)", func(a *assembler) {
	delta := a.ptr("delta")
	a.repeat("steps", func() {
		a.multiply(product{semiring: maxPlus, x: delta, table: "table", rows: "labels"}, func(off reg, best []vec) {
			next := a.ptr("pitch", delta.base, off)
			a.opBlock(opAdd, best, next)
			a.storeBlock(next, best)
		})
		a.advance(a.param("pitch"), delta)
	})
}}

// backtraceKernel is path[t−1] = argmax_i(δ_(t−1)[i] + into[path[t]][i]), with
// ties to the lowest i. Each step waits on the last, so it follows several
// runs of positions in turn: run r goes back so many steps, to t = r·apart.
var backtraceKernel = kernel{"backtrace", "(path *int, delta, into *F, steps, runs, apart, pitch int)", func(a *assembler) {
	const intSize = 8
	a.count(imm(1), a.param("steps"), func(step reg) {
		t := a.reg(a.param("steps"), imm(-1))
		a.Int(intSub, t, step)
		a.repeat("runs", func() {
			path, column := a.indexed("path", t, imm(intSize)), mem{base: a.reg()}
			a.LoadInt(column.base, mem{base: path.base, disp: intSize})
			a.Int(intMul, column.base, a.param("pitch"))
			a.Int(intAdd, column.base, a.param("into"))
			delta := a.indexed("delta", t, a.param("pitch"))
			a.StoreInt(path, a.argmaxOfSum(delta, column))
			a.Int(intAdd, t, a.param("apart"))
		})
	})
}}

// argmaxOfSum returns the first index at which x + y is largest, or 0 if a NaN
// leaves none.
func (a *assembler) argmaxOfSum(x, y mem) reg {
	index, top, found := a.reg(), a.load(a.minusInf()), a.label("found")
	sums := func(off reg, width int) []vec {
		block := a.loadBlock(mem{base: a.reg(x.base, off)}, width)
		a.opBlock(opAdd, block, mem{base: a.reg(y.base, off)})
		return block
	}
	// A block's matches must fit in one integer.
	widths := a.target.widths
	for widths[0]*a.lanes() > 64 {
		widths = widths[1:]
	}
	a.eachBlock(widths, func(off reg, width int) {
		block := sums(off, width)
		a.fold(opMax, block)
		a.Op(opMax, top, top, block[0])
	})
	a.spread(opMax, top)
	a.eachBlock(widths, func(off reg, width int) {
		block := sums(off, width)
		matches, none := a.reg(), a.label("none")
		a.Bits(opEqual, index, block[0], top)
		for k := 1; k < width; k++ {
			a.Bits(opEqual, matches, block[k], top)
			a.Int(intShiftLeft, matches, imm(k*a.lanes()))
			a.Int(intOr, index, matches)
		}
		a.JumpIf(index, ifEqual, imm(0), none)
		a.Int(intLowestBit, index, index)
		a.Int(intShiftRight, off, imm(bits.TrailingZeros(uint(a.element.size))))
		a.Int(intAdd, index, off)
		a.Jump(found)
		a.Label(none)
	})
	a.Label(found)
	return index
}

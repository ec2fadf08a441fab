package main

import "math"

// A semiring says what the sums and products of a vector-matrix product are.
type semiring struct {
	zero float64
	sum  vecOp
	// accumulate adds x times y to acc, and may overwrite spare.
	accumulate func(a *assembler, acc, x, spare vec, y vector)
}

var (
	maxPlus = semiring{math.Inf(-1), opMax, func(a *assembler, acc, x, spare vec, y vector) {
		a.Op(opAdd, spare, x, y)
		a.Op(opMax, acc, acc, spare)
	}}
	sumProduct = semiring{0, opAdd, func(a *assembler, acc, x, _ vec, y vector) {
		a.AddProduct(acc, x, y)
	}}
)

// A product is Σ_i x[i]·table[i], over the rows of a table.
type product struct {
	semiring
	x     mem
	apart integer // the bytes from x[i] to x[i+1]; nil if they are neighbours
	table string  // the argument that points at the table
	rows  string  // the argument that counts its rows
}

// multiply computes p a block at a time, and hands each block to finish with
// its offset in the row.
func (a *assembler) multiply(p product, finish func(off reg, block []vec)) {
	a.eachBlock(a.target.widths, func(off reg, width int) {
		// A narrow block alone would wait on its own results, so alternate
		// rows go to separate accumulators.
		ways := 1
		for ways < 4 && 2*ways*width <= min(16, a.target.widths[0]) {
			ways *= 2
		}
		acc := a.vecs(ways * width)
		a.Load(acc[0], a.number(p.zero))
		for _, v := range acc[1:] {
			a.Load(v, acc[0])
		}
		a.scope(func() { a.accumulateRows(p, off, acc, width) })
		for n := len(acc) / 2; n >= width; n /= 2 {
			for k := range n {
				a.Op(p.sum, acc[k], acc[k], acc[n+k])
			}
		}
		finish(off, acc[:width])
	})
}

func (a *assembler) accumulateRows(p product, off reg, acc []vec, width int) {
	x, table := mem{base: a.reg(p.x.base)}, a.ptr(p.table, off)
	left, pitch := a.reg(a.param(p.rows)), a.reg(a.param("pitch"))
	xi, spare := a.vec(), a.vec()
	// loop takes rows, so many at a time, while that many are left.
	loop := func(ways int, mayBeShort bool) {
		top, done := a.label("rows"), a.label("rowsDone")
		if mayBeShort {
			a.JumpIf(left, ifLess, imm(ways), done)
		}
		a.Label(top)
		for way := range ways {
			if p.apart == nil {
				a.Load(xi, splat{base: x.base, disp: way * a.element.size})
			} else {
				a.Load(xi, splat(x))
				a.advance(p.apart, x)
			}
			for k := range width {
				p.accumulate(a, acc[way*width+k], xi, spare, a.nth(table, k))
			}
			a.advance(pitch, table)
		}
		if p.apart == nil {
			a.advance(imm(ways*a.element.size), x)
		}
		a.Int(intSub, left, imm(ways))
		a.JumpIf(left, ifNotLess, imm(ways), top)
		a.Label(done)
	}
	ways := len(acc) / width
	if ways > 1 {
		loop(ways, true)
	}
	loop(1, ways > 1)
}

// storeBlock stores consecutive vectors.
func (a *assembler) storeBlock(dst mem, block []vec) {
	for k, v := range block {
		a.Store(a.nth(dst, k), v)
	}
}

// opBlock combines each vector of a block with its counterpart in memory.
func (a *assembler) opBlock(op vecOp, block []vec, src mem) {
	for k, v := range block {
		a.Op(op, v, v, a.nth(src, k))
	}
}

// loadBlock takes registers and fills them with consecutive vectors.
func (a *assembler) loadBlock(src mem, width int) []vec {
	block := make([]vec, width)
	for k := range block {
		block[k] = a.load(a.nth(src, k))
	}
	return block
}

package main

// matMulKernel is dst[i] += Σ_k x[i][k]·y[k], for count rows i. The elements
// of x are next bytes apart in i and apart bytes in k, so x may be transposed:
// that gives the sums over pairs of labels, Σ_t x_t⊗y_t.
var matMulKernel = kernel{"matMul", "(dst, x, y *F, count, rows, next, apart, pitch int)", func(a *assembler) {
	dst, x, apart := a.ptr("dst"), a.ptr("x"), a.reg(a.param("apart"))
	a.repeat("count", func() {
		a.multiply(product{semiring: sumProduct, x: x, apart: apart, table: "y", rows: "rows"}, func(off reg, block []vec) {
			sums := mem{base: a.reg(dst.base, off)}
			a.opBlock(opAdd, block, sums)
			a.storeBlock(sums, block)
		})
		a.advance(a.param("pitch"), dst)
		a.advance(a.param("next"), x)
	})
}}

// Row t of dense has the list of entries from ends[t] up to ends[t+1]. An
// entry is a row of the table, and a value; values are valueStep bytes apart,
// which is 0 if they are all the same.
const listSignature = "(dense, table *F, ends, index *uint32, values *F, rows, valueStep, pitch int)"

// gatherKernel is dense_t += Σ value·table[index].
var gatherKernel = kernel{"gather", listSignature, func(a *assembler) {
	a.eachEntry(true, func(block []vec, value vec, row mem) {
		for k, v := range block {
			a.AddProduct(v, value, a.nth(row, k))
		}
	})
}}

// scatterKernel is table[index] += value·dense_t.
var scatterKernel = kernel{"scatter", listSignature, func(a *assembler) {
	a.eachEntry(false, func(block []vec, value vec, row mem) {
		sum := a.vec()
		for k, v := range block {
			a.Load(sum, a.nth(row, k))
			a.AddProduct(sum, value, v)
			a.Store(a.nth(row, k), sum)
		}
	})
}}

// eachEntry holds a block of each dense row in registers while body sees the
// entries of its list.
func (a *assembler) eachEntry(store bool, body func(block []vec, value vec, row mem)) {
	const indexSize = 4
	dense, ends := a.ptr("dense"), a.ptr("ends")
	a.repeat("rows", func() {
		first, end, empty := a.reg(), a.reg(), a.label("empty")
		a.LoadUint32(first, ends)
		a.advance(imm(indexSize), ends)
		a.LoadUint32(end, ends)
		a.JumpIf(first, ifEqual, end, empty)
		a.Int(intMul, end, imm(indexSize))
		a.Int(intAdd, end, a.param("index"))
		a.eachBlock(a.target.widths, func(off reg, width int) {
			own, table := mem{base: a.reg(dense.base, off)}, a.ptr("table", off)
			block := a.loadBlock(own, width)
			index, value := a.indexed("index", first, imm(indexSize)), a.indexed("values", first, a.param("valueStep"))
			row, next := a.reg(), a.label("entry")
			a.Label(next)
			a.LoadUint32(row, index)
			a.Int(intMul, row, a.param("pitch"))
			a.Int(intAdd, row, table.base)
			body(block, a.load(splat(value)), mem{base: row})
			a.advance(imm(indexSize), index)
			a.advance(a.param("valueStep"), value)
			a.JumpIf(index.base, ifLess, end, next)
			if store {
				a.storeBlock(own, block)
			}
		})
		a.Label(empty)
		a.advance(a.param("pitch"), dense)
	})
}

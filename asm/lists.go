package main

// listSignature is that of the kernels on a sparse matrix, stored as a list of
// entries for each row of dense. Row t has the entries k from ends[t] up to
// ends[t+1]. Entry k names the row index[k] of table, and has the value values[k].
// The items of index are indexStep bytes apart. Those of values are valueStep bytes
// apart, which is 0 if they are all the same.
const listSignature = "(dense, table *F, ends, index *uint32, values *F, rows, indexStep, valueStep, pitch int)"

// gatherKernel is Shape.Gather and Shape.GatherTerms. For each entry k of row t,
// it adds values[k]·table[index[k]] to dense[t].
var gatherKernel = kernel{
	name:      "gather",
	signature: listSignature,
	elements:  allElements,
	body:      gatherBody,
}

func gatherBody(a *assembler) {
	a.eachList(a.target.productWidths, func(l list, dense mem, off reg, width int) {
		table := a.ptr("table", off)
		block := a.loadBlock(dense, width)
		a.eachEntry(l, table, func(value vec, tableRow mem) {
			for k, v := range block {
				a.emit.AddProduct(v, value, a.nth(tableRow, k))
			}
		})
		a.storeBlock(dense, block)
	})
}

// gatherLayersKernel is Shape.GatherLayers. A term takes two elements: the first starts with
// the row's number, as a uint32, and the second is the factor. One layer of the terms takes
// layerBytes, and all of them allBytes.
var gatherLayersKernel = kernel{
	name:      "gatherLayers",
	signature: "(dense, table, terms *F, rows, layerBytes, allBytes, pitch int)",
	elements:  allElements,
	body:      gatherLayersBody,
}

func gatherLayersBody(a *assembler) {
	dense := a.ptr("dense")
	firstTerm := a.ptr("terms")
	pitch := a.newReg(a.param("pitch"))
	a.repeat("rows", func() {
		a.eachBlock([]int{6, 4, 3, 2, 1}, func(off reg, width int) {
			dst := a.ptrPast(dense, off)
			table := a.ptr("table", off)
			block := a.loadBlock(dst, width)
			a.loop(a.param("layerBytes"), a.param("allBytes"), func(layer reg) {
				term := firstTerm.at(layer)
				row := mem{base: a.newReg()}
				a.emit.LoadUint32(row.base, term)
				a.emit.Int(intMul, row.base, pitch)
				a.emit.Int(intAdd, row.base, table.base)
				term.disp = a.element.size
				factor := a.load(splat(term))
				for k, v := range block {
					a.emit.AddProduct(v, factor, a.nth(row, k))
				}
			})
			a.storeBlock(dst, block)
		})
		a.advance(pitch, dense)
		a.advance(imm(2*a.element.size), firstTerm)
	})
}

// gatherShrunkKernel is Shape.GatherShrunk. It is gatherKernel for the table whose
// cells are rate·(x − clamp(x, lo, hi)), with x from table and the rate from rates.
var gatherShrunkKernel = kernel{
	name: "gatherShrunk",
	signature: "(dense, table, rates *F, ends, index *uint32, values *F, " +
		"rows, indexStep, valueStep, pitch int, lo, hi F)",
	elements: float64Only,
	body:     gatherShrunkBody,
}

func gatherShrunkBody(a *assembler) {
	lo := a.load(a.param("lo"))
	hi := a.load(a.param("hi"))
	a.eachList([]int{8, 6, 5, 4, 3, 2, 1}, func(l list, dense mem, off reg, width int) {
		table := a.ptr("table", off)
		block := a.loadBlock(dense, width)
		a.eachEntry(l, table, func(value vec, tableRow mem) {
			rateRow := a.ptrPast(tableRow, a.param("rates"))
			a.emit.Int(intSub, rateRow.base, a.param("table"))
			x := a.newVec()
			clamped := a.newVec()
			for k, v := range block {
				a.emit.Load(x, a.nth(tableRow, k))
				a.emit.Op(opMax, clamped, x, lo)
				a.emit.Op(opMin, clamped, clamped, hi)
				a.emit.Op(opSub, x, x, clamped)
				a.emit.Op(opMul, x, x, a.nth(rateRow, k))
				a.emit.AddProduct(v, value, x)
			}
		})
		a.storeBlock(dense, block)
	})
}

// scatterKernel is Shape.Scatter. For each entry k of row t, it adds
// values[k]·dense[t] to table[index[k]].
var scatterKernel = kernel{
	name:      "scatter",
	signature: listSignature,
	elements:  float64Only,
	body:      scatterBody,
}

func scatterBody(a *assembler) {
	a.eachList(a.target.productWidths, func(l list, dense mem, off reg, width int) {
		table := a.ptr("table", off)
		block := a.loadBlock(dense, width)
		a.eachEntry(l, table, func(value vec, tableRow mem) {
			sum := a.newVec()
			for k, v := range block {
				a.emit.Load(sum, a.nth(tableRow, k))
				a.emit.AddProduct(sum, value, v)
				a.emit.Store(a.nth(tableRow, k), sum)
			}
		})
	})
}

// uint32Bytes is the size of an item of ends.
const uint32Bytes = imm(4)

// A list locates the entries of one row, of which there is at least one.
type list struct {
	first    reg // the number of the first entry
	indexEnd reg // the address in index just past the last entry
}

// eachList emits a loop over the rows that have entries, and over the blocks of
// each. body gets the row's list, and the address, offset and width of a block of dense.
func (a *assembler) eachList(widths []int, body func(l list, dense mem, off reg, width int)) {
	dense := a.ptr("dense")
	ends := a.ptr("ends")
	a.repeat("rows", func() {
		first := a.newReg()
		end := a.newReg()
		empty := a.newLabel("empty")
		a.emit.LoadUint32(first, ends)
		a.advance(uint32Bytes, ends)
		a.emit.LoadUint32(end, ends)
		a.emit.JumpIf(first, ifEqual, end, empty)

		a.emit.Int(intMul, end, a.param("indexStep"))
		a.emit.Int(intAdd, end, a.param("index"))
		l := list{first: first, indexEnd: end}
		a.eachBlock(widths, func(off reg, width int) {
			body(l, a.ptrPast(dense, off), off, width)
		})

		a.emit.Label(empty)
		a.advance(a.param("pitch"), dense)
	})
}

// eachEntry emits a loop over the entries of l. table points into the table's
// first row, and body gets the same place in the row that the entry names.
func (a *assembler) eachEntry(l list, table mem, body func(value vec, tableRow mem)) {
	a.scope(func() {
		index := a.ptrToItem("index", l.first, a.param("indexStep"))
		values := a.ptrToItem("values", l.first, a.param("valueStep"))
		tableRow := a.newReg()
		top := a.newLabel("entry")

		a.emit.Label(top)
		a.emit.LoadUint32(tableRow, index)
		a.emit.Int(intMul, tableRow, a.param("pitch"))
		a.emit.Int(intAdd, tableRow, table.base)
		value := a.load(splat(values))
		body(value, mem{base: tableRow})

		a.advance(a.param("indexStep"), index)
		a.advance(a.param("valueStep"), values)
		a.emit.JumpIf(index.base, ifLess, l.indexEnd, top)
	})
}

// prefetchKernel serves Prefetch. Each of count items of index, which are indexStep bytes
// apart, names a row of table. The row's first byte is prefetched, and so is the byte last.
var prefetchKernel = kernel{
	name:      "prefetch",
	signature: "(table *F, index *uint32, count, indexStep, pitch, last int)",
	elements:  float64Only,
	isNarrow:  true,
	body:      prefetchBody,
}

func prefetchBody(a *assembler) {
	index := a.ptr("index")
	table := a.newReg(a.param("table"))
	indexStep := a.newReg(a.param("indexStep"))
	pitch := a.newReg(a.param("pitch"))
	last := a.newReg(a.param("last"))
	a.repeat("count", func() {
		row := mem{base: a.newReg()}
		a.emit.LoadUint32(row.base, index)
		a.emit.Int(intMul, row.base, pitch)
		a.emit.Int(intAdd, row.base, table)
		a.emit.Prefetch(row)
		a.emit.Prefetch(row.at(last))
		a.advance(indexStep, index)
	})
}

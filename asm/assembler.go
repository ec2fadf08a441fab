package main

import (
	"fmt"
	"math"
)

// An assembler is what a kernel is described against: a backend, with
// registers handed out like a stack, and loops.
type assembler struct {
	backend
	target   target
	element  element
	function *function

	usedRegs, usedVecs, labels int
}

func (a *assembler) lanes() int { return a.target.bytes / a.element.size }

// param returns the named argument.
func (a *assembler) param(name string) param {
	for _, p := range a.function.params {
		if p.name == name {
			return p
		}
	}
	panic(a.function.name + " has no parameter " + name)
}

// scope runs body, and frees the registers that it took.
func (a *assembler) scope(body func()) {
	regs, vecs := a.usedRegs, a.usedVecs
	body()
	a.usedRegs, a.usedVecs = regs, vecs
}

// reg takes an integer register and sets it to the sum of terms, if any.
func (a *assembler) reg(terms ...integer) reg {
	if a.usedRegs == a.target.regs {
		panic(a.function.name + " needs too many integer registers")
	}
	r := reg(a.usedRegs)
	a.usedRegs++
	op := intMove
	for _, term := range terms {
		a.Int(op, r, term)
		op = intAdd
	}
	return r
}

// vec takes a vector register.
func (a *assembler) vec() vec {
	if a.usedVecs == a.target.vectors {
		panic(a.function.name + " needs too many vector registers")
	}
	a.usedVecs++
	return vec(a.usedVecs - 1)
}

func (a *assembler) vecs(n int) []vec {
	v := make([]vec, n)
	for k := range v {
		v[k] = a.vec()
	}
	return v
}

// load takes a vector register and fills it.
func (a *assembler) load(src vector) vec {
	v := a.vec()
	a.Load(v, src)
	return v
}

// raw returns the constant with the given representation in every lane.
func (a *assembler) raw(bits uint64) constant {
	return lanesOf(a.target, a.element, func(int) uint64 { return bits })
}

// number returns the constant with x in every lane.
func (a *assembler) number(x float64) constant { return a.raw(a.element.bits(x)) }

func (a *assembler) minusInf() constant { return a.number(math.Inf(-1)) }

// hoist keeps c in a register on targets that have registers to spare, and
// would not have to copy it for each use.
func (a *assembler) hoist(c constant) vector {
	if a.target.vectors <= 16 || a.target.loadStore {
		return c
	}
	return a.load(c)
}

// ptr takes a register that points at the named argument plus offsets.
func (a *assembler) ptr(name string, offsets ...integer) mem {
	return mem{base: a.reg(append([]integer{a.param(name)}, offsets...)...)}
}

// indexed takes a register that points at the i-th item of the named argument.
func (a *assembler) indexed(name string, i reg, size integer) mem {
	p := a.reg(i)
	a.Int(intMul, p, size)
	a.Int(intAdd, p, a.param(name))
	return mem{base: p}
}

// at returns m moved by the bytes in index.
func (m mem) at(index reg) mem {
	m.index = &index
	return m
}

// nth returns the k-th vector from m.
func (a *assembler) nth(m mem, k int) mem {
	m.disp += k * a.target.bytes
	return m
}

// advance moves each pointer by the same number of bytes.
func (a *assembler) advance(bytes integer, pointers ...mem) {
	for _, m := range pointers {
		a.Int(intAdd, m.base, bytes)
	}
}

func (a *assembler) label(name string) label {
	a.labels++
	return label(fmt.Sprint(name, a.labels))
}

// count runs body for i = 0, step, … while i < end, and at least once.
func (a *assembler) count(step, end integer, body func(i reg)) {
	a.scope(func() {
		i, top := a.reg(imm(0)), a.label("loop")
		a.Label(top)
		a.scope(func() { body(i) })
		a.Int(intAdd, i, step)
		a.JumpIf(i, ifLess, end, top)
	})
}

// repeat runs body as many times as the named argument says.
func (a *assembler) repeat(name string, body func()) {
	a.count(imm(1), a.param(name), func(reg) { body() })
}

// eachVector runs body with the offset of each vector of a row.
func (a *assembler) eachVector(body func(off reg)) {
	a.count(imm(a.target.bytes), a.param("pitch"), body)
}

// eachLabel runs body with the offset of each real element of a row.
func (a *assembler) eachLabel(body func(off reg)) {
	a.scope(func() {
		end := a.reg(a.param("labels"))
		a.Int(intMul, end, imm(a.element.size))
		a.count(imm(a.element.size), end, body)
	})
}

// eachBlock covers a row with blocks of vectors, taking each time the widest
// that fits. The widths fall, and end in 1. The branches repeat from row to
// row, so they are predicted.
func (a *assembler) eachBlock(widths []int, body func(off reg, width int)) {
	a.scope(func() {
		off, choose, done := a.reg(imm(0)), a.label("choose"), a.label("covered")
		blocks := make([]label, len(widths))
		a.Label(choose)
		a.scope(func() {
			left := a.reg(a.param("pitch"))
			a.Int(intSub, left, off)
			for k, w := range widths[:len(widths)-1] {
				blocks[k] = a.label(fmt.Sprintf("width%d_", w))
				a.JumpIf(left, ifNotLess, imm(w*a.target.bytes), blocks[k])
			}
		})
		for k := len(widths) - 1; k >= 0; k-- {
			if blocks[k] != "" {
				a.Label(blocks[k])
			}
			a.scope(func() { body(off, widths[k]) })
			a.Int(intAdd, off, imm(widths[k]*a.target.bytes))
			a.JumpIf(off, ifLess, a.param("pitch"), choose)
			if k > 0 {
				a.Jump(done)
			}
		}
		a.Label(done)
	})
}

// fold combines vs into vs[0], the second half into the first each time.
func (a *assembler) fold(op vecOp, vs []vec) {
	for n := len(vs); n > 1; n = (n + 1) / 2 {
		for k := range n / 2 {
			a.Op(op, vs[k], vs[k], vs[k+(n+1)/2])
		}
	}
}

// spread combines the lanes of v, halves first like fold, and leaves the
// result in every lane.
func (a *assembler) spread(op vecOp, v vec) {
	a.scope(func() {
		other := a.vec()
		for bytes := a.target.bytes / 2; bytes >= a.element.size; bytes /= 2 {
			a.Swap(other, v, bytes)
			a.Op(op, v, v, other)
		}
	})
}

// choose sets dst to yes in the lanes of mask, and to no in the others.
func (a *assembler) choose(dst, mask vec, yes, no vector) {
	a.scope(func() {
		rest := a.vec()
		a.Op(opAndNot, rest, mask, no)
		a.Op(opAnd, dst, mask, yes)
		a.Op(opOr, dst, dst, rest)
	})
}

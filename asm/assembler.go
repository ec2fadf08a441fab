package main

import (
	"fmt"
	"math"
)

// An assembler is what a kernel is described against. Single instructions go
// straight to the back end, as in a.emit.Op. The assembler's own methods hand
// out registers and emit the sequences that several kernels share.
//
// Registers are handed out like a stack. A register that a method "takes" stays
// in use until the enclosing scope, or the body of the enclosing loop, ends.
type assembler struct {
	emit     backend
	target   target
	element  element
	function *function

	usedRegs   int
	usedVecs   int
	usedLabels int
}

// lanes returns the number of elements in a vector.
func (a *assembler) lanes() int { return a.target.lanes(a.element) }

// param returns the named argument.
func (a *assembler) param(name string) param {
	for _, p := range a.function.params {
		if p.name == name {
			return p
		}
	}
	panic(a.function.name + " has no parameter " + name)
}

// result returns the kernel's result.
func (a *assembler) result() param { return *a.function.result }

// newLabel returns a label that starts with name, and is unique in the function.
func (a *assembler) newLabel(name string) label {
	a.usedLabels++
	return label(fmt.Sprint(name, a.usedLabels))
}

// scope runs body, and frees the registers that body took.
func (a *assembler) scope(body func()) {
	regs := a.usedRegs
	vecs := a.usedVecs
	body()
	a.usedRegs = regs
	a.usedVecs = vecs
}

// newReg takes an integer register and sets it to the sum of terms, if there are any.
func (a *assembler) newReg(terms ...integer) reg {
	if a.usedRegs == a.target.integerRegisters {
		panic(a.function.name + " needs too many integer registers")
	}
	r := reg(a.usedRegs)
	a.usedRegs++

	op := intMove
	for _, term := range terms {
		a.emit.Int(op, r, term)
		op = intAdd
	}
	return r
}

// newVec takes a vector register.
func (a *assembler) newVec() vec {
	if a.usedVecs == a.target.vectorRegisters {
		panic(a.function.name + " needs too many vector registers")
	}
	v := vec(a.usedVecs)
	a.usedVecs++
	return v
}

// load takes a vector register and fills it from src.
func (a *assembler) load(src vector) vec {
	v := a.newVec()
	a.emit.Load(v, src)
	return v
}

// raw returns the constant with the given representation in every lane.
func (a *assembler) raw(bits uint64) constant {
	return newConstant(a.target, a.element, func(int) uint64 { return bits })
}

// number returns the constant with x in every lane.
func (a *assembler) number(x float64) constant { return a.raw(a.element.bits(x)) }

// minusInf returns the constant with −Inf in every lane.
func (a *assembler) minusInf() constant { return a.number(math.Inf(-1)) }

// hoist returns an operand with x in every lane, for use inside a loop. That is
// a register if the target has registers to spare, and a constant otherwise. A
// load-store target would gain nothing from a register, because its fused
// multiply-add would need a copy of it for each use.
func (a *assembler) hoist(x float64) vector {
	const fewRegisters = 16
	if a.target.vectorRegisters <= fewRegisters || a.target.loadStore {
		return a.number(x)
	}
	return a.load(a.number(x))
}

// ptr takes a register and points it at the named argument, plus offsets in bytes.
func (a *assembler) ptr(name string, offsets ...integer) mem {
	terms := append([]integer{a.param(name)}, offsets...)
	return mem{base: a.newReg(terms...)}
}

// ptrPast takes a register and points it off bytes past p, which is a bare pointer.
func (a *assembler) ptrPast(p mem, off integer) mem {
	return mem{base: a.newReg(p.base, off)}
}

// ptrToItem takes a register and points it at item i of the named argument,
// whose items are size bytes long.
func (a *assembler) ptrToItem(name string, i reg, size integer) mem {
	p := a.newReg(i)
	a.emit.Int(intMul, p, size)
	a.emit.Int(intAdd, p, a.param(name))
	return mem{base: p}
}

// slicePointers takes count registers. The named argument points at an array of Go slices,
// and they get the addresses of the slices' elements, from the slice first on.
func (a *assembler) slicePointers(name string, first, count int) []mem {
	const sliceBytes = 3 * wordBytes // A slice starts with that address.
	pointers := make([]mem, count)
	for k := range pointers {
		pointers[k] = a.ptr(name)
		a.emit.LoadInt(pointers[k].base, mem{base: pointers[k].base, disp: (first + k) * sliceBytes})
	}
	return pointers
}

// at returns the memory off bytes past m. It takes no register.
func (m mem) at(off reg) mem {
	m.index = &off
	return m
}

// nth returns the memory k vectors past m. It takes no register.
func (a *assembler) nth(m mem, k int) mem {
	m.disp += k * a.target.vectorBytes
	return m
}

// advance adds the same number of bytes to each pointer.
func (a *assembler) advance(bytes integer, pointers ...mem) {
	for _, p := range pointers {
		a.emit.Int(intAdd, p.base, bytes)
	}
}

// reduceLanes combines the lanes of v by op, and leaves the result in every
// lane. Like fold, it combines the two halves first.
func (a *assembler) reduceLanes(op vecOp, v vec) {
	a.scope(func() {
		other := a.newVec()
		for bytes := a.target.vectorBytes / 2; bytes >= a.element.size; bytes /= 2 {
			a.emit.Swap(other, v, bytes)
			a.emit.Op(op, v, v, other)
		}
	})
}

// choose sets dst to yes in the lanes where mask is set, and to no in the others.
func (a *assembler) choose(dst, mask vec, yes, no vector) {
	a.scope(func() {
		rest := a.newVec()
		a.emit.Op(opAndNot, rest, mask, no)
		a.emit.Op(opAnd, dst, mask, yes)
		a.emit.Op(opOr, dst, dst, rest)
	})
}

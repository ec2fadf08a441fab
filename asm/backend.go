package main

import (
	"encoding/binary"
	"slices"
)

type (
	reg int // an integer register
	imm int // an integer constant
	// An integer is a reg, an imm or a param.
	integer interface{ isInteger() }

	vec int // a vector register
	// A mem is the vector at base + index + disp bytes.
	mem struct {
		base  reg
		index *reg
		disp  int
	}
	splat    mem    // the element at an address, in every lane
	constant string // the bytes of a whole vector
	// A vector is a vec, a mem or a constant. Load also takes a splat, or a
	// param, which goes to every lane.
	vector interface{ isVector() }

	label string
)

func (reg) isInteger()     {}
func (imm) isInteger()     {}
func (param) isInteger()   {}
func (vec) isVector()      {}
func (mem) isVector()      {}
func (splat) isVector()    {}
func (constant) isVector() {}
func (param) isVector()    {}

type intOp int

const (
	intMove intOp = iota
	intAdd
	intSub
	intMul
	intOr
	intShiftLeft  // by an imm
	intShiftRight // by an imm
	intLowestBit  // the index of the source's lowest set bit
)

type vecOp int

const (
	opAdd vecOp = iota
	opSub
	opMul
	opDiv
	opMax // the second operand if the first is NaN
	opMin
	opAnd
	opOr
	opAndNot // ^a & b
	opIntAdd
	opIntSub
	// A comparison sets all the bits of a lane, or none. NaN compares false.
	opLess
	opLessEqual
	opEqual
)

// A condition compares signed integers.
type condition int

const (
	ifEqual condition = iota
	ifNotEqual
	ifLess
	ifNotLess
)

// A backend emits the instructions of one target.
type backend interface {
	Begin(*function)
	End()
	// Text returns the assembly of all the functions.
	Text() ([]byte, error)

	Label(label)
	Jump(label)
	JumpIf(a reg, c condition, b integer, to label)

	// Int sets dst = dst op src.
	Int(op intOp, dst reg, src integer)
	LoadInt(dst reg, src mem)
	LoadUint32(dst reg, src mem)
	StoreInt(dst mem, src reg)
	SetIntResult(dst param, src reg)

	Load(dst vec, src vector)
	Store(dst mem, src vec)
	// StoreLane stores the first lane alone.
	StoreLane(dst mem, src vec)
	SetLaneResult(dst param, src vec)
	// Op sets dst = a op b.
	Op(op vecOp, dst, a vec, b vector)
	// AddProduct sets dst += a·b, rounding once.
	AddProduct(dst, a vec, b vector)
	// Horner sets dst = dst·x + c, rounding once.
	Horner(dst, x vec, c vector)
	// Shift shifts the bits of each lane left by n, or right by −n.
	Shift(dst, src vec, n int)
	// Swap exchanges neighbouring groups of the given number of bytes.
	Swap(dst, src vec, bytes int)
	// Bits sets bit k of dst if the comparison holds in lane k. It may
	// overwrite a.
	Bits(op vecOp, dst reg, a vec, b vector)
}

// lanesOf returns the constant whose lane k has the representation bits(k).
func lanesOf(t target, e element, bits func(k int) uint64) constant {
	var b []byte
	for k := range t.bytes / e.size {
		b = append(b, binary.LittleEndian.AppendUint64(nil, bits(k))[:e.size]...)
	}
	return constant(b)
}

// A pool holds a file's constants, each once.
type pool []constant

// offset returns where c lies in the pool, adding it if it is new.
func (p *pool) offset(c constant) int {
	if !slices.Contains(*p, c) {
		*p = append(*p, c)
	}
	return slices.Index(*p, c) * len(c)
}

func (p *pool) words() []uint64 {
	var words []uint64
	for _, c := range *p {
		for word := range slices.Chunk([]byte(c), 8) {
			words = append(words, binary.LittleEndian.Uint64(word))
		}
	}
	return words
}

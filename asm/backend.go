package main

// A backend emits one file of assembly: the kernels for one target and one
// element type. A lane is the place of one element in a vector.
type backend interface {
	// Begin starts a function.
	Begin(*function)
	// End returns from the function.
	End()
	// Text returns the assembly of all the functions, and of their constants.
	Text() ([]byte, error)

	// Label marks the next instruction.
	Label(label)
	// Jump always jumps.
	Jump(to label)
	// JumpIf jumps if c holds between a and b, in that order.
	JumpIf(a reg, c condition, b integer, to label)

	// Int sets dst = dst op src.
	Int(op intOp, dst reg, src integer)
	// LoadInt loads a Go int.
	LoadInt(dst reg, src mem)
	// LoadUint8 loads a byte, and clears the rest of dst.
	LoadUint8(dst reg, src mem)
	// LoadUint32 loads a uint32, and clears the rest of dst.
	LoadUint32(dst reg, src mem)
	// StoreInt stores a Go int.
	StoreInt(dst mem, src reg)
	// SetIntResult sets the function's result, which is an int.
	SetIntResult(dst param, src reg)
	// Prefetch starts to bring a line into the first-level cache. It never faults.
	Prefetch(mem)

	// Load fills a vector register. Memory need not be aligned.
	Load(dst vec, src vector)
	// Gather fills each lane of dst from the element at lane(k), for k from 0 up.
	// lane may emit instructions. Gather may overwrite spare.
	Gather(dst, spare vec, lane func(k int) mem)
	// LoadPieces fills dst with pieces of pieceBytes each, from piece(k), for k from 0 up.
	// piece may emit instructions.
	LoadPieces(dst vec, piece func(k int) mem)
	// Store stores a whole vector. Memory need not be aligned.
	Store(dst mem, src vec)
	// StorePieces is the inverse of LoadPieces. Only narrow kernels use it.
	StorePieces(piece func(k int) mem, src vec)
	// StoreLane stores the first lane alone.
	StoreLane(dst mem, src vec)
	// SetLaneResult sets the function's result to the first lane.
	SetLaneResult(dst param, src vec)

	// Op sets dst = a op b, in each lane.
	Op(op vecOp, dst, a vec, b vector)
	// AddProduct sets dst += a·b, rounding once.
	AddProduct(dst, a vec, b vector)
	// Horner sets dst = dst·x + c, rounding once.
	Horner(dst, x vec, c vector)
	// Shift shifts the bits of each lane left by n, or right by −n if n is
	// negative. Zeros come in at either end.
	Shift(dst, src vec, n int)
	// Swap cuts src into groups of the given number of bytes, and exchanges the
	// first with the second, the third with the fourth, and so on.
	Swap(dst, src vec, bytes int)
	// SplatPiece copies the piece k of src to every piece of dst. Only narrow kernels use it.
	SplatPiece(dst, src vec, k int)
	// Bits sets bit k of dst if a op b holds in lane k, and clears the other
	// bits. The operation is a comparison. Bits may overwrite a.
	Bits(op vecOp, dst reg, a vec, b vector)
}

// pieceBytes is the size of a piece of a vector. It is the smallest vector of any target.
const pieceBytes = 16

// An integer is an operand of integer arithmetic: a reg, an imm or a param.
type integer interface{ isInteger() }

// A reg is an integer register, numbered from 0.
type reg int

// An imm is an integer constant.
type imm int

func (reg) isInteger()   {}
func (imm) isInteger()   {}
func (param) isInteger() {}

// A vector is an operand of vector arithmetic: a vec, a mem or a constant. Load
// also takes a splat, or a param, which it copies to every lane.
type vector interface{ isVector() }

// A vec is a vector register, numbered from 0.
type vec int

// A mem is the memory at the address base + index + disp.
type mem struct {
	base  reg
	index *reg // nil if there is none
	disp  int  // in bytes
}

// A splat is the one element at an address, copied to every lane.
type splat mem

// A constant holds the bytes of a whole vector, each lane little-endian.
type constant string

func (vec) isVector()      {}
func (mem) isVector()      {}
func (splat) isVector()    {}
func (constant) isVector() {}
func (param) isVector()    {}

// A label names a place in a function.
type label string

// An intOp is an operation on an integer register.
type intOp int

const (
	intMove intOp = iota
	intAdd
	intSub
	intMul
	intOr
	intShiftLeft  // The source must be an imm.
	intShiftRight // The source must be an imm.
	intLowestBit  // The result is the index of the source's lowest set bit.
)

// A vecOp is an operation on each lane of two vectors, a and b.
type vecOp int

const (
	// These treat a lane as a floating-point number.
	opAdd vecOp = iota
	opSub
	opMul
	opDiv
	opMax // The result must be b if a is NaN.
	opMin

	// These treat a lane as an unsigned integer.
	opAnd
	opOr
	opAndNot // The result is ^a & b.
	opIntAdd
	opIntSub

	// These compare floating-point numbers, and set all the bits of a lane or
	// none. A comparison with NaN is false.
	opLess
	opLessEqual
	opEqual

	// These work on each piece apart. They take its elements from a and b in turn, starting
	// with a: those of the pieces' lower halves, or those of their upper halves.
	opZipLower
	opZipUpper
)

// A condition compares signed integers.
type condition int

const (
	ifEqual condition = iota
	ifNotEqual
	ifLess
	ifNotLess
)

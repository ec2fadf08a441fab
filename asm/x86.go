package main

import (
	"bytes"
	"fmt"
	"go/token"
	"go/types"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	avoreg "github.com/mmcloughlin/avo/reg"
)

var avx2Target = target{
	name:             "AVX2",
	goarch:           "amd64",
	vectorBytes:      32,
	vectorRegisters:  16,
	integerRegisters: len(x86Registers),
	productWidths:    x86ProductWidths,
	expWidths:        []int{3, 2, 1},
	newBackend:       newX86,
}

var avx512Target = target{
	name:             "AVX512",
	goarch:           "amd64",
	vectorBytes:      64,
	vectorRegisters:  32,
	integerRegisters: len(x86Registers),
	productWidths:    x86ProductWidths,
	expWidths:        []int{3, 2, 1},
	narrower:         &avx2Target,
	newBackend:       newX86,
}

// x86ProductWidths starts with the widest block that AVX2 has registers for.
var x86ProductWidths = []int{12, 8, 6, 5, 4, 3, 2, 1}

// x86Registers leaves out BP, R14 and R15, which belong to the Go runtime.
var x86Registers = []avoreg.GPPhysical{
	avoreg.RAX, avoreg.RBX, avoreg.RCX, avoreg.RDX, avoreg.RSI, avoreg.RDI,
	avoreg.R8, avoreg.R9, avoreg.R10, avoreg.R11, avoreg.R12, avoreg.R13,
}

// x86 is the back end for AVX2 and AVX-512, which it emits through avo. It names
// physical registers only, because avo's allocator would take Y16 and above,
// which AVX2 lacks. Operands are in Go's order, with the destination last.
type x86 struct {
	avo     *build.Context
	target  target
	element element
	pool    pool
}

func newX86(t target, e element) backend {
	return &x86{avo: build.NewContext(), target: t, element: e}
}

// isAVX512 reports whether vectors are 512 bits wide. Comparisons of such
// vectors put their results in a mask register.
func (x *x86) isAVX512() bool { return x.target.vectorBytes == 64 }

// x86Vector returns the name that v has at the given size: an X, Y or Z register.
func x86Vector(v vec, size avoreg.Spec) operand.Op {
	return avoreg.Vector.Lookup(avoreg.Index(v), size)
}

// operand converts an integer or a vector to avo's form. An operand that is
// already in that form is returned as it is.
func (x *x86) operand(v any) operand.Op {
	switch v := v.(type) {
	case operand.Op:
		return v
	case reg:
		return x86Registers[v]
	case imm:
		return operand.I32(v)
	case param:
		return operand.NewParamAddr(v.name, v.offset)
	case vec:
		if x.isAVX512() {
			return x86Vector(v, avoreg.S512)
		}
		return x86Vector(v, avoreg.S256)
	case splat:
		return x.operand(mem(v))
	case mem:
		m := operand.Mem{Base: x86Registers[v.base], Disp: v.disp}
		if v.index != nil {
			m = m.Idx(x86Registers[*v.index], 1)
		}
		return m
	case constant:
		return operand.NewDataAddr(operand.NewStaticSymbol("pool"), x.pool.offset(v))
	}
	panic(fmt.Sprintf("x86: no operand for %T", v))
}

// An x86Instruction is a method of avo's that emits a vector instruction.
type x86Instruction = func(...operand.Op)

// emit adds an instruction that has a form for each element type.
func (x *x86) emit(forFloat32, forFloat64 x86Instruction, args ...any) {
	operands := make([]operand.Op, len(args))
	for k, arg := range args {
		operands[k] = x.operand(arg)
	}
	instruction := byElement(x.element, forFloat32, forFloat64)
	instruction(operands...)
}

func (x *x86) Begin(f *function) {
	params := typesTuple(f.params...)
	results := typesTuple()
	if f.result != nil {
		results = typesTuple(*f.result)
	}
	const variadic = false
	signature := types.NewSignatureType(nil, nil, nil, params, results, variadic)

	x.avo.Function(f.name)
	x.avo.Attributes(attr.NOSPLIT)
	x.avo.Signature(gotypes.NewSignature(nil, signature))
}

// typesTuple returns params in the form of go/types, which avo takes.
func typesTuple(params ...param) *types.Tuple {
	var vars []*types.Var
	for _, p := range params {
		var typ types.Type = types.Typ[types.UnsafePointer]
		if predeclared := types.Universe.Lookup(p.typ); predeclared != nil {
			typ = predeclared.Type()
		}
		vars = append(vars, types.NewParam(token.NoPos, nil, p.name, typ))
	}
	return types.NewTuple(vars...)
}

func (x *x86) End() {
	// Go's own floating point is SSE, which is slow while the upper halves are in use.
	x.avo.VZEROUPPER()
	x.avo.RET()
}

func (x *x86) Text() ([]byte, error) {
	x.avo.StaticGlobal("pool")
	x.avo.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, word := range x.pool.words() {
		x.avo.AppendDatum(operand.U64(word))
	}

	file, err := x.avo.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	text, err := printer.NewGoAsm(printer.Config{Name: "avo"}).Print(file)
	if err != nil {
		return nil, err
	}

	// Drop avo's header, since generate adds the one that all the files share.
	_, text, _ = bytes.Cut(text, []byte("\n\n"))
	return text, nil
}

func (x *x86) Label(l label) { x.avo.Label(string(l)) }
func (x *x86) Jump(to label) { x.avo.JMP(operand.LabelRef(to)) }

func (x *x86) JumpIf(a reg, c condition, b integer, to label) {
	jumps := map[condition]func(operand.Op){
		ifEqual:    x.avo.JEQ,
		ifNotEqual: x.avo.JNE,
		ifLess:     x.avo.JLT,
		ifNotLess:  x.avo.JGE,
	}
	x.avo.CMPQ(x.operand(a), x.operand(b))
	jumps[c](operand.LabelRef(to))
}

func (x *x86) Int(op intOp, dst reg, src integer) {
	d := x.operand(dst)
	s := x.operand(src)
	switch op {
	case intMove:
		x.avo.MOVQ(s, d)
	case intAdd:
		x.avo.ADDQ(s, d)
	case intSub:
		x.avo.SUBQ(s, d)
	case intMul:
		if _, isImm := src.(imm); isImm {
			x.avo.IMUL3Q(s, d, d)
		} else {
			x.avo.IMULQ(s, d)
		}
	case intOr:
		x.avo.ORQ(s, d)
	case intShiftLeft:
		x.avo.SHLQ(operand.U8(src.(imm)), d)
	case intShiftRight:
		x.avo.SHRQ(operand.U8(src.(imm)), d)
	case intLowestBit:
		x.avo.TZCNTQ(s, d)
	default:
		panic(fmt.Sprintf("x86: no instruction for intOp %d", op))
	}
}

func (x *x86) LoadInt(dst reg, src mem)        { x.avo.MOVQ(x.operand(src), x.operand(dst)) }
func (x *x86) LoadUint8(dst reg, src mem)      { x.avo.MOVBQZX(x.operand(src), x.operand(dst)) }
func (x *x86) LoadUint32(dst reg, src mem)     { x.avo.MOVL(x.operand(src), x86Registers[dst].As32()) }
func (x *x86) StoreInt(dst mem, src reg)       { x.avo.MOVQ(x.operand(src), x.operand(dst)) }
func (x *x86) SetIntResult(dst param, src reg) { x.avo.MOVQ(x.operand(src), x.operand(dst)) }
func (x *x86) Prefetch(src mem)                { x.avo.PREFETCHT0(x.operand(src)) }

func (x *x86) Load(dst vec, src vector) {
	switch src.(type) {
	case splat, param:
		x.emit(x.avo.VBROADCASTSS, x.avo.VBROADCASTSD, src, dst)
	default:
		x.emit(x.avo.VMOVUPS, x.avo.VMOVUPD, src, dst)
	}
}

// Gather loads the lanes one by one. The instructions that gather are no faster on
// AMD's CPUs, and on many of Intel's a microcode update has made them far slower.
func (x *x86) Gather(dst, spare vec, lane func(k int) mem) {
	x.Load(dst, splat(lane(0)))
	for k := 1; k < x.target.lanes(x.element); k++ {
		x.Load(spare, splat(lane(k)))
		if x.isAVX512() {
			// Move the lanes of dst down by one, and put the new element on top.
			x.emit(x.avo.VALIGND, x.avo.VALIGNQ, operand.U8(1), dst, spare, dst)
		} else {
			blend := byElement(x.element, x.avo.VBLENDPS, x.avo.VBLENDPD)
			blend(operand.U8(1<<k), x.operand(spare), x.operand(dst), x.operand(dst))
		}
	}
}

func (x *x86) LoadPieces(dst vec, piece func(k int) mem) {
	x.avo.VMOVUPS(x.operand(piece(0)), x86Vector(dst, avoreg.S128))
	for k := 1; k < x.target.vectorBytes/pieceBytes; k++ {
		operands := []operand.Op{operand.U8(k), x.operand(piece(k)), x.operand(dst), x.operand(dst)}
		if x.isAVX512() {
			x.avo.VINSERTF32X4(operands...)
		} else {
			x.avo.VINSERTF128(operands[0], operands[1], operands[2], operands[3])
		}
	}
}

func (x *x86) Store(dst mem, src vec) { x.emit(x.avo.VMOVUPS, x.avo.VMOVUPD, src, dst) }

func (x *x86) StorePieces(piece func(k int) mem, src vec) {
	x.avo.VMOVUPS(x86Vector(src, avoreg.S128), x.operand(piece(0)))
	for k := 1; k < x.target.vectorBytes/pieceBytes; k++ {
		x.avo.VEXTRACTF128(operand.U8(k), x.operand(src), x.operand(piece(k)))
	}
}

func (x *x86) StoreLane(dst mem, src vec) {
	x.emit(x.avo.VMOVSS, x.avo.VMOVSD, x86Vector(src, avoreg.S128), dst)
}

func (x *x86) SetLaneResult(dst param, src vec) {
	move := byElement(x.element, x.avo.MOVSS, x.avo.MOVSD)
	move(x86Vector(src, avoreg.S128), x.operand(dst))
}

func (x *x86) Op(op vecOp, dst, a vec, b vector) {
	if _, isComparison := x86Predicates[op]; isComparison {
		x.compareToVector(op, dst, a, b)
		return
	}

	// Each operation has its form for float32, and then that for float64.
	forms := map[vecOp][2]x86Instruction{
		opAdd:    {x.avo.VADDPS, x.avo.VADDPD},
		opSub:    {x.avo.VSUBPS, x.avo.VSUBPD},
		opMul:    {x.avo.VMULPS, x.avo.VMULPD},
		opDiv:    {x.avo.VDIVPS, x.avo.VDIVPD},
		opMax:    {x.avo.VMAXPS, x.avo.VMAXPD},
		opMin:    {x.avo.VMINPS, x.avo.VMINPD},
		opAnd:    {x.avo.VANDPS, x.avo.VANDPD},
		opOr:     {x.avo.VORPS, x.avo.VORPD},
		opAndNot: {x.avo.VANDNPS, x.avo.VANDNPD},
		opIntAdd: {x.avo.VPADDD, x.avo.VPADDQ},
		opIntSub: {x.avo.VPSUBD, x.avo.VPSUBQ},

		opZipLower: {x.avo.VUNPCKLPS, x.avo.VUNPCKLPD},
		opZipUpper: {x.avo.VUNPCKHPS, x.avo.VUNPCKHPD},
	}
	x.emit(forms[op][0], forms[op][1], b, a, dst)
}

// x86Predicates holds VCMP's codes for the comparisons that are false for NaN
// and raise no exception.
var x86Predicates = map[vecOp]operand.U8{opLess: 0x11, opLessEqual: 0x12, opEqual: 0x00}

// compare puts the result of a op b in dst, which is a mask register on AVX-512
// and a vec on AVX2.
func (x *x86) compare(op vecOp, dst any, a vec, b vector) {
	x.emit(x.avo.VCMPPS, x.avo.VCMPPD, x86Predicates[op], b, a, dst)
}

// compareToVector sets all the bits of each lane of dst in which a op b holds.
func (x *x86) compareToVector(op vecOp, dst, a vec, b vector) {
	if !x.isAVX512() {
		x.compare(op, dst, a, b)
		return
	}
	x.compare(op, avoreg.K1, a, b)
	maskToVector := byElement(x.element, x.avo.VPMOVM2D, x.avo.VPMOVM2Q)
	maskToVector(avoreg.K1, x.operand(dst))
}

func (x *x86) Bits(op vecOp, dst reg, a vec, b vector) {
	if x.isAVX512() {
		x.compare(op, avoreg.K1, a, b)
		x.avo.KMOVW(avoreg.K1, x86Registers[dst].As32())
		return
	}
	x.compare(op, a, a, b)
	gatherSigns := byElement(x.element, x.avo.VMOVMSKPS, x.avo.VMOVMSKPD)
	gatherSigns(x.operand(a), x86Registers[dst].As32())
}

func (x *x86) AddProduct(dst, a vec, b vector) {
	x.emit(x.avo.VFMADD231PS, x.avo.VFMADD231PD, b, a, dst)
}

func (x *x86) Horner(dst, v vec, c vector) {
	x.emit(x.avo.VFMADD213PS, x.avo.VFMADD213PD, c, v, dst)
}

func (x *x86) Shift(dst, src vec, n int) {
	if n < 0 {
		x.emit(x.avo.VPSRLD, x.avo.VPSRLQ, operand.U8(-n), src, dst)
	} else {
		x.emit(x.avo.VPSLLD, x.avo.VPSLLQ, operand.U8(n), src, dst)
	}
}

func (x *x86) Swap(dst, src vec, bytes int) {
	// VPERMILPS reorders the four quarters of each 16 bytes, and VSHUFF64X2 those
	// of the whole vector. Two bits name the source of each quarter.
	const (
		swapNeighbours = operand.U8(0b10_11_00_01)
		swapPairs      = operand.U8(0b01_00_11_10)
		swapHalves     = operand.U8(1) // for VPERM2F128
	)
	d := x.operand(dst)
	s := x.operand(src)
	switch {
	case bytes == 4:
		x.avo.VPERMILPS(swapNeighbours, s, d)
	case bytes == 8:
		x.avo.VPERMILPS(swapPairs, s, d)
	case bytes == 16 && x.isAVX512():
		x.avo.VSHUFF64X2(swapNeighbours, s, s, d)
	case bytes == 16:
		x.avo.VPERM2F128(swapHalves, s, s, d)
	default:
		x.avo.VSHUFF64X2(swapPairs, s, s, d)
	}
}

func (x *x86) SplatPiece(dst, src vec, k int) {
	// Each half of the constant names the source of one half of dst.
	x.avo.VPERM2F128(operand.U8(k<<4|k), x.operand(src), x.operand(src), x.operand(dst))
}

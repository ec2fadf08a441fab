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

// x86Regs leaves out BP, R14 and R15, which belong to the Go runtime.
var x86Regs = []avoreg.GPPhysical{
	avoreg.RAX, avoreg.RBX, avoreg.RCX, avoreg.RDX, avoreg.RSI, avoreg.RDI,
	avoreg.R8, avoreg.R9, avoreg.R10, avoreg.R11, avoreg.R12, avoreg.R13,
}

// x86 is the backend for AVX2 and AVX-512. It names physical registers only:
// left to choose, avo takes Y16 and up, which AVX2 doesn't have.
type x86 struct {
	c       *build.Context
	target  target
	element element
	pool    pool
}

func newX86(t target, e element) backend { return &x86{c: build.NewContext(), target: t, element: e} }

func (x *x86) wide() bool { return x.target.bytes == 64 }

func (x *x86) register(v vec, size avoreg.Spec) operand.Op {
	return avoreg.Vector.Lookup(avoreg.Index(v), size)
}

func (x *x86) operand(v any) operand.Op {
	switch v := v.(type) {
	case reg:
		return x86Regs[v]
	case imm:
		return operand.I32(v)
	case param:
		return operand.NewParamAddr(v.name, v.offset)
	case vec:
		if x.wide() {
			return x.register(v, avoreg.S512)
		}
		return x.register(v, avoreg.S256)
	case splat:
		return x.operand(mem(v))
	case mem:
		m := operand.Mem{Base: x86Regs[v.base], Disp: v.disp}
		if v.index != nil {
			m = m.Idx(x86Regs[*v.index], 1)
		}
		return m
	case constant:
		return operand.NewDataAddr(operand.NewStaticSymbol("pool"), x.pool.offset(v))
	}
	panic(fmt.Sprintf("x86: no operand for %T", v))
}

// emit adds an instruction that has a form for each element type.
func (x *x86) emit(single, double func(...operand.Op), args ...any) {
	ops := make([]operand.Op, len(args))
	for k, arg := range args {
		if op, ok := arg.(operand.Op); ok {
			ops[k] = op
		} else {
			ops[k] = x.operand(arg)
		}
	}
	byElement(x.element, single, double)(ops...)
}

func (x *x86) Begin(f *function) {
	tuple := func(params ...param) *types.Tuple {
		var vars []*types.Var
		for _, p := range params {
			typ := types.Type(types.Typ[types.UnsafePointer])
			if basic := types.Universe.Lookup(p.typ); basic != nil {
				typ = basic.Type()
			}
			vars = append(vars, types.NewParam(token.NoPos, nil, p.name, typ))
		}
		return types.NewTuple(vars...)
	}
	results := tuple()
	if f.result != nil {
		results = tuple(*f.result)
	}
	x.c.Function(f.name)
	x.c.Attributes(attr.NOSPLIT)
	x.c.Signature(gotypes.NewSignature(nil, types.NewSignatureType(nil, nil, nil, tuple(f.params...), results, false)))
}

func (x *x86) End() {
	x.c.VZEROUPPER()
	x.c.RET()
}

func (x *x86) Text() ([]byte, error) {
	x.c.StaticGlobal("pool")
	x.c.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, word := range x.pool.words() {
		x.c.AppendDatum(operand.U64(word))
	}
	file, err := x.c.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	text, err := printer.NewGoAsm(printer.Config{Name: "avo"}).Print(file)
	_, text, _ = bytes.Cut(text, []byte("\n\n")) // every generated file gets the same header
	return text, err
}

func (x *x86) Label(l label) { x.c.Label(string(l)) }
func (x *x86) Jump(l label)  { x.c.JMP(operand.LabelRef(l)) }

func (x *x86) JumpIf(a reg, c condition, b integer, to label) {
	x.c.CMPQ(x.operand(a), x.operand(b))
	[]func(operand.Op){ifEqual: x.c.JEQ, ifNotEqual: x.c.JNE, ifLess: x.c.JLT, ifNotLess: x.c.JGE}[c](operand.LabelRef(to))
}

func (x *x86) Int(op intOp, dst reg, src integer) {
	d, s := x.operand(dst), x.operand(src)
	n, isImm := src.(imm)
	switch {
	case op == intShiftLeft:
		x.c.SHLQ(operand.U8(n), d)
	case op == intShiftRight:
		x.c.SHRQ(operand.U8(n), d)
	case op == intMul && isImm:
		x.c.IMUL3Q(s, d, d)
	case op == intMul:
		x.c.IMULQ(s, d)
	default:
		[]func(src, dst operand.Op){
			intMove: x.c.MOVQ, intAdd: x.c.ADDQ, intSub: x.c.SUBQ, intOr: x.c.ORQ, intLowestBit: x.c.TZCNTQ,
		}[op](s, d)
	}
}

func (x *x86) LoadInt(dst reg, src mem)        { x.c.MOVQ(x.operand(src), x.operand(dst)) }
func (x *x86) LoadUint32(dst reg, src mem)     { x.c.MOVL(x.operand(src), x86Regs[dst].As32()) }
func (x *x86) StoreInt(dst mem, src reg)       { x.c.MOVQ(x.operand(src), x.operand(dst)) }
func (x *x86) SetIntResult(dst param, src reg) { x.c.MOVQ(x.operand(src), x.operand(dst)) }

func (x *x86) Load(dst vec, src vector) {
	switch src.(type) {
	case splat, param:
		x.emit(x.c.VBROADCASTSS, x.c.VBROADCASTSD, src, dst)
	default:
		x.emit(x.c.VMOVUPS, x.c.VMOVUPD, src, dst)
	}
}

func (x *x86) Store(dst mem, src vec) { x.emit(x.c.VMOVUPS, x.c.VMOVUPD, src, dst) }

func (x *x86) StoreLane(dst mem, src vec) {
	x.emit(x.c.VMOVSS, x.c.VMOVSD, x.register(src, avoreg.S128), dst)
}

func (x *x86) SetLaneResult(dst param, src vec) {
	byElement(x.element, x.c.MOVSS, x.c.MOVSD)(x.register(src, avoreg.S128), x.operand(dst))
}

// x86Predicates are VCMP's ordered, quiet comparisons.
var x86Predicates = map[vecOp]operand.U8{opLess: 0x11, opLessEqual: 0x12, opEqual: 0x00}

func (x *x86) Op(op vecOp, dst, a vec, b vector) {
	c := x.c
	predicate, compares := x86Predicates[op]
	switch {
	case compares && x.wide():
		x.emit(c.VCMPPS, c.VCMPPD, predicate, b, a, avoreg.K1)
		byElement(x.element, c.VPMOVM2D, c.VPMOVM2Q)(avoreg.K1, x.operand(dst))
	case compares:
		x.emit(c.VCMPPS, c.VCMPPD, predicate, b, a, dst)
	default:
		forms := [][2]func(...operand.Op){
			opAdd: {c.VADDPS, c.VADDPD}, opSub: {c.VSUBPS, c.VSUBPD},
			opMul: {c.VMULPS, c.VMULPD}, opDiv: {c.VDIVPS, c.VDIVPD},
			opMax: {c.VMAXPS, c.VMAXPD}, opMin: {c.VMINPS, c.VMINPD},
			opAnd: {c.VANDPS, c.VANDPD}, opOr: {c.VORPS, c.VORPD}, opAndNot: {c.VANDNPS, c.VANDNPD},
			opIntAdd: {c.VPADDD, c.VPADDQ}, opIntSub: {c.VPSUBD, c.VPSUBQ},
		}[op]
		x.emit(forms[0], forms[1], b, a, dst)
	}
}

func (x *x86) AddProduct(dst, a vec, b vector) { x.emit(x.c.VFMADD231PS, x.c.VFMADD231PD, b, a, dst) }
func (x *x86) Horner(dst, v vec, c vector)     { x.emit(x.c.VFMADD213PS, x.c.VFMADD213PD, c, v, dst) }

func (x *x86) Shift(dst, src vec, n int) {
	if n < 0 {
		x.emit(x.c.VPSRLD, x.c.VPSRLQ, operand.U8(-n), src, dst)
	} else {
		x.emit(x.c.VPSLLD, x.c.VPSLLQ, operand.U8(n), src, dst)
	}
}

func (x *x86) Swap(dst, src vec, bytes int) {
	const neighbours, pairs = operand.U8(0b10_11_00_01), operand.U8(0b01_00_11_10)
	d, s := x.operand(dst), x.operand(src)
	switch {
	case bytes == 4:
		x.c.VPERMILPS(neighbours, s, d)
	case bytes == 8:
		x.c.VPERMILPS(pairs, s, d)
	case bytes == 32:
		x.c.VSHUFF64X2(pairs, s, s, d)
	case x.wide():
		x.c.VSHUFF64X2(neighbours, s, s, d)
	default:
		x.c.VPERM2F128(operand.U8(1), s, s, d)
	}
}

func (x *x86) Bits(op vecOp, dst reg, a vec, b vector) {
	if x.wide() {
		x.emit(x.c.VCMPPS, x.c.VCMPPD, x86Predicates[op], b, a, avoreg.K1)
		x.c.KMOVW(avoreg.K1, x86Regs[dst].As32())
		return
	}
	x.Op(op, a, a, b)
	byElement(x.element, x.c.VMOVMSKPS, x.c.VMOVMSKPD)(x.operand(a), x86Regs[dst].As32())
}

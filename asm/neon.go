package main

import (
	"bytes"
	"fmt"
)

// Kernels get R0 to R15 and V0 to V29. The backend keeps the next two of each
// for operands that NEON cannot take from memory, and R19 for the pool.
const (
	neonRegs    = 16
	neonVectors = 30

	neonAddress = reg(16)
	neonInteger = reg(17)
	neonPool    = reg(19)
	neonOperand = vec(30)
	neonSum     = vec(31)
)

// neon is the backend for arm64. Go's assembler knows few floating-point
// vector instructions, so it encodes them itself, each with its mnemonic in a
// comment that a test checks against a disassembler.
type neon struct {
	out     bytes.Buffer
	target  target
	element element
	pool    pool
}

func newNEON(t target, e element) backend { return &neon{target: t, element: e} }

func (n *neon) emit(format string, args ...any) { fmt.Fprintf(&n.out, "\t"+format+"\n", args...) }

// shape is the lane arrangement as Go's assembler writes it.
func (n *neon) shape() string { return byElement(n.element, "S4", "D2") }

func (n *neon) moveLane() string { return byElement(n.element, "FMOVS", "FMOVD") }

// A neonForm is an instruction on three registers, encoded for 32-bit lanes.
type neonForm struct {
	mnemonic string
	encoding uint32
	bitwise  bool
	reversed bool // it takes b, then a
}

var (
	neonForms = []neonForm{
		opAdd:       {mnemonic: "fadd", encoding: 0x4e20d400},
		opSub:       {mnemonic: "fsub", encoding: 0x4ea0d400},
		opMul:       {mnemonic: "fmul", encoding: 0x6e20dc00},
		opDiv:       {mnemonic: "fdiv", encoding: 0x6e20fc00},
		opMax:       {mnemonic: "fmaxnm", encoding: 0x4e20c400},
		opMin:       {mnemonic: "fminnm", encoding: 0x4ea0c400},
		opAnd:       {mnemonic: "and", encoding: 0x4e201c00, bitwise: true},
		opOr:        {mnemonic: "orr", encoding: 0x4ea01c00, bitwise: true},
		opAndNot:    {mnemonic: "bic", encoding: 0x4e601c00, bitwise: true, reversed: true},
		opIntAdd:    {mnemonic: "add", encoding: 0x4ea08400},
		opIntSub:    {mnemonic: "sub", encoding: 0x6ea08400},
		opLess:      {mnemonic: "fcmgt", encoding: 0x6ea0e400, reversed: true},
		opLessEqual: {mnemonic: "fcmge", encoding: 0x6e20e400, reversed: true},
		opEqual:     {mnemonic: "fcmeq", encoding: 0x4e20e400},
	}
	neonAddPairs = neonForm{mnemonic: "addp", encoding: 0x4ea0bc00}
)

func (n *neon) word(f neonForm, dst, a, b vec) {
	const wideLanes = 1 << 22
	shape := "16b"
	if !f.bitwise {
		shape = byElement(n.element, "4s", "2d")
		f.encoding |= byElement[uint32](n.element, 0, wideLanes)
	}
	if f.reversed {
		a, b = b, a
	}
	n.emit("WORD $0x%08x // %s v%d.%s, v%d.%[4]s, v%[6]d.%[4]s",
		f.encoding|uint32(b)<<16|uint32(a)<<5|uint32(dst), f.mnemonic, dst, shape, a, b)
}

func (n *neon) address(m mem) string {
	if m.index != nil {
		n.emit("ADD R%d, R%d, R%d", *m.index, m.base, neonAddress)
		m.base = neonAddress
	}
	return fmt.Sprintf("%d(R%d)", m.disp, m.base)
}

func frame(p param) string { return fmt.Sprintf("%s+%d(FP)", p.name, p.offset) }

// integer returns v as a register or an immediate.
func (n *neon) integer(v integer) string {
	switch v := v.(type) {
	case imm:
		return fmt.Sprintf("$%d", v)
	case reg:
		return fmt.Sprintf("R%d", v)
	}
	n.Int(intMove, neonInteger, v)
	return n.integer(neonInteger)
}

// register returns v in a register.
func (n *neon) register(v vector) vec {
	if r, ok := v.(vec); ok {
		return r
	}
	n.Load(neonOperand, v)
	return neonOperand
}

func (n *neon) Begin(f *function) {
	fmt.Fprintf(&n.out, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", f.name, f.signature(), f.frameSize)
	n.emit("MOVD $pool<>(SB), R%d", neonPool)
}

func (n *neon) End() { n.emit("RET") }

func (n *neon) Text() ([]byte, error) {
	n.out.WriteByte('\n')
	words := n.pool.words()
	for k, word := range words {
		fmt.Fprintf(&n.out, "DATA pool<>+%d(SB)/8, $0x%016x\n", 8*k, word)
	}
	fmt.Fprintf(&n.out, "GLOBL pool<>(SB), RODATA|NOPTR, $%d\n", 8*len(words))
	return append([]byte("#include \"textflag.h\"\n"), n.out.Bytes()...), nil
}

func (n *neon) Label(l label) { fmt.Fprintf(&n.out, "\n%s:\n", l) }
func (n *neon) Jump(l label)  { n.emit("B %s", l) }

func (n *neon) JumpIf(a reg, c condition, b integer, to label) {
	n.emit("CMP %s, R%d", n.integer(b), a)
	n.emit("%s %s", []string{ifEqual: "BEQ", ifNotEqual: "BNE", ifLess: "BLT", ifNotLess: "BGE"}[c], to)
}

func (n *neon) Int(op intOp, dst reg, src integer) {
	p, isParam := src.(param)
	switch {
	case op == intMove && isParam:
		n.emit("MOVD %s, R%d", frame(p), dst)
	case op == intMul:
		n.Int(intMove, neonInteger, src)
		n.emit("MUL R%d, R%d", neonInteger, dst)
	case op == intLowestBit:
		n.emit("RBIT %s, R%d", n.integer(src), dst)
		n.emit("CLZ R%d, R%[1]d", dst)
	default:
		names := []string{intMove: "MOVD", intAdd: "ADD", intSub: "SUB", intOr: "ORR", intShiftLeft: "LSL", intShiftRight: "LSR"}
		n.emit("%s %s, R%d", names[op], n.integer(src), dst)
	}
}

func (n *neon) LoadInt(dst reg, src mem)        { n.emit("MOVD %s, R%d", n.address(src), dst) }
func (n *neon) LoadUint32(dst reg, src mem)     { n.emit("MOVWU %s, R%d", n.address(src), dst) }
func (n *neon) StoreInt(dst mem, src reg)       { n.emit("MOVD R%d, %s", src, n.address(dst)) }
func (n *neon) SetIntResult(dst param, src reg) { n.emit("MOVD R%d, %s", src, frame(dst)) }

func (n *neon) Load(dst vec, src vector) {
	switch src := src.(type) {
	case vec:
		n.emit("VMOV V%d.B16, V%d.B16", src, dst)
	case mem: // one at a time: llvm-mca has LDP slower on Neoverse V2, and no faster elsewhere
		n.emit("FMOVQ %s, F%d", n.address(src), dst)
	case constant:
		n.Load(dst, mem{base: neonPool, disp: n.pool.offset(src)})
	case param:
		n.emit("%s %s, F%d", n.moveLane(), frame(src), dst)
		n.emit("VDUP V%d.%s[0], V%[1]d.%[3]s", dst, n.shape()[:1], n.shape())
	case splat:
		// An addition, unlike a duplication, leaves the vector pipes alone.
		if src.index != nil {
			n.emit("ADD R%d, R%d, R%d", *src.index, src.base, neonAddress)
			src.base = neonAddress
		}
		if src.disp != 0 {
			n.emit("ADD $%d, R%d, R%d", src.disp, src.base, neonAddress)
			src.base = neonAddress
		}
		n.emit("VLD1R (R%d), [V%d.%s]", src.base, dst, n.shape())
	}
}

func (n *neon) Store(dst mem, src vec)     { n.emit("FMOVQ F%d, %s", src, n.address(dst)) }
func (n *neon) StoreLane(dst mem, src vec) { n.emit("%s F%d, %s", n.moveLane(), src, n.address(dst)) }

func (n *neon) SetLaneResult(dst param, src vec) {
	n.emit("%s F%d, %s", n.moveLane(), src, frame(dst))
}

func (n *neon) Op(op vecOp, dst, a vec, b vector) { n.word(neonForms[op], dst, a, n.register(b)) }

func (n *neon) AddProduct(dst, a vec, b vector) {
	n.emit("VFMLA V%d.%s, V%d.%[2]s, V%[4]d.%[2]s", n.register(b), n.shape(), a, dst)
}

func (n *neon) Horner(dst, x vec, c vector) {
	n.Load(neonSum, c)
	n.AddProduct(neonSum, dst, x)
	n.Load(dst, neonSum)
}

func (n *neon) Shift(dst, src vec, by int) {
	name := "VSHL"
	if by < 0 {
		name, by = "VUSHR", -by
	}
	n.emit("%s $%d, V%d.%s, V%d.%[4]s", name, by, src, n.shape(), dst)
}

func (n *neon) Swap(dst, src vec, bytes int) {
	if bytes == 4 {
		n.emit("VREV64 V%d.S4, V%d.S4", src, dst)
	} else {
		n.emit("VEXT $8, V%d.B16, V%[1]d.B16, V%d.B16", src, dst)
	}
}

func (n *neon) Bits(op vecOp, dst reg, a vec, b vector) {
	n.Op(op, a, a, b)
	n.Op(opAnd, a, a, lanesOf(n.target, n.element, func(k int) uint64 { return 1 << k }))
	for lanes := n.target.bytes / n.element.size; lanes > 1; lanes /= 2 {
		n.word(neonAddPairs, a, a, a)
	}
	n.emit("VMOV V%d.%s[0], R%d", a, n.shape()[:1], dst)
}

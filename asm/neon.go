package main

import (
	"bytes"
	"fmt"
)

var neonTarget = target{
	name:             "NEON",
	goarch:           "arm64",
	vectorBytes:      16,
	vectorRegisters:  30,
	integerRegisters: 16,
	productWidths:    []int{24, 16, 12, 8, 6, 5, 4, 3, 2, 1},
	expWidths:        []int{4, 2, 1},
	loadStore:        true,
	newBackend:       newNEON,
}

// Kernels get R0 to R15 and V0 to V29, and the back end keeps these registers for
// itself. R18, R27 and R28 belong to the system, the assembler and the Go runtime.
const (
	neonAddress = reg(16) // an address that had to be computed
	neonInteger = reg(17) // an integer operand that had to be loaded
	neonPool    = reg(19) // the address of the constants
	neonOperand = vec(30) // a vector operand that had to be loaded
	neonSum     = vec(31) // the sum in Horner
)

// neon is the back end for arm64. Go's assembler knows few of the floating-point
// vector instructions, so neon encodes the others itself, as a WORD. Each WORD has
// its mnemonic in a comment, which a test checks against a disassembler.
type neon struct {
	out     bytes.Buffer
	target  target
	element element
	pool    pool
}

func newNEON(t target, e element) backend { return &neon{target: t, element: e} }

// emit adds one instruction.
func (n *neon) emit(format string, args ...any) { fmt.Fprintf(&n.out, "\t"+format+"\n", args...) }

// lanes returns v as a vector of elements, as Go's assembler writes it.
func (n *neon) lanes(v vec) string {
	return fmt.Sprintf("V%d.%s", v, byElement(n.element, "S4", "D2"))
}

// firstLane returns the first element of v, as Go's assembler writes it.
func (n *neon) firstLane(v vec) string {
	return fmt.Sprintf("V%d.%s[0]", v, byElement(n.element, "S", "D"))
}

// moveLane returns the instruction that loads or stores one element.
func (n *neon) moveLane() string { return byElement(n.element, "FMOVS", "FMOVD") }

// A neonForm is an instruction on three vector registers.
type neonForm struct {
	mnemonic string
	encoding uint32 // for 32-bit lanes, with every register 0
	bitwise  bool   // The size of a lane is not encoded.
	reversed bool   // The instruction takes b first, and then a.
}

// neonForms holds the instruction for each operation. The maximum and the
// minimum are the forms that ignore a NaN, which fmax and fmin would return.
var neonForms = map[vecOp]neonForm{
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
	opZipLower:  {mnemonic: "zip1", encoding: 0x4e803800},
	opZipUpper:  {mnemonic: "zip2", encoding: 0x4e807800},
}

// neonAddPairs adds neighbouring lanes, as integers.
var neonAddPairs = neonForm{mnemonic: "addp", encoding: 0x4ea0bc00}

// word emits form as a WORD.
func (n *neon) word(form neonForm, dst, a, b vec) {
	// These are the places of the fields in an instruction. That of dst is 0.
	const (
		aShift     = 5
		bShift     = 16
		lanes64Bit = 1 << 22
	)
	if form.reversed {
		a, b = b, a
	}
	word := form.encoding | uint32(b)<<bShift | uint32(a)<<aShift | uint32(dst)

	arrangement := "16b"
	if !form.bitwise {
		arrangement = byElement(n.element, "4s", "2d")
		word |= byElement[uint32](n.element, 0, lanes64Bit)
	}

	name := func(v vec) string { return fmt.Sprintf("v%d.%s", v, arrangement) }
	n.emit("WORD $0x%08x // %s %s, %s, %s", word, form.mnemonic, name(dst), name(a), name(b))
}

// baseAndIndex returns a register that holds m's address, apart from m.disp. It
// may emit an addition.
func (n *neon) baseAndIndex(m mem) reg {
	if m.index == nil {
		return m.base
	}
	n.emit("ADD R%d, R%d, R%d", *m.index, m.base, neonAddress)
	return neonAddress
}

// address returns m as an operand. It may emit an addition.
func (n *neon) address(m mem) string { return fmt.Sprintf("%d(R%d)", m.disp, n.baseAndIndex(m)) }

// inFrame returns p as an operand.
func (n *neon) inFrame(p param) string { return fmt.Sprintf("%s+%d(FP)", p.name, p.offset) }

// integer returns v as a register or an immediate operand. It may emit a load.
func (n *neon) integer(v integer) string {
	switch v := v.(type) {
	case imm:
		return fmt.Sprintf("$%d", v)
	case reg:
		return fmt.Sprintf("R%d", v)
	default:
		n.Int(intMove, neonInteger, v)
		return n.integer(neonInteger)
	}
}

// inRegister returns a register that holds v. It may emit a load.
func (n *neon) inRegister(v vector) vec {
	if register, ok := v.(vec); ok {
		return register
	}
	n.Load(neonOperand, v)
	return neonOperand
}

func (n *neon) Begin(f *function) {
	fmt.Fprintf(&n.out, "\n// func %s%s\n", f.name, f.signature())
	fmt.Fprintf(&n.out, "TEXT ·%s(SB), NOSPLIT, $0-%d\n", f.name, f.frameSize)
	n.emit("MOVD $pool<>(SB), R%d", neonPool)
}

func (n *neon) End() { n.emit("RET") }

func (n *neon) Text() ([]byte, error) {
	text := fmt.Appendf(nil, "#include \"textflag.h\"\n%s\n", n.out.Bytes())

	words := n.pool.words()
	for k, word := range words {
		text = fmt.Appendf(text, "DATA pool<>+%d(SB)/8, $0x%016x\n", k*wordBytes, word)
	}
	text = fmt.Appendf(text, "GLOBL pool<>(SB), RODATA|NOPTR, $%d\n", len(words)*wordBytes)
	return text, nil
}

func (n *neon) Label(l label) { fmt.Fprintf(&n.out, "\n%s:\n", l) }
func (n *neon) Jump(to label) { n.emit("B %s", to) }

var neonBranches = map[condition]string{ifEqual: "BEQ", ifNotEqual: "BNE", ifLess: "BLT", ifNotLess: "BGE"}

func (n *neon) JumpIf(a reg, c condition, b integer, to label) {
	n.emit("CMP %s, R%d", n.integer(b), a)
	n.emit("%s %s", neonBranches[c], to)
}

// neonIntOps holds the operations that are one instruction, on a register or an immediate.
var neonIntOps = map[intOp]string{
	intMove:       "MOVD",
	intAdd:        "ADD",
	intSub:        "SUB",
	intOr:         "ORR",
	intShiftLeft:  "LSL",
	intShiftRight: "LSR",
}

func (n *neon) Int(op intOp, dst reg, src integer) {
	p, isParam := src.(param)
	switch {
	case op == intMove && isParam:
		n.emit("MOVD %s, R%d", n.inFrame(p), dst)
	case op == intMul:
		n.Int(intMove, neonInteger, src)
		n.emit("MUL R%d, R%d", neonInteger, dst)
	case op == intLowestBit:
		// Reverse the bits, and count the leading zeros.
		n.emit("RBIT %s, R%d", n.integer(src), dst)
		n.emit("CLZ R%d, R%d", dst, dst)
	default:
		n.emit("%s %s, R%d", neonIntOps[op], n.integer(src), dst)
	}
}

func (n *neon) LoadInt(dst reg, src mem)        { n.emit("MOVD %s, R%d", n.address(src), dst) }
func (n *neon) LoadUint8(dst reg, src mem)      { n.emit("MOVBU %s, R%d", n.address(src), dst) }
func (n *neon) LoadUint32(dst reg, src mem)     { n.emit("MOVWU %s, R%d", n.address(src), dst) }
func (n *neon) StoreInt(dst mem, src reg)       { n.emit("MOVD R%d, %s", src, n.address(dst)) }
func (n *neon) SetIntResult(dst param, src reg) { n.emit("MOVD R%d, %s", src, n.inFrame(dst)) }
func (n *neon) Prefetch(src mem)                { n.emit("PRFM %s, PLDL1KEEP", n.address(src)) }

func (n *neon) Load(dst vec, src vector) {
	switch src := src.(type) {
	case vec:
		n.emit("VMOV V%d.B16, V%d.B16", src, dst)
	case mem:
		// Vectors are loaded one at a time. By llvm-mca's estimates, loading pairs
		// with LDP is slower on Neoverse V2, and no faster elsewhere.
		n.emit("FMOVQ %s, F%d", n.address(src), dst)
	case constant:
		n.Load(dst, mem{base: neonPool, disp: n.pool.offset(src)})
	case param:
		n.emit("%s %s, F%d", n.moveLane(), n.inFrame(src), dst)
		n.emit("VDUP %s, %s", n.firstLane(dst), n.lanes(dst))
	case splat:
		// VLD1R takes no displacement. Adding it to the address costs an integer
		// instruction, where a load and a VDUP would occupy a vector unit.
		address := n.baseAndIndex(mem(src))
		if src.disp != 0 {
			n.emit("ADD $%d, R%d, R%d", src.disp, address, neonAddress)
			address = neonAddress
		}
		n.emit("VLD1R (R%d), [%s]", address, n.lanes(dst))
	}
}

func (n *neon) Gather(dst, spare vec, lane func(k int) mem) {
	n.emit("%s %s, F%d", n.moveLane(), n.address(lane(0)), dst)
	for k := 1; k < n.target.lanes(n.element); k++ {
		n.emit("%s %s, F%d", n.moveLane(), n.address(lane(k)), spare)
		n.emit("VMOV %s, V%d.%s[%d]", n.firstLane(spare), dst, byElement(n.element, "S", "D"), k)
	}
}

func (n *neon) LoadPieces(dst vec, piece func(k int) mem)  { n.Load(dst, piece(0)) }
func (n *neon) StorePieces(piece func(k int) mem, src vec) { n.Store(piece(0), src) }

func (n *neon) Store(dst mem, src vec)     { n.emit("FMOVQ F%d, %s", src, n.address(dst)) }
func (n *neon) StoreLane(dst mem, src vec) { n.emit("%s F%d, %s", n.moveLane(), src, n.address(dst)) }

func (n *neon) SetLaneResult(dst param, src vec) {
	n.emit("%s F%d, %s", n.moveLane(), src, n.inFrame(dst))
}

func (n *neon) Op(op vecOp, dst, a vec, b vector) { n.word(neonForms[op], dst, a, n.inRegister(b)) }

func (n *neon) AddProduct(dst, a vec, b vector) {
	factor := n.inRegister(b)
	n.emit("VFMLA %s, %s, %s", n.lanes(factor), n.lanes(a), n.lanes(dst))
}

func (n *neon) Horner(dst, x vec, c vector) {
	n.Load(neonSum, c)
	n.AddProduct(neonSum, dst, x)
	n.Load(dst, neonSum)
}

func (n *neon) Shift(dst, src vec, by int) {
	if by < 0 {
		n.emit("VUSHR $%d, %s, %s", -by, n.lanes(src), n.lanes(dst))
	} else {
		n.emit("VSHL $%d, %s, %s", by, n.lanes(src), n.lanes(dst))
	}
}

func (n *neon) Swap(dst, src vec, bytes int) {
	if bytes == 4 {
		n.emit("VREV64 V%d.S4, V%d.S4", src, dst)
	} else {
		n.emit("VEXT $8, V%d.B16, V%d.B16, V%d.B16", src, src, dst)
	}
}

func (n *neon) SplatPiece(dst, src vec, _ int) { n.Load(dst, src) }

// Bits keeps bit k of the result in lane k, and adds up the lanes, because NEON
// has no instruction that collects a bit from each.
func (n *neon) Bits(op vecOp, dst reg, a vec, b vector) {
	laneBits := newConstant(n.target, n.element, func(k int) uint64 { return 1 << k })
	n.Op(op, a, a, b)
	n.Op(opAnd, a, a, laneBits)
	for lanes := n.target.lanes(n.element); lanes > 1; lanes /= 2 {
		n.word(neonAddPairs, a, a, a)
	}
	n.emit("VMOV %s, R%d", n.firstLane(a), dst)
}

package x86

import (
	"slices"
	"strconv"

	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// The registers, each kind in the order of its hardware numbers.
const (
	RAX mir.Reg = iota + 1
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	// XMM0 + n is vector register n, at any length.
	XMM0
	// K0 + n is mask register n.
	K0 = XMM0 + 32

	registerCount = K0 + 8
)

// The register classes.
const (
	GPR mir.Class = iota + 1
	// Vec holds floats and vectors: 16 registers, or 32 with AVX-512.
	Vec
	// Mask is k1 to k7.
	Mask
	// VecLow is the 16 registers that need no EVEX. The Builder asks for it where it must.
	VecLow
)

// The values of mir.Inst.Clobbers.
const (
	clobbersCall = iota + 1
	clobbersSwitch
)

var gprNames = [4][16]string{
	{"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"},
	{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"},
	{"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"},
	{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"},
}

var (
	callerSaved = []mir.Reg{RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11}
	// calleeSaved ends with the two that a frame may reserve.
	calleeSaved = []mir.Reg{R14, R15, R12, R13, RBX, RBP}
)

// registerFiles is indexed by whether there is AVX-512, then by how many registers are reserved.
var registerFiles = [2][3]*mir.RegisterFile{
	{newRegisterFile(false, 0), newRegisterFile(false, 1), newRegisterFile(false, 2)},
	{newRegisterFile(true, 0), newRegisterFile(true, 1), newRegisterFile(true, 2)},
}

// Registers is the register file for a function with this frame and these variables. It lacks
// rbp if the frame may need a frame pointer, and rbx too if it is both dynamic and realigned.
func Registers(frame *Frame, vars []mir.VarInfo) *mir.RegisterFile {
	realigned := false
	for _, object := range frame.Objects {
		realigned = realigned || object.Align > stackAlign
	}
	isWide := func(v mir.VarInfo) bool { return v.Bytes > stackAlign }
	reserved := 0
	switch {
	case realigned && frame.Pointer:
		reserved = 2
	case realigned || frame.Pointer || slices.ContainsFunc(vars, isWide):
		reserved = 1
	}
	if frame.Features.Has(cpu.AVX512) {
		return registerFiles[1][reserved]
	}
	return registerFiles[0][reserved]
}

func newRegisterFile(avx512 bool, reserved int) *mir.RegisterFile {
	registers := make([]mir.Register, registerCount)
	for r := RAX; r < registerCount; r++ {
		registers[r].Name = registerName(r)
	}
	general := append(append([]mir.Reg{}, callerSaved...), calleeSaved[:len(calleeSaved)-reserved]...)
	vectors := registerRange(XMM0, 16)
	var masks []mir.Reg
	if avx512 {
		vectors = registerRange(XMM0, 32)
		masks = registerRange(K0+1, 7)
	}
	return &mir.RegisterFile{
		Registers: registers,
		Classes: []mir.RegisterClass{
			GPR:    {Name: "gpr", Registers: general},
			Vec:    {Name: "vec", Registers: vectors},
			Mask:   {Name: "mask", Registers: masks},
			VecLow: {Name: "veclow", Registers: vectors[:16]},
		},
		Clobbers: [][]mir.Reg{
			clobbersCall - 1:   append(append(append([]mir.Reg{}, callerSaved...), vectors...), masks...),
			clobbersSwitch - 1: {R10, R11},
		},
	}
}

func registerName(r mir.Reg) string {
	switch {
	case r >= K0:
		return "k" + strconv.Itoa(int(r-K0))
	case r >= XMM0:
		return "xmm" + strconv.Itoa(int(r-XMM0))
	}
	return gprNames[3][r-RAX]
}

func registerRange(first mir.Reg, count int) []mir.Reg {
	regs := make([]mir.Reg, count)
	for i := range regs {
		regs[i] = first + mir.Reg(i)
	}
	return regs
}

// kindOf tells which kind of register r is.
func kindOf(r mir.Reg) kinds {
	switch {
	case r >= K0:
		return kindMask
	case r >= XMM0:
		return kindVec
	}
	return kindGPR
}

const stackAlign = 16

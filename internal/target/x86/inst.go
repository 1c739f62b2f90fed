package x86

import (
	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// reg is a mir.Reg, in less room.
type reg uint8

// numbers gives each register's hardware number.
var numbers = func() (n [256]uint8) {
	for r := RAX; r < registerCount; r++ {
		n[r] = uint8(r - [...]mir.Reg{GPR: RAX, Vec: XMM0, Mask: K0}[BankOf(r)])
	}
	return n
}()

// regSet has a bit for each register, and one for the flags.
type regSet uint64

const flagsBit regSet = 1 << 63

func (r reg) set() regSet { return 1 << (r & 63) &^ 1 }

func (r reg) kind() kinds { return kindOf(mir.Reg(r)) }

func setOf(regs []mir.Reg) (s regSet) {
	for _, r := range regs {
		s |= reg(r).set()
	}
	return s
}

// The emitter's own spaces.
const (
	spaceSlot  = spaceCount + iota // Func.Slots[ref]
	spaceTable                     // Frame.JumpTables[ref]
)

// memory is an address in real registers.
type memory struct {
	disp, ref   int32
	base, index reg
	scale       uint8
	space       Space
}

func based(base mir.Reg, disp int64) memory { return memory{base: reg(base), disp: int32(disp)} }

// inst is one machine instruction, with real registers.
type inst struct {
	form *form // nil once it is deleted
	imm  int64
	memory
	regs     [placeCount]reg
	mask     reg
	size     uint8
	mode     uint8
	cond     Cond
	inMemory bool // whether rm is memory
	move     bool // it only copies a register, a slot or a constant, so it may be moved or dropped
	caught   bool // it is a call that ends its block
	isMoved  bool // as Options.IsMoved says

	updatesSlot bool      // it works on a slot, in place of a reload, an operation and a spill
	from        *mir.Inst // nil if it is the emitter's own

	uses, defs regSet
	usedTwice  regSet
	liveAfter  regSet
}

// The forms that the emitter itself makes, by their place in the table's entries.
const (
	formLoad     = 0 // of moves
	formStore    = 1
	formLoadImm  = 2 // of MOV
	formStoreImm = 3

	formRegister  = 0 // of ADD to XOR
	formImm       = 1
	formChange    = 2
	formChangeImm = 3

	formCompareImm = 2
	formIndirect   = 1 // of calls and jumps
)

func formOf(op mir.Op, index int) *form { return &formsOf(op)[index] }

// findForm is the form of op at this size whose first two arguments are of the given kinds.
func findForm(op mir.Op, size uint8, first, second kinds) *form {
	shape := signature(first) | signature(second)<<8
	for i := range formsOf(op) {
		if f := formOf(op, i); shape&^f.accepts == 0 && f.sizes&size != 0 {
			return f
		}
	}
	return nil
}

// regReg is an instruction with r in ModRM.reg and rm in ModRM.rm.
func regReg(f *form, size uint8, r, rm mir.Reg) *inst {
	return &inst{form: f, size: size, regs: [placeCount]reg{inReg: reg(r), inRM: reg(rm)}}
}

func regMem(f *form, size uint8, r mir.Reg, m memory) *inst {
	return &inst{form: f, size: size, regs: [placeCount]reg{inReg: reg(r)}, memory: m, inMemory: true}
}

func regImm(f *form, r mir.Reg, imm int64) *inst {
	return &inst{form: f, size: 8, regs: [placeCount]reg{inRM: reg(r)}, imm: imm}
}

// rmBytes is the width of the rm argument.
func (in *inst) rmBytes() uint8 {
	f := in.form
	if in.mode&modeBroadcast == 0 {
		return f.params[f.at[inRM]].width.bytes(in.size)
	}
	return f.elementBytes()
}

// elementBytes is the size of the element that f broadcasts.
func (f *form) elementBytes() uint8 {
	if f.quirks&wideEVEX != 0 {
		return 8
	}
	return 4
}

// encoding picks the shortest encoding that in can have.
func (in *inst) encoding(features cpu.Features) encodings {
	if in.form.encodable == legacy {
		return legacy
	}
	r := &in.regs
	if (numbers[r[inReg]]|numbers[r[inRM]]|numbers[r[inV]])&16 != 0 {
		return evex
	}
	usable := in.form.encodingsIn(features, int(in.size), in.mode)
	return usable & -usable
}

package x86

import (
	"math/bits"
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// block is the emitter's view of a mir.Block.
type block struct {
	start, end int32 // in Emitter.insts
	liveIn     regSet
	killed     regSet

	target        mir.BlockID // where a jump to it really leads
	before, after mir.BlockID // edge blocks placed next to it, or zero
	position      int32       // in the final order
	handler       int32       // if it ends in a call that is caught, 1 + an index of Frame.Handlers

	placed   bool
	reached  bool
	queued   bool
	aligned  bool
	landing  bool // the unwinder jumps to it
	dirtyIn  bool // the upper halves of the vector registers may be in use
	hasCall  bool
	dirtyOut bool
}

func (e *Emitter) instsOf(b mir.BlockID) []inst {
	return e.insts[e.blocks[b].start:e.blocks[b].end]
}

// decode fills e.insts and e.blocks. Jumps are left out: a block's Succs tell of them.
func (e *Emitter) decode() {
	f := e.f
	count := 0
	for b := range f.Blocks {
		count += len(f.Blocks[b].Insts)
	}
	e.insts, e.exits = slices.Grow(e.insts[:0], count), e.exits[:0]
	e.blocks = dense.Zeroed(e.blocks, len(f.Blocks))
	for i, set := range f.File.Clobbers {
		e.clobbers[i+1] = setOf(set)
	}
	for b := range f.Blocks {
		block := &e.blocks[b]
		block.start = int32(len(e.insts))
		source := f.Blocks[b].Insts
		for i := range source {
			from := &source[i]
			if from.Op == STATE || from.Op == LEAVE {
				e.decodeExit(source[i:])
				block.hasCall = true
				break
			}
			operands := f.OperandsOf(from)
			if from.Op == mir.Jump || from.Op == mir.Copy && operands[0].Reg == operands[1].Reg {
				continue
			}
			e.insts = append(e.insts, inst{from: from})
			in := &e.insts[len(e.insts)-1]
			switch from.Op {
			case mir.Copy:
				e.decodeCopy(in, operands)
			case mir.Spill:
				e.decodeSlotMove(in, formStore, &operands[1], &operands[0])
			case mir.Reload:
				e.decodeSlotMove(in, formLoad, &operands[0], &operands[1])
			default:
				e.decodeTarget(in, from, operands)
			}
			if from.Op == CALL {
				block.handler, in.imm = int32(from.Imm), 0
				in.caught = block.handler != 0
			}
			if in.size > 16 {
				block.dirtyOut = true
			} else if isCall(from.Op) {
				block.dirtyOut = false
			}
			if from.Flags&mir.ReturnsTwice != 0 && e.options.File.TracksBranches {
				// The second return is an indirect jump.
				e.insts = append(e.insts, inst{form: formOf(opEndbr, 0), from: from})
			}
			block.hasCall = block.hasCall || isCall(from.Op)
		}
		block.end = int32(len(e.insts))
	}
}

// movedBytes is how much of r a move must carry: a power of two, and 4 at least.
func (e *Emitter) movedBytes(r mir.Reg, first, second mir.Var) uint8 {
	limit := uint8(8)
	if kindOf(r) == kindVec {
		limit = uint8(e.options.CPU.RegisterBits() / 8)
	}
	if first == 0 {
		first = second
	}
	if first == 0 || e.f.Vars[first].Bytes == 0 {
		return limit
	}
	return uint8(min(int64(limit), slotBytes(int64(e.f.Vars[first].Bytes))))
}

func slotBytes(size int64) int64 { return 1 << bits.Len64(uint64(max(size, 4)-1)) }

func (e *Emitter) decodeCopy(in *inst, operands []mir.Operand) {
	to, from := operands[0].Reg, operands[1].Reg
	toKind, fromKind := kindOf(to), kindOf(from)
	in.size = e.movedBytes(to, operands[0].Var, operands[1].Var)
	in.regs[inReg] = reg(to)
	in.regs[inRM] = reg(from)
	switch both := toKind | fromKind; {
	case both == kindGPR:
		in.form = formOf(MOV, formLoad)
	case both == kindVec:
		in.form = formOf(MOVAPS, formLoad)
		in.size = max(in.size, 16)
	case both&kindMask != 0:
		in.form = findForm(KMOV, in.size, toKind, fromKind)
	default:
		in.size = min(in.size, 8)
		in.form = findForm(MOVD, in.size, toKind, fromKind)
		if toKind == kindGPR {
			in.regs[inReg], in.regs[inRM] = reg(from), reg(to)
		}
	}
	in.defs = reg(to).set()
	in.uses = reg(from).set()
	in.move = true
}

func (e *Emitter) decodeSlotMove(in *inst, direction int, register, slot *mir.Operand) {
	r := reg(register.Reg)
	room := slotBytes(e.f.Slots[slot.Slot-1].Size)
	in.size = uint8(min(room, int64(e.movedBytes(register.Reg, register.Var, slot.Var))))
	in.memory = memory{space: spaceSlot, ref: slot.Slot - 1}
	in.inMemory = true
	in.regs[inReg] = r
	switch {
	case r.kind() == kindGPR:
		in.form = formOf(MOV, direction)
	case r.kind() == kindMask && direction == formLoad:
		in.form = findForm(KMOV, in.size, kindMask, kindMemory)
	case r.kind() == kindMask:
		in.form = findForm(KMOV, in.size, kindMemory, kindMask)
	case in.size >= 16:
		in.form = formOf(MOVUPS, direction)
	default:
		in.form = formOf(MOVSS+mir.Op(in.size/8), direction)
		in.size = 0
	}
	if direction == formLoad {
		in.defs = r.set()
		in.move = true
	} else {
		in.uses = r.set()
	}
}

func (e *Emitter) decodeTarget(in *inst, from *mir.Inst, operands []mir.Operand) {
	entry := &table[from.Op]
	f := formOf(from.Op, int(from.Form))
	in.form = f
	in.imm = from.Imm
	in.size = from.Size
	in.mode = from.Mode &^ modeBase
	in.cond = Cond(from.Cond)
	in.ref = from.Ref
	in.move = from.Flags&mir.Remat != 0
	next := 0
	for i := range f.params {
		p := &f.params[i]
		switch {
		case p.place == inRM && from.Space != 0:
			next += in.decodeAddress(from, operands[next:])
		case p.kinds&kindRegister != 0:
			in.regs[p.place] = reg(operands[next].Reg)
			next++
		}
	}
	if from.Mode&modeMasked != 0 {
		in.mask = reg(operands[next].Reg)
	}
	for i := range operands {
		set := reg(operands[i].Reg).set()
		if operands[i].Role == mir.Use {
			in.usedTwice |= in.uses & set
			in.uses |= set
		} else {
			in.defs |= set
		}
	}
	in.defs |= e.clobbers[from.Clobbers]
	if entry.traits&readsFlags != 0 {
		in.uses |= flagsBit
	}
	if entry.traits&(writesFlags|keepsCarry) == writesFlags {
		in.defs |= flagsBit
	}
	switch from.Op {
	case ENTRY, CALL, TAILCALL, RET:
		in.size = e.widestOperand(operands)
	case VONES:
		in.spellOnes(e.options.CPU)
	}
}

// decodeAddress returns how many of the operands the address takes.
func (in *inst) decodeAddress(from *mir.Inst, operands []mir.Operand) int {
	in.inMemory = true
	in.space = Space(from.Space - 1)
	in.disp = from.Disp
	in.scale = from.Scale
	count := 0
	if from.Mode&modeBase != 0 {
		in.base = reg(operands[0].Reg)
		count++
	}
	if from.Scale != 0 {
		in.index = reg(operands[count].Reg)
		count++
	}
	return count
}

// widestOperand is the size of the longest vector that crosses a call, if it is over 16 bytes.
func (e *Emitter) widestOperand(operands []mir.Operand) (size uint8) {
	for _, operand := range operands {
		if operand.Var != 0 && e.f.Vars[operand.Var].Bytes > 16 {
			size = max(size, e.f.Vars[operand.Var].Bytes)
		}
	}
	return size
}

func (in *inst) spellOnes(features cpu.Features) {
	in.regs[inRM] = in.regs[inReg]
	in.regs[inV] = in.regs[inReg]
	if in.encoding(features) == evex {
		in.form = formOf(VPTERNLOGD, 0)
		in.imm = 0xFF
	} else {
		in.form = formOf(PCMPEQD, 0)
	}
}

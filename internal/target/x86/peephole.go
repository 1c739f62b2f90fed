package x86

import (
	"math/bits"

	"pablo/internal/base/dense"
	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// loads remembers, within a block, the registers that hold a slot or a constant not yet used.
type loads struct {
	fresh regSet
	at    [64]int32 // the index of each one's load
	// stored has, for each slot, the index of the last instruction that wrote it.
	stored []int32
}

// improve applies the peepholes that need real registers, and drops deleted instructions.
func (e *Emitter) improve() {
	e.findLiveRegisters()
	e.loads.stored = dense.Zeroed(e.loads.stored, len(e.f.Slots))
	for b := range mir.BlockID(len(e.blocks)) {
		e.markLiveAfter(b)
		e.improveBlock(&e.blocks[b])
	}
}

func (e *Emitter) improveBlock(b *block) {
	loads := &e.loads
	loads.fresh = 0
	previous := &inst{}
	deleted := false
	for i := b.start; i < b.end; i++ {
		in := &e.insts[i]
		if in.form == nil {
			deleted = true
			continue
		}
		touched := in.uses | in.defs
		if dying := loads.fresh & in.uses &^ in.usedTwice & (in.defs | ^in.liveAfter); dying != 0 {
			deleted = e.foldLoad(in, dying) || deleted
		}
		loads.fresh &^= touched
		if in.form == formOf(CMP, formCompareImm) && in.imm == 0 && !in.inMemory {
			in.form = formOf(TEST, 0)
			in.regs[inReg] = in.regs[inRM]
		}
		if previous.form != nil && previous.defs&in.uses != 0 {
			deleted = e.combine(previous, in, i, b) || deleted
		}
		if in.form == nil {
			continue
		}
		in.simplify()
		switch {
		case !in.inMemory:
		case in.move && isPlainLoad(in):
			loads.fresh |= in.defs
			loads.at[in.regs[inReg]&63] = i
		case in.space == spaceSlot && in.form.at[inRM] == 0:
			loads.stored[in.ref] = i
		}
		previous = in
	}
	if deleted {
		e.compact(b)
	}
}

func (e *Emitter) compact(b *block) {
	end := b.start
	for i := b.start; i < b.end; i++ {
		if e.insts[i].form != nil {
			e.insts[end] = e.insts[i]
			end++
		}
	}
	b.end = end
}

func isPlainLoad(in *inst) bool {
	switch in.form.op {
	case MOV, MOVSS, MOVSD, MOVUPS, MOVAPS, MOVDQU, MOVDQA, VPBROADCASTD, VPBROADCASTQ:
		return true
	}
	return false
}

// foldLoad makes in read memory in place of one of the dying registers, if it can.
func (e *Emitter) foldLoad(in *inst, dying regSet) bool {
	f := in.form
	if in.inMemory || f.at[inRM] < 0 || in.mode&modeRounded != 0 {
		return false
	}
	folded := *in
	if dying&in.regs[inRM].set() == 0 && !folded.exchangeSources(dying, e.options.CPU) {
		return false
	}
	r := folded.regs[inRM]
	source := &folded.form.params[folded.form.at[inRM]]
	if source.kinds&kindMemory == 0 || source.role != mir.Use {
		return false
	}
	at := e.loads.at[r&63]
	load := &e.insts[at]
	if load.space == spaceSlot && e.loads.stored[load.ref] > at {
		return false
	}
	if op := load.form.op; op == VPBROADCASTD || op == VPBROADCASTQ {
		folded.mode |= modeBroadcast
		sameLanes := load.rmBytes() == f.elementBytes() && load.size >= in.size
		if !sameLanes || f.encodingsIn(e.options.CPU, int(in.size), folded.mode) == 0 {
			return false
		}
	} else if width := folded.rmBytes(); width > load.rmBytes() || width == 16 && load.disp%16 != 0 {
		return false
	}
	folded.regs[inRM] = 0
	folded.inMemory = true
	folded.memory = load.memory
	folded.uses &^= r.set()
	folded.move = false
	*in = folded
	load.form = nil
	return true
}

// exchangeSources brings one of the wanted registers to rm, where that keeps in's meaning.
func (in *inst) exchangeSources(wanted regSet, features cpu.Features) bool {
	op, regs := in.form.op, &in.regs
	switch {
	case (op == CMP || op == TEST) && wanted&regs[inReg].set() != 0:
		if op == CMP {
			in.form = formOf(CMP, formStore)
		}
		regs[inReg], regs[inRM] = regs[inRM], regs[inReg]
		return true
	case wanted&regs[inV].set() == 0 || !features.Has(cpu.AVX2):
		return false
	case op == VPTERNLOGD || op == VPTERNLOGQ:
		in.imm = in.imm&0x99 | in.imm&0x22<<1 | in.imm&0x44>>1
	case table[op].traits&commutes == 0 || in.form.at[asResult] >= 0:
		return false
	}
	regs[inV], regs[inRM] = regs[inRM], regs[inV]
	return true
}

// combine merges in, which is e.insts[at], with the instruction before it, whose result it reads.
// It reports whether it deleted either.
func (e *Emitter) combine(previous, in *inst, at int32, b *block) bool {
	switch op := in.form.op; {
	case op == ADD || op == SUB || op == SHL:
		return useLea(previous, in)
	case op == TEST && at+1 < b.end:
		return dropTest(previous, in, &e.insts[at+1])
	case op == MOV && in.inMemory && in.space == spaceSlot && at-2 >= b.start && previous == &e.insts[at-1]:
		return changeSlot(&e.insts[at-2], previous, in)
	}
	return false
}

// result is the register of in's first argument.
func (in *inst) result() reg { return in.regs[in.form.params[0].place] }

// useLea turns a copy and a two-address addition or small shift into a lea.
func useLea(copied, in *inst) bool {
	if copied.form != formOf(MOV, formLoad) || copied.inMemory || in.inMemory ||
		in.size < 4 || copied.size < in.size || in.liveAfter&flagsBit != 0 || in.result() != copied.result() {
		return false
	}
	to, from := copied.result(), copied.regs[inRM]
	address := memory{base: from, scale: 1}
	switch imm := int32(in.imm); {
	case in.form == formOf(ADD, formRegister):
		address.index = in.regs[inRM]
		if address.index == to {
			address.index = from
		}
	case in.form == formOf(ADD, formImm):
		address.disp = imm
	case in.form == formOf(SUB, formImm) && imm != -1<<31:
		address.disp = -imm
	case in.form == formOf(SHL, 0) && imm == 1:
		address.index = from
	case in.form == formOf(SHL, 0) && (imm == 2 || imm == 3):
		address = memory{index: from, scale: 1 << imm}
	default:
		return false
	}
	in.form = formOf(LEA, 0)
	in.regs = [placeCount]reg{inReg: to}
	in.memory = address
	in.inMemory = true
	in.uses = address.base.set() | address.index.set()
	in.defs = to.set()
	copied.form = nil
	return true
}

// dropTest deletes the test of a result whose own flags tell next the same.
func dropTest(previous, test, next *inst) bool {
	r := test.regs[inRM]
	if r != test.regs[inReg] || previous.size != test.size || previous.defs != r.set()|flagsBit {
		return false
	}
	switch previous.form.op {
	case AND, OR, XOR:
	case ADD, SUB, NEG, ANDN, BLSR:
		zeroOrSign := next.cond&^1 == Equal || next.cond&^1 == Sign
		if next.form == nil || next.uses&flagsBit == 0 || next.liveAfter&flagsBit != 0 || !zeroOrSign {
			return false
		}
	default:
		return false
	}
	previous.liveAfter |= flagsBit
	test.form = nil
	return true
}

// changeSlot turns a reload, an operation and a spill to the same slot into one instruction.
func changeSlot(reload, in, spill *inst) bool {
	op, r := in.form.op, spill.regs[inReg]
	areMoves := spill.form == formOf(MOV, formStore) && reload.form == formOf(MOV, formLoad)
	sameBytes := reload.memory == spill.memory && in.size == spill.size && in.size == reload.size
	hasOtherUse := (in.usedTwice|spill.liveAfter)&r.set() != 0
	changesRegister := ADD <= op && op <= XOR && !in.inMemory && in.result() == r
	if !areMoves || !sameBytes || hasOtherUse || !changesRegister || reload.result() != r {
		return false
	}
	spill.regs = [placeCount]reg{}
	if in.form == formOf(op, formImm) {
		spill.form = formOf(op, formChangeImm)
	} else {
		spill.form = formOf(op, formChange)
		spill.regs[inReg] = in.regs[inRM]
	}
	spill.imm = in.imm
	spill.from, spill.updatesSlot = in.from, true
	spill.uses = in.uses &^ r.set()
	spill.defs = flagsBit
	reload.form = nil
	in.form = nil
	return true
}

// simplify replaces in by a shorter or faster instruction with the same effect.
func (in *inst) simplify() {
	flagsDead := in.liveAfter&flagsBit == 0
	switch f := in.form; f.op {
	case MOV:
		if f == formOf(MOV, formLoadImm) && in.imm == 0 && flagsDead {
			in.form = formOf(XOR, formRegister)
			in.regs[inReg] = in.regs[inRM]
			in.size = 4
			in.defs |= flagsBit
			in.move = false
		}
	case ADD, SUB:
		if in.imm == 128 && flagsDead && f == formOf(f.op, formImm) {
			in.form = formOf(ADD+SUB-f.op, formImm)
			in.imm = -128
		}
	case AND:
		if f == formOf(AND, formImm) && in.size == 8 && bits.Len64(uint64(in.imm)) < 32 {
			in.size = 4
		}
	case LEA:
		in.shortenAddress()
	}
}

// shortenAddress spares an address the displacement that its form would force on it.
func (m *memory) shortenAddress() {
	switch {
	case m.space != Plain || m.index == 0:
	case m.base == 0 && m.scale == 1:
		m.base, m.index = m.index, 0
	case m.base == 0 && m.scale == 2:
		m.base, m.scale = m.index, 1
	case m.scale == 1 && m.disp == 0 && numbers[m.base]&7 == 5:
		m.base, m.index = m.index, m.base
	}
}

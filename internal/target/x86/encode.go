package x86

import (
	"cmp"
	"encoding/binary"
)

var prefixBytes = [4]uint8{0, 0x66, 0xF3, 0xF2}

// widening has the quirk that sets W under each encoding.
var widening = [...]quirks{vex: wideVEX, evex: wideEVEX}

// fields are the parts of an instruction that its encoding is made from.
type fields struct {
	opcode    uint8
	reg, v    uint8
	rm, index uint8 // rm is also the base register, or the one in the opcode
	w         uint8
	immBytes  uint8
	hasModRM  bool
}

// signedImm is in's immediate as the instruction sees it, sign-extended.
func (in *inst) signedImm() int64 {
	if in.form.params[in.form.at[inImm]].width == 1 {
		return in.imm & 0xFF
	}
	unused := 64 - 8*in.size
	return in.imm << unused >> unused
}

// encode appends in. Of equal encodings it picks the one that the GNU assembler does.
func (a *assembler) encode(in *inst, encoding encodings) {
	f := in.form
	x := fields{
		opcode:   f.opcode,
		reg:      numbers[in.regs[inReg]],
		v:        numbers[in.regs[inV]],
		rm:       numbers[in.regs[inRM]|in.regs[inOpcode]],
		hasModRM: f.at[inRM] >= 0 || f.quirks&bothFields != 0,
	}
	if f.digit >= 0 {
		x.reg = uint8(f.digit)
	}
	if in.inMemory {
		x.rm, x.index = numbers[in.base], numbers[in.index]
		if in.space.IsSegmented() {
			a.bytes = append(a.bytes, 0x64)
		}
	}
	size := in.size
	if f.quirks&sizeInOpcode != 0 {
		size = 0
	}
	if size == 8 || f.quirks&wide != 0 || f.quirks&widening[encoding] != 0 {
		x.w = 1
	}
	imm := in.imm
	if f.at[inImm] >= 0 {
		imm = x.setImmediate(in)
	}
	dispUnit := int32(1)
	switch encoding {
	case legacy:
		a.legacyPrefix(in, &x, size)
	case vex:
		a.vexPrefix(in, &x)
	default:
		a.evexPrefix(in, &x)
		if in.inMemory {
			dispUnit = int32(cmp.Or(f.unit, in.rmBytes()))
		}
	}
	a.bytes = append(a.bytes, x.opcode)
	switch {
	case in.inMemory:
		a.address(&in.memory, &x, dispUnit)
	case x.hasModRM:
		a.bytes = append(a.bytes, 0xC0|x.reg&7<<3|x.rm&7)
	case f.trailer != 0:
		a.bytes = append(a.bytes, f.trailer)
	case f.takesSymbol():
		kind, addend := symbolReloc(f.op)
		a.refer(kind, in.ref, addend)
	}
	if x.immBytes != 0 {
		end := len(a.bytes) + int(x.immBytes)
		a.bytes = binary.LittleEndian.AppendUint64(a.bytes, uint64(imm))[:end]
	}
}

// setImmediate picks the shortest opcode for in's immediate, and returns the immediate.
func (x *fields) setImmediate(in *inst) int64 {
	f := in.form
	p := &f.params[f.at[inImm]]
	if p.kinds == kindVec {
		x.immBytes = 1
		return int64(numbers[in.regs[inImm]]) << 4
	}
	imm := in.signedImm()
	x.immBytes = min(in.size, 4)
	accumulator := !in.inMemory && x.rm == 0
	switch {
	case f.escape == 0 && f.opcode == 0xC1 && imm == 1:
		x.opcode, x.immBytes = 0xD1, 0
	case p.width == 1:
		x.immBytes = 1
	case p.width == 8:
		if in.size < 8 || imm != int64(int32(imm)) {
			x.opcode, x.hasModRM, x.immBytes = 0xB8|x.rm&7, false, in.size
		}
	case (f.opcode == 0x81 || f.opcode == 0x69) && in.size > 1 && imm == int64(int8(imm)):
		x.opcode, x.immBytes = f.opcode|2, 1
	case f.opcode == 0x81 && accumulator:
		x.opcode, x.hasModRM = x.reg<<3|5, false
	case f.opcode == 0xF7 && accumulator:
		x.opcode, x.hasModRM = 0xA9, false
	}
	return imm
}

func (a *assembler) legacyPrefix(in *inst, x *fields, size uint8) {
	f := in.form
	switch {
	case f.quirks&reversible != 0 && !in.inMemory:
		x.opcode ^= 2
		x.reg, x.rm = x.rm, x.reg
	case f.at[inOpcode] >= 0:
		x.opcode |= x.rm & 7
	case f.op == SETCC || f.op == CMOV:
		x.opcode |= uint8(in.cond)
	}
	rex := x.w<<3 | x.reg>>3<<2 | x.index>>3<<1 | x.rm>>3
	switch {
	case size == 2:
		a.bytes = append(a.bytes, 0x66)
	case size == 1 && f.op == MOV && !x.hasModRM:
		x.opcode &^= 8
	case size == 1:
		x.opcode &^= 1
	}
	if in.needsByteREX(inRM) || in.needsByteREX(inReg) {
		rex |= 0x40
	}
	if in.mode&modeLocked != 0 {
		a.bytes = append(a.bytes, 0xF0)
	}
	if in.mode&modeUntracked != 0 {
		a.bytes = append(a.bytes, 0x3E)
	}
	if f.prefix != 0 {
		a.bytes = append(a.bytes, prefixBytes[f.prefix])
	}
	if rex != 0 {
		a.bytes = append(a.bytes, 0x40|rex)
	}
	switch f.escape {
	case 1:
		a.bytes = append(a.bytes, 0x0F)
	case 2:
		a.bytes = append(a.bytes, 0x0F, 0x38)
	case 3:
		a.bytes = append(a.bytes, 0x0F, 0x3A)
	}
}

// needsByteREX reports whether a place holds spl, bpl, sil or dil, which are ah to bh without REX.
func (in *inst) needsByteREX(p place) bool {
	f := in.form
	return in.regs[p]-reg(RSP) < 4 && f.at[p] >= 0 && f.params[f.at[p]].width.bytes(in.size) == 1
}

func (a *assembler) vexPrefix(in *inst, x *fields) {
	f := in.form
	prefix := f.prefix
	if f.store != 0 && !in.inMemory && x.rm >= 8 && x.reg < 8 {
		x.opcode = f.store // the other direction fits the short prefix
		x.reg, x.rm = x.rm, x.reg
		if f.op == MOVQ {
			prefix = 1
		}
	}
	last := ^x.v&15<<3 | prefix
	if in.size == 32 || f.quirks&longVEX != 0 {
		last |= 4
	}
	if f.escape == 1 && x.w|(x.rm|x.index)>>3 == 0 {
		a.bytes = append(a.bytes, 0xC5, ^x.reg&8<<4|last)
		return
	}
	a.bytes = append(a.bytes, 0xC4, ^x.reg&8<<4|^x.index&8<<3|^x.rm&8<<2|f.escape, x.w<<7|last)
}

func (a *assembler) evexPrefix(in *inst, x *fields) {
	extra := x.rm >> 4 << 3
	if in.inMemory {
		extra = x.index
	}
	last := in.size>>5<<5 | ^(x.v|x.index)&16>>1 | numbers[in.mask]
	if in.mode&modeRounded != 0 {
		last = last&0x0F | 0x10 | uint8(in.cond)<<5
	}
	if in.mode&modeZeroing != 0 {
		last |= 0x80
	}
	if in.mode&modeBroadcast != 0 {
		last |= 0x10
	}
	a.bytes = append(a.bytes, 0x62,
		^x.reg&8<<4|^extra&8<<3|^x.rm&8<<2|^x.reg&16|in.form.escape,
		x.w<<7|^x.v&15<<3|4|in.form.prefix,
		last)
}

// address appends ModRM, SIB and displacement. A one-byte displacement counts in dispUnit.
func (a *assembler) address(m *memory, x *fields, dispUnit int32) {
	const useSIB, noBase = 4, 5
	modRM := x.reg & 7 << 3
	if m.space > PlusModuleOffset {
		a.bytes = append(a.bytes, modRM|noBase)
		a.relative(m, int64(m.disp)-4-int64(x.immBytes))
		return
	}
	sib := uint8(useSIB << 3)
	if m.index != 0 {
		sib = uint8(log2(m.scale))<<6 | x.index&7<<3
	}
	if m.base == 0 {
		a.bytes = append(a.bytes, modRM|useSIB, sib|noBase)
		a.displacement(m)
		return
	}
	short := m.disp >> log2(uint8(dispUnit))
	switch {
	case m.space.hasSymbol():
		modRM |= 0x80
	case m.disp == 0 && x.rm&7 != noBase:
	case m.disp&(dispUnit-1) == 0 && short == int32(int8(short)):
		modRM |= 0x40
	default:
		modRM |= 0x80
	}
	if m.index != 0 || x.rm&7 == useSIB {
		a.bytes = append(a.bytes, modRM|useSIB, sib|x.rm&7)
	} else {
		a.bytes = append(a.bytes, modRM|x.rm&7)
	}
	switch modRM >> 6 {
	case 1:
		a.bytes = append(a.bytes, uint8(short))
	case 2:
		a.displacement(m)
	}
}

// displacement appends the long form.
func (a *assembler) displacement(m *memory) {
	if m.space.hasSymbol() {
		a.refer(relocKinds[m.space], m.ref, int64(m.disp))
	} else {
		a.bytes = binary.LittleEndian.AppendUint32(a.bytes, uint32(m.disp))
	}
}

// relative appends the displacement from rip of something whose place is not yet known.
func (a *assembler) relative(m *memory, addend int64) {
	switch m.space {
	case Pool:
		a.referToData(0, addend)
	case spaceTable:
		a.referToData(m.ref+1, addend)
	default:
		a.refer(relocKinds[m.space], m.ref, addend)
	}
}

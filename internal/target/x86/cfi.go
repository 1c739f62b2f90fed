package x86

import (
	"encoding/binary"
	"strconv"

	"pablo/regalloc/mir"
)

// DWARF call-frame instructions.
const (
	cfaAdvance   = 0x40
	cfaOffset    = 0x80
	cfaAdvance1  = 0x02
	cfaAdvance2  = 0x03
	cfaAdvance4  = 0x04
	cfaRemember  = 0x0A
	cfaRestore   = 0x0B
	cfaDefine    = 0x0C
	cfaSetOffset = 0x0E
)

var dwarfNumbers = [...]uint8{
	RAX: 0, RDX: 1, RCX: 2, RBX: 3, RSI: 4, RDI: 5, RBP: 6, RSP: 7, R8: 8, 9, 10, 11, 12, 13, 14, 15,
}

// unwinding is a call-frame instruction, and the place from which it holds.
type unwinding struct {
	at     spot
	offset int64
	op     uint8
	reg    mir.Reg
}

// frameAt says that the caller's stack pointer is now r + offset.
func (e *Emitter) frameAt(r mir.Reg, offset int64) {
	if r == RSP && e.frameBase == RSP {
		e.unwind(unwinding{op: cfaSetOffset, offset: offset}, "def_cfa_offset")
	} else {
		e.unwind(unwinding{op: cfaDefine, reg: r, offset: offset}, "def_cfa")
	}
	e.frameBase = r
}

// savedAt says that r is saved so far below the caller's stack pointer.
func (e *Emitter) savedAt(r mir.Reg, depth int64) {
	e.unwind(unwinding{op: cfaOffset, reg: r, offset: -depth}, "offset")
}

func (e *Emitter) unwind(u unwinding, directive string) {
	if e.options.Bytes {
		u.at = e.code.here()
		e.code.unwindings = append(e.code.unwindings, u)
	}
	if !e.options.Assembly {
		return
	}
	text := append(append(e.text, "\t.cfi_"...), directive...)
	if u.reg != 0 {
		text = append(appendRegister(append(text, ' '), reg(u.reg), 8), ',')
	}
	if u.offset != 0 {
		text = strconv.AppendInt(append(text, ' '), u.offset, 10)
	}
	e.endLine(text, 0, 0)
}

// appendCFI encodes the call-frame instructions, once the branches have their sizes.
func (a *assembler) appendCFI(cfi []byte) []byte {
	last := int32(0)
	for _, u := range a.unwindings {
		at := a.offset(u.at)
		switch delta := uint32(at - last); {
		case delta == 0:
		case delta < 1<<6:
			cfi = append(cfi, cfaAdvance|uint8(delta))
		case delta < 1<<8:
			cfi = append(cfi, cfaAdvance1, uint8(delta))
		case delta < 1<<16:
			cfi = binary.LittleEndian.AppendUint16(append(cfi, cfaAdvance2), uint16(delta))
		default:
			cfi = binary.LittleEndian.AppendUint32(append(cfi, cfaAdvance4), delta)
		}
		last = at
		switch u.op {
		case cfaOffset:
			cfi = binary.AppendUvarint(append(cfi, cfaOffset|dwarfNumbers[u.reg]), uint64(u.offset/-8))
		case cfaDefine:
			cfi = binary.AppendUvarint(append(cfi, cfaDefine, dwarfNumbers[u.reg]), uint64(u.offset))
		case cfaSetOffset:
			cfi = binary.AppendUvarint(append(cfi, cfaSetOffset), uint64(u.offset))
		default:
			cfi = append(cfi, u.op)
		}
	}
	return cfi
}

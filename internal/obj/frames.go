package obj

import "debug/elf"

// entryState ends each CIE: the caller's frame starts at rsp+8, and the return address is just below.
var entryState = []byte{0x0c, 7, 8, 0x90, 1}

// frameWriter builds .eh_frame and its relocations.
type frameWriter struct {
	*elfWriter
	bytes, relocs []byte
	common        map[SymbolID]int // by the word of a personality, or zero for none: where its CIE is
}

func (w *elfWriter) frames() (frames, relocs []byte) {
	f := frameWriter{elfWriter: w, common: map[SymbolID]int{}}
	for _, sec := range w.sections {
		for _, id := range sec.members {
			if w.Symbols[id].Kind == Function {
				f.describe(id)
			}
		}
	}
	return f.bytes, f.relocs
}

// describe appends a function's FDE.
func (f *frameWriter) describe(id SymbolID) {
	code, area, personality := f.Symbols[id].Code, f.areas[id], SymbolID(0)
	if area != nil {
		personality = area.personality
	}
	cie := f.commonEntry(personality)
	start := f.open()
	f.bytes = le.AppendUint32(f.bytes, uint32(len(f.bytes)-cie))
	f.place(id)
	f.bytes = le.AppendUint32(f.bytes, uint32(code.TextSize))
	if area == nil {
		f.bytes = append(f.bytes, 0) // the length of the augmentation
	} else {
		f.bytes = append(f.bytes, 4)
		f.place(area.symbol)
	}
	f.close(start, code.CFI)
}

// commonEntry finds or appends the CIE of the functions that have a personality.
func (f *frameWriter) commonEntry(personality SymbolID) int {
	if start, ok := f.common[personality]; ok {
		return start
	}
	const (
		markAndVersion = "\x00\x00\x00\x00\x01"
		factors        = "\x01\x78\x10" // 1 for code, -8 for data, and then the return address's column
	)
	start := f.open()
	if f.common[personality] = start; personality == 0 {
		f.bytes = append(append(f.bytes, markAndVersion+"zR\x00"+factors...), 1, encodedRelative)
	} else {
		f.bytes = append(append(f.bytes, markAndVersion+"zPLR\x00"+factors...), 7, encodedIndirect)
		if symbol := f.symbols.index[personality]; symbol != 0 {
			f.refer(symbol, 0)
		} else {
			f.place(personality)
		}
		f.bytes = append(f.bytes, encodedRelative, encodedRelative)
	}
	f.close(start, entryState)
	return start
}

// place refers to a symbol through its section, as the symbol may be overridden by another object's.
func (f *frameWriter) place(id SymbolID) {
	f.refer(f.symbols.ofSection[f.places[id].section], f.places[id].offset)
}

func (f *frameWriter) refer(symbol uint32, addend int64) {
	f.relocs = appendRela(f.relocs, int64(len(f.bytes)), symbol, elf.R_X86_64_PC32, addend)
	f.bytes = le.AppendUint32(f.bytes, 0)
}

// open starts an entry with room for its length.
func (f *frameWriter) open() (start int) {
	f.bytes = le.AppendUint32(f.bytes, 0)
	return len(f.bytes) - 4
}

// close ends an entry with its call-frame instructions.
func (f *frameWriter) close(start int, instructions []byte) {
	f.bytes = append(f.bytes, instructions...)
	f.bytes = append(f.bytes, make([]byte, -len(f.bytes)&3)...)
	le.PutUint32(f.bytes[start:], uint32(len(f.bytes)-start-4))
}

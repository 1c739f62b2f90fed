package obj

import "slices"

// Pool describes a function's constants and jump tables. In both forms of its Code they follow the
// instructions, which suits code in memory. In a file they lie with the read-only data.
type Pool struct {
	Align int64

	// In Code.Bytes: where it starts, and the fields of 32 bits that hold a distance from an
	// instruction to the pool, or the other way.
	Start     int64
	Distances []int64

	AssemblyStart int
}

// detachPools gives each function's pool a symbol of its own.
func (l *layout) detachPools() {
	l.pools = map[SymbolID][]byte{}
	for id := range SymbolID(len(l.Symbols)) {
		fn := l.Symbols[id]
		if !fn.HasBody() || fn.Kind != Function || fn.Code.Pool == nil {
			continue
		}
		code, pool := *fn.Code, fn.Code.Pool
		data := l.Add(Symbol{
			Name: "pool", Linkage: Private, Defined: true, ReadOnly: true, Align: pool.Align,
			Section: l.sectionBeside(".rodata", id), Comdat: fn.Comdat,
		})
		if code.Assembly != nil {
			code.Assembly, l.pools[data] = code.Assembly[:pool.AssemblyStart], code.Assembly[pool.AssemblyStart:]
		}
		if code.Bytes != nil {
			l.splitBytes(id, data, &code)
		}
		code.Pool = nil
		l.Symbols[id].Code = &code
	}
}

// splitBytes moves the pool's bytes from code to data, and leaves the distances between the two to the linker.
func (l *layout) splitBytes(function, data SymbolID, code *Code) {
	bytes, start := slices.Clone(code.Bytes), code.Pool.Start
	code.Bytes, code.Relocs = bytes[:code.TextSize], slices.Clip(code.Relocs)
	var entries []Reloc
	var text SymbolID // the function's own name might mean another object's
	for _, at := range code.Pool.Distances {
		target := at + int64(int32(le.Uint32(bytes[at:])))
		le.PutUint32(bytes[at:], 0)
		if at < start {
			code.Relocs = append(code.Relocs, Reloc{Offset: at, Addend: target - start, Symbol: data, Kind: PC32})
			continue
		}
		if text == 0 {
			text = l.Add(Symbol{Name: "text", Kind: Alias, Linkage: Private, Defined: true, Target: function})
		}
		entries = append(entries, Reloc{Offset: at - start, Addend: target, Symbol: text, Kind: PC32})
	}
	s := &l.Symbols[data]
	s.Size, s.Chunks, s.Relocs = int64(len(bytes))-start, []Chunk{{Bytes: bytes[start:]}}, entries
}

// sectionBeside names a section for a table of a function's, which the linker can drop if it drops the function.
func (l *layout) sectionBeside(prefix string, function SymbolID) string {
	if l.sectionName(function) == ".text" {
		return prefix
	}
	return prefix + "." + string(l.appendLabel(nil, function))
}

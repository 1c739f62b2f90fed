package obj

import "debug/elf"

// symbolTable is .symtab: local symbols first, as ELF demands.
type symbolTable struct {
	entries     []byte
	sections    []byte   // .symtab_shndx: each entry's section, where 16 bits do not hold it
	index       []uint32 // by SymbolID; 0 if relocations go through the symbol's section
	ofSection   map[*section]uint32
	ofDebug     []uint32 // by debug section
	firstGlobal uint32
}

func (w *elfWriter) buildSymbols() {
	t := &w.symbols
	t.index = make([]uint32, len(w.Symbols))
	t.ofSection = make(map[*section]uint32, len(w.sections))
	t.entries = make([]byte, 0, symbolSize*(2+len(w.Symbols)+len(w.sections)))
	t.add(elf.Sym64{}, 0)
	if w.Source != "" {
		info := elf.ST_INFO(elf.STB_LOCAL, elf.STT_FILE)
		t.add(elf.Sym64{Name: w.addString(w.Source), Info: info, Shndx: uint16(elf.SHN_ABS)}, 0)
	}
	for _, sec := range w.sections {
		t.ofSection[sec] = t.add(elf.Sym64{Info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_SECTION)}, w.index[sec])
	}
	t.ofDebug = make([]uint32, len(w.debugIndex))
	for i, index := range w.debugIndex {
		if index != 0 {
			t.ofDebug[i] = t.add(elf.Sym64{Info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_SECTION)}, index)
		}
	}

	// Some relocations need even a private symbol to be listed.
	named := make([]bool, len(w.Symbols))
	for _, sec := range w.sections {
		for _, id := range sec.members {
			for _, r := range w.Symbols[id].References() {
				named[r.Symbol] = named[r.Symbol] || r.Kind.needsName()
			}
		}
	}
	for id, kind := range w.debugSymbols {
		named[id] = named[id] || kind == ThreadOffset
	}
	var globals []SymbolID
	signatures := map[string]SymbolID{}
	for i := 1; i < len(w.Symbols); i++ {
		id, s, placed := SymbolID(i), &w.Symbols[i], w.places[i].section != nil
		switch {
		case placed && s.IsLocal():
			if s.Linkage == Internal || named[id] {
				t.index[id] = w.addSymbol(id, elf.STB_LOCAL)
			}
		case placed || s.isCommon() || w.referenced[id]:
			globals = append(globals, id)
			if w.groups[s.Name] != 0 {
				signatures[s.Name] = id
			}
		}
	}
	// A group is known by a symbol of its name. Make one where the program has none.
	for _, sec := range w.sections {
		if group := w.groups[sec.comdat]; group != 0 && signatures[sec.comdat] == 0 && w.headers[group].Info == 0 {
			w.headers[group].Info = t.add(elf.Sym64{Name: w.addString(sec.comdat)}, group)
		}
	}
	t.firstGlobal = uint32(len(t.entries) / symbolSize)
	for _, id := range globals {
		s, binding := &w.Symbols[id], elf.STB_GLOBAL
		if s.isWeak() {
			binding = elf.STB_WEAK
		}
		t.index[id] = w.addSymbol(id, binding)
		if signatures[s.Name] == id {
			w.headers[w.groups[s.Name]].Info = t.index[id]
		}
	}
}

var visibilities = [...]elf.SymVis{Default: elf.STV_DEFAULT, Hidden: elf.STV_HIDDEN, Protected: elf.STV_PROTECTED}

func (w *elfWriter) addSymbol(id SymbolID, binding elf.SymBind) uint32 {
	s, at := &w.Symbols[id], w.places[id]
	name := s.Name
	if s.Linkage == Private {
		name = string(w.AppendSymbol(nil, id))
	}
	entry := elf.Sym64{Name: w.addString(name)}
	if binding != elf.STB_LOCAL {
		entry.Other = byte(visibilities[s.Visibility])
	}
	kind := elf.STT_OBJECT
	switch {
	case s.isCommon():
		_, align := s.Extent()
		entry.Shndx, entry.Value, entry.Size = uint16(elf.SHN_COMMON), uint64(align), uint64(s.footprint())
		if s.Large {
			entry.Shndx = uint16(largeCommon)
		}
	case at.section == nil:
		kind = elf.STT_NOTYPE
	default:
		base, offset, _ := w.Resolve(id) // the layout has checked it
		isIndirect := s.Indirect
		s = &w.Symbols[base]
		entry.Value, entry.Size = uint64(at.offset), uint64(s.aliasSize(offset))
		if isIndirect {
			kind = elf.STT_GNU_IFUNC
		} else if s.Kind == Function {
			kind = elf.STT_FUNC
		}
	}
	if s.ThreadLocal {
		kind = elf.STT_TLS
	}
	entry.Info = elf.ST_INFO(binding, kind)
	return w.symbols.add(entry, w.index[at.section])
}

// add appends an entry that is defined in a section, or else where its Shndx says.
func (t *symbolTable) add(s elf.Sym64, section uint32) uint32 {
	extended := uint32(0)
	switch {
	case section >= uint32(elf.SHN_LORESERVE):
		s.Shndx, extended = uint16(elf.SHN_XINDEX), section
	case section != 0:
		s.Shndx = uint16(section)
	}
	b := append(le.AppendUint32(t.entries, s.Name), s.Info, s.Other)
	t.entries = le.AppendUint64(le.AppendUint64(le.AppendUint16(b, s.Shndx), s.Value), s.Size)
	t.sections = le.AppendUint32(t.sections, extended)
	return uint32(len(t.entries)/symbolSize - 1)
}

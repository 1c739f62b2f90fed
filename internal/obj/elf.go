package obj

import (
	"bufio"
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"
)

var le = binary.LittleEndian

const (
	fileHeaderSize    = 64
	sectionHeaderSize = 64
	symbolSize        = 24
	relaSize          = 24
	groupComdat       = 1
)

// elfSection is a section header and its content: a laid-out section, or else bytes.
type elfSection struct {
	elf.Section64
	laidOut *section
	bytes   []byte
}

type elfWriter struct {
	*layout
	headers []elfSection
	index   map[*section]uint32
	groups  map[string]uint32 // comdat -> its group section
	strings []byte            // the names of sections and symbols alike
	symbols symbolTable

	debugIndex []uint32 // by debug section: its header, or zero
}

// WriteELF writes f as a relocatable x86-64 ELF object. Functions need their Code.Bytes.
// If it has statements of assembly, the system's assembler does the work.
func WriteELF(out io.Writer, f *File) error {
	if f.FirstStatement() != (Place{}) {
		return assemble(out, f)
	}
	l, err := newLayout(f, false)
	if err != nil {
		return err
	}
	w := elfWriter{
		layout:  l,
		headers: make([]elfSection, 1, 8+2*len(l.sections)),
		index:   make(map[*section]uint32, len(l.sections)),
		groups:  map[string]uint32{},
		strings: []byte{0},
	}
	strtab := w.addSection(".strtab", elf.SHT_STRTAB, 0, 1)
	symtab := w.addTable(".symtab", elf.SHT_SYMTAB, symbolSize, strtab)
	for _, sec := range l.sections {
		w.addLaidOut(sec, symtab)
	}
	w.addDebugSections()
	w.buildSymbols()
	w.headers[symtab].Info = w.symbols.firstGlobal
	w.headers[symtab].bytes = w.symbols.entries
	if len(w.headers) >= int(elf.SHN_LORESERVE) {
		w.headers[w.addTable(".symtab_shndx", elf.SHT_SYMTAB_SHNDX, 4, symtab)].bytes = w.symbols.sections
	}
	for _, sec := range l.sections {
		w.addRelocations(sec.name, w.index[sec], sec.comdat, w.relocations(sec), symtab)
	}
	w.addDebugRelocations(symtab)
	if frames, relocs := w.frames(); len(relocs) > 0 {
		index := w.addSection(".eh_frame", elf.SHT_PROGBITS, elf.SHF_ALLOC, 8)
		w.headers[index].bytes = frames
		w.addRelocations(".eh_frame", index, "", relocs, symtab)
	}
	if note := f.propertyNote(); note != nil {
		index := w.addSection(propertySection, elf.SHT_NOTE, elf.SHF_ALLOC, 8)
		w.headers[index].bytes = note
	}
	comment := w.addSection(".comment", elf.SHT_PROGBITS, elf.SHF_MERGE|elf.SHF_STRINGS, 1)
	w.headers[comment].Entsize, w.headers[comment].bytes = 1, []byte("\x00"+Producer+"\x00")
	w.addSection(".note.GNU-stack", elf.SHT_PROGBITS, 0, 1)
	w.headers[strtab].bytes = w.strings
	return w.write(out, strtab)
}

func (w *elfWriter) addString(s string) uint32 {
	if s == "" {
		return 0
	}
	at := len(w.strings)
	w.strings = append(append(w.strings, s...), 0)
	return uint32(at)
}

func (w *elfWriter) addSection(name string, kind elf.SectionType, flags elf.SectionFlag, align int64) uint32 {
	header := elf.Section64{Name: w.addString(name), Type: uint32(kind), Flags: uint64(flags), Addralign: uint64(align)}
	w.headers = append(w.headers, elfSection{Section64: header})
	return uint32(len(w.headers) - 1)
}

// addTable adds a section of fixed-size entries that depends on the section link.
func (w *elfWriter) addTable(name string, kind elf.SectionType, entrySize int64, link uint32) uint32 {
	index := w.addSection(name, kind, 0, min(entrySize, 8))
	w.headers[index].Entsize, w.headers[index].Link = uint64(entrySize), link
	return index
}

func (w *elfWriter) addLaidOut(sec *section, symtab uint32) {
	// A group's header must precede those of its members.
	if sec.comdat != "" && w.groups[sec.comdat] == 0 {
		group := w.addTable(".group", elf.SHT_GROUP, 4, symtab)
		w.headers[group].bytes = le.AppendUint32(nil, groupComdat)
		w.groups[sec.comdat] = group
	}
	index := w.addSection(sec.name, sec.kind, sec.flags, sec.align)
	w.headers[index].laidOut = sec
	w.index[sec] = index
	w.join(sec.comdat, index)
}

func (w *elfWriter) join(comdat string, member uint32) {
	if comdat != "" {
		group := &w.headers[w.groups[comdat]]
		group.bytes = le.AppendUint32(group.bytes, member)
		w.headers[member].Flags |= uint64(elf.SHF_GROUP)
	}
}

func (w *elfWriter) addRelocations(name string, target uint32, comdat string, entries []byte, symtab uint32) {
	if len(entries) == 0 {
		return
	}
	index := w.addTable(".rela"+name, elf.SHT_RELA, relaSize, symtab)
	h := &w.headers[index]
	h.Flags, h.Info, h.bytes = uint64(elf.SHF_INFO_LINK), target, entries
	w.join(comdat, index)
}

var relocTypes = [...]elf.R_X86_64{
	Abs64: elf.R_X86_64_64, PC32: elf.R_X86_64_PC32, PC64: elf.R_X86_64_PC64,
	PLT32: elf.R_X86_64_PLT32, GOTPC32: elf.R_X86_64_GOTPCREL, GOTTPOff32: elf.R_X86_64_GOTTPOFF,
	TPOff32: elf.R_X86_64_TPOFF32, DTPOff32: elf.R_X86_64_DTPOFF32,
	TLSGD32: elf.R_X86_64_TLSGD, TLSLD32: elf.R_X86_64_TLSLD, GOTOff64: elf.R_X86_64_GOTOFF64,
}

func (w *elfWriter) relocations(sec *section) []byte {
	count := 0
	for _, id := range sec.members {
		count += len(w.Symbols[id].References())
	}
	entries := make([]byte, 0, count*relaSize)
	for _, id := range sec.members {
		s := &w.Symbols[id]
		for _, r := range s.References() {
			kind := relocTypes[r.Kind]
			switch {
			case r.Kind == GOTPC32 && s.Kind == Function:
				kind = relaxable(s.Code.Bytes[:r.Offset], r.Addend)
			case r.Kind == PC32 && r.Symbol == w.GOT:
				kind = elf.R_X86_64_GOTPC32
			}
			symbol, addend := w.symbols.index[r.Symbol], r.Addend
			if symbol == 0 || s.Kind == Function && r.Kind.isDirect() && w.hasLocalAlias(r.Symbol) {
				target := w.places[r.Symbol]
				symbol, addend = w.symbols.ofSection[target.section], addend+target.offset
				if r.Kind == PLT32 {
					kind = elf.R_X86_64_PC32
				}
			}
			entries = appendRela(entries, w.places[id].offset+r.Offset, symbol, kind, addend)
		}
	}
	return entries
}

// relaxable picks the type of a GOT relocation that follows code. It lets the linker turn a
// load, call or jump through the GOT into a direct one.
func relaxable(code []byte, addend int64) elf.R_X86_64 {
	switch n := len(code); {
	case addend != -4:
	case n >= 3 && code[n-3]&^4 == 0x48 && code[n-2] == 0x8b:
		return elf.R_X86_64_REX_GOTPCRELX
	case n >= 2 && code[n-2] == 0xff && (code[n-1] == 0x15 || code[n-1] == 0x25):
		return elf.R_X86_64_GOTPCRELX
	}
	return elf.R_X86_64_GOTPCREL
}

func appendRela(b []byte, offset int64, symbol uint32, kind elf.R_X86_64, addend int64) []byte {
	b = le.AppendUint64(b, uint64(offset))
	b = le.AppendUint64(b, elf.R_INFO(symbol, uint32(kind)))
	return le.AppendUint64(b, uint64(addend))
}

// write places the sections in the file and streams them, so large zero runs take no memory.
func (w *elfWriter) write(dst io.Writer, strtab uint32) error {
	end := int64(fileHeaderSize)
	for i := 1; i < len(w.headers); i++ {
		h := &w.headers[i]
		h.Size = uint64(len(h.bytes))
		if h.laidOut != nil {
			h.Size = uint64(h.laidOut.size)
		}
		end = AlignUp(end, min(int64(h.Addralign), 64))
		h.Off = uint64(end)
		if h.Type != uint32(elf.SHT_NOBITS) {
			end += int64(h.Size)
		}
	}
	header := elf.Header64{
		Ident: [elf.EI_NIDENT]byte{
			0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT),
		},
		Type: uint16(elf.ET_REL), Machine: uint16(elf.EM_X86_64), Version: uint32(elf.EV_CURRENT),
		Shoff: uint64(AlignUp(end, 8)), Ehsize: fileHeaderSize, Shentsize: sectionHeaderSize, Shstrndx: uint16(strtab),
	}
	hasIndirect := slices.ContainsFunc(w.Symbols, func(s Symbol) bool { return s.Indirect && s.Defined })
	if hasIndirect || slices.ContainsFunc(w.sections, func(sec *section) bool { return sec.retained }) {
		header.Ident[elf.EI_OSABI] = byte(elf.ELFOSABI_LINUX) // GNU's, which gives those their meaning
	}
	if len(w.headers) < int(elf.SHN_LORESERVE) {
		header.Shnum = uint16(len(w.headers))
	} else {
		w.headers[0].Size = uint64(len(w.headers))
	}

	out := stream{Writer: bufio.NewWriterSize(dst, bufferSize), at: fileHeaderSize}
	if err := binary.Write(out, le, &header); err != nil {
		return err
	}
	table := make([]elf.Section64, len(w.headers))
	for i, h := range w.headers {
		table[i] = h.Section64
		switch {
		case i == 0 || h.Type == uint32(elf.SHT_NOBITS):
		case h.laidOut != nil:
			w.writeSection(&out, h.laidOut, int64(h.Off))
		default:
			out.put(int64(h.Off), 0, h.bytes)
		}
	}
	out.put(int64(header.Shoff), 0, nil)
	if err := binary.Write(out, le, table); err != nil {
		return err
	}
	return out.Flush()
}

func (w *elfWriter) writeSection(out *stream, sec *section, start int64) {
	out.put(start, 0, nil)
	for _, id := range sec.members {
		s, at := &w.Symbols[id], start+w.places[id].offset
		if s.Kind == Function {
			out.put(at, sec.padding(), s.Code.Bytes)
			continue
		}
		out.put(at, sec.padding(), nil)
		for _, c := range s.Chunks {
			out.put(at+c.Offset, 0, c.Bytes)
		}
		out.put(at+s.footprint(), 0, nil)
	}
}

// stream writes at rising offsets. Its Writer keeps the first error for Flush.
type stream struct {
	*bufio.Writer
	at int64
}

var zeros [4096]byte

// put fills the gap up to offset, and writes data there.
func (s *stream) put(offset int64, fill byte, data []byte) {
	for ; fill != 0 && s.at < offset; s.at++ {
		_ = s.WriteByte(fill)
	}
	for s.at < offset {
		n := min(offset-s.at, int64(len(zeros)))
		_, _ = s.Write(zeros[:n])
		s.at += n
	}
	_, _ = s.Write(data)
	s.at += int64(len(data))
}

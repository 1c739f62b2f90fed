package obj

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
)

// Describer makes the debug information of a compiled file. For the assembler it may not use the offsets of marks.
type Describer func(f *File, forAssembler bool) (*DebugInfo, error)

// DebugInfo is the sections that a debugger reads.
type DebugInfo struct {
	Sections []DebugSection // those with no name are left out

	// If Files is set, the assembler makes the table of lines from these.
	Files []SourceFile // by number; the first is the unit's own, if Directory is set
	Rows  map[SymbolID][]LineRow
	// Directory is where the unit was compiled. A table before DWARF 5 does not say.
	Directory string
}

// DebugSection is bytes, of which the assembler or the linker fills in some.
type DebugSection struct {
	Name    string
	Strings bool // the linker may merge them
	Bytes   []byte
	Fields  []DebugField // in order
}

// DebugField is a part of a DebugSection that is not known yet. Its bytes are zero.
type DebugField struct {
	At       int32
	Kind     FieldKind
	Section  uint8 // indexes DebugInfo.Sections
	Symbol   SymbolID
	From, To int32
}

// FieldKind says what a DebugField holds.
type FieldKind uint8

const (
	CodeAddress   FieldKind = iota // of the mark To of Symbol
	DataAddress                    // Symbol + To
	ThreadOffset                   // the same, among the thread-local data of its library
	SectionOffset                  // To, within Section

	// The rest are only for the assembler.
	Distance32 // from one mark of Symbol to another
	Distance64
	DistanceLEB // it takes one byte here, and as many as it needs there
	Length      // from the field's end up to the offset To
)

// Width is the number of bytes that the field has in a DebugSection.
func (k FieldKind) Width() int32 {
	switch k {
	case CodeAddress, DataAddress, Distance64:
		return 8
	case DistanceLEB:
		return 1
	}
	return 4
}

// SourceFile is an entry of the table of files.
type SourceFile struct {
	Path string
	MD5  string // 16 bytes, for all files or none
}

// LineRow gives a place in the source to the instructions from a mark on.
type LineRow struct {
	Mark, File   int32
	Line, Column uint32
	IsStatement  bool
	EndsPrologue bool
}

// describe sets l.debug.
func (l *layout) describe(f *File, forAssembler bool) (err error) {
	if l.debug = new(DebugInfo); f.Describe == nil {
		return nil
	}
	if l.debug, err = f.Describe(f, forAssembler); err != nil {
		return err
	}
	for id := range l.debugSymbols {
		l.referenced[id] = true
	}
	return nil
}

// debugSymbols yields the data that the debug information refers to.
func (l *layout) debugSymbols(yield func(SymbolID, FieldKind) bool) {
	for _, sec := range l.debug.Sections {
		for i := range sec.Fields {
			if f := &sec.Fields[i]; (f.Kind == DataAddress || f.Kind == ThreadOffset) && !yield(f.Symbol, f.Kind) {
				return
			}
		}
	}
}

// addDebugSections must come before the symbols are built, and addDebugRelocations after.
func (w *elfWriter) addDebugSections() {
	w.debugIndex = make([]uint32, len(w.debug.Sections))
	for i, sec := range w.debug.Sections {
		if sec.Name == "" {
			continue
		}
		w.debugIndex[i] = w.addSection(sec.Name, elf.SHT_PROGBITS, 0, 1)
		h := &w.headers[w.debugIndex[i]]
		if h.bytes = sec.Bytes; sec.Strings {
			h.Flags, h.Entsize = uint64(elf.SHF_MERGE|elf.SHF_STRINGS), 1
		}
		if w.CompressDebug {
			h.compress()
		}
	}
}

// compress leaves a section as it is unless it gets shorter.
func (h *elfSection) compress() {
	header := le.AppendUint64(nil, uint64(elf.COMPRESS_ZLIB))
	packed := bytes.NewBuffer(le.AppendUint64(le.AppendUint64(header, uint64(len(h.bytes))), h.Addralign))
	z, _ := zlib.NewWriterLevel(packed, zlib.BestSpeed) // neither the level nor a buffer can fail
	_, _ = z.Write(h.bytes)
	if _ = z.Close(); packed.Len() < len(h.bytes) {
		h.bytes, h.Addralign, h.Flags = packed.Bytes(), 8, h.Flags|uint64(elf.SHF_COMPRESSED)
	}
}

func (w *elfWriter) addDebugRelocations(symtab uint32) {
	for i, sec := range w.debug.Sections {
		entries := make([]byte, 0, len(sec.Fields)*relaSize)
		for _, f := range sec.Fields {
			symbol, kind, addend := w.symbols.index[f.Symbol], elf.R_X86_64_64, int64(f.To)
			switch at := w.places[f.Symbol]; {
			case f.Kind == SectionOffset:
				symbol, kind = w.symbols.ofDebug[f.Section], elf.R_X86_64_32
			case f.Kind == CodeAddress: // the function's own name might mean another object's
				symbol, addend = w.symbols.ofSection[at.section], at.offset+int64(w.Symbols[f.Symbol].Code.Places.Marks[f.To].Offset)
			case f.Kind == ThreadOffset:
				kind = elf.R_X86_64_DTPOFF32
			case symbol == 0:
				symbol, addend = w.symbols.ofSection[at.section], at.offset+addend
			}
			entries = appendRela(entries, int64(f.At), symbol, kind, addend)
		}
		w.addRelocations(sec.Name, w.debugIndex[i], "", entries, symtab)
	}
}

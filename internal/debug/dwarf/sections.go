package dwarf

import (
	"encoding/binary"
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/obj"
)

var le = binary.LittleEndian

type sectionID uint8

const (
	infoSection sectionID = iota
	abbreviationSection
	lineSection
	stringSection
	addressSection
	rangeSection
	locationSection
	macroSection
	sectionCount
)

var (
	sectionNames = [sectionCount]string{"info", "abbrev", "line", "str", "aranges", "rnglists", "loclists", "macro"}
	olderNames   = [sectionCount]string{rangeSection: "ranges", locationSection: "loc", macroSection: "macinfo"}
)

func (id sectionID) name(version int) string {
	if version < 5 && olderNames[id] != "" {
		return ".debug_" + olderNames[id]
	}
	return ".debug_" + sectionNames[id]
}

const addressSize = 8

// buffer is a section, or a part of one, as it is written.
type buffer struct {
	bytes  []byte
	fields []obj.DebugField
}

func (b *buffer) size() int32 { return int32(len(b.bytes)) }

// reserve makes room for the next writes by doubling, where append would grow a long buffer by a quarter.
func (b *buffer) reserve(size int) { b.bytes = dense.Roomy(b.bytes, size) }

func (b *buffer) put(bytes ...byte) { b.bytes = append(b.bytes, bytes...) }
func (b *buffer) half(v int)        { b.bytes = le.AppendUint16(b.bytes, uint16(v)) }
func (b *buffer) long(v int32)      { b.bytes = le.AppendUint32(b.bytes, uint32(v)) }
func (b *buffer) quad(v int64)      { b.bytes = le.AppendUint64(b.bytes, uint64(v)) }
func (b *buffer) unsigned(v uint64) { b.bytes = binary.AppendUvarint(b.bytes, v) }
func (b *buffer) signed(v int64)    { b.bytes = obj.AppendSigned(b.bytes, v) }
func (b *buffer) text(s string)     { b.bytes = append(append(b.bytes, s...), 0) }

func (b *buffer) field(f obj.DebugField) {
	f.At = b.size()
	b.fields = append(dense.Roomy(b.fields, 1), f)
	b.bytes = le.AppendUint64(b.bytes, 0)[:f.At+f.Kind.Width()]
}

func (b *buffer) address(function obj.SymbolID, mark int32) {
	b.field(obj.DebugField{Kind: obj.CodeAddress, Symbol: function, To: mark})
}

func (b *buffer) offset(section sectionID, at int32) {
	b.field(obj.DebugField{Kind: obj.SectionOffset, Section: uint8(section), To: at})
}

// portion is some of a buffer's bytes, with their fields.
type portion struct {
	*buffer
	start, end int32
	field      int32 // the first
}

// rest is empty until finish is called.
func (b *buffer) rest() portion { return portion{b, b.size(), b.size(), int32(len(b.fields))} }

// finish takes in all that has been written since the start.
func (p *portion) finish() { p.end = p.size() }

func (b *buffer) all() portion { return portion{buffer: b, end: b.size()} }

func (b *buffer) append(p portion) {
	for i := int(p.field); i < len(p.fields) && p.fields[i].At < p.end; i++ {
		f := p.fields[i]
		f.At += b.size() - p.start
		b.fields = append(dense.Roomy(b.fields, 1), f)
	}
	b.reserve(int(p.end - p.start))
	b.put(p.bytes[p.start:p.end]...)
}

// open starts a table with room for its length, and with its version.
func (b *buffer) open(version int) (table extent) {
	table = extent{b.size(), len(b.fields)}
	b.long(0)
	b.half(version)
	return table
}

// extent is where a table starts, among the bytes and the fields of its section.
type extent struct {
	at    int32
	field int
}

// close gives a table its length, which only the assembler knows if it chooses the sizes of some numbers.
func (w *writer) close(b *buffer, table extent) {
	if w.forAssembler {
		b.fields = slices.Insert(b.fields, table.field, obj.DebugField{At: table.at, Kind: obj.Length, To: b.size()})
	} else {
		le.PutUint32(b.bytes[table.at:], uint32(b.size()-table.at-4))
	}
}

// stringPool is the section of strings, each of which it has once.
type stringPool struct {
	offsets map[string]int32
	size    int32
}

func (p *stringPool) offsetOf(text string) int32 {
	at, known := p.offsets[text]
	if !known {
		at, p.offsets[text] = p.size, p.size
		p.size += int32(len(text)) + 1
	}
	return at
}

func (p *stringPool) bytes() []byte {
	bytes := make([]byte, p.size)
	for text, at := range p.offsets {
		copy(bytes[at:], text)
	}
	return bytes
}

// stretch is the instructions from one mark of a function up to another.
type stretch struct{ from, to int32 }

func (w *format) marks(function obj.SymbolID) []obj.Mark {
	return w.file.Symbols[function].Code.Places.Marks
}

func (w *format) whole(function obj.SymbolID) stretch {
	return stretch{0, int32(len(w.marks(function)) - 1)}
}

// distance writes the size of a stretch.
func (w *format) distance(b *buffer, kind obj.FieldKind, function obj.SymbolID, s stretch) {
	if w.forAssembler {
		b.field(obj.DebugField{Kind: kind, Symbol: function, From: s.from, To: s.to})
		return
	}
	marks := w.marks(function)
	switch size := marks[s.to].Offset - marks[s.from].Offset; kind {
	case obj.Distance32:
		b.long(size)
	case obj.Distance64:
		b.quad(int64(size))
	default:
		b.unsigned(uint64(size))
	}
}

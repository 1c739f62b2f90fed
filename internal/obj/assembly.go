package obj

import (
	"bufio"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

const bufferSize = 64 << 10

// WriteAssembly writes f for the GNU assembler. Functions need their Code.Assembly.
func WriteAssembly(out io.Writer, f *File) error {
	l, err := newLayout(f, true)
	if err != nil {
		return err
	}
	if err := l.checkSpelling(); err != nil {
		return err
	}
	w := assemblyWriter{layout: l, out: bufio.NewWriterSize(out, bufferSize), labelled: l.findLabelled()}
	w.debugLabels = l.findDebugLabels()
	if f.Source != "" {
		w.end(appendString(w.begin(".file"), []byte(f.Source)))
	}
	w.sourceFiles()
	for id := 1; id < len(l.Symbols); id++ {
		w.declare(SymbolID(id))
	}
	if text := f.Verbatim.Text; len(text) > 0 {
		_, _ = w.out.Write(text)
		_, _ = w.out.WriteString("\t.att_syntax\n")
	}
	for _, sec := range l.sections {
		w.section(sec)
	}
	for id := 1; id < len(l.Symbols); id++ {
		if l.Symbols[id].isAlias() {
			w.alias(SymbolID(id))
		}
	}
	for i := range l.debug.Sections {
		w.debugSection(uint8(i))
	}
	if note := f.propertyNote(); note != nil {
		w.end(append(w.begin(".section"), propertySection+`,"a",@note`...))
		w.end(append(w.begin(".balign"), '8'))
		w.bytes(note)
	}
	w.end(appendString(w.begin(".ident"), []byte(Producer)))
	w.end(append(w.begin(".section"), `.note.GNU-stack,"",@progbits`...))
	return w.out.Flush()
}

// checkSpelling refuses the few global names that no quoting gets past the assembler.
func (l *layout) checkSpelling() error {
	sections := map[string]bool{".text": true, ".data": true, ".bss": true}
	for _, sec := range l.sections {
		sections[sec.name] = true
	}
	for id := 1; id < len(l.Symbols); id++ {
		s := &l.Symbols[id]
		if s.IsLocal() || !s.Defined && !l.referenced[id] {
			continue
		}
		if s.Name == "" || s.Name == "." || strings.Contains(s.Name, "\n") || sections[s.Name] {
			return fmt.Errorf("the GNU assembler cannot spell the symbol %q: write an object file instead", s.Name)
		}
	}
	return nil
}

type assemblyWriter struct {
	*layout
	out      *bufio.Writer // keeps the first error for Flush
	labelled []bool        // by symbol: its local alias must be defined

	debugLabels debugLabels
}

func (l *layout) findLabelled() []bool {
	labelled := make([]bool, len(l.Symbols))
	for id := SymbolID(1); int(id) < len(l.Symbols); id++ {
		if l.referenced[id] && l.hasLocalAlias(id) {
			base, _, _ := l.Resolve(id) // the layout has checked it
			labelled[id], labelled[base] = true, true
		}
	}
	return labelled
}

// begin starts a line that end writes.
func (w *assemblyWriter) begin(directive string) []byte {
	b := append(w.out.AvailableBuffer(), '\t')
	return append(append(b, directive...), '\t')
}

func (w *assemblyWriter) end(line []byte) {
	_, _ = w.out.Write(append(line, '\n'))
}

// appendDefinition spells a symbol where it is defined: a global by its true name.
func (w *assemblyWriter) appendDefinition(b []byte, id SymbolID) []byte {
	if s := &w.Symbols[id]; !s.IsLocal() {
		return appendName(b, s.Name)
	}
	return w.AppendSymbol(b, id)
}

// about starts a directive whose first operand is a symbol.
func (w *assemblyWriter) about(directive string, id SymbolID) []byte {
	return w.appendDefinition(w.begin(directive), id)
}

// declare writes what must precede all uses of a symbol, and all there is of one with no section.
func (w *assemblyWriter) declare(id SymbolID) {
	s := &w.Symbols[id]
	if s.IsLocal() {
		return
	}
	if w.referenced[id] && s.needsLabel() {
		// Unlike .set, this leaves the choice of the definition to the linker.
		b := append(w.AppendSymbol(w.begin(".weakref"), id), ", "...)
		w.end(appendName(b, s.Name))
	}
	switch {
	case s.isCommon():
		_, align := s.Extent()
		directive := ".comm"
		if s.Large {
			directive = ".largecomm"
		}
		w.end(fmt.Appendf(w.about(directive, id), ", %d, %d", s.footprint(), align))
		w.visibility(id)
	case w.places[id].section == nil && w.referenced[id]:
		if s.isWeak() || s.needsLabel() {
			w.binding(id)
		}
		w.visibility(id)
	}
}

func (w *assemblyWriter) binding(id SymbolID) {
	if w.Symbols[id].isWeak() {
		w.end(w.about(".weak", id))
	} else {
		w.end(w.about(".globl", id))
	}
}

func (w *assemblyWriter) visibility(id SymbolID) {
	switch w.Symbols[id].Visibility {
	case Hidden:
		w.end(w.about(".hidden", id))
	case Protected:
		w.end(w.about(".protected", id))
	}
}

// attributes describes a definition whose bytes are those of base.
func (w *assemblyWriter) attributes(id, base SymbolID) {
	if !w.Symbols[id].IsLocal() {
		w.binding(id)
		w.visibility(id)
	}
	switch {
	case w.Symbols[id].Indirect:
		w.end(append(w.about(".type", id), ", @gnu_indirect_function"...))
	case w.Symbols[base].Kind == Function:
		w.end(append(w.about(".type", id), ", @function"...))
	default:
		w.end(append(w.about(".type", id), ", @object"...))
	}
}

var sectionKindNames = map[elf.SectionType]string{
	elf.SHT_PROGBITS: "progbits", elf.SHT_NOBITS: "nobits", elf.SHT_NOTE: "note",
	elf.SHT_INIT_ARRAY: "init_array", elf.SHT_FINI_ARRAY: "fini_array", elf.SHT_PREINIT_ARRAY: "preinit_array",
}

var sectionFlagLetters = []struct {
	flag   elf.SectionFlag
	letter byte
}{
	{elf.SHF_ALLOC, 'a'}, {elf.SHF_WRITE, 'w'}, {elf.SHF_EXECINSTR, 'x'}, {elf.SHF_TLS, 'T'}, {elf.SHF_GROUP, 'G'},
	{sectionRetain, 'R'}, {sectionLarge, 'l'},
}

func (w *assemblyWriter) section(sec *section) {
	w.end(nil)
	b := append(appendSectionName(w.begin(".section"), sec.name), `,"`...)
	for _, f := range sectionFlagLetters {
		if sec.flags&f.flag != 0 {
			b = append(b, f.letter)
		}
	}
	b = append(append(b, `",@`...), sectionKindNames[sec.kind]...)
	if sec.comdat != "" {
		b = append(appendSectionName(append(b, ','), sec.comdat), ",comdat"...)
	}
	if sec.retained {
		b = append(b, ",unique,1"...) // apart from the section of the same name that may go
	}
	w.end(b)
	for i, id := range sec.members {
		if i > 0 && w.Symbols[id].Kind == Function {
			w.end(nil)
		}
		w.define(id, sec)
	}
}

func (w *assemblyWriter) define(id SymbolID, sec *section) {
	s := &w.Symbols[id]
	if _, align := s.Extent(); align > 1 {
		b := strconv.AppendInt(w.begin(".p2align"), int64(bits.TrailingZeros64(uint64(align))), 10)
		if fill := sec.padding(); fill != 0 {
			b = fmt.Appendf(b, ", %#x", fill)
		}
		w.end(b)
	}
	if s.Linkage != Private {
		w.attributes(id, id)
	}
	w.end(append(w.appendDefinition(w.out.AvailableBuffer(), id), ':'))
	if w.labelled[id] {
		w.end(append(w.appendLocalAlias(w.out.AvailableBuffer(), id), ':'))
	}
	switch {
	case s.Kind == Function:
		w.function(id)
	case w.pools[id] != nil:
		_, _ = w.out.Write(w.pools[id])
	case w.areas[id] != nil:
		w.dataArea(w.areas[id])
	case sec.kind == elf.SHT_NOBITS:
		w.zeros(s.footprint())
	default:
		w.data(s)
	}
	switch {
	case s.Linkage == Private:
	case s.Kind == Function:
		w.end(w.appendDefinition(append(w.about(".size", id), ", .-"...), id))
	default:
		w.end(strconv.AppendInt(append(w.about(".size", id), ", "...), s.Size, 10))
	}
}

func (w *assemblyWriter) alias(id SymbolID) {
	base, offset, _ := w.Resolve(id) // the layout has checked it
	w.attributes(id, base)
	w.end(AppendAddend(w.appendDefinition(append(w.about(".set", id), ", "...), base), offset))
	if w.labelled[id] {
		b := append(w.appendLocalAlias(w.begin(".set"), id), ", "...)
		w.end(AppendAddend(w.appendLocalAlias(b, base), offset))
	}
	if b := &w.Symbols[base]; b.Kind == Data {
		w.end(fmt.Appendf(w.about(".size", id), ", %d", b.aliasSize(offset)))
	}
}

// aliasSize is the size of an alias at an offset within s.
func (s *Symbol) aliasSize(offset int64) int64 {
	size, _ := s.Extent()
	if s.Kind == Function {
		return size
	}
	return max(size-max(offset, 0), 0)
}

// data writes a symbol's chunks and the zeros between them, with relocations laid over both.
func (w *assemblyWriter) data(s *Symbol) {
	byOffset := func(a, b Reloc) int { return cmp.Compare(a.Offset, b.Offset) }
	relocs := slices.SortedFunc(slices.Values(s.Relocs), byOffset)
	chunks := s.Chunks
	for at, size := int64(0), s.footprint(); at < size; {
		for len(chunks) > 0 && chunks[0].Offset+int64(len(chunks[0].Bytes)) <= at {
			chunks = chunks[1:]
		}
		stop := size
		if len(relocs) > 0 {
			stop = relocs[0].Offset
		}
		switch {
		case stop <= at:
			w.reloc(relocs[0])
			stop = at + relocs[0].Kind.Width()
			relocs = relocs[1:]
		case len(chunks) > 0 && chunks[0].Offset <= at:
			c := chunks[0]
			stop = min(stop, c.Offset+int64(len(c.Bytes)))
			w.bytes(c.Bytes[at-c.Offset : stop-c.Offset])
		default:
			if len(chunks) > 0 {
				stop = min(stop, chunks[0].Offset)
			}
			w.zeros(stop - at)
		}
		at = stop
	}
}

func (w *assemblyWriter) zeros(n int64) {
	if n > 0 {
		w.end(strconv.AppendInt(w.begin(".zero"), n, 10))
	}
}

func (w *assemblyWriter) reloc(r Reloc) {
	directive := ".long"
	if r.Kind.Width() == 8 {
		directive = ".quad"
	}
	b := append(w.AppendSymbol(w.begin(directive), r.Symbol), relocSuffixes[r.Kind]...)
	if r.Kind == PC32 || r.Kind == PC64 {
		b = append(b, "-."...)
	}
	w.end(AppendAddend(b, r.Addend))
}

// bytes writes text as strings and anything else as words.
func (w *assemblyWriter) bytes(data []byte) {
	const wordsPerLine, bytesPerLine = 4, 64
	if !looksLikeText(data) {
		for len(data) >= 8 {
			b := w.begin(".quad")
			for i := 0; i < wordsPerLine && len(data) >= 8; i++ {
				if i > 0 {
					b = append(b, ", "...)
				}
				b = strconv.AppendUint(append(b, "0x"...), binary.LittleEndian.Uint64(data), 16)
				data = data[8:]
			}
			w.end(b)
		}
		for _, c := range data {
			w.end(strconv.AppendInt(w.begin(".byte"), int64(c), 10))
		}
		return
	}
	for line := range slices.Chunk(data, bytesPerLine) {
		w.end(appendString(w.begin(".ascii"), line))
	}
}

func looksLikeText(data []byte) bool {
	printable := 0
	for _, c := range data {
		if ' ' <= c && c <= '~' || c == '\n' {
			printable++
		}
	}
	return 4*printable >= 3*(len(data)-1) && printable > 0
}

// AppendAddend spells the offset that follows a symbol.
func AppendAddend(b []byte, addend int64) []byte {
	if addend == 0 {
		return b
	}
	if addend > 0 {
		b = append(b, '+')
	}
	return strconv.AppendInt(b, addend, 10)
}

func appendSectionName(b []byte, name string) []byte {
	if isPlainName(name) {
		return append(b, name...)
	}
	return appendString(b, []byte(name))
}

func appendString(b, text []byte) []byte {
	b = append(b, '"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case c == '\n':
			b = append(b, `\n`...)
		case c < ' ' || c > '~':
			b = append(b, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			b = append(b, c)
		}
	}
	return append(b, '"')
}

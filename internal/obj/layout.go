package obj

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"
)

// DefaultPriority is the priority of an Initializer that states none.
const DefaultPriority = 65535

// section is a run of symbols that the linker places as one.
type section struct {
	sectionKey
	kind    elf.SectionType
	flags   elf.SectionFlag
	align   int64
	size    int64
	members []SymbolID
}

type sectionKey struct {
	name, comdat string
	retained     bool // what the linker must keep lies apart, so that it keeps nothing else
}

// ELF's extensions for GNU and for x86-64.
const (
	sectionRetain elf.SectionFlag  = 0x200000
	sectionLarge  elf.SectionFlag  = 0x10000000
	largeCommon   elf.SectionIndex = 0xff02
)

// place is where a symbol is defined.
type place struct {
	section *section // nil if the symbol is undefined or common
	offset  int64
}

// layout assigns symbols to sections. Both writers follow it, so they mean the same.
type layout struct {
	File       // with more symbols, for initializers, pools and exception tables
	sections   []*section
	places     []place
	referenced []bool
	areas      map[SymbolID]*dataArea // by function, and by the area's own symbol
	pools      map[SymbolID][]byte    // the assembly of each
	debug      *DebugInfo
}

// HasBody reports whether s occupies bytes of its own in the file.
func (s *Symbol) HasBody() bool {
	return s.Defined && (s.Kind == Data || s.Kind == Function && s.Code != nil)
}

// Extent gives the size and the alignment of a symbol that HasBody.
func (s *Symbol) Extent() (size, align int64) {
	if s.Kind == Function {
		if align = max(s.Align, s.Code.Align, 1); s.Code.Pool != nil {
			align = max(align, s.Code.Pool.Align)
		}
		return int64(len(s.Code.Bytes)), align
	}
	return s.Size, max(s.Align, 1)
}

// References lists the relocations of a symbol that HasBody.
func (s *Symbol) References() []Reloc {
	if s.Kind == Function {
		return s.Code.Relocs
	}
	return s.Relocs
}

// Resolve follows aliases to the symbol that holds id's bytes, and gives the offset within it.
func (f *File) Resolve(id SymbolID) (SymbolID, int64, error) {
	base, offset := f.followAliases(id)
	if base == 0 && id != 0 || base != id && !f.Symbols[base].HasBody() {
		return 0, 0, fmt.Errorf("alias %q does not lead to a definition", f.Symbols[id].Name)
	}
	return base, offset, nil
}

// followAliases gives no symbol if they form a cycle.
func (f *File) followAliases(id SymbolID) (base SymbolID, offset int64) {
	for range f.Symbols {
		s := &f.Symbols[id]
		if s.Kind != Alias {
			return id, offset
		}
		id, offset = s.Target, offset+s.Offset
	}
	return 0, 0
}

// isAlias excludes aliases that were dropped.
func (s *Symbol) isAlias() bool { return s.Kind == Alias && s.Defined }

func (s *Symbol) isCommon() bool {
	return s.Linkage == Common && s.Defined && !s.ThreadLocal && s.Section == "" && s.Comdat == ""
}

// isWeak includes common symbols that ELF cannot express as such.
func (s *Symbol) isWeak() bool {
	return s.Linkage == Weak || s.Linkage == WeakODR && (s.HasBody() || s.isAlias()) ||
		s.Linkage == Common && s.Defined && !s.isCommon()
}

func (s *Symbol) isZero() bool {
	for _, c := range s.Chunks {
		if slices.ContainsFunc(c.Bytes, func(b byte) bool { return b != 0 }) {
			return false
		}
	}
	return s.Kind == Data && len(s.Relocs) == 0
}

// footprint is the room that a symbol takes. An empty one still gets an address of its own,
// unless it marks a place in a section that the program lays out itself.
func (s *Symbol) footprint() int64 {
	size, _ := s.Extent()
	if s.Section == "" && s.Kind == Data {
		return max(size, 1)
	}
	return size
}

func newLayout(f *File, forAssembler bool) (*layout, error) {
	l := &layout{File: *f}
	l.Symbols = slices.Clone(l.Symbols)
	l.addInitializers(".init_array", f.Constructors)
	l.addInitializers(".fini_array", f.Destructors)
	l.addDataAreas()
	l.detachPools()
	l.places = make([]place, len(l.Symbols))
	l.referenced = make([]bool, len(l.Symbols))

	retained := l.findRetained()
	byKey := map[sectionKey]*section{}
	for id := 1; id < len(l.Symbols); id++ {
		s := &l.Symbols[id]
		hasNUL := func(name string) bool { return strings.Contains(name, "\x00") }
		if hasNUL(s.Name) && s.Linkage != Private || hasNUL(s.Section) || hasNUL(s.Comdat) {
			return nil, fmt.Errorf("symbol %q: ELF names cannot hold a zero byte", s.Name)
		}
		if !s.HasBody() || s.isCommon() {
			continue
		}
		key := sectionKey{l.sectionName(SymbolID(id)), s.Comdat, retained[id]}
		sec := byKey[key]
		if sec == nil {
			if sec = newSection(key); s.ZeroFill {
				sec.kind = elf.SHT_NOBITS
			}
			byKey[key] = sec
			l.sections = append(l.sections, sec)
		}
		l.places[id] = place{sec, sec.add(SymbolID(id), s)}
		bothThreadLocal := s.ThreadLocal && l.Symbols[sec.members[0]].ThreadLocal
		if sec.flags&elf.SHF_TLS != 0 && !bothThreadLocal {
			return nil, fmt.Errorf("symbol %q: section %q mixes thread-local and other data", s.Name, sec.name)
		}
		for _, r := range s.References() {
			l.referenced[r.Symbol] = true
		}
	}
	for id := 1; id < len(l.Symbols); id++ {
		if !l.Symbols[id].isAlias() {
			continue
		}
		base, offset, err := l.Resolve(SymbolID(id))
		if err != nil {
			return nil, err
		}
		if l.places[base].section == nil {
			return nil, fmt.Errorf("alias %q names a common symbol", l.Symbols[id].Name)
		}
		l.places[id] = place{l.places[base].section, l.places[base].offset + offset}
	}
	return l, l.describe(f, forAssembler)
}

// findRetained says by symbol which the linker must keep. An alias keeps what it names.
func (l *layout) findRetained() []bool {
	retained := make([]bool, len(l.Symbols))
	for id := range l.Symbols {
		if l.Symbols[id].Retained {
			base, _ := l.followAliases(SymbolID(id))
			retained[base] = true
		}
	}
	return retained
}

// addInitializers makes each initializer a pointer in the section that the C library walks.
func (l *layout) addInitializers(array string, list []Initializer) {
	for _, in := range l.InOrder(list) {
		entry := Symbol{
			Name: array, Linkage: Private, Defined: true, Section: array, Align: 8, Size: 8,
			Comdat: l.groupOf(in),
			Relocs: []Reloc{{Symbol: in.Function, Kind: Abs64}},
		}
		if in.Priority != DefaultPriority {
			entry.Section = fmt.Sprintf("%s.%05d", array, in.Priority)
		}
		l.Add(entry)
	}
}

func (f *File) sectionName(id SymbolID) string {
	s := &f.Symbols[id]
	var name string
	switch {
	case s.Section != "":
		return s.Section
	case s.Kind == Function:
		name = ".text"
	case s.ThreadLocal && s.isZero():
		name = ".tbss"
	case s.ThreadLocal:
		name = ".tdata"
	case s.ReadOnly && len(s.Relocs) == 0:
		name = ".rodata"
	case s.ReadOnly:
		name = ".data.rel.ro"
	case s.isZero():
		name = ".bss"
	default:
		name = ".data"
	}
	if s.Large && s.Kind == Data && !s.ThreadLocal {
		name = ".l" + name[1:]
	}
	switch own := s.Kind == Function && f.Own.Functions || s.Kind == Data && f.Own.Data; {
	case s.Comdat != "":
		name += "." + s.Comdat
	case own && s.Linkage == Private:
		name += "." + string(f.appendLabel(nil, id))
	case own:
		name += "." + s.Name
	}
	return name
}

// conventions are the section names whose meaning assemblers and linkers take for granted.
var conventions = []struct {
	prefix string
	kind   elf.SectionType
	flags  elf.SectionFlag
}{
	{".text", elf.SHT_PROGBITS, elf.SHF_EXECINSTR},
	{".data", elf.SHT_PROGBITS, elf.SHF_WRITE},
	{".bss", elf.SHT_NOBITS, elf.SHF_WRITE},
	{".noinit", elf.SHT_NOBITS, elf.SHF_WRITE},
	{".lrodata", elf.SHT_PROGBITS, sectionLarge},
	{".ldata", elf.SHT_PROGBITS, elf.SHF_WRITE | sectionLarge},
	{".lbss", elf.SHT_NOBITS, elf.SHF_WRITE | sectionLarge},
	{".gnu.linkonce.b", elf.SHT_NOBITS, elf.SHF_WRITE},
	{".gnu.linkonce.tb", elf.SHT_NOBITS, elf.SHF_WRITE | elf.SHF_TLS},
	{".tdata", elf.SHT_PROGBITS, elf.SHF_WRITE | elf.SHF_TLS},
	{".tbss", elf.SHT_NOBITS, elf.SHF_WRITE | elf.SHF_TLS},
	{".init_array", elf.SHT_INIT_ARRAY, elf.SHF_WRITE},
	{".fini_array", elf.SHT_FINI_ARRAY, elf.SHF_WRITE},
	{".preinit_array", elf.SHT_PREINIT_ARRAY, elf.SHF_WRITE},
	{".note", elf.SHT_NOTE, 0},
}

func newSection(key sectionKey) *section {
	sec := &section{sectionKey: key, kind: elf.SHT_PROGBITS, flags: elf.SHF_ALLOC, align: 1}
	for _, c := range conventions {
		if rest, ok := strings.CutPrefix(key.name, c.prefix); ok && (rest == "" || rest[0] == '.') {
			sec.kind = c.kind
			sec.flags |= c.flags
		}
	}
	if key.comdat != "" {
		sec.flags |= elf.SHF_GROUP
	}
	if key.retained {
		sec.flags |= sectionRetain
	}
	return sec
}

// add appends a symbol, widens the section's flags to suit it, and returns its offset.
func (sec *section) add(id SymbolID, s *Symbol) int64 {
	switch {
	case s.Kind == Function:
		sec.flags |= elf.SHF_EXECINSTR
	case s.ThreadLocal:
		sec.flags |= elf.SHF_WRITE | elf.SHF_TLS
	case !s.ReadOnly || slices.ContainsFunc(s.Relocs, func(r Reloc) bool { return r.Kind == Abs64 }):
		sec.flags |= elf.SHF_WRITE // for the program, or else for the loader
	}
	if s.Large {
		sec.flags |= sectionLarge
	}
	if sec.kind == elf.SHT_NOBITS && !s.isZero() {
		sec.kind = elf.SHT_PROGBITS
	}
	_, align := s.Extent()
	offset := AlignUp(sec.size, align)
	sec.size = offset + s.footprint()
	sec.align = max(sec.align, align)
	sec.members = append(sec.members, id)
	return offset
}

// padding is the byte between symbols: a trap between functions.
func (sec *section) padding() byte {
	if sec.flags&elf.SHF_EXECINSTR != 0 {
		return 0xcc
	}
	return 0
}

// AlignUp rounds n up to a multiple of align, which is a power of two.
func AlignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

// Width is the size of the field that the relocation fills.
func (k RelocKind) Width() int64 {
	if k == Abs64 || k == PC64 || k == GOTOff64 {
		return 8
	}
	return 4
}

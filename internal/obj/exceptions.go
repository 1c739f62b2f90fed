package obj

// A function's ExceptionTable becomes its language-specific data area, in the form that the
// personalities of C, C++ and Rust all read: a header, the ranges of calls, chains of actions, the types
// from last to first, and the lists of the filters.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

const exceptionSection = ".gcc_except_table"

// The encodings of pointers and numbers in unwind tables.
const (
	encodedLEB      = 0x01
	encodedRelative = 0x1b // from the field itself, in 32 signed bits
	encodedIndirect = 0x9b // the same, to a word that holds the address
	encodedOmitted  = 0xff
)

// dataArea is a function's ExceptionTable, but for the places in its code.
type dataArea struct {
	*ExceptionTable
	symbol      SymbolID
	personality SymbolID // the word that holds its address

	actions  []int64 // by CallRange.Handler: 1 + the offset of the first action, or zero to clean up only
	tail     Symbol  // all that follows the ranges
	typesEnd int64   // within the tail; zero if there is neither a type nor a filter
}

// addDataAreas gives each function that catches exceptions a symbol for its table.
func (l *layout) addDataAreas() {
	l.areas = map[SymbolID]*dataArea{}
	words := map[SymbolID]SymbolID{}
	wordFor := func(id SymbolID) SymbolID {
		if words[id] == 0 {
			words[id] = l.addAddressWord(id)
		}
		return words[id]
	}
	for id := range SymbolID(len(l.Symbols)) {
		fn := l.Symbols[id]
		if !fn.HasBody() || fn.Kind != Function || fn.Code.Exceptions == nil {
			continue
		}
		area := &dataArea{ExceptionTable: fn.Code.Exceptions}
		area.personality = wordFor(area.Personality)
		area.encodeTail(wordFor)
		s := area.whole()
		s.Name, s.Linkage, s.Defined, s.ReadOnly = "except", Private, true, true
		s.Section, s.Comdat = l.sectionBeside(exceptionSection, id), fn.Comdat
		area.symbol = l.Add(s)
		l.areas[id], l.areas[area.symbol] = area, area
	}
}

// addAddressWord makes a word that holds a symbol's address, so that read-only tables need no
// relocation at run time. All objects share that of a global symbol, under the name that GCC gives it.
func (l *layout) addAddressWord(id SymbolID) SymbolID {
	word := Symbol{
		Name: "DW.ref." + l.Symbols[id].Name, Linkage: Private, Defined: true, ReadOnly: true, Align: 8, Size: 8,
		Relocs: []Reloc{{Symbol: id, Kind: Abs64}},
	}
	if !l.Symbols[id].IsLocal() {
		word.Linkage, word.Visibility, word.Comdat = Weak, Hidden, word.Name
	}
	return l.Add(word)
}

func (a *dataArea) encodeTail(wordFor func(SymbolID) SymbolID) {
	selectors := make(map[SymbolID]int64, len(a.Types))
	for i, t := range a.Types {
		selectors[t] = int64(1 + i)
	}
	var chains actionChains
	a.actions = make([]int64, 1+len(a.Handlers))
	for i, handler := range a.Handlers {
		a.actions[1+i] = chains.add(handler, selectors)
	}
	tail := chains.actions
	for _, t := range slices.Backward(a.Types) {
		if t != 0 {
			a.tail.Relocs = append(a.tail.Relocs, Reloc{Offset: int64(len(tail)), Symbol: wordFor(t), Kind: PC32})
		}
		tail = le.AppendUint32(tail, 0)
	}
	if len(a.Types)+len(chains.filters) > 0 {
		a.typesEnd = int64(len(tail))
	}
	tail = append(tail, chains.filters...)
	a.tail.Size, a.tail.Chunks = int64(len(tail)), []Chunk{{Bytes: tail}}
	a.tail.Section = exceptionSection
}

// actionChains encodes handlers as linked lists, which share their ends.
type actionChains struct {
	actions, filters []byte
	actionAt         map[action]int64
	filterAt         map[string]int64
}

// action is a selector to try, and then 1 + the offset of the next action, or zero.
type action struct{ selector, next int64 }

// add returns 1 + the offset of a handler's first action.
func (c *actionChains) add(h Handler, selectors map[SymbolID]int64) (first int64) {
	if c.actionAt == nil {
		c.actionAt, c.filterAt = map[action]int64{}, map[string]int64{}
	}
	if h.Cleanup && len(h.Clauses) > 0 {
		first = c.link(action{})
	}
	for _, clause := range slices.Backward(h.Clauses) {
		if !clause.Filter {
			first = c.link(action{selectors[clause.Types[0]], first})
			continue
		}
		var list []byte
		for _, t := range clause.Types {
			list = binary.AppendUvarint(list, uint64(selectors[t]))
		}
		if c.filterAt[string(list)] == 0 {
			c.filterAt[string(list)] = -1 - int64(len(c.filters))
			c.filters = append(append(c.filters, list...), 0)
		}
		first = c.link(action{c.filterAt[string(list)], first})
	}
	return first
}

func (c *actionChains) link(a action) int64 {
	if c.actionAt[a] == 0 {
		c.actionAt[a] = 1 + int64(len(c.actions))
		c.actions = AppendSigned(c.actions, a.selector)
		distance := int64(0)
		if a.next != 0 {
			distance = a.next - 1 - int64(len(c.actions))
		}
		c.actions = AppendSigned(c.actions, distance)
	}
	return c.actionAt[a]
}

// AppendSigned appends v in DWARF's signed LEB128.
func AppendSigned(b []byte, v int64) []byte {
	for ; v < -0x40 || v >= 0x40; v >>= 7 {
		b = append(b, byte(v)|0x80)
	}
	return append(b, byte(v)&0x7f)
}

// whole is the area as data, given the offsets in the code.
func (a *dataArea) whole() Symbol {
	var ranges []byte
	for _, r := range a.Ranges {
		for _, field := range [...]int64{r.Start.Offset, r.End.Offset - r.Start.Offset, r.Pad.Offset, a.actions[r.Handler]} {
			ranges = binary.AppendUvarint(ranges, uint64(field))
		}
	}
	ranges = append(binary.AppendUvarint([]byte{encodedLEB}, uint64(len(ranges))), ranges...)
	head := []byte{encodedOmitted, encodedOmitted}
	if a.typesEnd != 0 {
		head = binary.AppendUvarint([]byte{encodedOmitted, encodedIndirect}, uint64(len(ranges))+uint64(a.typesEnd))
	}
	head = append(head, ranges...)
	relocs := slices.Clone(a.tail.Relocs)
	for i := range relocs {
		relocs[i].Offset += int64(len(head))
	}
	data := append(head, a.tail.Chunks[0].Bytes...)
	return Symbol{Size: int64(len(data)), Chunks: []Chunk{{Bytes: data}}, Relocs: relocs}
}

// dataArea writes the same as whole, but leaves the offsets to the assembler.
func (w *assemblyWriter) dataArea(a *dataArea) {
	name := w.AppendSymbol(nil, a.symbol)
	if a.typesEnd == 0 {
		w.end(fmt.Appendf(w.begin(".byte"), "%#x, %#x", encodedOmitted, encodedOmitted))
	} else {
		w.end(fmt.Appendf(w.begin(".byte"), "%#x, %#x", encodedOmitted, encodedIndirect))
		w.end(fmt.Appendf(w.begin(".uleb128"), "%s.tail+%d-%[1]s.head\n%[1]s.head:", name, a.typesEnd))
	}
	w.end(fmt.Appendf(w.begin(".byte"), "%#x", encodedLEB))
	w.end(fmt.Appendf(w.begin(".uleb128"), "%s.tail-%[1]s.calls\n%[1]s.calls:", name))
	for _, r := range a.Ranges {
		w.end(fmt.Appendf(w.begin(".uleb128"), "%s-%s, %s-%[1]s, %[4]s-%[2]s, %[5]d",
			r.Start.Label, a.Entry.Label, r.End.Label, r.Pad.Label, a.actions[r.Handler]))
	}
	w.end(fmt.Appendf(nil, "%s.tail:", name))
	w.data(&a.tail)
}

// function writes a function's code, and within its call-frame directives those that name its data area.
func (w *assemblyWriter) function(id SymbolID) {
	text := w.markedAssembly(id)
	if a := w.areas[id]; a != nil {
		const start = "\t.cfi_startproc\n"
		head := text[:bytes.Index(text, []byte(start))+len(start)]
		_, _ = w.out.Write(head)
		w.end(w.AppendSymbol(fmt.Appendf(w.begin(".cfi_personality"), "%#x, ", encodedIndirect), a.personality))
		w.end(w.AppendSymbol(fmt.Appendf(w.begin(".cfi_lsda"), "%#x, ", encodedRelative), a.symbol))
		text = text[len(head):]
	}
	_, _ = w.out.Write(text)
}

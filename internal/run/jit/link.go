package jit

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"pablo/internal/obj"
	"pablo/internal/run/outside"
)

var pageSize = int64(os.Getpagesize())

// protection is what may be done to a page besides reading it, or else that nothing may.
type protection uint8

const (
	executable protection = iota
	readOnly
	writable
	inaccessible
)

// linker lays a file out as three runs of pages: code, constants with the GOT, and variables.
type linker struct {
	*obj.File
	offsets []int64 // by symbol; 0 for one that is absent
	got     []int64 // by symbol, the offset of its GOT entry
	ends    [writable + 1]int64
	size    int64
	trap    int64 // where a call to an absent function goes
	library []placedRoutine

	imports   map[string]Import
	absolute  map[obj.SymbolID]uintptr // what is imported and needs no stub
	callbacks []*callback
	imported  []*Module
	callsC    bool
}

type placedRoutine struct {
	symbol
	code []byte
}

func protectionOf(s *obj.Symbol) protection {
	switch {
	case s.Kind == obj.Function:
		return executable
	case s.ReadOnly:
		return readOnly
	}
	return writable
}

func newLinker(f *obj.File, env Environment) (*linker, error) {
	l := &linker{File: f, offsets: make([]int64, len(f.Symbols)), got: make([]int64, len(f.Symbols))}
	l.imports, l.absolute = env.Imports, map[obj.SymbolID]uintptr{}
	if env.Extends != nil {
		l.extend(env.Extends)
	}
	l.reserve(int64(continueOffset+len(continueCode)), 1)
	l.trap = l.reserve(int64(len(trapCode)), 1)
	used, inGOT := l.references()
	if err := l.supply(used); err != nil {
		return nil, err
	}
	for p := range l.ends {
		if err := l.place(protection(p), inGOT); err != nil {
			return nil, err
		}
		l.size = obj.AlignUp(l.size, pageSize)
		l.ends[p] = l.size
	}
	for id := range f.Symbols {
		if s := &f.Symbols[id]; s.Kind == obj.Alias && s.Defined {
			base, offset, err := f.Resolve(obj.SymbolID(id))
			if err != nil {
				return nil, err
			}
			l.offsets[id] = l.offsets[base] + offset
		}
	}
	return l, nil
}

func (l *linker) extend(m *Module) {
	l.imported = append(l.imported, m)
	for id, s := range l.Symbols {
		if i, found := m.byName[s.Name]; found && !s.Defined && (s.NoPLT || s.Kind == obj.Data) {
			l.absolute[obj.SymbolID(id)] = addressOf(m.memory) + uintptr(m.symbols[i].offset)
		}
	}
}

func (l *linker) reserve(size, align int64) int64 {
	offset := obj.AlignUp(l.size, align)
	l.size = offset + max(size, 1)
	return offset
}

func (l *linker) references() (used, inGOT []bool) {
	used, inGOT = make([]bool, len(l.Symbols)), make([]bool, len(l.Symbols))
	for id := range l.Symbols {
		if s := &l.Symbols[id]; s.HasBody() {
			for _, r := range s.References() {
				used[r.Symbol] = true
				inGOT[r.Symbol] = inGOT[r.Symbol] || r.Kind == obj.GOTPC32
			}
		}
	}
	for _, list := range [][]obj.Initializer{l.Constructors, l.Destructors} {
		for _, in := range l.InOrder(list) {
			used[in.Function] = true
		}
	}
	return used, inGOT
}

// supply defines the library routines that the file uses, and reports the symbols it cannot.
func (l *linker) supply(used []bool) error {
	var missing []string
	for id := range l.Symbols {
		switch s := &l.Symbols[id]; {
		case !used[id], l.absolute[obj.SymbolID(id)] != 0:
		case s.ThreadLocal:
			return fmt.Errorf("thread-local variable %q cannot be loaded into memory: write an object file and link it",
				s.Name)
		case s.HasBody() || s.Kind == obj.Alias:
		case obj.SymbolID(id) == l.GOT:
			l.offsets[id] = l.trap // only a place from which to measure
		case s.Kind == obj.Data && l.imports[s.Name].Address != 0:
			l.absolute[obj.SymbolID(id)] = l.imports[s.Name].Address
		case l.supplyRoutine(obj.SymbolID(id)):
		case s.Linkage != obj.Weak:
			missing = append(missing, fmt.Sprintf("%q", s.Name))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("undefined symbols: %s", strings.Join(missing, ", "))
	}
	return nil
}

// supplyRoutine defines a function, if it is imported or built in.
func (l *linker) supplyRoutine(id obj.SymbolID) bool {
	const align = 16
	l.size = obj.AlignUp(l.size, align) // a stub must know its place
	s := &l.Symbols[id]
	code := library[s.Name]
	if given, ok := l.imports[s.Name]; ok {
		code = l.stub(given)
	} else if code == nil && s.Kind == obj.Function && outside.Math(s.Name) != nil {
		code = l.stub(Import{Go: outside.Math(s.Name)})
	}
	if code != nil {
		l.offsets[id] = l.reserve(int64(len(code)), align)
		routine := symbol{name: s.Name, offset: l.offsets[id], size: int64(len(code)), function: true, supplied: true}
		l.library = append(l.library, placedRoutine{routine, code})
	}
	return code != nil
}

func (l *linker) place(p protection, inGOT []bool) error {
	for id := range l.Symbols {
		if p == readOnly && inGOT[id] {
			l.got[id] = l.reserve(8, 8)
		}
		s := &l.Symbols[id]
		if !s.HasBody() || protectionOf(s) != p {
			continue
		}
		size, align := s.Extent()
		if align > pageSize {
			return fmt.Errorf("%q is aligned to %d bytes, more than a page", s.Name, align)
		}
		// Code reaches everything by 32-bit offsets.
		if size > math.MaxInt32-l.size-4*pageSize {
			return errors.New("code and data exceed 2 GiB")
		}
		l.offsets[id] = l.reserve(size, align)
	}
	return nil
}

// fill writes the image into fresh memory, then takes away the right to write where it can.
func (l *linker) fill(memory []byte) error {
	text := memory[:l.ends[executable]]
	text[0] = 0xcc
	for n := 1; n < len(text); n *= 2 {
		copy(text[n:], text[:n])
	}
	copy(text, enterCode)
	copy(text[suspendOffset:], suspendCode)
	copy(text[continueOffset:], continueCode)
	copy(text[l.trap:], trapCode)
	for _, routine := range l.library {
		copy(text[routine.offset:], routine.code)
	}
	for id := range l.Symbols {
		if l.got[id] != 0 {
			binary.LittleEndian.PutUint64(memory[l.got[id]:], uint64(l.address(memory, obj.SymbolID(id))))
		}
		s := &l.Symbols[id]
		if !s.HasBody() {
			continue
		}
		body := memory[l.offsets[id]:]
		if s.Kind == obj.Function {
			copy(body, s.Code.Bytes)
		}
		for _, c := range s.Chunks {
			copy(body[c.Offset:], c.Bytes)
		}
		for _, r := range s.References() {
			if err := l.relocate(memory, l.offsets[id]+r.Offset, r); err != nil {
				return err
			}
		}
	}
	if constants := memory[len(text):l.ends[readOnly]]; len(constants) > 0 {
		if err := protectPages(constants, readOnly); err != nil {
			return fmt.Errorf("protecting constants: %w", err)
		}
	}
	if err := protectPages(text, executable); err != nil {
		return fmt.Errorf("making code executable: %w", err)
	}
	return nil
}

// address is null for an absent symbol.
func (l *linker) address(memory []byte, id obj.SymbolID) int64 {
	if l.offsets[id] == 0 {
		return int64(l.absolute[id])
	}
	return int64(addressOf(memory)) + l.offsets[id]
}

func (l *linker) relocate(memory []byte, at int64, r obj.Reloc) error {
	base := int64(addressOf(memory))
	value := l.address(memory, r.Symbol)
	switch {
	case r.Kind == obj.GOTPC32:
		value = base + l.got[r.Symbol]
	case r.Kind == obj.PLT32 && value == 0:
		value = base + l.trap
	}
	value += r.Addend
	if r.Kind == obj.GOTOff64 {
		value -= l.address(memory, l.GOT)
	} else if r.Kind != obj.Abs64 {
		value -= base + at
	}
	switch {
	case r.Kind.Width() == 8:
		binary.LittleEndian.PutUint64(memory[at:], uint64(value))
	case value == int64(int32(value)):
		binary.LittleEndian.PutUint32(memory[at:], uint32(value))
	default:
		return fmt.Errorf("%q is out of reach of a 32-bit offset", l.Symbols[r.Symbol].Name)
	}
	return nil
}

func (l *linker) definitions() []symbol {
	symbols := make([]symbol, 0, len(l.Symbols))
	for _, routine := range l.library {
		symbols = append(symbols, routine.symbol)
	}
	for id := range l.Symbols {
		if s := &l.Symbols[id]; s.HasBody() || s.Kind == obj.Alias && s.Defined {
			base, offset, _ := l.Resolve(obj.SymbolID(id)) // newLinker has checked it
			size, _ := l.Symbols[base].Extent()
			it := symbol{name: s.Name, offset: l.offsets[id], size: max(size-offset, 0)}
			if it.function = l.Symbols[base].Kind == obj.Function; it.function && offset == 0 {
				it.brief, it.places = l.Symbols[base].Code.Brief, l.Symbols[base].Code.Places
			}
			symbols = append(symbols, it)
		}
	}
	return symbols
}

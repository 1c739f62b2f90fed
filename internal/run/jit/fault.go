package jit

import (
	"fmt"

	"pablo/internal/base/diag"
)

// FaultKind is the cause of a Fault.
type FaultKind int

const (
	BadAddress FaultKind = iota + 1
	DivisionByZero
	StackOverflow
	Trapped
)

func (k FaultKind) String() string {
	switch k {
	case BadAddress:
		return "bad memory access"
	case DivisionByZero:
		return "division by zero or overflow"
	case StackOverflow:
		return "stack overflow"
	case Trapped:
		return "trap or illegal instruction"
	}
	return fmt.Sprintf("FaultKind(%d)", int(k))
}

// Fault is a processor exception in native code.
type Fault struct {
	Kind    FaultKind
	Address uintptr // that of a bad access
	Where   string  // function+offset

	// Place is that of the operation. If it is not known, it has at most the Function.
	Place diag.Place
	// Inlined lists the calls by which the operation came to be where it is, innermost first.
	Inlined []diag.Place
}

func (f *Fault) Error() string {
	text := f.Kind.String()
	if f.Kind == BadAddress {
		text += fmt.Sprintf(" (address %#x)", f.Address)
	}
	if text += " in native code at " + f.Where; f.Place.Line == 0 {
		return text
	}
	text += fmt.Sprintf(" (in %v", f.Place)
	for _, call := range f.Inlined {
		text += fmt.Sprintf("; called from %v", call)
	}
	return text + ")"
}

// fault describes what the signal handler recorded during a call into m.
func (s *stack) fault(m *Module) *Fault {
	f := m.fault(s.signal, s.faultPC, s.faultAddress)
	if f.Kind == BadAddress && f.Address-s.low.Load() < guardSize {
		f.Kind, f.Address = StackOverflow, 0
	}
	// A copy, or a call of a bad address, is the fault of the call whose return address is on top of the stack.
	_, in, _ := m.symbolAt(s.faultPC)
	justCalled := f.Kind == BadAddress && s.faultPC == s.faultAddress || in != nil && in.supplied
	if justCalled && s.low.Load()+guardSize <= s.faultSP && s.faultSP < s.high.Load() {
		f.locate(m, *pointerTo[uintptr](uint64(s.faultSP))-1)
	}
	return f
}

func (m *Module) fault(signal, pc, address uintptr) *Fault {
	const sigILL, sigTRAP, sigFPE = 4, 5, 8
	f := &Fault{Where: fmt.Sprintf("%#x", pc)}
	if _, in, offset := m.symbolAt(pc); in != nil {
		f.Where = fmt.Sprintf("%s+%#x", in.name, offset)
	}
	switch signal {
	case sigTRAP:
		f.Kind = Trapped
		pc-- // it is after the instruction
	case sigILL:
		f.Kind = Trapped
	case sigFPE:
		f.Kind = DivisionByZero
	default:
		f.Kind, f.Address = BadAddress, address
	}
	f.locate(m, pc)
	return f
}

// locate blames the instruction at an address.
func (f *Fault) locate(m *Module, address uintptr) {
	home, in, offset := m.symbolAt(address)
	if in == nil {
		return
	}
	if f.Place.Function = in.name; in.places == nil || home.locate == nil {
		return
	}
	var places []diag.Place
	for line := range in.places.LinesAt(int32(offset)) {
		places = append(places, home.locate(line))
	}
	if len(places) > 0 {
		f.Place, f.Inlined = places[0], places[1:]
	}
}

// symbolAt looks in m and in all that it imports.
func (m *Module) symbolAt(address uintptr) (home *Module, in *symbol, offset int64) {
	at := int64(address - addressOf(m.memory))
	for i := range m.symbols {
		if s := &m.symbols[i]; s.offset <= at && at < s.offset+s.size {
			return m, s, at - s.offset
		}
	}
	for _, other := range m.imported {
		if home, in, offset = other.symbolAt(address); in != nil {
			break
		}
	}
	return home, in, offset
}

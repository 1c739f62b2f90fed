package jit

import "fmt"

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
}

func (f *Fault) Error() string {
	if f.Kind == BadAddress {
		return fmt.Sprintf("%v (address %#x) in native code at %s", f.Kind, f.Address, f.Where)
	}
	return fmt.Sprintf("%v in native code at %s", f.Kind, f.Where)
}

// fault describes what the signal handler recorded during a call into m.
func (s *stack) fault(m *Module) *Fault {
	f := m.fault(s.signal, s.faultPC, s.faultAddress)
	if f.Kind == BadAddress && f.Address-s.low.Load() < guardSize {
		f.Kind, f.Address = StackOverflow, 0
	}
	return f
}

func (m *Module) fault(signal, pc, address uintptr) *Fault {
	const sigILL, sigTRAP, sigFPE = 4, 5, 8
	f := &Fault{Where: m.describe(pc)}
	switch signal {
	case sigILL, sigTRAP:
		f.Kind = Trapped
	case sigFPE:
		f.Kind = DivisionByZero
	default:
		f.Kind, f.Address = BadAddress, address
	}
	return f
}

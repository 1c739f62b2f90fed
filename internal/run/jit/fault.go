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
	const sigILL, sigTRAP, sigFPE = 4, 5, 8
	f := &Fault{Where: m.describe(s.faultPC)}
	switch {
	case s.signal == sigILL || s.signal == sigTRAP:
		f.Kind = Trapped
	case s.signal == sigFPE:
		f.Kind = DivisionByZero
	case s.faultAddress-s.low < guardSize:
		f.Kind = StackOverflow
	default:
		f.Kind, f.Address = BadAddress, s.faultAddress
	}
	return f
}

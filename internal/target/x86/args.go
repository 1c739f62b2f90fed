package x86

import (
	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// Cond is a condition on the flags.
type Cond uint8

// The conditions, in the order of their hardware numbers.
const (
	Overflow Cond = iota
	NoOverflow
	Below
	AboveEqual
	Equal
	NotEqual
	BelowEqual
	Above
	Sign
	NoSign
	Parity
	NoParity
	Less
	GreaterEqual
	LessEqual
	Greater
	// FloatEqual is Equal and NoParity. It and its negation are for JCC alone.
	FloatEqual
	FloatNotEqual
)

var condNames = [...]string{
	"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g", "feq", "fne",
}

// Not is the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// Space is what an address is relative to.
type Space uint8

const (
	// Plain is Base + Index*Scale + Disp. Either register may be missing.
	Plain Space = iota
	// Thread is the same, relative to %fs. Its first word holds its own address.
	Thread
	// ThreadSymbol is Thread plus the offset from %fs of the symbol Ref, which is local-exec.
	ThreadSymbol
	// PlusThreadOffset is Plain plus that offset.
	PlusThreadOffset
	// PlusModuleOffset is Plain plus the offset of the symbol Ref from what TLSBASE gives.
	PlusModuleOffset
	// Object is Frame.Objects[Ref] + Index*Scale + Disp.
	Object
	// Incoming is the first stack argument + Index*Scale + Disp. The return address is at -8.
	Incoming
	// Outgoing is the same for the arguments of the next call. See Frame.Outgoing.
	Outgoing
	// Symbol is the symbol Ref + Disp, which must be near.
	Symbol
	// GOT is the word that holds the address of the symbol Ref.
	GOT
	// ThreadOffset is the word that holds the offset from %fs of the thread-local symbol Ref.
	ThreadOffset
	// Pool is Frame.Constants + Disp.
	Pool
	spaceCount
)

// IsSegmented reports whether s is relative to %fs, which LEA ignores.
func (s Space) IsSegmented() bool { return s == Thread || s == ThreadSymbol }

// Address is a memory operand.
type Address struct {
	Base  mir.Var
	Index mir.Var
	Disp  int32
	Ref   int32
	Scale uint8 // 1, 2, 4 or 8; zero means 1
	Space Space
}

// Plus is the address offset bytes further on.
func (a Address) Plus(offset int32) Address {
	a.Disp += offset
	return a
}

// The bits of mir.Attrs.Mode.
const (
	modeBase      = 1 << iota // the address has a base register
	modeMasked                // a mask follows the form's operands
	modeZeroing               // elements outside the mask become zero
	modeMerging               // they come from a further operand
	modeBroadcast             // the memory operand is one element
	modeLocked
	modeUntracked // an indirect branch whose target needs no landing mark
	modeRounded   // Cond is a Rounding
)

// Rounding is a mode that one instruction has for itself. It then raises no exception.
type Rounding uint8

// The modes, in the order of their hardware numbers.
const (
	ToNearest Rounding = iota
	Down
	Up
	TowardZero
)

var roundingNames = [...]string{"rn", "rd", "ru", "rz"}

// Arg is an argument of an instruction.
type Arg struct {
	address  Address // its Base also holds a register argument's variable
	imm      int64
	kind     kinds // zero for those that follow the form's own arguments
	modifier modifier
	mode     uint8
	reg      mir.Reg
}

type modifier uint8

const (
	modifyMode modifier = iota
	modifyCond
	modifyIn
	modifyOut
	modifyHandler
)

// R is a variable in a register.
func R(v mir.Var) Arg { return Arg{kind: kindRegister, address: Address{Base: v}} }

// Imm is an immediate.
func Imm(value int64) Arg { return Arg{kind: kindImm, imm: value} }

// M is memory.
func M(a Address) Arg { return Arg{kind: kindMemory, address: a} }

// IsNear reports whether a is memory at some offset from an address.
func (a Arg) IsNear(at Address) bool {
	at.Disp = a.address.Disp
	return a.kind == kindMemory && a.address == at
}

// Direct is the target of a call, near or not.
func Direct(symbol obj.SymbolID) Arg {
	return Arg{kind: kindSymbol, address: Address{Ref: int32(symbol)}}
}

// The arguments below follow all of those above.

// If gives the condition of JCC, SETCC and CMOV.
func If(c Cond) Arg { return Arg{modifier: modifyCond, imm: int64(c)} }

// In passes v in a given register.
func In(v mir.Var, r mir.Reg) Arg { return Arg{modifier: modifyIn, address: Address{Base: v}, reg: r} }

// Out receives v in a given register.
func Out(v mir.Var, r mir.Reg) Arg {
	return Arg{modifier: modifyOut, address: Address{Base: v}, reg: r}
}

// Locked makes a change of memory atomic.
func Locked() Arg { return Arg{mode: modeLocked} }

// Untracked lets a call through a register reach a target that has no landing mark.
func Untracked() Arg { return Arg{mode: modeUntracked} }

// Rounded overrides the rounding mode of an instruction that has no memory operand. One that does not round
// takes ToNearest.
func Rounded(r Rounding) Arg { return Arg{modifier: modifyCond, mode: modeRounded, imm: int64(r)} }

// Zeroing clears the result's elements outside mask.
func Zeroing(mask mir.Var) Arg {
	return Arg{mode: modeMasked | modeZeroing, address: Address{Base: mask}}
}

// Merging takes the result's elements outside mask from old.
func Merging(mask, old mir.Var) Arg {
	return Arg{mode: modeMasked | modeMerging, address: Address{Base: mask, Index: old}}
}

// Under masks a store, a comparison or a blend. It also masks an operation such as
// VPTERNLOGQ, whose first source is overwritten and so gives the elements outside mask.
func Under(mask mir.Var) Arg { return Arg{mode: modeMasked, address: Address{Base: mask}} }

package deopt

import (
	"math/big"
	"math/bits"
	"slices"
)

// RuntimeSymbol is the routine by which native code calls Go. Only the in-memory loader has it.
const RuntimeSymbol = "pablo.runtime"

// A call of the runtime that is not an Exit passes a request and an address.
const (
	// RequestLock waits for the lock at the address. It gives 0 if it was cancelled first, else 1.
	RequestLock = iota
	// RequestWake wakes a thread that waits for that lock.
	RequestWake
)

// A native stack ends at a multiple of StackAlign, with ControlBytes that it shares with Go.
// So code finds them from its stack pointer: no register is reserved, and no call passes them.
const (
	StackAlign   = 1 << 24
	ControlBytes = 64
)

// Word is one of the words that end a native stack.
type Word int64

const (
	// StopWord is all ones when the next safepoint must stop.
	StopWord Word = iota
	// HurryWord is all ones once a stop is overdue, so that one with no state will do.
	HurryWord
	// UnwindWord is all ones while callers are asked for their state.
	UnwindWord
	// CountWord is counted down, in code that stops at a chosen safepoint and not at StopWord.
	CountWord
	// NativeSPWord is the stack pointer of code that is in the runtime, or zero.
	NativeSPWord
	// GoSPWord is the address where Go's stack pointer is kept.
	GoSPWord
)

// Offset is where w lies, from the last byte of the stack.
func (w Word) Offset() int32 { return 8*int32(w) - (ControlBytes - 1) }

// Exit is a place where machine code leaves.
type Exit struct {
	Offset int64 // within its function, of the address that its call of the runtime would return to
	Scope
	Locations []Location // by state input
	Return    Location   // the slot of the function's own return address
}

// Location is where a word is at an Exit.
type Location struct {
	Place    Place
	Register uint8 // a general register's hardware number
	Value    int64
}

// Place is a kind of Location.
type Place uint8

const (
	// InRegister is Register.
	InRegister Place = iota
	// InSlot is the stack slot at Register + Value.
	InSlot
	// Immediate is Value itself.
	Immediate
)

// Thread is native code that has stopped at an Exit.
type Thread interface {
	Register(number uint8) uint64
	// Words is a view of memory.
	Words(address uint64, count int64) []uint64
}

func (l Location) read(t Thread) uint64 {
	switch l.Place {
	case InRegister:
		return t.Register(l.Register)
	case InSlot:
		return t.Words(l.Address(t), 1)[0]
	}
	return uint64(l.Value)
}

// Address is that of a slot.
func (l Location) Address(t Thread) uint64 { return t.Register(l.Register) + uint64(l.Value) }

// Read appends the frames that a thread has at e.
func (e *Exit) Read(frames []Frame, t Thread) []Frame {
	words := make([]uint64, len(e.Locations))
	for i, l := range e.Locations {
		words[i] = l.read(t)
	}
	forms := e.Forms
	for _, site := range e.Sites {
		frame := Frame{Site: site, Values: make([]*big.Int, len(site.Variables))}
		for i, v := range site.Variables {
			var form Form
			if forms != nil {
				form, forms = forms[0], forms[1:]
			}
			frame.Values[i], words = form.read(v.Bits, words, t)
		}
		frames = append(frames, frame)
	}
	return frames
}

// read makes a value from the first of the words, and returns the others.
func (f Form) read(width int64, words []uint64, t Thread) (v *big.Int, rest []uint64) {
	count, taken := (width+63)/64, int64(1)
	switch v = new(big.Int); f.Shape {
	case Words:
		v, taken = fromWords(words[:count]), count
	case Buffer:
		v = fromWords(t.Words(words[0], count))
	case Counter:
		v.SetInt64(int64(words[0]))
	case SingleBit:
		if words[0] < uint64(width) {
			v.SetBit(v, int(words[0]), 1)
		}
	case Constant:
		v, taken = v.Set(f.Constant), 0
	}
	if f.Inverted {
		v.Not(v)
	}
	return Unsigned(v, width), words[taken:]
}

func fromWords(words []uint64) *big.Int {
	const per64 = 64 / bits.UintSize
	digits := make([]big.Word, per64*len(words))
	for i := range digits {
		digits[i] = big.Word(words[i/per64] >> (i % per64 * bits.UintSize))
	}
	return new(big.Int).SetBits(digits)
}

// Unsigned takes v modulo 2^width. It may change v.
func Unsigned(v *big.Int, width int64) *big.Int {
	if v.Sign() < 0 {
		mask := new(big.Int).Lsh(big.NewInt(1), uint(width))
		return v.And(v, mask.Sub(mask, big.NewInt(1)))
	}
	if int64(v.BitLen()) <= width {
		return v
	}
	digits := v.Bits()[:(width+bits.UintSize-1)/bits.UintSize]
	digits[len(digits)-1] &= ^big.Word(0) >> (-width & (bits.UintSize - 1))
	return v.SetBits(slices.Clip(digits))
}

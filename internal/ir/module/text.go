package module

import (
	"fmt"

	"pablo/internal/base/byteset"
)

// Text says how a kernel's inputs come from a text, and what its outputs mean.
//
// Bit i of an input stands for byte i. For a text of L bytes, position L is called E. The kernel
// must see at least L + Tail() bits. Its results do not depend on how many more it sees.
type Text struct {
	Inputs  []TextInput  // one for each of Kernel.Inputs
	Outputs []TextOutput // one for each of Kernel.Outputs

	// HasEnd says that outputs have a bit for E too, which is reported and counted like the others.
	HasEnd bool
}

// TextInput is a stream that whoever runs the kernel makes.
type TextInput struct {
	Kind    InputKind
	Basis   int         // of a BasisBit: k for %basisk, so 0 is each byte's high bit
	Pattern uint64      // of a Periodic
	Class   byteset.Set // of an InClass
}

// String names the input.
func (in TextInput) String() string {
	return [...]string{
		BasisBit: fmt.Sprint("basis", in.Basis), BeforeEnd: "inFile", AtEnd: "atEOF",
		Periodic: fmt.Sprintf("%#x", in.Pattern), InClass: in.Class.String(),
	}[in.Kind]
}

// Bytes are those at which the input has a bit, if it comes from them.
func (in TextInput) Bytes() byteset.Set {
	if in.Kind != BasisBit {
		return in.Class
	}
	return byteset.Where(func(b byte) bool { return b<<in.Basis >= 0x80 })
}

// A Filling is the words of an input that does not come from the text's bytes. It has the bits of one
// before E, of another at E, and of a third after it.
type Filling struct{ Before, At, After uint64 }

// Filling is zero for an input that comes from the bytes.
func (in TextInput) Filling() Filling {
	switch in.Kind {
	case BeforeEnd:
		return Filling{Before: ^uint64(0)}
	case AtEnd:
		return Filling{At: ^uint64(0)}
	}
	return Filling{in.Pattern, in.Pattern, in.Pattern}
}

// Word is the one whose first bit lies so far before E.
func (f Filling) Word(left int64) uint64 {
	if left < 0 {
		return f.After
	}
	end := uint64(1) << left
	return f.Before&(end-1) | f.At&end | f.After&-(end<<1)
}

// InputKind says what an input holds.
type InputKind uint8

const (
	BasisBit  InputKind = iota // one bit of each byte; zero from E on
	BeforeEnd                  // ones for the text's bytes; zero from E on
	AtEnd                      // a one at E alone
	Periodic                   // Pattern in every word of 64 bits; past E it may hold anything
	InClass                    // the bytes of Class, with zero bytes from E on; no source has such an input
)

// TextOutput is a stream that a kernel computes.
type TextOutput struct {
	// Delay is how late the stream is: its bit i + Delay stands for position i. The first Delay
	// bits, and those past the last position, hold anything and must be dropped.
	Delay int64
	// Number says that the result is not the stream but how many of its bits are set.
	Number bool
}

// Tail is how many bits past the text's last byte the kernel must see to finish every output.
func (t *Text) Tail() int64 {
	tail := int64(0)
	for _, out := range t.Outputs {
		tail = max(tail, out.Delay)
	}
	if t.HasEnd {
		tail++
	}
	return tail
}

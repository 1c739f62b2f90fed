package module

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
	Basis   int    // of a BasisBit: k for %basisk, so 0 is each byte's high bit
	Pattern uint64 // of a Periodic
}

// InputKind says what an input holds.
type InputKind uint8

const (
	BasisBit  InputKind = iota // one bit of each byte; zero from E on
	BeforeEnd                  // ones for the text's bytes; zero from E on
	AtEnd                      // a one at E alone
	Periodic                   // Pattern in every word of 64 bits; past E it may hold anything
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

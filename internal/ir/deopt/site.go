// Package deopt describes the places where compiled code can leave before its end, and the state
// of the source program there. It is C2's JVMState and its debug information.
//
// A reader makes a Site for each such place. Passes carry it in a Scope, beside the nodes that
// hold its variables. The emitter leaves an Exit, which says where each of those values ended up,
// and from which a stopped thread's registers and stack become Frames.
package deopt

import "math/big"

// Reason is why code can leave at a Site.
type Reason uint8

const (
	// BackEdge is a safepoint on the way back to the start of Block.
	BackEdge Reason = iota
	// Entry is a safepoint at the start of a function, which bounds recursion as BackEdge does loops.
	Entry
	// InCall holds a caller's state while its callee stops. It never stops on its own.
	InCall
	// Waiting is a Lock that another thread holds.
	Waiting
	// Sweep is a loop over the words of a very wide value. It has no state.
	Sweep
	// Guard is a guard whose condition is false.
	Guard
	// Exhausted is an Allocate that does not fit. Its one variable is the size.
	Exhausted
	// Outward is where the rest of a stopped call comes to Block, which starts a loop around the place
	// of the stop. Code that starts there can treat that as a plain loop again.
	Outward
)

func (r Reason) String() string {
	return [...]string{"back edge", "entry", "in call", "waiting", "sweep", "guard", "exhausted", "outward"}[r]
}

// Site is a place in the source. It is shared by every copy that the optimizer makes, and never changes.
type Site struct {
	Reason   Reason
	Place    int32 // in a record: the block of a BackEdge, an Entry or an Outward, and else the instruction
	Function string
	Block    string
	Line     int
	Label    string // of a Guard

	Variables []Variable
	// Complete says that Variables are all that the rest of the run needs.
	Complete bool
}

// Variable is a value of the source program.
type Variable struct {
	Name      string
	Bits      int64
	Kind      Kind
	Temporary bool // it has no name, and only the rest of the run needs it
}

// Kind is what a variable's bits mean.
type Kind uint8

const (
	Integer Kind = iota // unsigned
	Signed
	Float
	Pointer
	Stream // of a Pablo program, however wide
)

// Scope says what a node's state inputs are: the variables of each site in turn.
type Scope struct {
	// Sites starts with the innermost. Each of the others is a call that was inlined.
	Sites []*Site
	// Forms has an entry for each variable, or is nil if all are Words.
	Forms []Form
}

// Form is how inputs stand for a variable, once wide values have been expanded.
type Form struct {
	Shape    Shape
	Inverted bool     // the variable is the complement of what the shape gives
	Constant *big.Int // of a Constant shape, sign-extended
}

// Shape is a kind of Form.
type Shape uint8

const (
	// Words takes an input for each 64 bits, lowest first. The bits above the variable's hold anything.
	Words Shape = iota
	// Buffer takes the address of such words.
	Buffer
	// Counter takes one word, which is sign-extended.
	Counter
	// SingleBit takes the position of the only set bit. If that is past the top, none is set.
	SingleBit
	// Constant takes no input.
	Constant
)

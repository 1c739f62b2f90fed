package x86

import (
	"pablo/graph"
	"pablo/internal/ir/deopt"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// Frame is what a function needs besides its instructions. It is the Target of a mir.Func.
type Frame struct {
	Objects      []FrameObject
	Outgoing     int64        // the most bytes of stack arguments that any call passes
	Pointer      bool         // the stack pointer moves, or the frame's address is taken
	Constants    []byte       // the constant pool
	Exits        []deopt.Exit // their locations are complete only for constants
	JumpTables   [][]int32    // each entry is a position in the Succs of the block that uses the table
	obj.Catching              // the Imm of a call that ends its block is 1 + an index of Handlers
	Statements   []Statement  // of inline assembly

	Features    cpu.Features // what the instructions were selected for
	OnSmash     obj.SymbolID // if set, the frame has a canary, and this is called when that has changed
	ProbeSize   int64        // if set, the stack is touched this often as it grows, not only once a page
	Compact     bool         // nothing is padded or copied for speed
	LandingMark bool         // the function starts with the mark that a tracked indirect branch needs

	// For debug information:
	HomeOf func(graph.Node) Home
	Copied []mir.Var // by variable: the one that it is a plain copy of, if any

	File *obj.File // if the function is on its own, its symbols; the first is the function's
}

// Home is where a node's value is: it is in a variable, or is an address in the frame, or neither.
type Home struct {
	Var     mir.Var
	Address Address
}

// FrameOf is the frame of a function that a Builder made.
func FrameOf(f *mir.Func) *Frame { return f.Target.(*Frame) }

// Sealed tells the register allocator that no caller has had the function in hand, so it need not validate it.
func (f *Frame) Sealed() bool { return f.File == nil }

func (*Frame) OpName(op mir.Op) string { return table[op].name }

// FrameObject is an object on the stack.
type FrameObject struct {
	mir.Area
	Exposure Exposure // in a frame that has a canary
}

// Exposure says how likely an object is to be overrun. The likelier lie nearer to the canary.
type Exposure uint8

const (
	Unexposed Exposure = iota
	AddressTaken
	SmallArray
	LargeArray
)

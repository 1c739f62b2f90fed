package mir

import (
	"pablo/internal/ir/deopt"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
)

// Attrs is all of an instruction that is not a register. Only the target reads it.
type Attrs struct {
	Imm   int64
	Disp  int32 // of the memory operand
	Ref   int32 // the symbol or frame object that Space speaks of
	Size  uint8 // in bytes
	Form  uint8 // which of the operation's operand lists it has
	Mode  uint8 // bits that vary the form, such as masking
	Cond  uint8
	Space uint8 // what the memory operand is relative to; zero if there is none
	Scale uint8 // of the memory operand's index; zero if there is none
}

// Frame is what a function needs besides its instructions. Only the target reads it.
type Frame struct {
	Objects    []Area
	Outgoing   int64        // the most bytes of stack arguments that any call passes
	Pointer    bool         // the stack pointer moves, or the frame's address is taken
	Constants  []byte       // the constant pool
	Exits      []deopt.Exit // their locations are complete only for constants
	JumpTables [][]int32    // each entry is a position in the Succs of the block that uses the table

	Features    cpu.Features // what the instructions were selected for
	OnSmash     obj.SymbolID // if set, the frame has a canary, and this is called when that has changed
	ProbeSize   int64        // if set, the stack is touched this often as it grows, not only once a page
	LandingMark bool         // the function starts with the mark that a tracked indirect branch needs
}

// Exposure says how likely an object is to be overrun. The likelier lie nearer to the canary.
type Exposure uint8

const (
	Unexposed Exposure = iota
	AddressTaken
	SmallArray
	LargeArray
)

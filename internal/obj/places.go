package obj

import (
	"cmp"
	"iter"
	"slices"
)

// Places ties a function's instructions to the lines of the input, and says where its variables are.
type Places struct {
	Marks     []Mark // one for each instruction, in order, and one for the end
	Calls     []InlinedCall
	Variables []Variable
}

// Mark is where an instruction starts.
type Mark struct {
	Offset int32 // in Code.Bytes
	Text   int32 // in Code.Assembly, at the start of a line
	Line   int32 // of the input, or zero
	Call   CallID
	Kind   MarkKind
	Turn   Turn
}

// Turn says whether a debugger may stop at an instruction.
type Turn uint8

const (
	InTurn   Turn = iota // it may, if that starts a line
	Moved                // it may not: that runs sooner or later than the source says
	JumpedTo             // it may: that is the first in its turn after the target of a jump
)

// MarkKind tells the function's own instructions from the rest.
type MarkKind uint8

const (
	InBody MarkKind = iota
	// InPrologue and InEpilogue have no line. Tests that may return at once can come before the prologue.
	InPrologue
	InEpilogue
	// InCallee is the last byte of a call, by which a debugger knows a frame that waits for its callee.
	// It is no instruction. In assembly it lies one byte before its Text.
	InCallee
)

// CallID is 1 + an index of Places.Calls, or zero for the function's own code.
type CallID int32

// InlinedCall is a call at a line of the input, which pablo has replaced by its callee.
type InlinedCall struct {
	Line   int32
	Within CallID // less than its own
}

// LinesAt yields the line of the instruction that covers an offset, and then those of the calls by
// which it was inlined, innermost first.
func (p *Places) LinesAt(offset int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		after, _ := slices.BinarySearchFunc(p.Marks, offset+1, func(m Mark, at int32) int {
			return cmp.Compare(m.Offset, at)
		})
		if after == 0 || p.Marks[after-1].Line == 0 || !yield(p.Marks[after-1].Line) {
			return
		}
		for id := p.Marks[after-1].Call; id != 0 && yield(p.Calls[id-1].Line); {
			id = p.Calls[id-1].Within
		}
	}
}

// Record is one of LLVM's debug records, which says that a value, or the memory at an address, is a variable.
type Record struct {
	Variable, Location int32  // numbers of metadata nodes
	Expression         string // what is between the parentheses of its DIExpression
	Declares           bool   // its operand is an address
}

// Variable says where one record's operand is, or a part of what that points to. All the spans of the
// Variables of one source variable, in one call, are right, and no two speak of the same bits at once.
type Variable struct {
	Record *Record
	Call   CallID
	// If Size is not zero, the values are not the operand but these bytes of the memory that it declares.
	Offset, Size int32
	Spans        []Span // in order
}

// Span gives a value from one mark up to another.
type Span struct {
	From, To int32 // indices of Places.Marks
	Value    Value
}

// Value is how a debugger finds a value. Only as many of its low bits count as its type has.
type Value struct {
	Kind     ValueKind
	Register uint8 // as DWARF numbers them, or CallFrame
	Symbol   SymbolID
	Number   int64
	Steps    *Step // if the value itself is gone, what makes it of the one that is described
}

// CallFrame stands for the stack pointer as it was before the function was called.
const CallFrame = 0xFF

// ValueKind says which fields of a Value count.
type ValueKind uint8

const (
	Unavailable   ValueKind = iota
	Constant                // Number, which for a float holds its bits
	InRegister              // what Register holds
	InFrame                 // the word or vector that lies at Register + Number
	FrameAddress            // Register + Number itself
	SymbolAddress           // Symbol + Number
)

// Step is an operation on a 64-bit word.
type Step struct {
	Op     StepOp
	Number int64
	Next   *Step
}

// StepOp is what a Step does with its Number.
type StepOp uint8

const (
	Plus StepOp = iota
	Times
	And
	Xor
	ShiftRight // it brings in zeros
	SignExtend // from that many bits
)

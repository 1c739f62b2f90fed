// Package record holds a function as the Go library's Builder records it, and translates it to a
// graph. A graph needs the whole control flow before its first node, so it cannot be built as the
// calls come, and a record can be translated as often as it is compiled.
package record

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir/deopt"
)

// Align is the alignment of data and of Locals. It suits any type, and any SSE load.
const Align = 16

// Function is a list of blocks, and starts in the first. Its first instructions are its parameters.
type Function struct {
	Name      string
	Params    int
	Code      []Instruction
	Operands  []int32 // indices of Code
	Blocks    []Block
	Variables []Variable
	Cases     [][]graph.Case     // for each Switch
	Callees   []*graph.Signature // for each Call
	Guards    []deopt.Site       // for each Guard: its label and variables
	Picks     [][]int64          // for each Shuffle
	Library   []string           // the functions of C's that it may call, which the module must have imported
	FrameSize int64
}

// Block is a stretch of a function's code.
type Block struct {
	Name       string
	First, End int32       // in Function.Code
	Successors []cfg.Block // in the order that its last instruction needs
}

// Instruction is one operation.
type Instruction struct {
	Aux          int64
	first, count int32 // in Function.Operands
	Line         int32 // in what stands for the source's text
	Block        cfg.Block
	Type         Type
	Op           graph.Op
	Kind         Kind
}

// Kind says what an instruction does, and what its Aux holds.
type Kind uint8

// The kinds of instruction.
const (
	Pure      Kind = iota // one node, of Op and Aux
	Constant              // no state holds it, since the interpreter can make it again
	Param                 // number Aux
	Get                   // the variable Aux
	Set                   // the variable Aux
	Divide                // by Op
	Shift                 // by Op
	Increment             // of a loop's counter
	Convert
	Bitcast
	Load
	Store
	Element     // of Aux bytes
	Local       // of Aux bytes
	Call        // of Callees[Aux]
	Result      // number Aux of the Call before it, which has several
	Regroupable // a sum of floats
	Round       // as the ir.Rounding in Aux says
	Fused       // a product and a sum, or else a call of Library[Aux]
	Elementary  // a call of Library[Aux], which touches no memory
	Compare     // a call of Library[Aux], which writes none
	Write       // a copy or a fill, by Op
	Atomic      // of the graph.Order in Aux; it gives the old value
	Shuffle     // by Picks[Aux]
	MaskBits
	Allocate
	Lock
	Unlock
	Guard // Guards[Aux]
	Jump
	Branch
	Switch // on Cases[Aux]
	Return
	Trap
)

// Type is a type of the graph, and what the graph does not say of it.
type Type struct {
	Graph graph.Type
	Kind  deopt.Kind
}

// Extension is how a value widens.
func (t Type) Extension() graph.Op { return t.Pick(graph.Sext, graph.Zext, graph.Zext) }

// Pick chooses an operation by the class of its operands.
func (t Type) Pick(signed, unsigned, float graph.Op) graph.Op {
	switch t.Kind {
	case deopt.Signed:
		return signed
	case deopt.Float:
		return float
	}
	return unsigned
}

// Variable is something that the code assigns.
type Variable struct {
	Name string
	Type Type
}

// InState describes v at a safepoint.
func (v Variable) InState() deopt.Variable {
	if v.Type.Graph.IsVector() {
		v.Type.Kind = deopt.Stream // only bits
	}
	return deopt.Variable{Name: v.Name, Bits: v.Type.Graph.Bits(), Kind: v.Type.Kind}
}

// Append adds an instruction to the end of its block, and returns its index. It takes the last
// count of Operands.
func (f *Function) Append(in Instruction, count int) int32 {
	in.first, in.count = int32(len(f.Operands)-count), int32(count)
	f.Code = append(f.Code, in)
	f.Blocks[in.Block].End = int32(len(f.Code))
	return int32(len(f.Code) - 1)
}

func (f *Function) operandsOf(in *Instruction) []int32 { return f.Operands[in.first:][:in.count] }

// Package pablo reads Pablo IR.
//
// Parse needs only the source text, and leaves a checked Program that does not depend on the
// width. Build turns a Program into a graph in SSA form, and LLVM into its LLVM equivalent.
package pablo

import (
	"fmt"
	"math/big"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/diag"
	"pablo/internal/ir/module"
)

const (
	// DefaultWidth is N for a program that names none.
	DefaultWidth = 64
	// MaxWidth is the largest N.
	MaxWidth = graph.MaxBits
	// MaxSourceBytes is the size of the largest file.
	MaxSourceBytes = 64 << 20
)

// Program is a source file that Parse found to be right.
type Program struct {
	File            string
	Width           int64    // that of .width, or DefaultWidth
	Variables       []string // names without the %, indexed by Variable
	Inputs, Outputs []Variable
	Blocks          []Block // in source order; the first is the entry
	Warnings        []*diag.Error
	// InputLines says where each input is declared, or else first read. One that only a flag names has no line.
	InputLines map[Variable]int32

	// The reader of the kernel language makes a Program too, and sets these. See [module.Kernel].
	Text     *module.Text
	Promises bool
	Unused   []Position // of what it has left out, as no output needs it
}

// Variable indexes Program.Variables.
type Variable int32

// Position is a place in the source. Both count from 1, and columns count characters.
type Position struct{ Line, Column int32 }

// Block is a basic block. Where the source runs on or ends, Exit holds the Br or Ret that it implies.
type Block struct {
	Position
	Label string
	Phis  []Phi
	Code  []Instruction
	Exit  Exit
}

// Op is an operation or a control instruction.
type Op uint8

const (
	Copy Op = iota
	Add
	And
	Or
	Xor
	Shl
	Br
	Cb
	Ret
)

var opNames = [...]string{Add: "add", And: "and", Or: "or", Xor: "xor", Shl: "shl", Br: "br", Cb: "cb", Ret: "ret"}

func (op Op) String() string { return opNames[op] }

// Operand is a constant or, if Constant is nil, a variable.
type Operand struct {
	Position
	Variable Variable
	Constant *big.Int // as written, not yet taken modulo 2^N; shared, so not to be changed
}

// Instruction assigns Result. A Copy has one operand, and the others have two.
type Instruction struct {
	Position
	Op       Op
	Result   Variable
	Operands []Operand
}

// Phi assigns Result by where control came from.
type Phi struct {
	Position
	Result Variable
	Pairs  []Pair
}

// Pair is a phi's value for one predecessor.
type Pair struct {
	Value Operand
	From  Target
}

// Target is a use of a label.
type Target struct {
	Position
	Label string
	Block int // indexes Program.Blocks
}

// Exit ends a block.
type Exit struct {
	Position
	Op        Op
	Condition Operand  // of a Cb
	Targets   []Target // for a Cb, the one for nonzero first
}

// Successors lists the targets, each once.
func (e *Exit) Successors() []Target {
	if e.Op == Cb && e.Targets[0].Block == e.Targets[1].Block {
		return e.Targets[:1]
	}
	return e.Targets
}

// Names gives the names of variables, without the %.
func (p *Program) Names(variables []Variable) []string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = p.Variables[v]
	}
	return names
}

// CheckWidth refuses an N out of range.
func CheckWidth(width int64) error {
	if width < 1 || width > MaxWidth {
		return fmt.Errorf("the width must be from 1 to 2^40 (%d)", int64(MaxWidth))
	}
	return nil
}

func (p *Program) errorAt(at Position, format string, args ...any) *diag.Error {
	return &diag.Error{File: p.File, Line: int(at.Line), Column: int(at.Column), Message: fmt.Sprintf(format, args...)}
}

// In a flow, block 0 comes before the source's blocks, since their first may be a branch's target.
func flowBlock(index int) cfg.Block { return cfg.Block(index + 1) }

// flow analyses the program's control flow. With joinReturns, every ret leads on to the block
// after the source's. They join two at a time, so a variable meets few phis of few values there.
func (p *Program) flow(joinReturns bool) *cfg.Flow {
	var returns []cfg.Block
	for i := range p.Blocks {
		if joinReturns && p.Blocks[i].Exit.Op == Ret {
			returns = append(returns, flowBlock(i))
		}
	}
	f, end := new(cfg.Flow), flowBlock(len(p.Blocks))
	f.Reset(int(end) + len(returns))
	f.AddEdge(0, flowBlock(0))
	for i := range p.Blocks {
		for _, target := range p.Blocks[i].Exit.Successors() {
			f.AddEdge(flowBlock(i), flowBlock(target.Block))
		}
	}
	// The joins are numbered as a heap is, and the rets are its leaves.
	for i, ret := range returns {
		f.AddEdge(ret, end+cfg.Block(len(returns)+i)/2)
		if i > 0 {
			f.AddEdge(end+cfg.Block(i), end+cfg.Block(i)/2)
		}
	}
	f.Analyze()
	return f
}

// assigningBlocks lists, for each variable, the reachable blocks of f that assign it.
// Block 0 assigns the inputs.
func (p *Program) assigningBlocks(f *cfg.Flow) [][]cfg.Block {
	blocks := make([][]cfg.Block, len(p.Variables))
	add := func(v Variable, b cfg.Block) {
		if n := len(blocks[v]); f.Reachable(b) && (n == 0 || blocks[v][n-1] != b) {
			blocks[v] = append(blocks[v], b)
		}
	}
	for _, v := range p.Inputs {
		add(v, 0)
	}
	for i := range p.Blocks {
		for _, phi := range p.Blocks[i].Phis {
			add(phi.Result, flowBlock(i))
		}
		for _, in := range p.Blocks[i].Code {
			add(in.Result, flowBlock(i))
		}
	}
	return blocks
}

// Move is a phi seen from one of its predecessors.
type Move struct {
	Block, Phi int // the phi is Program.Blocks[Block].Phis[Phi]
	Value      Operand
}

// Moves lists, for each block, the values that it gives to the phis of its successors.
func (p *Program) Moves() [][]Move {
	moves := make([][]Move, len(p.Blocks))
	for b := range p.Blocks {
		for i, phi := range p.Blocks[b].Phis {
			for _, pair := range phi.Pairs {
				moves[pair.From.Block] = append(moves[pair.From.Block], Move{b, i, pair.Value})
			}
		}
	}
	return moves
}

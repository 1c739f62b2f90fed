// Package mir is machine IR: blocks of instructions over variables, for any register file.
//
// A target describes its registers once, in a [RegisterFile], and numbers its operations from
// [FirstTargetOp]. To build a [Func], make variables with [Func.NewVar] and instructions with
// [Func.NewInst], and put those in its Blocks. Each [Operand] has a [Role], which says when the
// instruction touches it, and may demand a register, a class or a tie. [Func.Text] prints the result.
//
// Instruction selection leaves it in SSA form. Register allocation removes the phis and
// gives every operand a register or a slot. Condition flags are not operands: whatever is
// inserted between two instructions must leave them alone.
package mir

// Var is a virtual register. Zero is none.
type Var int32

// BlockID indexes Func.Blocks.
type BlockID int32

// Op is an operation. Those from FirstTargetOp on belong to the target.
type Op uint16

const (
	// Phi has one def, then one use for each of its block's Preds.
	Phi Op = iota
	// Copy, Spill and Reload have one def, then one use.
	Copy
	Spill
	Reload
	// Jump goes to its block's only successor.
	Jump
	FirstTargetOp
)

// Role says when an instruction touches an operand.
type Role uint8

const (
	// Use is read first.
	Use Role = iota
	// ImplicitDef is written after the uses are read and before the defs are written.
	ImplicitDef
	// Def is written last, so it may share the register of a use that dies here.
	Def
	// EarlyDef is written while the uses are still needed, so it shares with none of them.
	EarlyDef
)

// Operand is one register that an instruction reads or writes.
type Operand struct {
	Var   Var   // zero for a bare register
	Slot  int32 // after allocation, 1 + an index of Func.Slots: a Spill's def or a Reload's use
	Reg   Reg   // before allocation the required register, if any; after it the assigned one
	Class Class // if set, a class that holds for this operand in place of the variable's
	Role  Role
	Tie   uint8 // on a Def, 1 + the index of the use whose register it overwrites
}

// InstFlags are facts about an instruction that the allocator may use.
type InstFlags uint8

const (
	// Remat marks an instruction with one def, no uses and no effect, not even on the
	// condition flags. It may be repeated anywhere in place of a reload.
	Remat InstFlags = 1 << iota
	// Commutes says that the tied use and the use after it may be exchanged.
	Commutes
	// ReturnsTwice marks a call such as setjmp, which may return again from anywhere after it,
	// with the registers as they were and the slots as they have become.
	ReturnsTwice
)

// Origin is where an instruction came from. What the allocator adds gets that of its neighbor.
type Origin struct {
	Line     int32 // of the source, or zero
	Position int32 // a graph.Position, which says more
}

// Inst is one instruction. It holds no pointers.
type Inst struct {
	Op       Op
	Flags    InstFlags
	Clobbers uint8 // if set, 1 + an index of RegisterFile.Clobbers, destroyed like an ImplicitDef
	First    int32 // its operands are Func.Operands[First : First+Count]
	Count    int32
	Origin
	Node int32 // the graph node that it came from, or zero
	Attrs
}

// Block is a run of instructions. Its phis come first. If it has successors, its last
// instruction picks among them by position in Succs, so edges are redirected there alone.
type Block struct {
	Label string // the source's label, or empty
	Insts []Inst
	Preds []BlockID
	Succs []BlockID
	Freq  float32 // expected runs for each call of the function

	// Merged, if the allocator was asked for it, says where the values of the phis that it removed are as the block starts.
	Merged []Operand
}

// VarInfo describes a variable.
type VarInfo struct {
	Class Class
	Bytes uint8 // how much of a register a copy or spill must move
}

// Area is a piece of the stack frame.
type Area struct {
	Size  int64
	Align int64
}

// Func is one function. Blocks are in layout order, and the first is the entry.
type Func struct {
	Name     string
	File     *RegisterFile
	Blocks   []Block
	Vars     []VarInfo // indexed by Var
	Operands []Operand
	Slots    []Area // spill slots, made by the allocator
	Target   Target // may be nil
}

// NewVar adds a variable.
func (f *Func) NewVar(class Class, bytes uint8) Var {
	if len(f.Vars) == 0 {
		f.Vars = append(f.Vars, VarInfo{})
	}
	f.Vars = append(f.Vars, VarInfo{class, bytes})
	return Var(len(f.Vars) - 1)
}

// NewInst makes an instruction with the given operands, in no block yet.
func (f *Func) NewInst(op Op, operands ...Operand) Inst {
	first := len(f.Operands)
	f.Operands = append(f.Operands, operands...)
	return Inst{Op: op, First: int32(first), Count: int32(len(operands))}
}

// OperandsOf returns inst's operands, valid until the next NewInst.
func (f *Func) OperandsOf(inst *Inst) []Operand {
	return f.Operands[inst.First : inst.First+inst.Count]
}

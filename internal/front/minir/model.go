// Package minir reads and writes MinIR, the YAML form of machine IR, and takes its functions
// through the register allocator and its checker. It knows no target: a [Machine] gives
// operations their meaning, and package amd64 has the one that can be compiled.
//
// Names are resolved as a file is read, so a Document refers to everything by number. Keys that
// the format does not define stay with their owner, as [Fields], and are written out again.
package minir

import (
	"fmt"

	"pablo/internal/base/diag"
	"pablo/regalloc/mir"
)

// Version is the latest version of the format, and the one that is written.
const Version = 1

// Pos is a place in a file. It is zero for what was not read from one.
type Pos struct{ Line, Column int32 }

// Document is one file.
type Document struct {
	File      string // for messages
	Target    *Target
	Functions []*Function
	Extra     Fields

	// Original, if set, has the same Target, and has the functions as they were before allocation.
	Original  *Document
	originals map[string]*Function
}

// Errorf is a fault at a place in the document.
func (d *Document) Errorf(at Pos, format string, args ...any) error {
	return errorAt(d.File, at, fmt.Sprintf(format, args...))
}

func errorAt(file string, at Pos, message string) error {
	return &diag.Error{File: file, Line: max(int(at.Line), 1), Column: max(int(at.Column), 1), Message: message}
}

// Function is in SSA form, or else allocated.
type Function struct {
	Label     string
	Vars      []Variable // indexed by mir.Var
	Blocks    []Block
	Allocated bool // the file says so
	// FixedSlots is how many slots were in use before allocation. The spills and reloads of
	// these are operations like any other.
	FixedSlots int32
	Extra      Fields
	Pos        Pos
}

// DefaultBytes is the size of a variable that states none.
const DefaultBytes = 8

// Variable is a virtual register.
type Variable struct {
	Name  string
	Type  *Value // its entry in vars, if it has one
	Class mir.Class
	Bytes uint8
	Pos   Pos
}

// Block is a basic block.
type Block struct {
	Label     string
	Frequency float32 // zero if it is not given
	Ops       []Op
	Edges     []Edge // of its last operation, in the order of their keys
	// Joins records the phis, without classes, so that an allocation can be proved once they are gone.
	Joins []Op
	Extra Fields
	Pos   Pos
}

// EdgeKey is the key that names a successor.
type EdgeKey uint8

const (
	EdgeTarget EdgeKey = iota
	EdgeTargets
	EdgeFallthru
)

var edgeKeys = [...]string{"target", "targets", "fallthru"}

// Edge leads to a successor.
type Edge struct {
	To  mir.BlockID
	Key EdgeKey
}

// The operations that the format defines.
const (
	OpPhi    = "phi"
	OpCopy   = "copy"
	OpSpill  = "spill"
	OpReload = "reload"
	OpJump   = "jump"
)

// Op is an operation.
type Op struct {
	Name                     string
	Defs, Uses, ImplicitDefs []Operand
	Tie                      uint8 // 1 + the index of the use whose register the first def takes
	Commutes                 bool  // the use after the tied one may serve in its place
	Remat                    bool  // it may be repeated anywhere in place of a reload
	ReturnsTwice             bool  // as setjmp does
	Extra                    Fields
	Pos                      Pos
}

// lists gives the operands by role.
func (op *Op) lists() [3][]Operand {
	return [...][]Operand{mir.Use: op.Uses, mir.ImplicitDef: op.ImplicitDefs, mir.Def: op.Defs}
}

// Operand is a variable, a bare register or a constant.
type Operand struct {
	Constant *Value
	Var      mir.Var
	Slot     int32       // 1 + its number
	From     mir.BlockID // on the use of a phi
	Reg      mir.Reg
	Class    mir.Class
	Dead     bool
	Pos      Pos
}

// eachOp visits the operations in order.
func (fn *Function) eachOp(visit func(*Op)) {
	for b := range fn.Blocks {
		for i := range fn.Blocks[b].Ops {
			visit(&fn.Blocks[b].Ops[i])
		}
	}
}

// EachOperand visits the operands that are variables.
func (fn *Function) EachOperand(visit func(*Op, mir.Role, *Operand)) {
	fn.eachOp(func(op *Op) {
		for role, list := range op.lists() {
			for i := range list {
				if list[i].Var != 0 {
					visit(op, mir.Role(role), &list[i])
				}
			}
		}
	})
}

// RecordJoins fills each block's Joins from its phis. It leaves out those that nothing reads, whose
// operands an allocator need not compute.
func (fn *Function) RecordJoins() {
	read := make([]bool, len(fn.Vars))
	fn.EachOperand(func(_ *Op, role mir.Role, o *Operand) { read[o.Var] = read[o.Var] || role == mir.Use })
	for b := range fn.Blocks {
		block := &fn.Blocks[b]
		block.Joins = nil
		for _, phi := range block.Ops {
			if phi.Name != OpPhi {
				break
			} else if !read[phi.Defs[0].Var] {
				continue
			}
			join := Op{Name: OpPhi, Defs: []Operand{{Var: phi.Defs[0].Var}}, Pos: phi.Pos}
			for _, use := range phi.Uses {
				join.Uses = append(join.Uses, Operand{Var: use.Var, From: use.From})
			}
			block.Joins = append(block.Joins, join)
		}
	}
}

// Annotate records in each function in SSA form what a proof of its allocation will need.
func (d *Document) Annotate() {
	for _, fn := range d.Functions {
		if !fn.mayBeAllocated() {
			fn.normalize()
			fn.RecordJoins()
		}
	}
}

// Names hands out names that are not yet taken. It maps each to the last suffix tried for it.
type Names map[string]int

// Fresh is name itself if that is free, and else name with a number.
func (n Names) Fresh(name string) string {
	fresh := name
	for {
		if _, taken := n[fresh]; !taken {
			n[fresh] = 0
			return fresh
		}
		n[name]++
		fresh = fmt.Sprintf("%s_%d", name, n[name])
	}
}

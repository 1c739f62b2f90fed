package minir

import (
	"fmt"
	"slices"
	"strconv"

	"pablo/regalloc/mir"
)

// A Machine turns operations into instructions, for one function at a time.
type Machine interface {
	// Start gives f the variables of fn, under the same numbers, and its frame. If fn is
	// allocated, its registers are choices to be proved and not constraints.
	Start(fn *Function, f *mir.Func, allocated bool) error
	// Operand gives o's variable, register and class.
	Operand(o *Operand) mir.Operand
	// Inst makes any operation but a phi or a move of the allocator's. Its variables keep their
	// order within each role. It ends a block with so many successors, or else that is zero.
	Inst(op *Op, successors int) (mir.Inst, error)
	// CanMove reports whether a copy can join the two variables.
	CanMove(to, from mir.Var) bool
	// Finish gives f its register file.
	Finish() error
}

// generic is the Machine that knows only what a document says.
type generic struct {
	file      mir.RegisterFile
	clobbers  map[string]uint8
	meanings  map[string]int64 // numbers the operations that differ in more than their registers
	f         *mir.Func
	allocated bool
	operands  []mir.Operand
}

const maxClobberSets = 255

// newGeneric makes a clobber set of each long list of dead registers, which marks a call.
func newGeneric(d *Document) *generic {
	g := &generic{file: d.Target.Registers, clobbers: map[string]uint8{}, meanings: map[string]int64{}}
	for _, fn := range d.Functions {
		fn.eachOp(func(op *Op) {
			set, key := scratchRegisters(op)
			if len(set) > 1 && g.clobbers[key] == 0 && len(g.clobbers) < maxClobberSets {
				g.file.Clobbers = append(g.file.Clobbers, set)
				g.clobbers[key] = uint8(len(g.file.Clobbers))
			}
		})
	}
	return g
}

func (o *Operand) isScratch() bool { return o.Var == 0 && o.Dead }

func scratchRegisters(op *Op) (set []mir.Reg, key string) {
	var text []byte
	for i := range op.ImplicitDefs {
		if o := &op.ImplicitDefs[i]; o.isScratch() {
			set, text = append(set, o.Reg), append(text, byte(o.Reg), byte(o.Reg>>8))
		}
	}
	return set, string(text)
}

func (g *generic) Start(fn *Function, f *mir.Func, allocated bool) error {
	g.f, g.allocated, f.File = f, allocated, &g.file
	for _, v := range fn.Vars {
		f.Vars = append(f.Vars, mir.VarInfo{Class: v.Class, Bytes: v.Bytes})
	}
	return nil
}

func (g *generic) Operand(o *Operand) mir.Operand {
	operand := mir.Operand{Var: o.Var, Reg: o.Reg}
	if o.Class != g.f.Vars[o.Var].Class {
		operand.Class = o.Class
	}
	return operand
}

func (g *generic) Inst(op *Op, _ int) (mir.Inst, error) {
	_, key := scratchRegisters(op)
	clobbers := g.clobbers[key]
	g.operands = g.operands[:0]
	for _, role := range [...]mir.Role{mir.Def, mir.Use, mir.ImplicitDef} {
		for i, o := range op.lists()[role] {
			if o.Constant != nil || o.Slot != 0 || role == mir.ImplicitDef && clobbers != 0 && o.isScratch() {
				continue
			}
			if role == mir.Use && i == int(op.Tie)-1 {
				g.operands[0].Tie = uint8(len(g.operands) + 1)
			}
			operand := g.Operand(&o)
			operand.Role = role
			g.operands = append(g.operands, operand)
		}
	}
	var flags mir.InstFlags
	if op.ReturnsTwice {
		flags |= mir.ReturnsTwice
	}
	if op.Commutes {
		if tie := int(op.Tie); tie == 0 || tie == len(op.Uses) || op.Uses[tie-1].Var == 0 || op.Uses[tie].Var == 0 {
			return mir.Inst{}, fmt.Errorf("%s commutes, so its tied use and the next must be variables", op.Name)
		}
		flags |= mir.Commutes
		if tie := g.operands[0].Tie; g.allocated {
			// The two may change places, which a required register could not.
			g.operands[tie-1].Reg, g.operands[tie].Reg = 0, 0
		}
	}
	if op.Remat {
		definesOne := len(g.operands) == 1 && len(op.Defs) == 1 && op.Defs[0].Var != 0
		if !definesOne || slices.ContainsFunc(op.Uses, isSlot) || clobbers != 0 {
			return mir.Inst{}, fmt.Errorf("%s has the key remat, so it must define one variable and "+
				"read only constants", op.Name)
		}
		if flags |= mir.Remat; g.allocated {
			g.operands[0].Reg = 0
		}
	}
	inst := g.f.NewInst(mir.FirstTargetOp, g.operands...)
	inst.Flags, inst.Clobbers, inst.Imm = flags, clobbers, g.meaning(op)
	return inst, nil
}

func (g *generic) meaning(op *Op) int64 {
	text := strconv.AppendInt(append([]byte(op.Name), 0), int64(op.Slot()), 10)
	for _, use := range op.Uses {
		if text = append(text, 0); use.Constant != nil {
			text = append(text, use.Constant.Text...)
		}
	}
	if g.meanings[string(text)] == 0 {
		g.meanings[string(text)] = int64(len(g.meanings)) + 1
	}
	return g.meanings[string(text)]
}

func isSlot(o Operand) bool { return o.Slot != 0 }

func (g *generic) CanMove(_, _ mir.Var) bool { return true }

func (g *generic) Finish() error { return nil }

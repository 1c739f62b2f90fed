package regalloc

import (
	"cmp"
	"slices"

	"pablo/graph/cfg"
	"pablo/regalloc/mir"
)

// Unassign keeps only the spilling of an allocation. The result is in SSA form again: it has the
// spills and reloads of after, but neither its registers nor the copies that were added. Its
// pressure fits whatever the aliasing, since after shows a way.
//
// Each reload defines a new variable, and phis join those. origins gives, for each variable, the
// one of before that it is a piece of. A slot's operand has no variable, and no operand has
// constraints. The instructions of before must have the same First in after.
func Unassign(before, after *mir.Func) (ssa *mir.Func, origins []mir.Var) {
	u := unassigner{
		before: before, after: after,
		ssa:    &mir.Func{Name: after.Name, File: after.File, Vars: slices.Clone(before.Vars), Slots: after.Slots},
		defs:   make([]definition, len(before.Vars)),
		held:   map[blockPlace]mir.Var{},
		inputs: map[[2]mir.BlockID]int32{},
	}
	u.findDefs()
	analyze(&u.flow, after)
	u.ssa.Blocks = make([]mir.Block, len(after.Blocks))
	for _, b := range u.flow.Order {
		u.renameBlock(b)
	}
	for i := 0; i < len(u.joins); i++ {
		u.fillJoin(i)
	}
	u.placePhis()
	return u.ssa, u.origins
}

type definition struct {
	inst    *mir.Inst
	block   int32
	claimed bool // a piece has the variable's own name
}

// A join is what a register holds at the start of a block. Most turn out to need no phi.
type join struct {
	block    int32
	reg      mir.Reg
	def      mir.Var
	operands []mir.Var
	original *mir.Inst // the phi that it stands for, if any
}

type unassigner struct {
	before, after, ssa *mir.Func
	flow               cfg.Flow
	defs               []definition
	origins            []mir.Var
	held               map[blockPlace]mir.Var   // what a block has in a register by now
	inputs             map[[2]mir.BlockID]int32 // for an edge of before, its index in Preds
	joins              []join
}

func (u *unassigner) findDefs() {
	for v := range u.before.Vars {
		u.origins = append(u.origins, mir.Var(v))
	}
	for b, block := range u.before.Blocks {
		for i, p := range block.Preds {
			u.inputs[[2]mir.BlockID{p, mir.BlockID(b)}] = int32(i)
		}
		for i := range block.Insts {
			for _, op := range u.before.OperandsOf(&block.Insts[i]) {
				if op.Role != mir.Use && op.Var != 0 {
					u.defs[op.Var] = definition{inst: &block.Insts[i], block: int32(b)}
				}
			}
		}
	}
}

// piece makes a variable for a piece of v. The first that is entitled is v itself.
func (u *unassigner) piece(v mir.Var, entitled bool) mir.Var {
	if entitled && !u.defs[v].claimed {
		u.defs[v].claimed = true
		return v
	}
	u.origins = append(u.origins, v)
	return u.ssa.NewVar(u.before.Vars[v].Class, u.before.Vars[v].Bytes)
}

// phiOf is the phi of block b that defines v, or nil.
func (u *unassigner) phiOf(v mir.Var, b int32) *mir.Inst {
	if def := u.defs[v]; def.inst != nil && def.inst.Op == mir.Phi && def.block == b {
		return def.inst
	}
	return nil
}

// read is the piece of v that block b has in r by now.
func (u *unassigner) read(b int32, r mir.Reg, v mir.Var) mir.Var {
	at := blockPlace{b, place(r)}
	if u.held[at] == 0 {
		phi := u.phiOf(v, b)
		u.held[at] = u.piece(v, phi != nil)
		u.joins = append(u.joins, join{block: b, reg: r, def: u.held[at], original: phi})
	}
	return u.held[at]
}

func (u *unassigner) renameBlock(b int32) {
	block := u.after.Blocks[b]
	block.Insts = nil
	for _, inst := range u.after.Blocks[b].Insts {
		old, ops := u.after.OperandsOf(&inst), make([]mir.Operand, inst.Count)
		for i, op := range old {
			ops[i] = mir.Operand{Role: op.Role, Slot: op.Slot}
			if op.Var == 0 {
				ops[i].Reg = op.Reg
			} else if op.Role == mir.Use && op.Slot == 0 {
				ops[i].Var = u.read(b, op.Reg, op.Var)
			}
		}
		if isPureCopy(u.after, &inst) && !u.isOriginal(old[0].Var, &inst) {
			u.held[blockPlace{b, place(old[0].Reg)}] = ops[1].Var
			continue
		}
		for _, role := range [...]mir.Role{mir.EarlyDef, mir.ImplicitDef, mir.Def} {
			for i, op := range old {
				if op.Role == role && op.Var != 0 && op.Slot == 0 {
					ops[i].Var = u.piece(op.Var, inst.Op != mir.Reload)
					u.held[blockPlace{b, place(op.Reg)}] = ops[i].Var
				}
			}
		}
		inst.First = u.ssa.NewInst(inst.Op, ops...).First
		block.Insts = append(block.Insts, inst)
	}
	unreachable := func(p mir.BlockID) bool { return !u.flow.Reachable(int32(p)) }
	block.Preds = slices.DeleteFunc(slices.Clone(block.Preds), unreachable)
	u.ssa.Blocks[b] = block
}

func (u *unassigner) isOriginal(v mir.Var, inst *mir.Inst) bool {
	return u.defs[v].inst != nil && u.defs[v].inst.First == inst.First
}

func (u *unassigner) fillJoin(i int) {
	j := u.joins[i]
	for _, p := range u.ssa.Blocks[j.block].Preds {
		v, source := u.origins[j.def], p
		if j.original != nil {
			for int(source) >= len(u.before.Blocks) {
				source = u.after.Blocks[source].Preds[0]
			}
			v = u.before.Operands[j.original.First+1+u.inputs[[2]mir.BlockID{source, mir.BlockID(j.block)}]].Var
		}
		j.operands = append(j.operands, u.read(int32(p), j.reg, v))
	}
	u.joins[i] = j
}

// placePhis drops the joins that have only one value, and makes phis of the rest.
func (u *unassigner) placePhis() {
	same := make([]mir.Var, len(u.ssa.Vars))
	find := func(v mir.Var) mir.Var {
		for same[v] != 0 {
			same[v] = cmp.Or(same[same[v]], same[v])
			v = same[v]
		}
		return v
	}
	isTrivial := func(j join) bool {
		only := mir.Var(0)
		for _, v := range j.operands {
			if v = find(v); v == j.def || v == only {
				continue
			} else if only != 0 {
				return false
			}
			only = v
		}
		if len(j.operands) > 1 && j.def == u.origins[j.def] {
			return false // a phi of the original stays
		}
		same[j.def] = only
		return true
	}
	slices.SortFunc(u.joins, func(x, y join) int {
		return cmp.Or(cmp.Compare(u.flow.Rank(x.block), u.flow.Rank(y.block)), cmp.Compare(x.def, y.def))
	})
	for count := -1; count != len(u.joins); u.joins = slices.DeleteFunc(u.joins, isTrivial) {
		count = len(u.joins)
	}
	phis := make([][]mir.Inst, len(u.ssa.Blocks))
	for _, j := range u.joins {
		ops := []mir.Operand{{Var: j.def, Role: mir.Def}}
		for _, v := range j.operands {
			ops = append(ops, mir.Operand{Var: v})
		}
		phi := u.ssa.NewInst(mir.Phi, ops...)
		if j.original != nil {
			phi.Node = j.original.Node
		}
		phis[j.block] = append(phis[j.block], phi)
	}
	for b := range phis {
		u.ssa.Blocks[b].Insts = append(phis[b], u.ssa.Blocks[b].Insts...)
	}
	for i := range u.ssa.Operands {
		u.ssa.Operands[i].Var = find(u.ssa.Operands[i].Var)
	}
}

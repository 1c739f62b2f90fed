package regalloc

import (
	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// liveIn is a variable that is live at the start of a block and is none of its phis.
type liveIn struct {
	v        mir.Var
	distance float32 // to its next use
	banned   bool    // a trial showed that it should not enter the block in a register
}

type liveness struct {
	liveIns     []liveIn
	outsideUses dense.Groups[int32] // by variable: blocks that need it from elsewhere
	liveMark    []mir.Var           // by block: the variable last found live into it
	found       []int32             // the blocks that each variable is live into, one variable after another
	foundEnd    []int32             // by variable: where its part of found ends
	reserved    []bareLive          // by instruction number; empty unless a bare register is read
	bareIn      []units             // by block
	readsBare   bool
	distances
}

// Exact liveness can be quadratic. Once a function has used up steps in proportion to its size,
// a variable that needs more than a few is declared unbounded. Each step may take memory, so a
// huge function gets fewer for its size.
const (
	liveStepsFree        = 1 << 18
	liveStepsPerInst     = 48
	liveStepsHuge        = 1 << 20
	liveStepsPerHugeInst = 3
	liveStepsOnceOut     = 48
)

func (a *Allocator) liveInsOf(b int32) []liveIn {
	return a.liveIns[a.blocks[b].live.from:a.blocks[b].live.to]
}

// findLiveness checks the SSA form and walks back from each use to its definition.
func (a *Allocator) findLiveness() error {
	if err := a.findDefs(); err != nil {
		return err
	}
	if err := a.findUses(); err != nil {
		return err
	}
	a.found, a.foundEnd = a.found[:0], dense.Zeroed(a.foundEnd, len(a.vars))
	a.liveMark = dense.Zeroed(a.liveMark, len(a.blocks))
	size := int(a.numbers) + len(a.edges)
	budget := liveStepsFree + min(liveStepsPerInst*size, liveStepsHuge+liveStepsPerHugeInst*size)
	for v := 1; v < len(a.vars); v++ {
		if uses := a.outsideUses.Of(int32(v)); len(uses) > 0 {
			limit := max(budget, liveStepsOnceOut)
			if a.chance(8) {
				limit = 0
			}
			budget -= a.walkLiveRange(mir.Var(v), uses, limit)
		}
		a.foundEnd[v] = int32(len(a.found))
	}
	a.listLiveIns()
	return nil
}

// listLiveIns sorts what was found by block, in no more memory than the result takes.
func (a *Allocator) listLiveIns() {
	for _, b := range a.found {
		a.blocks[b].live.to++
	}
	total := int32(0)
	for b := range a.blocks {
		live := &a.blocks[b].live
		*live, total = extent{total, total}, total+live.to
	}
	a.liveIns = dense.Zeroed(a.liveIns, len(a.found))
	for v := 1; v < len(a.vars); v++ {
		for _, b := range a.found[a.foundEnd[v-1]:a.foundEnd[v]] {
			live := &a.blocks[b].live
			a.liveIns[live.to] = liveIn{v: mir.Var(v), distance: farAway}
			live.to++
		}
	}
}

func (a *Allocator) walkLiveRange(v mir.Var, uses []int32, limit int) (steps int) {
	info := &a.vars[v]
	info.global = true
	first := len(a.found)
	a.pending = append(a.pending[:0], uses...)
	for len(a.pending) > 0 {
		b := dense.Pop(&a.pending)
		if b == info.defBlock || a.liveMark[b] == v {
			continue
		}
		a.liveMark[b] = v
		a.found = append(a.found, b)
		preds := a.flow.Preds(b)
		if steps += len(preds); steps > limit && !info.late {
			info.unbounded, a.found = true, a.found[:first]
			return limit
		}
		a.pending = append(a.pending, preds...)
	}
	return steps
}

func (a *Allocator) findDefs() error {
	f := a.f
	a.vars = dense.Zeroed(a.vars, max(len(f.Vars), 1))
	for _, b := range a.flow.Order {
		insts := f.Blocks[b].Insts
		for i := range insts {
			inst := &insts[i]
			if inst.Op == mir.Phi && (int32(i) >= a.blocks[b].phis || int(inst.Count) != 1+len(f.Blocks[b].Preds)) {
				return a.fault(b, inst, "a phi must come first and have one operand for each predecessor")
			}
			late := i == len(insts)-1 && len(f.Blocks[b].Succs) > 0
			for _, op := range f.OperandsOf(inst) {
				if op.Role == mir.Use || op.Var == 0 {
					continue
				}
				v := &a.vars[op.Var]
				if v.defined {
					return a.fault(b, inst, "%s is defined twice", a.Names.OfVar(op.Var))
				}
				class := f.Vars[op.Var].Class
				*v = variable{defined: true, defBlock: b, defIndex: int32(i), web: op.Var, class: class, late: late}
				v.remat = IsRemat(f, inst) && !late
				if len(a.m.classes[v.class].registers) == 0 {
					return a.fault(b, inst, "the class of %s has no registers", a.Names.OfVar(op.Var))
				}
			}
		}
	}
	return nil
}

// IsRemat reports whether inst may be repeated anywhere in place of a reload.
func IsRemat(f *mir.Func, inst *mir.Inst) bool {
	if inst.Flags&mir.Remat == 0 || inst.Count != 1 || inst.Clobbers != 0 {
		return false
	}
	def := &f.Operands[inst.First]
	return def.Var != 0 && def.Role == mir.Def && def.Reg == 0 &&
		(def.Class == 0 || def.Class == f.Vars[def.Var].Class)
}

func (a *Allocator) findUses() error {
	f := a.f
	a.outsideUses.Reset(len(a.vars))
	phiUses := 0
	for b := range a.blocks {
		phiUses += int(a.blocks[b].phis * a.blocks[b].in.len())
	}
	a.outsideUses.Grow(phiUses + int(a.numbers)/2)
	a.readsBare = false
	for _, b := range a.flow.Order {
		insts := f.Blocks[b].Insts
		for i := range a.blocks[b].phis {
			phi := &insts[i]
			def := &a.vars[a.phiDef(phi)]
			def.global, def.merges = true, true
			edges := a.inEdges(b)
			for j := range edges {
				from := edges[j].from
				use := mir.Operand{Var: a.phiUse(phi, &edges[j]), Class: def.class}
				if !a.noteUse(&use, from, int32(len(f.Blocks[from].Insts))) {
					return a.undefined(b, phi, use.Var)
				}
				a.vars[use.Var].global, a.vars[use.Var].merges = true, true
			}
		}
		for i := a.blocks[b].phis; int(i) < len(insts); i++ {
			ops := f.OperandsOf(&insts[i])
			for j := range ops {
				switch op := &ops[j]; {
				case op.Role != mir.Use:
				case op.Var == 0:
					a.readsBare = a.readsBare || a.m.units[op.Reg].overlaps(a.m.allocatable)
				case !a.noteUse(op, b, i):
					return a.undefined(b, &insts[i], op.Var)
				}
			}
		}
	}
	a.outsideUses.Seal()
	return nil
}

// noteUse records a use by instruction index of block b, and reports whether its definition
// comes first on every path.
func (a *Allocator) noteUse(op *mir.Operand, b, index int32) bool {
	v := &a.vars[op.Var]
	v.used = true
	if op.Reg != 0 {
		v.global = true
	}
	if v.remat {
		home := &a.m.classes[v.class]
		wanted := &a.m.classes[op.Class]
		elsewhere := op.Class != 0 && (wanted.size != home.size || !wanted.units.within(home.units))
		v.remat = !elsewhere && (op.Reg == 0 || home.has[op.Reg])
	}
	if !v.defined || v.defBlock == b {
		return v.defined && v.defIndex < index
	}
	if v.scratch != b+1 {
		v.scratch = b + 1
		a.outsideUses.Add(int32(op.Var), b)
	}
	return a.flow.Dominates(v.defBlock, b)
}

func (a *Allocator) undefined(b int32, inst *mir.Inst, v mir.Var) error {
	return a.fault(b, inst, "%s is used where it may have no definition", a.Names.OfVar(v))
}

// defOf is the instruction that defines v.
func (a *Allocator) defOf(v mir.Var) *mir.Inst {
	return &a.f.Blocks[a.vars[v].defBlock].Insts[a.vars[v].defIndex]
}

// isDropped reports whether inst is emitted on demand and not where it stands.
func (a *Allocator) isDropped(inst *mir.Inst) bool {
	return inst.Flags&mir.Remat != 0 && inst.Count == 1 && a.vars[a.f.Operands[inst.First].Var].remat
}

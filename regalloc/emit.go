package regalloc

import "pablo/regalloc/mir"

func (a *Allocator) emit(op mir.Op, def, use mir.Operand) {
	def.Role = mir.Def
	inst := a.f.NewInst(op, def, use)
	inst.Origin = a.origin
	a.code = append(a.code, inst)
}

func (a *Allocator) emitCopy(def mir.Var, to mir.Reg, use mir.Var, from mir.Reg) {
	a.emit(mir.Copy, mir.Operand{Var: def, Reg: to}, mir.Operand{Var: use, Reg: from})
}

func (a *Allocator) emitSpill(v mir.Var, slot int32, from mir.Reg) {
	a.touchSlot(slot, v)
	a.emit(mir.Spill, mir.Operand{Var: v, Slot: slot}, mir.Operand{Var: v, Reg: from})
}

// emitLoad brings v into r, from its slot or by computing it again.
func (a *Allocator) emitLoad(v mir.Var, r mir.Reg) {
	slot := int32(0)
	if !a.vars[v].remat {
		slot = a.slotOf(v)
	}
	a.emitLoadFrom(v, r, slot)
}

func (a *Allocator) emitLoadFrom(v mir.Var, r mir.Reg, slot int32) {
	if slot != 0 {
		a.touchSlot(slot, v)
		a.emit(mir.Reload, mir.Operand{Var: v, Reg: r}, mir.Operand{Var: v, Slot: slot})
		return
	}
	inst := *a.defOf(v)
	inst.First, inst.Origin = int32(len(a.f.Operands)), a.origin
	a.f.Operands = append(a.f.Operands, mir.Operand{Var: v, Reg: r, Role: mir.Def})
	a.code = append(a.code, inst)
}

package regalloc

import (
	"slices"

	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// runInst checks inst against its original, and then reads its uses and writes its defs.
func (c *Checker) runInst(b int32, inst, original *mir.Inst) error {
	sameOperation := inst.Op == original.Op && inst.Attrs == original.Attrs
	if !sameOperation || inst.Clobbers != original.Clobbers || inst.Count != original.Count {
		return c.fault(b, inst, "%s differs from the original %s", c.Names.OfOp(inst), c.Names.OfOp(original))
	}
	ops, wanted := c.after.OperandsOf(inst), c.uncommuted(inst, original)
	for i := range ops {
		if err := c.checkConstraint(b, inst, &ops[i], &wanted[i]); err != nil {
			return err
		}
		if ops[i].Role == mir.Use && ops[i].Var != 0 {
			if err := c.read(b, inst, wanted[i].Var, ops[i].Reg); err != nil {
				return err
			}
		}
	}
	for i := range ops {
		if ops[i].Role != mir.Use {
			if err := c.checkOverlaps(b, inst, wanted, i); err != nil {
				return err
			}
		}
	}
	write := func(role mir.Role) {
		for i := range ops {
			if wanted[i].Role == role {
				c.writeRegister(ops[i].Reg, content{value: wanted[i].Var, bytes: allBytes, writer: inst})
			}
		}
	}
	if inst.Clobbers != 0 {
		for _, r := range c.file.Clobbers[inst.Clobbers-1] {
			c.writeRegister(r, content{writer: inst})
		}
	}
	write(mir.EarlyDef)
	write(mir.ImplicitDef)
	write(mir.Def)
	return nil
}

// uncommuted is original's operands, in the order that inst has them.
func (c *Checker) uncommuted(inst, original *mir.Inst) []mir.Operand {
	ops, wanted := c.after.OperandsOf(inst), c.before.OperandsOf(original)
	for _, def := range wanted {
		tie := int(def.Tie) - 1
		mayCommute := tie >= 0 && commutes(original, wanted, tie)
		if mayCommute && ops[tie].Var != wanted[tie].Var && ops[tie].Var == wanted[tie+1].Var {
			wanted = slices.Clone(wanted)
			wanted[tie], wanted[tie+1] = wanted[tie+1], wanted[tie]
			break
		}
	}
	return wanted
}

func (c *Checker) registerName(r mir.Reg) string { return c.file.Registers[r].Name }

func (c *Checker) checkConstraint(b int32, inst *mir.Inst, op, wanted *mir.Operand) error {
	ops, class := c.after.OperandsOf(inst), wanted.Class
	if class == 0 && wanted.Var != 0 {
		class = c.before.Vars[wanted.Var].Class
	}
	complain := func(problem, what string) error {
		return c.fault(b, inst, "%s has %s in %s, %s %s",
			c.Names.OfOp(inst), c.operandName(op), c.registerName(op.Reg), problem, what)
	}
	switch {
	case op.Role != wanted.Role || op.Var != wanted.Var:
		return complain("where the original has", c.operandName(wanted))
	case wanted.Reg != 0 && op.Reg != wanted.Reg:
		return complain("but it must be in", c.registerName(wanted.Reg))
	case wanted.Reg == 0 && !c.AnyClass && !c.m.classes[class].has[op.Reg]:
		return complain("which is not in class", c.file.Classes[class].Name)
	case wanted.Tie != 0 && op.Reg != ops[wanted.Tie-1].Reg:
		return complain("but it is tied to the use in", c.registerName(ops[wanted.Tie-1].Reg))
	}
	return nil
}

func (c *Checker) operandName(op *mir.Operand) string {
	if op.Var == 0 {
		return "a bare register"
	}
	return c.Names.OfVar(op.Var)
}

// checkOverlaps checks that def number i is clear of what is written or needed at the same time.
func (c *Checker) checkOverlaps(b int32, inst *mir.Inst, wanted []mir.Operand, i int) error {
	ops, def := c.after.OperandsOf(inst), &wanted[i]
	own := c.m.units[ops[i].Reg]
	if def.Role != mir.Def && def.Reg == 0 && own.overlaps(c.m.clobbers[inst.Clobbers]) {
		return c.fault(b, inst, "%s has %s in %s, which it clobbers",
			c.Names.OfOp(inst), c.operandName(def), c.registerName(ops[i].Reg))
	}
	for j := range ops {
		other := &wanted[j]
		together := def.Role == mir.EarlyDef || def.Role == other.Role
		if j != i && together && (def.Reg == 0 || other.Reg == 0) && own.overlaps(c.m.units[ops[j].Reg]) {
			return c.fault(b, inst, "%s has %s in %s and %s in %s at once", c.Names.OfOp(inst),
				c.operandName(def), c.registerName(ops[i].Reg), c.operandName(other), c.registerName(ops[j].Reg))
		}
	}
	return nil
}

// runMove carries a location's content to another, cut to the width that the move has.
func (c *Checker) runMove(b int32, inst *mir.Inst) error {
	ops := c.after.OperandsOf(inst)
	moved := c.contentOf(c.placeOf(&ops[1]))
	moved.writer = inst
	for i := range ops {
		op := &ops[i]
		info := c.after.Vars[op.Var]
		if moved.bytes = min(moved.bytes, info.Bytes); op.Slot != 0 {
			moved.bytes = uint8(min(int64(moved.bytes), c.after.Slots[op.Slot-1].Size))
		} else if !c.mayHold(op.Reg, op.Var) {
			return c.fault(b, inst, "%s has %s in %s, which is not in class %s",
				c.Names.OfOp(inst), c.Names.OfVar(op.Var), c.registerName(op.Reg), c.file.Classes[info.Class].Name)
		}
	}
	if ops[0].Slot != 0 {
		c.write(c.placeOf(&ops[0]), moved)
	} else {
		c.writeRegister(ops[0].Reg, moved)
	}
	return nil
}

// mayHold reports whether a move may put v in r: r is in its class, or the original function
// puts v, or a variable that v flows to or from, in r.
func (c *Checker) mayHold(r mir.Reg, v mir.Var) bool {
	if c.AnyClass || c.m.classes[c.before.Vars[v].Class].has[r] {
		return true
	}
	if c.homes == nil {
		c.findHomes()
	}
	if c.homes[home{v: v, reg: r}] {
		return true
	}
	for class := range c.m.classes {
		if c.m.classes[class].has[r] && c.homes[home{v: v, class: mir.Class(class)}] {
			return true
		}
	}
	return false
}

// A home is a register or a class in which the original function has a variable.
type home struct {
	v     mir.Var
	reg   mir.Reg
	class mir.Class
}

func (c *Checker) findHomes() {
	f := c.before
	c.homes = map[home]bool{}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Insts {
			inst := &f.Blocks[b].Insts[i]
			ops := f.OperandsOf(inst)
			share := func(v mir.Var, other mir.Operand) {
				if other.Reg != 0 {
					other.Class = 0
				} else if other.Class == 0 {
					other.Class = f.Vars[other.Var].Class
				}
				c.homes[home{v, other.Reg, other.Class}] = true
			}
			for _, op := range ops {
				share(op.Var, op)
				if inst.Op == mir.Phi {
					share(op.Var, mir.Operand{Var: ops[0].Var})
					share(ops[0].Var, mir.Operand{Var: op.Var})
				} else if op.Tie != 0 {
					share(ops[op.Tie-1].Var, op)
				}
			}
		}
	}
}

// checkBareRegisters checks that no variable is put in a register between a bare definition of
// it, or the entry, and a bare use.
func (c *Checker) checkBareRegisters() error {
	spoiled := make([]units, len(c.after.Blocks))
	pending := slices.Clone(c.flow.Order)
	slices.Reverse(pending)
	for len(pending) > 0 {
		b := dense.Pop(&pending)
		now := spoiled[b]
		for i := range c.after.Blocks[b].Insts {
			inst := &c.after.Blocks[b].Insts[i]
			var bare, taken units
			for _, op := range c.after.OperandsOf(inst) {
				switch own := c.m.units[op.Reg]; {
				case op.Role != mir.Use && op.Var == 0:
					bare.add(own)
				case op.Role != mir.Use:
					taken.add(own)
				case op.Var == 0 && own.overlaps(now):
					return c.fault(b, inst, "%s reads %s, which a variable has overwritten",
						c.Names.OfOp(inst), c.registerName(op.Reg))
				}
			}
			now = now.without(c.m.clobbers[inst.Clobbers]).or(taken).without(bare)
		}
		for _, s := range c.flow.Succs(b) {
			if !now.within(spoiled[s]) {
				spoiled[s].add(now)
				pending = append(pending, s)
			}
		}
	}
	return nil
}

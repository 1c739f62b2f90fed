package lower

import (
	"slices"

	"pablo/graph/cfg"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// reuseFlags drops each instruction of b that only sets the flags as they are set already.
// A block with one predecessor starts with that one's flags.
func (s *Selector) reuseFlags(b cfg.Block) {
	info := &s.blocks[b]
	if preds := s.schedule.Preds(b); len(preds) == 1 {
		info.flags = s.blocks[preds[0]].flags
	}
	kept := info.first
	var carry mir.Var // whose bit 0 is the carry flag
	for i := info.first; i < info.end; i++ {
		inst := &s.code[i]
		switch operands := s.f.OperandsOf(inst); {
		case inst.Op == x86.SETCC && x86.Cond(inst.Cond) == x86.Below && inst.Space == 0,
			inst.Op == x86.MOVZXB && inst.Space == 0 && operands[1].Var == carry:
			carry = operands[0].Var
		case inst.Op == x86.BT && len(operands) == 1 && inst.Space == 0 && inst.Imm == 0 && operands[0].Var == carry:
			continue
		case inst.Op >= mir.FirstTargetOp && x86.WritesFlags(inst.Op):
			carry = 0
			switch {
			case info.flags != 0 && s.addsNothing(&s.code[info.flags-1], inst, s.code[i+1:info.end]):
				continue
			case info.flags != 0 && s.repeatsArithmetic(&s.code[info.flags-1], inst):
				s.makeCopy(inst, s.f.OperandsOf(&s.code[info.flags-1])[0].Var)
			default:
				info.flags = kept + 1
			}
		}
		if kept != i {
			s.code[kept] = *inst
		}
		kept++
	}
	info.end = kept
}

// addsNothing reports whether inst is a comparison whose readers, in rest, may use last's flags.
func (s *Selector) addsNothing(last, inst *mir.Inst, rest []mir.Inst) bool {
	switch inst.Op {
	case x86.CMP, x86.TEST, x86.UCOMISS, x86.UCOMISD:
	default:
		return false
	}
	if last.Size != inst.Size || inst.Space != 0 {
		return false
	}
	before, now := s.f.OperandsOf(last), s.f.OperandsOf(inst)
	if last.Op == inst.Op {
		return last.Attrs == inst.Attrs && sameVars(before, now)
	}
	if len(before) == 0 || before[0].Role != mir.Def {
		return false
	}
	ofResult := len(now) == 2 && now[0].Var == before[0].Var
	switch {
	case inst.Op == x86.TEST && ofResult && now[1].Var == now[0].Var:
		return readsOnly(rest, resultConditions(last))
	case inst.Op != x86.CMP || last.Space != 0:
		return false
	case last.Op == x86.SUB:
		return last.Imm == inst.Imm && sameVars(before[1:], now)
	}
	// A sum is below one of its terms exactly if it carried.
	return last.Op == x86.ADD && ofResult && (now[1].Var == before[1].Var || now[1].Var == before[len(before)-1].Var) &&
		readsOnly(rest, 1<<x86.Below|1<<x86.AboveEqual)
}

// conditionSet has a bit for each x86.Cond.
type conditionSet uint32

// resultConditions are those that inst leaves as a test of its result would.
func resultConditions(inst *mir.Inst) conditionSet {
	const zero, sign = 1<<x86.Equal | 1<<x86.NotEqual, 1<<x86.Sign | 1<<x86.NoSign
	switch inst.Op {
	case x86.AND, x86.OR, x86.XOR:
		return ^conditionSet(0)
	case x86.ADD, x86.SUB, x86.NEG, x86.ADC, x86.SBB, x86.ANDN, x86.BLSR, x86.BLSI:
		return zero | sign
	case x86.POPCNT:
		return zero
	}
	return 0
}

// readsOnly reports whether the next reader of the flags wants one of the allowed conditions.
// Each producer has just one reader until this pass gives it more.
func readsOnly(rest []mir.Inst, allowed conditionSet) bool {
	for i := range rest {
		switch inst := &rest[i]; {
		case inst.Op == x86.JCC, inst.Op == x86.SETCC, inst.Op == x86.CMOV:
			return allowed>>inst.Cond&1 != 0
		case inst.Op >= mir.FirstTargetOp && x86.ReadsFlags(inst.Op):
			return allowed>>x86.Below&1 != 0
		}
	}
	return false
}

// repeatsArithmetic reports whether inst computes what last did, as a checked sum does.
func (s *Selector) repeatsArithmetic(last, inst *mir.Inst) bool {
	isArithmetic := inst.Op == x86.ADD || inst.Op == x86.SUB || inst.Op == x86.IMUL
	return last.Op == inst.Op && (isArithmetic || x86.ComparesStrings(inst.Op)) &&
		inst.Space == 0 && last.Attrs == inst.Attrs && sameVars(s.f.OperandsOf(last)[1:], s.f.OperandsOf(inst)[1:])
}

func (s *Selector) makeCopy(inst *mir.Inst, source mir.Var) {
	operands := s.f.OperandsOf(inst)
	operands[0] = mir.Operand{Var: operands[0].Var, Role: mir.Def}
	operands[1] = mir.Operand{Var: source}
	*inst = mir.Inst{Op: mir.Copy, First: inst.First, Count: 2, Origin: inst.Origin, Node: inst.Node}
}

func sameVars(a, b []mir.Operand) bool {
	return slices.EqualFunc(a, b, func(x, y mir.Operand) bool { return x.Var == y.Var })
}

package lower

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// streamOp selects the operations that loops over wide values are made of.
func (s *Selector) streamOp(n graph.Node) mir.Var {
	g := s.g
	size, x := vectorSize(g.Type(n)), g.Left(n)
	switch g.Op(n) {
	case ir.AndNot:
		if t := g.Type(n); t.IsInt() {
			return s.gpr(x86.ANDN, opSize(t), s.r(g.Right(n)), s.rm(x, opSize(t)))
		}
		return s.vec(x86.PANDN, size, s.r(g.Right(n)), s.vm(x, size))
	case ir.Ternary:
		return s.ternary(n)
	case ir.AlignBytes:
		return s.alignBytes(n)
	case ir.AffineBytes:
		return s.vec(x86.VGF2P8AFFINEQB, size, s.r(x), s.vm(g.Right(n), size), x86.Imm(0))
	case ir.LookUpBytes:
		return s.packed(x86.PSHUFB, n)
	case ir.LookUpSeptets:
		return s.vec(x86.VPERMT2B, size, s.r(x), s.r(g.In(n, graph.InRight+1)), s.vm(g.Right(n), size))
	case ir.ShiftLanesLeft:
		return s.shiftQuadwords(x86.PSLLQ, n)
	case ir.ShiftLanesRight:
		return s.shiftQuadwords(x86.PSRLQ, n)
	case ir.LanesEqual:
		return s.packed(x86.PCMPEQQ, n)
	case ir.SignMask:
		return s.gpr(x86.MOVMSKPD, vectorSize(g.Type(x)), s.r(x))
	case ir.CompareMask:
		return s.gpr(x86.KMOV, 1, x86.R(s.compareToMask(n)))
	case ir.MaskedSub:
		mask, a, subtrahend := s.mask(x86.KMOV, 1, s.r(x)), s.reg(g.Right(n)), g.In(n, graph.InRight+1)
		return s.vec(x86.PSUBQ, size, x86.R(a), s.vm(subtrahend, size), x86.Merging(mask, a))
	case ir.AddWhole:
		return s.addWhole(n)
	}
	panic(s.unsupported(n))
}

// addWhole ripples the carries between lanes in mask registers.
func (s *Selector) addWhole(n graph.Node) mir.Var {
	size, a := vectorSize(s.g.Type(n)), s.r(s.g.Left(n))
	sum, ones := s.vec(x86.PADDQ, size, a, s.vm(s.g.Right(n), size)), x86.R(s.vec(x86.VONES, size))
	overflowed := x86.R(s.mask(x86.VPCMPUQ, size, x86.R(sum), a, x86.Imm(maskPredicates[graph.Ult])))
	full := x86.R(s.mask(x86.VPCMPUQ, size, x86.R(sum), ones, x86.Imm(maskPredicates[graph.Eq])))
	rippled := x86.R(s.mask(x86.KADD, 1, x86.R(s.mask(x86.KADD, 1, overflowed, overflowed)), full))
	return s.vec(x86.PSUBQ, size, x86.R(sum), ones, x86.Merging(s.mask(x86.KXOR, 1, rippled, full), sum))
}

// ternary orders the operands so that the one that is overwritten dies here, and one in memory is last.
func (s *Selector) ternary(n graph.Node) mir.Var {
	g := s.g
	size, table := vectorSize(g.Type(n)), g.Aux(n)
	in := [3]graph.Node(g.Operands(n))
	exchange := func(i, j int) {
		in[i], in[j] = in[j], in[i]
		table = exchangeInputs(table, 2-i, 2-j)
	}
	for i := range 2 {
		if s.isMemory(in[i], size) && !s.isMemory(in[2], size) {
			exchange(i, 2)
		}
	}
	for i := 1; i < 3 && !s.diesHere(in[0]); i++ {
		if s.diesHere(in[i]) && (i == 1 || !s.isMemory(in[i], size)) {
			exchange(0, i)
		}
	}
	return s.vec(x86.VPTERNLOGQ, size, s.r(in[0]), s.r(in[1]), s.vm(in[2], size), x86.Imm(table&0xff))
}

// diesHere reports whether n is made in this block, and the node at hand is its last user.
func (s *Selector) diesHere(n graph.Node) bool {
	if s.schedule.BlockOf(n) != s.block || s.g.UseCount(n) > maxSiblingSearch {
		return false
	}
	for user := range s.g.Uses(n) {
		if s.nodes[user].order > s.nodes[s.node].order || s.g.Op(user) == graph.Phi {
			return false
		}
	}
	return true
}

// exchangeInputs is the truth table with bits i and j of its index exchanged.
func exchangeInputs(table int64, i, j int) int64 {
	var result int64
	for row := range 8 {
		differ := (row>>i ^ row>>j) & 1
		result |= table >> (row ^ differ<<i ^ differ<<j) & 1 << row
	}
	return result
}

func (s *Selector) alignBytes(n graph.Node) mir.Var {
	g := s.g
	size, high, low, by := vectorSize(g.Type(n)), g.Left(n), g.Right(n), g.Aux(n)
	switch {
	case !s.has(cpu.SSE4):
		return s.vec(x86.SHUFPD, size, s.r(low), s.vm(high, size), x86.Imm(1))
	case size == xmmBytes:
		return s.vec(x86.PALIGNR, size, s.r(high), s.vm(low, size), x86.Imm(by))
	case s.has(cpu.AVX512) && by%4 == 0:
		return s.vec(x86.VALIGND, size, s.r(high), s.vm(low, size), x86.Imm(by/4))
	}
	return lanes{s, size}.alignHalves(s.reg(low), s.reg(high), by)
}

func (s *Selector) shiftQuadwords(op mir.Op, n graph.Node) mir.Var {
	l, x, count := s.lanesOf(n), s.reg(s.g.Left(n)), s.g.Right(n)
	k, constant := s.g.Uint(count)
	switch {
	case !constant:
		return l.op(op, x, s.vec(x86.MOVD, 8, s.r(count)))
	case op == x86.PSLLQ && k == 1:
		return l.op(x86.PADDQ, x, x)
	}
	return l.imm(op, x, int64(min(k, 64)))
}

// anySet returns the condition that x has a bit set.
func (s *Selector) anySet(x graph.Node) x86.Cond {
	l, v := s.lanesOf(x), s.reg(x)
	switch {
	case l.size == zmmBytes:
		mask := x86.R(s.mask(x86.VPTESTMQ, l.size, x86.R(v), x86.R(v)))
		s.emit(x86.KORTEST, 1, mask, mask)
	case s.has(cpu.SSE4):
		s.emit(x86.PTEST, l.size, x86.R(v), x86.R(v))
	default:
		zeros := s.gpr(x86.PMOVMSKB, l.size, x86.R(l.op(x86.PCMPEQB, l.zero(), v)))
		s.emit(x86.CMP, 4, x86.R(zeros), x86.Imm(1<<xmmBytes-1))
	}
	return x86.NotEqual
}

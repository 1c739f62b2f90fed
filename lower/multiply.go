package lower

import (
	"math/bits"

	"pablo/graph"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// maxSiblingSearch bounds the uses that are searched for the other half of a product or division.
const maxSiblingSearch = 16

// leaveToSibling looks for a node of the given op and n's operands that always runs before n.
// If there is one, it will compute n too.
func (s *Selector) leaveToSibling(n graph.Node, op graph.Op) bool {
	g := s.g
	x, y := g.Left(n), g.Right(n)
	if s.nodes[n].sibling != graph.None {
		return false
	}
	searched := 0
	for user := range g.Uses(x) {
		if searched++; searched > maxSiblingSearch {
			break
		}
		isEarlier := s.nodes[user].order != 0 && s.nodes[user].order <= s.nodes[n].order
		if g.Op(user) != op || s.nodes[user].sibling != graph.None || !isEarlier {
			continue
		}
		same := g.Left(user) == x && g.Right(user) == y || op.Commutes() && g.Left(user) == y && g.Right(user) == x
		if same && s.schedule.Dominates(s.schedule.BlockOf(user), s.block) {
			s.nodes[user].sibling = n
			return true
		}
	}
	return false
}

// siblingVar is the variable of the node that n computes besides itself, or zero.
func (s *Selector) siblingVar(n graph.Node) mir.Var { return s.nodes[s.nodes[n].sibling].v }

func (s *Selector) product(n graph.Node) mir.Var {
	g := s.g
	size := opSize(g.Type(n))
	x, y := s.commuted(g.Left(n), g.Right(n), size)
	if sibling := s.nodes[n].sibling; sibling != graph.None {
		low := s.newGPR()
		s.fullProduct(g.Op(sibling), low, s.siblingVar(n), x, y)
		return low
	}
	if g.Type(n) == graph.I64 && (s.leaveToSibling(n, graph.UMulHigh) || s.leaveToSibling(n, graph.SMulHigh)) {
		return s.nodes[n].v
	}
	if k, ok := g.Int(y); ok {
		if v, ok := s.multiplyByShifts(x, k); ok {
			return v
		}
		if fitsInt32(k) {
			return s.gpr(x86.IMUL, size, s.rm(x, size), x86.Imm(k))
		}
	}
	return s.gpr(x86.IMUL, size, s.r(x), s.rm(y, size))
}

// multiplyByShifts multiplies by k in at most two steps of one cycle, where IMUL takes three.
func (s *Selector) multiplyByShifts(x graph.Node, k int64) (mir.Var, bool) {
	if k < 2 {
		return 0, false
	}
	size := opSize(s.g.Type(x))
	isLEA := func(k int64) bool { return k == 3 || k == 5 || k == 9 }
	times := func(v mir.Var, k int64) mir.Var { return s.scaled(size, v, v, k-1) }
	shifted := func(v mir.Var, k int64) mir.Var {
		return s.gpr(x86.SHL, size, x86.R(v), x86.Imm(int64(bits.TrailingZeros64(uint64(k)))))
	}
	switch odd := k >> bits.TrailingZeros64(uint64(k)); {
	case odd == 1:
		return shifted(s.reg(x), k), true
	case isLEA(k):
		return times(s.reg(x), k), true
	case isLEA(odd):
		return shifted(times(s.reg(x), odd), k), true
	case (k-1)&(k-2) == 0:
		return s.gpr(x86.ADD, size, x86.R(shifted(s.reg(x), k-1)), s.r(x)), true
	case k&(k+1) == 0:
		return s.gpr(x86.SUB, size, x86.R(shifted(s.reg(x), k+1)), s.r(x)), true
	}
	for _, factor := range [...]int64{3, 5, 9} {
		if k%factor == 0 && isLEA(k/factor) {
			return times(times(s.reg(x), factor), k/factor), true
		}
		if scale := (k - 1) / factor; (k-1)%factor == 0 && isLEA(scale+1) {
			return s.scaled(size, s.reg(x), times(s.reg(x), factor), scale), true
		}
	}
	return 0, false
}

func (s *Selector) highProduct(n graph.Node) mir.Var {
	g := s.g
	x, y := s.commuted(g.Left(n), g.Right(n), 8)
	if g.Type(n) == graph.I64 {
		if s.leaveToSibling(n, graph.Mul) {
			return s.nodes[n].v
		}
		high := s.newGPR()
		s.fullProduct(g.Op(n), s.siblingVar(n), high, x, y)
		return high
	}
	signed := g.Op(n) == graph.SMulHigh
	k, constant := g.Int(y)
	var factor x86.Arg
	if constant && (signed || k >= 0) {
		factor = x86.Imm(k)
	} else {
		factor = x86.R(s.extended(y, 8, signed))
	}
	product := s.gpr(x86.IMUL, 8, x86.R(s.extended(x, 8, signed)), factor)
	return s.gpr(x86.SHR, 8, x86.R(product), x86.Imm(g.Type(n).Bits()))
}

// fullProduct multiplies two I64s. The low half may be zero if it is not wanted.
func (s *Selector) fullProduct(op graph.Op, low, high mir.Var, x, y graph.Node) {
	switch {
	case op == graph.SMulHigh:
		s.emit(x86.IMULWIDE, 8, x86.R(low), x86.R(high), s.r(x), s.rm(y, 8))
	case s.has(cpu.BMI2):
		if low == 0 {
			low = s.newGPR()
		}
		s.emit(x86.MULX, 8, x86.R(high), x86.R(low), s.r(x), s.rm(y, 8))
	default:
		s.emit(x86.MULWIDE, 8, x86.R(low), x86.R(high), s.r(x), s.rm(y, 8))
	}
}

var otherHalf = [...]graph.Op{
	graph.UDiv: graph.URem, graph.URem: graph.UDiv, graph.SDiv: graph.SRem, graph.SRem: graph.SDiv,
}

func (s *Selector) divide(n graph.Node) mir.Var {
	g := s.g
	op, size := g.Op(n), opSize(g.Type(n))
	if s.leaveToSibling(n, otherHalf[op]) {
		return s.nodes[n].v
	}
	signed := op == graph.SDiv || op == graph.SRem
	low, divisor := x86.R(s.extended(g.Left(n), size, signed)), x86.R(s.extended(g.Right(n), size, signed))
	result := s.newGPR()
	quotient, remainder := x86.R(result), x86.R(s.siblingVar(n))
	if op == graph.URem || op == graph.SRem {
		quotient, remainder = remainder, quotient
	}
	if signed {
		s.emit(x86.IDIV, size, quotient, remainder, low, x86.R(s.gpr(x86.CQO, size, low)), divisor)
	} else {
		s.emit(x86.DIV, size, quotient, remainder, low, x86.R(s.number(0)), divisor)
	}
	return result
}

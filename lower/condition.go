package lower

import (
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

var integerConditions = [...]x86.Cond{
	graph.Eq: x86.Equal, graph.Ne: x86.NotEqual,
	graph.Ult: x86.Below, graph.Uge: x86.AboveEqual, graph.Ule: x86.BelowEqual, graph.Ugt: x86.Above,
	graph.Slt: x86.Less, graph.Sge: x86.GreaterEqual, graph.Sle: x86.LessEqual, graph.Sgt: x86.Greater,
}

func negatedIf(negate bool, c x86.Cond) x86.Cond {
	if negate {
		return c.Not()
	}
	return c
}

// branchFlags sets the flags from the I1 n, and returns the condition that holds if n is true.
func (s *Selector) branchFlags(n graph.Node) x86.Cond {
	n, negate := s.stripCondition(n)
	return negatedIf(negate, s.testFlags(n))
}

// flags is branchFlags for SETCC and CMOV, which can test only one thing.
func (s *Selector) flags(n graph.Node) x86.Cond {
	c := s.branchFlags(n)
	if c != x86.FloatEqual && c != x86.FloatNotEqual {
		return c
	}
	equal := s.gpr(x86.SETCC, 1, x86.If(x86.Equal))
	ordered := s.gpr(x86.SETCC, 1, x86.If(x86.NoParity))
	s.emit(x86.TEST, 1, x86.R(equal), x86.R(ordered))
	return negatedIf(c == x86.FloatNotEqual, x86.NotEqual)
}

// stripCondition looks through copies and negations for the node whose bit 0 decides n.
func (s *Selector) stripCondition(n graph.Node) (_ graph.Node, negate bool) {
	g := s.g
	for range maxSumDepth {
		n = s.nodes[n].root
		switch {
		case g.Op(n) == graph.Xor && g.Type(n) == graph.I1 && g.Is(g.Right(n), -1):
			negate = !negate
		case g.Op(n) == graph.Cmp && g.Cond(n) <= graph.Ne && g.Is(g.Right(n), 0) && s.bits(g.Left(n)) <= 1:
			negate = negate != (g.Cond(n) == graph.Eq)
		default:
			return n, negate
		}
		n = g.Left(n)
	}
	return s.nodes[n].root, negate
}

// testFlags sets the flags from bit 0 of n.
func (s *Selector) testFlags(n graph.Node) x86.Cond {
	g := s.g
	switch g.Op(n) {
	case graph.Cmp:
		return s.compare(g.Cond(n), g.Left(n), g.Right(n))
	case graph.FCmp:
		return s.compareFloats(n)
	case graph.Overflows:
		return s.overflows(n)
	case ir.Intrinsic:
		if g.Type(n) == graph.I1 {
			return s.testIntrinsic(n)
		}
	case ir.Poll:
		return s.poll(n)
	case ir.AnySet:
		return s.anySet(g.Left(n))
	case graph.Proj:
		if chain := g.ControlOf(n); s.isCarryOut(n) && g.UseCount(chain) == 1 && s.inThisLoop(chain) {
			s.chainWords(chain, s.resultsOf(chain, 0, int(g.Aux(n))+1)[:g.Aux(n)])
			return x86.Below
		}
	}
	return s.testMask(n, 1)
}

// condition is the I1 n as 0 or 1.
func (s *Selector) condition(n graph.Node) mir.Var {
	return s.gpr(x86.MOVZXB, 4, x86.R(s.gpr(x86.SETCC, 1, x86.If(s.flags(n)))))
}

// conditionMask is the I1 n as 0 or -1.
func (s *Selector) conditionMask(n graph.Node, size int) mir.Var {
	if s.isCarry(n) {
		if s.carryFlag(n) == x86.Below {
			return s.gpr(x86.CARRYMASK, size)
		}
		return s.gpr(x86.NOT, size, x86.R(s.gpr(x86.CARRYMASK, size)))
	}
	return s.gpr(x86.NEG, size, x86.R(s.zext(n)))
}

// isCarry reports whether n is a comparison that carryFlag takes, and that has no other user.
func (s *Selector) isCarry(n graph.Node) bool {
	g := s.g
	if !s.absorbs(n, graph.Cmp) || !x86.IsMachineInt(g.Type(g.Left(n))) {
		return false
	}
	c := g.Cond(n)
	return !c.IsSigned() && (c > graph.Ne || g.Is(g.Right(n), 0))
}

// carryFlag sets the carry from n, and returns Below or AboveEqual.
func (s *Selector) carryFlag(n graph.Node) x86.Cond {
	g := s.g
	c, x, y := g.Cond(n), g.Left(n), g.Right(n)
	size := int(g.Type(x).Bytes())
	switch c {
	case graph.Eq, graph.Ne:
		s.emit(x86.CMP, size, s.rm(x, size), x86.Imm(1))
		return negatedIf(c == graph.Ne, x86.Below)
	case graph.Ugt, graph.Ule:
		c, x, y = c.Swapped(), y, x
	}
	s.emit(x86.CMP, size, s.r(x), s.rmi(y, size))
	return integerConditions[c]
}

func (s *Selector) compare(c graph.Cond, x, y graph.Node) x86.Cond {
	g := s.g
	if g.Op(x) == graph.Const {
		c, x, y = c.Swapped(), y, x
	}
	t := g.Type(x)
	k, constant := g.Int(y)
	if constant && c <= graph.Ne && (k == 0 || k == -1) && s.testMaskBits(x) {
		return negatedIf(c == graph.Ne, [...]x86.Cond{x86.Equal, x86.Below}[-k])
	}
	if constant {
		if c, ok := againstZero(c, k); ok {
			return s.compareZero(c, x)
		}
	}
	size := int(t.Bytes())
	switch {
	case !x86.IsMachineInt(t) || size == 2 && constant && k != int64(int8(k)):
		// A 16-bit immediate stalls the decoder.
		size = opSize(t)
		left := x86.R(s.extended(x, size, c.IsSigned()))
		if !constant {
			s.emit(x86.CMP, size, left, x86.R(s.extended(y, size, c.IsSigned())))
		} else if c.IsSigned() {
			s.emit(x86.CMP, size, left, s.numberArg(k, size))
		} else {
			s.emit(x86.CMP, size, left, s.numberArg(k&int64(t.Mask()), size))
		}
	case s.isMemory(x, size):
		s.emit(x86.CMP, size, s.rm(x, size), s.ri(y))
	default:
		s.emit(x86.CMP, size, s.r(x), s.rmi(y, size))
	}
	return integerConditions[c]
}

// againstZero restates a comparison with k as an equality or a signed order with zero.
func againstZero(c graph.Cond, k int64) (graph.Cond, bool) {
	switch {
	case k == 0 && (c <= graph.Ne || c.IsSigned()):
		return c, true
	case k == 0 && c == graph.Ugt:
		return graph.Ne, true
	case k == 1 && c == graph.Slt:
		return graph.Sle, true
	case k == -1 && c == graph.Sgt:
		return graph.Sge, true
	}
	return c, false
}

func (s *Selector) compareZero(c graph.Cond, x graph.Node) x86.Cond {
	t := s.g.Type(x)
	size := int(t.Bytes())
	switch {
	case c <= graph.Ne && s.absorbs(x, graph.And):
		return negatedIf(c == graph.Eq, s.testAnd(x))
	case !x86.IsMachineInt(t):
		v := x86.R(s.extended(x, opSize(t), c.IsSigned()))
		s.emit(x86.TEST, opSize(t), v, v)
	case s.isMemory(x, size):
		s.emit(x86.CMP, size, s.rm(x, size), x86.Imm(0))
	default:
		v := s.r(x)
		s.emit(x86.TEST, size, v, v)
	}
	if c == graph.Slt || c == graph.Sge {
		return negatedIf(c == graph.Sge, x86.Sign)
	}
	return integerConditions[c]
}

// testAnd returns the condition that the And n is not zero.
func (s *Selector) testAnd(n graph.Node) x86.Cond {
	g := s.g
	t, x, y := g.Type(n), g.Left(n), g.Right(n)
	if mask, ok := g.Uint(y); ok {
		return s.testMask(x, mask)
	}
	if !x86.IsMachineInt(t) {
		v := x86.R(s.zext(n))
		s.emit(x86.TEST, opSize(t), v, v)
		return x86.NotEqual
	}
	if s.isOneBit(x) {
		x, y = y, x
	}
	if s.isOneBit(y) {
		s.emit(x86.BT, opSize(t), s.r(x), x86.R(s.shiftCount(g.Right(y))))
		return x86.Below
	}
	size := int(t.Bytes())
	x, y = s.commuted(x, y, size)
	s.emit(x86.TEST, size, s.rm(y, size), s.r(x))
	return x86.NotEqual
}

// isOneBit reports whether n is 1 << k.
func (s *Selector) isOneBit(n graph.Node) bool {
	return s.absorbs(n, graph.Shl) && s.g.Is(s.g.Left(n), 1)
}

// testMask returns the condition that x has one of the bits of mask.
func (s *Selector) testMask(x graph.Node, mask uint64) x86.Cond {
	g := s.g
	if s.absorbs(x, graph.And) {
		if k, ok := g.Uint(g.Right(x)); ok {
			x, mask = g.Left(x), mask&k
		}
	}
	if s.absorbs(x, graph.LShr) {
		source := g.Left(x)
		k, constant := g.Uint(g.Right(x))
		switch {
		case !constant && mask == 1:
			s.emit(x86.BT, opSize(g.Type(x)), s.r(source), x86.R(s.shiftCount(g.Right(x))))
			return x86.Below
		case constant && bits.OnesCount64(mask) == 1:
			x, mask = source, mask<<k&g.Type(x).Mask()
		}
	}
	low := bits.TrailingZeros64(mask) / 8
	switch load := s.foldableLoad(x, low+1); {
	case load != graph.None && mask>>(8*low) <= 0xff:
		s.emit(x86.TEST, 1, x86.M(s.addressOf(load).Plus(int32(low))), s.numberArg(int64(mask>>(8*low)), 1))
	case mask <= 0xff:
		s.emit(x86.TEST, 1, s.r(x), s.numberArg(int64(mask), 1))
	case mask>>32 == 0:
		s.emit(x86.TEST, 4, s.rm(x, 4), s.numberArg(int64(mask), 4))
	case bits.OnesCount64(mask) == 1:
		s.emit(x86.BT, 8, s.r(x), x86.Imm(int64(bits.TrailingZeros64(mask))))
		return x86.Below
	default:
		s.emit(x86.TEST, 8, s.rm(x, 8), s.numberArg(int64(mask), 8))
	}
	return x86.NotEqual
}

func (s *Selector) overflows(n graph.Node) x86.Cond {
	g := s.g
	x, y := g.Left(n), g.Right(n)
	size := int(g.Type(x).Bytes())
	switch kind := graph.Overflow(g.Aux(n)); {
	case kind == graph.SignedAdd:
		s.gpr(x86.ADD, size, s.r(x), s.rmi(y, size))
	case kind == graph.SignedSub:
		s.gpr(x86.SUB, size, s.r(x), s.rmi(y, size))
	case size == 1 && kind == graph.SignedMul:
		product := x86.R(s.gpr(x86.IMUL, 4, x86.R(s.sext(x, 4)), x86.R(s.sext(y, 4))))
		s.emit(x86.CMP, 4, product, x86.R(s.gpr(x86.MOVSXB, 4, product)))
		return x86.NotEqual
	case size == 1:
		s.emit(x86.CMP, 4, x86.R(s.gpr(x86.IMUL, 4, x86.R(s.zext(x)), x86.R(s.zext(y)))), x86.Imm(0xff))
		return x86.Above
	case kind == graph.SignedMul:
		s.gpr(x86.IMUL, size, s.r(x), s.rmi(y, size))
	default:
		s.emit(x86.MULWIDE, size, x86.R(0), x86.R(0), s.r(x), s.rm(y, size))
	}
	return x86.Overflow
}

// compareFloats relies on UCOMIS, which reports an unordered pair as below, equal and parity.
func (s *Selector) compareFloats(n graph.Node) x86.Cond {
	g := s.g
	c, x, y := graph.FloatCond(g.Aux(n)), g.Left(n), g.Right(n)
	negate := c&graph.FloatUnordered != 0
	if negate {
		c = eval.NegatedFloat(c)
	}
	if c == 0 {
		s.emit(x86.CLC, 0)
		return negatedIf(negate, x86.Below)
	}
	if c&(graph.FloatLess|graph.FloatGreater) == graph.FloatLess {
		c, x, y = eval.SwappedFloat(c), y, x
	}
	if t := g.Type(x); t == graph.F80 {
		s.push(y, 0)
		s.push(x, 0)
		s.emit(x86.FUCOMIP, 0)
		s.emit(x86.FPOP, 0)
	} else {
		s.emit(x86.UCOMISS+floatShape(t.Bytes()), 0, s.r(x), s.vm(y, int(t.Bytes())))
	}
	return negatedIf(negate, orderedConditions[c])
}

var orderedConditions = [...]x86.Cond{
	graph.FloatEqual:                                        x86.FloatEqual,
	graph.FloatGreater:                                      x86.Above,
	graph.FloatGreater | graph.FloatEqual:                   x86.AboveEqual,
	graph.FloatGreater | graph.FloatLess:                    x86.NotEqual,
	graph.FloatGreater | graph.FloatLess | graph.FloatEqual: x86.NoParity,
}

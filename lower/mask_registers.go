package lower

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// With AVX-512, a vector of I1 is in a mask register, whose bits beyond its lanes are garbage.

func (s *Selector) isInMask(t graph.Type) bool { return x86.IsLaneMask(t) && s.has(cpu.AVX512) }

func (s *Selector) newMask() mir.Var { return s.f.NewVar(x86.Mask, 8) }

// newValue is newVar, but for masks too.
func (s *Selector) newValue(t graph.Type) mir.Var {
	if s.isInMask(t) {
		return s.newMask()
	}
	return s.newVar(t)
}

// maskSize is the size of the instructions for a mask of type t, or for its bits.
func maskSize(t graph.Type) int { return int(t.Bytes()) }

// merging takes the lanes outside mask from old.
func (s *Selector) merging(mask mir.Var, old graph.Node) x86.Arg {
	if s.g.Is(old, 0) {
		return x86.Zeroing(mask)
	}
	return x86.Merging(mask, s.fresh(old))
}

// uncast looks through the casts between vectors that only the node at hand wants.
func (s *Selector) uncast(n graph.Node) graph.Node {
	for s.absorbs(n, graph.Bitcast) && s.g.Type(s.g.Left(n)).IsVector() && s.isCopy(n) {
		n = s.g.Left(n)
	}
	return n
}

// complemented gives the x for which the vector n is ^x, or None.
func (s *Selector) complemented(n graph.Node) graph.Node {
	if n = s.uncast(n); s.g.Op(n) == graph.Xor && s.g.Is(s.g.Right(n), -1) && s.inThisLoop(n) {
		return s.g.Left(n)
	}
	return graph.None
}

// compareToMask selects a Cmp or FCmp of vectors, perhaps under another mask.
func (s *Selector) compareToMask(n graph.Node, under ...x86.Arg) mir.Var {
	g := s.g
	c, x, y := g.Cond(n), g.Left(n), g.Right(n)
	t := g.Type(x)
	size, lane := vectorSize(t), byLane(laneBytes(t))
	compare := func(op mir.Op, x, y graph.Node, predicate ...x86.Arg) mir.Var {
		return s.mask(op, size, append(append([]x86.Arg{s.r(x), s.vm(y, size)}, predicate...), under...)...)
	}
	switch {
	case g.Op(n) == graph.FCmp:
		return compare(x86.CMPSS+shapeOf(t), x, y, x86.Imm(floatPredicates[g.Aux(n)]))
	case s.testsSigns(n) && under == nil:
		return s.mask(x86.VPMOVB2M+lane, size, s.r(x))
	case c <= graph.Ne && g.Is(y, 0):
		test := [...]mir.Op{graph.Eq: x86.VPTESTNMB, graph.Ne: x86.VPTESTMB}[c] + lane
		if both := s.uncast(x); s.absorbs(both, graph.And) {
			x, y = s.commuted(g.Left(both), g.Right(both), size)
			return compare(test, x, y)
		}
		v := s.r(x)
		return s.mask(test, size, append([]x86.Arg{v, v}, under...)...)
	case s.isMemory(x, size) && !s.isMemory(y, size):
		c, x, y = c.Swapped(), y, x
	}
	op := x86.VPCMPUB
	if c.IsSigned() {
		op = x86.VPCMPB
	}
	return compare(op+lane, x, y, x86.Imm(maskPredicates[c.Unsigned()]))
}

var maskLogic = [...]mir.Op{graph.And: x86.KAND, graph.Or: x86.KOR, graph.Xor: x86.KXOR}

// combineMasks selects And, Or and Xor.
func (s *Selector) combineMasks(n graph.Node) mir.Var {
	g := s.g
	op, size := g.Op(n), maskSize(g.Type(n))
	for _, pair := range [...][2]graph.Node{{g.Left(n), g.Right(n)}, {g.Right(n), g.Left(n)}} {
		switch x, y := pair[0], pair[1]; {
		case op == graph.And && (s.absorbs(x, graph.Cmp) || s.absorbs(x, graph.FCmp)):
			return s.compareToMask(x, x86.Under(s.reg(y)))
		case op == graph.Xor && g.Is(y, -1):
			return s.mask(x86.KNOT, size, s.r(x))
		case op == graph.And && s.complemented(x) != graph.None:
			return s.mask(x86.KANDN, size, s.r(s.complemented(x)), s.r(y))
		case op == graph.Xor && s.complemented(x) != graph.None:
			return s.mask(x86.KXNOR, size, s.r(s.complemented(x)), s.r(y))
		}
	}
	return s.mask(maskLogic[op], size, s.r(g.Left(n)), s.r(g.Right(n)))
}

// comesFromMasks reports whether the low bits of the integer n are mask registers' alone, or logic on them.
func (s *Selector) comesFromMasks(n graph.Node, bits int64, depth int) bool {
	g := s.g
	switch op := g.Op(n); {
	case depth > maxSumDepth:
	case op == graph.Bitcast:
		return s.isInMask(g.Type(g.Left(n)))
	case op == graph.Trunc, op == graph.Zext:
		return g.Type(g.Left(n)).Bits() >= bits && s.comesFromMasks(g.Left(n), bits, depth)
	case (op == graph.And || op == graph.Or || op == graph.Xor) && s.inThisLoop(n):
		isNot := op == graph.Xor && g.Is(g.Right(n), -1)
		return s.comesFromMasks(g.Left(n), bits, depth+1) && (isNot || s.comesFromMasks(g.Right(n), bits, depth+1))
	}
	return false
}

// toMask is a mask register with the low bits of the integer n, as many as t has.
func (s *Selector) toMask(n graph.Node, t graph.Type) mir.Var {
	g, size := s.g, maskSize(t)
	switch op := g.Op(n); {
	case !s.comesFromMasks(n, t.Bits(), 0):
		return s.mask(x86.KMOV, size, s.rm(n, size))
	case op == graph.Bitcast:
		return s.reg(g.Left(n))
	case op == graph.Trunc, op == graph.Zext:
		return s.toMask(g.Left(n), t)
	case g.Op(g.Right(n)) == graph.Const:
		return s.mask(x86.KNOT, size, x86.R(s.toMask(g.Left(n), t)))
	default:
		return s.mask(maskLogic[op], size, x86.R(s.toMask(g.Left(n), t)), x86.R(s.toMask(g.Right(n), t)))
	}
}

// testMaskBits sets the flags from the integer n, if that is made of masks and wanted for nothing else.
// They then say if it is zero, and carry if it is all ones.
func (s *Selector) testMaskBits(n graph.Node) bool {
	g, t := s.g, s.g.Type(n)
	if !s.has(cpu.AVX512) || !x86.IsMachineInt(t) || g.UseCount(n) > 1 || !s.comesFromMasks(n, t.Bits(), 0) {
		return false
	}
	if g.Op(n) == graph.Bitcast && s.movesSigns(g.Left(n)) {
		return false
	}
	var x, y mir.Var
	if g.Op(n) == graph.Or {
		x, y = s.toMask(g.Left(n), t), s.toMask(g.Right(n), t)
	} else {
		x = s.toMask(n, t)
		y = x
	}
	s.emit(x86.KORTEST, maskSize(t), x86.R(x), x86.R(y))
	return true
}

// chooseUnderMask selects a Select, as a mask on the instruction that computes its first choice if that can be.
func (s *Selector) chooseUnderMask(n graph.Node) mir.Var {
	g := s.g
	cond, then, otherwise := g.In(n, graph.InCondition), g.In(n, graph.InIfTrue), g.In(n, graph.InIfFalse)
	if not := s.complemented(cond); not != graph.None {
		cond, then, otherwise = not, otherwise, then
	}
	size, bytes, mask := vectorSize(g.Type(n)), laneBytes(g.Type(n)), s.reg(cond)
	var old mir.Var
	if !g.Is(otherwise, 0) {
		old = s.reg(otherwise)
	}
	var chosen x86.Arg
	if inner := s.uncast(then); s.isComputedHere(inner) {
		v, isMasked := s.computeUnder(inner, bytes, mask, old, otherwise)
		if isMasked {
			return v
		}
		chosen = x86.R(v)
	} else {
		chosen = s.vm(then, size)
	}
	if old == 0 {
		return s.vec(x86.VMOVDQU8+byLane(bytes), size, chosen, x86.Zeroing(mask))
	}
	return s.vec(x86.VPBLENDMB+byLane(bytes), size, x86.R(old), chosen, x86.Under(mask))
}

// isComputedHere reports whether n is arithmetic on vectors that its only user may select.
func (s *Selector) isComputedHere(n graph.Node) bool {
	op := s.g.Op(n)
	isArithmetic := op >= graph.AddPtr && op != graph.Select && op != graph.Freeze && op != graph.Bitcast
	return isArithmetic && s.absorbs(n, op) && s.schedule.BlockOf(n) == s.block
}

// computeUnder selects n, and reports whether its last instruction has taken the mask, for lanes of so many bytes.
// The variable old holds the node kept, or is zero if that is.
func (s *Selector) computeUnder(n graph.Node, bytes int, mask, old mir.Var, kept graph.Node) (mir.Var, bool) {
	start, isIntrinsic := len(s.code), s.g.Op(n) == ir.Intrinsic
	var v mir.Var
	switch {
	case isIntrinsic:
		v = s.intrinsic(n, kept)
	case s.g.Op(n) == ir.FusedMulAdd:
		v = s.fused(n, kept)
	default:
		v = s.vector(n)
	}
	if len(s.code) == start {
		return v, false
	}
	last := &s.code[len(s.code)-1]
	op := x86.MaskedOp(last.Op, bytes)
	if isIntrinsic {
		if op = last.Op; !s.callOf(n).Intrinsic().Lanewise || laneBytes(s.g.Type(n)) != bytes {
			return v, false
		}
	}
	return v, op != 0 && s.f.OperandsOf(last)[0].Var == v && s.builder.AddMask(last, op, mask, old)
}

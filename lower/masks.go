package lower

import (
	"pablo/graph"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// Before AVX-512, a comparison of vectors sets all bits of the lanes where it holds. With it, one that is
// wanted in that form still does, unless it is of 64 bytes.

// oddDwords is the PSHUFD that copies the upper half of each quadword to its lower half.
const oddDwords = 0b11110101

// maskPredicates are VPCMP's immediates, by unsigned Cond.
var maskPredicates = [...]int64{graph.Eq: 0, graph.Ne: 4, graph.Ult: 1, graph.Uge: 5, graph.Ule: 2, graph.Ugt: 6}

// compareLanes sets all bits of the lanes for which a Cmp or FCmp holds.
func (s *Selector) compareLanes(n graph.Node) mir.Var {
	if s.g.Op(n) == graph.FCmp {
		return s.floatMask(n)
	}
	v, negated := s.laneMask(n)
	if negated {
		return s.lanesOf(s.g.Left(n)).not(v)
	}
	return v
}

// widenMask selects the Sext of a vector of I1.
func (s *Selector) widenMask(n graph.Node) mir.Var {
	g := s.g
	t, mask := g.Type(n), g.Left(n)
	isComparison := g.Op(mask) == graph.Cmp || g.Op(mask) == graph.FCmp
	switch {
	case !s.has(cpu.AVX512):
		return s.reg(mask)
	case isComparison && t.Bytes() < zmmBytes && g.Type(g.Left(mask)).Bits() == t.Bits():
		return s.compareLanes(mask)
	}
	return s.vec(x86.VPMOVM2B+byLane(laneBytes(t)), vectorSize(t), s.r(mask))
}

// laneMask computes the integer comparison n, or its negation if that is cheaper.
func (s *Selector) laneMask(n graph.Node) (_ mir.Var, negated bool) {
	g := s.g
	c, x, y := g.Cond(n), g.Left(n), g.Right(n)
	l, bytes := s.lanesOf(x), laneBytes(g.Type(x))
	if s.testsSigns(n) && s.isAllSigns(x, 0) {
		return s.reg(x), false
	}
	if c <= graph.Ne && (bytes < 8 || s.has(cpu.SSE41)) {
		x, y = s.commuted(x, y, l.size)
		return s.vec(x86.PCMPEQB+byLane(bytes), l.size, s.r(x), s.vm(y, l.size)), c == graph.Ne
	}
	a, b := s.reg(x), s.reg(y)
	if c <= graph.Ne {
		return l.equal(bytes, a, b), c == graph.Ne
	}
	// From here on, c is a > b or its negation a <= b.
	if u := c.Unsigned(); u == graph.Ult || u == graph.Uge {
		c, a, b = c.Swapped(), b, a
	}
	if least := x86.PMINUB + byLane(bytes); !c.IsSigned() && x86.Supports(s.features, least, l.size) {
		return l.equal(bytes, l.op(least, b, a), a), c == graph.Ugt
	}
	return l.greater(bytes, c.IsSigned(), a, b), c.Unsigned() == graph.Ule
}

func (s *Selector) testsSigns(cmp graph.Node) bool {
	return s.g.Op(cmp) == graph.Cmp && s.g.Cond(cmp) == graph.Slt && s.g.Is(s.g.Right(cmp), 0)
}

// isAllSigns reports whether each lane of n is 0 or -1.
func (s *Selector) isAllSigns(n graph.Node, depth int) bool {
	g := s.g
	switch g.Op(n) {
	case graph.Const:
		return g.Is(n, 0) || g.Is(n, -1)
	case graph.Bitcast:
		from := g.Type(g.Left(n))
		return from.IsVector() && laneBytes(from) > laneBytes(g.Type(n)) && s.isAllSigns(g.Left(n), depth)
	case graph.Sext, graph.Trunc:
		return x86.IsLaneMask(g.Type(g.Left(n))) || depth < maxSumDepth && s.isAllSigns(g.Left(n), depth+1)
	case graph.And, graph.Or, graph.Xor:
		return depth < maxSumDepth && s.isAllSigns(g.Left(n), depth+1) && s.isAllSigns(g.Right(n), depth+1)
	}
	return false
}

func (l lanes) equal(bytes int, a, b mir.Var) mir.Var {
	if bytes < 8 || l.s.has(cpu.SSE41) {
		return l.op(x86.PCMPEQB+byLane(bytes), a, b)
	}
	const swapHalves = 0b10110001
	halves := l.op(x86.PCMPEQD, a, b)
	return l.op(x86.PAND, halves, l.imm(x86.PSHUFD, halves, swapHalves))
}

func (l lanes) greater(bytes int, signed bool, a, b mir.Var) mir.Var {
	if !signed {
		sign := int64(1) << (8*bytes - 1)
		a, b = l.with(x86.PXOR, a, sign, bytes), l.with(x86.PXOR, b, sign, bytes)
	}
	if bytes < 8 || l.s.has(cpu.SSE4) {
		return l.op(x86.PCMPGTB+byLane(bytes), a, b)
	}
	// Where the upper halves are equal, the borrow from the lower ones decides.
	borrow := l.op(x86.PAND, l.op(x86.PSUBQ, b, a), l.op(x86.PCMPEQD, a, b))
	return l.imm(x86.PSHUFD, l.op(x86.POR, borrow, l.op(x86.PCMPGTD, a, b)), oddDwords)
}

func (s *Selector) chooseLanes(n graph.Node) mir.Var {
	g := s.g
	cond, then, otherwise := g.In(n, graph.InCondition), g.In(n, graph.InIfTrue), g.In(n, graph.InIfFalse)
	switch {
	case s.has(cpu.AVX512):
		return s.chooseUnderMask(n)
	case !s.absorbs(cond, graph.Cmp):
		return s.blendNodes(s.reg(cond), then, otherwise)
	}
	mask, negated := s.laneMask(cond)
	if negated {
		then, otherwise = otherwise, then
	}
	return s.blendNodes(mask, then, otherwise)
}

func (s *Selector) blendNodes(mask mir.Var, then, otherwise graph.Node) mir.Var {
	l := lanes{s, max(vectorSize(s.g.Type(then)), vectorSize(s.g.Type(otherwise)))}
	switch {
	case s.g.Is(otherwise, 0):
		return l.op(x86.PAND, mask, s.reg(then))
	case s.g.Is(then, 0):
		return l.op(x86.PANDN, mask, s.reg(otherwise))
	}
	return l.blend(mask, s.reg(then), s.reg(otherwise))
}

// blend takes the bytes of then where mask's are all ones, and of otherwise where they are zero.
func (l lanes) blend(mask, then, otherwise mir.Var) mir.Var {
	const firstPicks = 0xca
	switch {
	case l.s.has(cpu.AVX512):
		return l.s.vec(x86.VPTERNLOGQ, l.size, x86.R(mask), x86.R(then), x86.R(otherwise), x86.Imm(firstPicks))
	case l.s.has(cpu.AVX):
		return l.s.vec(x86.PBLENDVB, l.size, x86.R(otherwise), x86.R(then), x86.R(mask))
	}
	return l.op(x86.POR, l.op(x86.PAND, then, mask), l.op(x86.PANDN, mask, otherwise))
}

// movesSigns reports whether one instruction gives the bits of the mask n from a vector, with zeros above them.
func (s *Selector) movesSigns(n graph.Node) bool {
	if op := s.g.Op(n); op != graph.Cmp && op != graph.FCmp || s.has(cpu.AVX512) && !s.testsSigns(n) {
		return false
	}
	t := s.g.Type(s.g.Left(n))
	return t.Bytes() >= xmmBytes && t.Bytes() < zmmBytes && laneBytes(t) != 2
}

// hasCleanBits reports whether laneBits leaves zeros above the lanes of n.
func (s *Selector) hasCleanBits(n graph.Node) bool {
	op := s.g.Op(n)
	fillsRegister := (op == graph.Cmp || op == graph.FCmp) && s.g.Type(s.g.Left(n)).Bytes() >= xmmBytes
	return s.movesSigns(n) || s.has(cpu.AVX512) && (s.g.Type(n).Lanes() >= 8 || fillsRegister)
}

// laneBits is the vector of I1 n with one bit for each lane.
func (s *Selector) laneBits(n graph.Node) mir.Var {
	if s.has(cpu.AVX512) && !s.movesSigns(n) {
		return s.gpr(x86.KMOV, maskSize(s.g.Type(n)), s.r(n))
	}
	t := s.g.Type(s.g.Left(n))
	if s.testsSigns(n) {
		n = s.g.Left(n)
	}
	v, size := s.reg(n), vectorSize(t)
	switch laneBytes(t) {
	case 8:
		return s.gpr(x86.MOVMSKPD, size, x86.R(v))
	case 4:
		return s.gpr(x86.MOVMSKPS, size, x86.R(v))
	case 2:
		v, size = lanes{s, xmmBytes}.op(x86.PACKSSWB, v, s.upperPiece(v, size)), xmmBytes
	}
	return s.gpr(x86.PMOVMSKB, size, x86.R(v))
}

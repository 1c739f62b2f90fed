package lower

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// maskedAccess selects a MaskedLoad, and returns its result, or a MaskedStore.
func (s *Selector) maskedAccess(n graph.Node) mir.Var {
	g := s.g
	value, mask := g.In(n, graph.InValue), g.In(n, ir.InMask)
	l, bytes, m := s.lanesOf(value), laneBytes(g.Type(value)), x86.M(s.addressOf(n))
	reads, op := g.Op(n) == ir.MaskedLoad, x86.VMOVDQU8+byLane(bytes)
	switch {
	case !s.has(cpu.AVX2):
		op = x86.Named("vmaskmov" + [...]string{"ps", "pd"}[bytes/8])
	case !s.has(cpu.AVX512):
		op = [...]mir.Op{x86.VPMASKMOVD, x86.VPMASKMOVQ}[bytes/8]
	case ir.ModeOf(g, n) == ir.Packed && reads:
		op = x86.Named("vpexpand" + laneLetter(bytes))
	case ir.ModeOf(g, n) == ir.Packed:
		op = x86.Named("vpcompress" + laneLetter(bytes))
	}
	switch hasMasks := s.has(cpu.AVX512); {
	case hasMasks && reads:
		return s.vec(op, l.size, m, s.merging(s.reg(mask), value))
	case hasMasks:
		s.emit(op, l.size, m, s.r(value), x86.Under(s.reg(mask)))
	case !reads:
		s.emit(op, l.size, m, s.r(s.signsOf(mask)), s.r(value))
	case g.Is(value, 0):
		return s.vec(op, l.size, s.r(s.signsOf(mask)), m)
	default:
		signs := s.r(s.signsOf(mask))
		loaded, blend := x86.R(s.vec(op, l.size, signs, m)), [...]mir.Op{x86.BLENDVPS, x86.BLENDVPD}[bytes/8]
		return s.vec(blend, l.size, s.r(value), loaded, signs)
	}
	return 0
}

func laneLetter(bytes int) string { return "bwdq"[byLane(bytes):][:1] }

// signsOf is a vector whose lanes have the signs of those of n.
func (s *Selector) signsOf(n graph.Node) graph.Node {
	if g := s.g; g.Op(n) == graph.Sext && s.testsSigns(g.Left(n)) {
		return g.Left(g.Left(n))
	}
	return n
}

// indexedAccess does the same for a Gather or a Scatter.
func (s *Selector) indexedAccess(n graph.Node) mir.Var {
	g := s.g
	value, mask, indices := g.In(n, graph.InValue), g.In(n, ir.InMask), g.In(n, ir.InIndices)
	size := max(vectorSize(g.Type(value)), vectorSize(g.Type(indices)))
	letters := laneLetter(laneBytes(g.Type(indices))) + laneLetter(laneBytes(g.Type(value)))
	a := x86.Address{Index: s.reg(indices), Scale: uint8(ir.ModeOf(g, n))}
	if base := g.In(n, graph.InAddress); !g.Is(base, 0) {
		a.Base = s.reg(base)
	}
	if g.Op(n) == ir.Scatter {
		s.mask(x86.Named("vpscatter"+letters), size, x86.M(a), s.r(value), x86.Under(s.fresh(mask)))
		return 0
	}
	op, result, old := x86.Named("vpgather"+letters), s.newVar(g.Type(value)), x86.R(s.unshared(value))
	if s.has(cpu.AVX512) {
		s.define(result, op, size, x86.R(s.newMask()), old, x86.M(a), x86.Under(s.fresh(mask)))
	} else {
		s.define(result, op, size, x86.R(s.newVar(g.Type(mask))), old, x86.M(a), x86.R(s.unshared(s.signsOf(mask))))
	}
	return result
}

// unshared is the vector n in a variable that nothing else has. A gather faults if two of its registers are one.
func (s *Selector) unshared(n graph.Node) mir.Var {
	if s.isConstant(s.nodes[n].root) {
		return s.fresh(n)
	}
	return s.vec(x86.MOVAPS, vectorSize(s.g.Type(n)), s.r(n))
}

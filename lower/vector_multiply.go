package lower

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

func (s *Selector) multiplyLanes(n graph.Node) mir.Var {
	bytes := laneBytes(s.g.Type(n))
	k, constant := target.SplatConstant(s.g, s.g.Right(n))
	switch isPower := func(k int64) bool { return constant && k > 1 && k&(k-1) == 0 }; {
	case bytes == 2:
		return s.packed(x86.PMULLW, n)
	case bytes > 2 && (isPower(k-1) || isPower(k+1)):
		l, x, op, power := s.lanesOf(n), s.reg(s.g.Left(n)), x86.PADDB, k-1
		if !isPower(power) {
			op, power = x86.PSUBB, k+1
		}
		return l.op(op+byLane(bytes), l.shift(graph.Shl, bytes, x, int64(bits.TrailingZeros64(uint64(power)))), x)
	case bytes == 4 && s.isShort(s.g.Left(n)) && s.isShort(s.g.Right(n)):
		// With one upper half zero, the sum of two products is just that of the lower halves.
		l := s.lanesOf(n)
		return l.op(x86.PMADDWD, l.with(x86.PAND, s.reg(s.g.Left(n)), 0xffff, 4), s.reg(s.g.Right(n)))
	case bytes == 4 && s.has(cpu.SSE41):
		return s.packed(x86.PMULLD, n)
	case bytes == 8 && s.areHalves(n, graph.Zext):
		return s.multiplyHalves(x86.PMULUDQ, n, graph.Zext)
	case bytes == 8 && s.areHalves(n, graph.Sext) && s.has(cpu.SSE41):
		return s.multiplyHalves(x86.PMULDQ, n, graph.Sext)
	case bytes == 8 && s.has(cpu.AVX512):
		return s.packed(x86.VPMULLQ, n)
	}
	l, a, b := s.lanesOf(n), s.reg(s.g.Left(n)), s.reg(s.g.Right(n))
	if bytes == 1 {
		even := l.with(x86.PAND, l.op(x86.PMULLW, a, b), 0x00ff, 2)
		return l.op(x86.POR, even, l.op(x86.PMULLW, l.imm(x86.PSRLW, a, 8), l.with(x86.PAND, b, 0xff00, 2)))
	}
	low := l.op(x86.PMULUDQ, a, b)
	upperA, upperB := l.imm(x86.PSRLQ, a, 32), l.imm(x86.PSRLQ, b, 32)
	if bytes == 4 {
		const evenLanes = 0b1000
		odd := l.op(x86.PMULUDQ, upperA, upperB)
		return l.op(x86.PUNPCKLDQ, l.imm(x86.PSHUFD, low, evenLanes), l.imm(x86.PSHUFD, odd, evenLanes))
	}
	cross := l.op(x86.PADDQ, l.op(x86.PMULUDQ, upperA, b), l.op(x86.PMULUDQ, upperB, a))
	return l.op(x86.PADDQ, low, l.imm(x86.PSLLQ, cross, 32))
}

// lowHalves is a vector whose quadwords have the low halves of n's, if those are plainly extended so. Else it is None.
func (s *Selector) lowHalves(n graph.Node, extend graph.Op) graph.Node {
	g, op := s.g, s.g.Op(n)
	by := func(n graph.Node, op graph.Op, want int64) bool {
		if g.Op(n) != op {
			return false
		}
		k, constant := target.SplatConstant(g, g.Right(n))
		return constant && k == want
	}
	isSigned := extend == graph.Sext
	isLong := func(k int64) bool { return isSigned && !fitsInt32(k) || !isSigned && k>>32 != 0 }
	switch {
	case op == extend, op == graph.Const && !slices.ContainsFunc(ir.Lanes(g, n), isLong):
		return n
	case !isSigned && by(n, graph.And, 1<<32-1):
		return g.Left(n)
	case isSigned && by(n, graph.AShr, 32) && by(g.Left(n), graph.Shl, 32):
		return g.Left(g.Left(n))
	case !isSigned && by(n, graph.LShr, 32), isSigned && by(n, graph.AShr, 32):
		return n
	}
	return graph.None
}

func (s *Selector) areHalves(product graph.Node, extend graph.Op) bool {
	x, y := s.g.Left(product), s.g.Right(product)
	return s.lowHalves(x, extend) != graph.None && s.lowHalves(y, extend) != graph.None
}

func (s *Selector) multiplyHalves(op mir.Op, n graph.Node, extend graph.Op) mir.Var {
	x, y := s.lowHalves(s.g.Left(n), extend), s.lowHalves(s.g.Right(n), extend)
	return s.lanesOf(n).op(op, s.reg(x), s.reg(y))
}

// isShort reports whether each lane of n is plainly a signed number of 16 bits.
func (s *Selector) isShort(n graph.Node) bool {
	g := s.g
	if op := g.Op(n); op == graph.Sext || op == graph.Zext {
		from := laneBytes(g.Type(g.Left(n)))
		return from == 1 || from == 2 && op == graph.Sext
	}
	k, constant := target.SplatConstant(g, n)
	return constant && k == int64(int16(k))
}

func (s *Selector) highLanes(n graph.Node) mir.Var {
	isSigned := s.g.Op(n) == graph.SMulHigh
	short, long := x86.PMULHUW, x86.PMULUDQ
	if isSigned {
		short, long = x86.PMULHW, x86.PMULDQ
	}
	if laneBytes(s.g.Type(n)) == 2 {
		return s.packed(short, n)
	}
	l, a, b := s.lanesOf(n), s.reg(s.g.Left(n)), s.reg(s.g.Right(n))
	oddOfB := b
	if target.SpreadOf(s.g, s.g.Right(n)) == target.Varying {
		oddOfB = l.imm(x86.PSRLQ, b, 32)
	}
	even, odd := l.imm(x86.PSRLQ, l.op(long, a, b), 32), l.op(long, l.imm(x86.PSRLQ, a, 32), oddOfB)
	const oddWords, oddDoublewords = 0b11001100, 0b10101010
	switch {
	case s.has(cpu.AVX2) && l.size < zmmBytes:
		return l.both(x86.VPBLENDD, even, odd, oddDoublewords)
	case s.has(cpu.SSE41) && l.size < zmmBytes:
		return l.both(x86.PBLENDW, even, odd, oddWords)
	}
	return l.op(x86.POR, even, l.with(x86.PAND, odd, -1<<32, 8))
}

package lower

import (
	"math"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// floatShape is how far from an SS operation the scalar one for so many bytes is.
func floatShape(bytes int64) mir.Op {
	if bytes <= 4 {
		return 0
	}
	return 1
}

// shapeOf is how far from an SS operation the one for t is.
func shapeOf(t graph.Type) mir.Op {
	if t.IsVector() {
		return 2 + floatShape(t.Elem().Bytes())
	}
	return floatShape(t.Bytes())
}

// readSize is how many bytes arithmetic on t reads from memory.
func readSize(t graph.Type) int {
	if t.IsVector() {
		return vectorSize(t)
	}
	return int(t.Bytes())
}

var floatArithmetic = [...]mir.Op{
	graph.FAdd: x86.ADDSS, graph.FSub: x86.SUBSS, graph.FMul: x86.MULSS, graph.FDiv: x86.DIVSS,
}

// float selects a node whose result is a float, or arithmetic on a vector of them.
func (s *Selector) float(n graph.Node) mir.Var {
	g := s.g
	op, t, x := g.Op(n), g.Type(n), g.Left(n)
	size := vectorSize(t)
	switch {
	case op == graph.Select:
		return s.chooseFloat(n)
	case op == ir.Intrinsic:
		return s.intrinsic(n, graph.None)
	case op == ir.FusedMulAdd:
		return s.fused(n, graph.None)
	case op == ir.RoundFloat:
		return s.roundFloat(n)
	case op == graph.FNeg:
		return s.vec(x86.XORPS, size, s.r(x), s.signBits(t, 0))
	case op == graph.FAbs:
		return s.vec(x86.ANDPS, size, s.r(x), s.signBits(t, 0xff))
	case op == ir.F80FromWords:
		return s.vec(x86.PINSRW, 0, x86.R(s.inLowLane(x)), s.r(g.Right(n)), x86.Imm(f80Exponent/2))
	case t == graph.F80:
		s.compute(n, 0)
		return s.pop(t)
	}
	switch op {
	case graph.FAdd, graph.FSub, graph.FMul, graph.FDiv:
		y := g.Right(n)
		if op.Commutes() {
			x, y = s.commuted(x, y, readSize(t))
		}
		return s.vec(floatArithmetic[op]+shapeOf(t), size, s.r(x), s.vm(y, readSize(t)))
	case graph.FSqrt:
		return s.vec(x86.SQRTSS+shapeOf(t), size, s.r(x))
	case graph.FConvert:
		if g.Type(x) == graph.F80 {
			s.push(x, 0)
			return s.pop(t)
		}
		return s.vec(x86.CVTSS2SD+shapeOf(g.Type(x)), 0, s.r(x))
	case graph.SIntToFloat:
		from := opSize(g.Type(x))
		return s.vec(x86.CVTSI2SS+shapeOf(t), from, x86.R(s.sext(x, from)))
	case graph.UIntToFloat:
		return s.unsignedToFloat(t, x)
	}
	panic(s.unsupported(n))
}

// signBits is a constant with the sign of each lane of t set, and then each byte xored with flip.
func (s *Selector) signBits(t graph.Type, flip byte) x86.Arg {
	var buffer [64]byte
	data, lane := buffer[:vectorSize(t)], int(t.Elem().Bytes())
	for i := range data {
		data[i] = flip
		if i%lane == lane-1 {
			data[i] ^= 0x80
		}
	}
	return s.table(data)
}

func (s *Selector) unsignedToFloat(t graph.Type, x graph.Node) mir.Var {
	shape, v := shapeOf(t), x86.R(s.zext(x))
	switch {
	case min(s.width(x), s.bits(x)) < 64:
		return s.vec(x86.CVTSI2SS+shape, 8, v)
	case s.has(cpu.AVX512):
		return s.vec(x86.VCVTUSI2SS+shape, 8, v)
	}
	// A value with its top bit set is halved, converted and doubled. The bit that is shifted
	// out sticks to the lowest, so that it is rounded only once.
	half := s.gpr(x86.OR, 8, x86.R(s.gpr(x86.SHR, 8, v, x86.Imm(1))), x86.R(s.gpr(x86.AND, 4, v, x86.Imm(1))))
	large := x86.R(s.vec(x86.MOVD, 8, x86.R(s.gpr(x86.SAR, 8, v, x86.Imm(63)))))
	s.emit(x86.TEST, 8, v, v)
	small := s.gpr(x86.CMOV, 8, x86.R(half), v, x86.If(x86.NoSign))
	result := x86.R(s.vec(x86.CVTSI2SS+shape, 8, x86.R(small)))
	return s.vec(x86.ADDSS+shape, 0, result, x86.R(s.vec(x86.ANDPS, xmmBytes, large, result)))
}

func (s *Selector) floatToInt(n graph.Node) mir.Var {
	g := s.g
	x, size := g.Left(n), opSize(g.Type(n))
	from, unsigned := g.Type(x), g.Op(n) == graph.FloatToUInt
	if unsigned && g.Type(n) == graph.I32 {
		size = 8
	}
	full := unsigned && g.Type(n) == graph.I64
	var low, high mir.Var
	switch {
	case from == graph.F80:
		s.push(x, 0)
		if low = s.popInteger(); full {
			s.push(x, 0)
			s.emit(x86.FLD, 4, s.repeated(int64(math.Float32bits(1<<63)), 4, 4))
			s.emit(x86.FSUBP, 0)
			high = s.popInteger()
		}
	case !full:
		return s.gpr(x86.CVTTSS2SI+shapeOf(from), size, s.vm(x, readSize(from)))
	case s.has(cpu.AVX512):
		return s.gpr(x86.VCVTTSS2USI+shapeOf(from), 8, s.vm(x, readSize(from)))
	default:
		v, limit := s.r(x), s.repeated(eval.FloatPattern(from, 1<<63), readSize(from), readSize(from))
		low = s.gpr(x86.CVTTSS2SI+shapeOf(from), 8, v)
		high = s.gpr(x86.CVTTSS2SI+shapeOf(from), 8, x86.R(s.vec(x86.SUBSS+shapeOf(from), 0, v, limit)))
	}
	if !full {
		return low
	}
	// From 2^63 on, the signed conversion gives just the top bit, and high has the rest.
	overflowed := s.gpr(x86.SAR, 8, x86.R(low), x86.Imm(63))
	return s.gpr(x86.OR, 8, x86.R(low), x86.R(s.gpr(x86.AND, 8, x86.R(high), x86.R(overflowed))))
}

// chooseFloat selects between floats or vectors without a branch.
func (s *Selector) chooseFloat(n graph.Node) mir.Var {
	g := s.g
	t, cond, then, otherwise := g.Type(n), g.In(n, graph.InCondition), g.In(n, graph.InIfTrue), g.In(n, graph.InIfFalse)
	comparesSame := g.Op(cond) == graph.FCmp && g.Type(g.Left(cond)) == t
	compared := comparesSame && t != graph.F80 && g.Type(cond).Lanes() == t.Lanes()
	if compared {
		if op, x, y := s.floatExtreme(cond, then, otherwise); op != 0 {
			return s.vec(op+shapeOf(t), vectorSize(t), s.r(x), s.vm(y, readSize(t)))
		}
	}
	var mask mir.Var
	switch {
	case g.Type(cond).IsVector():
		return s.chooseLanes(n)
	case compared:
		mask = s.floatMask(cond)
	case s.has(cpu.AVX512) && (t == graph.F32 || t == graph.F64) && g.Op(cond) == graph.Trunc:
		v := s.r(then)
		return s.vec(x86.MOVSS+shapeOf(t), 0, v, v, s.merging(s.toMask(cond, graph.I1), otherwise))
	default:
		mask = s.vec(x86.MOVD, 8, x86.R(s.sext(cond, 8)))
		if t.Bytes() > 8 {
			mask = s.broadcast(mask, 8, vectorSize(t))
		}
	}
	return s.blendNodes(mask, then, otherwise)
}

// floatExtreme recognizes x < y ? x : y and x > y ? x : y, which are exactly MINSS and MAXSS.
func (s *Selector) floatExtreme(cond, then, otherwise graph.Node) (op mir.Op, x, y graph.Node) {
	c, x, y := graph.FloatCond(s.g.Aux(cond)), s.g.Left(cond), s.g.Right(cond)
	if c&graph.FloatUnordered != 0 {
		c, then, otherwise = eval.NegatedFloat(c), otherwise, then
	}
	if x != then {
		c, x, y = eval.SwappedFloat(c), y, x
	}
	switch {
	case x != then || y != otherwise:
	case c == graph.FloatLess:
		op = x86.MINSS
	case c == graph.FloatGreater:
		op = x86.MAXSS
	}
	return op, x, y
}

// floatPredicates are CMPSS's immediates, by FloatCond. Those from 8 on need AVX.
var floatPredicates = [16]int64{11, 0, 14, 13, 1, 2, 12, 7, 3, 8, 6, 5, 9, 10, 4, 15}

// floatMask sets all bits of each lane for which the FCmp n holds.
func (s *Selector) floatMask(n graph.Node) mir.Var {
	g := s.g
	c, x, y := graph.FloatCond(g.Aux(n)), g.Left(n), g.Right(n)
	t := g.Type(x)
	op, size := x86.CMPSS+shapeOf(t), vectorSize(t)
	inSSE := func(c graph.FloatCond) bool { return floatPredicates[c] < 8 }
	if !inSSE(c) && inSSE(eval.SwappedFloat(c)) {
		c, x, y = eval.SwappedFloat(c), y, x
	}
	if inSSE(c) || s.has(cpu.AVX) {
		return s.vec(op, size, s.r(x), s.vm(y, readSize(t)), x86.Imm(floatPredicates[c]))
	}
	a, b := s.r(x), s.r(y)
	holds := func(c graph.FloatCond) x86.Arg { return x86.R(s.vec(op, size, a, b, x86.Imm(floatPredicates[c]))) }
	switch c {
	case graph.FloatLess | graph.FloatGreater:
		unequal, ordered := eval.NegatedFloat(graph.FloatEqual), eval.NegatedFloat(graph.FloatUnordered)
		return s.vec(x86.ANDPS, size, holds(unequal), holds(ordered))
	case graph.FloatEqual | graph.FloatUnordered:
		return s.vec(x86.ORPS, size, holds(graph.FloatEqual), holds(graph.FloatUnordered))
	case 0:
		return s.vec(x86.VZERO, size)
	}
	return s.vec(x86.VONES, size)
}

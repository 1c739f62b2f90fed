package lower

import (
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

const (
	ymmBytes = 32
	zmmBytes = 64
)

func laneBytes(t graph.Type) int { return int(t.Elem().Bytes()) }

// byLane is how far from the operation on bytes the one on lanes of so many bytes is.
func byLane(bytes int) mir.Op { return mir.Op(bits.TrailingZeros(uint(bytes))) }

// vector selects a node whose result is a vector.
func (s *Selector) vector(n graph.Node) mir.Var {
	g := s.g
	op, t := g.Op(n), g.Type(n)
	if s.isInMask(t) && op != ir.Intrinsic {
		if op == graph.Cmp || op == graph.FCmp {
			return s.compareToMask(n)
		}
		return s.combineMasks(n)
	}
	switch op {
	case graph.And:
		return s.andLanes(n)
	case graph.Or:
		return s.packed(x86.POR, n)
	case graph.Xor:
		return s.packed(x86.PXOR, n)
	case graph.Add, graph.AddPtr:
		return s.packed(x86.PADDB+byLane(laneBytes(t)), n)
	case graph.Sub:
		return s.packed(x86.PSUBB+byLane(laneBytes(t)), n)
	case graph.Mul:
		return s.multiplyLanes(n)
	case graph.UMulHigh, graph.SMulHigh:
		return s.highLanes(n)
	case graph.Shl, graph.LShr, graph.AShr:
		return s.shiftLanes(n)
	case graph.FunnelL, graph.FunnelR:
		return s.funnelLanes(n)
	case ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat, ir.Average:
		return s.packed(s.laneInstruction(n), n)
	case graph.UMin, graph.UMax, graph.SMin, graph.SMax:
		return s.extremeLanes(n)
	case graph.Cmp, graph.FCmp:
		return s.compareLanes(n)
	case graph.Zext, graph.Sext:
		return s.widenLanes(n)
	case graph.Trunc:
		return s.narrowLanes(n)
	case graph.FConvert, graph.SIntToFloat, graph.UIntToFloat, graph.FloatToSInt, graph.FloatToUInt,
		graph.Popcount, graph.LeadingZeros, ir.Abs:
		return s.unaryLanes(n)
	case ir.SumDistances:
		return s.packed(x86.PSADBW, n)
	case ir.SumProducts:
		return s.packed(x86.PMADDWD, n)
	case ir.MaskedLoad:
		return s.maskedAccess(n)
	case ir.Gather:
		return s.indexedAccess(n)
	case graph.Splat:
		return s.splat(n)
	case graph.Insert:
		return s.insert(n)
	case graph.Shuffle:
		return s.shuffle(n)
	case graph.Select, graph.FAdd, graph.FSub, graph.FMul, graph.FDiv, graph.FNeg, graph.FAbs, graph.FSqrt,
		ir.FusedMulAdd, ir.RoundFloat, ir.Intrinsic:
		return s.float(n)
	}
	return s.streamOp(n)
}

func (s *Selector) laneInstruction(n graph.Node) mir.Op {
	to, from := s.g.Type(n).Elem(), s.g.Type(s.g.Left(n)).Elem()
	return x86.Machine{Features: s.features}.LaneInstruction(s.g.Op(n), to, from)
}

func (s *Selector) andLanes(n graph.Node) mir.Var {
	size, x, y := vectorSize(s.g.Type(n)), s.g.Left(n), s.g.Right(n)
	if s.complemented(x) == graph.None {
		x, y = y, x
	}
	if not := s.complemented(x); not != graph.None {
		return s.vec(x86.PANDN, size, s.r(not), s.vm(y, size))
	}
	return s.packed(x86.PAND, n)
}

// packed selects a binary node that is one instruction.
func (s *Selector) packed(op mir.Op, n graph.Node) mir.Var {
	size, x, y := vectorSize(s.g.Type(n)), s.g.Left(n), s.g.Right(n)
	if x86.Commutes(op) {
		x, y = s.commuted(x, y, size)
	}
	return s.vec(op, size, s.r(x), s.vm(y, size))
}

// lanes emits instructions on whole vectors of one size.
type lanes struct {
	s    *Selector
	size int
}

func (s *Selector) lanesOf(n graph.Node) lanes { return lanes{s, vectorSize(s.g.Type(n))} }

func (l lanes) op(op mir.Op, a, b mir.Var) mir.Var { return l.s.vec(op, l.size, x86.R(a), x86.R(b)) }

func (l lanes) imm(op mir.Op, a mir.Var, k int64) mir.Var {
	return l.s.vec(op, l.size, x86.R(a), x86.Imm(k))
}

// with applies op to a and the constant k in every lane of so many bytes.
func (l lanes) with(op mir.Op, a mir.Var, k int64, bytes int) mir.Var {
	return l.s.vec(op, l.size, x86.R(a), l.s.repeated(k, bytes, l.size))
}

func (l lanes) zero() mir.Var { return l.s.vec(x86.VZERO, l.size) }

func (l lanes) not(a mir.Var) mir.Var { return l.op(x86.PXOR, a, l.s.vec(x86.VONES, l.size)) }

// Shifts of 16-bit lanes by one count, and by one for each lane. Those of wider lanes follow them.
var (
	uniformShifts = [...]mir.Op{graph.Shl: x86.PSLLW, graph.LShr: x86.PSRLW, graph.AShr: x86.PSRAW}
	varyingShifts = [...]mir.Op{graph.Shl: x86.VPSLLVW, graph.LShr: x86.VPSRLVW, graph.AShr: x86.VPSRAVW}
)

func (s *Selector) shiftLanes(n graph.Node) mir.Var {
	g := s.g
	l, op, bytes := s.lanesOf(n), g.Op(n), laneBytes(g.Type(n))
	x, amount := s.reg(g.Left(n)), g.Right(n)
	if k, ok := target.SplatConstant(g, amount); ok {
		return l.shift(op, bytes, x, k&int64(8*bytes-1))
	}
	if g.Op(amount) == graph.Splat && (bytes == 2 || !s.has(cpu.AVX2)) {
		count := s.vec(x86.MOVD, 4, x86.R(s.zextTo(g.Left(amount), 4)))
		return l.op(uniformShifts[op]+byLane(bytes)-1, x, count)
	}
	return s.vec(varyingShifts[op]+byLane(bytes)-1, l.size, x86.R(x), s.vm(amount, l.size))
}

func (l lanes) shift(op graph.Op, bytes int, x mir.Var, k int64) mir.Var {
	switch {
	case op == graph.Shl && k == 1:
		return l.op(x86.PADDB+byLane(bytes), x, x)
	case op == graph.AShr && (bytes == 1 || bytes == 8 && !l.s.has(cpu.AVX512)):
		// Subtracting the flipped sign bit spreads it upwards.
		sign := int64(1) << (int64(8*bytes-1) - k)
		flipped := l.with(x86.PXOR, l.shift(graph.LShr, bytes, x, k), sign, bytes)
		return l.with(x86.PSUBB+byLane(bytes), flipped, sign, bytes)
	case bytes == 1 && op == graph.Shl:
		return l.with(x86.PAND, l.imm(x86.PSLLW, x, k), 0xff<<k, 1)
	case bytes == 1:
		return l.with(x86.PAND, l.imm(x86.PSRLW, x, k), 0xff>>k, 1)
	}
	return l.imm(uniformShifts[op]+byLane(bytes)-1, x, k)
}

func (s *Selector) funnelLanes(n graph.Node) mir.Var {
	g, t := s.g, s.g.Type(n)
	size, bytes, isLeft := vectorSize(t), laneBytes(t), g.Op(n) == graph.FunnelL
	near, far, amount, direction := g.Left(n), g.Right(n), g.In(n, graph.InAmount), "l"
	k, constant := target.SplatConstant(g, amount)
	if !isLeft {
		near, far, direction = far, near, "r"
	}
	switch rotates := near == far && bytes >= 4; {
	case rotates && constant && !isLeft:
		k = -k
		fallthrough
	case rotates && constant:
		return s.vec(x86.VPROLD+byLane(bytes)-2, size, s.r(near), x86.Imm(k&int64(8*bytes-1)))
	case rotates:
		return s.vec(x86.Named("vpro"+direction+"v"+laneLetter(bytes)), size, s.r(near), s.vm(amount, size))
	case constant:
		op := x86.VPSHRDW
		if isLeft {
			op = x86.VPSHLDW
		}
		return s.vec(op+byLane(bytes)-1, size, s.r(near), s.vm(far, size), x86.Imm(k&int64(8*bytes-1)))
	}
	return s.vec(x86.Named("vpsh"+direction+"dv"+laneLetter(bytes)), size, s.r(near), s.r(far), s.vm(amount, size))
}

var laneExtremes = [...]mir.Op{
	graph.UMin: x86.PMINUB, graph.UMax: x86.PMAXUB, graph.SMin: x86.PMINSB, graph.SMax: x86.PMAXSB,
}

func (s *Selector) extremeLanes(n graph.Node) mir.Var {
	g := s.g
	l, op, bytes := s.lanesOf(n), g.Op(n), laneBytes(g.Type(n))
	if native := laneExtremes[op] + byLane(bytes); x86.Supports(s.features, native, l.size) {
		return s.packed(native, n)
	}
	a, b := s.reg(g.Left(n)), s.reg(g.Right(n))
	greater := l.greater(bytes, op >= graph.SMin, a, b)
	if op == graph.UMin || op == graph.SMin {
		a, b = b, a
	}
	return l.blend(greater, a, b)
}

// widenLanes selects Zext and Sext.
func (s *Selector) widenLanes(n graph.Node) mir.Var {
	g := s.g
	l, x, signed := s.lanesOf(n), g.Left(n), g.Op(n) == graph.Sext
	from, to := laneBytes(g.Type(x)), laneBytes(g.Type(n))
	switch {
	case x86.IsLaneMask(g.Type(x)):
		return s.widenMask(n)
	case s.has(cpu.SSE41):
		op := x86.PMOVZXBW
		if signed {
			op = x86.PMOVSXBW
		}
		return s.vec(op+lanePair(from, to), l.size, s.vm(x, l.size*from/to))
	}
	v := s.reg(x)
	if signed && from < 4 {
		// Copies of a lane fill the longer one, and a shift leaves only the highest.
		short := from
		for ; from < min(to, 4); from *= 2 {
			v = l.op(x86.PUNPCKLBW+byLane(from), v, v)
		}
		v = l.shift(graph.AShr, from, v, int64(8*(from-short)))
	}
	for ; from < to; from *= 2 {
		upper := l.zero()
		if signed {
			upper = l.op(x86.PCMPGTB+byLane(from), upper, v)
		}
		v = l.op(x86.PUNPCKLBW+byLane(from), v, upper)
	}
	return v
}

// lanePair is how far from the BW operation the one between the given lane sizes is.
func lanePair(short, long int) mir.Op {
	return [...]mir.Op{0, 3, 5}[byLane(short)] + byLane(long/short) - 1
}

func (s *Selector) narrowLanes(n graph.Node) mir.Var {
	x := s.g.Left(n)
	from, to, size := laneBytes(s.g.Type(x)), laneBytes(s.g.Type(n)), vectorSize(s.g.Type(x))
	v := s.reg(x)
	if s.has(cpu.AVX512) {
		return s.vec(x86.VPMOVWB+lanePair(to, from), size, x86.R(v))
	}
	l, upper := lanes{s, xmmBytes}, s.upperPiece(v, size)
	for ; from > to; from /= 2 {
		v = l.halve(from, v, upper)
		upper = v
	}
	return v
}

// halve packs the low halves of the lanes of a and then of b.
func (l lanes) halve(bytes int, a, b mir.Var) mir.Var {
	const evenLanes = 0b10001000
	if bytes == 8 {
		return l.s.vec(x86.SHUFPS, l.size, x86.R(a), x86.R(b), x86.Imm(evenLanes))
	}
	// Packing saturates, so the lanes must be in range first.
	pack := x86.PACKUSWB
	fit := func(v mir.Var) mir.Var { return l.with(x86.PAND, v, 0xff, 2) }
	if bytes == 4 {
		pack = x86.PACKSSDW
		fit = func(v mir.Var) mir.Var { return l.imm(x86.PSRAD, l.imm(x86.PSLLD, v, 16), 16) }
	}
	low := fit(a)
	if a == b {
		return l.op(pack, low, low)
	}
	return l.op(pack, low, fit(b))
}

// unaryLanes selects a node of one operand, whose lanes may differ in size from its own.
func (s *Selector) unaryLanes(n graph.Node) mir.Var {
	x := s.g.Left(n)
	from, to := s.g.Type(x), s.g.Type(n)
	size := max(vectorSize(from), vectorSize(to))
	return s.vec(s.laneInstruction(n), size, s.vm(x, size*laneBytes(from)/max(laneBytes(from), laneBytes(to))))
}

package lower

import (
	"strings"

	"pablo/graph"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// piece is a vector whose low 16 bytes are the ith 16 of v.
func (s *Selector) piece(v mir.Var, size, i int) mir.Var {
	if i == 0 {
		return v
	}
	return s.define(s.f.NewVar(x86.Vec, xmmBytes), x86.VEXTRACTI128, size, x86.R(v), x86.Imm(int64(i)))
}

// upperPiece is the second 16 bytes of v, or v itself if it has no more.
func (s *Selector) upperPiece(v mir.Var, size int) mir.Var {
	return s.piece(v, size, min(size/ymmBytes, 1))
}

// inLowLane is a vector with the scalar n in its lowest lane.
func (s *Selector) inLowLane(n graph.Node) mir.Var {
	if t := s.g.Type(n); t.IsInt() {
		return s.vec(x86.MOVD, opSize(t), s.rm(n, opSize(t)))
	}
	return s.reg(n)
}

func (s *Selector) splat(n graph.Node) mir.Var {
	x := s.g.Left(n)
	size, bytes := vectorSize(s.g.Type(n)), laneBytes(s.g.Type(n))
	if k, ok := s.g.Int(x); ok {
		return s.vec(x86.MOVUPS, size, s.repeated(k, bytes, size))
	}
	if s.has(cpu.AVX512) || s.has(cpu.AVX2) && s.isMemory(x, bytes) {
		return s.vec(x86.VPBROADCASTB+byLane(bytes), size, s.rm(x, bytes))
	}
	return s.broadcast(s.inLowLane(x), bytes, size)
}

// broadcast repeats the lowest lane of v.
func (s *Selector) broadcast(v mir.Var, bytes, size int) mir.Var {
	const lowQuadword = 0b01000100
	l := lanes{s, size}
	switch {
	case s.has(cpu.AVX2):
		return s.vec(x86.VPBROADCASTB+byLane(bytes), size, x86.R(v))
	case bytes == 8:
		return l.imm(x86.PSHUFD, v, lowQuadword)
	case bytes == 1:
		v = l.op(x86.PUNPCKLBW, v, v)
		fallthrough
	case bytes == 2:
		v = l.imm(x86.PSHUFLW, v, 0)
	}
	return l.imm(x86.PSHUFD, v, 0)
}

// spilledLane puts the vector x in scratch memory, and returns the address of a lane there.
func (s *Selector) spilledLane(x, lane graph.Node) x86.Address {
	t, a := s.g.Type(x), s.scratch()
	s.emit(x86.MOVUPS, vectorSize(t), x86.M(a), s.r(x))
	a.Index, a.Scale = s.gpr(x86.AND, 4, s.r(lane), x86.Imm(int64(t.Lanes()-1))), uint8(laneBytes(t))
	return a
}

// laneOffset is the byte offset of a constant lane of the vector x.
func (s *Selector) laneOffset(x, lane graph.Node) (int, bool) {
	k, ok := s.g.Int(lane)
	t := s.g.Type(x)
	return int(k) & (t.Lanes() - 1) * laneBytes(t), ok
}

func (s *Selector) extract(n graph.Node) mir.Var {
	t, x, lane := s.g.Type(n), s.g.In(n, graph.InVector), s.g.In(n, graph.InLane)
	offset, constant := s.laneOffset(x, lane)
	if !constant {
		return s.load(t, s.spilledLane(x, lane))
	}
	v := s.piece(s.reg(x), vectorSize(s.g.Type(x)), offset/xmmBytes)
	offset %= xmmBytes
	bytes := laneBytes(t)
	switch {
	case offset == 0:
	case t.IsInt() && (bytes == 2 || s.has(cpu.SSE41)):
		return s.gpr(x86.PEXTRB+byLane(bytes), 0, x86.R(v), x86.Imm(int64(offset/bytes)))
	case bytes == 1:
		word := s.gpr(x86.PEXTRW, 0, x86.R(v), x86.Imm(int64(offset/2)))
		if offset%2 == 0 {
			return word
		}
		return s.gpr(x86.SHR, 4, x86.R(word), x86.Imm(8))
	default:
		v = lanes{s, xmmBytes}.imm(x86.PSHUFD, v, int64(offset/4|0b1100))
	}
	if t.IsInt() {
		return s.gpr(x86.MOVD, opSize(t), x86.R(v))
	}
	return s.resized(v, xmmBytes)
}

// resized is a variable of its own with v's low size bytes.
func (s *Selector) resized(v mir.Var, size int) mir.Var {
	if int(s.f.Vars[v].Bytes) <= size {
		return v
	}
	return s.vec(x86.MOVAPS, size, x86.R(v))
}

func (s *Selector) insert(n graph.Node) mir.Var {
	g := s.g
	x, scalar, lane := g.In(n, graph.InVector), g.In(n, graph.InScalar), g.In(n, graph.InInsertedLane)
	size := vectorSize(g.Type(n))
	offset, constant := s.laneOffset(n, lane)
	if !constant {
		s.storeNode(s.spilledLane(x, lane), scalar)
		return s.vec(x86.MOVUPS, size, x86.M(s.scratch()))
	}
	if v, ok := s.assemble(n); ok {
		return v
	}
	if offset == 0 {
		if v, ok := s.replaceLowest(x, scalar); ok {
			return v
		}
	}
	if offset == 4 && g.Type(n).Bytes() == 8 && g.Type(n).Lanes() == 2 {
		return lanes{s, size}.op(x86.PUNPCKLDQ, s.lowLaneOnly(x), s.inLowLane(scalar))
	}
	whole := s.reg(x)
	v := s.insertInPiece(s.piece(whole, size, offset/xmmBytes), scalar, offset%xmmBytes)
	if size == xmmBytes {
		return v
	}
	return s.vec(x86.VINSERTI128, size, x86.R(whole), x86.R(v), x86.Imm(int64(offset/xmmBytes)))
}

// lowArithmetic names the operations on floats that keep the upper lanes of their first source.
var lowArithmetic = [...]string{
	graph.FAdd: "add#.low", graph.FSub: "sub#", graph.FMul: "mul#.low", graph.FDiv: "div#", graph.FSqrt: "sqrt#.low",
}

// replaceLowest puts scalar in lane 0 of x, if the instruction that makes it or moves it can do that too.
func (s *Selector) replaceLowest(x, scalar graph.Node) (mir.Var, bool) {
	g := s.g
	op, t, size := g.Op(scalar), g.Type(scalar), vectorSize(g.Type(x))
	switch {
	case g.Is(x, 0) && t.Bytes() >= 4 && (t.IsInt() || s.isMemory(scalar, laneBytes(t))):
		return s.define(s.newVar(g.Type(x)), x86.MOVD, laneBytes(t), s.rm(scalar, laneBytes(t))), true
	case size > xmmBytes || int(op) >= len(lowArithmetic) || lowArithmetic[op] == "" || !s.absorbs(scalar, op):
		return 0, false
	}
	isLowest := func(n graph.Node) bool { return g.Op(n) == graph.Extract && g.Left(n) == x && g.Is(g.Right(n), 0) }
	in := g.Operands(scalar)
	first, second := in[0], in[len(in)-1]
	if op.Commutes() && !isLowest(first) {
		first, second = second, first
	}
	if !isLowest(first) && op != graph.FSqrt {
		return 0, false
	}
	name := strings.Replace(lowArithmetic[op], "#", [...]string{"ss", "sd"}[shapeOf(t)], 1)
	return s.vec(x86.Named(name), 0, s.r(x), s.vm(second, laneBytes(t))), true
}

// assemble builds a vector whose every lane the Inserts that end in n replace, as a tree.
func (s *Selector) assemble(n graph.Node) (mir.Var, bool) {
	g := s.g
	t := g.Type(n)
	bytes, count := laneBytes(t), t.Lanes()
	var scalars [zmmBytes]graph.Node
	for i, link := 0, n; i < count; i, link = i+1, g.In(link, graph.InVector) {
		if g.Op(link) != graph.Insert || i > 0 && g.UseCount(link) > 1 && count > 2 {
			return 0, false
		}
		offset, constant := s.laneOffset(link, g.In(link, graph.InInsertedLane))
		if !constant || scalars[offset/bytes] != graph.None {
			return 0, false
		}
		scalars[offset/bytes] = g.In(link, graph.InScalar)
	}
	return s.join(scalars[:count], bytes), true
}

// join is a vector with the scalars in its low lanes.
func (s *Selector) join(scalars []graph.Node, bytes int) mir.Var {
	half, size := len(scalars)/2, len(scalars)*bytes
	if half == 0 {
		return s.inLowLane(scalars[0])
	}
	if size <= xmmBytes && s.g.Type(scalars[0]).IsInt() && (bytes == 2 || s.has(cpu.SSE41)) {
		v := s.inLowLane(scalars[0])
		for i := 1; i < len(scalars); i++ {
			v = s.insertInPiece(v, scalars[i], i*bytes)
		}
		return v
	}
	low, high := x86.R(s.join(scalars[:half], bytes)), x86.R(s.join(scalars[half:], bytes))
	switch size {
	case zmmBytes:
		return s.vec(x86.VINSERTI64X4, size, low, high, x86.Imm(1))
	case ymmBytes:
		return s.vec(x86.VINSERTI128, size, low, high, x86.Imm(1))
	}
	return s.vec(x86.PUNPCKLBW+byLane(size/2), xmmBytes, low, high)
}

// lowLaneOnly is a vector whose lane 0 is that of n.
func (s *Selector) lowLaneOnly(n graph.Node) mir.Var {
	if s.g.Op(n) == graph.Insert && s.g.Is(s.g.In(n, graph.InInsertedLane), 0) {
		return s.inLowLane(s.g.Right(n))
	}
	return s.reg(n)
}

func (s *Selector) insertInPiece(v mir.Var, scalar graph.Node, offset int) mir.Var {
	t, l := s.g.Type(scalar), lanes{s, xmmBytes}
	bytes := laneBytes(t)
	switch {
	case t.IsInt() && (bytes == 2 || s.has(cpu.SSE41)):
		return s.vec(x86.PINSRB+byLane(bytes), 0, x86.R(v), s.rm(scalar, bytes), x86.Imm(int64(offset/bytes)))
	case bytes == 1:
		word, shift := x86.Imm(int64(offset/2)), int64(offset%2*8)
		other := s.gpr(x86.AND, 4, x86.R(s.gpr(x86.PEXTRW, 0, x86.R(v), word)), x86.Imm(0xff00>>shift))
		placed := s.gpr(x86.SHL, 4, x86.R(s.zext(scalar)), x86.Imm(shift))
		return s.vec(x86.PINSRW, 0, x86.R(v), x86.R(s.gpr(x86.OR, 4, x86.R(other), x86.R(placed))), word)
	case offset == 0:
		return l.op(x86.MOVSS+floatShape(t.Bytes()), v, s.inLowLane(scalar))
	case bytes == 8:
		return l.op(x86.MOVLHPS, v, s.inLowLane(scalar))
	case s.has(cpu.SSE41):
		return s.vec(x86.INSERTPS, 0, x86.R(v), s.r(scalar), x86.Imm(int64(offset/4<<4)))
	}
	// Exchange the lane with the lowest, replace that, and exchange them back.
	exchange := [...]int64{1: 0b11100001, 2: 0b11000110, 3: 0b00100111}[offset/4]
	return l.imm(x86.PSHUFD, l.op(x86.MOVSS, l.imm(x86.PSHUFD, v, exchange), s.inLowLane(scalar)), exchange)
}

package lower

import (
	"math/bits"

	"pablo/graph"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// The longest copies and fills that are done in line. A copy that may overlap must hold
// all its bytes in registers at once.
const (
	maxInlineBytes   = 8 * xmmBytes
	maxOverlapBytes  = 4 * xmmBytes
	everyByte        = 0x0101010101010101
	maxOverlapPieces = maxOverlapBytes / 8
)

// pieces covers length bytes with moves of one type. The last may overlap the one before it.
type pieces struct {
	t      graph.Type
	length int32
}

func (s *Selector) piecesOf(length int64) pieces {
	if length >= xmmBytes && s.features.OffersVectors() {
		return pieces{graph.Vector(graph.I8, xmmBytes), int32(length)}
	}
	return pieces{graph.Int(8 << (bits.Len64(uint64(min(length, 8)|1)) - 1)), int32(length)}
}

func (p pieces) count() int { return int((int64(p.length) + p.t.Bytes() - 1) / p.t.Bytes()) }

// at is the ith piece's type and offset. A last piece that a smaller move covers exactly does
// not overlap, so that a later load can take it from the store buffer.
func (p pieces) at(i int) (graph.Type, int32) {
	size := int32(p.t.Bytes())
	offset := int32(i) * size
	if rest := p.length - offset; rest < size && rest&(rest-1) == 0 {
		return graph.Int(int64(8 * rest)), offset
	}
	return p.t, min(offset, p.length-size)
}

func (s *Selector) memCopy(n graph.Node) {
	g := s.g
	to, from, length := g.In(n, graph.InAddress), g.In(n, graph.InValue), g.In(n, graph.InLength)
	size, constant := g.Uint(length)
	disjoint := g.Flags(n)&graph.Disjoint != 0
	switch {
	case constant && disjoint && size <= maxInlineBytes:
		s.copyBytes(s.address(to), s.address(from), int64(size))
	case constant && size <= maxOverlapBytes:
		s.moveBytes(s.address(to), s.address(from), int64(size))
	case g.Flags(n)&graph.NoCall != 0:
		s.emit(x86.REPMOVS, 1, x86.R(s.fresh(to)), x86.R(s.fresh(from)), x86.R(s.fresh(length)))
	case disjoint:
		s.callLibrary("memcpy", s.fresh(to), s.fresh(from), s.fresh(length))
	default:
		s.callLibrary("memmove", s.fresh(to), s.fresh(from), s.fresh(length))
	}
}

// copyBytes copies between ranges that are the same or disjoint, with no call.
func (s *Selector) copyBytes(to, from x86.Address, length int64) {
	if length > maxInlineBytes {
		s.emit(x86.REPMOVS, 1, x86.R(s.pointerTo(to)), x86.R(s.pointerTo(from)), x86.R(s.number(length)))
		return
	}
	p := s.piecesOf(length)
	for i := range p.count() {
		t, offset := p.at(i)
		s.store(t, to.Plus(offset), s.load(t, from.Plus(offset)))
	}
}

// moveBytes reads all before it writes any.
func (s *Selector) moveBytes(to, from x86.Address, length int64) {
	var held [maxOverlapPieces]mir.Var
	p := s.piecesOf(length)
	for i := range p.count() {
		t, offset := p.at(i)
		held[i] = s.load(t, from.Plus(offset))
	}
	for i := range p.count() {
		t, offset := p.at(i)
		s.store(t, to.Plus(offset), held[i])
	}
}

func (s *Selector) memSet(n graph.Node) {
	g := s.g
	to, value, length := g.In(n, graph.InAddress), g.In(n, graph.InValue), g.In(n, graph.InLength)
	size, constant := g.Uint(length)
	if !constant || size > maxInlineBytes {
		if g.Flags(n)&graph.NoCall != 0 {
			s.emit(x86.REPSTOS, 1, x86.R(s.fresh(to)), x86.R(s.zext(value)), x86.R(s.fresh(length)))
		} else {
			s.callLibrary("memset", s.fresh(to), s.zext(value), s.fresh(length))
		}
		return
	}
	a, p := s.address(to), s.piecesOf(int64(size))
	fill, known := g.Uint(value)
	var word, vector mir.Var
	if !known {
		word = s.gpr(x86.IMUL, 8, x86.R(s.number(everyByte)), x86.R(s.zext(value)))
	}
	switch {
	case !p.t.IsVector():
	case !known:
		vector = s.broadcast(s.vec(x86.MOVD, 8, x86.R(word)), 8, xmmBytes)
	case fill == 0:
		vector = s.zero(p.t)
	default:
		vector = s.vec(x86.MOVUPS, xmmBytes, s.repeated(int64(fill), 1, xmmBytes))
	}
	for i := range p.count() {
		switch t, offset := p.at(i); {
		case t.IsVector():
			s.store(t, a.Plus(offset), vector)
		case known:
			s.emit(x86.MOV, int(t.Bytes()), x86.M(a.Plus(offset)), s.numberArg(int64(fill*everyByte), int(t.Bytes())))
		default:
			s.store(t, a.Plus(offset), word)
		}
	}
}

func (s *Selector) callLibrary(name string, a, b, c mir.Var) {
	symbol := s.fn.Module.Library[name]
	if symbol == 0 {
		panic("lower: the module does not declare " + name)
	}
	s.emit(x86.CALL, 0, x86.Direct(symbol), x86.In(a, x86.RDI), x86.In(b, x86.RSI), x86.In(c, x86.RDX))
}

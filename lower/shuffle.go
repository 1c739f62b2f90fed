package lower

import (
	"encoding/binary"
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// picks says where each byte of a result comes from: an offset into two sources laid end to
// end, or anyByte if it does not matter.
type picks []int

const anyByte = -1

// follows reports whether each byte that matters comes from where want says.
func (p picks) follows(want func(i int) int) bool {
	for i, from := range p {
		if from != anyByte && from != want(i) {
			return false
		}
	}
	return true
}

// unit is the source of the ith unit of so many bytes, in such units. It is 0 if any will do.
func (p picks) unit(i, bytes int) int {
	for _, from := range p[i*bytes : (i+1)*bytes] {
		if from != anyByte {
			return from / bytes
		}
	}
	return 0
}

// movesUnits reports whether aligned units of so many bytes move whole.
func (p picks) movesUnits(bytes int) bool {
	return p.follows(func(i int) int { return p.unit(i/bytes, bytes)*bytes + i%bytes })
}

// within reports whether all bytes that matter come from first up to end.
func (p picks) within(first, end int) bool {
	return p.follows(func(i int) int { return min(max(p[i], first), end-1) })
}

// order is the immediate that picks four units, each from among four.
func (p picks) order(bytes int) int64 {
	return int64(p.unit(0, bytes)&3 | p.unit(1, bytes)&3<<2 | p.unit(2, bytes)&3<<4 | p.unit(3, bytes)&3<<6)
}

func (s *Selector) shuffle(n graph.Node) mir.Var {
	g := s.g
	t, sources := g.Type(n), [2]graph.Node{g.Left(n), g.Right(n)}
	bytes, count := laneBytes(t), g.Type(sources[0]).Lanes()
	in, out := vectorSize(g.Type(sources[0])), vectorSize(t)
	var indices [4 * zmmBytes]byte
	s.constantBytes(g.In(n, graph.InPicks), indices[:4*t.Lanes()])
	var storage [zmmBytes]int
	var wanted [2]uint64
	p := picks(storage[:out])
	for i := range p {
		p[i] = anyByte
		if lane := int(binary.LittleEndian.Uint32(indices[i/bytes*4:])); i < int(t.Bytes()) && lane < 2*count {
			source := lane / count
			if sources[0] == sources[1] {
				source = 0
			}
			wanted[source] |= 1 << (lane % count)
			p[i] = source*in + lane%count*bytes + i%bytes
		}
	}
	if v, ok := s.shuffleWithZeros(p, sources, in); ok {
		return v
	}
	if v, ok := s.repeatPiece(p, sources[0]); ok {
		return v
	}
	var vars [2]mir.Var
	for i, used := range wanted {
		if used == 1 {
			vars[i] = s.lowLaneOnly(sources[i])
		} else if used != 0 {
			vars[i] = s.lowBytes(sources[i], bits.Len64(used)*bytes)
		}
	}
	if max(in, out) > xmmBytes {
		if v, ok := s.shuffleLong(p, vars, in, bytes); ok {
			return v
		}
	}
	var result mir.Var
	for i := 0; i < out; i += xmmBytes {
		piece := s.gatherPiece(p[i:i+xmmBytes], vars, in)
		if i == 0 {
			result = s.resized(piece, out)
		} else {
			result = s.vec(x86.VINSERTI128, out, x86.R(result), x86.R(piece), x86.Imm(int64(i/xmmBytes)))
		}
	}
	return result
}

// shuffleBytes applies p, which repeats if it is short, within each piece of v.
func (l lanes) shuffleBytes(p picks, v mir.Var) mir.Var {
	var control [zmmBytes]byte
	for i := range l.size {
		control[i] = byte(p[i%len(p)] % xmmBytes)
	}
	return l.s.vec(x86.PSHUFB, l.size, x86.R(v), l.s.table(control[:l.size]))
}

// lowBytes is a vector whose first count bytes are those of n.
func (s *Selector) lowBytes(n graph.Node, count int) mir.Var {
	g, wide := s.g, s.nodes[n].root
	if g.Op(wide) != graph.Shuffle || count > int(g.Type(g.Left(wide)).Bytes()) {
		return s.reg(n)
	}
	for i, lane := range ir.Lanes(g, g.In(wide, graph.InPicks)) {
		if i*laneBytes(g.Type(wide)) < count && lane != int64(i) {
			return s.reg(n)
		}
	}
	return s.reg(g.Left(wide))
}

// shuffleWithZeros takes the shuffles that keep the low part of one source, or slide it within each piece,
// and fill the rest from another that is zero.
func (s *Selector) shuffleWithZeros(p picks, sources [2]graph.Node, in int) (mir.Var, bool) {
	live := 0
	if s.g.Is(sources[0], 0) {
		live = 1
	} else if !s.g.Is(sources[1], 0) {
		return 0, false
	}
	// gives takes, for each byte, its offset in the live source and whether it comes from there.
	gives := func(want func(i int) (int, bool)) bool {
		for i, from := range p {
			if offset, isLive := want(i); from != anyByte && (isLive != (from/in == live) || isLive && from%in != offset) {
				return false
			}
		}
		return true
	}
	size, x := len(p), sources[live]
	for kept := 8; kept < size && kept <= int(s.g.Type(x).Bytes()); kept *= 2 {
		if gives(func(i int) (int, bool) { return i, i < kept }) {
			op := [...]mir.Op{x86.MOVQ, x86.MOVAPS}[min(kept/xmmBytes, 1)]
			return s.define(s.f.NewVar(x86.Vec, uint8(size)), op, kept, x86.R(s.lowBytes(x, kept))), true
		}
	}
	for by := 1 - xmmBytes; by < xmmBytes && size == in; by++ {
		if by != 0 && gives(func(i int) (int, bool) { return i + by, uint(i%xmmBytes+by) < xmmBytes }) {
			op := x86.PSRLDQ
			if by < 0 {
				op, by = x86.PSLLDQ, -by
			}
			return lanes{s, size}.imm(op, s.reg(x), int64(by)), true
		}
	}
	return 0, false
}

// repeatPiece takes the shuffles that repeat 16 or 32 bytes from memory.
func (s *Selector) repeatPiece(p picks, x graph.Node) (mir.Var, bool) {
	size := int(s.g.Type(x).Bytes())
	if size < xmmBytes || size >= len(p) || !p.follows(func(i int) int { return i % size }) {
		return 0, false
	}
	// The shuffle often names its source twice.
	if s.g.Op(x) != graph.Load || s.g.UseCount(x) > 2 || !s.isUnchanged(x) {
		return 0, false
	}
	op := x86.VBROADCASTI128
	if size == ymmBytes {
		op = x86.Named("vbroadcasti64x4")
	}
	return s.vec(op, len(p), x86.M(s.addressOf(x))), true
}

// gatherPiece makes 16 bytes of a result, merging in one piece of the sources at a time.
func (s *Selector) gatherPiece(p picks, vars [2]mir.Var, in int) mir.Var {
	var result mir.Var
	var step [xmmBytes]int
	for i := range step {
		step[i] = anyByte
	}
	// Between steps, step says where in result each byte found so far is.
	for first := 0; first < 2*in; first += xmmBytes {
		used, base := false, xmmBytes*min(int(result), 1)
		for i, from := range p {
			if from >= first && from < first+xmmBytes {
				step[i], used = base+from-first, true
			}
		}
		if !used {
			continue
		}
		piece := s.piece(vars[first/in], in, first%in/xmmBytes)
		if result == 0 {
			result = piece
			continue
		}
		result = s.shuffleTwo(step[:], result, piece)
		for i := range step {
			if step[i] != anyByte {
				step[i] = i
			}
		}
	}
	if result == 0 {
		return s.vec(x86.VZERO, xmmBytes)
	}
	return s.shuffleOne(step[:], result)
}

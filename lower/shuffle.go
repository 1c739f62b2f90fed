package lower

import (
	"cmp"
	"encoding/binary"
	"slices"

	"pablo/graph"
	"pablo/internal/target/cpu"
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
	var vars [2]mir.Var
	for i, used := range wanted {
		if used == 1 {
			vars[i] = s.lowLaneOnly(sources[i])
		} else if used != 0 {
			vars[i] = s.reg(sources[i])
		}
	}
	if out > xmmBytes {
		if v, ok := s.permute(p, vars, in, bytes); ok {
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

// permute shuffles a long vector with instructions that cross its pieces, if there are any.
func (s *Selector) permute(p picks, vars [2]mir.Var, in, bytes int) (mir.Var, bool) {
	size := len(p)
	if vars[0] != 0 && p.within(0, bytes) {
		return s.broadcast(vars[0], bytes, size), true
	}
	if in != size {
		return 0, false
	}
	if v, ok := s.permuteByPieces(p, vars); ok {
		return v, true
	}
	if p.movesUnits(4) {
		bytes = 4
	}
	var indices [zmmBytes]byte
	for i := 0; i < size; i += bytes {
		indices[i] = byte(p.unit(i/bytes, bytes))
	}
	single, double := x86.VPERMB+byLane(bytes), x86.VPERMT2B+byLane(bytes)
	if !x86.Supports(s.features, single, size) {
		return 0, false
	}
	l, control := lanes{s, size}, s.vec(x86.MOVUPS, size, x86.M(s.builder.Constant(indices[:size])))
	switch {
	case vars[0] == 0 || vars[1] == 0:
		return l.op(single, control, vars[0]+vars[1]), true
	case s.has(cpu.AVX512):
		return s.vec(double, size, x86.R(vars[0]), x86.R(control), x86.R(vars[1])), true
	}
	var second int64
	for i := range size / 4 {
		second |= int64(p.unit(i, 4)*4/size) << i
	}
	a, b := l.op(single, control, vars[0]), l.op(single, control, vars[1])
	return s.vec(x86.VPBLENDD, size, x86.R(a), x86.R(b), x86.Imm(second)), true
}

// permuteByPieces takes the shuffles that move whole pieces, or do the same within each.
func (s *Selector) permuteByPieces(p picks, vars [2]mir.Var) (mir.Var, bool) {
	size := len(p)
	l, a, b := lanes{s, size}, cmp.Or(vars[0], vars[1]), cmp.Or(vars[1], vars[0])
	switch {
	case a == 0:
		return l.zero(), true
	case p.follows(func(i int) int { return i }):
		return a, true
	case p.movesUnits(xmmBytes) && size == ymmBytes:
		halves := p.unit(0, xmmBytes) | p.unit(1, xmmBytes)<<4
		return s.vec(x86.VPERM2I128, size, x86.R(a), x86.R(b), x86.Imm(int64(halves))), true
	case p.movesUnits(xmmBytes) && p[:ymmBytes].within(0, size) && p[ymmBytes:].within(size, 2*size):
		return s.vec(x86.VSHUFI64X2, size, x86.R(a), x86.R(b), x86.Imm(p.order(xmmBytes))), true
	}
	var storage [xmmBytes]int
	each := picks(storage[:])
	for i, from := range p[:xmmBytes] {
		each[i] = from/size*xmmBytes + from%xmmBytes
	}
	if slices.Contains(p[:xmmBytes], anyByte) ||
		!p.follows(func(i int) int { return each[i%xmmBytes]/xmmBytes*size + i&^(xmmBytes-1) + each[i%xmmBytes]%xmmBytes }) {
		return 0, false
	}
	if op, ok := interleaves(each, 0, xmmBytes); ok {
		return l.op(op, a, b), true
	}
	switch {
	case !each.within(0, xmmBytes):
		return 0, false
	case each.movesUnits(4):
		return l.imm(x86.PSHUFD, a, each.order(4)), true
	}
	return l.shuffleBytes(each, a), true
}

// shuffleBytes applies p to each piece of v.
func (l lanes) shuffleBytes(p picks, v mir.Var) mir.Var {
	var control [zmmBytes]byte
	for i := range l.size {
		control[i] = byte(p[i%xmmBytes])
	}
	return l.s.vec(x86.PSHUFB, l.size, x86.R(v), x86.M(l.s.builder.Constant(control[:l.size])))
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

package lower

import (
	"encoding/binary"

	"pablo/internal/cpu"
	"pablo/internal/graph"
	"pablo/internal/mir"
	"pablo/internal/x86"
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
	t, sources := g.Type(n), [2]graph.Node{g.In(n, 1), g.In(n, 2)}
	bytes, count := laneBytes(t), g.Type(sources[0]).Lanes()
	in, out := vectorSize(g.Type(sources[0])), vectorSize(t)
	var indices [4 * zmmBytes]byte
	s.constantBytes(g.In(n, 3), indices[:4*t.Lanes()])
	var storage [zmmBytes]int
	var vars [2]mir.Var
	p := picks(storage[:out])
	for i := range p {
		p[i] = anyByte
		if lane := int(binary.LittleEndian.Uint32(indices[i/bytes*4:])); i < int(t.Bytes()) && lane < 2*count {
			source := lane / count
			if sources[0] == sources[1] {
				source = 0
			}
			if vars[source] == 0 {
				vars[source] = s.reg(sources[source])
			}
			p[i] = source*in + lane%count*bytes + i%bytes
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
	if p.movesUnits(4) {
		bytes = 4
	}
	if in != size || p.movesUnits(xmmBytes) && size == ymmBytes {
		return 0, false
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

// interleaves finds the PUNPCK that does p, if its sources start at the given offsets.
func interleaves(p picks, first, second int) (mir.Op, bool) {
	for half := range 2 {
		for bytes := 1; bytes <= 8; bytes *= 2 {
			if p.follows(func(i int) int { return [...]int{first, second}[i/bytes%2] + 8*half + i/(2*bytes)*bytes + i%bytes }) {
				return x86.PUNPCKLBW + mir.Op(4*half) + byLane(bytes), true
			}
		}
	}
	return 0, false
}

// slides finds the k for which byte i comes from i+k.
func slides(p picks) (int64, bool) {
	for i, from := range p {
		if from != anyByte {
			return int64(from - i), p.follows(func(j int) int { return j + from - i })
		}
	}
	return 0, true
}

func (s *Selector) shuffleOne(p picks, v mir.Var) mir.Var {
	l := lanes{s, xmmBytes}
	k, slid := slides(p)
	switch {
	case slid && k == 0:
		return v
	case p.movesUnits(4):
		return l.imm(x86.PSHUFD, v, p.order(4))
	case slid && k > 0:
		return l.imm(x86.PSRLDQ, v, k)
	case slid:
		return l.imm(x86.PSLLDQ, v, -k)
	}
	if op, ok := interleaves(p, 0, 0); ok {
		return l.op(op, v, v)
	}
	switch {
	case s.has(cpu.SSE4):
		var control [xmmBytes]byte
		for i, from := range p {
			control[i] = byte(from)
		}
		return s.vec(x86.PSHUFB, xmmBytes, x86.R(v), x86.M(s.builder.Constant(control[:])))
	case p.within(0, 1):
		return s.broadcast(v, 1, xmmBytes)
	case p.movesUnits(2):
		return s.shuffleWords(p, v)
	}
	return s.shuffleWithoutPSHUFB(p, v)
}

// shuffleWords takes each word from the half that it ends up in, or from the other.
func (s *Selector) shuffleWords(p picks, v mir.Var) mir.Var {
	const swapHalves = 0b01001110
	l := lanes{s, xmmBytes}
	arrange := func(v mir.Var) mir.Var {
		return l.imm(x86.PSHUFHW, l.imm(x86.PSHUFLW, v, p.order(2)), p[8:].order(2))
	}
	stays := func(i int) bool { return p[i]/8 == i/8 }
	switch {
	case p[:8].within(0, 8) && p[8:].within(8, 16):
		return arrange(v)
	case p[:8].within(8, 16) && p[8:].within(0, 8):
		return arrange(l.imm(x86.PSHUFD, v, swapHalves))
	}
	return s.mergeBytes(stays, arrange(v), arrange(l.imm(x86.PSHUFD, v, swapHalves)))
}

// shuffleWithoutPSHUFB moves the words that hold the wanted bytes, once for even and once for odd places.
func (s *Selector) shuffleWithoutPSHUFB(p picks, v mir.Var) mir.Var {
	l := lanes{s, xmmBytes}
	var parts [2]mir.Var
	for parity := range parts {
		var words [xmmBytes]int
		for i := range words {
			words[i] = anyByte
			if from := p[i&^1+parity]; from != anyByte {
				words[i] = from&^1 + i&1
			}
		}
		placed := s.shuffleOne(words[:], v)
		moved := l.imm([...]mir.Op{x86.PSRLW, x86.PSLLW}[parity], placed, 8)
		parts[parity] = s.mergeBytes(func(i int) bool { return p[i]&1 == parity }, placed, moved)
	}
	return s.mergeBytes(func(i int) bool { return i&1 == 0 }, parts[0], parts[1])
}

func (s *Selector) mergeBytes(fromFirst func(i int) bool, first, second mir.Var) mir.Var {
	var mask [xmmBytes]byte
	for i := range mask {
		if fromFirst(i) {
			mask[i] = 0xff
		}
	}
	return lanes{s, xmmBytes}.blend(s.vec(x86.MOVUPS, xmmBytes, x86.M(s.builder.Constant(mask[:]))), first, second)
}

func (s *Selector) shuffleTwo(p picks, a, b mir.Var) mir.Var {
	l := lanes{s, xmmBytes}
	if op, ok := interleaves(p, 0, xmmBytes); ok {
		return l.op(op, a, b)
	}
	if op, ok := interleaves(p, xmmBytes, 0); ok {
		return l.op(op, b, a)
	}
	switch k, slid := slides(p); {
	case p.movesUnits(4) && p[:8].within(0, xmmBytes) && p[8:].within(xmmBytes, 2*xmmBytes):
		return s.vec(x86.SHUFPS, xmmBytes, x86.R(a), x86.R(b), x86.Imm(p.order(4)))
	case p.movesUnits(4) && p[8:].within(0, xmmBytes) && p[:8].within(xmmBytes, 2*xmmBytes):
		return s.vec(x86.SHUFPS, xmmBytes, x86.R(b), x86.R(a), x86.Imm(p.order(4)))
	case slid && s.has(cpu.SSE4):
		return s.vec(x86.PALIGNR, xmmBytes, x86.R(b), x86.R(a), x86.Imm(k))
	case slid:
		return l.op(x86.POR, l.imm(x86.PSRLDQ, a, k), l.imm(x86.PSLLDQ, b, xmmBytes-k))
	}
	var parts [2][xmmBytes]int
	for i, from := range p {
		parts[0][i], parts[1][i] = anyByte, anyByte
		if from != anyByte {
			parts[from/xmmBytes][i] = from % xmmBytes
		}
	}
	return s.mergeBytes(func(i int) bool { return p[i] < xmmBytes }, s.shuffleOne(parts[0][:], a), s.shuffleOne(parts[1][:], b))
}

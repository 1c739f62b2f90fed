package lower

import (
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// These are the shuffles of 16 bytes, from one register or two.

// interleaves finds the PUNPCK that does p, if its sources start at the given offsets.
func interleaves(p picks, first, second int) (mir.Op, bool) {
	for half := range 2 {
		for bytes := 1; bytes <= 8; bytes *= 2 {
			starts := [...]int{first + 8*half, second + 8*half}
			if p.follows(func(i int) int { return starts[i/bytes%2] + i/(2*bytes)*bytes + i%bytes }) {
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

// oneStep does p in each piece of a and b, if there is an instruction that needs no table for that.
func (l lanes) oneStep(p picks, a, b mir.Var) (mir.Var, bool) {
	if p.within(0, xmmBytes) {
		return l.oneStepOfOne(p, a)
	}
	if v, ok := l.oneStepOfTwo(p, a, b); ok {
		return v, true
	}
	var exchanged [xmmBytes]int
	for i, from := range p {
		if exchanged[i] = from; from != anyByte {
			exchanged[i] ^= xmmBytes
		}
	}
	return l.oneStepOfTwo(exchanged[:], b, a)
}

func (l lanes) oneStepOfOne(p picks, v mir.Var) (mir.Var, bool) {
	k, slid := slides(p)
	stays := func(half int) bool { return p[8*half:][:8].follows(func(i int) int { return 8*half + i }) }
	switch {
	case slid && k == 0:
		return v, true
	case p.movesUnits(4):
		return l.imm(x86.PSHUFD, v, p.order(4)), true
	case slid && k > 0:
		return l.imm(x86.PSRLDQ, v, k), true
	case slid:
		return l.imm(x86.PSLLDQ, v, -k), true
	case p.movesUnits(2) && stays(1) && p[:8].within(0, 8):
		return l.imm(x86.PSHUFLW, v, p.order(2)), true
	case p.movesUnits(2) && stays(0) && p[8:].within(8, 16):
		return l.imm(x86.PSHUFHW, v, p[8:].order(2)), true
	case l.s.has(cpu.SSSE3) && p.follows(func(i int) int { return (i + int(k)) & (xmmBytes - 1) }):
		return l.both(x86.PALIGNR, v, v, k&(xmmBytes-1)), true
	}
	if op, ok := interleaves(p, 0, 0); ok {
		return l.op(op, v, v), true
	}
	return 0, false
}

func (l lanes) oneStepOfTwo(p picks, a, b mir.Var) (mir.Var, bool) {
	if op, ok := interleaves(p, 0, xmmBytes); ok {
		return l.op(op, a, b), true
	}
	blends := p.movesUnits(2) && p.follows(func(i int) int { return p[i]&xmmBytes + i }) && l.size < zmmBytes
	inHalves := p[:8].within(0, xmmBytes) && p[8:].within(xmmBytes, 2*xmmBytes)
	switch k, slid := slides(p); {
	case blends && p.movesUnits(4) && l.s.has(cpu.AVX2):
		return l.both(x86.VPBLENDD, a, b, p.choices(4, xmmBytes)*0x11), true
	case blends && l.s.has(cpu.SSE41):
		return l.both(x86.PBLENDW, a, b, p.choices(2, xmmBytes)), true
	case blends && p.movesUnits(4) && p.choices(4, xmmBytes) == 1:
		return l.op(x86.MOVSS, a, b), true
	case inHalves && p.movesUnits(8):
		return l.both(x86.SHUFPD, a, b, p.choices(8, 8)*0x55&(1<<(l.size/8)-1)), true
	case inHalves && p.movesUnits(4):
		return l.both(x86.SHUFPS, a, b, p.order(4)), true
	case slid && k > 0 && l.s.has(cpu.SSSE3):
		return l.both(x86.PALIGNR, b, a, k), true
	}
	return 0, false
}

func (s *Selector) shuffleOne(p picks, v mir.Var) mir.Var {
	l := lanes{s, xmmBytes}
	if shuffled, ok := l.oneStepOfOne(p, v); ok {
		return shuffled
	}
	switch {
	case s.has(cpu.SSSE3):
		return l.shuffleBytes(p, v)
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
	return lanes{s, xmmBytes}.blend(s.loadTable(mask[:]), first, second)
}

func (s *Selector) shuffleTwo(p picks, a, b mir.Var) mir.Var {
	l := lanes{s, xmmBytes}
	if v, ok := l.oneStep(p, a, b); ok {
		return v
	}
	if k, slid := slides(p); slid {
		return l.op(x86.POR, l.imm(x86.PSRLDQ, a, k), l.imm(x86.PSLLDQ, b, xmmBytes-k))
	}
	var parts [2][xmmBytes]int
	for i, from := range p {
		parts[0][i], parts[1][i] = anyByte, anyByte
		if from != anyByte {
			parts[from/xmmBytes][i] = from % xmmBytes
		}
	}
	isFirst := func(i int) bool { return p[i] < xmmBytes }
	return s.mergeBytes(isFirst, s.shuffleOne(parts[0][:], a), s.shuffleOne(parts[1][:], b))
}

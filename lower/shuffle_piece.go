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
	isFirst := func(i int) bool { return p[i] < xmmBytes }
	return s.mergeBytes(isFirst, s.shuffleOne(parts[0][:], a), s.shuffleOne(parts[1][:], b))
}

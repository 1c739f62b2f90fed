package lower

import (
	"pablo/graph"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// countBits is how many bits of its count a shift may read.
const countBits = 6

// shiftCount is a register with the amount n in the bits that a shift of n's type reads.
func (s *Selector) shiftCount(n graph.Node) mir.Var {
	g := s.g
	read := uint64(8*opSize(g.Type(n)) - 1)
	if s.width(n) < countBits {
		return s.zext(n)
	}
	for range maxSumDepth {
		switch op := g.Op(n); {
		case (op == graph.Zext || op == graph.Sext || op == graph.Trunc) && s.width(g.Left(n)) >= countBits:
		case op == graph.And && s.hasBits(g.Right(n), read):
		default:
			return s.reg(n)
		}
		n = g.Left(n)
	}
	return s.reg(n)
}

// hasBits reports whether n is a constant with all of the given bits.
func (s *Selector) hasBits(n graph.Node, want uint64) bool {
	k, ok := s.g.Uint(n)
	return ok && k&want == want
}

func (s *Selector) shift(n graph.Node) mir.Var {
	g := s.g
	size, x, amount := opSize(g.Type(n)), g.Left(n), g.Right(n)
	var op, flagless mir.Op
	var v mir.Var
	switch g.Op(n) {
	case graph.Shl:
		if k, constant := g.Uint(amount); constant && (g.Op(x) == graph.Sext || g.Op(x) == graph.Zext) {
			if extension := s.width(x) - s.width(g.Left(x)); k >= uint64(extension) && k < uint64(s.width(x)) {
				x = g.Left(x) // the extension is shifted out
			}
		}
		op, flagless, v = x86.SHL, x86.SHLX, s.reg(x)
	case graph.LShr:
		op, flagless, v = x86.SHR, x86.SHRX, s.zextTo(x, size)
	default:
		op, flagless, v = x86.SAR, x86.SARX, s.sext(x, size)
	}
	k, constant := g.Uint(amount)
	k &= uint64(8*size - 1)
	switch {
	case !constant && s.has(cpu.BMI2):
		return s.gpr(flagless, size, x86.R(v), x86.R(s.shiftCount(amount)))
	case !constant:
		return s.gpr(op, size, x86.R(v), x86.R(s.shiftCount(amount)))
	case op == x86.SHL && k == 1:
		return s.gpr(x86.ADD, size, x86.R(v), x86.R(v))
	case op == x86.SHL && (k == 2 || k == 3) && g.UseCount(x) > 1:
		return s.scaled(size, 0, v, 1<<k)
	}
	return s.gpr(op, size, x86.R(v), x86.Imm(int64(k)))
}

func (s *Selector) funnel(n graph.Node) mir.Var {
	g := s.g
	high, low, amount := g.Left(n), g.Right(n), g.In(n, graph.InAmount)
	width, left := int64(s.width(n)), g.Op(n) == graph.FunnelL
	size := int(width / 8)
	k, constant := g.Int(amount)
	k &= width - 1
	if constant && high == low && size >= 4 && s.has(cpu.BMI2) {
		if left {
			k = -k & (width - 1)
		}
		return s.gpr(x86.RORX, size, s.r(high), x86.Imm(k))
	}
	count := x86.Imm(k)
	if !constant {
		count = x86.R(s.shiftCount(amount))
	}
	switch {
	case high == low && left:
		return s.gpr(x86.ROL, size, s.r(high), count)
	case high == low:
		return s.gpr(x86.ROR, size, s.r(high), count)
	case size >= 4 && left:
		return s.gpr(x86.SHLD, size, s.r(high), s.r(low), count)
	case size >= 4:
		return s.gpr(x86.SHRD, size, s.r(low), s.r(high), count)
	}
	if !constant {
		count = x86.R(s.gpr(x86.AND, 4, count, x86.Imm(width-1)))
	}
	both := x86.R(s.gpr(x86.OR, 4, x86.R(s.gpr(x86.SHL, 4, s.r(high), x86.Imm(width))), x86.R(s.zext(low))))
	if left {
		return s.gpr(x86.SHR, 4, x86.R(s.gpr(x86.SHL, 4, both, count)), x86.Imm(width))
	}
	return s.gpr(x86.SHR, 4, both, count)
}

func (s *Selector) leadingZeros(x graph.Node) mir.Var {
	size, width := opSize(s.g.Type(x)), int64(s.width(x))
	v := x86.R(s.zextTo(x, size))
	if s.has(cpu.LZCNT) {
		count := s.gpr(x86.LZCNT, size, v)
		if spare := int64(8*size) - width; spare != 0 {
			return s.gpr(x86.SUB, 4, x86.R(count), x86.Imm(spare))
		}
		return count
	}
	if width&(width-1) == 0 {
		return s.gpr(x86.XOR, 4, x86.R(s.highestBit(size, v, 2*width-1)), x86.Imm(width-1))
	}
	highest := s.highestBit(size, v, -1)
	return s.gpr(x86.SUB, 4, x86.R(s.number(width-1)), x86.R(highest))
}

// highestBit finds the highest set bit of v, and gives ifZero if there is none.
func (s *Selector) highestBit(size int, v x86.Arg, ifZero int64) mir.Var {
	otherwise := x86.R(s.number(ifZero))
	return s.gpr(x86.CMOV, 4, otherwise, x86.R(s.gpr(x86.BSR, size, v)), x86.If(x86.NotEqual))
}

func (s *Selector) trailingZeros(x graph.Node) mir.Var {
	size, width := opSize(s.g.Type(x)), s.width(x)
	v := s.r(x)
	if width < 8*size {
		v = x86.R(s.gpr(x86.OR, size, v, s.numberArg(1<<width, size)))
	}
	if s.has(cpu.BMI) {
		return s.gpr(x86.TZCNT, size, v)
	}
	return s.gpr(x86.REPBSF, size, x86.R(s.number(int64(width))), v) // a plain BSF is microcoded on AMD's cores
}

func (s *Selector) byteSwap(x graph.Node) mir.Var {
	size := opSize(s.g.Type(x))
	spare := int64(8*size - s.width(x))
	if spare == 0 && s.has(cpu.MOVBE) && s.isMemory(x, size) {
		return s.gpr(x86.MOVBE, size, s.rm(x, size))
	}
	v := s.gpr(x86.BSWAP, size, s.r(x))
	if spare != 0 {
		return s.gpr(x86.SHR, size, x86.R(v), x86.Imm(spare))
	}
	return v
}

package lower

import (
	"math"

	"pablo/graph"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// An F80 rests in a vector register, and visits the x87 stack, by way of memory, only for
// the length of one expression.

const (
	// maxX87Depth keeps an expression, beside two results of others, within the eight registers.
	maxX87Depth = 4
	// roundToZero is the control word's rounding field.
	roundToZero = 0xc00
)

var x87Arithmetic = [...]mir.Op{
	graph.FAdd: x86.FADDP, graph.FSub: x86.FSUBP, graph.FMul: x86.FMULP, graph.FDiv: x86.FDIVP,
}

// absorbsX87 reports whether the F80 n is best computed on the stack, for the node at hand.
func (s *Selector) absorbsX87(n graph.Node) bool {
	switch op := s.g.Op(n); op {
	case graph.FAdd, graph.FSub, graph.FMul, graph.FDiv, graph.FSqrt, graph.FConvert, graph.SIntToFloat, graph.UIntToFloat:
		return s.absorbs(n, op)
	}
	return false
}

// push puts the float n on the x87 stack. It may change the flags.
func (s *Selector) push(n graph.Node, depth int) {
	t := s.g.Type(n)
	var a x86.Address
	switch load := s.foldableLoad(n, int(t.Bytes())); {
	case s.g.Is(n, 0) || n == graph.TopNode:
		s.emit(x86.FLDZ, 0)
		return
	case t == graph.F80 && depth < maxX87Depth && s.absorbsX87(n):
		s.compute(n, depth+1)
		return
	case load != graph.None:
		a = s.addressOf(load)
	case s.g.Op(n) == graph.Const:
		a = s.pooled(n, xmmBytes)
	default:
		a = s.scratch()
		s.emit(x86.MOVAPS, xmmBytes, x86.M(a), s.r(n))
	}
	if t == graph.F80 {
		s.emit(x86.FLDT, 0, x86.M(a))
	} else {
		s.emit(x86.FLD, int(t.Bytes()), x86.M(a))
	}
}

// compute leaves the result of the operation n on the x87 stack.
func (s *Selector) compute(n graph.Node, depth int) {
	g := s.g
	switch op, x := g.Op(n), g.Left(n); op {
	case graph.FAdd, graph.FSub, graph.FMul, graph.FDiv:
		s.push(x, depth)
		s.push(g.Right(n), depth)
		s.emit(x87Arithmetic[op], 0)
	case graph.FSqrt:
		s.push(x, depth)
		s.emit(x86.FSQRT, 0)
	case graph.FConvert:
		s.push(x, depth)
	case graph.SIntToFloat, graph.UIntToFloat:
		s.pushInteger(x, op == graph.SIntToFloat)
	default:
		panic(s.unsupported(n))
	}
}

func (s *Selector) pushInteger(x graph.Node, signed bool) {
	v := s.extended(x, 8, signed)
	s.store(graph.I64, s.scratch(), v)
	s.emit(x86.FILD, 8, x86.M(s.scratch()))
	if !signed && s.width(x) == 64 {
		// It was read as signed, so it is 2^64 short if its top bit is set.
		negative := s.gpr(x86.SAR, 8, x86.R(v), x86.Imm(63))
		s.store(graph.I32, s.scratch(), s.gpr(x86.AND, 4, x86.R(negative), x86.Imm(int64(math.Float32bits(1<<64)))))
		s.emit(x86.FLD, 4, x86.M(s.scratch()))
		s.emit(x86.FADDP, 0)
	}
}

// pop takes the top of the x87 stack, rounded to t.
func (s *Selector) pop(t graph.Type) mir.Var {
	if t == graph.F80 {
		s.emit(x86.FSTPT, 0, x86.M(s.scratch()))
	} else {
		s.emit(x86.FSTP, int(t.Bytes()), x86.M(s.scratch()))
	}
	return s.load(t, s.scratch())
}

// popInteger takes the top of the x87 stack, truncated to an I64.
func (s *Selector) popInteger() mir.Var {
	result := s.scratch()
	if s.has(cpu.SSE4) {
		s.emit(x86.FISTTP, 8, x86.M(result))
		return s.load(graph.I64, result)
	}
	saved, truncating := result.Plus(8), result.Plus(10)
	s.emit(x86.FNSTCW, 0, x86.M(saved))
	s.store(graph.I16, truncating, s.gpr(x86.OR, 4, x86.R(s.load(graph.I16, saved)), x86.Imm(roundToZero)))
	s.emit(x86.FLDCW, 0, x86.M(truncating))
	s.emit(x86.FISTP, 8, x86.M(result))
	s.emit(x86.FLDCW, 0, x86.M(saved))
	return s.load(graph.I64, result)
}

package lower

import (
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// arithmetic holds the operations that can also work on memory in place.
var arithmetic = [...]mir.Op{
	graph.AddPtr: x86.ADD, graph.Add: x86.ADD, graph.Sub: x86.SUB,
	graph.And: x86.AND, graph.Or: x86.OR, graph.Xor: x86.XOR,
}

// integer selects a node whose result is a word.
func (s *Selector) integer(n graph.Node) mir.Var {
	g := s.g
	switch op := g.Op(n); op {
	case graph.Add, graph.AddPtr:
		return s.sum(n)
	case graph.Sub:
		return s.difference(n)
	case graph.And, graph.Or, graph.Xor:
		return s.logic(n)
	case graph.Mul:
		return s.product(n)
	case graph.UMulHigh, graph.SMulHigh:
		return s.highProduct(n)
	case graph.UDiv, graph.SDiv, graph.URem, graph.SRem:
		return s.divide(n)
	case graph.Shl, graph.LShr, graph.AShr:
		return s.shift(n)
	case graph.FunnelL, graph.FunnelR:
		return s.funnel(n)
	case graph.UMin, graph.UMax, graph.SMin, graph.SMax:
		return s.extreme(n)
	case graph.Popcount:
		size := opSize(g.Type(n))
		return s.gpr(x86.POPCNT, size, x86.R(s.zextTo(g.Left(n), size)))
	case graph.LeadingZeros:
		return s.leadingZeros(g.Left(n))
	case graph.TrailingZeros:
		return s.trailingZeros(g.Left(n))
	case graph.ByteSwap:
		return s.byteSwap(g.Left(n))
	case graph.Cmp, graph.FCmp, graph.Overflows, ir.AnySet:
		return s.condition(n)
	case graph.Select:
		return s.choose(n)
	case graph.Zext:
		return s.zext(g.Left(n))
	case graph.Sext:
		return s.sext(g.Left(n), opSize(g.Type(n)))
	case graph.FloatToSInt, graph.FloatToUInt:
		return s.floatToInt(n)
	case graph.FrameAddress:
		return s.frameAddress(g.Aux(n))
	case graph.ReturnAddress:
		return s.returnAddress(g.Aux(n))
	case ir.Intrinsic:
		return s.intrinsic(n, graph.None)
	case ir.UDivWide:
		quotient := s.newGPR()
		high, low, divisor := g.Left(n), g.Right(n), g.In(n, graph.InRight+1)
		s.emit(x86.DIV, 8, x86.R(quotient), x86.R(0), s.r(low), s.r(high), s.r(divisor))
		return quotient
	case ir.F80Word:
		if g.Aux(n) == 0 {
			return s.gpr(x86.MOVD, 8, s.r(g.Left(n)))
		}
		return s.gpr(x86.PEXTRW, 0, s.r(g.Left(n)), x86.Imm(f80Exponent/2))
	}
	return s.streamOp(n)
}

func (s *Selector) sum(n graph.Node) mir.Var {
	g := s.g
	size := opSize(g.Type(n))
	x, y := s.commuted(g.Left(n), g.Right(n), size)
	if s.isCarryBit(x) {
		x, y = y, x
	}
	if s.isCarryBit(y) {
		return s.addCarry(x, g.Left(y), x86.ADC, x86.SBB)
	}
	if s.absorbs(x, graph.Sext) && g.Type(g.Left(x)) == graph.I1 {
		x, y = y, x
	}
	if s.absorbs(y, graph.Sext) && g.Type(g.Left(y)) == graph.I1 {
		if s.isCarry(g.Left(y)) {
			return s.addCarry(x, g.Left(y), x86.SBB, x86.ADC)
		}
		return s.gpr(x86.SUB, size, s.r(x), x86.R(s.zext(g.Left(y))))
	}
	if v, ok := s.lea(n); ok {
		return v
	}
	return s.gpr(x86.ADD, size, s.r(x), s.rmi(y, size))
}

func (s *Selector) difference(n graph.Node) mir.Var {
	g := s.g
	size, x, y := opSize(g.Type(n)), g.Left(n), g.Right(n)
	switch {
	case s.isCarryBit(y):
		return s.addCarry(x, g.Left(y), x86.SBB, x86.ADC)
	case g.Is(x, 0):
		return s.gpr(x86.NEG, size, s.r(y))
	}
	return s.gpr(x86.SUB, size, s.r(x), s.rmi(y, size))
}

func (s *Selector) isCarryBit(n graph.Node) bool {
	return s.absorbs(n, graph.Zext) && s.isCarry(s.g.Left(n))
}

// addCarry applies op to x and the bit cond. If the carry is cond's negation, the opposite
// operation with -1 does the same.
func (s *Selector) addCarry(x, cond graph.Node, op, opposite mir.Op) mir.Var {
	size, v := opSize(s.g.Type(x)), s.r(x)
	if s.carryFlag(cond) == x86.Below {
		return s.gpr(op, size, v, x86.Imm(0))
	}
	return s.gpr(opposite, size, v, x86.Imm(-1))
}

// isCarryOut reports whether the Proj n is the last result of an AddWords or SubWords.
func (s *Selector) isCarryOut(n graph.Node) bool {
	chain := s.g.ControlOf(n)
	op := s.g.Op(chain)
	return (op == graph.AddWords || op == graph.SubWords) && int(s.g.Aux(n)) == len(s.g.Operands(chain))/2
}

// carryChain selects AddWords and SubWords, as far as their results are wanted.
func (s *Selector) carryChain(n graph.Node) {
	count := len(s.g.Operands(n)) / 2
	results := s.resultsOf(n, 0, count+1)
	if carry := results[count]; carry != 0 {
		s.chainWords(n, results[:count])
		s.emit(x86.MOVZXB, 4, x86.R(carry), x86.R(s.gpr(x86.SETCC, 1, x86.If(x86.Below))))
		return
	}
	for count > 0 && results[count-1] == 0 {
		count--
	}
	if count > 0 {
		s.chainWords(n, results[:count])
	}
}

// chainWords computes the first words of n into results, and leaves the carry in the flags.
func (s *Selector) chainWords(n graph.Node, results []mir.Var) {
	g := s.g
	carry, words := g.Left(n), g.Operands(n)[1:]
	op, chained := x86.ADD, x86.ADC
	if g.Op(n) == graph.SubWords {
		op, chained = x86.SUB, x86.SBB
	}
	if !g.Is(carry, 0) || len(results) == 0 {
		if g.Op(carry) == graph.Zext && g.Type(g.Left(carry)) == graph.I1 {
			if bit, negate := s.stripCondition(g.Left(carry)); !negate {
				carry = bit
			}
		}
		s.emit(x86.BT, 4, s.r(carry), x86.Imm(0))
		op = chained
	}
	for i, d := range results {
		x, y := words[2*i], words[2*i+1]
		if chained == x86.ADC {
			x, y = s.commuted(x, y, 8)
		}
		switch {
		case d != 0:
			s.emit(op, 8, x86.R(d), s.r(x), s.rmi(y, 8))
		case op == x86.SUB:
			s.emit(x86.CMP, 8, s.r(x), s.rmi(y, 8))
		default:
			s.gpr(op, 8, s.r(x), s.rmi(y, 8))
		}
		op = chained
	}
}

// resultsOf lists the variables of count Projs of tuple from first on, with zero for those not wanted.
func (s *Selector) resultsOf(tuple graph.Node, first, count int) []mir.Var {
	s.results = append(s.results[:0], make([]mir.Var, count)...)
	for user := range s.g.Uses(tuple) {
		if v := s.nodes[user].v; v != 0 && s.g.Op(user) == graph.Proj {
			s.results[int(s.g.Aux(user))-first] = v
		}
	}
	return s.results
}

func (s *Selector) logic(n graph.Node) mir.Var {
	g := s.g
	op, t := g.Op(n), g.Type(n)
	size := opSize(t)
	x, y := s.commuted(g.Left(n), g.Right(n), size)
	if k, ok := g.Uint(y); ok {
		return s.logicWithConstant(op, x, y, k)
	}
	if t == graph.I32 || t == graph.I64 {
		if v, ok := s.bitTrick(op, x, y); ok {
			return v
		}
		if v, ok := s.bitTrick(op, y, x); ok {
			return v
		}
	}
	return s.gpr(arithmetic[op], size, s.r(x), s.rm(y, size))
}

// logicWithConstant uses k zero-extended, so that a clean operand gives a clean result.
func (s *Selector) logicWithConstant(op graph.Op, x, y graph.Node, k uint64) mir.Var {
	size := opSize(s.g.Type(x))
	switch {
	case op == graph.Xor && k == ^uint64(0)>>(64-8*size):
		return s.gpr(x86.NOT, size, s.r(x))
	case op == graph.And && (k == 0xff || k == 0xffff || k == 0xffffffff):
		return s.lowBits(x, bits.Len64(k))
	case op == graph.And && k>>32 == 0:
		return s.gpr(x86.AND, 4, s.r(x), s.numberArg(int64(k), 4))
	case size == 4 || fitsInt32(int64(k)):
		return s.gpr(arithmetic[op], size, s.r(x), s.numberArg(int64(k), size))
	}
	return s.gpr(arithmetic[op], size, s.r(x), s.r(y))
}

// bitTrick selects x op y as one instruction that also computes y.
func (s *Selector) bitTrick(op graph.Op, x, y graph.Node) (mir.Var, bool) {
	g := s.g
	size := opSize(g.Type(x))
	bmi := s.has(cpu.BMI)
	decrement := s.absorbs(y, graph.Add) && g.Is(g.Right(y), -1)
	complement := g.Op(y) == graph.Xor && g.Is(g.Right(y), -1)
	switch {
	case op == graph.Or && s.isOneBit(y):
		return s.gpr(x86.BTS, size, s.r(x), x86.R(s.shiftCount(g.Right(y)))), true
	case op == graph.Xor && s.isOneBit(y):
		return s.gpr(x86.BTC, size, s.r(x), x86.R(s.shiftCount(g.Right(y)))), true
	case op == graph.Xor && bmi && decrement && g.Left(y) == x:
		return s.gpr(x86.BLSMSK, size, s.r(x)), true
	case op != graph.And:
	case complement && s.isOneBit(g.Left(y)) && g.UseCount(y) == 1:
		return s.gpr(x86.BTR, size, s.r(x), x86.R(s.shiftCount(g.Right(g.Left(y))))), true
	case !bmi:
	case complement && s.inThisLoop(y):
		return s.gpr(x86.ANDN, size, s.r(g.Left(y)), s.rm(x, size)), true
	case decrement && g.Left(y) == x:
		return s.gpr(x86.BLSR, size, s.r(x)), true
	case s.has(cpu.BMI2) && decrement && s.isOneBit(g.Left(y)):
		return s.gpr(x86.BZHI, size, s.rm(x, size), s.r(g.Right(g.Left(y)))), true
	case s.absorbs(y, graph.Sub) && g.Is(g.Left(y), 0) && g.Right(y) == x:
		return s.gpr(x86.BLSI, size, s.r(x)), true
	}
	return 0, false
}

func (s *Selector) choose(n graph.Node) mir.Var {
	g := s.g
	size, then, otherwise := opSize(g.Type(n)), g.In(n, graph.InIfTrue), g.In(n, graph.InIfFalse)
	// The register that is overwritten should be one that dies here.
	swap := s.isMemory(otherwise, size) || g.Op(then) == graph.Const ||
		g.UseCount(then) == 1 && g.UseCount(otherwise) > 1 && g.Op(otherwise) != graph.Const && !s.isMemory(then, size)
	if swap {
		then, otherwise = otherwise, then
	}
	kept, moved := s.r(otherwise), s.rm(then, size)
	return s.gpr(x86.CMOV, size, kept, moved, x86.If(negatedIf(swap, s.flags(g.In(n, graph.InCondition)))))
}

// takesSecond says when a minimum or maximum is its second operand.
var takesSecond = [...]x86.Cond{
	graph.UMin: x86.AboveEqual, graph.UMax: x86.Below, graph.SMin: x86.Greater, graph.SMax: x86.Less,
}

func (s *Selector) extreme(n graph.Node) mir.Var {
	g := s.g
	op, t, x, y := g.Op(n), g.Type(n), g.Left(n), g.Right(n)
	size, signed := opSize(t), op >= graph.SMin
	isMagnitude := op == graph.SMax && g.Op(y) == graph.Sub && g.Is(g.Left(y), 0) && g.Right(y) == x
	if isMagnitude && x86.IsMachineInt(t) && t.Bits() >= 32 {
		v := s.r(x)
		return s.gpr(x86.CMOV, size, x86.R(s.gpr(x86.NEG, size, v)), v, x86.If(x86.Sign))
	}
	var a, b x86.Arg
	if x86.IsMachineInt(t) {
		a, b = s.r(x), s.r(y)
		s.emit(x86.CMP, int(t.Bytes()), a, b)
	} else {
		a, b = x86.R(s.extended(x, size, signed)), x86.R(s.extended(y, size, signed))
		s.emit(x86.CMP, size, a, b)
	}
	if g.Op(y) == graph.Const {
		return s.gpr(x86.CMOV, size, b, a, x86.If(takesSecond[op].Not()))
	}
	return s.gpr(x86.CMOV, size, a, b, x86.If(takesSecond[op]))
}

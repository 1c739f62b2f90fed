package lower

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// f80Exponent is the offset of the two bytes that follow an F80's significand.
const f80Exponent = 8

func (s *Selector) effect(n graph.Node) {
	g := s.g
	switch g.Op(n) {
	case graph.Store:
		if !s.modifyInPlace(n) {
			s.storeNode(s.addressOf(n), g.In(n, graph.InValue))
		}
	case graph.MemCopy:
		s.memCopy(n)
	case graph.MemSet:
		s.memSet(n)
	case graph.Ordered:
		s.ordered(n)
	case graph.Fence:
		if needsFence(ir.OrderOf(g, n)) {
			s.emit(x86.MFENCE, 0)
		}
	case ir.Waypoint:
		s.emit(x86.NOP, 0)
	case ir.MaskedStore:
		s.maskedAccess(n)
	case ir.Scatter:
		s.indexedAccess(n)
	case ir.IntrinsicEffect:
		s.intrinsicEffect(n)
	case graph.Prefetch:
		s.emit(x86.PREFETCHT0-mir.Op(g.Aux(n)&3), 0, x86.M(s.addressOf(n)))
	case graph.StackAlloc:
		s.stackAlloc(n)
	case graph.StackSave:
		s.giveResult(n, len(s.f.Operands), s.gpr(x86.STACKSAVE, 8))
	case graph.StackRestore:
		s.emit(x86.STACKRESTORE, 8, s.r(g.In(n, graph.InAddress)))
	case graph.VaStart:
		s.vaStart(s.addressOf(n))
	default:
		panic(s.unsupported(n))
	}
}

// giveResult makes v, which was defined by operands from start on, the value of the effect n.
func (s *Selector) giveResult(n graph.Node, start int, v mir.Var) {
	if want := s.resultsOf(n, graph.ProjValue, 1)[0]; want != 0 {
		s.bind(want, v, start)
	}
}

// load reads exactly the bytes of t, and clears the rest of a general register.
func (s *Selector) load(t graph.Type, a x86.Address) mir.Var {
	size, m := int(t.Bytes()), x86.M(a)
	switch {
	case t.IsInt() && size == 8:
		return s.gpr(x86.MOV, 8, m)
	case t.IsInt():
		return s.keepLow(m, 8*size)
	case t == graph.F80:
		return s.vec(x86.PINSRW, 0, x86.R(s.vec(x86.MOVSD, 0, m)), x86.M(a.Plus(f80Exponent)), x86.Imm(f80Exponent/2))
	case size == 2:
		return s.vec(x86.MOVD, 4, x86.R(s.keepLow(m, 16)))
	case size <= 8:
		return s.vec(x86.MOVSS+floatShape(t.Bytes()), 0, m)
	}
	return s.vec(x86.MOVUPS, size, m)
}

// store writes exactly the bytes of t.
func (s *Selector) store(t graph.Type, a x86.Address, v mir.Var) {
	size, m := int(t.Bytes()), x86.M(a)
	switch {
	case t.IsInt():
		s.emit(x86.MOV, size, m, x86.R(v))
	case t == graph.F80:
		s.emit(x86.MOVSD, 0, m, x86.R(v))
		s.emit(x86.MOV, 2, x86.M(a.Plus(f80Exponent)), x86.R(s.gpr(x86.PEXTRW, 0, x86.R(v), x86.Imm(f80Exponent/2))))
	case size == 2:
		s.emit(x86.MOV, 2, m, x86.R(s.gpr(x86.MOVD, 4, x86.R(v))))
	case size <= 8:
		s.emit(x86.MOVSS+floatShape(t.Bytes()), 0, m, x86.R(v))
	default:
		s.emit(x86.MOVUPS, size, m, x86.R(v))
	}
}

// storeNode writes the value n. The spare bits of its last byte are zero.
func (s *Selector) storeNode(a x86.Address, n graph.Node) {
	g := s.g
	t := g.Type(n)
	size := int(t.Bytes())
	k, constant := g.Uint(n)
	switch {
	case n == graph.TopNode:
	case constant && (size <= 4 || size == 8 && fitsInt32(int64(k))):
		s.emit(x86.MOV, size, x86.M(a), s.numberArg(int64(k), size))
	case t.IsInt() && !x86.IsMachineInt(t):
		s.store(t, a, s.zext(n))
	case t == graph.F80 && s.absorbsX87(n):
		s.compute(n, 0)
		s.emit(x86.FSTPT, 0, x86.M(a))
	case s.absorbs(n, graph.Bitcast) && !x86.IsLaneMask(g.Type(g.Left(n))):
		s.store(g.Type(g.Left(n)), a, s.reg(g.Left(n)))
	case s.absorbs(n, graph.Extract) && size >= 4 && g.Is(g.In(n, graph.InLane), 0):
		s.emit(x86.MOVSS+floatShape(t.Bytes()), 0, x86.M(a), s.r(g.In(n, graph.InVector)))
	case s.absorbs(n, graph.ByteSwap) && s.has(cpu.MOVBE):
		s.emit(x86.MOVBE, size, x86.M(a), s.r(g.Left(n)))
	default:
		s.store(t, a, s.reg(n))
	}
}

// modifyInPlace selects a Store of an operation on a Load from the same address as one instruction.
func (s *Selector) modifyInPlace(store graph.Node) bool {
	g := s.g
	value := g.In(store, graph.InValue)
	op, t := g.Op(value), g.Type(value)
	if int(op) >= len(arithmetic) || arithmetic[op] == 0 || !x86.IsMachineInt(t) || g.UseCount(value) != 1 {
		return false
	}
	size := int(t.Bytes())
	isOld := func(n graph.Node) bool {
		load := s.foldableLoad(n, size)
		return load != graph.None && g.In(load, graph.InAddress) == g.In(store, graph.InAddress)
	}
	x, y := g.Left(value), g.Right(value)
	if op != graph.Sub && isOld(y) {
		x, y = y, x
	}
	if !isOld(x) {
		return false
	}
	s.emit(arithmetic[op], size, x86.M(s.addressOf(store)), s.ri(y))
	return true
}

// needsFence reports whether an order forbids the one thing that x86 does: to let a load pass a store.
func needsFence(order graph.Order) bool {
	return order.Ordering() == graph.Sequential && order&graph.OneThread == 0
}

func (s *Selector) ordered(n graph.Node) {
	g := s.g
	a, start := s.addressOf(n), len(s.f.Operands)
	kind, result := ir.OrderOf(g, n).Kind(), g.FindProj(n, graph.ProjValue)
	t := g.Type(g.In(n, graph.InValue))
	switch {
	case kind == graph.OrderedLoad && t == graph.F80:
		// Only the x87 moves ten bytes at once.
		s.emit(x86.FLDT, 0, x86.M(a))
		s.giveResult(n, start, s.pop(t))
		return
	case kind == graph.OrderedStore && t == graph.F80:
		s.push(g.In(n, graph.InValue), 0)
		s.emit(x86.FSTPT, 0, x86.M(a))
		return
	case kind == graph.OrderedLoad:
		s.giveResult(n, start, s.load(t, a))
		return
	case kind == graph.AlignedLoad:
		s.giveResult(n, start, s.vec(x86.MOVAPS, xmmBytes, x86.M(a)))
		return
	case kind == graph.OrderedStore && !needsFence(ir.OrderOf(g, n)):
		s.storeNode(a, g.In(n, graph.InValue))
		return
	case ir.SwapsPair(g, n):
		s.swapPair(n, a)
		return
	}
	size, operand := int(t.Bytes()), x86.R(s.asInteger(g.In(n, graph.InValue)))
	var old mir.Var
	switch {
	case kind == graph.AtomicSwap, kind == graph.OrderedStore:
		old = s.gpr(x86.XCHG, size, operand, x86.M(a))
	case kind == graph.AtomicCompareSwap:
		old = s.gpr(x86.CMPXCHG, size, operand, x86.M(a), x86.R(s.asInteger(g.In(n, graph.InValue+1))), x86.Locked())
	case s.nodes[result].v == 0:
		s.emit(x86.ADD, size, x86.M(a), operand, x86.Locked())
		return
	default:
		old = s.gpr(x86.XADD, size, operand, x86.M(a), x86.Locked())
	}
	if !t.IsInt() {
		old = s.vec(x86.MOVD, opSize(t), x86.R(old))
	}
	s.giveResult(n, start, old)
}

func (s *Selector) swapPair(n graph.Node, a x86.Address) {
	in := s.g.Inputs(n)[graph.InValue:]
	expectedLow, expectedHigh, low, high := s.r(in[0]), s.r(in[1]), s.r(in[2]), s.r(in[3])
	old := s.resultsOf(n, graph.ProjValue, 2)
	for i, v := range old {
		if v == 0 {
			old[i] = s.newGPR()
		}
	}
	oldLow, oldHigh := x86.R(old[0]), x86.R(old[1])
	s.emit(x86.CMPXCHG16B, 0, oldLow, oldHigh, expectedLow, expectedHigh, x86.M(a), low, high, x86.Locked())
}

// asInteger is the bits of n, which has at most 64, in a general register.
func (s *Selector) asInteger(n graph.Node) mir.Var {
	if t := s.g.Type(n); !t.IsInt() {
		return s.gpr(x86.MOVD, opSize(t), s.r(n))
	}
	return s.reg(n)
}

// bitcast moves bits from one class of registers to another.
func (s *Selector) bitcast(n graph.Node) mir.Var {
	t, x := s.g.Type(n), s.g.Left(n)
	if x86.IsLaneMask(s.g.Type(x)) {
		return s.laneBits(x)
	}
	if x86.IsLaneMask(t) {
		return s.toMask(x, t)
	}
	if load := s.foldableLoad(x, int(t.Bytes())); load != graph.None {
		return s.load(t, s.addressOf(load))
	}
	if t.IsInt() {
		return s.asInteger(x)
	}
	return s.vec(x86.MOVD, opSize(t), s.r(x))
}

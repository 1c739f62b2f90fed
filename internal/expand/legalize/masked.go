package legalize

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target"
)

// fitToRegisters rewrites the masked accesses and intrinsics that the machine lacks, and those that this makes.
// It leaves their operands to be cut up.
func (l *Legalizer) fitToRegisters() {
	g := l.g
	for n := graph.StartNode; int(n) < g.Len(); n++ {
		g.Position = g.PositionOf(n)
		switch op := g.Op(n); {
		case op == ir.Intrinsic && !l.supports(n):
			g.Replace(n, l.halveIntrinsic(n))
		case op == ir.IntrinsicEffect && !l.supports(n):
			l.halveStore(n)
		case ir.IsMaskedAccess(op) && !l.supports(n):
			l.fitAccess(n)
		case op == ir.Leave: // a saved state is made of words
			for i, in := range g.Operands(n) {
				if t := g.Type(in); t.IsVector() {
					g.SetInput(n, 1+i, g.Convert(graph.Bitcast, graph.Int(t.Bits()), in))
				}
			}
		}
	}
}

func halfOf(g *graph.Graph, x graph.Node, which int) graph.Node {
	lanes := g.Type(x).Lanes() / 2
	return pick(g, x, x, sequence(which*lanes, lanes))
}

// halveIntrinsic does n for each half of its operands. A result that is shorter than those fills half of a half's.
func (l *Legalizer) halveIntrinsic(n graph.Node) graph.Node {
	g, t := l.g, l.g.Type(n)
	half := t
	if !l.machine.Holds(t) {
		half = graph.Vector(t.Elem(), t.Lanes()/2)
	}
	halves := generate(2, func(which int) graph.Node {
		operands := generate(len(g.Operands(n)), func(i int) graph.Node { return halfOf(g, g.In(n, 1+i), which) })
		return g.Make(ir.Intrinsic, half, l.machine.HalveIntrinsic(g.Aux(n)), graph.None, operands...)
	})
	if t == graph.I1 {
		return g.Binary(graph.And, halves[0], halves[1])
	}
	return pick(g, halves[0], halves[1], append(sequence(0, t.Lanes()/2), sequence(half.Lanes(), t.Lanes()/2)...))
}

// halveStore takes the only kind of IntrinsicEffect that can be too long: a store of a vector.
func (l *Legalizer) halveStore(n graph.Node) {
	g, c, x := l.g, ir.Before(l.g, n), l.g.In(n, graph.InValue)
	for which := range 2 {
		address := g.Offset(g.In(n, graph.InAddress), int64(which)*g.Type(x).Bytes()/2)
		c.Effect(ir.IntrinsicEffect, graph.Void, l.machine.HalveIntrinsic(g.Aux(n)), address, halfOf(g, x, which))
	}
	replaceEffect(&c, n, graph.None)
}

// replaceEffect removes n. What followed it goes on from c, and takes value for its result.
func replaceEffect(c *graph.Cursor, n, value graph.Node) {
	for index, replacement := range [...]graph.Node{graph.ProjMemory: c.Memory, graph.ProjValue: value} {
		if old := c.FindProj(n, int64(index)); old != graph.None {
			c.Replace(old, replacement)
		}
	}
	c.Remove(n)
}

// maskedAccess turns one masked access into several accesses.
type maskedAccess struct {
	graph.Cursor
	op                            graph.Op
	access                        graph.Access
	mode                          int64
	address, value, mask, indices graph.Node
}

func (l *Legalizer) fitAccess(n graph.Node) {
	g := l.g
	a := maskedAccess{
		Cursor: ir.Before(g, n), op: g.Op(n), mode: ir.ModeOf(g, n),
		access:  graph.Access(0).InSlice(g.Access(n).Slice()),
		address: g.In(n, graph.InAddress), value: g.In(n, graph.InValue), mask: g.In(n, ir.InMask),
	}
	t := g.Type(a.value)
	longest := t.Bits()
	if a.op == ir.Gather || a.op == ir.Scatter {
		a.indices = g.In(n, ir.InIndices)
		longest = max(longest, g.Type(a.indices).Bits())
	}
	if g.SetInput(n, ir.InMask, g.Resize(graph.Sext, asIntegers(t), a.mask)); l.supports(n) {
		return
	}
	var result graph.Node
	isPacked := a.indices == graph.None && a.mode == ir.Packed
	register, whole := int64(l.machine.VectorBits()), target.LaneOp{Op: a.op, To: t.Elem(), From: t.Elem()}
	switch {
	case isPacked || !l.hasMachineLanes(t):
		result = a.byLanes(isPacked)
	case longest > register:
		result = a.inTwo()
	case longest < register && a.indices == graph.None && l.machine.LaneTime(whole) != target.Unbounded:
		result = a.padded()
	default:
		result = a.byLanes(false)
	}
	if !ir.IsMaskedRead(a.op) {
		result = a.Memory
	}
	g.Replace(n, result)
}

// inTwo gives the first access as many lanes as the greatest power of two that leaves some for the second.
func (a *maskedAccess) inTwo() graph.Node {
	g, t := a.Graph, a.Type(a.value)
	first := 1 << (bits.Len(uint(t.Lanes()-1)) - 1)
	part := func(start, lanes int) graph.Node {
		cut := func(x graph.Node) graph.Node { return pick(g, x, x, sequence(start, lanes)) }
		if a.indices != graph.None {
			return a.redo(a.address, cut(a.value), cut(a.mask), cut(a.indices))
		}
		return a.redo(g.Offset(a.address, int64(start)*t.Elem().Bytes()), cut(a.value), cut(a.mask))
	}
	low, high := part(0, first), part(first, t.Lanes()-first)
	if !ir.IsMaskedRead(a.op) {
		return graph.None
	}
	return pick(g, low, withZeros(g, high, first), sequence(0, t.Lanes()))
}

// padded adds lanes whose mask is off, up to the next power of two.
func (a *maskedAccess) padded() graph.Node {
	g, lanes := a.Graph, a.Type(a.value).Lanes()
	more := 1 << bits.Len(uint(lanes))
	loaded := a.redo(a.address, withZeros(g, a.value, more), withZeros(g, a.mask, more))
	if !ir.IsMaskedRead(a.op) {
		return graph.None
	}
	return pick(g, loaded, loaded, sequence(0, lanes))
}

// redo appends the same kind of access on other operands.
func (a *maskedAccess) redo(operands ...graph.Node) graph.Node {
	return ir.AccessMasked(&a.Cursor, a.op, a.access, a.mode, operands...)
}

// withZeros lengthens a vector to so many lanes.
func withZeros(g *graph.Graph, x graph.Node, lanes int) graph.Node {
	t := g.Type(x)
	if t.Lanes() == lanes {
		return x
	}
	zeros := slices.Repeat([]int64{int64(t.Lanes())}, lanes-t.Lanes())
	return pick(g, x, g.Const(t, 0), append(sequence(0, t.Lanes()), zeros...))
}

// byLanes sends the lanes whose mask is off to a spare slot.
func (a *maskedAccess) byLanes(isPacked bool) graph.Node {
	g, t := a.Graph, a.Type(a.value)
	size := t.Elem().Bytes()
	spare, loaded, next := g.NewLocal(size, 1), g.Const(t, 0), a.address
	for i := range t.Lanes() {
		index := g.Const(graph.I64, int64(i))
		lane := func(x graph.Node) graph.Node {
			return g.Make(graph.Extract, g.Type(x).Elem(), 0, graph.None, x, index)
		}
		isSet, at := lane(a.mask), next
		switch {
		case a.indices != graph.None:
			element := g.Resize(graph.Sext, graph.I64, lane(a.indices))
			at = g.Binary(graph.AddPtr, at, g.BinaryConst(graph.Mul, element, a.mode))
		case isPacked:
			next = g.Select(isSet, g.Offset(at, size), at)
		default:
			at = g.Offset(at, int64(i)*size)
		}
		if !g.Is(a.mask, -1) {
			at = g.Select(isSet, at, spare)
		}
		if ir.IsMaskedRead(a.op) {
			loaded = g.Make(graph.Insert, t, 0, graph.None, loaded, a.Load(t.Elem(), at, a.access), index)
		} else {
			a.Store(at, lane(a.value), a.access)
		}
	}
	if g.Is(a.mask, -1) {
		return loaded
	}
	return g.Select(a.mask, loaded, a.value)
}

package legalize

import (
	"pablo/graph"
	"pablo/internal/ir"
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
	if l.hasMachineLanes(t) && longest > int64(l.machine.VectorBits()) && t.Lanes()%2 == 0 && !isPacked {
		result = a.byHalves()
	} else {
		result = a.byLanes(isPacked)
	}
	if !ir.IsMaskedRead(a.op) {
		result = a.Memory
	}
	g.Replace(n, result)
}

func (a *maskedAccess) byHalves() graph.Node {
	g, t := a.Graph, a.Type(a.value)
	halves := generate(2, func(which int) graph.Node {
		operands := []graph.Node{a.address, halfOf(g, a.value, which), halfOf(g, a.mask, which)}
		if a.indices != graph.None {
			operands = append(operands, halfOf(g, a.indices, which))
		} else {
			operands[0] = g.Offset(a.address, int64(which)*t.Bytes()/2)
		}
		return ir.AccessMasked(&a.Cursor, a.op, a.access, a.mode, operands...)
	})
	if !ir.IsMaskedRead(a.op) {
		return graph.None
	}
	return pick(g, halves[0], halves[1], sequence(0, t.Lanes()))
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

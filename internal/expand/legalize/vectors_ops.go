package legalize

import (
	"math"
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/divide"
	"pablo/internal/ir/eval"
	"pablo/internal/target"
)

// step makes one part of a vector operation, from other operations if it has no instruction.
// It returns None if that fails too.
func (v vectors) step(op graph.Op, t graph.Type, aux int64, in ...graph.Node) graph.Node {
	if n := v.try(op, t, aux, in...); n != graph.None {
		return n
	}
	switch op {
	case ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat, ir.Abs, ir.Average:
		return laneArithmetic(v.g, op, in...)
	case graph.ByteSwap:
		return v.swapBytes(in[0])
	case graph.Popcount:
		return v.countOnes(in[0])
	case graph.FunnelL, graph.FunnelR:
		return v.funnel(op, in[0], in[1], in[2])
	case graph.UIntToFloat, graph.SIntToFloat:
		// Narrow lanes fit in signed ones of 32 bits.
		extend := graph.Zext
		if op == graph.SIntToFloat {
			extend = graph.Sext
		}
		if v.g.Type(in[0]).Elem().Bits() < 32 {
			return v.try(graph.SIntToFloat, t, 0, v.try(extend, graph.Vector(graph.I32, t.Lanes()), 0, in[0]))
		}
		if op == graph.UIntToFloat && v.g.Type(in[0]).Elem() == graph.I32 {
			return v.unsignedToFloat(t, in[0])
		}
	}
	return graph.None
}

// unsignedToFloat converts lanes of 32 bits by way of signed ones. All steps but the last are exact.
func (v vectors) unsignedToFloat(t graph.Type, x graph.Node) graph.Node {
	g := divide.Lanewise{Graph: v.g}
	signed := func(x graph.Node) graph.Node { return v.try(graph.SIntToFloat, t, 0, x) }
	number := func(k float64) graph.Node {
		return ir.VectorConst(v.g, t, slices.Repeat([]int64{eval.FloatPattern(t.Elem(), k)}, t.Lanes()))
	}
	switch t.Elem() {
	case graph.F64:
		return v.try(graph.FAdd, t, 0, signed(g.BinaryConst(graph.Xor, x, math.MinInt32)), number(1<<31))
	case graph.F32:
		upper := v.try(graph.FMul, t, 0, signed(g.BinaryConst(graph.LShr, x, 16)), number(1<<16))
		return v.try(graph.FAdd, t, 0, upper, signed(g.BinaryConst(graph.And, x, math.MaxUint16)))
	}
	return graph.None
}

// try makes a node if it can be selected. Otherwise, or if an operand is None, it returns None.
func (v vectors) try(op graph.Op, t graph.Type, aux int64, operands ...graph.Node) graph.Node {
	if slices.Contains(operands, graph.None) {
		return graph.None
	}
	n := v.g.Make(op, t, aux, graph.None, operands...)
	if !v.supports(n) {
		v.g.Remove(n)
		return graph.None
	}
	return n
}

func (v vectors) swapBytes(x graph.Node) graph.Node {
	t := v.g.Type(x)
	switch time := v.machine.LaneTime(target.LaneOp{Op: graph.ByteSwap, To: t.Elem(), From: t.Elem()}); {
	case time == target.Unbounded:
		return graph.None
	case time > 1: // no instruction shuffles bytes
		return v.swapByRotating(x)
	}
	picks := sequence(0, int(t.Bytes()))
	for lane := range slices.Chunk(picks, int(t.Elem().Bytes())) {
		slices.Reverse(lane)
	}
	bytes := v.reinterpret(graph.Vector(graph.I8, len(picks)), x)
	return v.reinterpret(t, pick(v.g, bytes, bytes, picks))
}

// swapByRotating exchanges the halves of each lane, then those of each half, and so on down to bytes.
func (v vectors) swapByRotating(x graph.Node) graph.Node {
	g, t := divide.Lanewise{Graph: v.g}, v.g.Type(x)
	for width := t.Elem().Bits(); width > 8; width /= 2 {
		x = v.reinterpret(graph.Vector(graph.Int(width), int(t.Bits()/width)), x)
		x = g.Binary(graph.Or, g.BinaryConst(graph.Shl, x, width/2), g.BinaryConst(graph.LShr, x, width/2))
	}
	return v.reinterpret(t, x)
}

// countOnes looks each nibble up, and adds the counts within a lane.
func (v vectors) countOnes(x graph.Node) graph.Node {
	g, t := divide.Lanewise{Graph: v.g}, v.g.Type(x)
	lanes := target.LaneOp{Op: graph.Popcount, To: t.Elem(), From: t.Elem()}
	if t.Bits() < blockBits || v.machine.LaneTime(lanes) == target.Unbounded {
		return graph.None
	}
	bytes, counts := graph.Vector(graph.I8, int(t.Bytes())), sequence(0, int(t.Bytes()))
	for i := range counts {
		counts[i] = int64(bits.OnesCount(uint(i % 16)))
	}
	lookUp := func(nibbles graph.Node) graph.Node {
		nibbles = g.BinaryConst(graph.And, v.reinterpret(bytes, nibbles), 0xf)
		return g.Binary(ir.LookUpBytes, ir.VectorConst(v.g, bytes, counts), nibbles)
	}
	upper := g.BinaryConst(graph.LShr, v.reinterpret(graph.Vector(graph.I16, bytes.Lanes()/2), x), 4)
	sums := g.Binary(graph.Add, lookUp(x), lookUp(upper))
	switch width := t.Elem().Bits(); width {
	case 8:
		return sums
	case 64:
		return g.Make(ir.SumDistances, t, 0, graph.None, sums, g.Const(bytes, 0))
	default:
		return g.BinaryConst(graph.LShr, g.BinaryConst(graph.Mul, v.reinterpret(t, sums), 0x01010101), width-8)
	}
}

// funnel takes amounts that are constant and leave no lane whole.
func (v vectors) funnel(op graph.Op, high, low, amount graph.Node) graph.Node {
	g, t := v.g, v.g.Type(high)
	if g.Op(amount) != graph.Const {
		return graph.None
	}
	width := t.Elem().Bits()
	left, right := make([]int64, t.Lanes()), make([]int64, t.Lanes())
	for i := range left {
		left[i] = ir.Lane(g, amount, i) & (width - 1)
		right[i] = width - left[i]
	}
	if slices.Contains(left, 0) {
		return graph.None
	}
	if op == graph.FunnelR {
		left, right = right, left
	}
	upper := v.try(graph.Shl, t, 0, high, ir.VectorConst(g, t, left))
	return v.try(graph.Or, t, 0, upper, v.try(graph.LShr, t, 0, low, ir.VectorConst(g, t, right)))
}

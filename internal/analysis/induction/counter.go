// Package induction finds the values that move by a constant in each iteration of a loop.
//
// A Counter is such a phi, and the graph alone shows it. A Loop, which needs a schedule, adds the
// affine values that are derived from counters, and the tests that end the loop.
// All of it expects value numbering to have run: constants are on the right, and equal steps are one node.
package induction

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// Counter is a phi that takes Start from one edge, and Next, which is itself plus Step, from all the others.
// Those are back edges, since Next needs the phi.
type Counter struct {
	Phi, Start, Next graph.Node
	Step             int64
	NoSignedWrap     bool // if it wraps as a signed number, it is poison from then on
}

// Advances reports whether next is value plus or minus something.
func Advances(g *graph.Graph, next, value graph.Node) bool {
	return isSum(g.Op(next)) && g.Left(next) == value
}

// IsStep reports whether n advances a phi, by any amount, and is that phi's next value on some edge.
func IsStep(g *graph.Graph, n graph.Node) bool {
	const maxEdges = 8 // that are looked at
	if !isSum(g.Op(n)) || g.Op(g.Left(n)) != graph.Phi {
		return false
	}
	values := g.Operands(g.Left(n))
	return slices.Contains(values[:min(len(values), maxEdges)], n)
}

func isSum(op graph.Op) bool { return op == graph.Add || op == graph.AddPtr || op == graph.Sub }

// Increment is the constant that next adds to its left operand, if that is what it does.
func Increment(g *graph.Graph, next graph.Node) (step int64, ok bool) {
	if !isSum(g.Op(next)) || !g.Type(next).IsWord() {
		return 0, false
	}
	if step, ok = g.Int(g.Right(next)); g.Op(next) == graph.Sub {
		step = g.Type(next).Wrap(-step)
	}
	return step, ok
}

// CounterOf describes n if it is a counter.
func CounterOf(g *graph.Graph, n graph.Node) (Counter, bool) {
	return CounterBehind(g, n, func(n graph.Node) graph.Node { return n })
}

// CounterBehind is CounterOf for a graph with copies in it. Origin gives the value that a node is a copy of.
func CounterBehind(g *graph.Graph, n graph.Node, origin func(graph.Node) graph.Node) (Counter, bool) {
	if g.Op(n) != graph.Phi {
		return Counter{}, false
	}
	c := Counter{Phi: n}
	for _, in := range g.Operands(n) {
		next := origin(in)
		switch step, ok := Increment(g, next); {
		case ok && origin(g.Left(next)) == n && (c.Next == graph.None || c.Next == next):
			c.Next, c.Step = next, step
		case c.Start == graph.None:
			c.Start = in
		default:
			return Counter{}, false
		}
	}
	// The least number is its own negation, so to subtract it promises something else than to add it.
	negatesLeast := g.Op(c.Next) == graph.Sub && g.Is(g.Right(c.Next), c.Step)
	c.NoSignedWrap = g.Flags(c.Next)&graph.NoSignedWrap != 0 && !negatesLeast
	return c, c.Next != graph.None && c.Start != graph.None
}

// Trips is the number, from 1, of the first iteration in which cond has the given truth, or 0 if that is
// not known to be within limit. It runs the counters of the Region header, so cond need not be affine.
func Trips(g *graph.Graph, header, cond graph.Node, truth bool, limit int) int {
	const maxDepth = 4
	for k := range limit {
		v, known := evaluate(g, header, cond, int64(k), maxDepth)
		if !known || v.base != graph.None {
			break
		}
		if (v.number != 0) == truth {
			return k + 1
		}
	}
	return 0
}

// relative is a number or, if it has a base, the address that lies so far past that.
type relative struct {
	base   graph.Node
	number int64
}

func relativeOf(g *graph.Graph, n graph.Node) relative {
	if k, isNumber := g.Int(n); isNumber {
		return relative{number: k}
	}
	base, offset := ir.SplitOffset(g, n)
	return relative{base, offset}
}

// evaluate is the value in iteration k of a function of constants and of counters that start at constants.
// Addresses count too if they are only compared with others that have the same base.
func evaluate(g *graph.Graph, header, n graph.Node, k int64, depth int) (v relative, known bool) {
	if c, ok := CounterOf(g, n); ok && g.ControlOf(n) == header {
		v = relativeOf(g, c.Start)
		return relative{v.base, g.Type(n).Wrap(v.number + k*c.Step)}, true
	}
	op, operands := g.Op(n), g.Operands(n)
	if op == graph.AddPtr && g.Op(operands[1]) == graph.Const && depth > 0 {
		v, known = evaluate(g, header, operands[0], k, depth-1)
		offset, _ := g.Int(operands[1])
		return relative{v.base, v.number + offset}, known
	}
	var values [3]relative
	computes := op.IsPure() && op != graph.Phi && op != graph.Load && len(operands) > 0 && len(operands) <= len(values)
	if depth == 0 || !computes || !eval.Of(g, n).FitsWords() {
		return relativeOf(g, n), true
	}
	for i, in := range operands {
		if values[i], known = evaluate(g, header, in, k, depth-1); !known {
			return v, false
		}
	}
	x, y, z := values[0], values[1], values[2]
	switch {
	case op == graph.Cmp && x.base == y.base && x.base != graph.None && (g.Cond(n) == graph.Eq || g.Cond(n) == graph.Ne):
	case x.base != graph.None || y.base != graph.None || z.base != graph.None:
		return relative{base: n}, true
	}
	v.number, known = eval.Of(g, n).Eval(x.number, y.number, z.number)
	return v, known
}

// Package floats uses what fast-math flags allow, where that depends on the machine or on loops.
package floats

import (
	"pablo/graph"
	"pablo/internal/analysis/induction"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
	"pablo/internal/ir/module"
	"pablo/internal/target"
	"pablo/sched"
)

// Relax fuses products into the sums that take them, and turns a loop's divisions by an invariant into products.
func Relax(f *module.Function, s *sched.Schedule) {
	g := f.Graph
	s.Place(g)
	for _, n := range s.Live {
		g.Position = g.PositionOf(n)
		switch op, loop := g.Op(n), s.LoopOf(s.BlockOf(n)); {
		case (op == graph.FAdd || op == graph.FSub) && hasFused(f, g.Type(n).Elem()):
			fuse(g, n)
		case op == graph.FDiv && loop != 0 && induction.IsInvariant(g, s, loop, g.Right(n)):
			useReciprocal(g, n)
		}
	}
}

func hasFused(f *module.Function, t graph.Type) bool {
	return f.Machine.LaneTime(target.LaneOp{Op: ir.FusedMulAdd, To: t, From: t}) != target.Unbounded
}

func fuse(g *graph.Graph, sum graph.Node) {
	for side := graph.InLeft; side <= graph.InRight; side++ {
		product, addend := g.In(sum, side), g.In(sum, graph.InLeft+graph.InRight-side)
		flags := g.Flags(sum) & g.Flags(product)
		isFusable := g.Op(product) == graph.FMul && g.UseCount(product) == 1 && flags&graph.Contracts != 0
		if !isFusable || !g.Permit("fused multiply-add") {
			continue
		}
		factor := g.Left(product)
		switch {
		case g.Op(sum) == graph.FAdd:
		case side == graph.InLeft:
			addend = g.Unary(graph.FNeg, addend)
		default:
			factor = g.Unary(graph.FNeg, factor)
		}
		fused := g.MakeFlagged(ir.FusedMulAdd, flags, g.Type(sum), 0, graph.None, factor, g.Right(product), addend)
		g.Replace(sum, fused)
		return
	}
}

func useReciprocal(g *graph.Graph, quotient graph.Node) {
	t, flags := g.Type(quotient), g.Flags(quotient)
	if flags&graph.Reciprocals == 0 || t != graph.F32 && t != graph.F64 || !g.Permit("product with the reciprocal") {
		return
	}
	reciprocal := g.Binary(graph.FDiv, g.Const(t, eval.FloatPattern(t, 1)), g.Right(quotient))
	g.Replace(quotient, g.MakeFlagged(graph.FMul, flags, t, 0, graph.None, g.Left(quotient), reciprocal))
}

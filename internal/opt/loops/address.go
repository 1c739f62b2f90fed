package loops

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
)

// index is the offset sum << shift of an address, where sum is an Add or a Sub.
type index struct {
	sum   graph.Node
	shift int64
}

// SplitAddresses rewrites p + (i + k) * s, in an innermost loop where only i varies, as
// (p + k * s) + i * s. The first part is hoisted, and an addressing mode does the rest.
func (o *Optimizer) SplitAddresses(g *graph.Graph) {
	indexesBySum := func(n graph.Node) bool {
		return g.Op(n) == graph.AddPtr && g.Type(n) == graph.Ptr && o.indexOf(n).sum != graph.None
	}
	for _, address := range o.findPlaced(g, indexesBySum) {
		if b := o.BlockOf(address); b != cfg.None && o.LoopOf(b) != 0 && o.Loops[o.LoopOf(b)].Innermost {
			o.splitAddress(address, o.LoopOf(b))
		}
	}
}

func (o *Optimizer) indexOf(address graph.Node) index {
	const maxScaleShift = 3
	g := o.g
	x := index{sum: g.Right(address)}
	if g.Op(x.sum) == graph.Shl {
		k, ok := g.Int(g.Right(x.sum))
		if !ok || k < 0 || k > maxScaleShift {
			return index{}
		}
		x = index{g.Left(x.sum), k}
	}
	if op := g.Op(x.sum); op != graph.Add && op != graph.Sub || g.Op(g.Right(x.sum)) == graph.Const {
		return index{}
	}
	return x
}

func (o *Optimizer) splitAddress(address graph.Node, id cfg.LoopID) {
	g, x := o.g, o.indexOf(address)
	if x.sum == graph.None {
		return
	}
	base, varying, fixed := g.Left(address), g.Left(x.sum), g.Right(x.sum)
	if g.Op(x.sum) == graph.Add && o.isInvariant(varying, id) {
		varying, fixed = fixed, varying
	}
	onePartVaries := o.isInvariant(base, id) && o.isInvariant(fixed, id) && !o.isInvariant(varying, id)
	if !onePartVaries || o.isCarried(x.sum) || !g.Permit("invariant part of an address") {
		return
	}
	g.Position = g.PositionOf(address)
	if fixed = g.BinaryConst(graph.Shl, fixed, x.shift); g.Op(x.sum) == graph.Sub {
		fixed = ir.Neg(g, fixed)
	}
	base = g.Binary(graph.AddPtr, base, fixed)
	g.Replace(address, g.Binary(graph.AddPtr, base, g.BinaryConst(graph.Shl, varying, x.shift)))
}

// isCarried reports whether a phi takes n, which is then computed in any case.
func (o *Optimizer) isCarried(n graph.Node) bool {
	for user := range o.g.Uses(n) {
		if o.g.Op(user) == graph.Phi {
			return true
		}
	}
	return false
}

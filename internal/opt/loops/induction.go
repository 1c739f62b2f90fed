package loops

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
)

// SimplifyInduction makes each counter that is used as an index 64 bits wide, so that no
// iteration extends it, and replaces a counter's product with an invariant by a counter of its own.
func (o *Optimizer) SimplifyInduction(g *graph.Graph) {
	if !o.GiveEntries(g) {
		return
	}
	placed := false
	for id := cfg.LoopID(1); int(id) < len(o.Loops); id++ {
		if o.Loops[id].Irreducible {
			continue
		}
		o.phis = g.Phis(o.phis[:0], o.Blocks[o.Loops[id].Header].Head)
		for _, phi := range o.phis {
			v, ok := o.inductionOf(phi, &o.Loops[id])
			if !ok {
				continue
			}
			if !placed {
				// Nothing has changed yet, so the blocks stay as they are.
				o.Place(g)
				placed = true
			}
			g.Line = g.LineOf(v.next)
			if o.Loops[id].Innermost {
				o.reduceProducts(v, id)
			}
			o.widen(v, id)
		}
	}
}

// newCounter makes a phi that starts at start and goes up by step where v does.
func (o *Optimizer) newCounter(v induction, start, step graph.Node, flags graph.Flags) (phi, next graph.Node) {
	g := o.g
	phi = g.AddPhi(g.ControlOf(v.phi), g.Type(start))
	next = g.MakeFlagged(graph.Add, flags, g.Type(start), 0, graph.None, phi, step)
	for i, in := range g.Operands(v.phi) {
		if in == v.next {
			g.SetInput(phi, 1+i, next)
		} else {
			g.SetInput(phi, 1+i, start)
		}
	}
	return phi, next
}

// widen relies on the step not wrapping: if it does, the old counter is poison from then on.
func (o *Optimizer) widen(v induction, id cfg.LoopID) {
	g := o.g
	t := g.Type(v.phi)
	if t == graph.I64 || g.Flags(v.next)&graph.NoSignedWrap == 0 {
		return
	}
	start, known := g.Int(v.start)
	o.values = o.values[:0]
	o.findExtensions(v.phi, known && start >= 0 && v.step > 0, id, maxIndexDepth)
	if len(o.values) == 0 || !g.Permit("widen a counter") {
		return
	}
	phi, next := o.newCounter(v, g.Convert(graph.Sext, graph.I64, v.start), g.Const(graph.I64, v.step), graph.NoSignedWrap)
	var widened func(n graph.Node) graph.Node
	widened = func(n graph.Node) graph.Node {
		switch {
		case n == v.phi:
			return phi
		case n == v.next:
			return next
		case o.isInvariant(n, id):
			return g.Convert(graph.Sext, graph.I64, n)
		}
		return g.MakeFlagged(g.Op(n), graph.NoSignedWrap, graph.I64, 0, graph.None, widened(g.In(n, 1)), widened(g.In(n, 2)))
	}
	for _, extension := range o.values {
		g.Replace(extension, widened(g.In(extension, 1)))
	}
	g.Replace(v.next, g.MakeFlagged(graph.Trunc, graph.NoSignedWrap, t, 0, graph.None, next))
	g.Replace(v.phi, g.MakeFlagged(graph.Trunc, graph.NoSignedWrap, t, 0, graph.None, phi))
}

// maxIndexDepth is how many operations may lie between a counter and its extension.
const maxIndexDepth = 3

// findExtensions adds to o.values the sign extensions of n, and of what exact arithmetic with invariants makes of it.
func (o *Optimizer) findExtensions(n graph.Node, neverNegative bool, id cfg.LoopID, depth int) {
	g := o.g
	for user, i := range g.Uses(n) {
		switch op := g.Op(user); op {
		case graph.Sext, graph.Zext:
			if g.Type(user) == graph.I64 && (op == graph.Sext || neverNegative || g.Flags(user)&graph.NonNegative != 0) {
				o.values = append(o.values, user)
			}
		case graph.Add, graph.Sub, graph.Mul, graph.Shl:
			other := g.In(user, 3-i)
			k, constant := g.Int(other)
			if depth > 0 && g.Flags(user)&graph.NoSignedWrap != 0 && o.isInvariant(other, id) && (op != graph.Shl || constant && i == 1) {
				o.findExtensions(user, neverNegative && op != graph.Sub && constant && k >= 0, id, depth-1)
			}
		}
	}
}

// reduceProducts takes only products that every iteration computes, and only a few,
// since each new counter holds a register.
func (o *Optimizer) reduceProducts(v induction, id cfg.LoopID) {
	const maxProducts = 2
	g, header := o.g, o.Loops[id].Header
	o.values = o.values[:0]
	for product, i := range g.Uses(v.phi) {
		if g.Op(product) != graph.Mul || len(o.values) == maxProducts {
			continue
		}
		factor, b := g.In(product, 3-i), o.BlockOf(product)
		if b == cfg.None || o.LoopOf(b) != id || !o.isInvariant(factor, id) {
			continue
		}
		skips := func(latch cfg.Block) bool { return !o.Dominates(b, latch) }
		if !slices.ContainsFunc(o.Preds(header)[1:], skips) {
			o.values = append(o.values, product)
		}
	}
	for _, product := range o.values {
		factor := g.In(product, 1)
		if factor == v.phi {
			factor = g.In(product, 2)
		}
		if g.Permit("product of a counter") {
			phi, _ := o.newCounter(v, g.Binary(graph.Mul, v.start, factor), g.BinaryConst(graph.Mul, factor, v.step), 0)
			g.Replace(product, phi)
		}
	}
}

package loops

import (
	"slices"

	"pablo/internal/cfg"
	"pablo/internal/graph"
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
			if v, ok := o.inductionOf(phi, &o.Loops[id]); ok {
				g.Line = g.LineOf(v.next)
				if o.Loops[id].Innermost && o.hasProduct(v) {
					if !placed {
						o.Place(g)
						placed = true
					}
					o.reduceProducts(v, id)
				}
				o.widen(v)
			}
		}
	}
}

// newCounter makes a phi that starts at start and goes up by step where v does.
func (o *Optimizer) newCounter(v induction, start, step graph.Node, flags graph.Flags) (phi, next graph.Node) {
	g := o.g
	phi = g.AddPhi(g.In(v.phi, 0), g.Type(start))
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
func (o *Optimizer) widen(v induction) {
	g := o.g
	t := g.Type(v.phi)
	if t == graph.I64 || g.Flags(v.next)&graph.NoSignedWrap == 0 {
		return
	}
	start, known := g.Int(v.start)
	neverNegative := known && start >= 0 && v.step > 0
	o.values = o.values[:0]
	for _, value := range [...]graph.Node{v.phi, v.next} {
		for user := range g.Uses(value) {
			if op := g.Op(user); g.Type(user) == graph.I64 && (op == graph.Sext || op == graph.Zext && neverNegative) {
				o.values = append(o.values, user)
			}
		}
	}
	if len(o.values) == 0 || !g.Permit("widen a counter") {
		return
	}
	phi, next := o.newCounter(v, g.Convert(graph.Sext, graph.I64, v.start), g.Const(graph.I64, v.step), graph.NoSignedWrap)
	for _, extension := range o.values {
		if g.In(extension, 1) == v.phi {
			g.Replace(extension, phi)
		} else {
			g.Replace(extension, next)
		}
	}
	g.Replace(v.next, g.MakeFlagged(graph.Trunc, graph.NoSignedWrap, t, 0, graph.None, next))
	g.Replace(v.phi, g.MakeFlagged(graph.Trunc, graph.NoSignedWrap, t, 0, graph.None, phi))
}

func (o *Optimizer) hasProduct(v induction) bool {
	for user := range o.g.Uses(v.phi) {
		if o.g.Op(user) == graph.Mul {
			return true
		}
	}
	return false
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
		if b == cfg.None || o.BlockOf(factor) == cfg.None || o.LoopOf(b) != id || o.InLoop(o.Earliest(factor), id) {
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

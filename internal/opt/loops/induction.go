package loops

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/induction"
)

// SimplifyInduction makes each counter that is used as an index 64 bits wide, so that no
// iteration extends it, and replaces a counter's product with an invariant by a counter of its own.
// It also carries a truth value as one bit.
func (o *Optimizer) SimplifyInduction(g *graph.Graph) {
	o.GiveEntries(g)
	placed := false
	var others []graph.Node
	for id := cfg.LoopID(1); int(id) < len(o.Loops); id++ {
		if o.Loops[id].Irreducible {
			continue
		}
		o.phis = g.Phis(o.phis[:0], o.Blocks[o.Loops[id].Header].Head)
		for _, phi := range o.phis {
			v, ok := induction.CounterOf(g, phi)
			if !ok {
				others = append(others, phi)
				continue
			}
			if !placed {
				// Nothing has changed yet, so the blocks stay as they are.
				o.Place(g)
				placed = true
			}
			g.Position = g.PositionOf(v.Next)
			if o.Loops[id].Innermost {
				o.reduceProducts(v, id)
			}
			o.widen(v, id)
		}
	}
	for _, phi := range others {
		narrowTruth(g, phi)
	}
}

// narrowTruth replaces a phi of extended conditions, as a bool of C is, by a phi of the conditions.
// The conversions then leave the cycle, which shows it to be a reduction.
func narrowTruth(g *graph.Graph, phi graph.Node) {
	t := g.Type(phi)
	isOther := func(n graph.Node) bool {
		isCondition := g.Op(n) == graph.Zext && g.Type(g.Left(n)) == graph.I1
		return !isCondition && !g.Is(n, 0) && !g.Is(n, 1)
	}
	if g.Op(phi) != graph.Phi || !t.IsWord() || t == graph.I1 || slices.ContainsFunc(g.Operands(phi), isOther) {
		return
	}
	if !g.Permit("carry a truth value as one bit") {
		return
	}
	g.Position = g.PositionOf(phi)
	bit := g.AddPhi(g.ControlOf(phi), graph.I1)
	for i := 1; i < len(g.Inputs(phi)); i++ {
		g.SetInput(bit, i, g.Convert(graph.Trunc, graph.I1, g.In(phi, i)))
	}
	g.Replace(phi, g.Convert(graph.Zext, t, bit))
}

// newCounter makes a phi that starts at start and goes up by step where v does.
func newCounter(g *graph.Graph, v induction.Counter, start, step graph.Node, flags graph.Flags) (phi, next graph.Node) {
	phi = g.AddPhi(g.ControlOf(v.Phi), g.Type(start))
	next = g.MakeFlagged(graph.Add, flags, g.Type(start), 0, graph.None, phi, step)
	for i, in := range g.Inputs(v.Phi) {
		switch in {
		case v.Next:
			g.SetInput(phi, i, next)
		case v.Start:
			g.SetInput(phi, i, start)
		}
	}
	return phi, next
}

// widen relies on the step not wrapping: if it does, the old counter is poison from then on.
func (o *Optimizer) widen(v induction.Counter, id cfg.LoopID) {
	g := o.g
	t := g.Type(v.Phi)
	if t == graph.I64 || !v.NoSignedWrap {
		return
	}
	start, known := g.Int(v.Start)
	o.values = o.values[:0]
	o.findExtensions(v.Phi, known && start >= 0 && v.Step > 0, id, maxIndexDepth)
	if len(o.values) == 0 || !g.Permit("widen a counter") {
		return
	}
	first, step := g.Convert(graph.Sext, graph.I64, v.Start), g.Const(graph.I64, v.Step)
	phi, next := newCounter(g, v, first, step, graph.NoSignedWrap)
	var widened func(n graph.Node) graph.Node
	widened = func(n graph.Node) graph.Node {
		switch {
		case n == v.Phi:
			return phi
		case n == v.Next:
			return next
		case o.isInvariant(n, id):
			return g.Convert(graph.Sext, graph.I64, n)
		}
		left, right := widened(g.Left(n)), widened(g.Right(n))
		return g.MakeFlagged(g.Op(n), graph.NoSignedWrap, graph.I64, 0, graph.None, left, right)
	}
	for _, extension := range o.values {
		g.Replace(extension, widened(g.Left(extension)))
	}
	g.Replace(v.Next, g.MakeFlagged(graph.Trunc, graph.NoSignedWrap, t, 0, graph.None, next))
	g.Replace(v.Phi, g.MakeFlagged(graph.Trunc, graph.NoSignedWrap, t, 0, graph.None, phi))
}

// maxIndexDepth is how many operations may lie between a counter and its extension.
const maxIndexDepth = 3

// findExtensions adds to o.values the sign extensions of n, and of what exact arithmetic with invariants makes of it.
func (o *Optimizer) findExtensions(n graph.Node, neverNegative bool, id cfg.LoopID, depth int) {
	g := o.g
	for user, i := range g.Uses(n) {
		switch op := g.Op(user); op {
		case graph.Sext, graph.Zext:
			keepsSign := op == graph.Sext || neverNegative || g.Flags(user)&graph.NonNegative != 0
			if g.Type(user) == graph.I64 && keepsSign {
				o.values = append(o.values, user)
			}
		case graph.Add, graph.Sub, graph.Mul, graph.Shl:
			other := otherOperand(g, user, n)
			k, constant := g.Int(other)
			exact := g.Flags(user)&graph.NoSignedWrap != 0 && (op != graph.Shl || constant && i == graph.InLeft)
			if depth > 0 && exact && o.isInvariant(other, id) {
				o.findExtensions(user, neverNegative && op != graph.Sub && constant && k >= 0, id, depth-1)
			}
		}
	}
}

func otherOperand(g *graph.Graph, n, operand graph.Node) graph.Node {
	if g.Left(n) == operand {
		return g.Right(n)
	}
	return g.Left(n)
}

// reduceProducts takes only products that every iteration computes, and only a few,
// since each new counter holds a register.
func (o *Optimizer) reduceProducts(v induction.Counter, id cfg.LoopID) {
	const maxProducts = 2
	g, header := o.g, o.Loops[id].Header
	o.values = o.values[:0]
	for product := range g.Uses(v.Phi) {
		if g.Op(product) != graph.Mul || len(o.values) == maxProducts {
			continue
		}
		factor, b := otherOperand(g, product, v.Phi), o.BlockOf(product)
		if b == cfg.None || o.LoopOf(b) != id || !o.isInvariant(factor, id) {
			continue
		}
		skips := func(latch cfg.Block) bool { return !o.Dominates(b, latch) }
		if !slices.ContainsFunc(o.Preds(header)[1:], skips) {
			o.values = append(o.values, product)
		}
	}
	for _, product := range o.values {
		if factor := otherOperand(g, product, v.Phi); g.Permit("product of a counter") {
			first, step := g.Binary(graph.Mul, v.Start, factor), g.BinaryConst(graph.Mul, factor, v.Step)
			phi, _ := newCounter(g, v, first, step, 0)
			g.Replace(product, phi)
		}
	}
}

package loops

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
)

// Carry replaces a load of what the iteration before stored last, as in a[i] += a[i-1], by a phi.
// That takes a store and a load out of the chain that such a loop waits on.
func (o *Optimizer) Carry(g *graph.Graph) {
	followsStore := func(n graph.Node) bool { return g.Op(n) == graph.Load && o.lastStore(n) != graph.None }
	for _, load := range o.findPlaced(g, followsStore) {
		if store := o.lastStore(load); store != graph.None && o.BlockOf(load) != cfg.None {
			o.carry(load, store)
		}
	}
}

// lastStore finds the store that ends an iteration, if load begins the next and has the same base.
func (o *Optimizer) lastStore(load graph.Node) graph.Node {
	g := o.g
	state, header := g.In(load, graph.InMemory), g.ControlOf(load)
	if g.Op(state) != graph.Phi || g.ControlOf(state) != header || len(g.Operands(state)) != 2 {
		return graph.None
	}
	base, _ := ir.SplitOffset(g, g.In(load, graph.InAddress))
	for _, store := range g.Operands(state) {
		if g.Op(store) == graph.Store && g.Type(g.In(store, graph.InValue)) == g.Type(load) {
			if to, _ := ir.SplitOffset(g, g.In(store, graph.InAddress)); to == base {
				return store
			}
		}
	}
	return graph.None
}

func (o *Optimizer) carry(load, store graph.Node) {
	g := o.g
	state, header := g.In(load, graph.InMemory), g.ControlOf(load)
	id := o.LoopOf(o.BlockOf(header))
	if id == 0 || o.Loops[id].Irreducible || o.Loops[id].Header != o.BlockOf(header) {
		return
	}
	loop := &o.loop
	loop.Start(g, o.Schedule, id)
	base, from := ir.SplitOffset(g, g.In(load, graph.InAddress))
	_, to := ir.SplitOffset(g, g.In(store, graph.InAddress))
	moves, back := loop.Of(base), o.Blocks[o.Preds(o.Loops[id].Header)[1]].Way
	readsLastStore := moves.Affine && !moves.Assumed && from+moves.Step == to && g.In(state, back) == store
	if !readsLastStore || !g.Permit("load of the last iteration's store") {
		return
	}
	g.Position = g.PositionOf(load)
	before := graph.Cursor{Graph: g, Control: loop.Preheader, Memory: loop.First(state)}
	first := before.Load(g.Type(load), g.Offset(loop.First(base), from), g.Access(load))
	phi := g.AddPhi(header, g.Type(load))
	g.SetInput(phi, loop.Entry, first)
	g.SetInput(phi, back, g.In(store, graph.InValue))
	g.Replace(load, phi)
}

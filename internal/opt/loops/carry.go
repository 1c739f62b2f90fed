package loops

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
)

// maxStepDepth bounds the search for how far an address moves in each iteration.
const maxStepDepth = 5

// Carry replaces a load of what the iteration before stored last, as in a[i] += a[i-1], by a phi.
// That takes a store and a load out of the chain that such a loop waits on.
func (o *Optimizer) Carry(g *graph.Graph) {
	if !o.GiveEntries(g) {
		return
	}
	o.values = o.values[:0]
	for n := range graph.Node(g.Len()) {
		if g.Op(n) == graph.Load && o.lastStore(n) != graph.None {
			o.values = append(o.values, n)
		}
	}
	if len(o.values) == 0 {
		return
	}
	o.Place(g)
	known := graph.Node(g.Len())
	for _, load := range o.values {
		if store := o.lastStore(load); store != graph.None && o.BlockOf(load) != cfg.None {
			o.carry(load, store, known)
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

func (o *Optimizer) carry(load, store, known graph.Node) {
	g := o.g
	state, header := g.In(load, graph.InMemory), g.ControlOf(load)
	id := o.LoopOf(o.BlockOf(header))
	if id == 0 || o.Loops[id].Irreducible || o.Loops[id].Header != o.BlockOf(header) {
		return
	}
	entry := o.entry(&o.Loops[id])
	back := 3 - entry
	base, from := ir.SplitOffset(g, g.In(load, graph.InAddress))
	_, to := ir.SplitOffset(g, g.In(store, graph.InAddress))
	w := walk{o, id, header, entry, known}
	if step, ok := w.step(base, maxStepDepth); !ok || from+step != to || g.In(state, back) != store || !g.Permit("load of the last iteration's store") {
		return
	}
	g.Line = g.LineOf(load)
	first := g.Make(graph.Load, g.Type(load), g.Aux(load), g.In(header, entry), g.In(state, entry), g.Offset(w.first(base), from))
	phi := g.AddPhi(header, g.Type(load))
	g.SetInput(phi, entry, first)
	g.SetInput(phi, back, g.In(store, graph.InValue))
	g.Replace(load, phi)
}

// walk follows an address back to the counters of one loop.
type walk struct {
	*Optimizer
	id     cfg.LoopID
	header graph.Node
	entry  int
	known  graph.Node // the schedule knows the nodes below this
}

// step is how much the I64 n goes up in each iteration, if that is constant.
func (w walk) step(n graph.Node, depth int) (int64, bool) {
	g := w.g
	switch op := g.Op(n); {
	case n >= w.known || depth == 0:
	case w.isInvariant(n, w.id):
		return 0, true
	case op == graph.Phi && g.ControlOf(n) == w.header:
		if next := g.In(n, 3-w.entry); (g.Op(next) == graph.Add || g.Op(next) == graph.AddPtr) && g.In(next, 1) == n {
			return g.Int(g.In(next, 2))
		}
	case op == graph.Add || op == graph.AddPtr:
		x, ok := w.step(g.In(n, 1), depth-1)
		y, also := w.step(g.In(n, 2), depth-1)
		return x + y, ok && also
	case op == graph.Shl || op == graph.Mul:
		x, ok := w.step(g.In(n, 1), depth-1)
		k, constant := g.Uint(g.In(n, 2))
		if op == graph.Shl {
			k = 1 << k
		}
		return x * int64(k), ok && constant
	}
	return 0, false
}

// first is the value in the first iteration of a node that has a step.
func (w walk) first(n graph.Node) graph.Node {
	switch g := w.g; {
	case w.isInvariant(n, w.id):
		return n
	case g.Op(n) == graph.Phi:
		return g.In(n, w.entry)
	default:
		return g.Binary(g.Op(n), w.first(g.In(n, 1)), w.first(g.In(n, 2)))
	}
}

package vectorize

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/induction"
	"pablo/internal/analysis/ranges"
)

// maxBody bounds the nodes of a loop, and with them every recursion in this package.
const maxBody = 160

// loop is what analysis has found out about the loop at hand.
type loop struct {
	back int        // the input of its Region that closes it
	exit graph.Node // the way out

	body       []member     // each after its inputs, unless it is a phi
	phis       int          // how many members are phis, which come first
	accesses   []graph.Node // in an order that the program allows
	reductions []reduction
	test       induction.Test
	backward   bool // the accesses go down through memory
}

// member is a node whose value may differ from one iteration to the next.
type member struct {
	induction.Value
	node   graph.Node
	bounds ranges.Interval
	chain  int           // 1 + the reduction whose running result it is
	wide   [4]graph.Node // its vectors, by the size of their lanes
	result graph.Node    // for a state of memory or a reduction, what the new loop makes in its place
}

// member is n's entry, or nil if n is made before the loop.
func (v *Vectorizer) member(n graph.Node) *member {
	if int(n) >= len(v.slot) || v.slot[n] == 0 {
		return nil
	}
	return &v.body[v.slot[n]-1]
}

// isFixed reports whether n is the same in every iteration, so long as the checks pass.
func (v *Vectorizer) isFixed(n graph.Node) bool { return v.Of(n).IsFixed() }

// analyze reports whether the loop has a shape that can be vectorized. It makes no node.
func (v *Vectorizer) analyze(id cfg.LoopID) bool {
	g, s := v.g, v.Schedule
	header := s.Loops[id].Header
	branch, latch := s.Blocks[header].End, &s.Blocks[s.Preds(header)[1]]
	v.Start(g, s, id)
	v.loop = loop{
		back: latch.Way, exit: g.FindProj(branch, 1-g.Aux(latch.Head)),
		body: v.body[:0], accesses: v.accesses[:0], reductions: v.reductions[:0],
	}
	if !v.collectBody(branch) {
		return false
	}
	test, counted := v.ExitTest(v.exit)
	v.test = test
	return counted && v.findAccesses() && v.findReductions()
}

func (v *Vectorizer) collectBody(branch graph.Node) bool {
	g := v.g
	for n := range g.Uses(v.Header) {
		if g.Op(n) == graph.Phi {
			v.add(n)
		} else if g.Op(n).IsEffect() && g.Op(n) != graph.Store {
			return false
		}
	}
	v.phis = len(v.body)
	for i := range v.phis {
		if !v.collect(g.In(v.body[i].node, v.back), 0) {
			return false
		}
	}
	return v.collect(g.In(branch, graph.InCondition), 0)
}

func (v *Vectorizer) collect(n graph.Node, depth int) bool {
	if v.member(n) != nil || v.IsInvariant(n) {
		return true
	}
	if depth+len(v.body) > maxBody || v.g.Op(n) == graph.MergeMem || int(n) >= len(v.slot) {
		return false
	}
	for _, in := range v.g.Operands(n) {
		if !v.collect(in, depth+1) {
			return false
		}
	}
	v.add(n)
	return true
}

func (v *Vectorizer) add(n graph.Node) {
	v.body = append(v.body, member{Value: v.Of(n), node: n, bounds: v.findBounds(n)})
	v.slot[n] = int32(len(v.body))
}

// accessType is the type of what a Load or Store moves.
func (v *Vectorizer) accessType(n graph.Node) graph.Type {
	if v.g.Op(n) == graph.Store {
		n = v.g.In(n, graph.InValue)
	}
	return v.g.Type(n)
}

// findAccesses lists the loads of the states that an iteration starts with, and then each store
// and the loads of its state.
func (v *Vectorizer) findAccesses() bool {
	g := v.g
	addLoadsAfter := func(store graph.Node) {
		for _, m := range v.body {
			if g.Op(m.node) == graph.Load && v.storeBefore(m.node) == store {
				v.accesses = append(v.accesses, m.node)
			}
		}
	}
	addLoadsAfter(graph.None)
	for _, m := range v.body {
		if g.Op(m.node) == graph.Store {
			v.accesses = append(v.accesses, m.node)
			addLoadsAfter(m.node)
		}
	}
	up, down := false, false
	for _, n := range v.accesses {
		step, t := v.Of(g.In(n, graph.InAddress)).Step, v.accessType(n)
		if !v.isFixed(n) && (max(step, -step) != t.Bytes() || !isLane(t)) {
			return false
		}
		up, down = up || step > 0, down || step < 0
	}
	v.backward = down
	return up != down
}

// storeBefore is the store of the same iteration whose state a load takes, or None.
func (v *Vectorizer) storeBefore(load graph.Node) graph.Node {
	if state := v.g.In(load, graph.InMemory); v.g.Op(state) == graph.Store && v.member(state) != nil {
		return state
	}
	return graph.None
}

func isLane(t graph.Type) bool {
	return t == graph.I8 || t == graph.I16 || t == graph.I32 || t == graph.I64 || t == graph.F32 || t == graph.F64
}

// Package macro optimizes and expands the macro nodes: SafePoint, Allocate, Lock and Unlock.
//
// They stay whole through the optimizer, as in C2, so that it can see what they mean: Eliminate
// removes allocations and locks, and MineStrips and Thin make safepoints rare. Expand then turns each that is left
// into a fast path of ordinary nodes, and a slow one that calls the runtime or leaves native code.
// Each pass needs a swept graph, and value numbering must follow.
package macro

import (
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/induction"
	"pablo/internal/base/park"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/opt/duplicate"
)

// Optimizer holds scratch memory. The zero value is ready, and may be reused.
type Optimizer struct {
	duplicate.Duplicator

	g     *graph.Graph
	nodes []graph.Node
	loop  induction.Loop
	escape
}

// find lists the nodes of g whose op is wanted, and reports whether there are any.
func (o *Optimizer) find(g *graph.Graph, wanted func(graph.Op) bool) bool {
	o.g, o.nodes = g, o.nodes[:0]
	if module.Of(g).Runtime == 0 {
		return false
	}
	for n := range graph.Node(g.Len()) {
		if wanted(g.Op(n)) {
			o.nodes = append(o.nodes, n)
		}
	}
	return len(o.nodes) > 0
}

// Expand leaves no macro in g, and reports whether there was any.
func (o *Optimizer) Expand(g *graph.Graph) bool {
	found := o.find(g, ir.IsMacro)
	g.Because("expand a macro")
	for _, n := range o.nodes {
		g.Position = g.PositionOf(n)
		c := ir.Before(g, n)
		switch g.Op(n) {
		case ir.SafePoint:
			module.LeaveIf(&c, ir.ReadPoll(&c, polledWord(g, n)), true, g.Aux(n), slices.Clone(ir.State(g, n))...)
		case ir.Allocate:
			allocate(&c, n)
		case ir.Lock:
			lock(&c, n)
		case ir.Unlock:
			unlock(&c, g.In(n, graph.InAddress))
		}
		ir.Splice(g, n, c)
	}
	return found
}

func polledWord(g *graph.Graph, safepoint graph.Node) deopt.Word {
	switch {
	case module.Site(g, safepoint).Reason == deopt.InCall:
		return deopt.UnwindWord
	case module.Of(g).Debug.Counted:
		return deopt.CountWord
	}
	return deopt.StopWord
}

// objectAlign is what every allocation is aligned to, and rounded up to.
const objectAlign = 8

var aligned = graph.NewAccess(objectAlign, 0)

// allocate compares the size before it rounds it, so that no size can wrap around and fit.
func allocate(c *graph.Cursor, n graph.Node) {
	arena, size := c.In(n, graph.InAddress), c.In(n, graph.InValue)
	object := c.Load(graph.Ptr, arena, aligned)
	room := c.Binary(graph.Sub, c.Load(graph.Ptr, c.Offset(arena, 8), aligned), object)
	module.LeaveIf(c, c.Compare(graph.Ugt, size, room), true, c.Aux(n), size)
	rounded := c.BinaryConst(graph.And, c.BinaryConst(graph.Add, size, objectAlign-1), -objectAlign)
	c.Store(arena, c.Binary(graph.AddPtr, object, rounded), aligned)
	c.Write(graph.MemSet, aligned, object, c.Const(graph.I8, 0), rounded)
	if result := c.FindProj(n, graph.ProjValue); result != graph.None {
		c.Replace(result, object)
	}
}

func lock(c *graph.Cursor, n graph.Node) {
	address, state := c.In(n, graph.InAddress), slices.Clone(ir.State(c.Graph, n))
	free, held := c.Const(graph.I32, park.Free), c.Const(graph.I32, park.Held)
	old := c.Effect(graph.Ordered, graph.I32, int64(graph.AtomicCompareSwap|graph.Acquire), address, free, held)
	rarely(c, c.CompareConst(graph.Ne, old, park.Free), func(slow *graph.Cursor) {
		taken := slow.Add(graph.Proj, graph.I64, graph.ProjValue, callRuntime(slow, deopt.RequestLock, address))
		module.LeaveIf(slow, slow.CompareConst(graph.Eq, taken, 0), true, slow.Aux(n), state...)
	})
}

func unlock(c *graph.Cursor, address graph.Node) {
	free := c.Const(graph.I32, park.Free)
	old := c.Effect(graph.Ordered, graph.I32, int64(graph.AtomicSwap|graph.Release), address, free)
	rarely(c, c.CompareConst(graph.Eq, old, park.Contended), func(slow *graph.Cursor) {
		callRuntime(slow, deopt.RequestWake, address)
	})
}

// rarely takes a slow path if cond is true, and joins it again.
func rarely(c *graph.Cursor, cond graph.Node, build func(slow *graph.Cursor)) {
	slow := *c
	slow.Control, c.Control = c.Branch(c.Control, cond, graph.Unlikely)
	build(&slow)
	c.Control = c.Add(graph.Region, graph.Control, 0, graph.None, c.Control, slow.Control)
	c.Memory = c.Add(graph.Phi, graph.Memory, 0, c.Control, c.Memory, slow.Memory)
}

var runtimeSignature = graph.Signature{
	Params:  []graph.Param{{Type: graph.I64}, {Type: graph.Ptr}},
	Results: []graph.Param{{Type: graph.I64}},
}

func callRuntime(c *graph.Cursor, request int64, address graph.Node) graph.Node {
	site := graph.CallSite{Signature: &runtimeSignature, Attrs: graph.Cold | graph.NoTail}
	return c.Call(site, ir.Global(c.Graph, module.Of(c.Graph).Runtime), c.Const(graph.I64, request), address)
}

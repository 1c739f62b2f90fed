package calls

import (
	"math"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// neverThrown is the selector of a type that no handler is left to catch.
const neverThrown = math.MaxInt32

var plainResume = &graph.Signature{Params: []graph.Param{{Type: graph.Ptr}}}

// SettleExceptions closes what was left open for the inliner. It drops the handlers that no Catch
// has any more, numbers the types of the others, and resumes without the selector.
func SettleExceptions(f *module.Function) {
	g, handlers := f.Graph, f.Handlers
	f.Handlers = nil
	kept := make([]int64, len(handlers)) // 1 + the new index
	selectors := map[obj.SymbolID]int64{}
	var typeIDs []graph.Node
	for n := range graph.Node(g.Len()) {
		switch op := g.Op(n); {
		case op == graph.Catch:
			if old := g.Aux(n); kept[old] == 0 {
				f.Handlers = append(f.Handlers, handlers[old])
				kept[old] = int64(len(f.Handlers))
			}
			g.SetAux(n, kept[g.Aux(n)]-1)
		case op == ir.TypeID:
			typeIDs = append(typeIDs, n)
		case op == graph.Call && ir.IsResume(g, n):
			dropSelector(g, n)
		}
	}
	for _, handler := range f.Handlers {
		for t := range handler.Types() {
			if selectors[t] == 0 {
				f.Types = append(f.Types, t)
				selectors[t] = int64(len(f.Types))
			}
		}
	}
	g.Because("number of a type")
	for _, n := range typeIDs {
		selector, isCaught := selectors[obj.SymbolID(g.Aux(n))]
		if !isCaught {
			selector = neverThrown
		}
		g.Replace(n, g.Const(graph.I32, selector))
	}
}

func dropSelector(g *graph.Graph, resume graph.Node) {
	g.Because("resume without the selector")
	g.Position = g.PositionOf(resume)
	at, site := ir.Before(g, resume), graph.CallSite{Signature: plainResume, Attrs: graph.NoReturn | graph.NoTail}
	at.Call(site, g.In(resume, graph.InCallee), g.In(resume, graph.InArgs))
	ir.Splice(g, resume, at)
}

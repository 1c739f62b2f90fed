// Package calls rewrites calls that need not stay calls: recursion in tail position becomes a
// loop, other tail calls get a Return of their own, and some C library functions become code.
// It also answers the queries on which the checks of _FORTIFY_SOURCE depend.
package calls

import (
	"slices"

	"pablo/graph"
	"pablo/internal/debug/track"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// recursion is a function's call of itself that can be a jump to its start.
type recursion struct {
	ir.Tail
	pending graph.Node // the operation that is left to do on its result, or None
}

// LoopRecursion turns a function's tail calls of itself into a loop. A call whose result is only
// added to, or the like, counts too: the loop then gathers the other operands in an accumulator.
func LoopRecursion(f *module.Function) {
	g := f.Graph
	if f.Attrs&graph.NoTailCalls != 0 || !callsItself(f) {
		return
	}
	returns, private, ok := surveyFrame(f)
	if !ok {
		return
	}
	var found []recursion
	gather := graph.Dead
	for _, ret := range returns {
		for _, tail := range ir.Tails(g, ret) {
			r, ok := asRecursion(f, tail, private)
			op := g.Op(r.pending)
			gathersAlike := op == graph.Dead || gather == graph.Dead || op == gather
			if ok && gathersAlike && g.Permit("tail recursion") {
				found, gather = append(found, r), max(gather, op)
			}
		}
	}
	if len(found) > 0 {
		makeLoop(f, found, gather, returns)
	}
}

func callsItself(f *module.Function) bool {
	g := f.Graph
	// A stopped program's frames must be those of the source, and a definition may be replaced.
	if len(g.Calls) == 0 || module.Of(g).Safepoints || len(f.Scopes) > 0 || !module.Of(g).Symbols[f.Symbol].IsExact() {
		return false
	}
	for n := range graph.Node(g.Len()) {
		if g.Op(n) == graph.Call && ir.SymbolOf(g, g.In(n, graph.InCallee)) == f.Symbol {
			return true
		}
	}
	return false
}

// surveyFrame lists f's Returns, and says whether it has no stack object and whether one frame can serve many rounds.
func surveyFrame(f *module.Function) (returns []graph.Node, private, ok bool) {
	g := f.Graph
	if f.Signature.Variadic || f.Attrs&graph.ReturnsTwice != 0 ||
		slices.ContainsFunc(f.Signature.Params, func(p graph.Param) bool { return p.Align != 0 || p.Result }) {
		return nil, false, false
	}
	private = true
	for n := range graph.Node(g.Len()) {
		switch g.Op(n) {
		case graph.Return:
			returns = append(returns, n)
		case graph.Local:
			private = false
		case graph.StackAlloc, graph.FrameAddress, graph.ReturnAddress:
			return nil, false, false
		case graph.Call:
			if g.Calls[g.Aux(n)].Attrs&graph.MustTail != 0 {
				return nil, false, false
			}
		}
	}
	return returns, private, true
}

func asRecursion(f *module.Function, t ir.Tail, private bool) (recursion, bool) {
	g, r := f.Graph, recursion{Tail: t}
	site := g.Calls[g.Aux(t.Call)]
	if ir.SymbolOf(g, g.In(t.Call, graph.InCallee)) != f.Symbol || !ir.Matches(site.Signature, f.Signature) ||
		site.Attrs&graph.NoTail != 0 || !private && site.Attrs&graph.Tail == 0 {
		return r, false
	}
	if len(t.Results) == 1 {
		// With these uses alone, the other operand cannot depend on the call.
		result, memory := g.FindProj(t.Call, graph.ProjValue), g.FindProj(t.Call, graph.ProjMemory)
		n := t.Results[0]
		if ir.SoleUser(g, result) == n && g.UseCount(n) == 1 && g.UseCount(memory) == 1 && g.Type(n).IsWord() {
			_, associative := neutrals[g.Op(n)]
			r.pending = n
			return r, associative
		}
	}
	for i, n := range t.Results {
		if n != g.FindProj(t.Call, graph.ProjValue+int64(i)) {
			return r, false
		}
	}
	return r, true
}

// neutrals holds the operations that can gather in any order, and the value that each starts from.
var neutrals = map[graph.Op]int64{graph.Add: 0, graph.Mul: 1, graph.And: -1, graph.Or: 0, graph.Xor: 0}

func makeLoop(f *module.Function, found []recursion, gather graph.Op, returns []graph.Node) {
	g := f.Graph
	const entryWay = 1
	g.Position = g.PositionOf(found[0].Call)
	header := g.Add(graph.Region, graph.Control, 0, graph.None, make([]graph.Node, 1+len(found))...)
	var entries []graph.Node
	for entry := range g.Uses(graph.StartNode) {
		entries = append(entries, entry)
	}
	standIns := make([]graph.Node, len(entries))
	for i, entry := range entries {
		if standIns[i] = header; entry != graph.EntryControl {
			standIns[i] = g.AddPhi(header, g.Type(entry))
			g.SetName(standIns[i], g.Name(entry))
		}
		g.MoveUses(entry, standIns[i])
		g.SetInput(standIns[i], entryWay, entry)
	}
	repairVariables(f.Variables, entries, standIns)
	total := graph.None
	if gather != graph.Dead {
		total = g.AddPhi(header, f.Signature.Results[0].Type)
		g.SetInput(total, entryWay, g.Const(g.Type(total), neutrals[gather]))
	}
	for way, r := range found {
		for i, entry := range entries {
			input := int(g.Aux(entry))
			if input >= graph.ProjValue {
				input += graph.InArgs - graph.ProjValue
			}
			g.SetInput(standIns[i], entryWay+1+way, g.In(r.Call, input))
		}
		if total != graph.None {
			g.SetInput(total, entryWay+1+way, r.gathered(g, total))
		}
		r.Cut(g)
		g.SetInput(r.Call, graph.InControl, graph.TopNode)
	}
	for _, ret := range returns {
		if total != graph.None && g.Op(ret) == graph.Return {
			last := g.In(ret, graph.InResults)
			g.SetInput(ret, graph.InResults, g.Add(gather, g.Type(total), 0, graph.None, total, last))
		}
	}
	// What was known of the parameters' users holds for the first round only.
	g.Folder = nil
}

// repairVariables lets all but Start see the phis in place of the parameters.
func repairVariables(t *track.Tracker, entries, standIns []graph.Node) {
	const atStart, inLoop = 0, 1
	groupOf := func(n graph.Node) int32 {
		if n == graph.StartNode {
			return atStart
		}
		return inLoop
	}
	t.ForgetUnusedParameters()
	isEntry := func(n graph.Node) bool { return slices.Contains(entries, n) }
	t.Substitute(isEntry, groupOf, func(group int32, value graph.Node) graph.Node {
		if group == atStart {
			return value
		}
		return standIns[slices.Index(entries, value)]
	})
}

// gathered is the accumulator after this round.
func (r recursion) gathered(g *graph.Graph, total graph.Node) graph.Node {
	if r.pending == graph.None {
		return total
	}
	operand := g.Left(r.pending)
	if g.ControlOf(operand) == r.Call {
		operand = g.Right(r.pending)
	}
	return g.Add(g.Op(r.pending), g.Type(total), 0, graph.None, total, operand)
}

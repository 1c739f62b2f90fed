package module

import (
	"slices"
	"strconv"
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
)

func init() {
	graph.Define(ir.SafePoint, "SafePoint", graph.AnyNumber, graph.Steps, scopeText)
	graph.Define(ir.Allocate, "Allocate", 3, graph.Steps|graph.Effect, scopeText)
	graph.Define(ir.Lock, "Lock", graph.AnyNumber, graph.Steps|graph.Effect, scopeText)
	graph.Define(ir.Unlock, "Unlock", 2, graph.Steps|graph.Effect, nil)
	graph.Define(ir.Leave, "Leave", graph.AnyNumber, graph.Steps|graph.Ends, scopeText)
	graph.Define(ir.StackEnd, "StackEnd", 0, graph.Pure, nil)
	graph.Define(ir.Poll, "Poll", 1, graph.Traps, nil)
}

// Scope says what n's state inputs are.
func Scope(g *graph.Graph, n graph.Node) deopt.Scope { return FunctionOf(g).Scopes[g.Aux(n)] }

// Site is the innermost site of n's scope.
func Site(g *graph.Graph, n graph.Node) *deopt.Site { return Scope(g, n).Sites[0] }

// AddScope returns the Aux for a node with the given scope.
func AddScope(g *graph.Graph, s deopt.Scope) int64 {
	f := FunctionOf(g)
	f.Scopes = append(f.Scopes, s)
	return int64(len(f.Scopes) - 1)
}

// CallerState is the SafePoint that holds a caller's state during a call, or None.
func CallerState(g *graph.Graph, call graph.Node) graph.Node {
	next := ir.Successor(g, g.FindProj(call, graph.ProjControl))
	if g.Op(next) == ir.SafePoint && Site(g, next).Reason == deopt.InCall {
		return next
	}
	return graph.None
}

// AddCaller extends n's state with that of the call into which n has been inlined.
func AddCaller(g *graph.Graph, n, caller graph.Node) {
	g.SetAux(n, AddScope(g, deopt.Scope{Sites: slices.Concat(Scope(g, n).Sites, Scope(g, caller).Sites)}))
	g.AppendInputs(n, slices.Clone(ir.State(g, caller))...)
}

// AddSite is AddScope for a single site.
func AddSite(g *graph.Graph, site *deopt.Site) int64 {
	return AddScope(g, deopt.Scope{Sites: []*deopt.Site{site}})
}

func macro(c *graph.Cursor, op graph.Op, aux int64, operands ...graph.Node) graph.Node {
	n := c.Add(op, graph.Tuple, aux, c.Control, append([]graph.Node{c.Memory}, operands...)...)
	c.Control = c.Add(graph.Proj, graph.Control, graph.ProjControl, n)
	if op.IsEffect() {
		c.Memory = c.Add(graph.Proj, graph.Memory, graph.ProjMemory, n)
	}
	return n
}

// SafePoint appends a place where the code can be stopped, with a value for each variable of the site.
func SafePoint(c *graph.Cursor, site *deopt.Site, state ...graph.Node) {
	macro(c, ir.SafePoint, AddSite(c.Graph, site), state...)
}

// Allocate appends an allocation, and returns its address. An arena is two words, both multiples of
// 8: its first free address, and its end.
func Allocate(c *graph.Cursor, site *deopt.Site, arena, size graph.Node) graph.Node {
	return c.Add(graph.Proj, graph.Ptr, graph.ProjValue, macro(c, ir.Allocate, AddSite(c.Graph, site), arena, size))
}

// Lock appends the taking of a lock. The state is that before it is taken.
func Lock(c *graph.Cursor, site *deopt.Site, address graph.Node, state ...graph.Node) {
	c.AppendInputs(macro(c, ir.Lock, AddSite(c.Graph, site), address), state...)
}

// Unlock appends the release of a lock.
func Unlock(c *graph.Cursor, address graph.Node) { macro(c, ir.Unlock, 0, address) }

// Guard leaves native code unless cond holds. It is an ordinary branch, so every pass learns from it.
func Guard(c *graph.Cursor, site *deopt.Site, cond graph.Node, state ...graph.Node) {
	LeaveIf(c, cond, false, AddSite(c.Graph, site), state...)
}

// LeaveIf leaves native code, with the given scope and state, if cond has the given truth.
func LeaveIf(c *graph.Cursor, cond graph.Node, truth bool, scope int64, state ...graph.Node) {
	const never graph.Probability = 1
	out := *c
	if truth {
		out.Control, c.Control = c.Branch(c.Control, cond, never)
	} else {
		c.Control, out.Control = c.Branch(c.Control, cond, never.Negated())
	}
	Deoptimize(&out, scope, state...)
}

// Deoptimize ends a path in a Leave.
func Deoptimize(c *graph.Cursor, scope int64, state ...graph.Node) {
	c.AppendInputs(c.Add(ir.Leave, graph.Void, scope, c.Control, c.Memory), state...)
}

func scopeText(g *graph.Graph, n graph.Node) string {
	text := "[" + Site(g, n).Reason.String()
	for _, site := range Scope(g, n).Sites {
		text += " " + quotedIfOdd(site.Function) + ":" + quotedIfOdd(site.Block)
	}
	return text + "]"
}

func quotedIfOdd(name string) string {
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` || strings.ContainsAny(name, " :]") {
		return quoted
	}
	return name
}

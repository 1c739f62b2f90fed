package graph

import (
	"slices"

	"pablo/internal/ir/deopt"
	"pablo/internal/obj"
)

// These ops let code stop early, allocate and lock. The Aux of those with a state names one of
// Graph.Scopes, and the state is their last inputs. The first four are macros: each has a result
// ProjControl, and is expanded into a fast and a slow path once the optimizer is done.
const (
	SafePoint Op = firstRuntimeOp + iota // memory, state; it may leave, and changes no memory
	Allocate                             // memory, arena, I64 size, which is also its state; results as a Call's: zeroed memory
	Lock                                 // memory, address of an I32, state; results: ProjControl, ProjMemory
	Unlock                               // memory, address; the same results

	Leave    // memory, state; it leaves native code
	StackEnd // the address of the last byte of the native stack
	Poll     // StackEnd; an I1 that says if the deopt.Word in Aux asks for a stop
)

func init() {
	copy(ops[firstRuntimeOp:], []opInfo{
		{"SafePoint", variadic, steps},
		{"Allocate", 3, steps | effect},
		{"Lock", variadic, steps | effect},
		{"Unlock", 2, steps | effect},
		{"Leave", variadic, steps},
		{"StackEnd", 0, pure},
		{"Poll", 1, traps},
	})
}

// IsMacro reports whether op must be expanded before instructions are selected.
func (op Op) IsMacro() bool { return SafePoint <= op && op <= Unlock }

// GoesOn reports whether op is a step within a block, whose ProjControl follows it.
func (op Op) GoesOn() bool { return op == Call || op.IsMacro() }

// MayEnd reports whether op can be the end of a run, and so takes memory without changing it.
func (op Op) MayEnd() bool { return op == Return || op == Halt || op == Leave || op == SafePoint }

// HasScope reports whether op has a state.
func (op Op) HasScope() bool { return op == Leave || op.IsMacro() && op != Unlock }

// FirstState is the input at which the state of an op starts.
func (op Op) FirstState() int {
	if op == Allocate || op == Lock {
		return InValue
	}
	return InResults
}

// Scope says what n's state inputs are.
func (g *Graph) Scope(n Node) deopt.Scope { return g.Scopes[g.Aux(n)] }

// Site is the innermost site of n's scope.
func (g *Graph) Site(n Node) *deopt.Site { return g.Scopes[g.Aux(n)].Sites[0] }

// State lists n's state inputs. The caller must not change the slice.
func (g *Graph) State(n Node) []Node { return g.Inputs(n)[g.Op(n).FirstState():] }

// AddScope returns the Aux for a node with the given scope.
func (g *Graph) AddScope(s deopt.Scope) int64 {
	g.Scopes = append(g.Scopes, s)
	return int64(len(g.Scopes) - 1)
}

// CallerState is the SafePoint that holds a caller's state during a call, or None.
func (g *Graph) CallerState(call Node) Node {
	next := g.Successor(g.FindProj(call, ProjControl))
	if g.Op(next) == SafePoint && g.Site(next).Reason == deopt.InCall {
		return next
	}
	return None
}

// AddCaller extends n's state with that of the call into which n has been inlined.
func (g *Graph) AddCaller(n, caller Node) {
	g.SetAux(n, g.AddScope(deopt.Scope{Sites: slices.Concat(g.Scope(n).Sites, g.Scope(caller).Sites)}))
	g.AppendInputs(n, slices.Clone(g.State(caller))...)
}

// Bypass removes a macro, whose control and memory pass straight through.
func (g *Graph) Bypass(n Node) { g.Splice(n, g.Before(n)) }

// Before is the point just before a macro.
func (g *Graph) Before(n Node) Cursor { return Cursor{g, g.In(n, InControl), g.In(n, InMemory)} }

// Splice removes a macro whose value is unused. What followed it goes on from c.
func (g *Graph) Splice(n Node, c Cursor) {
	if memory := g.FindProj(n, ProjMemory); memory != None {
		g.Replace(memory, c.Memory)
	}
	g.Replace(g.FindProj(n, ProjControl), c.Control)
	g.Remove(n)
}

// DeclareRuntime must be called on a module whose graphs may hold any of these ops, before it is compiled.
func (m *Module) DeclareRuntime() {
	if m.Runtime == 0 {
		m.Runtime = m.Add(obj.Symbol{Name: deopt.RuntimeSymbol, Kind: obj.Function})
	}
}

// DeclareLibrary lets passes call a C function. A module with an Allocate needs memset.
func (m *Module) DeclareLibrary(name string) {
	if m.Library == nil {
		m.Library = map[string]obj.SymbolID{}
	}
	if m.Library[name] == 0 {
		m.Library[name] = m.Add(obj.Symbol{Name: name, Kind: obj.Function, NoPLT: m.AvoidsPLT})
	}
}

// AddSite is AddScope for a single site.
func (g *Graph) AddSite(site *deopt.Site) int64 {
	return g.AddScope(deopt.Scope{Sites: []*deopt.Site{site}})
}

func (c *Cursor) macro(op Op, aux int64, operands ...Node) Node {
	n := c.effect(op, Tuple, aux, operands)
	c.Control = c.Add(Proj, Control, ProjControl, n)
	if op.IsEffect() {
		c.Memory = c.Add(Proj, Memory, ProjMemory, n)
	}
	return n
}

// SafePoint appends a place where the code can be stopped, with a value for each variable of the site.
func (c *Cursor) SafePoint(site *deopt.Site, state ...Node) {
	c.macro(SafePoint, c.AddSite(site), state...)
}

// Allocate appends an allocation, and returns its address. An arena is two words, both multiples of
// 8: its first free address, and its end.
func (c *Cursor) Allocate(site *deopt.Site, arena, size Node) Node {
	return c.Add(Proj, Ptr, ProjValue, c.macro(Allocate, c.AddSite(site), arena, size))
}

// Lock appends the taking of a lock. The state is that before it is taken.
func (c *Cursor) Lock(site *deopt.Site, address Node, state ...Node) {
	c.AppendInputs(c.macro(Lock, c.AddSite(site), address), state...)
}

// Unlock appends the release of a lock.
func (c *Cursor) Unlock(address Node) { c.macro(Unlock, 0, address) }

// Guard leaves native code unless cond holds. It is an ordinary branch, so every pass learns from it.
func (c *Cursor) Guard(site *deopt.Site, cond Node, state ...Node) {
	c.LeaveIf(cond, false, c.AddSite(site), state...)
}

// LeaveIf leaves native code, with the given scope and state, if cond has the given truth.
func (c *Cursor) LeaveIf(cond Node, truth bool, scope int64, state ...Node) {
	const never Probability = 1
	out := *c
	if truth {
		out.Control, c.Control = c.Branch(c.Control, cond, never)
	} else {
		c.Control, out.Control = c.Branch(c.Control, cond, never.Negated())
	}
	out.Deoptimize(scope, state...)
}

// Deoptimize ends a path in a Leave.
func (c *Cursor) Deoptimize(scope int64, state ...Node) { c.effect(Leave, Void, scope, state) }

// Poll reads a word of the native stack, here.
func (c *Cursor) Poll(word deopt.Word) Node {
	return c.Add(Poll, I1, int64(word), c.Control, c.Make(StackEnd, Ptr, 0, None))
}

func (g *Graph) scopeText(n Node) string {
	text := "[" + g.Site(n).Reason.String()
	for _, site := range g.Scope(n).Sites {
		text += " " + plainOrQuoted(site.Function) + ":" + plainOrQuoted(site.Block)
	}
	return text + "]"
}

package ir

import (
	"pablo/graph"
	"pablo/internal/ir/deopt"
)

// These ops let code stop early, allocate and lock. The Aux of those with a state names one of
// its function's Scopes, and the state is their last inputs. The first four are macros: each has a result
// ProjControl, and is expanded into a fast and a slow path once the optimizer is done.
const (
	SafePoint graph.Op = firstRuntimeOp + iota // memory, state; it may leave, and changes no memory
	Allocate                                   // memory, arena, I64 size (its state); gives zeroed memory
	Lock                                       // memory, address of an I32, state; results: ProjControl, ProjMemory
	Unlock                                     // memory, address; the same results

	Leave    // memory, state; it leaves native code
	StackEnd // the address of the last byte of the native stack
	Poll     // StackEnd; an I1 that says if the deopt.Word in Aux asks for a stop
)

// IsMacro reports whether op must be expanded before instructions are selected.
func IsMacro(op graph.Op) bool { return SafePoint <= op && op <= Unlock }

// GoesOn reports whether op is a step within a block, whose ProjControl follows it.
func GoesOn(op graph.Op) bool { return op == graph.Call || IsMacro(op) }

// MayEnd reports whether op can be the end of a run, and so takes memory without changing it.
func MayEnd(op graph.Op) bool {
	return op == graph.Return || op == graph.Halt || op == Leave || op == SafePoint
}

// HasScope reports whether op has a state.
func HasScope(op graph.Op) bool { return op == Leave || IsMacro(op) && op != Unlock }

// FirstState is the input at which the state of an op starts.
func FirstState(op graph.Op) int {
	if op == Allocate || op == Lock {
		return graph.InValue
	}
	return graph.InResults
}

// State lists n's state inputs. The caller must not change the slice.
func State(g *graph.Graph, n graph.Node) []graph.Node { return g.Inputs(n)[FirstState(g.Op(n)):] }

// Bypass removes a macro, whose control and memory pass straight through.
func Bypass(g *graph.Graph, n graph.Node) { Splice(g, n, Before(g, n)) }

// Before is the point just before an effect, a load or a macro.
func Before(g *graph.Graph, n graph.Node) graph.Cursor {
	return graph.Cursor{Graph: g, Control: g.ControlOf(n), Memory: g.In(n, graph.InMemory)}
}

// Splice removes a macro whose value is unused. What followed it goes on from c.
func Splice(g *graph.Graph, n graph.Node, c graph.Cursor) {
	if memory := g.FindProj(n, graph.ProjMemory); memory != graph.None {
		g.Replace(memory, c.Memory)
	}
	g.Replace(g.FindProj(n, graph.ProjControl), c.Control)
	g.Remove(n)
}

// ReadPoll reads a word of the native stack, here.
func ReadPoll(c *graph.Cursor, word deopt.Word) graph.Node {
	return c.Add(Poll, graph.I1, int64(word), c.Control, c.Make(StackEnd, graph.Ptr, 0, graph.None))
}

package ir

import "pablo/graph"

// TypeID is the I32 that a Landing gives for an exception of the type whose symbol is Aux. Each
// function numbers its own types, so it stays open until inlining is over.
const TypeID = Poll + 1

func init() { graph.Define(TypeID, "TypeID", 0, graph.Pure, nil) }

// The values of a Landing.
const (
	ProjException = graph.ProjValue + iota
	ProjSelector
)

// ResumeName is the routine that goes on unwinding after a clean-up.
const ResumeName = "_Unwind_Resume"

// resumeSignature has the selector as well as the exception, for the caller that inlines the call and catches it.
var resumeSignature = &graph.Signature{Params: []graph.Param{{Type: graph.Ptr}, {Type: graph.I32}}}

// Resume ends a path by passing an exception on to the callers. The routine is ResumeName's address.
func Resume(c *graph.Cursor, routine, exception, selector graph.Node) {
	c.Call(graph.CallSite{Signature: resumeSignature, Attrs: graph.NoReturn}, routine, exception, selector)
	c.Halt(false)
}

// IsResume reports whether Resume made a call.
func IsResume(g *graph.Graph, call graph.Node) bool {
	return g.Calls[g.Aux(call)].Signature == resumeSignature
}

// MayUnwind reports whether an exception can leave a call that has these attributes.
func MayUnwind(attrs graph.Attrs) bool { return attrs&(graph.NoUnwind|graph.WillReturn) == 0 }

// Unwound is the point at which an exception has landed, and what it is.
type Unwound struct{ Control, Memory, Exception, Selector graph.Node }

// Catch follows the call that c has just made, and moves c to where that has returned.
func Catch(c *graph.Cursor, handler int64) Unwound {
	catch := c.Add(graph.Catch, graph.Tuple, handler, c.Control)
	c.Control = c.Add(graph.Proj, graph.Control, graph.ProjReturned, catch)
	unwound := c.Add(graph.Proj, graph.Control, graph.ProjUnwound, catch)
	return UnwoundAt(c.Graph, c.Add(graph.Landing, graph.Tuple, 0, unwound, c.Memory))
}

// UnwoundAt is the point just after a Landing.
func UnwoundAt(g *graph.Graph, landing graph.Node) Unwound {
	return Unwound{
		Control:   g.ControlOf(landing),
		Memory:    Proj(g, landing, graph.ProjMemory, graph.Memory),
		Exception: Proj(g, landing, ProjException, graph.Ptr),
		Selector:  Proj(g, landing, ProjSelector, graph.I32),
	}
}

// CatchOf is the Catch that follows a call, or None.
func CatchOf(g *graph.Graph, call graph.Node) graph.Node {
	if next := SoleUser(g, g.FindProj(call, graph.ProjControl)); g.Op(next) == graph.Catch {
		return next
	}
	return graph.None
}

// CaughtCall is the call that a Catch follows.
func CaughtCall(g *graph.Graph, catch graph.Node) graph.Node { return g.ControlOf(g.ControlOf(catch)) }

// LandingOf is the Landing of a Catch.
func LandingOf(g *graph.Graph, catch graph.Node) graph.Node {
	for user := range g.Uses(g.FindProj(catch, graph.ProjUnwound)) {
		if g.Op(user) == graph.Landing {
			return user
		}
	}
	return graph.None
}

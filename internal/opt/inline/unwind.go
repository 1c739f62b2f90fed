package inline

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// unwinding is what it takes to inline a call that is caught: whatever exception would have left the
// callee must come to the call's Landing.
type unwinding struct {
	landing  graph.Node   // of the call at hand, or None
	throwers []graph.Node // the copies of the callee's calls that may unwind
	unwound  []ir.Unwound // the paths to the landing
	adopted  []int64      // by handler of the callee: 1 + the index of the caller's copy
}

// detachCatch makes a call seem uncaught. Its Catch stays, with its Landing, until joinUnwinding.
func (in *Inliner) detachCatch(call graph.Node) {
	g := in.g
	in.landing, in.throwers = graph.None, in.throwers[:0]
	if catch := ir.CatchOf(g, call); catch != graph.None {
		in.landing = ir.LandingOf(g, catch)
		g.Replace(g.FindProj(catch, graph.ProjReturned), g.ControlOf(catch))
		g.SetInput(catch, graph.InControl, graph.TopNode)
	}
}

// adoptHandler gives the caller one of a callee's handlers. It must now stop what the call's own
// does too, since the unwinder looks at a frame only once.
func (in *Inliner) adoptHandler(callee *module.Function, index int64) int64 {
	f := in.f
	if in.adopted[index] == 0 {
		handler := callee.Handlers[index]
		if in.landing != graph.None {
			handler = handler.Within(f.Handlers[in.g.Aux(in.catch())])
		}
		f.Handlers = append(f.Handlers, handler)
		in.adopted[index] = int64(len(f.Handlers))
	}
	return in.adopted[index] - 1
}

func (in *Inliner) catch() graph.Node { return in.g.ControlOf(in.g.ControlOf(in.landing)) }

// joinUnwinding replaces the Landing of the call that was inlined by the paths that now lead there.
func (in *Inliner) joinUnwinding() {
	g, catch := in.g, in.catch()
	in.unwound = in.unwound[:0]
	for _, call := range in.throwers {
		g.Position = g.PositionOf(call)
		switch {
		case ir.IsResume(g, call):
			before, args := ir.Before(g, call), g.Inputs(call)[graph.InArgs:]
			in.unwound = append(in.unwound, ir.Unwound{
				Control: before.Control, Memory: before.Memory, Exception: args[0], Selector: args[1],
			})
			g.SetInput(call, graph.InControl, graph.TopNode)
		case ir.CatchOf(g, call) == graph.None:
			in.unwound = append(in.unwound, addCatch(g, call, g.Aux(catch)))
		}
	}
	g.Position = g.PositionOf(in.landing)
	old := ir.UnwoundAt(g, in.landing)
	if len(in.unwound) == 0 {
		return // nothing reaches the old Catch, so the next sweep takes it
	}
	region := g.Add(graph.Region, graph.Control, 0, graph.None)
	join := func(old graph.Node) graph.Node {
		phi := g.Add(graph.Phi, g.Type(old), 0, region)
		g.Replace(old, phi)
		return phi
	}
	memory, exception, selector := join(old.Memory), join(old.Exception), join(old.Selector)
	for _, u := range in.unwound {
		g.AppendInputs(region, u.Control)
		g.AppendInputs(memory, u.Memory)
		g.AppendInputs(exception, u.Exception)
		g.AppendInputs(selector, u.Selector)
	}
	g.Remove(in.landing)
	g.Replace(old.Control, region)
	g.Remove(catch)
}

func addCatch(g *graph.Graph, call graph.Node, handler int64) ir.Unwound {
	control := g.FindProj(call, graph.ProjControl)
	after := graph.Cursor{Graph: g, Control: graph.TopNode, Memory: ir.Proj(g, call, graph.ProjMemory, graph.Memory)}
	unwound := ir.Catch(&after, handler)
	g.MoveUses(control, after.Control)
	g.SetInput(g.ControlOf(after.Control), graph.InControl, control)
	return unwound
}

// letsUnwind reports whether an exception from a call can go on to the callers of its function.
func (in *Inliner) letsUnwind(call graph.Node) bool {
	g := in.g
	if !ir.MayUnwind(g.Calls[g.Aux(call)].Attrs) {
		return false
	}
	catch := ir.CatchOf(g, call)
	return catch == graph.None || !slices.ContainsFunc(in.f.Handlers[g.Aux(catch)].Clauses, obj.Clause.StopsAll)
}

package macro

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
)

// A kernel of fewer bits times operations reaches a safepoint, or its end, within about a millisecond.
const longSweep = 1 << 29

// SweepsLong reports whether a kernel, not yet expanded, is so wide that it needs PollSweeps.
func SweepsLong(g *graph.Graph) bool {
	return module.Of(g).Kernel.Width >= longSweep/int64(len(g.Live()))
}

// PollSweeps lets an expanded kernel leave from within the loops over the words of its values.
// Those are then half overwritten, so there is no state. A kernel that has safepoints therefore
// leaves in this way only when it has been too slow to reach one.
func (o *Optimizer) PollSweeps(g *graph.Graph) {
	word := deopt.StopWord
	if module.Of(g).Runtime != 0 {
		word = deopt.HurryWord
	}
	module.Of(g).DeclareRuntime()
	g.Because("poll in a sweep")
	o.FindBlocks(g)
	noMemory := g.Add(graph.MergeMem, graph.Memory, 0, graph.None) // of no slice: these exits read nothing
	for _, b := range o.Order {
		block := &o.Blocks[b]
		if g.Op(block.End) != graph.Region || !o.IsBackEdge(b, o.Succs(b)[0]) {
			continue
		}
		g.Position = g.PositionOf(block.End)
		site := &deopt.Site{Reason: deopt.Sweep, Function: module.Of(g).Kernel.Name, Line: int(g.LineOf(block.End))}
		c := graph.Cursor{Graph: g, Control: block.Last, Memory: noMemory}
		module.LeaveIf(&c, ir.ReadPoll(&c, word), true, module.AddSite(g, site))
		g.SetInput(block.End, block.Way, c.Control)
	}
}

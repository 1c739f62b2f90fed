package gvn

import (
	"pablo/graph"
	"pablo/internal/ir"
)

type sweeper struct {
	live  []bool
	roots []graph.Node
	phis  []graph.Node
}

// Sweep removes the control that Start does not reach, and the nodes that nothing live uses.
// It goes by reachability, since dead loops and cycles of phis survive any local rule.
func (o *Optimizer) Sweep(g *graph.Graph) {
	o.live = ir.Table(g, o.live)
	live, roots := o.live, append(o.roots[:0], graph.StartNode)
	live[graph.None], live[graph.StartNode] = true, true
	for i := 0; i < len(roots); i++ {
		n := roots[i]
		isValue := g.Type(n) == graph.Control
		if !isValue && !g.Op(n).IsStep() {
			continue
		}
		for user := range g.Uses(n) {
			if !live[user] && (g.IsControl(user) || isValue && g.Op(user).IsEffect()) {
				live[user] = true
				roots = append(roots, user)
			}
		}
	}
	for _, n := range roots {
		if g.Op(n) == graph.Region {
			o.dropDeadEdges(g, n)
		}
	}
	for i := 0; i < len(roots); i++ {
		for _, in := range g.Inputs(roots[i]) {
			if !live[in] {
				live[in] = true
				roots = append(roots, in)
			}
		}
	}
	o.roots = roots
	g.Because("dead code")
	for n := range graph.Node(len(live)) {
		if !live[n] && g.Op(n) != graph.Dead {
			if g.Op(n) == graph.Proj {
				g.Touch(g.ControlOf(n))
			}
			g.Remove(n)
		}
	}
}

func (o *Optimizer) dropDeadEdges(g *graph.Graph, region graph.Node) {
	listed := false
	for i := len(g.Inputs(region)) - 1; i > 0; i-- {
		if in := g.In(region, i); in != graph.None && o.live[in] {
			continue
		}
		if !listed {
			o.phis, listed = g.Phis(o.phis[:0], region), true
		}
		g.RemoveEdge(region, o.phis, i)
	}
}

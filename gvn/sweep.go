package gvn

import (
	"pablo/graph"
	"pablo/internal/base/dense"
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
	o.live[graph.None], o.live[graph.StartNode] = true, true
	o.roots = append(o.roots[:0], graph.StartNode)
	for i := 0; i < len(o.roots); i++ {
		n := o.roots[i]
		isValue := g.Type(n) == graph.Control
		if !isValue && !g.Op(n).IsStep() {
			continue
		}
		for user := range g.Uses(n) {
			if !o.live[user] && (g.IsControl(user) || isValue && g.Op(user).IsEffect()) {
				o.live[user] = true
				o.roots = append(o.roots, user)
			}
		}
	}
	for _, n := range o.roots {
		if g.Op(n) == graph.Region {
			o.dropDeadEdges(g, n)
		}
	}
	for len(o.roots) > 0 {
		for _, in := range g.Inputs(dense.Pop(&o.roots)) {
			if !o.live[in] {
				o.live[in] = true
				o.roots = append(o.roots, in)
			}
		}
	}
	g.Because("dead code")
	for n, live := range o.live {
		if !live && g.Op(graph.Node(n)) != graph.Dead {
			if g.Op(graph.Node(n)) == graph.Proj {
				g.Touch(g.ControlOf(graph.Node(n)))
			}
			g.Remove(graph.Node(n))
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

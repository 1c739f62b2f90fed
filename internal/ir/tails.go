package ir

import (
	"slices"

	"pablo/graph"
)

// maxJoins is how many Regions may lie between a tail call and its Return.
const maxJoins = 6

// Tail is a call after which nothing happens on the way to a Return.
type Tail struct {
	Call    graph.Node
	Results []graph.Node // what the Return is given on this path
	next    graph.Node   // the Return, or the first Region on the way to it
}

// Tails lists the tail calls that lead to a Return.
func Tails(g *graph.Graph, ret graph.Node) []Tail {
	return appendTails(nil, g, g.ControlOf(ret), ret, g.Inputs(ret)[graph.InResults:], maxJoins)
}

func appendTails(list []Tail, g *graph.Graph, control, next graph.Node, results []graph.Node, joins int) []Tail {
	if call := g.ControlOf(control); g.Op(call) == graph.Call && g.UseCount(control) == 1 {
		return append(list, Tail{call, slices.Clone(results), next})
	}
	if g.Op(control) != graph.Region || joins == 0 {
		return list
	}
	for user := range g.Uses(control) {
		if user != next && g.Op(user) != graph.Phi {
			return list
		}
	}
	var room [2]graph.Node
	before := append(room[:0], results...)
	for way := 1; way < len(g.Inputs(control)); way++ {
		for i, n := range results {
			if g.Op(n) == graph.Phi && g.ControlOf(n) == control {
				before[i] = g.In(n, way)
			}
		}
		list = appendTails(list, g, g.In(control, way), control, before, joins-1)
	}
	return list
}

// Cut takes the call's path away from the Return. The caller must end that path anew.
func (t Tail) Cut(g *graph.Graph) {
	if g.Op(t.next) == graph.Return {
		g.Remove(t.next)
		return
	}
	// The next sweep removes the edge, and the Region too if it has no other.
	for region, way := range g.Uses(g.FindProj(t.Call, graph.ProjControl)) {
		if region == t.next {
			g.SetInput(region, way, graph.TopNode)
		}
	}
}

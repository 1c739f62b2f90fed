package selects

import "pablo/graph"

const (
	maxTestsBack = 4 // from an edge
	maxTermDepth = 2 // of the Ands or Ors in a test
)

// settleOnEdges gives a phi one arm of a Select where the way to it has tested the condition.
// The other arm is often a variable's old value, which would stay alive round a whole loop.
func (c *Converter) settleOnEdges(choice graph.Node) {
	g := c.g
	for phi, i := range g.Uses(choice) {
		for g.Op(phi) == graph.Phi && g.Op(g.In(phi, i)) == graph.Select {
			n := g.In(phi, i)
			holds, known := c.testedBefore(g.In(g.ControlOf(phi), i), g.In(n, graph.InCondition))
			if !known || !g.Permit("select on a condition that was tested") {
				break
			}
			arm := graph.InIfFalse
			if holds {
				arm = graph.InIfTrue
			}
			g.SetInput(phi, i, g.In(n, arm))
		}
	}
}

// testedBefore says what the last few branches before control have shown of cond.
func (c *Converter) testedBefore(control, cond graph.Node) (holds, known bool) {
	g := c.g
	for steps := 0; steps < maxTestsBack && g.Op(control) == graph.Proj; steps++ {
		step, truth := g.ControlOf(control), g.Aux(control) == graph.ProjTrue
		if g.Op(step) == graph.If && c.shares(g.In(step, graph.InCondition), truth, cond, maxTermDepth) {
			return truth, true
		}
		control = g.ControlOf(step)
	}
	return false, false
}

// shares reports whether cond has the given truth whenever tested has.
func (c *Converter) shares(tested graph.Node, truth bool, cond graph.Node, depth int) bool {
	g := c.g
	isJoined := truth && g.Op(tested) == graph.And || !truth && g.Op(tested) == graph.Or
	return tested == cond || isJoined && depth > 0 &&
		(c.shares(g.Left(tested), truth, cond, depth-1) || c.shares(g.Right(tested), truth, cond, depth-1))
}

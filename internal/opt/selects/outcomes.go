package selects

import (
	"slices"

	"pablo/graph"
)

const (
	maxOutcomeDepth = 4 // of the Selects and phis that lead to a constant
	maxOutcomeWays  = 6 // of such a phi
)

// testOutcomes moves a comparison with a constant into the arms of the phi or Select that it tests, if those
// only choose among constants. The order of two pairs is then never made as a number: each <=> becomes a <.
func (c *Converter) testOutcomes(test graph.Node) {
	g := c.g
	choice := g.Left(test)
	if g.Op(g.Right(test)) != graph.Const || !c.isOwnChoice(choice) || !g.Type(choice).IsWord() {
		return
	}
	// Jump threading and the rules see to a single choice of constants and truth values.
	isNested := slices.ContainsFunc(c.arms(choice), func(arm graph.Node) bool {
		return g.Op(arm) == graph.Select || g.Op(arm) == graph.Sub
	})
	if isNested && c.isOutcome(choice, maxOutcomeDepth) && g.Permit("comparison of a choice among constants") {
		g.Position = g.PositionOf(test)
		g.Replace(test, c.compareArms(g.Cond(test), choice, g.Right(test)))
	}
}

// isOwnChoice reports whether n is a phi or a Select that goes when its one user does.
func (c *Converter) isOwnChoice(n graph.Node) bool {
	return (c.g.Op(n) == graph.Phi || c.g.Op(n) == graph.Select) && c.g.UseCount(n) == 1
}

func (c *Converter) arms(choice graph.Node) []graph.Node {
	if c.g.Op(choice) == graph.Select {
		return c.g.Operands(choice)[1:]
	}
	return c.g.Operands(choice)
}

// isOutcome reports whether conditions alone decide which constant n is. No cycle passes, for lack of depth.
func (c *Converter) isOutcome(n graph.Node, depth int) bool {
	g := c.g
	isFlag := func(n graph.Node) bool { return g.Op(n) == graph.Zext && g.Type(g.Left(n)) == graph.I1 }
	switch op := g.Op(n); {
	case op == graph.Sub:
		return isFlag(g.Left(n)) && isFlag(g.Right(n))
	case op == graph.Select, c.isOwnChoice(n):
		return depth > 0 && len(c.arms(n)) <= maxOutcomeWays &&
			!slices.ContainsFunc(c.arms(n), func(arm graph.Node) bool { return !c.isOutcome(arm, depth-1) })
	}
	return g.Op(n) == graph.Const || isFlag(n)
}

// compareArms compares an outcome with a constant. What others use too is left to the rules.
func (c *Converter) compareArms(cond graph.Cond, n, bound graph.Node) graph.Node {
	g := c.g
	if !c.isOwnChoice(n) {
		return g.Compare(cond, n, bound)
	}
	tests := slices.Clone(c.arms(n))
	for i, arm := range tests {
		tests[i] = c.compareArms(cond, arm, bound)
	}
	if g.Op(n) == graph.Select {
		return g.Select(g.In(n, graph.InCondition), tests[0], tests[1])
	}
	return g.Add(graph.Phi, graph.I1, 0, g.ControlOf(n), tests...)
}

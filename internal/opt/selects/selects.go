// Package selects turns small diamonds of control into Select nodes, and chains of tests
// on one value into a single test.
package selects

import (
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/target"
)

const (
	// A diamond goes if its selects, and the work of both arms, come to no more instructions than this.
	maxCost = 6
	// A branch that goes one way this often is predicted well, and so stays.
	predictable = graph.Certain / 32
	// A Region with more ways in than this is not searched.
	maxWays = 64
)

// Converter holds scratch memory. The zero value is ready, and may be reused.
type Converter struct {
	g       *graph.Graph
	machine target.Machine
	work    []graph.Node
	phis    []graph.Node
	loads   []graph.Node // in the arms of the diamond at hand
	spare   graph.Node   // what they read once they are raised, if their arm is not taken
	isLate  bool         // the vectorizer has run
}

// Run converts what it can in g, inner diamonds first.
func (c *Converter) Run(g *graph.Graph) {
	c.g, c.machine, c.spare = g, module.FunctionOf(g).Machine, graph.None
	for n := graph.Node(g.Len() - 1); n > 0; n-- {
		if g.Op(n) == graph.If {
			c.work = append(c.work, n)
		}
	}
	for len(c.work) > 0 {
		if branch := dense.Pop(&c.work); g.Op(branch) == graph.If {
			g.Position = g.PositionOf(branch)
			if before := g.ControlOf(branch); (c.convert(branch) || c.combine(branch)) && g.Op(before) == graph.Proj {
				c.work = append(c.work, g.ControlOf(before))
			}
		}
	}
	for n := range graph.Node(g.Len()) {
		switch g.Op(n) {
		case graph.Select:
			c.settleOnEdges(n)
			c.shortenSum(n, 0)
		case graph.Cmp:
			c.testOutcomes(n)
		}
	}
}

// target finds the Region that an empty way leads to, and its input there.
func (c *Converter) target(way graph.Node) (region graph.Node, input int) {
	region = ir.SoleUser(c.g, way)
	if c.g.Op(region) != graph.Region || len(c.g.Operands(region)) > maxWays {
		return graph.None, 0
	}
	return region, slices.Index(c.g.Inputs(region), way)
}

// convert removes a branch whose two ways meet, and are empty but for the loads of a filter or of a field.
func (c *Converter) convert(branch graph.Node) bool {
	g := c.g
	ifTrue, ifFalse := g.FindProj(branch, graph.ProjTrue), g.FindProj(branch, graph.ProjFalse)
	var region, other graph.Node
	c.loads, region = c.loadsOn(c.loads[:0], ifTrue)
	c.loads, other = c.loadsOn(c.loads, ifFalse)
	p, cond := graph.Probability(g.Aux(branch)), g.In(branch, graph.InCondition)
	meet := region != graph.None && region == other && len(g.Operands(region)) <= maxWays
	if !meet || p != 0 && min(p, p.Negated()) < predictable {
		return false
	}
	i, j := slices.Index(g.Inputs(region), ifTrue), slices.Index(g.Inputs(region), ifFalse)
	c.phis = g.Phis(c.phis[:0], region)
	isFilter, budget := c.isFilter(branch, region, i, j), maxCost
	picksField := c.picksField(i, j)
	if isFilter {
		budget = maxFilterCost
	} else if c.isLate || len(c.loads) > 0 && !picksField {
		return false
	}
	cost := len(c.loads)
	if picksField {
		cost = 0 // the loads and their phi count for enough
	}
	for _, phi := range c.phis {
		if a, b := g.In(phi, i), g.In(phi, j); a != b {
			cost += c.armCost(a, budget) + c.armCost(b, budget)
			if !isFilter || !isPlain(g.Type(phi)) {
				cost += c.machine.SelectTime(g, cond, a, b)
			}
		}
	}
	if cost > budget || !g.Permit("diamond to select") {
		return false
	}
	if picksField {
		c.loadPickedField(branch)
	} else {
		c.raiseLoads(branch)
	}
	for _, phi := range c.phis {
		if a, b := g.In(phi, i), g.In(phi, j); a != b {
			g.SetInput(phi, i, g.Select(cond, a, b))
		}
	}
	g.RemoveEdge(region, c.phis, j)
	g.Replace(ifTrue, g.ControlOf(branch))
	g.Remove(ifFalse)
	g.Remove(branch)
	if len(g.Operands(region)) == 1 {
		for _, phi := range c.phis {
			g.Replace(phi, g.Operands(phi)[0])
		}
		g.Replace(region, g.Operands(region)[0])
	}
	return true
}

// armCost counts the work that only this use needs, and that a branch would therefore skip.
func (c *Converter) armCost(n graph.Node, budget int) int {
	g := c.g
	op := g.Op(n)
	if g.UseCount(n) > 1 || !op.IsPure() || op == graph.Phi || op == graph.Proj || len(g.Operands(n)) == 0 {
		return 0
	}
	switch t := g.Type(n); {
	case op == graph.Load:
		return 1
	case op.Traps() || !t.IsWord() && !t.IsFloat():
		return target.Unbounded
	}
	cost := c.machine.Time(g, n)
	for _, in := range g.Operands(n) {
		if cost <= budget {
			cost += c.armCost(in, budget-max(cost, 1))
		}
	}
	return cost
}

// combine merges a branch into the one before it, when both can leave for the same place
// and their conditions together are a single comparison, as in '0' <= c && c <= '9'.
func (c *Converter) combine(inner graph.Node) bool {
	g := c.g
	link := g.ControlOf(inner)
	outer := g.ControlOf(link)
	if g.Op(link) != graph.Proj || g.Op(outer) != graph.If || g.UseCount(link) != 1 || g.Folder == nil {
		return false
	}
	outerExit := g.FindProj(outer, 1-g.Aux(link))
	region, i := c.target(outerExit)
	if region == graph.None {
		return false
	}
	for innerExit := range g.Uses(inner) {
		other, j := c.target(innerExit)
		if other != region || !c.compareConstants(g.In(outer, graph.InCondition), g.In(inner, graph.InCondition)) {
			continue
		}
		c.phis = g.Phis(c.phis[:0], region)
		if slices.ContainsFunc(c.phis, func(phi graph.Node) bool { return g.In(phi, i) != g.In(phi, j) }) {
			continue
		}
		const rule = "two tests of one value"
		g.Because(rule) // only by making the test does it learn whether that folds
		leaves := g.Binary(graph.Or, c.taken(outerExit), c.taken(innerExit))
		if g.Op(leaves) != graph.Cmp || !g.Permit(rule) {
			continue
		}
		if g.Aux(innerExit) == graph.ProjFalse {
			leaves = g.Not(leaves)
		}
		g.SetInput(inner, graph.InCondition, leaves)
		g.RemoveEdge(region, c.phis, i)
		g.Replace(link, g.ControlOf(outer))
		g.Remove(outerExit)
		g.Remove(outer)
		c.work = append(c.work, inner)
		return true
	}
	return false
}

func (c *Converter) compareConstants(a, b graph.Node) bool {
	g := c.g
	withConst := func(n graph.Node) bool {
		return g.Op(n) == graph.Cmp && g.Op(g.Right(n)) == graph.Const && g.Type(g.Left(n)).IsWord()
	}
	return withConst(a) && withConst(b)
}

// taken is the condition on which a way of an If is taken.
func (c *Converter) taken(way graph.Node) graph.Node {
	cond := c.g.In(c.g.ControlOf(way), graph.InCondition)
	if c.g.Aux(way) == graph.ProjTrue {
		return cond
	}
	return c.g.Not(cond)
}

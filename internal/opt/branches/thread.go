// Package branches threads jumps: an edge on which a branch's way is already known gets its
// own copy of the block, without the test.
//
// It never copies the head of a loop, so it gives no loop a second entry.
package branches

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/induction"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/opt/duplicate"
)

const (
	maxCopied = 8  // operations in a block that is copied to save a test, the test's own included
	maxMoved  = 1  // the same, if the test only moves to where its condition is made
	maxWays   = 16 // of a Switch that is copied
)

// Threader holds scratch state. It needs a Schedule, and may be reused.
type Threader struct {
	duplicate.Duplicator

	g        *graph.Graph
	branches []graph.Node
	threads  []thread
	phis     []graph.Node
	inputs   []graph.Node
}

// thread is an edge that gets a copy of a branch.
type thread struct {
	branch graph.Node // at first the original, and then the copy
	input  int
	known  graph.Node // the branch's operand on this edge, or None
}

// Run threads what it can in one step. What that uncovers is left for another run.
func (t *Threader) Run(g *graph.Graph) {
	t.g = g
	if !t.findBranches() {
		return
	}
	d := &t.Duplicator
	d.Start(g)
	t.plan()
	for i := range t.threads {
		th := &t.threads[i]
		region := g.ControlOf(th.branch)
		edge := g.In(region, th.input)
		d.Copy([]cfg.Block{d.BlockOf(region)}, th.input)
		th.branch = ir.Successor(g, edge)
	}
	d.Repair()
	for _, th := range t.threads {
		if th.known != graph.None {
			g.SetInput(th.branch, graph.InCondition, th.known)
		}
	}
}

// findBranches lists the branches that some edge could skip. Most functions have none,
// so it looks at the graph alone for as long as it can.
func (t *Threader) findBranches() bool {
	g := t.g
	t.branches = t.branches[:0]
	for n := graph.StartNode; int(n) < g.Len(); n++ {
		followsJoin := g.Op(n).IsBranch() && g.Op(g.ControlOf(n)) == graph.Region
		if followsJoin && g.UseCount(n) <= maxWays && !t.testsCounter(n) && t.isPromising(n) {
			t.branches = append(t.branches, n)
		}
	}
	if len(t.branches) == 0 {
		return false
	}
	s := t.Schedule
	s.FindBlocks(g)
	t.branches = slices.DeleteFunc(t.branches, func(n graph.Node) bool { return s.IsHeader(s.BlockOf(n)) })
	for _, n := range t.branches {
		t.absorbJoins(n)
	}
	return len(t.branches) > 0
}

// testedPhi is the phi of the branch's block that it tests, whole, by a comparison or by its low bits, or None.
func (t *Threader) testedPhi(branch graph.Node) graph.Node {
	g, n := t.g, t.g.In(branch, graph.InCondition)
	if g.Op(n) == graph.Cmp && g.Op(g.Right(n)) == graph.Const || g.Op(n) == graph.Trunc {
		n = g.Left(n)
	}
	if g.Op(n) == graph.Phi && g.ControlOf(n) == g.ControlOf(branch) {
		return n
	}
	return graph.None
}

// testsCounter picks out the commonest head of a loop without finding the loops.
func (t *Threader) testsCounter(branch graph.Node) bool {
	g, phi := t.g, t.testedPhi(branch)
	return phi != graph.None && slices.ContainsFunc(g.Operands(phi), func(in graph.Node) bool {
		return induction.Advances(g, in, phi)
	})
}

func (t *Threader) isPromising(branch graph.Node) bool {
	for i := 1; i < len(t.g.Inputs(t.g.ControlOf(branch))); i++ {
		if t.knownOperand(branch, i) != graph.None || t.bringsCondition(branch, i) || t.bringsJoin(branch, i) {
			return true
		}
	}
	return false
}

// bringsCondition reports whether an edge turns a condition into a value only for the branch to test.
func (t *Threader) bringsCondition(branch graph.Node, input int) bool {
	g, phi := t.g, t.testedPhi(branch)
	if phi == graph.None || g.Op(branch) != graph.If || g.UseCount(phi) > 1 {
		return false
	}
	in := g.In(phi, input)
	if g.Op(in) == graph.Zext {
		in = g.Left(in)
	}
	return g.Op(in) == graph.Cmp || g.Op(in) == graph.FCmp
}

// bringsJoin reports whether an edge comes straight from a Region that picks a constant for the branch.
func (t *Threader) bringsJoin(branch graph.Node, input int) bool {
	g, phi := t.g, t.testedPhi(branch)
	if phi == graph.None {
		return false
	}
	in := g.In(phi, input)
	return g.Op(in) == graph.Phi && g.ControlOf(in) == g.In(g.ControlOf(phi), input) &&
		slices.ContainsFunc(g.Operands(in), func(n graph.Node) bool { return g.Op(n) == graph.Const })
}

// absorbJoins gives the branch's Region the edges of those that do nothing but lead to it.
func (t *Threader) absorbJoins(branch graph.Node) {
	const maxEdges = 32 // each step moves all the edges that there are
	g, region := t.g, t.g.ControlOf(branch)
	for i := 1; i < len(g.Inputs(region)) && len(g.Operands(region)) < maxEdges; i++ {
		inner := g.In(region, i)
		if !t.bringsJoin(branch, i) || !t.onlyLeadsTo(inner, region, i) || !g.Permit("join that leads to a join") {
			continue
		}
		t.phis = g.Phis(t.phis[:0], region)
		for _, phi := range t.phis {
			t.inputs = t.inputs[:0]
			for k := range g.Operands(inner) {
				t.inputs = append(t.inputs, valueOnEdge(g, g.In(phi, i), inner, 1+k))
			}
			g.AppendInputs(phi, t.inputs...)
		}
		g.AppendInputs(region, append(t.inputs[:0], g.Operands(inner)...)...)
		g.RemoveEdge(region, t.phis, i)
		for _, phi := range g.Phis(t.phis[:0], inner) {
			g.Remove(phi)
		}
		g.Remove(inner)
		i--
	}
}

// onlyLeadsTo reports whether nothing uses inner and its phis but an input of region and of its phis.
func (t *Threader) onlyLeadsTo(inner, region graph.Node, input int) bool {
	g, s := t.g, t.Schedule
	for phi := range g.Uses(inner) {
		if phi == region {
			continue
		}
		if g.Op(phi) != graph.Phi {
			return false
		}
		for user, i := range g.Uses(phi) {
			if g.Op(user) != graph.Phi || g.ControlOf(user) != region || i != input {
				return false
			}
		}
	}
	return !s.IsHeader(s.BlockOf(inner))
}

// plan picks the edges, each Region's from the last down, since a copy moves the last into its place.
func (t *Threader) plan() {
	g := t.g
	t.threads = t.threads[:0]
	budget := g.Len()/2 + 200
	for _, branch := range t.branches {
		region := g.ControlOf(branch)
		nodes := t.Nodes(t.BlockOf(region))
		work := 0
		for _, n := range nodes {
			if n != branch {
				work += module.FunctionOf(g).Machine.Size(g, n)
			}
		}
		left := len(g.Operands(region))
		cost := len(nodes) + g.UseCount(branch)
		for i := left; i > 0 && left > 1 && work <= maxCopied && cost <= budget; i-- {
			known := t.knownOperand(branch, i)
			if (known != graph.None || work <= maxMoved && t.bringsCondition(branch, i)) && g.Permit("jump threading") {
				t.threads = append(t.threads, thread{branch, i, known})
				left, budget = left-1, budget-cost
			}
		}
	}
}

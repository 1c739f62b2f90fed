package gvn

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// How far up a chain of branches to look for a test that decides another.
const maxDominatingTests = 8

// decision is a branch whose way is known. Branches are folded together, right before a
// sweep, so that no rule ever sees a loop that has lost its entry.
type decision struct {
	way  graph.Node
	rule string
}

func (o *Optimizer) decide(branch graph.Node, way int64, rule string) {
	o.decided = append(o.decided, decision{o.g.FindProj(branch, way), rule})
}

func (o *Optimizer) foldBranches() (folded bool) {
	g := o.g
	for _, d := range o.decided {
		if g.Op(d.way) == graph.Proj && g.Op(g.ControlOf(d.way)).IsBranch() && g.Permit(d.rule) {
			ir.TakeWay(g, g.ControlOf(d.way), g.Aux(d.way))
			folded = true
		}
	}
	return folded
}

func (o *Optimizer) visitControl(n graph.Node) (changed bool) {
	g := o.g
	switch g.Op(n) {
	case graph.If:
		o.visitIf(n)
	case graph.Switch:
		if value, ok := g.Int(g.In(n, graph.InCondition)); ok {
			o.decide(n, eval.Way(&g.Switches[g.Aux(n)], value), "constant switch")
		} else if g.Switches[g.Aux(n)].Ways == 1 {
			o.decide(n, 0, "switch with one way")
		}
	case graph.Catch:
		if call := ir.CaughtCall(g, n); g.Op(call) == graph.Call && !ir.MayUnwind(g.Calls[g.Aux(call)].Attrs) {
			o.decide(n, graph.ProjReturned, "call that cannot unwind")
		}
	case graph.Region:
		return o.removeStraightRegion(n) || o.removeEmptyDiamond(n)
	case graph.Halt:
		if way := g.ControlOf(n); g.Aux(n) == 0 && isEmptyWay(g, way) {
			o.decide(g.ControlOf(way), 1-g.Aux(way), "branch to unreachable")
		}
	case graph.Call:
		return o.removeUselessCall(n)
	case graph.Proj:
		// It may have lost the last node that hung on it.
		if next := ir.SoleUser(g, n); g.Op(next) == graph.Region {
			g.Touch(next)
		}
	}
	return false
}

func (o *Optimizer) visitIf(n graph.Node) {
	g := o.g
	cond := g.In(n, graph.InCondition)
	if g.Op(cond) == graph.Xor && g.Is(g.Right(cond), -1) && g.Permit("branch on a negation") {
		for proj := range g.Uses(n) {
			g.SetAux(proj, 1-g.Aux(proj))
		}
		g.SetAux(n, int64(graph.Probability(g.Aux(n)).Negated()))
		g.SetInput(n, graph.InCondition, g.Left(cond))
		return
	}
	if value, ok := g.Int(cond); ok {
		o.decide(n, wayOf(value != 0), "constant branch")
		return
	}
	control := g.ControlOf(n)
	for range maxDominatingTests {
		if g.Op(control) != graph.Proj || control == graph.EntryControl {
			return
		}
		step := g.ControlOf(control)
		if g.Op(step) == graph.If {
			fact := g.In(step, graph.InCondition)
			if holds, known := o.implies(fact, g.Aux(control) == graph.ProjTrue, cond); known {
				o.decide(n, wayOf(holds), "repeated test")
				return
			}
		}
		control = g.ControlOf(step)
	}
}

// isEmptyWay reports whether control is a way out of an If that only its successor uses.
func isEmptyWay(g *graph.Graph, control graph.Node) bool {
	return g.Op(control) == graph.Proj && g.UseCount(control) == 1 && g.Op(g.ControlOf(control)) == graph.If
}

func wayOf(holds bool) int64 {
	if holds {
		return graph.ProjTrue
	}
	return graph.ProjFalse
}

// implies says what is known of cond where fact has the given truth.
func (o *Optimizer) implies(fact graph.Node, truth bool, cond graph.Node) (holds, known bool) {
	g := o.g
	if fact == cond {
		return truth, true
	}
	if g.Op(fact) != graph.Cmp || g.Op(cond) != graph.Cmp || !slices.Equal(g.Operands(fact), g.Operands(cond)) {
		return false, false
	}
	given, asked := g.Cond(fact), g.Cond(cond)
	if !truth {
		given = given.Negated()
	}
	return eval.Implies(given, asked)
}

func (o *Optimizer) removeStraightRegion(region graph.Node) bool {
	g := o.g
	if len(g.Operands(region)) != 1 || !g.Permit("region with one predecessor") {
		return false
	}
	o.phis = g.Phis(o.phis[:0], region)
	for _, phi := range o.phis {
		o.touchSecondUsers(phi)
		g.Replace(phi, g.Left(phi))
	}
	g.Replace(region, g.Left(region))
	return true
}

// removeEmptyDiamond removes an If whose ways meet at once and bring the same values.
func (o *Optimizer) removeEmptyDiamond(region graph.Node) bool {
	const maxWays = 64 // so that a Region with very many is not scanned again and again
	g := o.g
	if len(g.Operands(region)) > maxWays {
		return false
	}
	for i, way := range g.Inputs(region) {
		if !isEmptyWay(g, way) || g.Aux(way) != graph.ProjTrue {
			continue
		}
		branch := g.ControlOf(way)
		other := g.FindProj(branch, graph.ProjFalse)
		if ir.SoleUser(g, other) != region {
			continue
		}
		j := slices.Index(g.Inputs(region), other)
		o.phis = g.Phis(o.phis[:0], region)
		differs := func(phi graph.Node) bool { return g.In(phi, i) != g.In(phi, j) }
		if slices.ContainsFunc(o.phis, differs) || !g.Permit("branch with no effect") {
			continue
		}
		g.RemoveEdge(region, o.phis, j)
		g.Remove(other)
		g.Replace(way, g.ControlOf(branch))
		g.Remove(branch)
		return true
	}
	return false
}

func (o *Optimizer) removeUselessCall(call graph.Node) bool {
	const harmless = graph.NoWrites | graph.WillReturn
	g := o.g
	if g.Calls[g.Aux(call)].Attrs&harmless != harmless || g.Op(g.In(call, graph.InMemory)) == graph.MergeMem {
		return false
	}
	for proj := range g.Uses(call) {
		if g.Aux(proj) >= graph.ProjValue {
			return false
		}
	}
	if !g.Permit("call with no effect") {
		return false
	}
	if memory := g.FindProj(call, graph.ProjMemory); memory != graph.None {
		g.Replace(memory, g.In(call, graph.InMemory))
	}
	g.Replace(g.FindProj(call, graph.ProjControl), g.ControlOf(call))
	g.Remove(call)
	return true
}

// unpinDivision lets a division run anywhere if its divisor is neither 0 nor -1 with a sign.
func (o *Optimizer) unpinDivision(n graph.Node) rewrite {
	g := o.g
	divisor, known := g.Int(g.Right(n))
	mayOverflow := divisor == -1 && (g.Op(n) == graph.SDiv || g.Op(n) == graph.SRem)
	if !known || divisor == 0 || mayOverflow || g.ControlOf(n) == graph.EntryControl {
		return keep
	}
	free := g.MakeFlagged(g.Op(n), g.Flags(n), g.Type(n), 0, graph.EntryControl, g.Left(n), g.Right(n))
	return rewrite{"division that cannot trap", free}
}

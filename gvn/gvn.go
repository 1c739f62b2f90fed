// Package gvn is the worklist optimizer. It asks three things of a node: which of its bits
// are known, whether it has a better form, and whether an equal node exists. Better forms of
// values come from a table of algebraic rules. Those for integers are proved against the meaning
// of flags and poison that package graph states.
//
// An [Optimizer] works in two ways. Once attached to a graph it folds each node as it is made, so
// that Graph.Make may return an older or a simpler node, and a pass need not tidy what it builds.
// [Optimizer.Run] then visits whatever has been touched, until nothing changes. It also folds
// branches and phis, and removes what is dead. It needs a graph whose reachable part is valid.
// A pass is thus usually: Attach, rewrite, Run.
//
// Every rewrite has a name, and asks Graph.Permit first, so a wrong one can be found by bisection.
//
// On integers wider than a register it makes only sums, bitwise logic and constant left
// shifts, so a Pablo program stays a Pablo program.
package gvn

import (
	"math/rand/v2"

	"pablo/graph"
	"pablo/internal/ir"
)

const (
	// Each round of folded branches costs a sweep. Chains of constants need only one,
	// thanks to Propagate, so this bound is for inputs built to be slow.
	maxRounds = 12
	// Rules make nodes, which are folded in turn. Past this depth that waits for Run.
	maxFoldDepth = 12
)

// Optimizer holds what is known about one graph at a time. The zero value is ready.
type Optimizer struct {
	// Stress, if set, visits nodes in a random order.
	Stress *rand.Rand

	g         *graph.Graph
	table     table
	known     []knownBits
	work      []graph.Node
	stale     []graph.Node // nodes whose known bits may no longer follow from their operands'
	decided   []decision
	redundant []redundantPhi
	depth     int  // of Fold within Fold
	revisit   bool // a rule needs use counts, which mean nothing for a node just made

	sweeper
	propagator
}

// rewrite is a rule's answer: an equal node, and the rule's name.
type rewrite struct {
	rule string
	node graph.Node
}

var keep rewrite

// Attach makes o the Folder of g, and returns o. While it is attached, a pass may replace nodes
// and edges freely. If a node so comes to have new values, what is known of it is wrong until Run.
func (o *Optimizer) Attach(g *graph.Graph) graph.Folder {
	o.g, g.Folder = g, o
	o.table.reset(g)
	o.known = ir.Table(g, o.known)
	for n := graph.Node(1); int(n) < g.Len(); n++ {
		if op := g.Op(n); op.IsPure() && op != graph.Proj && op != graph.Phi {
			o.known[n] = o.computeBits(n)
			if o.table.intern(n) != n {
				g.Touch(n)
			}
		}
	}
	return o
}

// Fold implements graph.Folder.
func (o *Optimizer) Fold(n graph.Node) graph.Node {
	g := o.g
	if o.depth >= maxFoldDepth || !g.Op(n).IsPure() || g.Op(n) == graph.Phi {
		g.Touch(n)
		return n
	}
	outer := o.revisit
	o.revisit = false
	o.depth++
	better := o.improve(n)
	o.depth--
	if better != n {
		o.forget(n)
	} else if o.revisit {
		g.Touch(n)
	}
	o.revisit = outer
	return better
}

// forget clears what is known of a node whose number may be used again.
func (o *Optimizer) forget(n graph.Node) {
	if int(n) < len(o.known) {
		o.known[n] = knownBits{}
	}
}

// improve returns the best node that equals the pure node n.
func (o *Optimizer) improve(n graph.Node) graph.Node {
	g := o.g
	o.canonicalize(n)
	if r := o.simplify(n); r.node != graph.None && r.node != n && g.Permit(r.rule) {
		return r.node
	}
	equal := o.table.intern(n)
	if equal == n || !g.Permit("value numbering") {
		return n
	}
	g.SetFlags(equal, g.Flags(equal)&g.Flags(n))
	return equal
}

// Run optimizes g to a fixed point, starting from the nodes that were touched.
func (o *Optimizer) Run(g *graph.Graph) {
	if o.Sweep(g); g.Folder != o || o.g != g {
		o.Attach(g)
	}
	for round := 0; ; round++ {
		o.decided = o.decided[:0]
		changed := o.drain()
		if round == maxRounds {
			o.decided = o.decided[:0]
		}
		if !o.foldBranches() {
			if changed {
				o.Sweep(g)
			}
			return
		}
		o.Sweep(g)
	}
}

// drain visits touched nodes until none is left, and reports whether any was replaced.
func (o *Optimizer) drain() (changed bool) {
	g := o.g
	for first := true; ; first = false {
		if o.work = g.TakeTouched(o.work[:0]); len(o.work) == 0 {
			return changed
		}
		if first {
			for _, n := range o.work {
				o.recheck(n)
			}
			o.unlearn()
		}
		if o.Stress != nil {
			o.Stress.Shuffle(len(o.work), func(i, j int) { o.work[i], o.work[j] = o.work[j], o.work[i] })
		}
		for _, n := range o.work {
			if g.Visit(n) && o.visit(n) {
				changed = true
			}
		}
	}
}

func (o *Optimizer) visit(n graph.Node) (changed bool) {
	g := o.g
	g.Position = g.PositionOf(n)
	switch op := g.Op(n); {
	case g.IsControl(n):
		return o.visitControl(n)
	case op.IsEffect():
		return o.visitEffect(n)
	case g.UseCount(n) == 0:
		g.Because("unused")
		if op == graph.Proj {
			g.Touch(g.ControlOf(n))
		}
		g.Remove(n)
		return false
	case !op.IsPure():
		return false
	case op == graph.Phi && ir.SoleValue(g, n) != graph.None:
		o.removeRedundantPhis(n)
		return true
	}
	before := o.bits(n)
	better := o.improve(n)
	if better != n {
		o.touchSecondUsers(n)
		o.recheckUsers(n)
		g.Replace(n, better)
		o.unlearn()
		return true
	}
	if o.bits(n) != before {
		for user := range g.Uses(n) {
			g.Touch(user)
		}
	}
	return false
}

// touchSecondUsers serves the rules that look two levels down.
func (o *Optimizer) touchSecondUsers(n graph.Node) {
	const few = 4
	g := o.g
	if g.UseCount(n) > few {
		return
	}
	for user := range g.Uses(n) {
		if g.Type(user).IsValue() && g.UseCount(user) <= few {
			for second := range g.Uses(user) {
				g.Touch(second)
			}
		}
	}
}

// isSole reports whether the node being simplified is x's only user.
func (o *Optimizer) isSole(x graph.Node) bool {
	if o.g.UseCount(x) != 1 {
		return false
	}
	o.revisit = o.depth > 0
	return o.depth == 0
}

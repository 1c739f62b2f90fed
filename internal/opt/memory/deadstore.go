package memory

import (
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/alias"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// RemoveDeadStores removes each write that nothing can read: on every path it is overwritten
// first, or its object ends with the call.
func (o *Optimizer) RemoveDeadStores(f *module.Function) {
	o.g = f.Graph
	g := o.g
	o.Schedule.Place(g)
	o.alias.Analyze(f, o.Hidden)
	o.resetVisits(g)
	o.staleness = staleness{variables: f.Variables, passed: o.passed}
	unwinds := slices.ContainsFunc(g.Calls, func(site graph.CallSite) bool { return ir.MayUnwind(site.Attrs) })
	for _, n := range o.Schedule.Live {
		if ir.IsPlainWrite(g.Op(n)) && !ir.IsLifeMarker(g.Op(n)) && o.isDead(n, unwinds) && g.Permit("dead store") {
			o.outdate(n)
			g.Replace(n, g.In(n, graph.InMemory))
		}
	}
}

func (o *Optimizer) isDead(write graph.Node, unwinds bool) bool {
	g, where := o.g, o.alias.Of(write)
	object := &o.alias.Objects[where.Object]
	isLocal := object.Kind == alias.Local
	o.passed = o.passed[:0]
	if o.pass(write); isLocal && !object.Escapes && !object.Read {
		return true
	}
	if !isLocal && g.UseCount(g.In(write, graph.InAddress)) == 1 {
		return false
	}
	// No callee sees the object of a noalias parameter, but the caller does once a call has unwound.
	seenOnUnwinding := unwinds && object.Kind == alias.Restricted
	o.walk++
	steps := 0
	for o.addresses = append(o.addresses[:0], write); len(o.addresses) > 0; {
		state := dense.Pop(&o.addresses)
		taken := false
		for user, i := range g.Uses(state) {
			if ir.SliceTaken(g, user, i) != g.Access(write).Slice() {
				continue
			}
			if taken = true; g.Op(user) == graph.MergeMem {
				user = ir.SoleUser(g, user)
			}
			mayFollowCall := g.Op(user) == graph.Call || g.ControlOf(user) != g.ControlOf(write)
			if steps++; steps > maxSteps || seenOnUnwinding && mayFollowCall {
				return false
			}
			o.pass(user)
			if next, safe := o.stateAfter(user, where, isLocal); !safe {
				return false
			} else if next != graph.None && o.visit(next) {
				o.addresses = append(o.addresses, next)
			}
		}
		if !taken && !isLocal {
			return false // an endless loop follows, in which another thread may look
		}
	}
	return true
}

// stateAfter says whether a user of memory cannot read a location, and which state still holds it, if any.
func (o *Optimizer) stateAfter(user graph.Node, where alias.Location, isLocal bool) (next graph.Node, safe bool) {
	g, s := o.g, o.Schedule
	switch op := g.Op(user); {
	case ir.MayEnd(op):
		return graph.None, isLocal
	case op == graph.Phi:
		// Across a back edge, the base may come to mean something else.
		b := s.BlockOf(g.ControlOf(user))
		loop := s.LoopOf(b)
		return user, !s.IsHeader(b) || !s.Loops[loop].Irreducible && !s.InLoop(s.Earliest(where.Base), loop)
	case o.alias.MayRead(user, where):
		return graph.None, false
	case op == graph.Load, ir.IsPlainWrite(op) && o.alias.Of(user).Covers(where):
		return graph.None, true
	case g.Type(user) == graph.Memory:
		return user, true
	}
	return g.FindProj(user, graph.ProjMemory), true
}

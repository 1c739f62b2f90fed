package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
)

// passChance is the guess that the checks pass.
const passChance = graph.Certain - graph.Certain/8

// point is a place before the old loop, with the values that its phis would get there.
// Those of counters are filled in last, from the number of iterations that are done.
type point struct {
	control graph.Node
	values  []graph.Node
}

// branch parts a point in two.
func (v *Vectorizer) branch(p point, cond graph.Node, chance graph.Probability) (ifTrue, ifFalse point) {
	ifTrue.control, ifFalse.control = v.g.Branch(p.control, cond, chance)
	ifTrue.values, ifFalse.values = slices.Clone(p.values), p.values
	return ifTrue, ifFalse
}

func (v *Vectorizer) merge(x, y point) point {
	g := v.g
	merged := point{g.Add(graph.Region, graph.Control, 0, graph.None, x.control, y.control), slices.Clone(x.values)}
	for i, phi := range v.body[:v.phis] {
		if x.values[i] != y.values[i] {
			t, slice := g.Type(phi.node), g.Aux(phi.node)
			merged.values[i] = g.Add(graph.Phi, t, slice, merged.control, x.values[i], y.values[i])
		}
	}
	return merged
}

// branchOnChecks cuts the way into the old loop, and returns the points at which a check fails and at which all pass.
func (v *Vectorizer) branchOnChecks() (skipped, passed point) {
	g, entry := v.g, point{control: v.Preheader}
	for _, phi := range v.body[:v.phis] {
		entry.values = append(entry.values, v.First(phi.node))
	}
	g.SetInput(v.Header, v.Entry, graph.None)
	all := g.Bool(true)
	for _, check := range v.checks {
		all = g.Binary(graph.And, all, check)
	}
	passed, skipped = v.branch(entry, all, passChance)
	return skipped, passed
}

// memoryPhi is the number of the header's phi for the slice of an access, or -1 if the loop does not write that.
func (v *Vectorizer) memoryPhi(access graph.Node) int {
	return slices.IndexFunc(v.body[:v.phis], func(phi member) bool {
		return v.g.Type(phi.node) == graph.Memory && sliceOf(v.g, phi.node) == sliceOf(v.g, access)
	})
}

// lastValue is what n, which is affine or which a phi takes, was in the last iteration before p.
func (v *Vectorizer) lastValue(n graph.Node, p point, done graph.Node) graph.Node {
	if v.Of(n).Affine {
		return v.At(n, v.g.BinaryConst(graph.Add, done, -1))
	}
	return p.values[v.carrier(n)]
}

// join leads the point at which so many iterations are done, and that at which none is, into the old loop.
func (v *Vectorizer) join(skipped, p point, done graph.Node, finishes bool) {
	g := v.g
	for i, phi := range v.body[:v.phis] {
		if phi.Affine {
			p.values[i] = v.At(phi.node, done)
		}
	}
	for _, a := range v.accesses {
		if a.group == noGroup && g.Op(a.node) == graph.Store {
			g.Position = g.PositionOf(a.node)
			memory, value := &p.values[v.memoryPhi(a.node)], v.lastValue(g.In(a.node, graph.InValue), p, done)
			at := graph.Cursor{Graph: g, Control: p.control, Memory: *memory}
			*memory = at.Store(v.First(g.In(a.node, graph.InAddress)), value, g.Access(a.node))
		}
	}
	if g.Position = g.PositionOf(v.Header); finishes {
		var finished point
		test := v.ending.test
		goesOn := g.Compare(test.Cond, v.lastValue(test.Counter, p, done), v.First(test.Bound))
		p, finished = v.branch(p, goesOn, graph.Certain/2)
		v.joinEnding(finished, done)
	}
	entry := v.merge(skipped, p)
	g.SetInput(v.Header, v.Entry, entry.control)
	for i, phi := range v.body[:v.phis] {
		g.SetInput(phi.node, v.Entry, entry.values[i])
	}
}

// use is an input of a node outside the loop.
type use struct {
	user  graph.Node
	input int
}

// usesAfter lists the uses of n, a member or a head of a block, that the loop's ending may lead to.
// It fails if another exit may lead to one of them too.
func (v *Vectorizer) usesAfter(n graph.Node) (uses []use, ok bool) {
	g, s := v.g, v.Schedule
	for user, i := range g.Uses(n) {
		if v.member(user) != nil || g.IsControl(user) && v.only(s.BlockOf(user)) != 0 {
			continue
		}
		from := v.ending
		if len(v.exits) > 1 {
			from = v.exitBefore(s.UseBlock(user, i))
		}
		if from == nil {
			return nil, false
		}
		if from == v.ending {
			uses = append(uses, use{user, i})
		}
	}
	return uses, true
}

// exitBefore is the exit that dominates b, or nil.
func (v *Vectorizer) exitBefore(b cfg.Block) *exit {
	for i, e := range v.exits {
		if b != cfg.None && v.Schedule.Dominates(v.Schedule.BlockOf(e.way), b) {
			return &v.exits[i]
		}
	}
	return nil
}

// canFinish reports whether the new code can give all that is used after the loop's ending, and notes
// those uses. If it cannot, the old loop does the last iteration.
func (v *Vectorizer) canFinish() bool {
	if v.ending == nil {
		return false
	}
	for _, b := range v.blocks {
		if uses, ok := v.usesAfter(v.Schedule.Blocks[b].Head); !ok || len(uses) > 0 {
			return false
		}
	}
	for i := range v.body {
		m := &v.body[i]
		uses, ok := v.usesAfter(m.node)
		if hasLastValue := m.Affine || v.carrier(m.node) >= 0; !ok || len(uses) > 0 && !hasLastValue {
			return false
		}
		m.after = uses
	}
	return true
}

// joinEnding leads a point to the code after the loop.
func (v *Vectorizer) joinEnding(p point, done graph.Node) {
	const oldLoop = 1 // the way there
	g := v.g
	region := g.Add(graph.Region, graph.Control, 0, graph.None, graph.None, p.control)
	g.MoveUses(v.ending.way, region)
	g.SetInput(region, oldLoop, v.ending.way)
	for _, m := range v.body {
		if len(m.after) == 0 {
			continue
		}
		slice := graph.Access(0)
		if g.Type(m.node) == graph.Memory {
			slice = sliceOf(v.g, m.node)
		}
		phi := g.Add(graph.Phi, g.Type(m.node), int64(slice), region, m.node, v.lastValue(m.node, p, done))
		v.versions[m.node] = phi
		for _, u := range m.after {
			g.SetInput(u.user, u.input, phi)
		}
	}
}

// noteVersions lists the loop's other values as having none.
func (v *Vectorizer) noteVersions() {
	for i := 0; i < len(v.body) && v.f.Variables != nil; i++ {
		if _, isJoined := v.versions[v.body[i].node]; !isJoined {
			v.versions[v.body[i].node] = graph.None
		}
	}
}

// repairVariables keeps the source's variables from showing what the old loops compute in the new code, or after it.
func (v *Vectorizer) repairVariables() {
	const newCode, noLoop = -1, 0
	s := v.Schedule
	loopOf := func(n graph.Node) cfg.LoopID {
		if n >= v.firstNew {
			return newCode
		}
		if b := s.BlockOf(n); b != cfg.None {
			return s.LoopOf(b)
		}
		return noLoop
	}
	varies := func(n graph.Node) bool { _, is := v.versions[n]; return is }
	v.f.Variables.Substitute(varies, loopOf, func(loop cfg.LoopID, value graph.Node) graph.Node {
		switch version := v.versions[value]; {
		case loop == loopOf(value):
			return value
		case loop != newCode:
			return version
		}
		return graph.None
	})
}

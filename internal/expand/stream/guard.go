package stream

import (
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/expand/logic"
)

// Every body can run on every tile, so a guard is only a saving. It takes what the body alone needs,
// as far as that provably does nothing on a tile where the condition is zero and nothing is carried
// in. The rest, such as a shift of a class, runs everywhere.

const (
	// A body pays for its test if it has this many instructions, and some for each stream that
	// must go through memory on its way in or out.
	minGuardedCost, costPerPort = 112, 3
	// A text must also be read and transposed, beside which the test costs less.
	minGuardedCostInText = 32
	// maxGuardedShift bounds the carries that a guard must look at.
	maxGuardedShift = 512
)

var costs = [...]int{And: 1, Or: 1, Xor: 1, Add: 7, Shift: 3, OrScan: 24, XorScan: 24, Call: 24, shiftBy: 0}

type placer struct {
	*Program
	users   dense.Groups[Value]
	isLive  []bool
	isOwned []bool  // by node: it is in the body of a guard
	bypass  []Value // by node: what stands for it; the outcome of a guard may give way to its Next
}

// placeGuards settles what each guard holds, inner ones first, and finds the program's Body.
func (p *Program) placeGuards(guards []*Part, isWanted bool) {
	g := &placer{Program: p, isLive: make([]bool, len(p.Nodes)), bypass: make([]Value, len(p.Nodes))}
	g.isOwned = make([]bool, len(p.Nodes))
	g.findUsers()
	for _, guard := range guards {
		if !g.isLive[guard.call] {
			continue
		}
		outcomes := slices.Compact(slices.Clone(g.users.Of(int32(guard.call))))
		if kept := g.fill(guard, outcomes, isWanted); len(kept) > 0 {
			g.close(guard, kept)
		}
	}
	g.update(p.Outputs)
	p.Body, _ = g.enclose(p.Outputs, func(Value) bool { return true })
}

// findUsers takes an outcome of a guard to use only its own two values, and the condition.
func (g *placer) findUsers() {
	g.users.Reset(len(g.Nodes))
	use := func(user Value, values ...Value) {
		for _, v := range values {
			g.isLive[v] = true
			g.users.Add(int32(v), user)
		}
	}
	use(Zero, g.Outputs...)
	for v := Value(len(g.Nodes) - 1); v >= 0; v-- {
		n := &g.Nodes[v]
		if g.bypass[v] = v; !g.isLive[v] {
			continue
		}
		use(v, g.operands(n)...)
		if guard := g.Nodes[n.A].Part; n.Op == Outcome && guard.Kind == Guard {
			use(v, guard.Next[n.Aux], guard.First[n.Aux], guard.Condition)
		}
	}
	g.users.Seal()
}

func (g *placer) current(v Value) Value {
	for g.bypass[v] != v {
		v = g.bypass[v]
	}
	return v
}

func (g *placer) update(values []Value) {
	for i, v := range values {
		values[i] = g.current(v)
	}
}

// enclose lists a body, and has it read what stands for the outcomes that gave way.
func (g *placer) enclose(roots []Value, isInside func(Value) bool) (body, inputs []Value) {
	return g.Program.enclose(roots, func(v Value) bool {
		g.rewire(v)
		return isInside(v)
	})
}

func (g *placer) rewire(v Value) {
	n := &g.Nodes[v]
	n.A, n.B = g.current(n.A), g.current(n.B)
	if l := n.Part; n.Op == Call {
		for _, values := range [][]Value{l.First, l.Next, l.Inputs, l.Triggers} {
			g.update(values)
		}
		l.Condition = g.current(l.Condition)
		for _, member := range l.Body {
			g.rewire(member)
		}
	}
}

// fill finds the guard's Body, and returns the outcomes that come from it. The others give way.
func (g *placer) fill(guard *Part, outcomes []Value, isWanted bool) (kept []Value) {
	g.rewire(guard.call)
	barred := map[Value]bool{}
	for kept = slices.Clone(outcomes); isWanted; {
		inside := g.exclusive(guard, kept, barred)
		before := len(barred)
		f := g.prover(0).newProof(func(v Value) bool { return !inside[v] })
		f.assume(guard.Condition)
		guard.Body = nil
		for v := guard.since; v < guard.call; v++ {
			if !inside[v] {
				continue
			}
			guard.Body = append(guard.Body, v)
			n := &g.Nodes[v]
			switch l := g.Nodes[n.A].Part; {
			case g.isOwned[v]:
			case !f.idles(v):
				barred[v], inside[v] = true, false
			case n.Op == Outcome && l.Kind == Guard && g.bypass[v] == v:
				f.root.values[v] = f.of(l.First[n.Aux])
			}
		}
		kept = slices.DeleteFunc(kept, func(v Value) bool {
			next, first := guard.Next[g.Nodes[v].Aux], guard.First[g.Nodes[v].Aux]
			if !inside[next] || !f.same(f.of(next), f.of(first)) {
				barred[v] = true
			}
			return barred[v]
		})
		if len(barred) == before {
			break
		}
	}
	if !isWanted || !g.pays(guard, kept) {
		kept = nil
	}
	for _, v := range outcomes {
		if !slices.Contains(kept, v) {
			g.bypass[v] = guard.Next[g.Nodes[v].Aux]
		}
	}
	return kept
}

// exclusive finds the nodes of a body that only some outcomes need, and only if it runs.
func (g *placer) exclusive(guard *Part, outcomes []Value, barred map[Value]bool) map[Value]bool {
	inside := map[Value]bool{}
	for v := guard.call - 1; v >= guard.since; v-- {
		isOutside := func(user Value) bool {
			if slices.Contains(outcomes, user) {
				return guard.First[g.Nodes[user].Aux] == g.current(v)
			}
			return !inside[user]
		}
		n := &g.Nodes[v]
		if g.isLive[v] && n.Op != Constant && !barred[v] && !slices.ContainsFunc(g.users.Of(int32(v)), isOutside) {
			inside[v] = true
		}
	}
	// A part goes with all its outcomes, and a guard with its body, or not at all.
	for v := range inside {
		if n := &g.Nodes[v]; n.Op == Outcome && g.bypass[v] == v && !inside[n.A] {
			barred[v] = true
			return g.exclusive(guard, outcomes, barred)
		}
	}
	return inside
}

// idles reports whether v carries nothing out of a tile on which the assumption holds.
func (f *proof) idles(v Value) bool {
	switch n := &f.Nodes[v]; n.Op {
	case Add:
		return f.of(n.A) == logic.False || f.of(n.B) == logic.False
	case Shift, OrScan, XorScan:
		return f.of(n.A) == logic.False && n.Aux <= maxGuardedShift
	case Call:
		return n.Part.Kind == Guard && !n.Part.Rests || f.rests(f.root, n.Part)
	}
	return true
}

func (g *placer) pays(guard *Part, outcomes []Value) bool {
	cost, ports := 0, map[Value]bool{}
	for _, v := range guard.Body {
		n := &g.Nodes[v]
		if _, isNot := g.complementOf(v); !isNot && (n.Op != Call || n.Part.Kind != Guard) {
			cost += costs[n.Op]
		}
		for _, in := range g.operands(n) {
			if _, isInside := slices.BinarySearch(guard.Body, in); !isInside && g.Nodes[in].Op > Input {
				ports[in] = true
			}
		}
	}
	cost -= costPerPort * (len(ports) + len(outcomes))
	return cost >= minGuardedCost || g.least < g.most && cost >= minGuardedCostInText
}

// close makes a guard compute the given outcomes.
func (g *placer) close(guard *Part, outcomes []Value) {
	guard.Rests, guard.Triggers = true, []Value{guard.Condition}
	roots, members := []Value{guard.Condition}, guard.Body
	for _, v := range outcomes {
		roots = append(roots, guard.First[g.Nodes[v].Aux], guard.Next[g.Nodes[v].Aux])
	}
	guard.Body, guard.Inputs = g.enclose(roots, func(v Value) bool {
		_, isInside := slices.BinarySearch(members, v)
		return isInside
	})
	for _, v := range guard.Body {
		g.isOwned[v] = true
	}
}

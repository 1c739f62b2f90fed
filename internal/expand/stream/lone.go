package stream

import (
	"slices"

	"pablo/internal/expand/logic"
)

// A lexer has one cursor, which takes one of several ways in each round. It can collide with nothing.
// A tracker shows that a value has at most one bit, by listing the paths by which that may come.
type tracker struct {
	*proof
	cursors []Value // the variables that are taken to have at most one bit
	found   map[Value][]path
}

// A path is the places where a bit has been, each with what must hold there. It is now at the last.
type path []waypoint

type waypoint struct {
	at   Value // whose only bit gives the place
	mask function
}

// maxPaths bounds the ways through one round.
const maxPaths = 64

func (p *Program) newTracker(l *Part) *tracker {
	t := &tracker{proof: p.prover(0).plain, found: map[Value][]path{}}
	var cursors []Value
	for i, phi := range l.Phis {
		if !l.grows[i] && t.isLone(l.First[i]) {
			cursors = append(cursors, phi)
		}
	}
	for len(cursors) != len(t.cursors) {
		t.cursors, t.found = cursors, map[Value][]path{}
		splits := func(phi Value) bool { return !t.isLone(l.Next[p.Nodes[phi].Aux]) }
		cursors = slices.DeleteFunc(slices.Clone(cursors), splits)
	}
	return t
}

func (t *tracker) isLone(v Value) bool { return t.paths(v) != nil }

// paths is nil if v may have several bits.
func (t *tracker) paths(v Value) []path {
	paths, ok := t.found[v]
	if !ok {
		paths = t.follow(v)
		t.found[v] = paths
	}
	return paths
}

func (t *tracker) follow(v Value) []path {
	switch n, r := t.Nodes[v], t.runs[v]; {
	case v == Zero:
		return []path{}
	case len(r) == 2 && r[1] == r[0]+1, slices.Contains(t.cursors, v):
		return []path{{{v, logic.True}}}
	case n.Op == Shift:
		return movedTo(v, t.paths(n.A))
	case n.Op == And:
		if paths := t.masked(n.A, n.B); paths != nil {
			return paths
		}
		return t.masked(n.B, n.A)
	case n.Op == Or:
		return t.either(t.paths(n.A), t.paths(n.B))
	}
	return nil
}

func movedTo(at Value, paths []path) []path {
	paths = slices.Clone(paths)
	for i, p := range paths {
		paths[i] = append(slices.Clip(p), waypoint{at, logic.True})
	}
	return paths
}

// masked follows v & mask. A sum with one bit has only one outside its other operand.
func (t *tracker) masked(v, mask Value) []path {
	paths := t.paths(v)
	if n := t.Nodes[v]; n.Op == Add {
		for _, operands := range [][2]Value{{n.A, n.B}, {n.B, n.A}} {
			marker, class := operands[0], operands[1]
			isScan := t.isLone(marker) && !t.isLone(class)
			if isScan && t.Without(t.And(t.of(mask), t.of(class)), t.of(marker)) == logic.False {
				paths = movedTo(v, t.paths(marker))
			}
		}
	}
	paths = slices.Clone(paths)
	for i, p := range paths {
		p = slices.Clone(p)
		p[len(p)-1].mask, paths[i] = t.And(p[len(p)-1].mask, t.of(mask)), p
	}
	return paths
}

func (t *tracker) either(some, others []path) []path {
	if some == nil || others == nil || len(some)+len(others) > maxPaths {
		return nil
	}
	for _, p := range some {
		if slices.ContainsFunc(others, func(q path) bool { return p[len(p)-1].at != q[len(q)-1].at && !t.excludes(p, q) }) {
			return nil
		}
	}
	return append(slices.Clip(some), others...)
}

// excludes reports whether two paths ask opposite things of one place.
func (t *tracker) excludes(p, q path) bool {
	return slices.ContainsFunc(p, func(a waypoint) bool {
		return slices.ContainsFunc(q, func(b waypoint) bool { return a.at == b.at && t.And(a.mask, b.mask) == logic.False })
	})
}

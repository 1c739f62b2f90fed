package wide

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// Every round of a loop is a sweep over memory. Two kinds of loop, which are most of those in
// programs for text, need not be: a scan (scan.go) and a closure (closure.go) only move bits upward,
// so each can finish one part of its streams before it starts on the next.

// A selfLoop is a loop of one block that goes round while a wide value is not zero.
type selfLoop struct {
	*graph.Graph
	region, branch, exit graph.Node
	tested               graph.Node
	phis                 []graph.Node // but for memory
	entry, back          int          // which inputs of the region those are
}

func findSelfLoop(g *graph.Graph, region graph.Node) (l selfLoop, ok bool) {
	if g.Op(region) != graph.Region || len(g.Operands(region)) != 2 {
		return l, false
	}
	l = selfLoop{Graph: g, region: region, branch: ir.Successor(g, region)}
	if g.Op(l.branch) != graph.If {
		return l, false
	}
	cond, stay, leave := l.condition(), int64(graph.ProjTrue), int64(graph.ProjFalse)
	if g.Op(cond) != graph.Cmp || !g.Is(g.Right(cond), 0) || g.Cond(cond) != graph.Ne && g.Cond(cond) != graph.Eq {
		return l, false
	}
	if g.Cond(cond) == graph.Eq {
		stay, leave = leave, stay
	}
	l.tested, l.exit = g.Left(cond), g.FindProj(l.branch, leave)
	l.back = 1 + slices.Index(g.Operands(region), g.FindProj(l.branch, stay))
	l.entry = 3 - l.back
	l.phis = slices.DeleteFunc(g.Phis(nil, region), func(phi graph.Node) bool { return g.Type(phi) == graph.Memory })
	return l, l.back != 0 && len(l.phis) == 2
}

func (l *selfLoop) condition() graph.Node           { return l.In(l.branch, graph.InCondition) }
func (l *selfLoop) first(phi graph.Node) graph.Node { return l.In(phi, l.entry) }
func (l *selfLoop) next(phi graph.Node) graph.Node  { return l.In(phi, l.back) }

// eitherOrder asks match about the two phis, one way round and then the other.
func (l *selfLoop) eitherOrder(match func(a, b graph.Node) bool) bool {
	return match(l.phis[0], l.phis[1]) || match(l.phis[1], l.phis[0])
}

// partner is the operand that n, if its op is the given one, combines with x. Otherwise it is None.
func (l *selfLoop) partner(n graph.Node, op graph.Op, x graph.Node) graph.Node {
	switch {
	case l.Op(n) != op:
	case l.Left(n) == x:
		return l.Right(n)
	case l.Right(n) == x:
		return l.Left(n)
	}
	return graph.None
}

// hides reports whether only the loop itself, and its result, use the given nodes.
func (l *selfLoop) hides(inner []graph.Node, result graph.Node) bool {
	slices.Sort(inner)
	for _, n := range inner {
		for user := range l.Uses(n) {
			if _, inside := slices.BinarySearch(inner, user); !inside && user != result && user != l.branch {
				return false
			}
		}
	}
	return true
}

// remove deletes the loop, and some nodes that only it used.
func (l *selfLoop) remove(inner ...graph.Node) {
	for _, phi := range l.Phis(nil, l.region) {
		l.Replace(phi, l.first(phi))
	}
	l.Replace(l.exit, l.In(l.region, l.entry))
	for _, n := range append(inner, l.condition(), l.In(l.region, l.back), l.branch, l.region) {
		l.Remove(n)
	}
}

// idioms lists the loops that can become straight code.
type idioms struct {
	scans    []scan
	closures []closure
	straight bool // without them the program has no branch, and shifts only by constants
}

func findIdioms(g *graph.Graph) idioms {
	live := g.Live()
	var found idioms
	var latest []int32
	others := 0
	for _, n := range live {
		if op := g.Op(n); op == graph.If || op == graph.Region || isShift(op) && g.Op(g.Right(n)) != graph.Const {
			others++
		}
		l, ok := findSelfLoop(g, n)
		if !ok {
			continue
		}
		if latest == nil {
			latest = latestRegions(g, live)
		}
		if s, ok := matchScan(l); ok {
			found.scans, others = append(found.scans, s), others-4 // a region, a branch and two shifts
		} else if c, ok := matchClosure(l, latest); ok {
			found.closures, others = append(found.closures, c), others-2
		}
	}
	found.straight = others == 0
	return found
}

// latestRegions gives each node the last place in live of a region whose phis it depends on.
func latestRegions(g *graph.Graph, live []graph.Node) []int32 {
	latest := make([]int32, g.Len())
	for i, n := range live {
		switch g.Op(n) {
		case graph.Region:
			latest[n] = int32(i)
		case graph.Phi:
			latest[n] = latest[g.ControlOf(n)]
		default:
			for _, in := range g.Operands(n) {
				latest[n] = max(latest[n], latest[in])
			}
		}
	}
	return latest
}

// straighten replaces the loops that it pays to.
func (found idioms) straighten(width int64, o Options) {
	vectorBits := int64(o.CPU.VectorBits())
	for _, s := range found.scans {
		if o.Piece != 0 || s.Permit("straighten a scan") {
			s.straighten(width, vectorBits)
		}
	}
	// All of a closure must fall in one pass, which is certain if the program is one.
	inTiles := found.straight && (width >= minTiledTrips*vectorBits || o.Piece != 0)
	for _, c := range found.closures {
		if c.crossRuns(); inTiles {
			c.straighten()
		}
	}
}

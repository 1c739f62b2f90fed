package track

import (
	"math"

	"pablo/graph"
)

// Lines is a range of one function's lines. What was inlined counts as the line of its call.
type Lines struct{ First, Last int32 }

// noLines is the empty range.
var noLines = Lines{First: math.MaxInt32}

// hull is the least range that has both.
func (r Lines) hull(other Lines) Lines {
	return Lines{min(r.First, other.First), max(r.Last, other.Last)}
}

// Has reports whether a line is in the range.
func (r Lines) Has(line int32) bool { return r.First <= line && line <= r.Last }

// OwnLine is the line of the function itself that a position lies in.
func OwnLine(g *graph.Graph, p graph.Position) (line int32) {
	for p != 0 {
		line, p = g.LineAndCall(p)
	}
	return line
}

// Outdate says that a stack object has lost a store, and so is not what the source has between the lines of some nodes.
// It follows the last pass that inlines or moves objects.
func (t *Tracker) Outdate(local graph.Node, nodes []graph.Node) {
	if t == nil {
		return
	}
	lines := noLines
	for _, n := range nodes {
		if line := OwnLine(t.g, t.g.PositionOf(n)); line != 0 {
			lines = lines.hull(Lines{line, line})
		}
	}
	if t.stale == nil {
		t.stale = map[graph.Node][]Lines{}
	}
	const most = 16 // past which the last range takes in the others
	if all := t.stale[local]; len(all) == most {
		all[most-1] = all[most-1].hull(lines)
	} else {
		t.stale[local] = append(all, lines)
	}
}

// Outdated lists what Outdate was told of a stack object.
func (t *Tracker) Outdated(local graph.Node) []Lines { return t.stale[local] }

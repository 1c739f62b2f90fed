package track

import (
	"math"

	"pablo/graph"
)

// Lines is a range of one function's lines. What was inlined counts as the line of its call.
type Lines struct{ First, Last int32 }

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
	lines := Lines{First: math.MaxInt32}
	for _, n := range nodes {
		if line := OwnLine(t.g, t.g.PositionOf(n)); line != 0 {
			lines = Lines{min(lines.First, line), max(lines.Last, line)}
		}
	}
	if t.stale == nil {
		t.stale = map[graph.Node][]Lines{}
	}
	const most = 16 // past which the last range takes in the others
	if all := t.stale[local]; len(all) == most {
		all[most-1] = Lines{min(lines.First, all[most-1].First), max(lines.Last, all[most-1].Last)}
	} else {
		t.stale[local] = append(all, lines)
	}
}

// Outdated lists what Outdate was told of a stack object.
func (t *Tracker) Outdated(local graph.Node) []Lines { return t.stale[local] }

package view

import (
	"pablo/graph"
	"pablo/internal/base/dense"
)

// A journal is what has happened to a graph since the last column.
type journal struct {
	g        *graph.Graph
	firstNew graph.Node
	removals map[graph.Node]removal
	fleeting []fleeting
	makers   []string // by node: the rule that made it

	rule string
	// Some rules make their nodes before they ask for leave, so those made just before one is named may be its own.
	lastEvent, unclaimed graph.Node
}

// A removal says why a node went, and what took its place.
type removal struct {
	rule      string
	successor *node // may be nil
	livesOn   bool  // the successor does its work
}

// A fleeting node was gone before any column could show it. One that a reader never made is nil.
type fleeting struct {
	*node
	removal
	line     int32
	isFolded bool // its number was taken back
}

func newJournal(g *graph.Graph) *journal {
	j := &journal{g: g, removals: map[graph.Node]removal{}}
	g.Trace.Rewriting, g.Trace.Removed, g.Trace.Folded = j.rewriting, j.removed, j.folded
	return j
}

// turnPage starts the record of the next pass.
func (j *journal) turnPage() {
	j.g.Because("")
	j.firstNew, j.removals, j.fleeting = graph.Node(j.g.Len()), map[graph.Node]removal{}, nil
	j.unclaimed = j.firstNew
}

func (j *journal) rewriting(rule string) {
	if j.makers == nil {
		j.rule = rule // the first has made the graph itself
	}
	j.credit()
	j.rule, j.unclaimed, j.lastEvent = rule, j.lastEvent, graph.Node(j.g.Len())
}

// credit gives the current rule the nodes that have no maker yet.
func (j *journal) credit() {
	for len(j.makers) < j.g.Len() {
		j.makers = append(dense.Roomy(j.makers, 1), j.rule)
	}
}

func (j *journal) removed(n, successor graph.Node, rule string) {
	g := j.g
	j.credit()
	for made := j.unclaimed; successor != graph.None && int(made) < g.Len(); made++ {
		if made > n && g.PositionOf(made) == g.PositionOf(n) {
			j.makers[made] = rule
		}
	}
	j.lastEvent, j.unclaimed = graph.Node(g.Len()), graph.Node(g.Len())
	if j.removals[n] = j.removalOf(n, successor, rule); n >= j.firstNew {
		j.fleeting = append(j.fleeting, fleeting{copyWithInputs(g, n), j.removals[n], g.LineOf(n), false})
	}
}

func (j *journal) folded(n, successor graph.Node, rule string) {
	f := fleeting{removal: j.removalOf(n, successor, rule), isFolded: true}
	if f.line, _ = j.g.LineAndCall(j.g.Position); n != graph.None {
		f.node = copyWithInputs(j.g, n)
	}
	j.fleeting = append(j.fleeting, f)
}

func (j *journal) removalOf(n, successor graph.Node, rule string) removal {
	g, r := j.g, removal{rule: rule}
	if successor == graph.None || successor == graph.TopNode {
		return r
	}
	// A constant is shared by all. Control and memory that are bypassed give way to whatever came before them.
	r.successor = newNode(g, successor)
	replacesEffect := g.Op(n).IsEffect() && g.Op(successor).IsEffect() && successor > n && successor >= j.firstNew
	r.livesOn = !r.successor.isConstant() && (r.successor.typ.IsValue() || replacesEffect)
	return r
}

func copyWithInputs(g *graph.Graph, n graph.Node) *node {
	v := newNode(g, n)
	v.inputs = make([]*node, len(g.Inputs(n)))
	for i, in := range g.Inputs(n) {
		if in != graph.None {
			v.inputs[i] = newNode(g, in)
		}
	}
	return v
}

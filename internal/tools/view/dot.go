package view

import (
	"fmt"
	"strconv"

	"github.com/emicklei/dot"

	"pablo/graph"
	"pablo/graph/cfg"
)

const font = "Helvetica,Arial,sans-serif"

// A palette is the look of one kind of flow.
type palette struct{ ink, fill string }

var palettes = [...]palette{
	dataFlow:    {"#374151", "#f3f4f6"},
	controlFlow: {"#9a3412", "#ffedd5"},
	memoryFlow:  {"#1e40af", "#dbeafe"},
}

// Dot draws functions for Graphviz. Edges lead from a value to its users, and so downwards.
func Dot(stages []*Stage) string { return drawStages(stages, false) }

func drawStages(stages []*Stage, isForPage bool) string {
	root := dot.NewGraph(dot.Directed)
	root.Attrs("fontname", font, "labelloc", "t", "nodesep", "0.3", "ranksep", "0.35", "newrank", "true", "pad", "0.15")
	for i, s := range stages {
		p := picture{s, root, isForPage, sortable(i), map[*node]dot.Node{}, map[string]*dot.Graph{}}
		if len(stages) > 1 {
			p.graph = root.Subgraph(p.prefix, dot.ClusterOption{})
		}
		p.graph.Attr("label", title(s))
		p.draw()
	}
	return root.String()
}

// sortable keeps the order of numbers, as the library writes nodes and clusters sorted by key.
func sortable(i int) string { return fmt.Sprintf("%08d", i) }

type picture struct {
	*Stage
	graph     *dot.Graph
	isForPage bool
	prefix    string
	drawn     map[*node]dot.Node
	clusters  map[string]*dot.Graph
}

func (p *picture) isScheduled() bool { return len(p.blocks) > 0 }

// hasBox reports whether v is more than a port. A projection that heads a block gets a box too.
func (p *picture) hasBox(v *node) bool {
	return !v.hidden && !v.inert && (v.op != graph.Proj || p.isScheduled() && p.blocks[v.block].head == v)
}

func (p *picture) draw() {
	for _, v := range p.nodes {
		if p.hasBox(v) {
			n := p.clusterOf(v).Node(p.prefix + sortable(v.position))
			n.Attrs("shape", "plain", "fontname", font, "fontsize", "11")
			n.Attrs("label", box(v, p.isForPage), "id", v.number(), "tooltip", tooltip(v))
			if v.flow == controlFlow {
				n.Attr("group", "control") // keeps the spine straight
			}
			p.drawn[v] = n
		}
	}
	for _, v := range p.nodes {
		if p.hasBox(v) {
			for i := range v.inputs {
				p.drawInput(v, i)
			}
		}
	}
	if p.isScheduled() {
		p.holdInBlocks()
	}
}

func tooltip(v *node) string {
	if v.line == 0 {
		return v.number()
	}
	return fmt.Sprintf("%s, line %d", v.number(), v.line)
}

func (p *picture) clusterOf(v *node) *dot.Graph {
	if !p.isScheduled() {
		return p.graph
	}
	b := p.blocks[v.block]
	label := fmt.Sprintf("B%d  ×%s", v.block, strconv.FormatFloat(float64(b.frequency), 'g', 3, 32))
	return p.cluster(p.loopCluster(b.loop), "block"+sortable(int(v.block)), label, "#9ca3af", "#ffffff")
}

func (p *picture) loopCluster(id cfg.LoopID) *dot.Graph {
	const deepest = 12 // deeper loops share a cluster, as more frames help nobody
	for p.loops[id].Depth > deepest {
		id = p.loops[id].Parent
	}
	if id == 0 {
		return p.graph
	}
	loop, label := p.loops[id], "loop"
	if loop.Irreducible {
		label = "irreducible loop"
	}
	if head := p.blocks[loop.Header].head; head.name != "" {
		label += " " + head.reference()
	}
	return p.cluster(p.loopCluster(loop.Parent), "loop"+sortable(int(id)), label, "#15803d", "#f0fdf4")
}

func (p *picture) cluster(parent *dot.Graph, key, label, ink, fill string) *dot.Graph {
	if p.clusters[key] == nil {
		c := parent.Subgraph(p.prefix+key, dot.ClusterOption{})
		c.Attrs("label", dot.HTML(escape(label)), "labeljust", "l", "fontname", font, "fontsize", "11",
			"style", "rounded,filled", "color", ink, "fillcolor", fill)
		p.clusters[key] = c
	}
	return p.clusters[key]
}

// source is the box and the port that v's edges leave from.
func (p *picture) source(v *node) (from dot.Node, port string, ok bool) {
	if from, ok = p.drawn[v]; ok || v.hidden {
		return from, "", ok
	}
	from, ok = p.drawn[v.owner()]
	return from, v.number(), ok
}

func (p *picture) drawInput(v *node, i int) {
	in := v.inputs[i]
	if in == nil || in.isConstant() || in.inert {
		return
	}
	isPin := i == 0 && v.flow != controlFlow
	from, fromPort, ok := p.source(in)
	if !ok || isPin && p.isScheduled() { // the cluster shows where it is pinned
		return
	}
	if v.op == graph.Proj {
		fromPort = v.number()
	}
	toPort := ""
	if hasCell(v, i) {
		toPort = inputPort(i)
	}
	var e dot.Edge
	if v.isBackEdge(i) {
		// Drawn from its head, so that Graphviz ranks the loop from the top down.
		e = p.graph.EdgeWithPorts(p.drawn[v], from, side(toPort, "n"), side(fromPort, "s"))
		e.Attrs("dir", "back", "style", "dashed", "weight", "0")
		if v.op == graph.Region {
			// A plain label would double the ranks of the whole graph, and make the layout five times slower.
			e.Attrs("xlabel", "back", "fontname", font, "fontsize", "10", "fontcolor", palettes[controlFlow].ink)
		}
	} else {
		e = p.graph.EdgeWithPorts(from, p.drawn[v], side(fromPort, "s"), side(toPort, "n"))
	}
	e.Attrs("color", palettes[in.flow].ink, "arrowsize", "0.6")
	switch {
	case isPin:
		e.Attrs("style", "dotted", "arrowhead", "none")
	case in.flow == controlFlow:
		e.Attr("penwidth", "2.4")
		if !v.isBackEdge(i) {
			e.Attr("weight", "6")
		}
	case in.flow == memoryFlow:
		e.Attrs("penwidth", "1.5", "arrowhead", "empty", "arrowtail", "empty")
	}
}

func side(port, compass string) string {
	if port == "" {
		return ""
	}
	return port + ":" + compass
}

// holdInBlocks adds unseen edges that keep each node below its block's head and above its end.
func (p *picture) holdInBlocks() {
	hold := func(above, below *node) {
		if above != below && p.hasBox(above) && p.hasBox(below) {
			p.graph.Edge(p.drawn[above], p.drawn[below]).Attrs("style", "invis", "weight", "0")
		}
	}
	fed, used := make([]bool, len(p.nodes)), make([]bool, len(p.nodes))
	for _, v := range p.nodes {
		for i, in := range v.inputs {
			if i > 0 && in != nil && !in.isConstant() && in.block == v.block && !v.isProjOrPhi() {
				fed[v.position], used[in.owner().position] = true, true
			}
		}
	}
	for _, v := range p.nodes {
		if b := p.blocks[v.block]; v.flow != controlFlow {
			if !fed[v.position] {
				hold(b.head, v)
			}
			if !used[v.position] && b.end.position > v.position {
				hold(v, b.end)
			}
		}
	}
}

package view

import (
	"fmt"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/diag"
	"pablo/internal/pipeline"
	"pablo/sched"
)

// Stage is a function's graph after a pass, copied out so that it outlasts the compile.
type Stage struct {
	function, pass string
	nodes          []*node // in schedule order, if there is one
	blocks         []block // empty until the graph is scheduled
	loops          []cfg.Loop
}

// flow is what an edge carries.
type flow uint8

const (
	dataFlow flow = iota
	controlFlow
	memoryFlow
)

type node struct {
	id                graph.Node
	op                graph.Op
	typ               graph.Type
	flow              flow
	name              string // from the source, or empty
	within            string // for control, the last label on the way to it
	detail, note      string
	source            graph.Position
	line              int32
	key               int32 // on the page
	block             cfg.Block
	inputs            []*node // control first; nil for none
	projections       []*node
	position          int  // in Stage.nodes
	inert             bool // memory, in a function that never touches it
	hidden, spotlight bool // set by Focus
}

type block struct {
	head, end *node
	loop      cfg.LoopID
	frequency float32
}

// Freeze copies a snapshot.
func Freeze(s pipeline.Snapshot) *Stage { return freeze(s, s.Function.Graph) }

func freeze(s pipeline.Snapshot, g *graph.Graph) *Stage {
	stage := &Stage{function: s.Name, pass: s.Pass}
	byID := make([]*node, g.Len())
	get := func(n graph.Node) *node {
		if n != graph.None && byID[n] == nil {
			byID[n] = newNode(g, n)
			byID[n].annotate(s)
		}
		return byID[n]
	}
	for _, n := range order(g, s.Schedule) {
		v := get(n)
		if v.isConstant() {
			continue
		}
		v.position = len(stage.nodes)
		stage.nodes = append(stage.nodes, v)
		for _, in := range g.Inputs(n) {
			v.inputs = append(v.inputs, get(in))
		}
		if v.within = v.name; v.name == "" && v.flow == controlFlow && v.inputs[0] != nil {
			v.within = v.inputs[0].within
		}
		if v.op == graph.Proj {
			v.inputs[0].projections = append(v.inputs[0].projections, v)
		}
	}
	usesMemory := slices.ContainsFunc(stage.nodes, func(v *node) bool { return v.op == graph.Load || v.op.IsEffect() })
	for _, v := range stage.nodes {
		v.inert = v.flow == memoryFlow && !usesMemory
		slices.SortFunc(v.projections, func(a, b *node) int { return int(g.Aux(a.id) - g.Aux(b.id)) })
	}
	if s.Schedule != nil {
		stage.loops = slices.Clone(s.Schedule.Loops)
		for i, b := range s.Schedule.Blocks {
			stage.blocks = append(stage.blocks, block{get(b.Head), get(b.End), s.Schedule.LoopOf(cfg.Block(i)), b.Freq})
		}
	}
	return stage
}

func order(g *graph.Graph, s *sched.Schedule) []graph.Node {
	if s == nil {
		return g.Live()
	}
	var nodes []graph.Node
	for _, b := range s.Order {
		nodes = append(nodes, s.Blocks[b].Nodes...)
	}
	return nodes
}

func (v *node) isProjOrPhi() bool { return v.op == graph.Proj || v.op == graph.Phi }

func newNode(g *graph.Graph, n graph.Node) *node {
	v := &node{id: n, op: g.Op(n), typ: g.Type(n), name: g.Name(n), detail: g.Detail(n), block: cfg.None}
	v.source, v.line = g.PositionOf(n), g.LineOf(n)
	switch {
	case g.IsControl(n):
		v.flow = controlFlow
	case v.typ == graph.Memory || v.op.IsEffect():
		v.flow = memoryFlow
	}
	return v
}

func (v *node) annotate(s pipeline.Snapshot) {
	if s.Note != nil {
		v.note = s.Note(v.id)
	}
	if s.Schedule != nil {
		v.block = s.Schedule.BlockOf(v.id)
	}
}

// isConstant reports whether v is shown where it is used.
func (v *node) isConstant() bool {
	return v.op == graph.Const || v.op == graph.Global || v.op == graph.Top
}

// number is the name that a node keeps from pass to pass.
func (v *node) number() string { return fmt.Sprintf("n%d", v.id) }

// reference is how a user of v names it.
func (v *node) reference() string {
	switch {
	case v == nil:
		return "_"
	case v.isConstant():
		return shorten(v.detail)
	case v.name == "" && v.within != "" && v.op == graph.Proj && v.inputs[0].op.IsBranch():
		return shorten(v.within) + " " + v.detail
	case v.name == "":
		return v.number()
	case v.flow == controlFlow:
		return shorten(v.name)
	}
	return "%" + shorten(v.name)
}

// origin says where control comes from. A way of a branch may bear the label of where it goes.
func (v *node) origin() string {
	if v != nil && v.op == graph.Proj && v.inputs[0].op.IsBranch() && v.inputs[0].within != "" {
		return shorten(v.inputs[0].within) + " " + v.detail
	}
	return v.reference()
}

// operation is what v does, without its inputs.
func (v *node) operation() string {
	words := []string{v.op.String()}
	if v.detail != "" {
		words = append(words, shorten(v.detail))
	}
	if v.typ.IsValue() {
		words = append(words, v.typ.String())
	}
	return strings.Join(words, " ")
}

// isBackEdge reports whether input i of v closes a loop.
func (v *node) isBackEdge(i int) bool {
	if v.op == graph.Phi && i > 0 {
		v = v.inputs[0]
	}
	return v.op == graph.Region && i < len(v.inputs) && v.inputs[i] != nil && v.inputs[i].position >= v.position
}

// shorten makes text from the source fit on one line of a picture.
func shorten(text string) string { return fit(text, 40) }

// spell is for a name in a column of text, where a search should find it. Each use repeats it, hence the limit.
func spell(name string) string { return fit(name, 1000) }

func fit(text string, most int) string {
	runes := []rune(strings.ReplaceAll(diag.Printable(text), "\n", " "))
	if len(runes) > most {
		return string(runes[:most*2/3]) + "…" + string(runes[len(runes)-most/3:])
	}
	return string(runes)
}

// owner is the node that v is drawn as a part of.
func (v *node) owner() *node {
	if v.op == graph.Proj {
		return v.inputs[0]
	}
	return v
}

// Focus hides all but the nodes within radius edges of those with a name, which is a source
// name or a number such as n12. It reports whether any node has the name.
func (s *Stage) Focus(name string, radius int) bool {
	name = strings.TrimPrefix(name, "%")
	neighbours := make([][]*node, len(s.nodes))
	var reached []*node
	for _, v := range s.nodes {
		v.hidden = true
		if v.spotlight = v.name == name || v.number() == name; v.spotlight {
			reached = append(reached, v)
		}
		// A tuple leads to its projections only one way: Start would bring in every parameter's users.
		for _, in := range v.inputs {
			if in != nil && !in.isConstant() {
				neighbours[v.position] = append(neighbours[v.position], in)
				if v.op != graph.Proj || in.op != graph.Start {
					neighbours[in.position] = append(neighbours[in.position], v)
				}
			}
		}
	}
	found := len(reached) > 0
	for distance := 0; len(reached) > 0 && distance <= max(radius, 0); distance++ {
		var next []*node
		for _, v := range reached {
			if v.hidden {
				v.hidden = false
				next = append(next, neighbours[v.position]...)
			}
		}
		reached = next
	}
	for _, v := range s.nodes {
		v.owner().hidden = v.owner().hidden && v.hidden
	}
	return found
}

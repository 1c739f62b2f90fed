package graph

import (
	"iter"

	"pablo/internal/cfg"
	"pablo/internal/dense"
)

// Variable is something that a source program assigns. The Builder turns it into SSA form.
type Variable int32

// memoryVariable carries Cursor.Memory from block to block.
const memoryVariable Variable = 0

// A definition is a Node if positive, no value yet if zero, and otherwise the complement of
// an index of Builder.merges.
type definition int32

// merge is a phi that becomes a node only if something reads it.
type merge struct {
	variable Variable
	block    cfg.Block
	first    int32 // where its values start in Builder.incoming
	phi      Node
}

type variable struct {
	typ     Type
	name    string
	current definition
}

type undo struct {
	variable Variable
	old      definition
}

// Builder makes a graph from blocks of code that assign variables. It may be reused.
//
// Call Start with the control flow, declare the variables and where they are assigned, then
// range over Blocks. In each block, append to the Cursor and end with Jump, Branch, Switch,
// Return or Halt. The result is pruned SSA, found from dominance frontiers in about linear time.
type Builder struct {
	Cursor

	flow      *cfg.Flow
	block     cfg.Block
	variables []variable
	assigned  dense.Groups[cfg.Block] // by variable
	sites     []assignment
	mergesAt  dense.Groups[int32] // by block
	merges    []merge
	incoming  []definition
	unfilled  []int32 // merges whose phis have no inputs yet
	heads     []Node  // by block: its Region, or the control of its only predecessor
	log       []undo
	logLength []int32 // by depth in the dominator tree: the log's length before that block
}

type assignment struct {
	variable Variable
	block    cfg.Block
}

// Start begins a function in the empty graph g. The flow has been analysed.
func (b *Builder) Start(g *Graph, flow *cfg.Flow) {
	b.Cursor = Cursor{g, EntryControl, EntryMemory}
	b.flow = flow
	b.variables = append(b.variables[:0], variable{typ: Memory, current: definition(EntryMemory)})
	b.sites, b.merges, b.incoming = b.sites[:0], b.merges[:0], b.incoming[:0]
	b.log, b.logLength = b.log[:0], b.logLength[:0]
	b.heads = dense.Zeroed(b.heads, flow.Len())
	b.heads[0] = EntryControl
	b.mergesAt.Reset(flow.Len())
}

// NewVariable declares a variable. Where it has not been assigned it reads as zero.
func (b *Builder) NewVariable(t Type, name string) Variable {
	b.variables = append(b.variables, variable{typ: t, name: name})
	return Variable(len(b.variables) - 1)
}

// Assigns declares that block assigns v. This may be left out for a variable that every
// block assigns before it reads it.
func (b *Builder) Assigns(v Variable, block cfg.Block) {
	b.sites = append(b.sites, assignment{v, block})
}

// NewPhi declares a variable for a phi that the source spells out. Each predecessor of
// block Sets it last of all, and block Gets it.
func (b *Builder) NewPhi(t Type, name string, block cfg.Block) Variable {
	v := b.NewVariable(t, name)
	b.addMerge(v, block)
	return v
}

func (b *Builder) addMerge(v Variable, block cfg.Block) {
	if preds := len(b.flow.Preds(block)); preds > 1 {
		b.mergesAt.Add(block, int32(len(b.merges)))
		b.merges = append(b.merges, merge{variable: v, block: block, first: int32(len(b.incoming))})
		b.incoming = dense.Extended(b.incoming, len(b.incoming)+preds)
	}
}

func (b *Builder) placeMerges() {
	for _, block := range b.flow.Order {
		b.addMerge(memoryVariable, block)
	}
	b.assigned.Reset(len(b.variables))
	for _, site := range b.sites {
		b.assigned.Add(int32(site.variable), site.block)
	}
	b.assigned.Seal()
	for v := range int32(len(b.variables)) {
		if blocks := b.assigned.Of(v); len(blocks) > 0 {
			for _, join := range b.flow.Joins(blocks) {
				b.addMerge(Variable(v), join)
			}
		}
	}
	b.mergesAt.Seal()
}

// Blocks yields the reachable blocks, each after its dominators, with the Cursor at its start.
// When the loop has run to its end, the graph is complete.
func (b *Builder) Blocks() iter.Seq[cfg.Block] {
	return func(yield func(cfg.Block) bool) {
		b.placeMerges()
		b.unfilled = b.unfilled[:0]
		for _, block := range b.flow.TreeOrder {
			b.enter(block)
			if !yield(block) {
				return
			}
		}
		for len(b.unfilled) > 0 {
			m := b.merges[dense.Pop(&b.unfilled)]
			for i := range b.flow.Preds(m.block) {
				b.SetInput(m.phi, 1+i, b.node(m.variable, b.incoming[int(m.first)+i]))
			}
		}
	}
}

func (b *Builder) enter(block cfg.Block) {
	if depth := int(b.flow.Depth(block)); depth < len(b.logLength) {
		for len(b.log) > int(b.logLength[depth]) {
			u := dense.Pop(&b.log)
			b.variables[u.variable].current = u.old
		}
		b.logLength = b.logLength[:depth]
	}
	b.logLength = append(b.logLength, int32(len(b.log)))

	preds := b.flow.Preds(block)
	// Back edges come last among the predecessors, and their values are not known yet.
	complete := len(preds) == 0 || !b.flow.IsBackEdge(preds[len(preds)-1], block)
	for _, index := range b.mergesAt.Of(block) {
		m := b.merges[index]
		values := b.incoming[m.first:][:len(preds)]
		if complete && allEqual(values) {
			b.define(m.variable, values[0])
		} else {
			b.define(m.variable, ^definition(index))
		}
	}
	b.block, b.Control = block, b.heads[block]
	b.Memory = b.Get(memoryVariable)
}

func allEqual(values []definition) bool {
	for _, v := range values {
		if v != values[0] {
			return false
		}
	}
	return true
}

// Label names the current block and gives its start the current line.
func (b *Builder) Label(name string) {
	if head := b.heads[b.block]; head >= firstFreeNode {
		b.nodes[head].line = b.Line
	}
	b.SetName(b.heads[b.block], name)
}

// Get is v's value at the Cursor.
func (b *Builder) Get(v Variable) Node { return b.node(v, b.variables[v].current) }

// Set assigns v.
func (b *Builder) Set(v Variable, value Node) { b.define(v, definition(value)) }

func (b *Builder) define(v Variable, d definition) {
	b.log = append(b.log, undo{v, b.variables[v].current})
	b.variables[v].current = d
}

func (b *Builder) node(v Variable, d definition) Node {
	switch {
	case d > 0:
		return Node(d)
	case d == 0:
		return b.Const(b.variables[v].typ, 0)
	}
	m := &b.merges[^d]
	if m.phi == None {
		region := b.heads[m.block]
		m.phi = b.AddPhi(region, b.variables[m.variable].typ)
		b.SetName(m.phi, b.variables[m.variable].name)
		b.unfilled = append(b.unfilled, int32(^d))
	}
	return m.phi
}

// AddPhi makes a Phi on region, with its values left for SetInput to fill.
func (g *Graph) AddPhi(region Node, t Type) Node {
	phi := g.addBlank(Phi, t, region, len(g.Operands(region)))
	g.nodes[phi].line = g.LineOf(region)
	return phi
}

func (g *Graph) addBlank(op Op, t Type, control Node, operands int) Node {
	n := g.Add(op, t, 0, control)
	for range operands {
		g.appendEdge(n, None)
	}
	g.nodes[n].count += int32(operands)
	return n
}

// Jump ends a block that has one successor.
func (b *Builder) Jump() { b.leave(0, b.Control) }

// Branch ends a block that goes to its first successor if cond is true, else to its second.
func (b *Builder) Branch(cond Node, p Probability) {
	ifTrue, ifFalse := b.Graph.Branch(b.Control, cond, p)
	b.leave(0, ifTrue)
	b.leave(1, ifFalse)
}

// Switch ends a block whose successors are the ways that cases name, the default first.
func (b *Builder) Switch(value Node, cases []Case) {
	ways := len(b.flow.Succs(b.block))
	b.Switches = append(b.Switches, SwitchTable{Cases: cases, Ways: ways})
	n := b.Add(Switch, Tuple, int64(len(b.Switches)-1), b.Control, value)
	for way := range ways {
		b.leave(way, b.Add(Proj, Control, int64(way), n))
	}
}

func (b *Builder) leave(way int, control Node) {
	if definition(b.Memory) != b.variables[memoryVariable].current {
		b.Set(memoryVariable, b.Memory)
	}
	target := b.flow.Succs(b.block)[way]
	preds := len(b.flow.Preds(target))
	if preds == 1 {
		b.heads[target] = control
		return
	}
	if b.heads[target] == None {
		b.heads[target] = b.addBlank(Region, Control, None, preds)
	}
	position := b.flow.PredIndex(b.block, way)
	b.SetInput(b.heads[target], 1+position, control)
	for _, index := range b.mergesAt.Of(target) {
		m := b.merges[index]
		b.incoming[int(m.first)+position] = b.variables[m.variable].current
	}
}

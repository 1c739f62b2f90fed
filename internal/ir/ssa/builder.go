package ssa

import (
	"iter"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// memoryVariable carries Cursor.Memory from block to block.
const memoryVariable Variable = 0

// Builder makes a graph from blocks of code that assign variables. It may be reused.
//
// Call Start with the control flow, declare the variables and where they are assigned, then
// range over Blocks. In each block, append to the Cursor and end with Jump, Branch, Switch,
// Catch, Return or Halt.
type Builder struct {
	graph.Cursor
	Renamer // its Heads also hold the control of a block's only predecessor

	// OnBackEdge, if set, is called with the Cursor on each edge that closes a cycle.
	OnBackEdge func(target cfg.Block)

	block  cfg.Block
	landed []graph.Node // by block, if one Catch alone unwinds to it: its memory, unlike that of the Catch's other way
}

// Start begins a function in the empty graph g. The flow has been analysed.
func (b *Builder) Start(g *graph.Graph, flow *cfg.Flow) {
	b.Cursor = graph.Cursor{Graph: g, Control: graph.EntryControl, Memory: graph.EntryMemory}
	b.Reset(g, flow)
	b.Heads[0], b.landed = graph.EntryControl, dense.Zeroed(b.landed, len(b.Heads))
	b.Set(b.NewVariable(graph.Memory, ""), graph.EntryMemory)
	for _, block := range flow.Order {
		b.addMerge(memoryVariable, block)
	}
}

// Blocks yields the reachable blocks, each after its dominators, with the Cursor at its start.
// When the loop has run to its end, the graph is complete.
func (b *Builder) Blocks() iter.Seq[cfg.Block] {
	return func(yield func(cfg.Block) bool) {
		for block := range b.Walk() {
			b.block, b.Control, b.Memory = block, b.Heads[block], b.Get(memoryVariable)
			if b.landed[block] != graph.None {
				b.Memory = b.landed[block]
			}
			if !yield(block) {
				return
			}
		}
	}
}

// Label names the current block, and gives its start the current line unless that is an earlier block's too.
func (b *Builder) Label(name string) {
	preds := b.flow.Preds(b.block)
	if continues := len(preds) == 1 && len(b.flow.Succs(preds[0])) == 1; len(preds) > 0 && !continues {
		b.SetPosition(b.Heads[b.block], b.Position)
	}
	b.SetName(b.Heads[b.block], name)
}

// GetPhi is Get for a variable from NewPhi, at the line that spells it out.
func (b *Builder) GetPhi(v Variable) graph.Node {
	next := graph.Node(b.Len())
	n := b.Get(v)
	if n == next {
		b.SetPosition(n, b.Position)
	} else {
		b.Omit(n, "phi of one value")
	}
	return n
}

// IsWatched reports whether anyone hears of what is omitted.
func (b *Builder) IsWatched() bool { return b.Trace.Folded != nil }

// Omit says why the current line needs no node, and which node has its value, if any.
func (b *Builder) Omit(value graph.Node, reason string) {
	if b.IsWatched() {
		b.Trace.Folded(graph.None, value, reason)
	}
}

// Jump ends a block that has one successor.
func (b *Builder) Jump() {
	b.Omit(graph.None, "a jump is only an edge")
	b.leave(0, b.Control)
}

// Branch ends a block that goes to its first successor if cond is true, else to its second.
func (b *Builder) Branch(cond graph.Node, p graph.Probability) {
	ifTrue, ifFalse := b.Graph.Branch(b.Control, cond, p)
	b.leave(0, ifTrue)
	b.leave(1, ifFalse)
}

// Switch ends a block whose successors are the ways that cases name, the default first.
func (b *Builder) Switch(value graph.Node, cases []graph.Case) { b.switchFrom(0, value, cases) }

// Dispatch is Switch for a value that is sure to be one of the cases. Its successors are the ways from 1 on.
func (b *Builder) Dispatch(value graph.Node, cases []graph.Case) {
	n := b.switchFrom(1, value, cases)
	b.Control = b.Add(graph.Proj, graph.Control, 0, n)
	b.Halt(false)
}

func (b *Builder) switchFrom(firstWay int, value graph.Node, cases []graph.Case) graph.Node {
	succs := b.flow.Succs(b.block)
	b.Switches = append(b.Switches, graph.SwitchTable{Cases: cases, Ways: firstWay + len(succs)})
	n := b.Add(graph.Switch, graph.Tuple, int64(len(b.Switches)-1), b.Control, value)
	for i := range succs {
		b.leave(i, b.Add(graph.Proj, graph.Control, int64(firstWay+i), n))
	}
	return n
}

// Catch ends a block with the call that was just made. It goes to its first successor if that returns,
// and else to its second, with two of that one's phis set to what was thrown.
func (b *Builder) Catch(handler int64, exception, selector Variable) {
	unwound := ir.Catch(&b.Cursor, handler)
	returned := b.Cursor
	b.Set(exception, unwound.Exception)
	b.Set(selector, unwound.Selector)
	b.Memory = unwound.Memory
	if pad := b.flow.Succs(b.block)[graph.ProjUnwound]; len(b.flow.Preds(pad)) == 1 {
		b.landed[pad] = unwound.Memory
	}
	b.leave(graph.ProjUnwound, unwound.Control)
	b.Cursor = returned
	b.leave(graph.ProjReturned, returned.Control)
}

func (b *Builder) leave(way int, control graph.Node) {
	b.Set(memoryVariable, b.Memory)
	target := b.flow.Succs(b.block)[way]
	if b.OnBackEdge != nil && b.flow.IsBackEdge(b.block, target) {
		b.Control = control
		b.OnBackEdge(target)
		control = b.Control
	}
	preds := len(b.flow.Preds(target))
	if preds == 1 {
		b.Heads[target] = control
		return
	}
	if b.Heads[target] == graph.None {
		b.Heads[target] = b.Add(graph.Region, graph.Control, 0, graph.None, make([]graph.Node, preds)...)
	}
	input := 1 + b.flow.PredIndex(b.block, way)
	b.SetInput(b.Heads[target], input, control)
	b.Leave(target, input)
}

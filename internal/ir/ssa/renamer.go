// Package ssa builds SSA form from variables, for readers and for passes that copy or split.
package ssa

import (
	"iter"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/sched"
)

// Variable is something that is assigned more than once.
type Variable int32

// A definition is a Node if positive, no value yet if zero, and otherwise the complement of
// an index of Builder.merges.
type definition int32

// merge is a phi that becomes a node only if something reads it.
type merge struct {
	variable Variable
	block    cfg.Block
	first    int32 // where its values start in Builder.incoming
	phi      graph.Node
}

type variable struct {
	typ     graph.Type
	name    string
	current definition
}

type undo struct {
	variable Variable
	old      definition
}

// Renamer turns variables into pruned SSA form, from dominance frontiers and in about linear
// time. It serves both new graphs and finished ones, and may be reused.
//
// Call Reset, declare the variables and where they are assigned, then range over Walk.
// In each block Get and Set in program order, and Leave by each edge that leads to a Region.
type Renamer struct {
	// Heads gives each block that has several predecessors its Region, before Walk reaches it.
	Heads []graph.Node
	// GiveUp, if set, is told before the first block of each variable whose phis would be out of
	// all proportion to the function. The client must keep that one in memory, and neither Get nor Set it.
	GiveUp func(Variable)

	g         *graph.Graph
	flow      *cfg.Flow
	variables []variable
	placer    placer
	mergesAt  dense.Groups[int32] // by block
	merges    []merge
	incoming  []definition
	unfilled  []int32 // merges whose phis have no inputs yet
	log       []undo
	logLength []int32 // by depth in the dominator tree: the log's length before that block
}

// Reset forgets all variables. The flow has been analysed.
func (r *Renamer) Reset(g *graph.Graph, flow *cfg.Flow) {
	r.g, r.flow = g, flow
	r.placer.Reset(flow)
	r.variables, r.merges, r.incoming, r.GiveUp = r.variables[:0], r.merges[:0], r.incoming[:0], nil
	r.log, r.logLength, r.unfilled = r.log[:0], r.logLength[:0], r.unfilled[:0]
	r.Heads = dense.Zeroed(r.Heads, flow.Len())
	r.mergesAt.Reset(flow.Len())
}

// NewVariable declares a variable. They are numbered from 0. One that has not been assigned
// reads as zero, or as EntryMemory.
func (r *Renamer) NewVariable(t graph.Type, name string) Variable {
	r.variables = append(r.variables, variable{typ: t, name: name})
	return Variable(len(r.variables) - 1)
}

// Assigns declares that block assigns v. This may be left out for a variable that every
// block assigns before it reads it.
func (r *Renamer) Assigns(v Variable, block cfg.Block) { r.placer.Assigns(int32(v), block) }

// Reads declares that block reads v. Declare all the reads of what is declared as assigned, or
// none; without them a large function can take quadratic time. Each block's reads and
// assignments must be declared together, in their order.
func (r *Renamer) Reads(v Variable, block cfg.Block) { r.placer.Reads(int32(v), block) }

// NewPhi declares a variable for a phi that the source spells out. Each predecessor of
// block Sets it last of all, and block Gets it.
func (r *Renamer) NewPhi(t graph.Type, name string, block cfg.Block) Variable {
	v := r.NewVariable(t, name)
	r.addMerge(v, block)
	return v
}

func (r *Renamer) addMerge(v Variable, block cfg.Block) {
	if preds := len(r.flow.Preds(block)); preds > 1 {
		r.mergesAt.Add(block, int32(len(r.merges)))
		r.merges = append(r.merges, merge{variable: v, block: block, first: int32(len(r.incoming))})
		r.incoming = dense.Extended(r.incoming, len(r.incoming)+preds)
	}
}

func (r *Renamer) placeMerges() {
	var giveUp func(int32)
	if r.GiveUp != nil {
		giveUp = func(v int32) { r.GiveUp(Variable(v)) }
	}
	r.placer.Place(giveUp)
	for _, m := range r.placer.Merges {
		r.addMerge(Variable(m.Variable), m.Block)
	}
	r.mergesAt.Seal()
}

// Walk yields the reachable blocks, each after its dominators. When the loop has run
// to its end, the phis are complete.
func (r *Renamer) Walk() iter.Seq[cfg.Block] {
	return func(yield func(cfg.Block) bool) {
		r.placeMerges()
		for _, block := range r.flow.TreeOrder {
			r.enter(block)
			if !yield(block) {
				return
			}
		}
		for len(r.unfilled) > 0 {
			m := r.merges[dense.Pop(&r.unfilled)]
			for i := range r.flow.Preds(m.block) {
				r.g.SetInput(m.phi, 1+i, r.node(m.variable, r.incoming[int(m.first)+i]))
			}
		}
	}
}

func (r *Renamer) enter(block cfg.Block) {
	if depth := int(r.flow.Depth(block)); depth < len(r.logLength) {
		for len(r.log) > int(r.logLength[depth]) {
			u := dense.Pop(&r.log)
			r.variables[u.variable].current = u.old
		}
		r.logLength = r.logLength[:depth]
	}
	r.logLength = append(r.logLength, int32(len(r.log)))

	preds := r.flow.Preds(block)
	// Back edges come last among the predecessors, and their values are not known yet.
	complete := len(preds) == 0 || !r.flow.IsBackEdge(preds[len(preds)-1], block)
	for _, index := range r.mergesAt.Of(block) {
		m := r.merges[index]
		values := r.incoming[m.first:][:len(preds)]
		if complete && allEqual(values) {
			r.define(m.variable, values[0])
		} else {
			r.define(m.variable, ^definition(index))
		}
	}
}

func allEqual(values []definition) bool {
	for _, v := range values {
		if v != values[0] {
			return false
		}
	}
	return true
}

// Leave takes the variables along an edge, which is the given input of target's Region.
func (r *Renamer) Leave(target cfg.Block, input int) {
	for _, index := range r.mergesAt.Of(target) {
		m := r.merges[index]
		r.incoming[int(m.first)+input-1] = r.variables[m.variable].current
	}
}

// Get is v's current value.
func (r *Renamer) Get(v Variable) graph.Node { return r.node(v, r.variables[v].current) }

// Peek gives a name for v's current value, or zero if that is not known. Unlike Get, it makes no phi, and needs no Reads.
func (r *Renamer) Peek(v Variable) int32 {
	if r.placer.IsPruned { // past a merge that was left out, current is the value from before its branch
		return 0
	}
	return int32(r.variables[v].current)
}

// Peeked is, after Walk, the node that Peek has named, or None if nothing has needed that phi.
func (r *Renamer) Peeked(name int32) graph.Node {
	if name < 0 {
		return r.merges[^name].phi
	}
	return graph.Node(name)
}

// Set assigns v. None takes its value away.
func (r *Renamer) Set(v Variable, value graph.Node) { r.define(v, definition(value)) }

func (r *Renamer) define(v Variable, d definition) {
	if old := r.variables[v].current; old != d {
		r.log = append(r.log, undo{v, old})
		r.variables[v].current = d
	}
}

func (r *Renamer) node(v Variable, d definition) graph.Node {
	switch t := r.variables[v].typ; {
	case d > 0:
		return graph.Node(d)
	case d == 0 && t == graph.Memory:
		return graph.EntryMemory
	case d == 0:
		return r.g.Const(t, 0)
	}
	m := &r.merges[^d]
	if m.phi == graph.None {
		m.phi = r.g.AddPhi(r.Heads[m.block], r.variables[m.variable].typ)
		r.g.SetName(m.phi, r.variables[m.variable].name)
		r.unfilled = append(r.unfilled, int32(^d))
	}
	return m.phi
}

// Phis yields the phis that were made, each with its variable.
func (r *Renamer) Phis() iter.Seq2[graph.Node, Variable] {
	return func(yield func(graph.Node, Variable) bool) {
		for _, m := range r.merges {
			if m.phi != graph.None && !yield(m.phi, m.variable) {
				return
			}
		}
	}
}

// Rename walks the blocks for r, which has been Reset with s.Flow and told its variables.
// It leaves each block by itself, so the loop need only Get and Set.
// The graph must have been swept since control was last cut off.
func Rename(s *sched.Schedule, r *Renamer) iter.Seq[cfg.Block] {
	return func(yield func(cfg.Block) bool) {
		for b := range s.Blocks {
			r.Heads[b] = s.Blocks[b].Head
		}
		for b := range r.Walk() {
			if !yield(b) {
				return
			}
			if way := s.Blocks[b].Way; way > 0 {
				r.Leave(s.Succs(b)[0], way)
			}
		}
	}
}

package stream

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/diag"
	"pablo/sched"
)

// flow is a kernel's blocks, with no cycle: the back edges of a loop lead to a made-up block, its
// latch, and its exits start from there. Every return leads to a made-up end.
type flow struct {
	sched.Schedule
	g   *graph.Graph
	end cfg.Block

	phis, code [][]graph.Node // by block
	exits      [][]cfg.Block  // by loop: the blocks just outside it
	escapes    [][]graph.Node // by loop: its values that are read after it
	joins      []cfg.Block    // by block: its immediate postdominator, once known
	heights    []int32        // by block: its depth in the tree of those
}

func (f *flow) findFlow(g *graph.Graph) *diag.Error {
	f.Place(g)
	f.g, f.end = g, cfg.Block(len(f.Blocks))
	f.phis, f.code = make([][]graph.Node, f.end), make([][]graph.Node, f.end)
	f.exits, f.escapes = make([][]cfg.Block, len(f.Loops)), make([][]graph.Node, len(f.Loops))
	f.joins, f.heights = make([]cfg.Block, int(f.end)+len(f.Loops)), make([]int32, int(f.end)+len(f.Loops))
	if err := f.findExits(); err != nil {
		return err
	}
	for _, n := range f.Live {
		if !g.Type(n).IsValue() {
			continue
		}
		b := f.BlockOf(n)
		if g.Op(n) == graph.Phi {
			f.phis[b] = append(f.phis[b], n)
		} else {
			f.code[b] = append(f.code[b], n)
		}
		for id := f.LoopOf(b); id != 0 && f.isReadAfter(n, id); id = f.Loops[id].Parent {
			f.escapes[id] = append(f.escapes[id], n)
		}
	}
	return nil
}

func (f *flow) findExits() *diag.Error {
	for _, b := range f.Order {
		id := f.LoopOf(b)
		for _, next := range f.Succs(b) {
			if f.leaves(b, next) {
				f.exits[id] = append(f.exits[id], next)
			}
		}
	}
	for id, loop := range f.Loops {
		switch line := f.g.LineOf(f.Blocks[loop.Header].Head); {
		case id == 0:
		case loop.Irreducible:
			return refuse(line, "this loop has more than one entry")
		case slices.ContainsFunc(f.exits[id], func(b cfg.Block) bool { return f.LoopOf(b) != loop.Parent }):
			return refuse(line, "a branch in this loop leaves more than one loop")
		case len(f.exits[id]) == 0:
			return refuse(line, "this loop has no exit")
		}
	}
	return nil
}

// isReadAfter reports whether n is needed past a loop. Of several exits, each counts as part of it.
func (f *flow) isReadAfter(n graph.Node, id cfg.LoopID) bool {
	for user, at := range f.g.Uses(n) {
		b := f.UseBlock(user, at)
		if b != cfg.None && !f.InLoop(b, id) && (len(f.exits[id]) == 1 || !slices.Contains(f.exits[id], b)) {
			return true
		}
	}
	return false
}

func (f *flow) leaves(from, to cfg.Block) bool {
	return f.LoopOf(from) != 0 && !f.InLoop(to, f.LoopOf(from))
}

func (f *flow) latch(id cfg.LoopID) cfg.Block { return f.end + id }

// forward lists the successors of b.
func (f *flow) forward(b cfg.Block) (next []cfg.Block) {
	if b > f.end {
		return f.exits[b-f.end]
	}
	for _, to := range f.Succs(b) {
		if f.IsBackEdge(b, to) {
			next = append(next, f.latch(f.LoopOf(to)))
		} else if !f.leaves(b, to) {
			next = append(next, to)
		}
	}
	if len(next) == 0 {
		return []cfg.Block{f.end}
	}
	return next
}

// join is the first block that all paths from b reach.
func (f *flow) join(b cfg.Block) cfg.Block {
	if b == f.end || f.heights[b] != 0 {
		return f.joins[b]
	}
	next := f.forward(b)
	met := next[0]
	for _, other := range next {
		for f.join(other); met != other; met = f.joins[met] {
			if f.heights[met] < f.heights[other] {
				met, other = other, met
			}
		}
	}
	f.joins[b], f.heights[b] = met, f.heights[met]+1
	return met
}

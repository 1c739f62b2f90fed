// Package cfg analyses control flow among numbered blocks: order, dominators and loops.
//
// It needs only edges, so it serves for the blocks of a source, of a graph and of machine code
// alike. Block 0 is the entry and has no predecessor. A [Flow] is used in three steps:
//
//  1. [Flow.Reset] gives the number of blocks, and [Flow.AddEdge] their successors.
//  2. [Flow.Analyze] finds the predecessors, the reverse postorder and the dominator tree.
//  3. [Flow.FindLoops] finds the loop forest, irreducible loops included.
//
// Ask about dominators and loops only for blocks that are [Flow.Reachable]. All of it takes near
// linear time, and nothing recurses, so a function may be of any size.
package cfg

import (
	"slices"

	"pablo/internal/base/dense"
)

// Block is a block's number.
type Block = int32

// None stands for no block.
const None Block = -1

// Flow is a control-flow graph. Call Reset, then AddEdge, then Analyze. It may be reused.
type Flow struct {
	// Order lists the reachable blocks in reverse postorder.
	Order []Block
	// TreeOrder lists the reachable blocks in preorder of the dominator tree. A block
	// comes after all its predecessors but those on back edges.
	TreeOrder []Block
	// Loops lists inner loops before those that hold them, after entry 0. FindLoops fills it.
	Loops []Loop

	blocks    []blockInfo
	succs     dense.Groups[Block]
	preds     dense.Groups[Block]
	predIndex []int32 // for each edge, its position among its target's predecessors
	preorder  []Block
	stack     []visit

	dominators
	loopForest
}

type blockInfo struct {
	rank        int32 // position in Order, or -1 if unreachable
	pre, subEnd int32 // its depth-first subtree is preorder[pre:subEnd]
	parent      Block // in the depth-first tree
}

type visit struct {
	block Block
	left  int32 // successors not yet tried
}

// Reset starts a graph of n blocks.
func (f *Flow) Reset(n int) {
	f.blocks = dense.Filled(f.blocks, n, blockInfo{rank: -1, pre: -1})
	f.succs.Reset(n)
}

// AddEdge gives from its next successor. Two blocks may have several edges between them.
func (f *Flow) AddEdge(from, to Block) { f.succs.Add(from, to) }

// Analyze computes the order, the predecessors and the dominators.
func (f *Flow) Analyze() {
	f.succs.Seal()
	f.search()
	f.preds.Reset(f.Len())
	f.predIndex = dense.Zeroed(f.predIndex, f.succs.Len())
	for _, b := range f.Order {
		for i, s := range f.Succs(b) {
			f.predIndex[f.Edge(b, i)] = f.preds.Add(s, b)
		}
	}
	f.preds.Seal()
	f.findDominators()
}

// search tries successors last to first, so that the first comes first in Order.
func (f *Flow) search() {
	f.Order, f.preorder = f.Order[:0], f.preorder[:0]
	enter := func(b, parent Block) {
		f.blocks[b].pre, f.blocks[b].parent = int32(len(f.preorder)), parent
		f.preorder = append(f.preorder, b)
		f.stack = append(f.stack, visit{b, int32(len(f.Succs(b)))})
	}
	for enter(0, None); len(f.stack) > 0; {
		top := &f.stack[len(f.stack)-1]
		if top.left == 0 {
			f.blocks[top.block].subEnd = int32(len(f.preorder))
			f.Order = append(f.Order, dense.Pop(&f.stack).block)
			continue
		}
		top.left--
		if s := f.Succs(top.block)[top.left]; f.blocks[s].pre < 0 {
			enter(s, top.block)
		}
	}
	slices.Reverse(f.Order)
	for i, b := range f.Order {
		f.blocks[b].rank = int32(i)
	}
}

// Len is the number of blocks, reachable or not.
func (f *Flow) Len() int { return len(f.blocks) }

// Edges is the number of edges.
func (f *Flow) Edges() int { return f.succs.Len() }

// Edge numbers the edge to b's ith successor.
func (f *Flow) Edge(b Block, i int) int { return int(f.succs.Start(b)) + i }

// Succs lists b's successors as they were added.
func (f *Flow) Succs(b Block) []Block { return f.succs.Of(b) }

// Preds lists the source of each edge that reaches b from a reachable block.
func (f *Flow) Preds(b Block) []Block { return f.preds.Of(b) }

// PredIndex is the position of b's ith edge among the Preds of its target.
func (f *Flow) PredIndex(b Block, i int) int { return int(f.predIndex[f.Edge(b, i)]) }

// Reachable reports whether a path leads from the entry to b.
func (f *Flow) Reachable(b Block) bool { return f.blocks[b].rank >= 0 }

// Rank is b's position in Order.
func (f *Flow) Rank(b Block) int32 { return f.blocks[b].rank }

// IsBackEdge reports whether an edge closes a cycle.
func (f *Flow) IsBackEdge(from, to Block) bool { return f.Rank(to) <= f.Rank(from) }

package cfg

import (
	"math"

	"pablo/internal/dense"
)

// frontiers answers queries without listing each block's dominance frontier, which nested loops
// make quadratic. A block's frontier is the targets of the edges that start in its dominator
// subtree and end no deeper than the block. Sorted by source, a subtree's edges are a range.
type frontiers struct {
	haveFrontiers bool
	targets       []Block // of the edges that are not the dominator tree's, by source in TreeOrder
	firstEdge     []int32 // by position in TreeOrder
	leastDepth    []int32 // a heap over targets; each node holds the least depth among its leaves
	taken         []int32 // leaves that the current query has hidden
	subtrees      []int32
	mark          []int32
	epoch         int32
	joins         []Block
}

const hidden = math.MaxInt32

func (f *Flow) findFrontiers() {
	f.targets, f.firstEdge = f.targets[:0], append(f.firstEdge[:0], 0)
	for _, b := range f.TreeOrder {
		for _, s := range f.Succs(b) {
			if f.Idom(s) != b {
				f.targets = append(f.targets, s)
			}
		}
		f.firstEdge = append(f.firstEdge, int32(len(f.targets)))
	}
	n := len(f.targets)
	f.leastDepth = dense.Zeroed(f.leastDepth, 2*n)
	for i, s := range f.targets {
		f.leastDepth[n+i] = f.Depth(s)
	}
	for i := n - 1; i > 0; i-- {
		f.leastDepth[i] = min(f.leastDepth[2*i], f.leastDepth[2*i+1])
	}
	f.mark = dense.Zeroed(f.mark, f.Len())
	f.haveFrontiers, f.epoch = true, 0
}

// Joins lists the blocks that need a phi for a variable assigned in defs: their iterated
// dominance frontier. The result is valid until the next call.
func (f *Flow) Joins(defs []Block) []Block {
	if !f.haveFrontiers {
		f.findFrontiers()
	}
	f.epoch++
	f.joins = f.joins[:0]
	for _, b := range defs {
		if f.Reachable(b) {
			f.addFrontier(b)
		}
	}
	for i := 0; i < len(f.joins); i++ {
		f.addFrontier(f.joins[i])
	}
	for len(f.taken) > 0 {
		leaf := dense.Pop(&f.taken)
		f.setLeaf(leaf, f.Depth(f.targets[int(leaf)-len(f.targets)]))
	}
	return f.joins
}

// addFrontier hides each edge that it finds, so that a query pays for it only once.
func (f *Flow) addFrontier(b Block) {
	node, n := &f.tree[b], int32(len(f.targets))
	for low, high := n+f.firstEdge[node.first], n+f.firstEdge[node.first+node.size]; low < high; low, high = (low+1)/2, high/2 {
		if low&1 != 0 {
			f.subtrees = append(f.subtrees, low)
		}
		if high&1 != 0 {
			f.subtrees = append(f.subtrees, high-1)
		}
	}
	for len(f.subtrees) > 0 {
		switch i := dense.Pop(&f.subtrees); {
		case f.leastDepth[i] > node.depth:
		case i < n:
			f.subtrees = append(f.subtrees, 2*i, 2*i+1)
		default:
			f.setLeaf(i, hidden)
			f.taken = append(f.taken, i)
			if join := f.targets[i-n]; f.mark[join] != f.epoch {
				f.mark[join] = f.epoch
				f.joins = append(f.joins, join)
			}
		}
	}
}

func (f *Flow) setLeaf(i, depth int32) {
	for ; f.leastDepth[i] != depth; i /= 2 {
		if f.leastDepth[i] = depth; i == 1 {
			return
		}
		depth = min(depth, f.leastDepth[i^1])
	}
}

package ssa

import (
	"math"

	"pablo/graph/cfg"
	"pablo/internal/base/dense"
)

// frontiers answers queries without listing each block's dominance frontier, which nested loops
// make quadratic. A block's frontier is the targets of the edges that start in its dominator
// subtree and end no deeper than the block. Sorted by source, a subtree's edges are a range.
type frontiers struct {
	*cfg.Flow
	haveFrontiers bool
	targets       []cfg.Block // of the edges that are not the dominator tree's, by source in TreeOrder
	firstEdge     []int32     // by position in TreeOrder
	leastDepth    []int32     // a heap over targets; each node holds the least depth among its leaves
	taken         []int32     // leaves that the current query has hidden
	subtrees      []int32
	mark          []int32
	epoch         int32
	joins         []cfg.Block
	cost          int
}

const hidden = math.MaxInt32

func (f *frontiers) findFrontiers() {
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

// joinQuery narrows a search for joins.
type joinQuery struct {
	floor  int32                // only deeper joins count; it may not fall until the frontiers are found anew
	wanted func(cfg.Block) bool // if set, only these count
	limit  int                  // the search may stop once the joins have more predecessors than this
}

// findJoins lists the blocks that need a phi for a variable assigned in defs: their iterated
// dominance frontier. It also counts their predecessors. The list is valid until the next call.
func (f *frontiers) findJoins(defs []cfg.Block, q joinQuery) (joins []cfg.Block, cost int) {
	if !f.haveFrontiers {
		f.findFrontiers()
	}
	f.epoch++
	f.joins, f.cost = f.joins[:0], 0
	for _, b := range defs {
		f.addFrontier(b, &q)
	}
	for i := 0; i < len(f.joins); i++ {
		f.addFrontier(f.joins[i], &q)
	}
	for len(f.taken) > 0 {
		leaf := dense.Pop(&f.taken)
		f.setLeaf(leaf, f.Depth(f.targets[int(leaf)-len(f.targets)]))
	}
	return f.joins, f.cost
}

// addFrontier hides each edge that it finds, so that a query pays for it only once.
func (f *frontiers) addFrontier(b cfg.Block, q *joinQuery) {
	rank, n := f.TreeRank(b), int32(len(f.targets))
	first, end := f.firstEdge[rank], f.firstEdge[rank+f.TreeSize(b)]
	for low, high := n+first, n+end; low < high; low, high = (low+1)/2, high/2 {
		if low&1 != 0 {
			f.subtrees = append(f.subtrees, low)
		}
		if high&1 != 0 {
			f.subtrees = append(f.subtrees, high-1)
		}
	}
	for len(f.subtrees) > 0 {
		switch i := dense.Pop(&f.subtrees); {
		case f.leastDepth[i] > f.Depth(b) || f.cost > q.limit:
		case i < n:
			f.subtrees = append(f.subtrees, 2*i, 2*i+1)
		case f.leastDepth[i] <= q.floor:
			f.setLeaf(i, hidden)
		default:
			f.setLeaf(i, hidden)
			f.taken = append(f.taken, i)
			if join := f.targets[i-n]; f.mark[join] != f.epoch && (q.wanted == nil || q.wanted(join)) {
				f.mark[join] = f.epoch
				f.joins, f.cost = append(f.joins, join), f.cost+len(f.Preds(join))
			}
		}
	}
}

func (f *frontiers) setLeaf(i, depth int32) {
	for ; f.leastDepth[i] != depth; i /= 2 {
		if f.leastDepth[i] = depth; i == 1 {
			return
		}
		depth = min(depth, f.leastDepth[i^1])
	}
}

package cfg

import "pablo/internal/base/dense"

type dominators struct {
	tree []treeNode
	work []semiNode // indexed by depth-first number
	path []int32
}

type treeNode struct {
	idom        Block
	jump        Block // a farther ancestor, spaced so that any climb takes log n steps
	depth       int32
	first, size int32 // its subtree is TreeOrder[first : first+size]
	next        int32 // where its next child's subtree starts
}

type semiNode struct{ ancestor, label, semi, idom int32 }

// findDominators is the Semi-NCA algorithm.
func (f *Flow) findDominators() {
	n := int32(len(f.preorder))
	f.work = dense.Zeroed(f.work, int(n))
	w := f.work
	for i := int32(1); i < n; i++ {
		parent := f.blocks[f.blocks[f.preorder[i]].parent].pre
		w[i] = semiNode{ancestor: parent, label: i, semi: i, idom: parent}
	}
	for i := n - 1; i > 0; i-- {
		semi := w[i].idom
		for _, p := range f.Preds(f.preorder[i]) {
			semi = min(semi, w[f.lowestSemi(f.blocks[p].pre, i+1)].semi)
		}
		w[i].semi = semi
	}
	f.tree = dense.Filled(f.tree, f.Len(), treeNode{idom: None, size: 1})
	for i := int32(1); i < n; i++ {
		for w[i].idom > w[i].semi {
			w[i].idom = w[w[i].idom].idom
		}
		f.tree[f.preorder[i]].idom = f.preorder[w[i].idom]
	}
	f.numberTree()
}

// lowestSemi finds the node of least semidominator on the way up from v through the nodes
// numbered linked or more, and compresses that path.
func (f *Flow) lowestSemi(v, linked int32) int32 {
	w := f.work
	for ; w[v].ancestor >= linked; v = w[v].ancestor {
		f.path = append(f.path, v)
	}
	for len(f.path) > 0 {
		child := dense.Pop(&f.path)
		w[child].ancestor = w[v].ancestor
		if w[w[v].label].semi < w[w[child].label].semi {
			w[child].label = w[v].label
		}
		v = child
	}
	return w[v].label
}

func (f *Flow) numberTree() {
	t := f.tree
	for i := len(f.Order) - 1; i > 0; i-- {
		t[t[f.Order[i]].idom].size += t[f.Order[i]].size
	}
	f.TreeOrder = dense.Zeroed(f.TreeOrder, len(f.Order))
	t[0].next = 1
	for _, b := range f.Order[1:] {
		node, parent := &t[b], &t[t[b].idom]
		node.depth, node.first, node.next = parent.depth+1, parent.next, parent.next+1
		parent.next += node.size
		f.TreeOrder[node.first] = b
		node.jump = node.idom
		if up := &t[parent.jump]; parent.depth-up.depth == up.depth-t[up.jump].depth {
			node.jump = up.jump
		}
	}
}

// Idom is b's immediate dominator, or None for the entry.
func (f *Flow) Idom(b Block) Block { return f.tree[b].idom }

// Depth is how many blocks strictly dominate b.
func (f *Flow) Depth(b Block) int32 { return f.tree[b].depth }

// Dominates reports whether every path to b passes a. Both must be reachable.
func (f *Flow) Dominates(a, b Block) bool {
	return uint32(f.tree[b].first-f.tree[a].first) < uint32(f.tree[a].size)
}

// CommonDominator is the deepest block that dominates a and b. If a is None it is b.
func (f *Flow) CommonDominator(a, b Block) Block {
	if a == None || f.Dominates(b, a) {
		return b
	}
	for !f.Dominates(a, b) {
		if jump := f.tree[a].jump; f.Dominates(jump, b) {
			a = f.tree[a].idom
		} else {
			a = jump
		}
	}
	return a
}

// TreeRank is b's position in TreeOrder.
func (f *Flow) TreeRank(b Block) int32 { return f.tree[b].first }

// TreeSize is how many blocks b dominates, itself included.
func (f *Flow) TreeSize(b Block) int32 { return f.tree[b].size }

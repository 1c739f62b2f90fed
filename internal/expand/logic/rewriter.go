package logic

// A rewriter copies a network's live nodes into a new one.
type rewriter struct {
	from, to *Network
	roots    []Signal
	uses     []int32
	renamed  []Signal // by old node
}

func (n *Network) rewriter(roots []Signal) *rewriter {
	r := &rewriter{from: n, roots: roots, uses: n.countUses(roots), renamed: make([]Signal, len(n.nodes))}
	live := 0
	for _, uses := range r.uses {
		live += int(min(uses, 1))
	}
	r.to = New(n.inputs, n.basis, live+live/8)
	for i := range n.inputs {
		r.renamed[1+i] = n.Input(i)
	}
	return r
}

func (r *rewriter) rename(old Signal) Signal { return old.through(r.renamed) }

// copy makes the old node's operation on its renamed operands.
func (r *rewriter) copy(old Signal) Signal {
	o := r.from.node(old).operation
	o.a, o.b = r.rename(o.a), r.rename(o.b)
	return r.to.apply(o)
}

// run asks rule for the new form of each live node, then replaces the network and the roots.
func (r *rewriter) run(rule func(old Signal) Signal) {
	for i := 1 + r.from.inputs; i < len(r.from.nodes); i++ {
		if r.uses[i] > 0 {
			r.to.Line = r.from.nodes[i].line
			r.renamed[i] = rule(signalOf(i))
		}
	}
	for i, root := range r.roots {
		r.roots[i] = r.rename(root)
	}
	*r.from = *r.to
}

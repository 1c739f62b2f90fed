package cfg

import "pablo/internal/dense"

type frontiers struct {
	haveFrontiers bool
	frontier      dense.Groups[Block]
	mark          []int32
	epoch         int32
	joins         []Block
}

func (f *Flow) findFrontiers() {
	f.frontier.Reset(f.Len())
	f.mark = dense.Filled(f.mark, f.Len(), None)
	for _, b := range f.Order {
		for _, p := range f.Preds(b) {
			for ; p != f.Idom(b) && f.mark[p] != b; p = f.Idom(p) {
				f.mark[p] = b
				f.frontier.Add(p, b)
			}
		}
	}
	f.frontier.Seal()
	clear(f.mark)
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
	add := func(b Block) {
		for _, join := range f.frontier.Of(b) {
			if f.mark[join] != f.epoch {
				f.mark[join] = f.epoch
				f.joins = append(f.joins, join)
			}
		}
	}
	for _, b := range defs {
		add(b)
	}
	for i := 0; i < len(f.joins); i++ {
		add(f.joins[i])
	}
	return f.joins
}

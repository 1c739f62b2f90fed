package interp

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/sched"
)

// function is a Function made ready to run, when it is first called.
type function struct {
	*module.Function
	name     string
	schedule sched.Schedule
	blocks   []block
	lastUser []graph.Node // for a wide value that does not outlive its block, the node after which it is dropped
}

type block struct {
	phis []graph.Node // those of memory are left out, as memory changes in place
	body []graph.Node // the nodes with work to do, and last the one that ends the block
}

func (f *function) prepare() error {
	if f.blocks != nil {
		return nil
	}
	g := f.Graph
	f.schedule.NoCopies = true // a copy of a value could not be restored from a state
	f.schedule.Run(g)
	blocks := make([]block, len(f.schedule.Blocks))
	f.lastUser = make([]graph.Node, g.Len())
	for _, index := range f.schedule.Order {
		b, scheduled := &blocks[index], &f.schedule.Blocks[index]
		if module.Of(g).Safepoints {
			joinCallerStates(g, scheduled.Nodes)
		}
		for _, n := range scheduled.Nodes {
			switch g.Op(n) {
			case graph.Phi:
				if g.Type(n).IsValue() {
					b.phis = append(b.phis, n)
				}
			case graph.Proj, graph.MergeMem, graph.Start, graph.Region, graph.Top, ir.Assembly:
			default:
				b.body = append(b.body, n)
			}
		}
		if g.Op(scheduled.End) == graph.Region {
			b.body = append(b.body, scheduled.End)
		}
	}
	if err := f.planWideValues(); err != nil {
		return err
	}
	f.blocks = blocks
	return nil
}

// planWideValues finds when each wide value can be dropped, and checks that the rest fit in memory.
func (f *function) planWideValues() error {
	const temporaries = 4 // what math/big needs for one operation
	g := f.Graph
	var kept, peak int64
	widest := graph.I64
	size := func(n graph.Node) int64 {
		if g.Type(n).IsWide() && g.Op(n) != graph.Const {
			return g.Type(n).Bytes()
		}
		return 0
	}
	for _, index := range f.schedule.Order {
		nodes := f.schedule.Blocks[index].Nodes
		for _, n := range nodes {
			for _, in := range g.Operands(n) {
				if size(in) > 0 && g.Op(n) != graph.Phi && f.schedule.BlockOf(in) == index {
					f.lastUser[in] = n
				}
			}
		}
		live := int64(0)
		freed := map[graph.Node]int64{}
		for _, n := range nodes {
			if size(n) > 0 && (f.lastUser[n] == graph.None || f.outlives(n, index)) {
				f.lastUser[n] = graph.None
				kept += size(n)
			} else if size(n) > 0 {
				live += size(n)
				freed[f.lastUser[n]] += size(n)
			}
			if g.Type(n).IsWide() {
				widest = max(widest, g.Type(n))
			}
			peak = max(peak, live)
			live -= freed[n]
		}
	}
	// The collector lets the heap grow to twice what is live.
	return checkMemory(widest, 2*(kept+peak+temporaries*widest.Bytes()))
}

func (f *function) outlives(n graph.Node, b cfg.Block) bool {
	for user := range f.Graph.Uses(n) {
		if at := f.schedule.BlockOf(user); at != cfg.None && (at != b || f.Graph.Op(user) == graph.Phi) {
			return true
		}
	}
	return false
}

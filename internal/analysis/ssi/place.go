package ssi

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/debug/track"
	"pablo/internal/ir"
)

// placement finds the block whose facts each node may rely on. Unlike a schedule it moves nothing
// out of loops, and keeps a node that can trap at its control, to which a later pass may lift it.
type placement struct {
	block    []cfg.Block
	unplaced []int32 // by node: how many of its uses have no block yet
	ready    []graph.Node
}

// findUses lists, by block, the uses of the values that branches test.
func (f *Form) findUses() {
	g, s := f.g, f.schedule
	f.uses.Reset(len(s.Blocks))
	f.block, f.unplaced = dense.Filled(f.block, g.Len(), cfg.None), ir.Table(g, f.unplaced)
	for n := graph.StartNode; int(n) < g.Len(); n++ {
		switch {
		case s.BlockOf(n) != cfg.None:
			f.block[n] = s.BlockOf(n)
		case mayTrap(g, n):
			f.block[n] = s.BlockOf(g.ControlOf(n))
		default:
			f.unplaced[n] = int32(g.UseCount(n))
			continue
		}
		f.ready = append(f.ready, n)
	}
	for len(f.ready) > 0 {
		n := dense.Pop(&f.ready)
		for i, in := range g.Inputs(n) {
			if f.unplaced[in] == 0 && !f.named[in] {
				continue
			}
			b := f.block[n]
			if g.Op(n) == graph.Phi {
				b = s.UseBlock(n, i)
			}
			if f.named[in] && !ir.IsLifeMarker(g.Op(n)) { // that names its object, not an address
				f.uses.Add(b, use{n, int32(i)})
			}
			if f.unplaced[in] > 0 {
				f.block[in] = s.CommonDominator(f.block[in], b)
				if f.unplaced[in]--; f.unplaced[in] == 0 {
					f.ready = append(f.ready, in)
				}
			}
		}
	}
	f.uses.Seal()
}

// confine keeps what the Sigmas prove from the source's variables, wherever it does not hold.
func (f *Form) confine(t *track.Tracker) {
	var sigmas []graph.Node
	for _, n := range f.names[1:] {
		sigmas = append(sigmas, n.node)
	}
	t.Confine(sigmas, &f.schedule.Flow, func(n graph.Node) cfg.Block {
		if int(n) >= len(f.block) {
			return cfg.None
		}
		return f.block[n]
	})
}

func mayTrap(g *graph.Graph, n graph.Node) bool {
	op := g.Op(n)
	if op >= graph.UDiv && op <= graph.SRem && g.Type(n).IsInt() {
		divisor, known := g.Int(g.Right(n))
		return !known || divisor == 0 || divisor == -1
	}
	return op.Traps()
}

// closesLoop reports whether a phi's ith input comes by a back edge.
func (f *Form) closesLoop(phi graph.Node, i int) bool {
	s, region := f.schedule, f.g.ControlOf(phi)
	return s.IsBackEdge(s.BlockOf(f.g.In(region, i)), s.BlockOf(region))
}

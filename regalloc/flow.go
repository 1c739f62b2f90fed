package regalloc

import (
	"math"
	"slices"

	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// A point is a moment in the function. Instruction number i reads its uses at 3i, destroys its
// clobbers at 3i+1, and writes its defs at 3i+2. A block's phis share one number, its head.
type point = int32

func usePoint(i int32) point     { return 3 * i }
func clobberPoint(i int32) point { return 3*i + 1 }
func defPoint(i int32) point     { return 3*i + 2 }

// writePoint is when instruction i writes an operand of this role.
func writePoint(i int32, role mir.Role) point {
	switch role {
	case mir.EarlyDef:
		return usePoint(i)
	case mir.ImplicitDef:
		return clobberPoint(i)
	}
	return defPoint(i)
}

// extent is a half-open range of indexes.
type extent struct{ from, to int32 }

func (e extent) len() int32 { return e.to - e.from }

type block struct {
	head, last int32 // instruction numbers
	phis       int32
	freq       float32
	firstOut   int32  // in controlFlow.outEdges
	in         extent // in controlFlow.edges
	live       extent // in liveness.liveIns

	entry  extent // the segments that start at its head
	exit   extent // in plan.exits
	events extent // in plan.events
	code   extent // in assigner.code
	before extent // edge moves that go before its code
	after  extent // edge moves that go before its terminator
}

func (b *block) start() point { return usePoint(b.head) }
func (b *block) end() point   { return defPoint(b.last) }

type edge struct {
	from, to  int32
	predIndex int32
	succIndex int32
	freq      float32
	links     int32  // in plan.links, one for each entry segment of to
	stores    extent // in plan.edgeStores
}

type controlFlow struct {
	flow        cfg.Flow
	blocks      []block
	edges       []edge  // grouped by target
	outEdges    []int32 // for each block and successor, an index of edges
	numbers     int32   // how many instruction numbers there are
	pending     []int32
	edgesByPred dense.Groups[int32]
	stamp       int32
}

func (a *Allocator) nextStamp() int32 {
	a.stamp++
	return a.stamp
}

func (a *Allocator) inEdges(b int32) []edge { return a.edges[a.blocks[b].in.from:a.blocks[b].in.to] }

func (a *Allocator) outEdgesOf(b int32) []int32 {
	return a.outEdges[a.blocks[b].firstOut:][:len(a.f.Blocks[b].Succs)]
}

func (a *Allocator) phisOf(b int32) []mir.Inst { return a.f.Blocks[b].Insts[:a.blocks[b].phis] }
func (a *Allocator) bodyOf(b int32) []mir.Inst { return a.f.Blocks[b].Insts[a.blocks[b].phis:] }

func (a *Allocator) phiDef(phi *mir.Inst) mir.Var { return a.f.Operands[phi.First].Var }

func (a *Allocator) phiUse(phi *mir.Inst, e *edge) mir.Var {
	return a.f.Operands[phi.First+1+e.predIndex].Var
}

func analyze(flow *cfg.Flow, f *mir.Func) {
	flow.Reset(len(f.Blocks))
	for b := range f.Blocks {
		for _, s := range f.Blocks[b].Succs {
			flow.AddEdge(int32(b), int32(s))
		}
	}
	flow.Analyze()
}

func countPhis(insts []mir.Inst) int32 {
	n := int32(0)
	for int(n) < len(insts) && insts[n].Op == mir.Phi {
		n++
	}
	return n
}

// analyzeFlow numbers the instructions in reverse postorder and weighs blocks and edges.
func (a *Allocator) analyzeFlow() error {
	f := a.f
	if len(f.Blocks[0].Preds) > 0 || countPhis(f.Blocks[0].Insts) > 0 {
		return a.fault(0, nil, "the entry block has a predecessor or a phi")
	}
	analyze(&a.flow, f)
	a.flow.FindLoops()
	a.blocks = dense.Zeroed(a.blocks, len(f.Blocks))
	a.numbers, a.stamp = 0, 0
	for _, b := range a.flow.Order {
		source, info := &f.Blocks[b], &a.blocks[b]
		info.phis = countPhis(source.Insts)
		info.head = a.numbers
		info.last = info.head + int32(len(source.Insts)) - info.phis
		a.numbers = info.last + 1
		info.firstOut = int32(a.flow.Edge(b, 0))
		if info.freq = source.Freq; !(info.freq > 0) {
			info.freq = float32(math.Pow(8, float64(a.flow.LoopDepth(b))))
		}
		info.freq = min(max(info.freq, 1e-9), 1e18)
		if len(source.Succs) > 0 && info.last == info.head {
			return a.fault(b, nil, "the block has successors but no terminator")
		}
	}
	if err := a.pairEdges(); err != nil {
		return err
	}
	for _, b := range a.flow.Order {
		a.weighEdges(b)
	}
	return nil
}

// pairEdges matches the kth time that a block names a successor with the kth time that the
// successor names the block.
func (a *Allocator) pairEdges() error {
	f := a.f
	a.edges = slices.Grow(a.edges[:0], a.flow.Edges())
	first := dense.Filled(a.pending, len(f.Blocks), -1) // by target: the first edge not yet paired
	a.pending = first
	byPred := &a.edgesByPred
	byPred.Reset(len(f.Blocks))
	for _, b := range a.flow.Order {
		a.blocks[b].in.from = int32(len(a.edges))
		for i, p := range f.Blocks[b].Preds {
			if a.flow.Reachable(int32(p)) {
				a.edges = append(a.edges, edge{from: int32(p), to: b, predIndex: int32(i)})
			}
		}
		a.blocks[b].in.to = int32(len(a.edges))
		edges := a.inEdges(b)
		if !slices.IsSorted(f.Blocks[b].Preds) {
			slices.SortStableFunc(edges, func(x, y edge) int { return int(x.from - y.from) })
		}
		for i := range edges {
			byPred.Add(edges[i].from, a.blocks[b].in.from+int32(i))
		}
	}
	byPred.Seal()
	a.outEdges = dense.Zeroed(a.outEdges, a.flow.Edges())
	for _, b := range a.flow.Order {
		list := byPred.Of(b)
		for i := len(list) - 1; i >= 0; i-- {
			first[a.edges[list[i]].to] = int32(i)
		}
		if len(list) != len(f.Blocks[b].Succs) {
			return a.fault(b, nil, "its successors and their predecessors disagree")
		}
		for i, s := range f.Blocks[b].Succs {
			at := first[s]
			if at < 0 || int(at) >= len(list) || a.edges[list[at]].to != int32(s) {
				return a.fault(b, nil, "block %d does not name it as a predecessor", s)
			}
			first[s]++
			a.edges[list[at]].succIndex = int32(i)
			a.outEdgesOf(b)[i] = list[at]
		}
	}
	return nil
}

// weighEdges estimates edge frequencies: a sole way into a block is as hot as the block, and
// the other edges share what is left.
func (a *Allocator) weighEdges(b int32) {
	left, shared := a.blocks[b].freq, float32(0)
	for _, id := range a.outEdgesOf(b) {
		if to := &a.blocks[a.edges[id].to]; to.in.len() == 1 {
			left -= to.freq
		} else {
			shared += to.freq
		}
	}
	left = max(left, a.blocks[b].freq/64)
	for _, id := range a.outEdgesOf(b) {
		e := &a.edges[id]
		to := &a.blocks[e.to]
		if e.freq = min(to.freq, a.blocks[b].freq); to.in.len() > 1 {
			e.freq = max(min(to.freq, left*(to.freq/shared)), 1e-12)
		}
	}
}

// exitsLoop reports whether e leaves the innermost loop of its source.
func (a *Allocator) exitsLoop(e *edge) bool {
	from, to := a.flow.LoopOf(e.from), a.flow.LoopOf(e.to)
	return from != to && from != 0 && (to == 0 || a.flow.Loops[to].Parent != from)
}

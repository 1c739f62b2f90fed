package lower

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

func (s *Selector) step(n graph.Node) {
	switch g := s.g; g.Op(n) {
	case graph.Start:
		s.entry()
	case graph.If:
		s.emit(x86.JCC, 0, x86.If(s.branchFlags(g.In(n, graph.InCondition))))
	case graph.Switch:
		s.jumpTable(n)
	case graph.Call:
		s.call(n)
	case graph.Return:
		s.ret(n)
	case ir.Leave:
		s.leave(n)
	case graph.Halt:
		if g.Aux(n) == graph.ZeroDivisor {
			zero := x86.R(s.number(0))
			s.emit(x86.DIV, 4, x86.R(0), x86.R(0), zero, zero, zero)
		}
		s.emit(x86.UD2, 0)
	}
}

func (s *Selector) jumpTable(n graph.Node) {
	cases := s.g.Switches[s.g.Aux(n)].Cases
	table := make([]int32, len(cases))
	for i, c := range cases {
		table[i] = c.Way
	}
	s.add(s.builder.Switch(s.zext(s.g.Left(n)), table))
}

// jump ends a block that leads to a Region, and supplies its share of the phis there.
func (s *Selector) jump() {
	target := s.schedule.Succs(s.block)[0]
	stride := 1 + len(s.schedule.Preds(target))
	operand := int(s.blocks[target].phiOperands) + 1 + s.schedule.PredIndex(s.block, 0)
	for _, phi := range s.phisOf(target) {
		var v mir.Var
		if in := s.g.In(phi, s.schedule.Blocks[s.block].Way); in == graph.TopNode {
			v = s.zero(s.g.Type(phi))
		} else {
			v = s.fresh(in)
		}
		s.f.Operands[operand].Var = v
		operand += stride
	}
	s.add(s.f.NewInst(mir.Jump))
}

// emitPhis adds b's phis, last first.
func (s *Selector) emitPhis(b cfg.Block) {
	stride := int32(1 + len(s.schedule.Preds(b)))
	for i, phi := range slices.Backward(s.phisOf(b)) {
		s.node = phi
		s.add(mir.Inst{Op: mir.Phi, First: s.blocks[b].phiOperands + int32(i)*stride, Count: stride})
	}
}

// linkBlocks gives the function its blocks, now that their storage no longer moves.
func (s *Selector) linkBlocks() {
	s.edges = slices.Grow(s.edges[:0], 2*s.schedule.Edges())
	for i, b := range s.schedule.Layout {
		info, block := &s.blocks[b], &s.schedule.Blocks[b]
		s.f.Blocks[i] = mir.Block{
			Label: s.g.Name(block.Head),
			Insts: s.code[info.first:info.end:info.end],
			Preds: s.blockIDs(s.schedule.Preds(b)),
			Succs: s.blockIDs(s.schedule.Succs(b)),
			Freq:  block.Freq,
		}
	}
	if entry := &s.f.Blocks[0]; entry.Label == "" {
		entry.Label = s.g.Name(graph.EntryControl)
	}
}

func (s *Selector) blockIDs(blocks []cfg.Block) []mir.BlockID {
	start := len(s.edges)
	for _, b := range blocks {
		s.edges = append(s.edges, s.blocks[b].id)
	}
	return slices.Clip(s.edges[start:])
}

package pablo

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
)

// safepoints puts a SafePoint on each back edge. Its state is that at the start of the edge's
// target, once the phis there have their values.
type safepoints struct {
	*builder
	liveness ssa.Liveness
	solved   bool
}

func (b *builder) addSafepoints(flow *cfg.Flow) {
	closesCycle := func(from cfg.Block) bool {
		return slices.ContainsFunc(flow.Succs(from), func(to cfg.Block) bool { return flow.IsBackEdge(from, to) })
	}
	if !slices.ContainsFunc(flow.Order, closesCycle) {
		return
	}
	s := &safepoints{builder: b}
	s.solved = s.findLiveness(flow)
	module.Of(b.Graph).DeclareRuntime()
	b.OnBackEdge = s.add
}

func (s *safepoints) findLiveness(flow *cfg.Flow) bool {
	p, l := s.source, &s.liveness
	l.Reset(len(p.Variables))
	for _, b := range flow.Order[1:] {
		block := p.Blocks[b-1]
		for _, phi := range block.Phis {
			l.Merge(b, int32(phi.Result))
		}
		block.Phis = nil
		read := func(o *Operand) { l.Read(b, int32(o.Variable)) }
		block.walk(s.moves[b-1], read, func(v Variable) { l.Write(b, int32(v)) })
		if len(flow.Succs(b)) == 0 {
			for _, v := range p.Outputs {
				l.Read(b, int32(v))
			}
		}
	}
	return l.Solve(flow)
}

func (s *safepoints) add(target cfg.Block) {
	p, index := s.source, int(target)-1
	block, name := &p.Blocks[index], module.Of(s.Graph).Kernel.Name
	site := &deopt.Site{Function: name, Block: block.Label, Line: int(block.Line), Complete: s.solved}
	var state []graph.Node
	if s.solved {
		merged := make(map[Variable]ssa.Variable, len(block.Phis))
		for i, phi := range block.Phis {
			merged[phi.Result] = s.phis[index][i]
		}
		for _, v := range s.liveness.In(target) {
			holder, isPhi := merged[Variable(v)]
			if !isPhi {
				holder = s.variables[v]
			}
			variable := deopt.Variable{Name: p.Variables[v], Bits: s.typ.Bits(), Kind: deopt.Stream}
			site.Variables, state = append(site.Variables, variable), append(state, s.Get(holder))
		}
	}
	module.SafePoint(&s.Cursor, site, state...)
}

package lower

import (
	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// noteHomes lets debug information ask where each value is, until s is used again.
func (s *Selector) noteHomes() {
	s.copied = dense.Zeroed(s.copied, len(s.f.Vars))
	for i := range s.code {
		if s.code[i].Op == mir.Copy {
			operands := s.f.OperandsOf(&s.code[i])
			s.copied[operands[0].Var] = operands[1].Var
		}
	}
	g, frame, params := s.g, x86.FrameOf(&s.f), s.conventionOf(s.fn.Signature).Params
	frame.Copied = s.copied
	frame.HomeOf = func(n graph.Node) x86.Home {
		isParam := g.Op(n) == graph.Proj && g.ControlOf(n) == graph.StartNode
		switch i := g.Aux(n) - graph.ProjValue; {
		case g.Op(n) == graph.Local:
			return x86.Home{Address: s.frame.locals[g.Aux(n)]}
		case isParam && i >= 0 && s.fn.Signature.Params[i].Align != 0 && params[i].Reg == 0:
			return x86.Home{Address: incoming(params[i].Offset)}
		case g.Type(n).IsValue() && g.Type(n).Bytes() <= xmmBytes && !x86.IsLaneMask(g.Type(n)):
			return x86.Home{Var: s.nodes[s.nodes[n].root].v}
		}
		return x86.Home{}
	}
}

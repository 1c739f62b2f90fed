package lower

import (
	"pablo/graph"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// noteHomes says where each value is, for debug information.
func (s *Selector) noteHomes() {
	g, frame := s.g, x86.FrameOf(&s.f)
	frame.Copied = make([]mir.Var, len(s.f.Vars))
	for i := range s.code {
		if s.code[i].Op == mir.Copy {
			operands := s.f.OperandsOf(&s.code[i])
			frame.Copied[operands[0].Var] = operands[1].Var
		}
	}
	params := s.conventionOf(s.fn.Signature).Params
	frame.Homes = make([]x86.Home, g.Len())
	for n := range graph.Node(g.Len()) {
		home, isParam := &frame.Homes[n], g.Op(n) == graph.Proj && g.ControlOf(n) == graph.StartNode
		switch i := g.Aux(n) - graph.ProjValue; {
		case g.Op(n) == graph.Local:
			home.Address = s.frame.locals[g.Aux(n)]
		case isParam && i >= 0 && s.fn.Signature.Params[i].Align != 0 && params[i].Reg == 0:
			home.Address = incoming(params[i].Offset)
		case g.Type(n).IsValue() && g.Type(n).Bytes() <= xmmBytes && !x86.IsLaneMask(g.Type(n)):
			home.Var = s.nodes[s.nodes[n].root].v
		}
	}
}

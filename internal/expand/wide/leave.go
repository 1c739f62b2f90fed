package wide

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
)

// A Leave takes its state in whatever form each value has anyway:
// an input or a buffer by its address, a pattern by its scalar.

// placeState keeps each computed value of a Leave's state in a buffer until then.
func (p *plan) placeState(leave graph.Node) {
	home := p.s.BlockOf(leave)
	for _, n := range ir.State(p.g, leave) {
		if base := p.values[n].base; p.canStore(base) {
			p.values[base].stored = true
			p.blocks[home].handsOut = append(p.blocks[home].handsOut, base)
		}
	}
}

// leave ends block b.
func (e *emitter) leave(b cfg.Block) {
	old := e.plan.s.Blocks[b].End
	scope := deopt.Scope{Sites: module.Scope(e.old, old).Sites}
	var state []graph.Node
	for _, n := range ir.State(e.old, old) {
		v := &e.plan.values[n]
		form, base := deopt.Form{Shape: deopt.Buffer, Inverted: v.inverted}, v.base
		switch op := e.old.Op(base); {
		case e.plan.canStore(base) && e.slotsHold:
			form.Shape = deopt.Words
			for i := range e.valueBytes / 8 {
				state = append(state, extract(e.Graph, e.buffer(base), e.word(i)))
			}
		case e.plan.canStore(base):
			state = append(state, e.buffer(base))
		case op == graph.Proj:
			state = append(state, e.inputAddress(e.old.Aux(base)-graph.ProjValue))
		case op == graph.Const:
			form.Shape, form.Constant = deopt.Constant, e.old.Big(base)
		case op == graph.Sext:
			form.Shape, state = deopt.Counter, append(state, e.scalar(e.old.Left(base)))
		default:
			form.Shape, state = deopt.SingleBit, append(state, e.scalar(e.old.Right(base)))
		}
		scope.Forms = append(scope.Forms, form)
	}
	module.Deoptimize(&e.Cursor, module.AddScope(e.Graph, scope), state...)
}

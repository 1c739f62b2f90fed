package llvm

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
)

// addSafepoint appends a safepoint on the way into a block. Its state is the block's scalar phis,
// which is not complete: the rest is mostly in the stack frame.
func (b *builder) addSafepoint(reason deopt.Reason, at cfg.Block) {
	p, block := b.p, b.p.blocks[at]
	site := &deopt.Site{Reason: reason, Function: b.name, Block: p.localName(block.label), Line: int(block.line)}
	var state []graph.Node
	for i := block.first; p.code[i].opcode == opPhi; i++ {
		phi := &p.code[i]
		if b.partScratch = p.flatten(b.partScratch[:0], phi.typ, 0); len(b.partScratch) != 1 {
			continue
		}
		t, kind := b.partScratch[0].typ, deopt.Signed
		if t == graph.F32 || t == graph.F64 {
			kind = deopt.Float
		} else if !t.IsWord() {
			continue
		}
		variable := deopt.Variable{Name: p.localName(phi.result), Bits: t.Bits(), Kind: kind}
		site.Variables = append(site.Variables, variable)
		state = append(state, b.Get(ssa.Variable(phi.aux)))
	}
	module.SafePoint(&b.Cursor, site, state...)
}

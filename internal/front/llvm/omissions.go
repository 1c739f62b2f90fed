package llvm

import (
	"pablo/graph"
	"pablo/graph/cfg"
)

// explainOmission says why an instruction made no node, in case it made none. It has the value v.
func (b *builder) explainOmission(in *instruction, v value) {
	typ, reason := in.typ, "it needs no code"
	switch in.opcode {
	case opAlloca, opLoad:
		reason = "variable that needs no memory"
	case opStore:
		reason = "variable that needs no memory"
		if stored := b.p.operandsOf(in)[1]; stored.kind == operandLocal {
			typ, v = stored.typ, b.states[stored.index].value
		}
	case opCast:
		reason = "cast that changes no bit"
	case opElementPointer:
		reason = "offset of zero"
	case opExtractValue, opInsertValue:
		reason = "an aggregate is only its parts"
	}
	if b.p.types[typ].isAggregate() {
		v = value(graph.None)
	}
	b.Omit(graph.Node(v), reason)
}

func (b *builder) explainUnreachable() {
	for i, block := range b.p.blocks {
		if b.flow.Reachable(cfg.Block(i)) {
			continue
		}
		for _, in := range b.p.code[block.first:block.end] {
			b.Position = graph.Position(in.line)
			b.Omit(graph.None, "unreachable code")
		}
	}
}

package pablo

import (
	"pablo/graph"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
)

type guard struct {
	label     string
	variables []deopt.Variable
}

// Guard ends the whole call from Go unless cond is true. The error is then a [Stop] with the label
// and the values of the variables, in their order. The code that follows is optimized knowing that
// cond holds. A guard costs one branch, and needs no [Options.Safepoints].
func (b *Builder) Guard(cond Value, label string, variables ...Var) {
	b.checkType(cond, I1)
	operands, g := []Value{cond}, guard{label: label}
	for _, v := range variables {
		if b.checkVar(v) {
			operands, g.variables = append(operands, b.Get(v)), append(g.variables, b.variables[v.index].inState())
		}
	}
	if !b.failed() {
		b.guards = append(b.guards, g)
		b.add(instruction{emit: emitGuard, aux: int64(len(b.guards) - 1)}, operands...)
	}
}

func emitGuard(t *translator, in *instruction) graph.Node {
	site, g, operands := t.newSite(deopt.Guard, in.block), t.source.guards[in.aux], t.operands(in)
	site.Label, site.Variables = g.label, g.variables
	module.Guard(&t.Cursor, site, operands[0], operands[1:]...)
	return graph.None
}

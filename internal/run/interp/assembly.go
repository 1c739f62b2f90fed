package interp

import (
	"pablo/graph"
	"pablo/internal/ir/asm"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

const noAssembly = "the interpreter cannot run assembly, unless its text is empty"

// passAssembly runs a statement with no text: each output is the input that shares its place, or else zero.
func (m *Machine) passAssembly(f *frame, n graph.Node, args []value) error {
	statement := module.StatementOf(f.Graph, n)
	if statement.HasText() {
		return m.module.FaultAt(obj.Place{Line: statement.Line, Column: statement.Column}, noAssembly)
	}
	declared := f.Graph.Calls[f.Graph.Aux(n)].Signature.Results
	results := make([]value, len(declared))
	for _, o := range statement.Operands {
		switch {
		case o.Result == asm.None:
		case o.Arg == asm.None:
			t := declared[o.Result].Type
			results[o.Result] = decode(make([]byte, t.Bytes()), t)
		default:
			results[o.Result] = args[o.Arg]
		}
	}
	f.project(n, graph.ProjValue, results...)
	f.next++
	return nil
}

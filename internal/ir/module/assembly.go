package module

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/asm"
)

// StatementOf is the inline assembly that n runs, or nil.
func StatementOf(g *graph.Graph, n graph.Node) *asm.Statement {
	if !ir.IsAssembly(g, n) {
		return nil
	}
	return Of(g).Statements.At(g.Aux(g.In(n, graph.InCallee)))
}

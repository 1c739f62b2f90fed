package ir

import "pablo/graph"

// Assembly is the callee of a Call that is a statement of inline assembly. Aux is its key in the module's table.
const Assembly = IsConstant + 1

func init() { graph.Define(Assembly, "Assembly", 0, graph.Pure, nil) }

// IsAssembly reports whether n is such a Call, to which no calling convention applies.
func IsAssembly(g *graph.Graph, n graph.Node) bool {
	return g.Op(n) == graph.Call && g.Op(g.In(n, graph.InCallee)) == Assembly
}

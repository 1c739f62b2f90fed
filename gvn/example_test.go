package gvn_test

import (
	"fmt"

	"pablo/graph"
	"pablo/gvn"
)

// An attached optimizer folds nodes as they are made.
func Example() {
	g := graph.New(nil, 0)
	new(gvn.Optimizer).Attach(g)
	x, y := g.Param(0, graph.I32), g.Param(1, graph.I32)

	fmt.Println(g.Binary(graph.Sub, x, g.Binary(graph.Sub, x, y)) == y)
	fmt.Println(g.Binary(graph.Add, x, y) == g.Binary(graph.Add, y, x))
	fmt.Println(g.Op(g.BinaryConst(graph.Mul, x, 8)))
	// Output:
	// true
	// true
	// Shl
}

// After a pass has changed a graph, Run follows the consequences.
func ExampleOptimizer_Run() {
	g := graph.New(nil, 0)
	x, scale := g.Param(0, graph.I32), g.Param(1, graph.I32)
	exit := graph.Cursor{Graph: g, Control: graph.EntryControl, Memory: graph.EntryMemory}
	exit.Return(g.Binary(graph.Sub, g.Binary(graph.Mul, x, scale), x))

	g.Replace(scale, g.Const(graph.I32, 1))
	new(gvn.Optimizer).Run(g)
	for _, n := range g.Live() {
		if g.Op(n) == graph.Return {
			fmt.Println(g.Int(g.In(n, graph.InResults)))
		}
	}
	// Output: 0 true
}

package sched_test

import (
	"fmt"

	"pablo/graph"
	"pablo/sched"
)

// A product that only one arm of a branch needs is computed there, wherever it was made.
func Example() {
	g := graph.New(nil, 0)
	c := graph.Cursor{Graph: g, Control: graph.EntryControl, Memory: graph.EntryMemory}
	x := g.Param(0, graph.I64)
	square := g.Binary(graph.Mul, x, x)
	negative, other := g.Branch(c.Control, g.CompareConst(graph.Slt, x, 0), graph.Unlikely)
	c.Control = negative
	c.Return(square)
	c.Control, c.Memory = other, graph.EntryMemory
	c.Return(x)

	var s sched.Schedule
	s.Run(g)
	for _, b := range s.Layout {
		fmt.Printf("block %d, frequency %.1f:", b, s.Blocks[b].Freq)
		for _, n := range s.Blocks[b].Nodes {
			fmt.Print(" ", g.Op(n))
		}
		fmt.Println()
	}
	// Output:
	// block 0, frequency 1.0: Start Proj Proj Proj Const Cmp If
	// block 2, frequency 1.0: Proj Return
	// block 1, frequency 0.0: Proj Mul Return
}

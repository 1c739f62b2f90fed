package graph_test

import (
	"fmt"

	"pablo/graph"
)

// This builds `if *p < 0 { *p = 0 }`. The two ways meet in a Region, whose Phi merges memory.
func Example() {
	g := graph.New(nil, 0)
	at := graph.Cursor{Graph: g, Control: graph.EntryControl, Memory: graph.EntryMemory}
	p := g.Param(0, graph.Ptr)
	negative := g.CompareConst(graph.Slt, at.Load(graph.I32, p, 0), 0)

	then, otherwise := at, at
	then.Control, otherwise.Control = g.Branch(at.Control, negative, graph.Unlikely)
	then.Store(p, g.Const(graph.I32, 0), 0)

	at.Control = g.Add(graph.Region, graph.Control, 0, graph.None, then.Control, otherwise.Control)
	at.Memory = g.Add(graph.Phi, graph.Memory, 0, at.Control, then.Memory, otherwise.Memory)
	at.Return()
	fmt.Print(g.Text(nil), g.Verify())
	// Output:
	// %1 = Start
	//   %2 = Proj memory of %1
	//   %3 = Proj i64 #0 of %1
	// %4 = Proj control of %1
	//   %5 = Load i32 %2, %3 at %4
	//   %6 = Cmp i1 slt %5, 0
	// %7 = If [32] %6 at %4
	// %8 = Proj true of %7
	//   %9 = Store %2, %3, 0 at %8
	// %10 = Proj false of %7
	// %11 = Region %8, %10
	//   %12 = Phi %9, %2 at %11
	// %13 = Return %12 at %11
	// <nil>
}

// A pass finds nodes, makes better ones, and replaces the old. This one knows that -x is ~x + 1.
func ExampleGraph_Replace() {
	g := graph.New(nil, 0)
	at := graph.Cursor{Graph: g, Control: graph.EntryControl, Memory: graph.EntryMemory}
	at.Return(g.Binary(graph.Sub, g.Const(graph.I8, 0), g.Param(0, graph.I8)))

	for _, n := range g.Live() {
		if g.Op(n) == graph.Sub && g.Is(g.Left(n), 0) && g.Permit("negation") {
			g.Replace(n, g.BinaryConst(graph.Add, g.Not(g.Right(n)), 1))
		}
	}
	fmt.Print(g.Text(nil))
	// Output:
	// %1 = Start
	//   %2 = Proj memory of %1
	//   %3 = Proj i8 #0 of %1
	// %4 = Proj control of %1
	//   %5 = Xor i8 %3, -1
	//   %6 = Add i8 %5, 1
	// %7 = Return %2, %6 at %4
}

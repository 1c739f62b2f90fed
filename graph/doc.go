// Package graph is the sea of nodes, after the Ideal graph of HotSpot's C2.
//
// There are no basic blocks. A node may run once its inputs have; input 0 is control, and
// is None for a node that floats. Nodes are indices into one array that holds no pointers,
// and each edge is linked into its target's list of uses.
//
// # Building
//
// Make a Graph with [New], take the parameters with [Graph.Param], and compute with [Graph.Binary],
// [Graph.Compare] and the like, which need no place. Whatever touches memory or ends a path goes
// through a [Cursor], which holds the control and the memory at one point. [Graph.Branch] parts
// control, and a Region with its Phis joins it again; for a loop, [Graph.AddPhi] leaves the back
// edge to be filled in later.
//
// # Rewriting
//
// A pass looks at the nodes of [Graph.Live] through [Graph.Op], [Graph.Left], [Graph.Uses] and so on,
// asks [Graph.Permit], makes new nodes, and calls [Graph.Replace] or [Graph.SetInput]. It need not
// clean up: the graph notes what was touched, and package gvn folds that and removes what is dead.
// Package sched gives blocks, dominators and loops, and package lower gives machine code.
//
// # Invariants
//
// Every pass keeps these rules, which [Graph.Verify] and sched.Check check:
//
//   - Control is live if it can be reached from Start, so an endless loop needs no exit.
//     An effect (a Store, say) is live if its control is, and stays in that control's block.
//     Any other node is live if a live node uses it.
//   - A control value has one control successor. If, Switch and Catch have a Proj for each way out.
//     Nothing comes between a Call and its Catch, nor between that and its Landing.
//   - A node that can trap has a control input, which is the earliest point where it may run.
//   - Memory is a value, cut into slices that cannot alias. Each slice has one live state
//     at any point, and a Load's memory input is the state that is live where it may first run.
//     Start's memory is a state of every slice. A Call or other barrier touches slice 0 or,
//     if it takes a MergeMem, the slices merged there; its memory is the next state of each.
//   - Addresses are I64. AddPtr keeps the object that its first input points into.
//   - A value has exactly the bits of its type, and a constant is its bit pattern, sign-extended.
//
// A node that breaks the promise of its Flags is poison, and so is what is computed from it. But a
// Select or Phi ignores what it does not choose, Freeze gives some fixed value, and on I1 false & poison
// is false and true | poison is true. A rewrite may turn poison into any value, never the reverse.
// A branch on poison goes either way. The input has none, but a pass that tests early may make one.
package graph

// Package ir adds to the graph what only pablo's own passes need: ops for queries, for exits from
// native code and for the target's vectors and words, and small helpers over nodes.
package ir

import "pablo/graph"

// These ask what the optimizer knows, and are answered once inlining is over.
const (
	ObjectSize graph.Op = firstQuery + iota // address; the I64 bytes left in its object; Aux is a SizeQuery
	IsConstant                              // a value; gives I1
)

// Each family of ops has a range of its own.
const (
	firstQuery = graph.FirstPrivate + 16*iota
	firstRuntimeOp
	firstWordOp
	firstVectorOp
	firstLaneOp
)

// SizeQuery says how to answer an ObjectSize.
type SizeQuery int64

const (
	LeastSize     SizeQuery = 1 << iota // a lower bound, so 0 if nothing is known; otherwise an upper one, so -1
	NullIsUnknown                       // otherwise null has size 0
	DynamicSize                         // the answer need not be a constant
)

func init() {
	graph.Define(ObjectSize, "ObjectSize", 1, graph.Pure, nil)
	graph.Define(IsConstant, "IsConstant", 1, graph.Pure, nil)
}

package legalize

import (
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
)

// access turns one load or store, plain or volatile, into several.
type access struct {
	graph.Cursor
	old graph.Node
}

func isOrdered(g *graph.Graph, n graph.Node, kind graph.Order) bool {
	return g.Op(n) == graph.Ordered && ir.OrderOf(g, n).Kind() == kind
}

// openAccess takes a Load, a Store, an Ordered store or the value of an Ordered load.
func openAccess(g *graph.Graph, n graph.Node) *access {
	if g.Op(n) == graph.Proj {
		n = g.ControlOf(n)
	}
	return &access{graph.Cursor{Graph: g, Control: g.ControlOf(n), Memory: g.In(n, graph.InMemory)}, n}
}

func (a *access) load(t graph.Type, offset int64) graph.Node {
	if a.Op(a.old) == graph.Ordered {
		return ir.LoadOrdered(&a.Cursor, t, a.address(offset), ir.OrderOf(a.Graph, a.old))
	}
	return a.Load(t, a.address(offset), a.promise(offset))
}

func (a *access) store(value graph.Node, offset int64) {
	if a.Op(a.old) == graph.Ordered {
		a.Effect(graph.Ordered, graph.Void, a.Aux(a.old), a.address(offset), value)
		return
	}
	a.Store(a.address(offset), value, a.promise(offset))
}

func (a *access) address(offset int64) graph.Node {
	return a.Offset(a.In(a.old, graph.InAddress), offset)
}

func (a *access) promise(offset int64) graph.Access {
	whole := a.Access(a.old)
	both := whole.Align() | offset
	return graph.NewAccess(both&-both, 0).InSlice(whole.Slice())
}

// finish puts the new effects in the place of the old one.
func (a *access) finish() {
	switch a.Op(a.old) {
	case graph.Store:
		a.Replace(a.old, a.Memory)
	case graph.Ordered:
		if memory := a.FindProj(a.old, graph.ProjMemory); memory != graph.None {
			a.Replace(memory, a.Memory)
		}
		a.Remove(a.old)
	}
}

// pieceAt is the widest machine integer that fits from offset up to size.
func pieceAt(offset, size int64) graph.Type { return graph.Int(4 << bits.Len64(uint64(size-offset))) }

// loadInPieces reads an integer of 3, 5, 6 or 7 bytes without touching its neighbours.
func loadInPieces(g *graph.Graph, n graph.Node) graph.Node {
	t, a := g.Type(n), openAccess(g, n)
	whole := roundedUp(t)
	value := g.Const(whole, 0)
	for offset := int64(0); offset < t.Bytes(); offset += pieceAt(offset, t.Bytes()).Bytes() {
		piece := g.Convert(graph.Zext, whole, a.load(pieceAt(offset, t.Bytes()), offset))
		value = fold(g, graph.Or, value, foldConst(g, graph.Shl, piece, 8*offset))
	}
	a.finish()
	return g.Resize(graph.Zext, t, value)
}

func storeInPieces(g *graph.Graph, n graph.Node) {
	t, a := g.Type(g.In(n, graph.InValue)), openAccess(g, n)
	value := g.Resize(graph.Zext, roundedUp(t), g.In(n, graph.InValue))
	for offset := int64(0); offset < t.Bytes(); offset += pieceAt(offset, t.Bytes()).Bytes() {
		a.store(g.Convert(graph.Trunc, pieceAt(offset, t.Bytes()), foldConst(g, graph.LShr, value, 8*offset)), offset)
	}
	a.finish()
}

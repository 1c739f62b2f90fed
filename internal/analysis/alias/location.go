package alias

import (
	"math"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// Location is the Size bytes at Base + Offset.
type Location struct {
	Base         graph.Node
	Offset, Size int64
	Object       int32
	Tag          graph.TagID
}

// UnknownSize reaches to the end of any object.
const UnknownSize = math.MaxInt64 / 4

// At is the location of size bytes at an address.
func (a *Analysis) At(address graph.Node, size int64, tag graph.TagID) Location {
	base, offset := ir.SplitOffset(a.g, address)
	if offset <= -UnknownSize || offset >= UnknownSize {
		base, offset = address, 0
	}
	return Location{base, offset, size, a.ObjectOf(base), tag}
}

// Of is what a Load reads, or what a plain write or an Ordered changes.
func (a *Analysis) Of(n graph.Node) Location {
	switch g := a.g; g.Op(n) {
	case graph.Load:
		return a.At(g.In(n, graph.InAddress), g.Type(n).Bytes(), g.Access(n).Tag())
	case graph.Store:
		return a.At(g.In(n, graph.InAddress), g.Type(g.In(n, graph.InValue)).Bytes(), g.Access(n).Tag())
	case graph.Ordered:
		return a.At(g.In(n, graph.InAddress), g.Type(g.In(n, graph.InValue)).Bytes(), 0)
	case graph.LifeStart, graph.LifeEnd:
		return a.At(g.In(n, graph.InAddress), ir.Object(g, g.In(n, graph.InAddress)).Size, 0)
	}
	return a.At(a.g.In(n, graph.InAddress), a.length(n), 0)
}

// Source is what a MemCopy reads.
func (a *Analysis) Source(n graph.Node) Location {
	return a.At(a.g.In(n, graph.InValue), a.length(n), 0)
}

func (a *Analysis) length(n graph.Node) int64 {
	if length, ok := a.g.Uint(a.g.In(n, graph.InLength)); ok && length < UnknownSize {
		return int64(length)
	}
	return UnknownSize
}

func (l Location) end() int64 { return l.Offset + l.Size }

// Covers reports whether l is sure to hold all of inner.
func (l Location) Covers(inner Location) bool {
	return l.Base == inner.Base && l.Size != UnknownSize && l.Offset <= inner.Offset && inner.end() <= l.end()
}

// MayOverlap reports whether two locations can share a byte. A node that both
// use must have the same value in both, which it need not across a loop's back edge.
func (a *Analysis) MayOverlap(x, y Location) bool {
	if x.Base == y.Base {
		return x.Offset < y.end() && y.Offset < x.end()
	}
	if x.Object != y.Object && a.areDistinct(&a.Objects[x.Object], &a.Objects[y.Object]) {
		return false
	}
	// One stack slot may serve objects of several types.
	return x.Object == y.Object && a.Objects[x.Object].Kind == Local || tagsMayAlias(a.module, x.Tag, y.Tag)
}

func (a *Analysis) areDistinct(x, y *Object) bool {
	if x.Kind > y.Kind {
		x, y = y, x
	}
	switch {
	case x.Kind == Global && y.Kind == Global:
		return a.Symbol(x) != a.Symbol(y)
	case x.Kind > Parameter:
		return true
	case x.Kind == Parameter && y.Kind != Parameter && y.Kind != Global:
		return true
	}
	return y.isConfined()
}

// isConfined reports whether every address of o is seen to come from its root, but within calls that borrow one.
func (o *Object) isConfined() bool { return !o.Captured && o.Kind != Parameter }

// IsPrivate reports whether no other function can touch l while this one runs.
func (a *Analysis) IsPrivate(l Location) bool {
	o := &a.Objects[l.Object]
	return !o.Escapes && o.Kind != Global
}

// IsConstant reports whether nothing writes l.
func (a *Analysis) IsConstant(l Location) bool {
	s := a.Symbol(&a.Objects[l.Object])
	return s != nil && s.ReadOnly
}

// IsAlwaysReadable reports whether a load of l can never trap.
func IsAlwaysReadable(g *graph.Graph, l Location) bool {
	size := int64(0)
	switch g.Op(l.Base) {
	case graph.Local:
		size = g.Locals[g.Aux(l.Base)].Size
	case graph.Global:
		if s := &module.Of(g).Symbols[ir.SymbolOf(g, l.Base)]; s.IsExact() {
			size = s.Size
		}
	}
	return l.Offset >= 0 && l.Offset+l.Size <= size
}

// MayWrite reports whether an effect can change l.
func (a *Analysis) MayWrite(effect graph.Node, l Location) bool {
	switch op := a.g.Op(effect); {
	case a.IsConstant(l), ir.IsLifeMarker(op): // what a dead object held is as good as any value
		return false
	case op == graph.Landing: // all that happened is its call's doing
		return false
	case ir.IsPlainWrite(op):
		return a.MayOverlap(a.Of(effect), l)
	case op == graph.Ordered && !ordersOthers(ir.OrderOf(a.g, effect)):
		return a.MayOverlap(a.Of(effect), l)
	case op == graph.Call && a.g.Calls[a.g.Aux(effect)].Attrs&graph.NoWrites != 0:
		return false
	}
	return a.reaches(effect, l)
}

// reaches reports whether an effect that names no location may touch l.
func (a *Analysis) reaches(effect graph.Node, l Location) bool {
	o := &a.Objects[l.Object]
	if isOnlyLent := o.Escapes && o.isConfined() && o.Kind != Global; isOnlyLent && a.g.Op(effect) == graph.Call {
		pointsThere := func(arg graph.Node) bool { return a.ObjectOf(arg) == l.Object }
		return slices.ContainsFunc(a.g.Inputs(effect)[graph.InArgs:], pointsThere)
	}
	return !a.IsPrivate(l)
}

// ordersOthers reports whether an access can bring the writes of other threads to light.
// One that is only volatile keeps its place among such accesses alone.
func ordersOthers(order graph.Order) bool { return order.Ordering() > graph.Relaxed }

// MayRead reports whether a Load or an effect can see l.
func (a *Analysis) MayRead(n graph.Node, l Location) bool {
	switch a.g.Op(n) {
	case graph.Load:
		return a.MayOverlap(a.Of(n), l)
	case graph.MemCopy:
		return a.MayOverlap(a.Source(n), l)
	case graph.Store, graph.MemSet, graph.LifeStart, graph.LifeEnd:
		return false
	}
	return a.reaches(n, l)
}

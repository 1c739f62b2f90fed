package vectorize

import (
	"pablo/graph"
	"pablo/internal/ir/module"
)

// Below this many bytes, a loop is as quick as a call.
const minBulkBytes = 8

// bulkStore is the loop's store if all that it does is fill or copy, and None otherwise.
func (v *Vectorizer) bulkStore() graph.Node {
	g, store := v.g, v.accesses[len(v.accesses)-1]
	if g.Op(store) != graph.Store || len(v.reductions) > 0 {
		return graph.None
	}
	value := g.In(store, graph.InValue)
	for _, n := range v.accesses {
		if n != store && n != value && !v.isFixed(n) {
			return graph.None
		}
	}
	// A MemCopy touches one slice.
	copies := g.Op(value) == graph.Load && !v.isFixed(value) && v.sliceOf(value) == v.sliceOf(store)
	if copies && v.mayCall("memmove") || v.isRepeatedByte(value) && v.mayCall("memset") {
		return store
	}
	return graph.None
}

// mayCall refuses if the module defines any of the functions that copy or fill. They are often
// built on one another, so the loop at hand may be what the call would come to.
func (v *Vectorizer) mayCall(name string) bool {
	m := module.Of(v.g)
	return v.f.Attrs&graph.NoBuiltins == 0 && m.Library[name] != 0 && !m.DefinesBulk
}

func (v *Vectorizer) isRepeatedByte(value graph.Node) bool {
	const everyByte = 0x0101010101010101
	t := v.g.Type(value)
	k, constant := v.g.Int(value)
	return t == graph.I8 && v.isFixed(value) || constant && k == t.Wrap(k&0xff*everyByte)
}

// makeBulk does count iterations as one group.
func (v *Vectorizer) makeBulk(store, count graph.Node) {
	g, bytes := v.g, v.accessType(store).Bytes()
	v.checkCounts(count, count, minBulkBytes/bytes+1)
	if v.checkOverlaps(count, count); v.refused || !g.Permit("fill or copy in one step") {
		return
	}
	g.Line = g.LineOf(store)
	skips, control := v.branchOnChecks()
	at := graph.Cursor{Graph: g, Control: control, Memory: v.First(g.In(store, graph.InMemory))}
	to, length := v.extent(store, count)
	switch value := g.In(store, graph.InValue); {
	case !v.isFixed(value):
		from, _ := v.extent(value, count)
		at.Write(graph.MemCopy, v.sliceOf(store), to, from, length)
	case g.Op(value) == graph.Const:
		k, _ := g.Int(value)
		at.Write(graph.MemSet, v.sliceOf(store), to, g.Const(graph.I8, k), length)
	default:
		at.Write(graph.MemSet, v.sliceOf(store), to, v.First(value), length)
	}
	v.member(store).result = at.Memory
	v.join(skips, control, count)
}

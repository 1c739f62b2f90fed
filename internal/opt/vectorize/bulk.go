package vectorize

import (
	"math"

	"pablo/graph"
	"pablo/internal/ir/module"
)

// Below this many bytes, a loop is as quick as a call.
const minBulkBytes = 8

// bulkStore is the loop's store if all that it does is fill or copy, and None otherwise.
func (v *Vectorizer) bulkStore() graph.Node {
	g := v.g
	if len(v.accesses) == 0 || len(v.reductions)+len(v.recurrences) > 0 {
		return graph.None
	}
	last := v.accesses[len(v.accesses)-1]
	store := last.node
	if g.Op(store) != graph.Store || last.group == noGroup {
		return graph.None
	}
	value := g.In(store, graph.InValue)
	for _, a := range v.accesses {
		if v.isFixed(a.node) {
			continue
		}
		if a.node != store && a.node != value || v.guardOf(a.block) != v.blocks[0] || v.groups[a.group].fields != 1 ||
			v.families[a.family].step != v.families[last.family].step {
			return graph.None
		}
	}
	// A MemCopy touches one slice.
	copies := g.Op(value) == graph.Load && !v.isFixed(value) && sliceOf(v.g, value) == sliceOf(v.g, store)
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

// makeBulk does all the iterations as one.
func (v *Vectorizer) makeBulk(store graph.Node) bool {
	g, bytes := v.g, v.accessType(store).Bytes()
	finishes := v.canFinish()
	count := v.countIterations(finishes, false)
	hazards, mostLanes := v.findHazards()
	if v.checkAssumptions(count, int(minBulkBytes/bytes+1)); mostLanes != math.MaxInt32 {
		v.require(g.CompareConst(graph.Ule, count, int64(mostLanes)))
	}
	if v.checkHazards(hazards, count, count); v.refused() || !v.permit("fill or copy in one step") {
		return false
	}
	g.Position = g.PositionOf(store)
	lowest := func(access graph.Node) graph.Node {
		address := g.In(access, graph.InAddress)
		if v.backward {
			return v.At(address, g.BinaryConst(graph.Add, count, -1))
		}
		return v.First(address)
	}
	skipped, p := v.branchOnChecks()
	memory := &p.values[v.memoryPhi(store)]
	at := graph.Cursor{Graph: g, Control: p.control, Memory: *memory}
	to, length := lowest(store), g.BinaryConst(graph.Mul, count, bytes)
	switch value := g.In(store, graph.InValue); {
	case !v.isFixed(value):
		at.Write(graph.MemCopy, sliceOf(v.g, store), to, lowest(value), length)
	case g.Op(value) == graph.Const:
		k, _ := g.Int(value)
		at.Write(graph.MemSet, sliceOf(v.g, store), to, g.Const(graph.I8, k), length)
	default:
		at.Write(graph.MemSet, sliceOf(v.g, store), to, v.First(value), length)
	}
	*memory = at.Memory
	v.join(skipped, p, count, finishes)
	return true
}

// skipCounting goes straight to the end of a loop in which nothing but counters varies.
func (v *Vectorizer) skipCounting() bool {
	finishes := v.canFinish()
	count := v.countIterations(finishes, false)
	hazards, mostLanes := v.findHazards()
	if mostLanes != math.MaxInt32 {
		return v.refuse("an iteration needs what the one before it has stored")
	}
	v.checkAssumptions(count, 1)
	if v.checkHazards(hazards, count, count); v.refused() || !v.permit("skip a loop that only counts") {
		return false
	}
	skipped, p := v.branchOnChecks()
	v.join(skipped, p, count, finishes)
	return true
}

func (v *Vectorizer) permit(change string) bool {
	return v.g.Permit(change) || v.refuse("the limit on rewrites is reached")
}

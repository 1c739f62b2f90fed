package gvn

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/obj"
)

// load holds the rules that need no alias analysis.
func (o *Optimizer) load(n graph.Node) rewrite {
	g := o.g
	t, state, address := g.Type(n), g.In(n, graph.InMemory), g.In(n, graph.InAddress)
	if g.Op(state) == graph.Store && g.In(state, graph.InAddress) == address && g.Type(g.In(state, graph.InValue)) == t {
		return rewrite{"load of a value just stored", g.In(state, graph.InValue)}
	}
	base, offset := g.SplitOffset(address)
	if id := g.Symbol(base); id != 0 && t.Bits() <= 64 {
		return rewrite{"load from a constant", o.constantAt(&g.Module.Symbols[id], offset, t)}
	}
	return keep
}

// constantAt reads a value from a symbol's data if that can never change, else gives None.
func (o *Optimizer) constantAt(s *obj.Symbol, offset int64, t graph.Type) graph.Node {
	g, size := o.g, t.Bytes()
	if s.Kind != obj.Data || !s.IsExact() || !s.ReadOnly || offset < 0 || offset > s.Size-size {
		return graph.None
	}
	const relocSize = 8
	r, _ := slices.BinarySearchFunc(s.Relocs, offset-relocSize+1, func(r obj.Reloc, at int64) int { return cmp.Compare(r.Offset, at) })
	if r < len(s.Relocs) && s.Relocs[r].Offset < offset+size {
		if reloc := s.Relocs[r]; reloc.Offset == offset && reloc.Kind == obj.Abs64 && t == graph.Ptr {
			return g.Offset(g.Global(reloc.Symbol), reloc.Addend)
		}
		return graph.None
	}
	first, _ := slices.BinarySearchFunc(s.Chunks, offset+1, func(c obj.Chunk, at int64) int {
		return cmp.Compare(c.Offset+int64(len(c.Bytes)), at)
	})
	value := int64(0)
	for _, chunk := range s.Chunks[first:] {
		if chunk.Offset >= offset+size {
			break
		}
		for at := max(offset, chunk.Offset); at < min(offset+size, chunk.Offset+int64(len(chunk.Bytes))); at++ {
			value |= int64(chunk.Bytes[at-chunk.Offset]) << (8 * (at - offset))
		}
	}
	return g.Const(t, value)
}

// visitEffect removes a write that changes nothing.
func (o *Optimizer) visitEffect(n graph.Node) (changed bool) {
	g := o.g
	state, useless := g.In(n, graph.InMemory), false
	switch g.Op(n) {
	case graph.Store:
		value := g.In(n, graph.InValue)
		useless = g.Op(value) == graph.Load && g.In(value, graph.InMemory) == state &&
			g.In(value, graph.InAddress) == g.In(n, graph.InAddress)
	case graph.MemCopy, graph.MemSet:
		useless = g.Is(g.In(n, graph.InLength), 0) || g.Op(n) == graph.MemCopy && g.In(n, graph.InAddress) == g.In(n, graph.InValue)
	}
	if !useless || !g.Permit("write that changes nothing") {
		return false
	}
	g.Replace(n, state)
	return true
}

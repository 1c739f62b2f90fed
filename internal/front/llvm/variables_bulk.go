package llvm

// What a watcher can tell of an object that is filled or copied as a whole, as by an initializer.

import (
	"pablo/graph"
	"pablo/internal/debug/track"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// destination is the bytes of a watched object that a write covers.
type destination struct {
	declarations []declaration
	offset, size int64
}

// followBulk notes what an intrinsic has written. A short one may have become a Store.
func (w *watcher) followBulk(write graph.Node) {
	g := w.b.Graph
	local, offset := ir.SplitOffset(g, g.In(write, graph.InAddress))
	if g.Op(local) != graph.Local || ir.IsLifeMarker(g.Op(write)) {
		return
	}
	value := g.In(write, graph.InValue)
	to := destination{w.declarationsOf(w.objects, int(g.Aux(local))), offset, g.Type(value).Bytes()}
	if g.Op(write) != graph.Store {
		to.size, _ = g.Int(g.In(write, graph.InLength))
	}
	if len(to.declarations) == 0 || offset < 0 || to.size > maxWatchedBytes-offset {
		return
	}
	source, from := ir.SplitOffset(g, value)
	switch filler, isKnown := g.Int(value); {
	case g.Op(write) == graph.Store:
		w.put(to, 0, to.size, w.Of(value))
	case g.Op(write) == graph.MemSet && isKnown:
		w.putConstants(to, func(_, _ int64) (int64, bool) { return int64(uint8(filler)) * 0x01010101, true })
	case g.Op(source) == graph.Global:
		w.putConstants(to, func(at, size int64) (int64, bool) {
			bits, _, ok := module.Of(g).ConstantAt(ir.SymbolOf(g, source), from+at, size)
			return bits, ok
		})
	case g.Op(source) == graph.Local:
		w.putStored(to, source, from, g.In(write, graph.InMemory))
	}
}

func (w *watcher) put(to destination, at, size int64, v track.Value) {
	for _, d := range to.declarations {
		bits, part := d.bytes(to.offset+at, size)
		w.assign(bits, track.Binding{Part: part, Value: v})
	}
}

// putConstants goes by ints, so that a store to one field leaves the others known.
func (w *watcher) putConstants(to destination, read func(at, size int64) (int64, bool)) {
	const piece = 4
	for at := int64(0); at < to.size; at += piece {
		size := min(piece, to.size-at)
		if bits, ok := read(at, size); ok {
			w.put(to, at, size, track.Value{Kind: track.Constant, Number: bits})
		}
	}
}

// putStored copies what the last few stores have left in a stack object.
func (w *watcher) putStored(to destination, source graph.Node, from int64, memory graph.Node) {
	const maxWrites = 16
	g, overwritten := w.b.Graph, uint64(0) // a bit for each byte
	for steps := 0; steps < maxWrites && ir.IsPlainWrite(g.Op(memory)); steps++ {
		object, offset := ir.SplitOffset(g, g.In(memory, graph.InAddress))
		if g.Op(object) != graph.Local || object == source && g.Op(memory) != graph.Store {
			return
		}
		if object == source {
			value := g.In(memory, graph.InValue)
			at, size := offset-from, g.Type(value).Bytes()
			if at < 0 || size > to.size-at {
				return
			}
			bytes := (uint64(1)<<size - 1) << at
			if overwritten&bytes == 0 {
				w.put(to, at, size, w.Of(value))
			}
			overwritten |= bytes
		}
		memory = g.In(memory, graph.InMemory)
	}
}

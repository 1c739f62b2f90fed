package memory

import (
	"slices"

	"pablo/graph"
)

// The lengths in bytes of the vectors that stay whole when an object is split.
const (
	shortestVector = 16
	longestVector  = 64
)

// longVector is the type in which to copy bytes of no known type, if their object is aligned as only
// long vectors are. Else it is Void.
func (o *Optimizer) longVector(align, offset, room int64) graph.Type {
	size := min(align, longestVector)
	if size <= shortestVector || offset%size != 0 || room < size || !o.offersVectors {
		return graph.Void
	}
	return graph.Vector(graph.I64, int(size/wordBytes))
}

func isWholeVector(a access) bool {
	fills := a.size >= shortestVector && a.size <= longestVector && a.size&(a.size-1) == 0
	return a.typ.IsVector() && isPlain(a.typ.Elem()) && fills && a.offset%a.size == 0
}

func isLane(a access) bool {
	return isPlain(a.typ) && a.size&(a.size-1) == 0 && a.offset%a.size == 0
}

// keepVectors turns each access to a lane of a vector into one to the whole vector, which would otherwise
// be cut into lanes and put together again for each use. It reports whether there was any.
func (o *Optimizer) keepVectors(local graph.Node) (changed bool) {
	if !slices.ContainsFunc(o.accesses, isWholeVector) {
		return false
	}
	hosts := map[int64]access{} // by the offset of each 16 bytes
	for _, a := range o.accesses {
		for at := a.offset; isWholeVector(a) && at < a.offset+a.size; at += shortestVector {
			if a.size > hosts[at].size {
				hosts[at] = a
			}
		}
	}
	hostOf := func(offset int64) access { return hosts[offset&-shortestVector] }
	for _, a := range o.accesses {
		first, last := hostOf(a.offset), hostOf(a.offset+a.size-1)
		cuts := first.size != 0 && first.offset != a.offset || last.size != 0 && last.offset+last.size != a.offset+a.size
		if cuts && !isLane(a) {
			return false
		}
	}
	for _, a := range o.accesses {
		if host := hostOf(a.offset); host.size != 0 && isLane(a) && o.g.Op(a.node) != graph.Dead &&
			o.g.Permit("keep a vector whole") {
			o.throughVector(local, a, host)
			changed = true
		}
	}
	return changed
}

func (o *Optimizer) throughVector(local graph.Node, a, host access) {
	g := o.g
	g.Position = g.PositionOf(a.node)
	c := graph.Cursor{Graph: g, Control: g.ControlOf(a.node), Memory: g.In(a.node, graph.InMemory)}
	address, lane := g.Offset(local, host.offset), g.Const(graph.I64, (a.offset-host.offset)/a.size)
	lanes := o.cast(graph.Vector(a.typ, int(host.size/a.size)), c.Load(host.typ, address, 0))
	if g.Op(a.node) == graph.Load {
		g.Replace(a.node, g.Make(graph.Extract, a.typ, 0, graph.None, lanes, lane))
		return
	}
	lanes = g.Make(graph.Insert, g.Type(lanes), 0, graph.None, lanes, g.In(a.node, graph.InValue), lane)
	g.Replace(a.node, c.Store(address, o.cast(host.typ, lanes), 0))
}

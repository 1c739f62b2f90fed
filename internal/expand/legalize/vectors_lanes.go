package legalize

import (
	"math/big"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// resize is Resize with Sext that keeps a constant one.
func (v vectors) resize(t graph.Type, x graph.Node) graph.Node {
	if known, ok := v.g.Int(x); ok {
		return v.g.Const(t, known)
	}
	return v.g.Resize(graph.Sext, t, x)
}

func (v vectors) index(i int) graph.Node { return v.g.Const(graph.I64, int64(i)) }

// constant cuts n up once, since each of its lanes may be asked for.
func (v vectors) constant(n graph.Node) vector {
	made := v.splitter.made
	if int(n) >= len(made) {
		return v.cutConstant(n)
	}
	if made[n] == nil {
		made[n] = v.cutConstant(n).parts
	}
	return vector{held(v.g.Type(n)), made[n]}
}

func (v vectors) cutConstant(n graph.Node) vector {
	g, t := v.g, v.g.Type(n)
	rest := new(big.Int).Set(g.Big(n))
	return v.build(t, generate(t.Lanes(), func(int) graph.Node {
		lane := g.BigConst(t.Elem(), new(big.Int).Set(graph.WrapBig(rest, t.Elem().Bits())))
		rest.Rsh(rest, uint(t.Elem().Bits()))
		return lane
	}))
}

// lane reads one lane of x. It looks through the Inserts that build makes, so scalars stay scalars.
func (v vectors) lane(x vector, index int) graph.Node {
	g, each := v.g, v.partLanes(x.typ)
	part, at := x.parts[index/each], index%each
	if each == 1 {
		return part
	}
	for range each {
		isOld := int(part) < len(v.splitter.seen) // so its operands may yet be replaced
		if g.Op(part) != graph.Insert || isOld || g.Op(g.In(part, graph.InInsertedLane)) != graph.Const {
			break
		}
		if g.In(part, graph.InInsertedLane) == v.index(at) {
			return g.In(part, graph.InScalar)
		}
		part = g.In(part, graph.InVector)
	}
	if g.Op(part) == graph.Const {
		return g.Const(x.typ.Elem(), ir.Lane(g, part, at))
	}
	return g.Make(graph.Extract, x.typ.Elem(), 0, graph.None, part, v.index(at))
}

func (v vectors) lanes(x vector, elem graph.Type) []graph.Node {
	return generate(x.typ.Lanes(), func(i int) graph.Node { return v.resize(elem, v.lane(x, i)) })
}

func (v vectors) lanesOf(n graph.Node) []graph.Node { return v.lanes(v.operand(n), v.g.Type(n).Elem()) }

// build puts scalars together as a vector of type t.
func (v vectors) build(t graph.Type, scalars []graph.Node) vector {
	t = held(t)
	result := vector{typ: t}
	for lanes := range slices.Chunk(scalars, v.partLanes(t)) {
		result.parts = append(result.parts, v.buildPart(v.partType(t), lanes))
	}
	return result
}

func (v vectors) buildPart(t graph.Type, lanes []graph.Node) graph.Node {
	g := v.g
	if !t.IsVector() {
		return v.resize(t, lanes[0])
	}
	known := make([]int64, t.Lanes())
	for i := range known {
		// Spare lanes copy the last, which keeps a splat a splat.
		if value, ok := g.Int(lanes[min(i, len(lanes)-1)]); ok {
			known[i] = value
		}
	}
	part := ir.VectorConst(g, t, known)
	for i, lane := range lanes {
		if g.Op(lane) != graph.Const {
			part = g.Make(graph.Insert, t, 0, graph.None, part, v.resize(t.Elem(), lane), v.index(i))
		}
	}
	return part
}

func (v vectors) splat(t graph.Type, scalar graph.Node) vector {
	if v.partLanes(t) > 1 {
		scalar = v.g.Make(graph.Splat, v.partType(t), 0, graph.None, scalar)
	}
	return vector{t, padded(nil, partsFor(t.Lanes(), v.partLanes(t)), scalar)}
}

func (v vectors) extract(from, index graph.Node) graph.Node {
	g, t := v.g, v.g.Type(from)
	if at, ok := g.Uint(index); ok {
		return v.resize(t.Elem(), v.lane(v.operand(from), int(at%uint64(t.Lanes()))))
	}
	x := v.operand(from)
	each := v.partLanes(x.typ)
	part := x.parts[0]
	for i, other := range x.parts[1:] {
		part = g.Select(g.CompareConst(graph.Uge, index, int64((i+1)*each)), other, part)
	}
	if each > 1 {
		part = g.Make(graph.Extract, x.typ.Elem(), 0, graph.None, part, g.BinaryConst(graph.And, index, int64(each-1)))
	}
	return v.resize(t.Elem(), part)
}

func (v vectors) insert(into, scalar, index graph.Node) vector {
	g, x := v.g, v.operand(into)
	each := int64(v.partLanes(x.typ))
	scalar = v.resize(x.typ.Elem(), scalar)
	lane, start := foldConst(g, graph.And, index, each-1), foldConst(g, graph.And, index, -each)
	return vector{x.typ, generate(len(x.parts), func(i int) graph.Node {
		if g.Op(start) == graph.Const && !g.Is(start, int64(i)*each) {
			return x.parts[i]
		}
		changed := scalar
		if each > 1 {
			changed = g.Make(graph.Insert, v.partType(x.typ), 0, graph.None, x.parts[i], scalar, lane)
		}
		if g.Op(start) == graph.Const {
			return changed
		}
		return g.Select(g.CompareConst(graph.Eq, start, int64(i)*each), changed, x.parts[i])
	})}
}

// shuffle makes each part of the result with one Shuffle if its lanes come from two parts at most.
func (v vectors) shuffle(n graph.Node) vector {
	g, a := v.g, v.operand(v.g.Left(n))
	sources := [2]vector{a, v.resized(v.operand(g.Right(n)), a.typ.Elem())}
	result := vector{typ: graph.Vector(a.typ.Elem(), g.Type(n).Lanes())}
	length, each, partType := a.typ.Lanes(), v.partLanes(a.typ), v.partType(result.typ)
	for picks := range slices.Chunk(v.lanesOf(g.In(n, graph.InPicks)), v.partLanes(result.typ)) {
		source := func(i int) (vector, int) {
			pick, _ := g.Uint(picks[i])
			return sources[pick/uint64(length)%2], int(pick % uint64(length))
		}
		var used []graph.Node
		lanes := make([]int64, v.partLanes(result.typ))
		for i := range picks {
			x, lane := source(i)
			if !slices.Contains(used, x.parts[lane/each]) {
				used = append(used, x.parts[lane/each])
			}
			lanes[i] = int64(slices.Index(used, x.parts[lane/each])*each + lane%each)
		}
		if (len(used) <= 2 || 2*len(used) <= len(picks)) && each > 1 && partType.IsVector() {
			result.parts = append(result.parts, v.merge(used, lanes))
			continue
		}
		scalars := generate(len(picks), func(i int) graph.Node { return v.lane(source(i)) })
		result.parts = append(result.parts, v.buildPart(partType, scalars))
	}
	return result
}

package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// isLane reports whether vectors are made of t. Masks are apart.
func isLane(t graph.Type) bool {
	return t == graph.I8 || t == graph.I16 || t == graph.I32 || t == graph.I64 || t == graph.F32 || t == graph.F64
}

// splat is a vector of type t with a scalar in every lane.
func splat(g *graph.Graph, t graph.Type, scalar graph.Node) graph.Node {
	k, constant := g.Int(scalar)
	if !constant {
		return g.Convert(graph.Splat, t, scalar)
	}
	return ir.VectorConst(g, t, slices.Repeat([]int64{k}, t.Lanes()))
}

// laneConstants is a vector of type t with value(i) in lane i.
func laneConstants(g *graph.Graph, t graph.Type, value func(lane int) int64) graph.Node {
	values := make([]int64, t.Lanes())
	for lane := range values {
		values[lane] = t.Elem().Wrap(value(lane))
	}
	return ir.VectorConst(g, t, values)
}

// shuffle is a vector of so many lanes, each picked from x's and then y's.
func shuffle(g *graph.Graph, x, y graph.Node, lanes int, pick func(lane int) int) graph.Node {
	picks := laneConstants(g, graph.Vector(graph.I32, lanes), func(lane int) int64 { return int64(pick(lane)) })
	return g.Make(graph.Shuffle, graph.Vector(g.Type(x).Elem(), lanes), 0, graph.None, x, y, picks)
}

func extract(g *graph.Graph, vector graph.Node, lane int) graph.Node {
	return g.Make(graph.Extract, g.Type(vector).Elem(), 0, graph.None, vector, g.Const(graph.I64, int64(lane)))
}

func insert(g *graph.Graph, vector graph.Node, lane int, scalar graph.Node) graph.Node {
	return g.Make(graph.Insert, g.Type(vector), 0, graph.None, vector, scalar, g.Const(graph.I64, int64(lane)))
}

// foldLanes combines a vector's lanes into a scalar, half with half. Their number is a power of two.
func foldLanes(g *graph.Graph, vector graph.Node, combine func(x, y graph.Node) graph.Node) graph.Node {
	for half := g.Type(vector).Lanes() / 2; half > 1; half /= 2 {
		low := shuffle(g, vector, vector, half, func(lane int) int { return lane })
		vector = combine(low, shuffle(g, vector, vector, half, func(lane int) int { return half + lane }))
	}
	return combine(extract(g, vector, 0), extract(g, vector, 1))
}

// gathered combines values pair by pair.
func gathered(values []graph.Node, combine func(x, y graph.Node) graph.Node) graph.Node {
	for ; len(values) > 1; values = values[2:] {
		values = append(values, combine(values[0], values[1]))
	}
	return values[0]
}

func reverse(g *graph.Graph, x graph.Node) graph.Node {
	lanes := g.Type(x).Lanes()
	return shuffle(g, x, x, lanes, func(lane int) int { return lanes - 1 - lane })
}

// deinterleave takes every so many of a vector's lanes, from first on. It takes evens or odds while it
// can, since machines are good at that, and other fields need the same.
func deinterleave(g *graph.Graph, x graph.Node, every, first int) graph.Node {
	for by := 2; every > 1; every, first = every/by, first/by {
		if every%2 != 0 {
			by = every
		}
		x = shuffle(g, x, x, g.Type(x).Lanes()/by, func(lane int) int { return lane*by + first%by })
	}
	return x
}

// interleave is the inverse: it takes lane 0 of each of some vectors, then lane 1 of each, and so on.
func interleave(g *graph.Graph, fields []graph.Node) graph.Node {
	count, lanes := len(fields), g.Type(fields[0]).Lanes()
	if count == 1 {
		return fields[0]
	}
	if count%2 == 0 && count > 2 {
		var halves [2][]graph.Node
		for i, field := range fields {
			halves[i%2] = append(halves[i%2], field)
		}
		return interleave(g, []graph.Node{interleave(g, halves[0]), interleave(g, halves[1])})
	}
	for len(fields) > 2 {
		var joined []graph.Node
		for pair := range slices.Chunk(fields, 2) {
			inPlace := func(lane int) int { return lane }
			both := shuffle(g, pair[0], pair[len(pair)-1], 2*g.Type(pair[0]).Lanes(), inPlace)
			joined = append(joined, both)
		}
		fields = joined
	}
	return shuffle(g, fields[0], fields[1], count*lanes, func(at int) int { return at%count*lanes + at/count })
}

// bitcast gives x, or each of its lanes, another type of the same size.
func bitcast(g *graph.Graph, elem graph.Type, x graph.Node) graph.Node {
	if t := graph.Vector(elem, g.Type(x).Lanes()); t != g.Type(x) {
		return g.Convert(graph.Bitcast, t, x)
	}
	return x
}

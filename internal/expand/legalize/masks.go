package legalize

import (
	"pablo/graph"
	"pablo/internal/ir"
)

// A machine with mask registers keeps a vector of I1 whole. What it has no instruction for is done on the
// mask's bits as an integer, or else on wider lanes, as for any other machine.

// maxRuns is how many runs of lanes a shuffle of masks may move as bits.
const maxRuns = 4

func (l *Legalizer) keeps(t graph.Type) bool { return l.machine.HoldsMask(t) }

// widened is a mask that is kept whole, in wider lanes.
func (v vectors) widened(mask graph.Node) vector {
	g, t := v.g, held(v.g.Type(mask))
	if x, ok := v.wideMasks[mask]; ok {
		return x
	}
	if op := g.Op(mask); op == graph.Cmp || op == graph.FCmp {
		t = asIntegers(g.Type(g.Left(mask)))
	}
	return vector{t, []graph.Node{g.Convert(graph.Sext, t, mask)}}
}

// narrowed is the inverse of widened, for the parts that stand for a mask of type t.
func (v vectors) narrowed(t graph.Type, parts []graph.Node) graph.Node {
	if v.g.Type(parts[0]) == t {
		return parts[0]
	}
	x := vector{graph.Vector(v.g.Type(parts[0]).Elem(), t.Lanes()), parts}
	whole := x
	if len(parts) > 1 {
		whole = v.resized(x, held(t).Elem())
	}
	mask := v.condition(whole.parts[0])
	if v.wideMasks == nil {
		v.wideMasks = map[graph.Node]vector{}
	}
	v.wideMasks[mask] = x
	return mask
}

func (v vectors) bitsOf(mask graph.Node) graph.Node {
	return v.g.Resize(graph.Zext, graph.I64, v.toInteger(mask))
}

// asBits does n, which takes or gives masks that are kept whole, on integers. It gives None if it cannot.
func (v vectors) asBits(n graph.Node) graph.Node {
	g, t, in := v.g, v.g.Type(n), v.g.Operands(n)
	var bits graph.Node
	switch op := g.Op(n); {
	case op == graph.Extract && v.keeps(g.Type(in[0])):
		return g.Convert(graph.Trunc, t, g.Binary(graph.LShr, v.bitsOf(in[0]), in[1]))
	case !v.keeps(t):
		return graph.None
	case op == graph.Splat:
		bits = g.Convert(graph.Sext, graph.I64, in[0])
	case op == graph.Insert:
		others := g.Binary(graph.And, v.bitsOf(in[0]), g.Not(g.Binary(graph.Shl, g.Const(graph.I64, 1), in[2])))
		bits = g.Binary(graph.Or, others, g.Binary(graph.Shl, g.Convert(graph.Zext, graph.I64, in[1]), in[2]))
	case op == graph.Select && !g.Type(in[0]).IsVector():
		bits = g.Select(in[0], v.bitsOf(in[1]), v.bitsOf(in[2]))
	case op == graph.Select:
		return g.Binary(graph.Or, g.Binary(graph.And, in[0], in[1]), g.Binary(graph.And, g.Not(in[0]), in[2]))
	case op == graph.Shuffle && v.keeps(g.Type(in[0])):
		bits = v.shuffleBits(n)
	}
	if bits == graph.None {
		return graph.None
	}
	return g.Convert(graph.Bitcast, t, g.Resize(graph.Zext, graph.Int(t.Bits()), bits))
}

func (v vectors) shuffleBits(n graph.Node) graph.Node {
	g := v.g
	length, lanes := g.Type(g.Left(n)).Lanes(), g.Type(n).Lanes()
	source := func(lane int) int { return int(uint32(ir.Lane(g, g.In(n, graph.InPicks), lane))) % (2 * length) }
	bits, runs := g.Const(graph.I64, 0), 0
	var end int
	for first := 0; first < lanes; first = end {
		from := source(first)
		for end = first + 1; end < lanes && source(end) == from+end-first && source(end) != length; {
			end++
		}
		mask := g.In(n, graph.InLeft+from/length)
		if g.Is(mask, 0) {
			continue
		}
		if runs++; runs > maxRuns {
			return graph.None
		}
		run := foldConst(g, graph.LShr, v.bitsOf(mask), int64(from%length))
		if end < lanes && from%length+end-first < length {
			run = g.BinaryConst(graph.And, run, 1<<(end-first)-1)
		}
		bits = fold(g, graph.Or, bits, foldConst(g, graph.Shl, run, int64(first)))
	}
	return bits
}

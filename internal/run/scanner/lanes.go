package scanner

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
)

// wordBytes is the text that one word of a stream stands for.
const wordBytes = 64

// lanes works on vectors of a text's bytes.
//
// A match says in which lanes something holds. With AVX-512 it is a word with a bit for each, and
// otherwise a vector with all ones in those lanes. And, Or and Xor combine both kinds.
type lanes struct {
	*routine
	features cpu.Features
	bytes    graph.Type
}

func (r *routine) lanes(features cpu.Features) lanes {
	return lanes{r, features, graph.Vector(graph.I8, features.VectorBits()/8)}
}

func vectorsPerWord(features cpu.Features) int { return 8 * wordBytes / features.VectorBits() }

func (l lanes) size() int64 { return l.bytes.Bytes() }

// eachVector visits the addresses of the vectors in one word's worth of bytes.
func (l lanes) eachVector(word graph.Node, visit func(address graph.Node, offset int64)) {
	for offset := int64(0); offset < wordBytes; offset += l.size() {
		visit(l.Offset(word, offset), offset)
	}
}

func (l lanes) load(address graph.Node) graph.Node { return l.Load(l.bytes, address, 0) }

// repeated fills a vector with copies of a pattern.
func (l lanes) repeated(pattern ...byte) graph.Node {
	values := make([]int64, len(pattern))
	for i, b := range pattern {
		values[i] = int64(int8(b))
	}
	return ir.VectorConst(l.Graph, l.bytes, slices.Repeat(values, int(l.size())/len(pattern)))
}

func (l lanes) match(c graph.Cond, x, y graph.Node) graph.Node {
	if l.size() == wordBytes {
		return l.Convert(graph.Bitcast, graph.I64, l.Compare(c, x, y))
	}
	return l.Convert(graph.Sext, l.bytes, l.Compare(c, x, y))
}

// bits has a bit for each lane of a match.
func (l lanes) bits(match graph.Node) graph.Node {
	if l.size() == wordBytes {
		return match
	}
	return l.Convert(graph.Bitcast, graph.Int(l.size()), l.CompareConst(graph.Slt, match, 0))
}

// hasAny reports whether a match, or any other vector, has a bit.
func (l lanes) hasAny(x graph.Node) graph.Node {
	if !l.Type(x).IsVector() {
		return l.isSet(x)
	}
	return l.Convert(ir.AnySet, graph.I1, x)
}

// join combines two values, of which the first may be None.
func (l lanes) join(op graph.Op, x, y graph.Node) graph.Node {
	if x == graph.None {
		return y
	}
	return l.Binary(op, x, y)
}

func (l lanes) byLowNibble(table, x graph.Node) graph.Node { return l.Binary(ir.LookUpBytes, table, x) }

func (l lanes) byHighNibble(table, x graph.Node) graph.Node {
	return l.byLowNibble(table, l.Binary(graph.LShr, x, l.repeated(4)))
}

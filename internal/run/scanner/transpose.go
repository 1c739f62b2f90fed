package scanner

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
)

const (
	cacheLine = 64
	pageBytes = 4096

	// BlockBytes is eight of the largest vectors: as much text as makes one vector of each stream.
	BlockBytes = 512
)

// transpose turns length bytes of text, a multiple of BlockBytes, into streams of bits. Given how
// far into the streams a vector lies, store puts it there: bit 0 is each byte's lowest.
func (r *routine) transpose(features cpu.Features, text, length graph.Node, store func(graph.Node, [8]graph.Node)) {
	x := matrix{Graph: r.Graph, features: features, words: vectorOf(features)}
	size := x.words.Bytes()
	r.count(r.over(length, 8), size, func(offset graph.Node) {
		from := r.past(text, r.times(offset, 8))
		for i := range x.rows {
			x.rows[i] = r.Load(x.words, r.Offset(from, int64(i)*size), 0)
		}
		for at := int64(0); at < 8*size; at += cacheLine {
			r.Write(graph.Prefetch, 0, r.Offset(from, pageBytes+at)) // the processor's own stops at each page
		}
		if features.Has(cpu.VBMI) {
			x.transposeWords()
			x.gatherWords()
		} else {
			x.gatherBytes()
			x.exchangeBits()
		}
		store(offset, x.rows)
	})
}

func vectorOf(features cpu.Features) graph.Type {
	return graph.Vector(graph.I64, features.VectorBits()/64)
}

// matrix is eight vectors of text on their way to being eight of bits.
type matrix struct {
	*graph.Graph
	features cpu.Features
	words    graph.Type
	rows     [8]graph.Node
}

// eachPair replaces each two rows whose numbers differ only in bit k.
func (x *matrix) eachPair(k int, mix func(low, high graph.Node) (graph.Node, graph.Node)) {
	for low := range x.rows {
		if high := low | 1<<k; high != low {
			x.rows[low], x.rows[high] = mix(x.rows[low], x.rows[high])
		}
	}
}

// transposeWords leaves byte k of each word with bit k of that word's eight bytes.
func (x *matrix) transposeWords() {
	diagonal := splat(x.Graph, x.words, 0x8040201008040201)
	for i, row := range x.rows {
		// As the matrix, the row is transposed but has its first byte's bit on top. The second product reverses that.
		x.rows[i] = x.Binary(ir.AffineBytes, x.Binary(ir.AffineBytes, diagonal, row), diagonal)
	}
}

// gatherWords leaves row k with byte k of every word, in order. The rows have 512 bits.
func (x *matrix) gatherWords() {
	// Each 128-bit lane takes one of the eight bytes from all sixteen words of two rows.
	x.eachPair(0, func(a, b graph.Node) (graph.Node, graph.Node) {
		from := func(first int) graph.Node {
			return x.shuffle(graph.Vector(graph.I8, 64), a, b, func(i int) int { return i%16*8 + i/16*2 + first })
		}
		return from(0), from(1)
	})
	x.eachPair(1, x.dealLanes)
	x.eachPair(2, x.dealLanes)
}

// gatherBytes leaves row i with the text's bytes i, i+8, i+16 and so on.
//
// Think of a byte's offset in the text as bits, spread over its row, its 128-bit lane and its
// place in the lane. Each shuffle of all pairs trades one bit of the row for one of the others.
func (x *matrix) gatherBytes() {
	laneBits := bits.TrailingZeros(uint(x.words.Bits() / 128))
	// The offset's top bits go to the lane. The lane's bits, which come next after the row's,
	// take their place.
	for k := 3 - laneBits; k < 3; k++ {
		x.eachPair(k, x.dealLanes)
	}
	// Each interleaving pushes a bit of the row in at the bottom of the place, and the top one out.
	order := [...][3]int{{2, 1, 0}, {1, 0, 2}, {0, 2, 1}}[laneBits]
	for _, k := range append(order[:], order[0]) {
		x.eachPair(k, x.interleaveBytes)
	}
	// That left the offset's bits 2, 1 and 0 in these bits of the row's number.
	mixed := x.rows
	for i := range x.rows {
		x.rows[i] = mixed[i>>2&1<<order[1]|i>>1&1<<order[2]|i&1<<order[0]]
	}
}

// dealLanes gives the even 128-bit lanes of a and then b, and the odd ones.
func (x *matrix) dealLanes(a, b graph.Node) (even, odd graph.Node) {
	return x.shuffle(x.words, a, b, func(i int) int { return i/2*4 + i%2 }),
		x.shuffle(x.words, a, b, func(i int) int { return i/2*4 + i%2 + 2 })
}

// interleaveBytes alternates bytes of a and b: from the lower half of each lane, and from the upper.
func (x *matrix) interleaveBytes(a, b graph.Node) (lower, upper graph.Node) {
	size := int(x.words.Bytes())
	half := func(start int) graph.Node {
		pick := func(i int) int { return i%2*size + i&^15 + start + i%16/2 }
		return x.shuffle(graph.Vector(graph.I8, size), a, b, pick)
	}
	return half(0), half(8)
}

func (x *matrix) shuffle(t graph.Type, a, b graph.Node, pick func(lane int) int) graph.Node {
	picks := make([]int64, t.Lanes())
	for i := range picks {
		picks[i] = int64(pick(i))
	}
	lanes := ir.VectorConst(x.Graph, graph.Vector(graph.I32, len(picks)), picks)
	return x.Make(graph.Shuffle, t, 0, graph.None, x.as(t, a), x.as(t, b), lanes)
}

func (x *matrix) as(t graph.Type, v graph.Node) graph.Node {
	if x.Type(v) == t {
		return v
	}
	return x.Convert(graph.Bitcast, t, v)
}

func splat(g *graph.Graph, t graph.Type, word uint64) graph.Node {
	return ir.VectorConst(g, t, slices.Repeat([]int64{int64(word)}, t.Lanes()))
}

// BitMasks[k] has the bits whose position within their byte has bit k clear.
var BitMasks = [3]uint64{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f}

// exchangeBits trades each bit's row for its position within its byte.
func (x *matrix) exchangeBits() {
	for k, pattern := range BitMasks {
		mask, by := splat(x.Graph, x.words, pattern), splat(x.Graph, x.words, 1<<k)
		x.eachPair(k, func(low, high graph.Node) (graph.Node, graph.Node) {
			low, high = x.as(x.words, low), x.as(x.words, high)
			if x.features.Has(cpu.AVX512) {
				raised, lowered := x.Binary(graph.Shl, high, by), x.Binary(graph.LShr, low, by)
				return x.blend(low, mask, raised), x.blend(lowered, mask, high)
			}
			moved := x.Binary(graph.And, x.Binary(graph.Xor, x.Binary(graph.LShr, low, by), high), mask)
			return x.Binary(graph.Xor, low, x.Binary(graph.Shl, moved, by)), x.Binary(graph.Xor, high, moved)
		})
	}
}

// blend has a's bits where the mask is set, and b's elsewhere.
func (x *matrix) blend(a, mask, b graph.Node) graph.Node {
	const first, second, third = 0xf0, 0xcc, 0xaa
	return x.Make(ir.Ternary, x.words, first&second|third&^second, graph.None, a, mask, b)
}

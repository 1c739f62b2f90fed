package text

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
)

const (
	transposerName = "transpose"
	cacheLine      = 64
	pageBytes      = 4096
)

func compileTransposer(l layout, options pipeline.Options) (*obj.File, error) {
	m := transposerModule(options.CPU, l)
	options.Level, options.Bytes = 1, true
	return &m.File, pipeline.FromModule(transposerName, m, options).Compile()
}

// transposerModule builds transpose(text, length, streams, stride) for a CPU. The text is not empty,
// and the stride is in bytes.
func transposerModule(features cpu.Features, l layout) *module.Module {
	m := new(module.Module)
	signature := &graph.Signature{Params: slices.Repeat([]graph.Param{{Type: graph.I64}}, 4)}
	f := m.NewFunction(m.Add(obj.Symbol{Name: transposerName, Kind: obj.Function, Defined: true}), signature)
	g := f.NewGraph(256)
	f.Graph, m.Functions = g, []*module.Function{f}
	text, length := g.Param(0, graph.Ptr), g.Param(1, graph.I64)
	streams, stride := g.Param(2, graph.Ptr), g.Param(3, graph.I64)

	loop := g.Add(graph.Region, graph.Control, 0, graph.None, graph.EntryControl)
	from, to := g.Add(graph.Phi, graph.Ptr, 0, loop, text), g.Add(graph.Phi, graph.Ptr, 0, loop, streams)
	memory := g.Add(graph.Phi, graph.Memory, 0, loop, graph.EntryMemory)
	c := graph.Cursor{Graph: g, Control: loop, Memory: memory}
	x := matrix{Graph: g, features: features, words: graph.Vector(graph.I64, features.VectorBits()/64)}
	size := x.words.Bytes()
	for i := range x.rows {
		x.rows[i] = c.Load(x.words, g.Offset(from, int64(i)*size), 0)
	}
	for at := int64(0); at < 8*size; at += cacheLine {
		c.Write(graph.Prefetch, 0, g.Offset(from, pageBytes+at)) // the processor's own stops at each page
	}
	x.gatherBytes()
	x.exchangeBits()
	for basis, input := range l {
		if input != unused {
			c.Store(g.Binary(graph.AddPtr, to, g.BinaryConst(graph.Mul, stride, int64(input))), x.rows[7-basis], 0)
		}
	}
	next := g.Offset(from, 8*size)
	again, done := g.Branch(loop, g.Compare(graph.Ne, next, g.Binary(graph.AddPtr, text, length)), graph.Likely)
	g.AppendInputs(loop, again)
	g.AppendInputs(from, next)
	g.AppendInputs(to, g.Offset(to, size))
	g.AppendInputs(memory, c.Memory)
	c.Control = done
	c.Return()
	return m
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

func (x *matrix) splat(word uint64) graph.Node {
	return ir.VectorConst(x.Graph, x.words, slices.Repeat([]int64{int64(word)}, x.words.Lanes()))
}

// exchangeBits trades each bit's row for its position within its byte.
func (x *matrix) exchangeBits() {
	for k, pattern := range bitMasks {
		mask, by := x.splat(pattern), x.splat(1<<k)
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

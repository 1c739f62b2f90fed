package llvm

import (
	"hash/crc32"

	"pablo/graph"
	"pablo/internal/ir"
)

// bitIntrinsics are x86's instructions on general registers, as generic operations.
func bitIntrinsics() map[string]*intrinsic {
	fence := single("v", func(b *builder, _ *call) graph.Node {
		return b.Effect(graph.Fence, graph.Void, int64(graph.Sequential))
	})
	table := map[string]*intrinsic{
		"x86.sse2.mfence": fence, "x86.sse.sfence": fence, "x86.sse2.lfence": fence,
		"x86.sse2.pause": effect("v", graph.Fence, 0), // a spinning loop is right without it
	}
	for suffix, letter := range map[string]string{".32": "w", ".64": "l"} {
		binary := letter + letter + letter
		table["x86.bmi.bzhi"+suffix] = binaryIntrinsic(binary, (*builder).keepLowBits)
		table["x86.bmi.bextr"+suffix] = binaryIntrinsic(binary, (*builder).extractField)
		table["x86.bmi.pdep"+suffix] = binaryIntrinsic(binary, (*builder).depositBits)
		table["x86.bmi.pext"+suffix] = binaryIntrinsic(binary, (*builder).gatherBits)
		table["x86.addcarry"+suffix] = carrying(graph.Add, graph.AddWords)
		table["x86.subborrow"+suffix] = carrying(graph.Sub, graph.SubWords)
	}
	for suffix, pattern := range map[string]string{"32.8": "wwc", "32.16": "wwn", "32.32": "www", "64.64": "lll"} {
		table["x86.sse42.crc32."+suffix] = binaryIntrinsic(pattern, (*builder).checksum)
	}
	return table
}

// keepLowBits reads its count from one byte.
func (b *builder) keepLowBits(x, count graph.Node) graph.Node {
	above := b.Binary(graph.ShlOrZero, b.Const(b.Type(x), -1), b.BinaryConst(graph.And, count, 0xff))
	return b.and(x, b.Not(above))
}

// extractField reads a byte for the start, and the next for the length.
func (b *builder) extractField(x, control graph.Node) graph.Node {
	shifted := b.shiftLanes(graph.LShr, x, b.BinaryConst(graph.And, control, 0xff))
	return b.keepLowBits(shifted, b.BinaryConst(graph.LShr, control, 8))
}

// eachSetBit combines what pick makes of the nth set bit of mask and of 1 << n.
func (b *builder) eachSetBit(mask graph.Node, pick func(spread, packed graph.Node) graph.Node) graph.Node {
	t := b.Type(mask)
	first := []graph.Node{b.Const(t, 0), mask, b.Const(t, 1)}
	return b.repeat(first, 0, func(old []graph.Node) ([]graph.Node, graph.Node) {
		result, rest, packed := old[0], old[1], old[2]
		lowest := b.and(rest, ir.Neg(b.Graph, rest))
		rest, result = b.xor(rest, lowest), b.or(result, pick(lowest, packed))
		return []graph.Node{result, rest, b.BinaryConst(graph.Shl, packed, 1)}, b.CompareConst(graph.Eq, rest, 0)
	})[0]
}

// moveBit gives the bit to if x has the bit from, else zero.
func (b *builder) moveBit(x, from, to graph.Node) graph.Node {
	return b.Select(b.CompareConst(graph.Ne, b.and(x, from), 0), to, b.zeroLike(x))
}

func (b *builder) depositBits(x, mask graph.Node) graph.Node {
	return b.eachSetBit(mask, func(spread, packed graph.Node) graph.Node { return b.moveBit(x, packed, spread) })
}

func (b *builder) gatherBits(x, mask graph.Node) graph.Node {
	return b.eachSetBit(mask, func(spread, packed graph.Node) graph.Node { return b.moveBit(x, spread, packed) })
}

// checksum adds data to a CRC-32C, a bit at a time.
func (b *builder) checksum(crc, data graph.Node) graph.Node {
	low := b.BinaryConst(graph.And, b.word(crc), 1<<32-1)
	first := []graph.Node{b.xor(low, b.word(data)), b.Const(graph.I64, b.Type(data).Bits())}
	last := b.repeat(first, 0, func(old []graph.Node) ([]graph.Node, graph.Node) {
		reduced := b.moveBit(old[0], b.Const(graph.I64, 1), b.Const(graph.I64, crc32.Castagnoli))
		left := b.BinaryConst(graph.Add, old[1], -1)
		next := b.xor(b.BinaryConst(graph.LShr, old[0], 1), reduced)
		return []graph.Node{next, left}, b.CompareConst(graph.Eq, left, 0)
	})
	return b.Resize(graph.Zext, b.Type(crc), last[0])
}

// carrying adds or subtracts with a carry, which comes and goes as a byte.
func carrying(op, words graph.Op) *intrinsic {
	return &intrinsic{pattern: "ycii", build: func(b *builder, c *call) value {
		t, carryIn := b.Type(c.args[1]), b.CompareConst(graph.Ne, c.args[0], 0)
		if t == graph.I64 {
			sum := b.Add(words, graph.Tuple, 0, graph.None, b.word(carryIn), c.args[1], c.args[2])
			carry := b.Convert(graph.Trunc, graph.I8, b.Add(graph.Proj, t, 1, sum))
			return b.pair(carry, b.Add(graph.Proj, t, 0, sum))
		}
		widen := func(x graph.Node) graph.Node { return b.Convert(graph.Zext, graph.Int(2*t.Bits()), x) }
		total := b.Binary(op, widen(c.args[1]), widen(c.args[2]))
		total = b.Binary(op, total, widen(carryIn))
		carry := b.Convert(graph.Trunc, graph.I1, b.BinaryConst(graph.LShr, total, t.Bits()))
		return b.pair(b.Convert(graph.Zext, graph.I8, carry), b.Convert(graph.Trunc, t, total))
	}}
}

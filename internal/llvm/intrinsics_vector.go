package llvm

import "pablo/internal/graph"

// vectorIntrinsics are those that the headers for SSE and SSE2 cannot spell as generic operations,
// and the masked accesses that LLVM's vectorizer makes for newer processors.
func vectorIntrinsics() map[string]*intrinsic {
	table := map[string]*intrinsic{
		"masked.load":    single("VpBV|VpkBV", (*builder).buildMaskedLoad),
		"masked.gather":  single("VPBV|VPkBV", (*builder).buildMaskedLoad),
		"masked.store":   single("vVpB|vVpkB", (*builder).buildMaskedStore),
		"masked.scatter": single("vVPB|vVPkB", (*builder).buildMaskedStore),

		"x86.sse2.packsswb.128": packing("CHH", -128, 127),
		"x86.sse2.packuswb.128": packing("CHH", 0, 255),
		"x86.sse2.packssdw.128": packing("HDD", -32768, 32767),
		"x86.sse2.pmulh.w":      direct("HHH", graph.SMulHigh, 2),
		"x86.sse2.pmulhu.w":     direct("HHH", graph.UMulHigh, 2),
		"x86.sse2.pavg.b":       binaryIntrinsic("CCC", (*builder).average),
		"x86.sse2.pavg.w":       binaryIntrinsic("HHH", (*builder).average),
		"x86.sse2.pmadd.wd":     binaryIntrinsic("DHH", (*builder).multiplyPairs),
		"x86.sse2.psad.bw":      binaryIntrinsic("QCC", (*builder).sumDifferences),

		"x86.sse2.pmovmskb.128": single("wC", (*builder).buildSignMask),
		"x86.sse.movmsk.ps":     single("wS", (*builder).buildSignMask),
		"x86.sse2.movmsk.pd":    single("wR", (*builder).buildSignMask),

		"x86.sse.min.ps":  binaryIntrinsic("SSS", pickOrSecond(graph.FloatLess)),
		"x86.sse.max.ps":  binaryIntrinsic("SSS", pickOrSecond(graph.FloatGreater)),
		"x86.sse2.min.pd": binaryIntrinsic("RRR", pickOrSecond(graph.FloatLess)),
		"x86.sse2.max.pd": binaryIntrinsic("RRR", pickOrSecond(graph.FloatGreater)),

		"x86.sse2.cvttps2dq": single("DS", func(b *builder, c *call) graph.Node {
			fits := b.compareFloats(graph.FloatLess, b.Unary(graph.FAbs, c.args[0]), b.powerOfTwo(b.Type(c.args[0]), 31))
			return b.Select(fits, b.Convert(graph.FloatToSInt, c.result, c.args[0]), b.number(c.result, -1<<31))
		}),
	}
	for name, op := range map[string]graph.Op{"psll": graph.Shl, "psrl": graph.LShr, "psra": graph.AShr} {
		for suffix, letter := range map[string]string{".w": "H", ".d": "D", ".q": "Q"} {
			table["x86.sse2."+name+"i"+suffix] = shiftingAll(letter+letter+"w", op)
			table["x86.sse2."+name+suffix] = shiftingAll(letter+letter+letter, op)
		}
	}
	return table
}

// maskedAddress is where a lane of a masked access goes: to a spare slot if its mask is off.
func (b *builder) maskedAddress(c *call, t graph.Type, address, mask graph.Node) func(lane int) graph.Node {
	if t.Elem().Bits()%8 != 0 {
		b.p.failAt(c.pos, "the lanes of a masked access must be whole bytes")
	}
	size := t.Elem().Bytes()
	spare := b.newLocal(c.instruction, size, 1)
	return func(lane int) graph.Node {
		at := b.lane(address, lane)
		if !b.Type(address).IsVector() {
			at = b.Offset(address, int64(lane)*size)
		}
		return b.Select(b.lane(mask, lane), at, spare)
	}
}

func (b *builder) buildMaskedLoad(c *call) graph.Node {
	mask, otherwise := c.args[len(c.args)-2], c.args[len(c.args)-1]
	address := b.maskedAddress(c, c.result, c.args[0], mask)
	loaded := b.eachLane(c.result, func(lane int) graph.Node { return b.Load(c.result.Elem(), address(lane), 0) })
	return b.Select(mask, loaded, otherwise)
}

func (b *builder) buildMaskedStore(c *call) graph.Node {
	t := b.Type(c.args[0])
	address := b.maskedAddress(c, t, c.args[1], c.args[len(c.args)-1])
	for lane := range t.Lanes() {
		b.Store(address(lane), b.lane(c.args[0], lane), 0)
	}
	return graph.None
}

// shiftingAll shifts every lane by one amount, which may be past the width.
func shiftingAll(pattern string, op graph.Op) *intrinsic {
	return binaryIntrinsic(pattern, func(b *builder, x, amount graph.Node) graph.Node {
		if b.Type(amount).IsVector() {
			amount = b.lane(b.bitcast(graph.Vector(graph.I64, 2), amount), 0)
		}
		t := b.Type(x)
		most := t.Elem().Bits() - 1
		shifted := b.Binary(op, x, b.spread(t, b.Resize(graph.Zext, t.Elem(), b.BinaryConst(graph.UMin, amount, most))))
		if op == graph.AShr {
			return shifted
		}
		return b.Select(b.CompareConst(graph.Ule, amount, most), shifted, b.Const(t, 0))
	})
}

// packing clamps the lanes of two vectors, and joins them into one of narrower lanes.
func packing(pattern string, least, most int64) *intrinsic {
	return single(pattern, func(b *builder, c *call) graph.Node {
		clamp := func(x graph.Node) graph.Node {
			x = b.Binary(graph.SMax, x, b.number(b.Type(x), least))
			return b.bitcast(c.result, b.Binary(graph.SMin, x, b.number(b.Type(x), most)))
		}
		evenLanes := make([]int64, c.result.Lanes())
		for i := range evenLanes {
			evenLanes[i] = int64(2 * i)
		}
		mask := b.VectorConst(graph.Vector(graph.I32, len(evenLanes)), evenLanes)
		return b.Make(graph.Shuffle, c.result, 0, graph.None, clamp(c.args[0]), clamp(c.args[1]), mask)
	})
}

// average rounds up, and cannot overflow.
func (b *builder) average(x, y graph.Node) graph.Node {
	half := b.Binary(graph.LShr, b.Binary(graph.Xor, x, y), b.number(b.Type(x), 1))
	return b.Binary(graph.Sub, b.Binary(graph.Or, x, y), half)
}

// halves gives the even and the odd lanes of x, extended to twice their width by a right shift.
func (b *builder) halves(x graph.Node, shift graph.Op) (even, odd graph.Node) {
	width := b.Type(x).Elem().Bits()
	t := graph.Vector(graph.Int(2*width), b.Type(x).Lanes()/2)
	x, amount := b.bitcast(t, x), b.number(t, width)
	return b.Binary(shift, b.Binary(graph.Shl, x, amount), amount), b.Binary(shift, x, amount)
}

func (b *builder) multiplyPairs(x, y graph.Node) graph.Node {
	evenX, oddX := b.halves(x, graph.AShr)
	evenY, oddY := b.halves(y, graph.AShr)
	return b.Binary(graph.Add, b.Binary(graph.Mul, evenX, evenY), b.Binary(graph.Mul, oddX, oddY))
}

func (b *builder) sumDifferences(x, y graph.Node) graph.Node {
	sums := b.Binary(graph.Sub, b.Binary(graph.UMax, x, y), b.Binary(graph.UMin, x, y))
	for b.Type(sums).Elem() != graph.I64 {
		even, odd := b.halves(sums, graph.LShr)
		sums = b.Binary(graph.Add, even, odd)
	}
	return sums
}

func (b *builder) buildSignMask(c *call) graph.Node {
	t := b.Type(c.args[0])
	negative := b.CompareConst(graph.Slt, b.bitcast(graph.Vector(graph.Int(t.Elem().Bits()), t.Lanes()), c.args[0]), 0)
	return b.Convert(graph.Zext, graph.I32, b.bitcast(graph.Int(int64(t.Lanes())), negative))
}

// pickOrSecond gives the lesser or greater of two floats, and the second if neither is.
func pickOrSecond(wins graph.FloatCond) binaryFunc {
	return func(b *builder, x, y graph.Node) graph.Node { return b.Select(b.compareFloats(wins, x, y), x, y) }
}

package llvm

import (
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

const xmmBytes = 16

// registerTable gathers intrinsics whose vectors fill a register.
type registerTable map[string]*intrinsic

// add takes the names for registers of 16, 32 and 64 bytes, with "-" where there is none.
func (table registerTable) add(names string, meaning *intrinsic) {
	for i, name := range strings.Fields(names) {
		if sized := *meaning; name != "-" {
			sized.doublings = i
			table["x86."+name] = &sized
		}
	}
}

// addRegular is add for names that differ only by their extension and width.
func (table registerTable) addRegular(name string, meaning *intrinsic) {
	table.add("sse2."+name+" avx2."+name+" avx512."+name+".512", meaning)
}

// simdIntrinsics spell x86's instructions on vectors as generic operations.
func simdIntrinsics() map[string]*intrinsic {
	t := registerTable{}
	t.add("sse2.packsswb.128 avx2.packsswb avx512.packsswb.512", packing("CHH", -128, 127))
	t.add("sse2.packuswb.128 avx2.packuswb avx512.packuswb.512", packing("CHH", 0, 255))
	t.add("sse2.packssdw.128 avx2.packssdw avx512.packssdw.512", packing("HDD", -32768, 32767))
	t.add("sse41.packusdw avx2.packusdw avx512.packusdw.512", packing("HDD", 0, 65535))

	t.addRegular("pmulh.w", direct("HHH", graph.SMulHigh, 2))
	t.addRegular("pmulhu.w", direct("HHH", graph.UMulHigh, 2))
	t.addRegular("pavg.b", direct("CCC", ir.Average, 2))
	t.addRegular("pavg.w", direct("HHH", ir.Average, 2))
	t.addRegular("psad.bw", binaryIntrinsic("QCC", (*builder).sumDifferences))
	addClamped := binaryOp(ir.SAddSat)
	t.add("sse2.pmadd.wd avx2.pmadd.wd avx512.pmaddw.d.512", dotProduct("DHH", graph.AShr, (*builder).plus))
	t.add("ssse3.pmadd.ub.sw.128 avx2.pmadd.ub.sw avx512.pmaddubs.w.512", dotProduct("HCC", graph.LShr, addClamped))
	t.add("ssse3.pmul.hr.sw.128 avx2.pmul.hr.sw avx512.pmul.hr.sw.512", binaryIntrinsic("HHH", (*builder).mulRounded))

	t.add("ssse3.pshuf.b.128 avx2.pshuf.b avx512.pshuf.b.512", binaryIntrinsic("CCC", (*builder).shuffleBytes))
	t.add("- avx2.permd avx512.permvar.si.512", binaryIntrinsic("DDD", (*builder).permute))
	t.add("- avx2.permps avx512.permvar.sf.512", binaryIntrinsic("SSD", (*builder).permute))
	t.add("sse41.pblendvb avx2.pblendvb", single("CCCC", (*builder).buildBlend))
	t.add("sse41.blendvps avx.blendv.ps.256", single("SSSS", (*builder).buildBlend))
	t.add("sse41.blendvpd avx.blendv.pd.256", single("RRRR", (*builder).buildBlend))

	t.add("sse2.pmovmskb.128 avx2.pmovmskb", single("wC", (*builder).buildSignMask))
	t.add("sse.movmsk.ps avx.movmsk.ps.256", single("wS", (*builder).buildSignMask))
	t.add("sse2.movmsk.pd avx.movmsk.pd.256", single("wR", (*builder).buildSignMask))
	t.add("sse41.ptestz avx.ptestz.256", binaryIntrinsic("wQQ", (*builder).shareNoBit))
	t.add("sse41.ptestc avx.ptestc.256", binaryIntrinsic("wQQ", func(b *builder, x, y graph.Node) graph.Node {
		return b.shareNoBit(b.Not(x), y)
	}))

	t.add("- avx.ptestnzc.256", testNeither("wQQ", "avx.ptest#.256"))
	t.add("- avx.vtestnzc.ps.256", testNeither("wSS", "avx.vtest#.ps.256"))
	t.add("- avx.vtestnzc.pd.256", testNeither("wRR", "avx.vtest#.pd.256"))

	t.addShifts()
	t.addFloats()
	// The emitter clears the upper halves wherever other code follows.
	t["x86.avx.vzeroupper"], t["x86.avx.vzeroall"] = &intrinsic{}, &intrinsic{}
	return t
}

// testNeither is made of the tests that have z and c for the # in name, since those can be done by halves.
func testNeither(pattern, name string) *intrinsic {
	return single(pattern, func(b *builder, c *call) graph.Node {
		test := func(flag string) graph.Node {
			return graph.Node(x86Intrinsic("x86."+strings.Replace(name, "#", flag, 1)).build(b, c))
		}
		return b.BinaryConst(graph.Xor, b.or(test("z"), test("c")), 1)
	})
}

func (table registerTable) addShifts() {
	for name, op := range map[string]graph.Op{"psll": graph.Shl, "psrl": graph.LShr, "psra": graph.AShr} {
		each := func(b *builder, x, amounts graph.Node) graph.Node { return b.shiftLanes(op, x, amounts) }
		for suffix, letter := range map[string]string{".w": "H", ".d": "D", ".q": "Q"} {
			table.addRegular(name+"i"+suffix, shiftingAll(letter+letter+"w", op))
			table.addRegular(name+suffix, shiftingAll(letter+letter+"m", op))
			v := name + "v" + suffix
			table.add("avx2."+v+" avx2."+v+".256 avx512."+v+".512", binaryIntrinsic(letter+letter+letter, each))
		}
	}
}

func (table registerTable) addFloats() {
	for name, wins := range floatExtremes {
		pick := func(b *builder, x, y graph.Node) graph.Node { return b.pick(wins, x, y) }
		table.add("sse."+name+".ps avx."+name+".ps.256", binaryIntrinsic("SSS", pick))
		table.add("sse2."+name+".pd avx."+name+".pd.256", binaryIntrinsic("RRR", pick))
		table.add("sse."+name+".ss", binaryIntrinsic("SSS", inFirstLane(pick)))
		table.add("sse2."+name+".sd", binaryIntrinsic("RRR", inFirstLane(pick)))
	}
	table.add("sse.cmp.ps avx.cmp.ps.256", single("SSSk", (*builder).buildFloatMask))
	table.add("sse2.cmp.pd avx.cmp.pd.256", single("RRRk", (*builder).buildFloatMask))
	table.addConversions("sse2.cvt#ps2dq avx.cvt#.ps2dq.256", "DS")
	table.addConversions("sse.cvt#ss2si", "wS")
	table.addConversions("sse.cvt#ss2si64", "lS")
	table.addConversions("sse2.cvt#sd2si", "wR")
	table.addConversions("sse2.cvt#sd2si64", "lR")
}

// addConversions adds a conversion to integers that truncates, with "t" for each #, and one that rounds.
func (table registerTable) addConversions(names, pattern string) {
	for mark, rounds := range map[string]bool{"t": false, "": true} {
		table.add(strings.ReplaceAll(names, "#", mark), single(pattern, func(b *builder, c *call) graph.Node {
			x := c.args[0]
			if !c.result.IsVector() {
				x = b.lane(x, 0)
			}
			if rounds {
				x = b.roundFloat(x)
			}
			return b.truncateFloat(c.result, x)
		}))
	}
}

// shiftingAll shifts every lane by one amount, which may be past the width.
func shiftingAll(pattern string, op graph.Op) *intrinsic {
	return binaryIntrinsic(pattern, func(b *builder, x, amount graph.Node) graph.Node {
		if b.Type(amount).IsVector() {
			amount = b.lane(b.bitcast(graph.Vector(graph.I64, 2), amount), 0)
		}
		return b.shiftLanes(op, x, amount)
	})
}

// shiftLanes takes one amount, or one for each lane. Past the width, it shifts everything out.
func (b *builder) shiftLanes(op graph.Op, x, amount graph.Node) graph.Node {
	t := b.Type(x)
	most := b.number(b.Type(amount), t.Elem().Bits()-1)
	within := b.Resize(graph.Zext, graph.Vector(t.Elem(), b.Type(amount).Lanes()), b.Binary(graph.UMin, amount, most))
	shifted := b.Binary(op, x, b.spread(t, within))
	if op == graph.AShr {
		return shifted
	}
	return b.Select(b.Compare(graph.Ule, amount, most), shifted, b.Const(t, 0))
}

// packing clamps the lanes of two vectors, and joins each 16 bytes of them into narrower lanes.
func packing(pattern string, least, most int64) *intrinsic {
	return single(pattern, func(b *builder, c *call) graph.Node {
		clamp := func(x graph.Node) graph.Node {
			return b.bitcast(c.result, b.withNumber(graph.SMin, b.withNumber(graph.SMax, x, least), most))
		}
		group := xmmBytes / int(c.result.Elem().Bytes())
		return b.shuffle(c.result, clamp(c.args[0]), clamp(c.args[1]), func(lane int) int {
			return lane/group*group + 2*lane%group + lane%group/(group/2)*c.result.Lanes()
		})
	})
}

// permute takes from x the lanes that the low bits of the indices name.
func (b *builder) permute(x, indices graph.Node) graph.Node {
	return b.permuteGroups(x, indices, b.Type(x).Lanes())
}

func (b *builder) shuffleBytes(x, indices graph.Node) graph.Node {
	return b.Select(b.signs(indices), b.zeroLike(x), b.permuteGroups(x, indices, xmmBytes))
}

// permuteGroups moves lanes within groups whose size is a power of two.
func (b *builder) permuteGroups(x, indices graph.Node, group int) graph.Node {
	t := b.Type(x)
	if b.Op(indices) == graph.Const {
		source := func(lane int) int { return lane/group*group + int(ir.Lane(b.Graph, indices, lane))&(group-1) }
		return b.shuffle(t, x, x, source)
	}
	return b.eachLane(t, func(lane int) graph.Node {
		index := b.BinaryConst(graph.And, b.Convert(graph.Zext, graph.I64, b.lane(indices, lane)), int64(group-1))
		return b.pure(graph.Extract, t.Elem(), x, b.BinaryConst(graph.Add, index, int64(lane/group*group)))
	})
}

// signs has the top bit of each lane.
func (b *builder) signs(x graph.Node) graph.Node { return b.CompareConst(graph.Slt, b.asInts(x), 0) }

func (b *builder) buildBlend(c *call) graph.Node {
	return b.Select(b.signs(c.args[2]), c.args[1], c.args[0])
}

func (b *builder) buildSignMask(c *call) graph.Node {
	return b.Resize(graph.Zext, graph.I32, b.bitcast(graph.Int(int64(b.Type(c.args[0]).Lanes())), b.signs(c.args[0])))
}

func (b *builder) shareNoBit(x, y graph.Node) graph.Node {
	shared := b.bitcast(graph.Int(b.Type(x).Bits()), b.and(x, y))
	return b.Convert(graph.Zext, graph.I32, b.CompareConst(graph.Eq, shared, 0))
}

// halves gives the even and the odd lanes of x, extended to twice their width by a right shift.
func (b *builder) halves(x graph.Node, shift graph.Op) (even, odd graph.Node) {
	width := b.Type(x).Elem().Bits()
	t := graph.Vector(graph.Int(2*width), b.Type(x).Lanes()/2)
	x, amount := b.bitcast(t, x), b.number(t, width)
	return b.Binary(shift, b.Binary(graph.Shl, x, amount), amount), b.Binary(shift, x, amount)
}

// dotProduct sums the products of each pair of lanes. Shift extends those of x; those of y are signed.
func dotProduct(pattern string, shift graph.Op, sum binaryFunc) *intrinsic {
	return binaryIntrinsic(pattern, func(b *builder, x, y graph.Node) graph.Node {
		evenX, oddX := b.halves(x, shift)
		evenY, oddY := b.halves(y, graph.AShr)
		return sum(b, b.times(evenX, evenY), b.times(oddX, oddY))
	})
}

func (b *builder) sumDifferences(x, y graph.Node) graph.Node {
	sums := b.minus(b.Binary(graph.UMax, x, y), b.Binary(graph.UMin, x, y))
	for b.Type(sums).Elem() != graph.I64 {
		even, odd := b.halves(sums, graph.LShr)
		sums = b.plus(even, odd)
	}
	return sums
}

// mulRounded gives bits 15 to 30 of the product, rounded.
func (b *builder) mulRounded(x, y graph.Node) graph.Node {
	high, low := b.Binary(graph.SMulHigh, x, y), b.withNumber(graph.LShr, b.times(x, y), 14)
	return b.plus(b.plus(high, high), b.Binary(ir.Average, low, b.zeroLike(x)))
}

func inFirstLane(apply binaryFunc) binaryFunc {
	return func(b *builder, x, y graph.Node) graph.Node {
		return b.pure(graph.Insert, b.Type(x), x, apply(b, b.lane(x, 0), b.lane(y, 0)), b.Const(graph.I64, 0))
	}
}

// buildFloatMask decodes the predicate of cmpps: bit 2 negates it, and bit 3 turns round what a NaN gives.
func (b *builder) buildFloatMask(c *call) graph.Node {
	predicate := b.Aux(c.args[2])
	const equal, less = graph.FloatEqual, graph.FloatLess
	cond := [...]graph.FloatCond{equal, less, less | equal, graph.FloatUnordered}[predicate&3]
	if predicate&4 != 0 {
		cond = eval.NegatedFloat(cond)
	}
	if predicate&8 != 0 {
		cond ^= graph.FloatUnordered
	}
	return b.bitcast(c.result, b.Convert(graph.Sext, intsLike(c.result), b.compareFloats(cond, c.args[0], c.args[1])))
}

// truncateFloat gives the least integer of type t if x does not fit.
func (b *builder) truncateFloat(t graph.Type, x graph.Node) graph.Node {
	top := t.Elem().Bits() - 1
	fits := b.compareFloats(graph.FloatLess, b.Unary(graph.FAbs, x), b.powerOfTwo(b.Type(x), top))
	return b.Select(fits, b.Convert(graph.FloatToSInt, t, x), b.number(t, -1<<top))
}

// roundFloat makes x whole in the current rounding mode: a sum with a large power of two has no room for a fraction.
func (b *builder) roundFloat(x graph.Node) graph.Node {
	large := b.powerOfTwo(b.Type(x), b.formatOf(b.Type(x)).fractionBits)
	shift := b.copySign(large, x)
	rounded := b.Binary(graph.FSub, b.Binary(graph.FAdd, x, shift), shift)
	return b.Select(b.compareFloats(graph.FloatLess, b.Unary(graph.FAbs, x), large), rounded, x)
}

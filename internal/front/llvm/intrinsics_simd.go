package llvm

import (
	"math/big"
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

// simdIntrinsics are those that immintrin.h does not spell as generic operations. We do, so they run on any processor.
func simdIntrinsics() map[string]*intrinsic {
	t := registerTable{}
	t.add("sse2.packsswb.128 avx2.packsswb avx512.packsswb.512", packing("CHH", -128, 127))
	t.add("sse2.packuswb.128 avx2.packuswb avx512.packuswb.512", packing("CHH", 0, 255))
	t.add("sse2.packssdw.128 avx2.packssdw avx512.packssdw.512", packing("HDD", -32768, 32767))
	t.add("sse41.packusdw avx2.packusdw avx512.packusdw.512", packing("HDD", 0, 65535))

	t.addRegular("pmulh.w", direct("HHH", graph.SMulHigh, 2))
	t.addRegular("pmulhu.w", direct("HHH", graph.UMulHigh, 2))
	t.addRegular("pavg.b", binaryIntrinsic("CCC", (*builder).average))
	t.addRegular("pavg.w", binaryIntrinsic("HHH", (*builder).average))
	t.addRegular("psad.bw", binaryIntrinsic("QCC", (*builder).sumDifferences))
	t.add("sse2.pmadd.wd avx2.pmadd.wd avx512.pmaddw.d.512", binaryIntrinsic("DHH", (*builder).multiplyPairs))
	t.add("ssse3.pmadd.ub.sw.128 avx2.pmadd.ub.sw avx512.pmaddubs.w.512", binaryIntrinsic("HCC", (*builder).multiplyBytePairs))
	t.add("ssse3.pmul.hr.sw.128 avx2.pmul.hr.sw avx512.pmul.hr.sw.512", binaryIntrinsic("HHH", (*builder).multiplyRounded))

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

	t.addShifts()
	t.addFloats()
	t["x86.avx.vzeroupper"] = &intrinsic{}
	return t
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
	for name, wins := range map[string]graph.FloatCond{"min": graph.FloatLess, "max": graph.FloatGreater} {
		pick := pickOrSecond(wins)
		table.add("sse."+name+".ps avx."+name+".ps.256", binaryIntrinsic("SSS", pick))
		table.add("sse2."+name+".pd avx."+name+".pd.256", binaryIntrinsic("RRR", pick))
		table.add("sse."+name+".ss", binaryIntrinsic("SSS", inFirstLane(pick)))
		table.add("sse2."+name+".sd", binaryIntrinsic("RRR", inFirstLane(pick)))
	}
	table.add("sse.cmp.ps avx.cmp.ps.256", single("SSSk", (*builder).buildFloatMask))
	table.add("sse2.cmp.pd avx.cmp.pd.256", single("RRRk", (*builder).buildFloatMask))
	table.add("sse2.cvttps2dq avx.cvtt.ps2dq.256", single("DS", func(b *builder, c *call) graph.Node {
		return b.truncateFloat(c.result, c.args[0])
	}))
	table.add("sse2.cvtps2dq avx.cvt.ps2dq.256", single("DS", func(b *builder, c *call) graph.Node {
		return b.truncateFloat(c.result, b.roundFloat(c.args[0]))
	}))
	for names, pattern := range map[string]string{"sse.cvt#ss2si": "wS", "sse.cvt#ss2si64": "lS", "sse2.cvt#sd2si": "wR", "sse2.cvt#sd2si64": "lR"} {
		table.add(strings.Replace(names, "#", "t", 1), single(pattern, func(b *builder, c *call) graph.Node {
			return b.truncateFloat(c.result, b.lane(c.args[0], 0))
		}))
		table.add(strings.Replace(names, "#", "", 1), single(pattern, func(b *builder, c *call) graph.Node {
			return b.truncateFloat(c.result, b.roundFloat(b.lane(c.args[0], 0)))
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
			x = b.Binary(graph.SMax, x, b.number(b.Type(x), least))
			return b.bitcast(c.result, b.Binary(graph.SMin, x, b.number(b.Type(x), most)))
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
	return b.Select(b.signs(indices), b.Const(b.Type(x), 0), b.permuteGroups(x, indices, xmmBytes))
}

// permuteGroups moves lanes within groups whose size is a power of two.
func (b *builder) permuteGroups(x, indices graph.Node, group int) graph.Node {
	t := b.Type(x)
	if b.Op(indices) == graph.Const {
		bits, width := b.Big(indices), uint(t.Elem().Bits())
		return b.shuffle(t, x, x, func(lane int) int {
			return lane/group*group + int(ir.UnsignedBig(new(big.Int).Rsh(bits, uint(lane)*width), 8).Int64())%group
		})
	}
	return b.eachLane(t, func(lane int) graph.Node {
		index := b.BinaryConst(graph.And, b.Convert(graph.Zext, graph.I64, b.lane(indices, lane)), int64(group-1))
		return b.Make(graph.Extract, t.Elem(), 0, graph.None, x, b.BinaryConst(graph.Add, index, int64(lane/group*group)))
	})
}

// signs has the top bit of each lane.
func (b *builder) signs(x graph.Node) graph.Node {
	t := b.Type(x)
	return b.CompareConst(graph.Slt, b.bitcast(graph.Vector(graph.Int(t.Elem().Bits()), t.Lanes()), x), 0)
}

func (b *builder) buildBlend(c *call) graph.Node {
	return b.Select(b.signs(c.args[2]), c.args[1], c.args[0])
}

func (b *builder) buildSignMask(c *call) graph.Node {
	return b.Resize(graph.Zext, graph.I32, b.bitcast(graph.Int(int64(b.Type(c.args[0]).Lanes())), b.signs(c.args[0])))
}

func (b *builder) shareNoBit(x, y graph.Node) graph.Node {
	shared := b.bitcast(graph.Int(b.Type(x).Bits()), b.Binary(graph.And, x, y))
	return b.Convert(graph.Zext, graph.I32, b.CompareConst(graph.Eq, shared, 0))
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

// multiplyBytePairs takes x as unsigned and y as signed, and saturates.
func (b *builder) multiplyBytePairs(x, y graph.Node) graph.Node {
	evenX, oddX := b.halves(x, graph.LShr)
	evenY, oddY := b.halves(y, graph.AShr)
	return b.saturate(graph.Add, overflows(graph.SignedAdd), b.Binary(graph.Mul, evenX, evenY), b.Binary(graph.Mul, oddX, oddY))
}

// multiplyRounded gives bits 15 to 30 of the product, rounded.
func (b *builder) multiplyRounded(x, y graph.Node) graph.Node {
	high, low := b.Binary(graph.SMulHigh, x, y), b.Binary(graph.LShr, b.Binary(graph.Mul, x, y), b.number(b.Type(x), 14))
	return b.Binary(graph.Add, b.Binary(graph.Add, high, high), b.average(low, b.Const(b.Type(x), 0)))
}

// pickOrSecond gives the lesser or greater of two floats, and the second if neither is.
func pickOrSecond(wins graph.FloatCond) binaryFunc {
	return func(b *builder, x, y graph.Node) graph.Node { return b.Select(b.compareFloats(wins, x, y), x, y) }
}

func inFirstLane(apply binaryFunc) binaryFunc {
	return func(b *builder, x, y graph.Node) graph.Node {
		return b.Make(graph.Insert, b.Type(x), 0, graph.None, x, apply(b, b.lane(x, 0), b.lane(y, 0)), b.Const(graph.I64, 0))
	}
}

// buildFloatMask decodes the predicate of cmpps: bit 2 negates it, and bit 3 turns round what a NaN gives.
func (b *builder) buildFloatMask(c *call) graph.Node {
	predicate := b.Aux(c.args[2])
	cond := [...]graph.FloatCond{graph.FloatEqual, graph.FloatLess, graph.FloatLess | graph.FloatEqual, graph.FloatUnordered}[predicate&3]
	if predicate&4 != 0 {
		cond = eval.NegatedFloat(cond)
	}
	if predicate&8 != 0 {
		cond ^= graph.FloatUnordered
	}
	masks := graph.Vector(graph.Int(c.result.Elem().Bits()), c.result.Lanes())
	return b.bitcast(c.result, b.Convert(graph.Sext, masks, b.compareFloats(cond, c.args[0], c.args[1])))
}

// truncateFloat gives the least integer of type t if x does not fit.
func (b *builder) truncateFloat(t graph.Type, x graph.Node) graph.Node {
	top := t.Elem().Bits() - 1
	fits := b.compareFloats(graph.FloatLess, b.Unary(graph.FAbs, x), b.powerOfTwo(b.Type(x), top))
	return b.Select(fits, b.Convert(graph.FloatToSInt, t, x), b.number(t, -1<<top))
}

// roundFloat makes x whole in the current rounding mode: a sum with a large power of two has no room for a fraction.
func (b *builder) roundFloat(x graph.Node) graph.Node {
	large := b.powerOfTwo(b.Type(x), formatOf(b.Type(x)).fractionBits)
	shift := b.copySign(large, x)
	rounded := b.Binary(graph.FSub, b.Binary(graph.FAdd, x, shift), shift)
	return b.Select(b.compareFloats(graph.FloatLess, b.Unary(graph.FAbs, x), large), rounded, x)
}

package llvm

import (
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
)

// accessIntrinsics are x86's loads and stores, as the masked accesses of any processor.
func accessIntrinsics() map[string]*intrinsic {
	t := registerTable{}
	for suffix, letters := range map[string]string{"d": "DD", "q": "QQ", "ps": "SD", "pd": "RQ"} {
		value, mask, extension := letters[:1], letters[1:], "avx2"
		if value != mask {
			extension = "avx"
		}
		names := func(stem string) string { return extension + stem + suffix + " " + extension + stem + suffix + ".256" }
		t.add(names(".maskload."), single(value+"p"+mask, func(b *builder, c *call) graph.Node {
			return ir.AccessMasked(&b.Cursor, ir.MaskedLoad, 0, 0, c.args[0], b.Const(c.result, 0), b.signs(c.args[1]))
		}))
		t.add(names(".maskstore."), single("vp"+mask+value, func(b *builder, c *call) graph.Node {
			return ir.AccessMasked(&b.Cursor, ir.MaskedStore, 0, 0, c.args[0], c.args[2], b.signs(c.args[1]))
		}))
	}
	t.add("sse3.ldu.dq avx.ldu.dq.256", single("Cp", func(b *builder, c *call) graph.Node {
		return b.Load(c.result, c.args[0], 0)
	}))

	// After their stem, the names tell only the types.
	gather := single("VVpUUk", func(b *builder, c *call) graph.Node {
		return b.indexedAccess(c, ir.Gather, c.args[1], c.args[0], c.args[3], c.args[2])
	})
	scatter := single("vpUUVk", func(b *builder, c *call) graph.Node {
		return b.indexedAccess(c, ir.Scatter, c.args[0], c.args[3], c.args[1], c.args[2])
	})
	for types := range strings.FieldsSeq("d.d d.q d.ps d.pd q.d q.q q.ps q.pd") {
		t["x86.avx2.gather."+types], t["x86.avx2.gather."+types+".256"] = gather, gather
	}
	for types := range strings.FieldsSeq("dpd dpi dpq dps qpd qpi qpq qps") {
		t["x86.avx512.mask.gather."+types+".512"], t["x86.avx512.mask.scatter."+types+".512"] = gather, scatter
	}
	for types := range strings.FieldsSeq("2.df 2.di 4.df 4.di 4.sf 4.si 8.sf 8.si") {
		for _, index := range []string{"div", "siv"} {
			t["x86.avx512.mask.gather3"+index+types], t["x86.avx512.mask.scatter"+index+types] = gather, scatter
		}
	}
	return t
}

// indexedAccess builds a Gather or Scatter of as many lanes as both its vector and its indices have.
// The scale is the call's last argument. The other lanes of the result are zero.
func (b *builder) indexedAccess(c *call, op graph.Op, base, x, mask, indices graph.Node) graph.Node {
	t, index, scale := b.Type(x), b.Type(indices), b.Aux(c.args[len(c.args)-1])
	count := min(t.Lanes(), index.Lanes())
	suitsIndex := index.Elem() == graph.I32 || index.Elem() == graph.I64
	suitsScale := scale == 1 || scale == 2 || scale == 4 || scale == 8
	if !suitsIndex || !suitsScale || b.Type(mask).Lanes() < count || t.Elem().Bits()%8 != 0 {
		b.p.failAt(c.pos, "the indices, the mask or the scale do not suit a %s", strings.ToLower(op.String()))
	}
	first := func(x graph.Node) graph.Node {
		if b.Type(x).Lanes() == count {
			return x
		}
		return b.shuffle(graph.Vector(b.Type(x).Elem(), count), x, x, func(lane int) int { return lane })
	}
	if mask = first(mask); b.Type(mask).Elem() != graph.I1 {
		mask = b.signs(mask)
	}
	gathered := ir.AccessMasked(&b.Cursor, op, 0, scale, base, first(x), mask, first(indices))
	if op == ir.Scatter || count == t.Lanes() {
		return gathered
	}
	return b.shuffle(t, gathered, b.zeroLike(gathered), func(lane int) int { return min(lane, count) })
}

package llvm

import "pablo/graph"

// fixedPointIntrinsics are what -ffixed-point makes. The last argument is how many bits are a fraction.
func fixedPointIntrinsics() map[string]*intrinsic {
	table := map[string]*intrinsic{}
	ops := map[string]graph.Op{"smul": graph.Mul, "umul": graph.Mul, "sdiv": graph.SDiv, "udiv": graph.UDiv}
	for name, op := range ops {
		for _, suffix := range [...]string{".fix", ".fix.sat"} {
			table[name+suffix] = single("iiik", func(b *builder, c *call) graph.Node {
				return b.buildFixedPoint(c, op, name[0] == 's', suffix != ".fix")
			})
		}
	}
	return table
}

// buildFixedPoint works at twice the width, and rounds down, as LLVM does.
func (b *builder) buildFixedPoint(c *call, op graph.Op, signed, saturates bool) graph.Node {
	bits, scale := c.result.Elem().Bits(), b.Aux(c.args[2])
	if scale < 0 || scale > bits || 2*c.result.Bits() > maxValueBits || signed && op != graph.Mul && scale == bits {
		b.p.failAt(c.pos, "the scale of a fixed-point number must be within its width")
	}
	wide, extend, shift := withLanes(graph.Int(2*bits), c.result), graph.Zext, graph.LShr
	if signed {
		extend, shift = graph.Sext, graph.AShr
	}
	x, y := b.Convert(extend, wide, c.args[0]), b.Convert(extend, wide, c.args[1])
	var result graph.Node
	if op == graph.Mul {
		result = b.withNumber(shift, b.times(x, y), scale)
	} else {
		x = b.withNumber(graph.Shl, x, scale)
		result = b.Make(op, wide, 0, b.Control, x, y)
	}
	if op == graph.SDiv {
		isNegative := b.Compare(graph.Slt, b.xor(x, y), b.zeroLike(x))
		wasRoundedUp := b.and(isNegative, b.Compare(graph.Ne, b.times(result, y), x))
		result = b.minus(result, b.Convert(graph.Zext, wide, wasRoundedUp))
	}
	switch {
	case saturates && signed:
		most := b.lowBits(wide, bits-1)
		result = b.Binary(graph.SMax, b.Binary(graph.SMin, result, most), b.Not(most))
	case saturates:
		result = b.Binary(graph.UMin, result, b.lowBits(wide, bits))
	}
	return b.Convert(graph.Trunc, c.result, result)
}

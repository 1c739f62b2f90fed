package llvm

import (
	"pablo/graph"
	"pablo/internal/target/x86"
)

// Where the two bits of the rounding mode are, in the x87's control word and in MXCSR.
const (
	x87RoundingShift = 10
	sseRoundingShift = 13
)

// translateMode looks one of four modes up in a table of two bits for each.
func (b *builder) translateMode(table int64, mode graph.Node) graph.Node {
	at := b.BinaryConst(graph.Shl, b.BinaryConst(graph.And, mode, 3), 1)
	return b.BinaryConst(graph.And, b.Binary(graph.LShr, b.Const(graph.I32, table), at), 3)
}

// readControl stores a control register in a new slot, and gives the slot and its first 16 bits.
func (b *builder) readControl(c *call, store string) (slot, bits graph.Node) {
	slot = b.newLocal(c.instruction, 4, 4)
	b.callRow(x86.LookupIntrinsic(store).Call(), slot)
	return slot, b.Convert(graph.Zext, graph.I32, b.Load(graph.I16, slot, 0))
}

// buildGetRounding asks the x87, as LLVM and the C library do.
func (b *builder) buildGetRounding(c *call) graph.Node {
	const asInC = 0b00_10_11_01 // from the right: to nearest, down, up, toward zero
	_, control := b.readControl(c, "fnstcw")
	return b.translateMode(asInC, b.BinaryConst(graph.LShr, control, x87RoundingShift))
}

func (b *builder) buildSetRounding(c *call) graph.Node {
	const asInHardware = 0b01_10_00_11 // from the right: toward zero, to nearest, up, down
	mode := b.translateMode(asInHardware, c.args[0])
	change := func(store, load string, shift int64) {
		slot, control := b.readControl(c, store)
		control = b.or(b.BinaryConst(graph.And, control, ^(3<<shift)), b.BinaryConst(graph.Shl, mode, shift))
		b.Store(slot, b.Convert(graph.Trunc, graph.I16, control), 0)
		b.callRow(x86.LookupIntrinsic(load).Call(), slot)
	}
	if change("fnstcw", "fldcw", x87RoundingShift); b.machine().HasFloats() {
		change("sse.stmxcsr", "sse.ldmxcsr", sseRoundingShift)
	}
	return graph.None
}

// F16C converts four or eight halves at once.

func (b *builder) hasHalfInstructions() bool {
	return x86.LookupIntrinsic("vcvtph2ps.128").RunsOn(b.machine()) && !b.p.unit.Interpreted
}

func (b *builder) halvesToFloats(x graph.Node) graph.Node {
	return b.convertInRegisters(graph.F32, x, "vcvtph2ps", x86.IntrinsicCall(0))
}

func (b *builder) floatsToHalves(x graph.Node) graph.Node {
	const inCurrentMode = 4
	return b.convertInRegisters(graph.I16, x, "vcvtps2ph", x86.IntrinsicCall(0).WithImmediate(inCurrentMode))
}

// convertInRegisters pads x with zeros, which raise no exception, and converts it a register at a time.
func (b *builder) convertInRegisters(
	elem graph.Type, x graph.Node, name string, constants x86.IntrinsicCall,
) graph.Node {
	lanes, step, row := b.Type(x).Lanes(), 4, x86.LookupIntrinsic(name+".128")
	if lanes > step && b.machine().VectorBits() >= 256 {
		step, row = 8, x86.LookupIntrinsic(name+".256")
	}
	convert := func(x graph.Node) graph.Node { return b.callRow(row.Call()|constants, x)[0] }
	register := row.Params[0].Type
	if lanes == 0 {
		return b.lane(convert(b.pure(graph.Insert, register, b.Const(register, 0), x, b.Const(graph.I64, 0))), 0)
	}
	t := graph.Vector(elem, lanes)
	var result graph.Node
	for first := 0; first < lanes; first += step {
		part := convert(b.shuffle(register, x, b.zeroLike(x), func(lane int) int { return min(first+lane, lanes) }))
		if part = b.shuffle(t, part, part, func(lane int) int { return lane % step }); first > 0 {
			part = b.shuffle(t, result, part, func(lane int) int { return lane + lanes*min(lane/first, 1) })
		}
		result = part
	}
	return result
}

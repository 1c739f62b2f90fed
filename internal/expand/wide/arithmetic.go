package wide

import (
	"encoding/binary"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
)

// maxCarriedVectors is the longest delay that is a chain of carries, not a ring in memory.
const maxCarriedVectors = 2

// shift is the current vector of a stream that is shifted left by a constant.
func (p *sweep) shift(step int32, amount int64) graph.Node {
	x := past{step, amount / (8 * p.vectorBytes)}
	amount %= 8 * p.vectorBytes
	if amount%64 == 0 || amount%8 == 0 && p.CPU.Has(cpu.SSE4) && p.vectorBytes < 64 {
		return p.bytesUp(x, amount/8)
	}
	high, low, bits := p.bytesUp(x, amount/64*8), p.bytesUp(x, amount/64*8+8), amount%64
	if p.CPU.Has(cpu.VBMI) {
		by := ir.VectorConst(p.Graph, p.vector, slices.Repeat([]int64{bits}, p.vector.Lanes()))
		return p.Make(graph.FunnelL, p.vector, 0, graph.None, high, low, by)
	}
	return p.Binary(graph.Or, p.lanesLeft(high, bits), p.lanesRight(low, 64-bits))
}

func (l *loop) lanesLeft(x graph.Node, bits int64) graph.Node {
	if bits == 1 {
		return l.Binary(graph.Add, x, x) // more ports add than shift
	}
	return l.Binary(ir.ShiftLanesLeft, x, l.word(bits))
}

func (l *loop) lanesRight(x graph.Node, bits int64) graph.Node {
	return l.Binary(ir.ShiftLanesRight, x, l.word(bits))
}

// A past is what a step was some vectors ago.
type past struct {
	step    int32
	vectors int64
}

// bytesUp shifts a stream left by at most one vector.
func (p *sweep) bytesUp(x past, bytes int64) graph.Node {
	high := p.recall(x)
	if bytes == 0 {
		return high
	}
	low := p.recall(past{x.step, x.vectors + 1})
	if bytes == p.vectorBytes {
		return low
	}
	return p.Make(ir.AlignBytes, p.vector, p.vectorBytes-bytes, graph.None, high, low)
}

func (p *sweep) recall(x past) graph.Node {
	if x.vectors == 0 {
		return p.result(x.step)
	}
	switch nearer := (past{x.step, x.vectors - 1}); {
	case p.recalled[x] != graph.None:
	case x.vectors <= maxCarriedVectors, p.unrolled, p.isGuarded, p.recalled[nearer] != graph.None:
		c := p.newCarry(p.vector)
		p.leave(c, p.recall(nearer))
		p.recalled[x] = c.value
	default:
		p.recalled[x] = p.throughRing(p.result(x.step), x.vectors)
	}
	return p.recalled[x]
}

// accumulate combines each vector of a stream with the finished one before it.
func (l *loop) accumulate(op graph.Op, x graph.Node) graph.Node {
	c := l.newCarry(l.vector)
	x = l.Binary(op, x, c.value)
	l.leave(c, x)
	return x
}

// throughRing is what x was some trips before.
func (p *sweep) throughRing(x graph.Node, trips int64) graph.Node {
	size := trips * p.vectorBytes
	ring, offset := p.reserveState(size), p.newCarry(graph.I64)
	if p.Piece == 0 {
		p.clear(ring, size)
	}
	next := p.BinaryConst(graph.Add, offset.value, p.vectorBytes)
	p.leave(offset, p.Select(p.CompareConst(graph.Eq, next, size), p.word(0), next))
	address := p.Binary(graph.AddPtr, ring, offset.value)
	oldest := p.Load(p.vector, address, p.aligned())
	p.Store(address, x, p.aligned())
	return oldest
}

// loadShifted is the current vector of a buffer that is shifted left by any amount.
// While that is still all zeros, it reads the guard before the buffer.
func (l *loop) loadShifted(buffer, amount graph.Node) graph.Node {
	lag := l.BinaryConst(graph.Shl, l.BinaryConst(graph.LShr, amount, 6), 3)
	offset := l.BinaryConst(graph.SMax, l.Binary(graph.Sub, l.offset, lag), -l.vectorBytes)
	address, bits := l.Binary(graph.AddPtr, buffer, offset), l.BinaryConst(graph.And, amount, 63)
	high, low := l.Load(l.vector, address, wordAccess), l.Load(l.vector, l.Offset(address, -8), wordAccess)
	return l.Binary(graph.Or,
		l.Binary(ir.ShiftLanesLeft, high, bits),
		l.Binary(ir.ShiftLanesRight, low, l.Binary(graph.Sub, l.word(64), bits)))
}

// add is the current vector of a long sum. The lanes are added on their own. Then one scalar
// addition, over a bit for each lane, ripples the carries through the lanes that are all ones.
func (l *loop) add(a, b graph.Node, isSubset bool) graph.Node {
	if l.isSingle() && l.CPU.Has(cpu.AVX512) {
		return l.Binary(ir.AddWhole, a, b)
	}
	sum, ones := l.Binary(graph.Add, a, b), l.Const(l.vector, -1)
	var overflowed graph.Node
	if l.CPU.Has(cpu.AVX512) {
		overflowed = l.Make(ir.CompareMask, graph.I32, int64(graph.Ult), graph.None, sum, a)
	} else {
		overflowed = l.overflowedLanes(a, b, sum, isSubset)
	}
	full, c := l.fullLanes(sum), l.newCarry(graph.I32)
	rippled := l.Binary(graph.Add, l.Binary(graph.Add, l.BinaryConst(graph.Shl, overflowed, 1), full), c.value)
	l.leave(c, l.BinaryConst(graph.LShr, rippled, int64(l.vector.Lanes())))
	carried := l.Binary(graph.Xor, rippled, full)
	if l.CPU.Has(cpu.AVX512) {
		return l.Make(ir.MaskedSub, l.vector, 0, graph.None, carried, sum, ones)
	}
	return l.Binary(graph.Add, sum, l.spread(carried, 1))
}

func (l *loop) overflowedLanes(a, b, sum graph.Node, isSubset bool) graph.Node {
	both, either := a, b
	if !isSubset {
		both, either = l.Binary(graph.And, a, b), l.Binary(graph.Or, a, b)
	}
	return l.Convert(ir.SignMask, graph.I32, l.Binary(graph.Or, both, l.Binary(ir.AndNot, either, sum)))
}

func (l *loop) fullLanes(x graph.Node) graph.Node  { return l.lanesThatAre(x, -1) }
func (l *loop) emptyLanes(x graph.Node) graph.Node { return l.lanesThatAre(x, 0) }

// lanesThatAre has a bit for each lane that is 0, or for each that is -1.
func (l *loop) lanesThatAre(x graph.Node, value int64) graph.Node {
	switch {
	case l.CPU.Has(cpu.AVX512):
		return l.Make(ir.CompareMask, graph.I32, int64(graph.Eq), graph.None, x, l.Const(l.vector, value))
	case l.CPU.Has(cpu.SSE4):
		return l.Convert(ir.SignMask, graph.I32, l.Binary(ir.LanesEqual, x, l.Const(l.vector, value)))
	case value == 0:
		x = l.Not(x)
	}
	// Adding one clears the top bit of only a lane that is all ones.
	return l.Convert(ir.SignMask, graph.I32, l.Binary(ir.AndNot, x, l.Binary(graph.Sub, x, l.Const(l.vector, -1))))
}

// parity gives each bit the Xor of all up to it. The lanes do so on their own, and then a scalar
// with a bit for each says which lanes to invert.
func (l *loop) parity(x graph.Node) graph.Node {
	if l.Is(x, -1) {
		return ir.VectorConst(l.Graph, l.vector, slices.Repeat([]int64{0x5555555555555555}, l.vector.Lanes()))
	}
	for step := int64(1); step < 64; step *= 2 {
		x = l.Binary(graph.Xor, x, l.lanesLeft(x, step))
	}
	lanes, c := int64(l.vector.Lanes()), l.newCarry(graph.I32)
	odd := l.Convert(ir.SignMask, graph.I32, x)
	if l.CPU.Has(cpu.AVX512) {
		odd = l.Make(ir.CompareMask, graph.I32, int64(graph.Slt), graph.None, x, l.zero())
	}
	odd = doubled(l.Graph, graph.Xor, odd, 1, lanes)
	isOdd := l.BinaryConst(graph.AShr, l.BinaryConst(graph.Shl, odd, 32-lanes), 31)
	l.leave(c, l.Binary(graph.Xor, c.value, isOdd))
	inverted := l.Binary(graph.Xor, l.BinaryConst(graph.Shl, odd, 1), c.value)
	if l.CPU.Has(cpu.AVX512) {
		one := ir.VectorConst(l.Graph, l.vector, slices.Repeat([]int64{1}, int(lanes)))
		return l.Binary(graph.Xor, x, l.Make(ir.MaskedSub, l.vector, 0, graph.None, inverted, l.zero(), one))
	}
	return l.Binary(graph.Xor, x, l.spread(l.BinaryConst(graph.And, inverted, 1<<lanes-1), ^uint64(0)))
}

// spread has a value in lane k if bit k of the mask is set, and else zero. The mask may have one bit more.
func (l *loop) spread(mask graph.Node, value uint64) graph.Node {
	var bytes []byte
	for i := range uint64(2) << l.vector.Lanes() {
		for lane := range l.vector.Lanes() {
			bytes = binary.LittleEndian.AppendUint64(bytes, i>>lane&1*value)
		}
	}
	offset := l.Convert(graph.Zext, graph.I64, l.BinaryConst(graph.Mul, mask, l.vectorBytes))
	return loadFixed(&l.Cursor, l.vector, l.Binary(graph.AddPtr, l.table(bytes), offset), l.aligned())
}

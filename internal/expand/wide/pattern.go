package wide

import (
	"math/big"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/obj"
)

// pattern is the current vector of a stream that needs no buffer.
func (l *loop) pattern(n graph.Node) graph.Node {
	switch l.old.Op(n) {
	case graph.Const:
		return l.constant(l.old.Big(n))
	case graph.Sext:
		return l.counter(l.scalar(l.old.Left(n)))
	}
	return l.bit(l.scalar(l.old.Right(n)))
}

func (l *loop) constant(v *big.Int) graph.Node {
	vectorBits := 8 * l.vectorBytes
	if l.unrolled {
		return l.BigConst(l.vector, new(big.Int).Rsh(v, uint(8*l.position)))
	}
	if int64(v.BitLen()) < vectorBits {
		return l.firstThen(l.BigConst(l.vector, v), l.Const(l.vector, int64(min(v.Sign(), 0))))
	}
	// A table holds the vectors that matter, and then one of sign bits.
	var skipped int64
	if v.Sign() > 0 {
		skipped = int64(v.TrailingZeroBits()) / vectorBits * vectorBits
	}
	bits := obj.AlignUp(int64(v.BitLen()), vectorBits) - skipped
	kept := ir.UnsignedBig(new(big.Int).Rsh(v, uint(skipped)), bits+vectorBits)
	bytes := kept.FillBytes(make([]byte, bits/8+l.vectorBytes))
	slices.Reverse(bytes)
	return loadFixed(&l.Cursor, l.vector, l.window(l.table(bytes), l.word(skipped/8), bits/8), l.aligned())
}

func (l *loop) counter(value graph.Node) graph.Node {
	sign := l.BinaryConst(graph.AShr, value, 63)
	rest := l.Convert(graph.Splat, l.vector, sign)
	difference := l.Convert(graph.Splat, l.vector, l.Binary(graph.Xor, value, sign))
	inFirstLane := l.Binary(graph.And, difference, ir.VectorConst(l.Graph, l.vector, []int64{-1}))
	return l.firstThen(l.Binary(graph.Xor, rest, inFirstLane), rest)
}

// firstThen is a stream of one vector and then another, over and over.
func (l *loop) firstThen(first, rest graph.Node) graph.Node {
	change := l.newCarry(l.vector)
	l.leave(change, l.Binary(graph.Xor, first, rest))
	return l.Binary(graph.Xor, first, change.value)
}

// bit is a stream with one bit set.
func (l *loop) bit(position graph.Node) graph.Node {
	pair := l.reserve(2 * l.vectorBytes)
	l.before.Store(pair, l.zero(), l.aligned())
	l.before.Store(l.Offset(pair, l.vectorBytes), l.zero(), l.aligned())
	byteOffset := l.BinaryConst(graph.LShr, position, 3)
	address := l.Binary(graph.AddPtr, pair, l.BinaryConst(graph.And, byteOffset, l.vectorBytes-8))
	l.before.Store(address, l.Binary(graph.Shl, l.word(1), l.BinaryConst(graph.And, position, 63)), wordAccess)
	start := l.BinaryConst(graph.And, byteOffset, -l.vectorBytes)
	return l.Load(l.vector, l.window(pair, start, l.vectorBytes), l.aligned())
}

// window is the address of a stream's current vector, given its bytes from start on.
// The vector after those stands for all the others.
func (l *loop) window(bytes, start graph.Node, length int64) graph.Node {
	offset := l.offset
	if l.Piece != 0 {
		total := l.newCarry(graph.I64)
		l.leave(total, l.BinaryConst(graph.Add, total.value, l.vectorBytes))
		offset = total.value
	}
	return l.Binary(graph.AddPtr, bytes, l.BinaryConst(graph.UMin, l.Binary(graph.Sub, offset, start), length))
}

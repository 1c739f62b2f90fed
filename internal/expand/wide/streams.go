package wide

import (
	"math/big"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// at is the address of the current vector of the stream that starts at base.
func (l *loop) at(base graph.Node) graph.Node { return l.indexed(base, l.offset) }

// indexed is base plus offset, with base's constant part left for the instruction to add.
func (l *loop) indexed(base, offset graph.Node) graph.Node {
	base, displacement := ir.SplitOffset(l.Graph, base)
	if displacement != int64(int32(displacement)) {
		base, displacement = l.Offset(base, displacement), 0
	}
	return l.Offset(l.Binary(graph.AddPtr, base, offset), displacement)
}

// stagedAt is like at, but for the last vector it gives the address of a stand-in.
func (l *loop) stagedAt(base, standIn graph.Node) graph.Node {
	if l.unrolled {
		return standIn
	}
	pointer := l.outer.phi(base)
	l.staged, l.outerPhis = true, append(l.outerPhis, outerPhi{pointer, pointer, l.Offset(standIn, -l.wholeBytes())})
	return l.Binary(graph.AddPtr, pointer, l.offset)
}

// isBeforeLast reports whether the current vector is known to lie wholly within the width.
func (l *loop) isBeforeLast() bool { return l.unrolled && l.position+l.vectorBytes < l.paddedBytes }

func (l *loop) loadInput(index int64) graph.Node {
	base := l.inputAddress(index)
	left := int64(len(module.Of(l.Graph).Kernel.Inputs)) - index
	if left*l.valueBytes >= l.paddedBytes || l.isBeforeLast() {
		return loadFixed(&l.Cursor, l.vector, l.at(base), wordAccess)
	}
	standIn := l.reserve(l.vectorBytes)
	for at := l.wholeBytes(); at < l.valueBytes; at += 8 {
		word := loadFixed(l.before, graph.I64, l.Offset(base, at), wordAccess)
		l.before.Store(l.Offset(standIn, at-l.wholeBytes()), word, wordAccess)
	}
	return l.Load(l.vector, l.stagedAt(base, standIn), wordAccess)
}

func (l *loop) storeOutput(index int64, x graph.Node) {
	base := l.outputAddress(index)
	if l.isBeforeLast() {
		l.store(l.at(base), x, wordAccess)
		return
	}
	first := l.wholeBytes() // the words from here on are written after the loop, from tail
	var tail graph.Node
	if first < l.valueBytes {
		tail = l.reserve(l.vectorBytes)
		l.store(l.stagedAt(base, tail), x, wordAccess)
	} else {
		l.store(l.at(base), x, wordAccess)
		first -= 8 * min(l.width%64, 1)
		tail = l.Offset(base, first)
	}
	l.epilogue = append(l.epilogue, func() {
		for at := first; at < l.valueBytes; at += 8 {
			word := l.Load(graph.I64, l.Offset(tail, at-first), wordAccess)
			if bits := l.width - 8*at; bits < 64 {
				word = l.BinaryConst(graph.And, word, 1<<bits-1)
			}
			l.Store(l.Offset(base, at), word, wordAccess)
		}
	})
}

// anySet is an I1 that says, after the loop, whether a stream had a bit set within the width.
func (l *loop) anySet(x graph.Node) graph.Node {
	last := x
	if bits := uint(l.width % (8 * l.vectorBytes)); bits != 0 {
		above := new(big.Int).Lsh(big.NewInt(-1), bits)
		last = l.Binary(graph.And, x, l.BigConst(l.vector, above.Not(above)))
	}
	earlier := l.newCarry(l.vector)
	l.keep(earlier, l.Binary(graph.Or, earlier.value, x))
	return l.Convert(ir.AnySet, graph.I1, l.Binary(graph.Or, earlier.value, last))
}

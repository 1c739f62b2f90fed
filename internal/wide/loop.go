package wide

import (
	"math/big"

	"pablo/internal/graph"
	"pablo/internal/obj"
)

// A loop sweeps the streams from their lowest vector to their highest. Bits only ever move up,
// so what lies above the width may be anything, until it is tested or handed to the caller.
//
// A last vector that is only partly in the caller's memory goes through scratch. For that one
// trip the loop swaps pointers, so its body exists once and checks nothing.
type loop struct {
	*emitter
	before *graph.Cursor // the end of the code that precedes the loop
	region graph.Node    // None if one vector is all there is
	memory graph.Node    // its phi
	offset graph.Node    // of the current vector, in bytes
	used   int64         // the end of its scratch memory

	descends  bool // it goes the other way, and so carries nothing
	registers int  // how many more carries may stay in vector registers
	phis      []loopPhi
	staged    bool         // some pointer changes for the last trip
	carried   []graph.Node // what the carries hold after a trip
	skip      *skip        // may be nil
	epilogue  []func()     // what follows the loop
}

type loopPhi struct {
	phi        graph.Node
	next, last graph.Node // on the next trip, and if that is a staged one
}

func (e *emitter) startLoop(descends bool) *loop {
	l := &loop{emitter: e, before: &e.Cursor, offset: e.word(0), used: e.buffersEnd, descends: descends}
	if e.paddedBytes == e.vectorBytes && e.Piece == 0 {
		return l
	}
	before := e.Cursor
	l.before = &before
	l.region = e.Add(graph.Region, graph.Control, 0, graph.None, graph.None)
	l.memory = e.AddPhi(l.region, graph.Memory)
	e.Control, e.Memory = l.region, l.memory
	if descends {
		l.offset = e.word(e.paddedBytes - e.vectorBytes)
	}
	l.offset = l.phi(l.offset)
	return l
}

func (l *loop) isSingle() bool { return l.region == graph.None }

// wholeBytes is how much of an input or output lies in whole vectors.
func (l *loop) wholeBytes() int64 { return l.valueBytes &^ (l.vectorBytes - 1) }

func (l *loop) phi(first graph.Node) graph.Node {
	phi := l.Add(graph.Phi, l.Type(first), 0, l.region, first)
	return phi
}

func (l *loop) setNext(phi, next graph.Node) { l.phis = append(l.phis, loopPhi{phi, next, next}) }

// reserve is the address of scratch memory that lasts as long as the loop.
func (l *loop) reserve(bytes int64) graph.Node {
	start := obj.AlignUp(l.used, min(bytes&-bytes, l.vectorBytes))
	l.used = start + bytes
	l.scratchSize = max(l.scratchSize, obj.AlignUp(l.used, maxVectorBytes))
	return l.Offset(l.scratch, start)
}

// finish closes the loop, and leaves the cursor after it.
func (l *loop) finish() {
	if !l.isSingle() {
		l.close()
	}
	for _, emit := range l.epilogue {
		emit()
	}
}

func (l *loop) close() {
	l.SetInput(l.region, 1, l.before.Control)
	l.SetInput(l.memory, 1, l.before.Memory)
	if l.descends {
		next := l.BinaryConst(graph.Add, l.offset, -l.vectorBytes)
		l.repeatIf(l.CompareConst(graph.Sge, next, 0), l.paddedBytes/l.vectorBytes, next, false)
		return
	}
	next, end := l.BinaryConst(graph.Add, l.offset, l.vectorBytes), l.paddedBytes
	if l.staged {
		end = l.wholeBytes()
	}
	if l.skip == nil {
		l.repeatIf(l.CompareConst(graph.Ult, next, end), end/l.vectorBytes, next, false)
	} else {
		stride, limit := l.phi(l.word(chunkBytes)), l.phi(l.word(chunkBytes))
		own := len(l.phis)
		l.setNext(stride, stride)
		l.setNext(limit, limit)
		l.repeatIf(l.Compare(graph.Ult, next, limit), 1024, next, false)
		more, done := l.Graph.Branch(l.Control, l.CompareConst(graph.Ult, next, end), graph.Certain-graph.Certain/8)
		memory := l.Memory
		l.Control = more
		resume := l.scan(next, end)
		// While there is nothing to skip, it looks less and less often.
		longer := l.BinaryConst(graph.UMin, l.BinaryConst(graph.Shl, stride, 1), maxStrideBytes)
		stride = l.Select(l.Compare(graph.Eq, resume, next), longer, l.word(chunkBytes))
		l.phis[own].next, l.phis[own+1].next = stride, l.BinaryConst(graph.UMin, l.Binary(graph.Add, resume, stride), end)
		l.repeat(l.Control, resume, false)
		l.Control, l.Memory = done, memory
	}
	if l.staged {
		l.repeatIf(l.CompareConst(graph.Eq, next, end), 2, next, true)
	}
}

// repeatIf goes round again if cond holds, which it does all but one time in so many.
func (l *loop) repeatIf(cond graph.Node, times int64, offset graph.Node, staged bool) {
	again, done := l.Graph.Branch(l.Control, cond, graph.Certain-graph.Certain/graph.Probability(min(max(times, 2), 1024)))
	l.repeat(again, offset, staged)
	l.Control = done
}

func (l *loop) repeat(control, offset graph.Node, staged bool) {
	l.AppendInputs(l.region, control)
	l.AppendInputs(l.memory, l.Memory)
	l.AppendInputs(l.offset, offset)
	for _, p := range l.phis {
		if staged {
			l.AppendInputs(p.phi, p.last)
		} else {
			l.AppendInputs(p.phi, p.next)
		}
	}
}

// A carry is a value that each trip leaves for the next. It starts as zero.
type carry struct {
	value   graph.Node
	address graph.Node // where it lives, if not in a register
}

func (l *loop) newCarry(t graph.Type) carry {
	zero, access := l.Const(t, 0), graph.NewAccess(t.Bytes(), 0)
	if l.isSingle() {
		return carry{value: zero}
	}
	if t.IsVector() {
		l.registers--
	}
	if t.IsVector() && l.registers < 0 {
		address := l.reserve(t.Bytes())
		if l.Piece == 0 {
			l.before.Store(address, zero, access)
		}
		return carry{l.Load(t, address, access), address}
	}
	return carry{value: l.phi(zero)}
}

// leave gives a carry its value for the next trip, which may be in the next call.
func (l *loop) leave(c carry, next graph.Node) {
	t := l.Type(next)
	access := graph.NewAccess(t.Bytes(), 0)
	l.carried = append(l.carried, next)
	switch {
	case l.isSingle():
	case c.address != graph.None:
		l.Store(c.address, next, access)
	case l.Piece == 0:
		l.setNext(c.value, next)
	default:
		address := l.reserve(t.Bytes())
		l.SetInput(c.value, 1, l.before.Load(t, address, access))
		l.setNext(c.value, next)
		l.epilogue = append(l.epilogue, func() { l.Store(address, next, access) })
	}
}

// clear zeroes some vectors before the loop.
func (l *loop) clear(address graph.Node, bytes int64) {
	c := l.before
	region := l.Add(graph.Region, graph.Control, 0, graph.None, c.Control, graph.None)
	memory := l.Add(graph.Phi, graph.Memory, 0, region, c.Memory, graph.None)
	offset := l.Add(graph.Phi, graph.I64, 0, region, l.word(0), graph.None)
	c.Control, c.Memory = region, memory
	l.SetInput(memory, 2, c.Store(l.Binary(graph.AddPtr, address, offset), l.zero(), l.aligned()))
	next := l.BinaryConst(graph.Add, offset, l.vectorBytes)
	l.SetInput(offset, 2, next)
	again, done := l.Graph.Branch(region, l.CompareConst(graph.Ult, next, bytes), 0)
	l.SetInput(region, 2, again)
	c.Control = done
}

// at is the address of the current vector of the stream that starts at base.
func (l *loop) at(base graph.Node) graph.Node { return l.indexed(base, l.offset) }

// indexed is base plus offset, with base's constant part left for the instruction to add.
func (l *loop) indexed(base, offset graph.Node) graph.Node {
	base, displacement := l.SplitOffset(base)
	if displacement != int64(int32(displacement)) {
		base, displacement = l.Offset(base, displacement), 0
	}
	return l.Offset(l.Binary(graph.AddPtr, base, offset), displacement)
}

// stagedAt is like at, but for the last vector it gives the address of a stand-in.
func (l *loop) stagedAt(base, standIn graph.Node) graph.Node {
	if l.isSingle() {
		return standIn
	}
	pointer := l.phi(base)
	l.staged, l.phis = true, append(l.phis, loopPhi{pointer, pointer, l.Offset(standIn, -l.wholeBytes())})
	return l.Binary(graph.AddPtr, pointer, l.offset)
}

func (l *loop) loadInput(index int64) graph.Node {
	base := l.inputAddress(index)
	if left := int64(len(l.Module.Kernel.Inputs)) - index; left*l.valueBytes >= l.paddedBytes {
		return l.loadFixed(l.at(base), wordAccess)
	}
	standIn := l.reserve(l.vectorBytes)
	for at := l.wholeBytes(); at < l.valueBytes; at += 8 {
		word := l.Make(graph.Load, graph.I64, int64(wordAccess.InSlice(readOnly)), l.before.Control, graph.EntryMemory, l.Offset(base, at))
		l.before.Store(l.Offset(standIn, at-l.wholeBytes()), word, wordAccess)
	}
	return l.Load(l.vector, l.stagedAt(base, standIn), wordAccess)
}

func (l *loop) storeOutput(index int64, x graph.Node) {
	base := l.outputAddress(index)
	first := l.wholeBytes() // the words from here on are written after the loop, from tail
	var tail graph.Node
	if first < l.valueBytes {
		tail = l.reserve(l.vectorBytes)
		l.Store(l.stagedAt(base, tail), x, wordAccess)
	} else {
		l.Store(l.at(base), x, wordAccess)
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
	if !l.isSingle() {
		earlier := l.phi(l.zero())
		l.setNext(earlier, l.Binary(graph.Or, earlier, x))
		last = l.Binary(graph.Or, earlier, last)
	}
	return l.Convert(graph.AnySet, graph.I1, last)
}

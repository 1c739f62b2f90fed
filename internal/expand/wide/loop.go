package wide

import (
	"slices"

	"pablo/graph"
	"pablo/internal/obj"
)

// A loop sweeps the streams from their lowest vector to their highest. Bits only ever move up,
// so what lies above the width may be anything, until it is tested or handed to the caller.
//
// An outer loop goes over stretches of the streams, and one or more inner loops over the vectors
// of each. A last vector that is only partly in the caller's memory is a stretch of its own, for
// which pointers are swapped to go through scratch. So the body exists once, and checks nothing.
type loop struct {
	*emitter
	before   *graph.Cursor // the end of the code that precedes the loop
	used     int64         // the end of its scratch memory
	epilogue []func()      // what follows the loop

	descends  bool  // it goes the other way, and so carries nothing
	unrolled  bool  // it is no loop at all: the body is made for each vector
	tileBytes int64 // the longest stretch, if there are several inner loops
	skip      *skip // may be nil

	outer       cycle
	start, stop graph.Node
	outerPhis   []outerPhi
	staged      bool    // some pointer changes for the last vector
	carries     []carry // what passes from one stretch to the next

	inner     cycle
	offset    graph.Node         // of the current vector, in bytes
	loaded    map[int]graph.Node // by leaf of the pass
	registers int                // how many more carries may stay in vector registers
	afterward []func()           // what follows the inner loop

	position int64        // of the current vector of an unrolled loop, in bytes
	handed   []graph.Node // the carries into it, in the order in which it asks for them
	asked    int
	stores   []func() // they wait until all its vectors are computed
}

// A cycle is a loop of the graph under construction.
type cycle struct {
	entry          graph.Cursor // the point just before it
	region, memory graph.Node
}

// onEntry is the input of a cycle's region, and of its phis, by which it is entered.
const onEntry = 1

type outerPhi struct {
	phi        graph.Node
	next, last graph.Node // for the next stretch, and if that is the staged vector
}

func openCycle(at *graph.Cursor) cycle {
	c := cycle{entry: *at, region: at.Add(graph.Region, graph.Control, 0, graph.None, at.Control)}
	c.memory = c.phi(at.Memory)
	at.Control, at.Memory = c.region, c.memory
	return c
}

func (c *cycle) phi(first graph.Node) graph.Node {
	return c.entry.Add(graph.Phi, c.entry.Type(first), 0, c.region, first)
}

// repeat adds a back edge. The caller gives each phi its value.
func (c *cycle) repeat(control, memory graph.Node) {
	c.entry.AppendInputs(c.region, control)
	c.entry.AppendInputs(c.memory, memory)
}

// repeatIf goes round again if cond holds, which it does all but one time in so many.
func (c *cycle) repeatIf(at *graph.Cursor, cond graph.Node, times int64) {
	again, done := at.Branch(at.Control, cond, graph.Certain-graph.Certain/graph.Probability(min(max(times, 2), 1024)))
	c.repeat(again, at.Memory)
	at.Control = done
}

// when makes code that runs only if cond holds, and that hands nothing on but in memory.
func when(at *graph.Cursor, cond graph.Node, p graph.Probability, body func()) {
	var skipped graph.Node
	at.Control, skipped = at.Branch(at.Control, cond, p)
	memory := at.Memory
	body()
	at.Control = at.Add(graph.Region, graph.Control, 0, graph.None, at.Control, skipped)
	at.Memory = at.Add(graph.Phi, graph.Memory, 0, at.Control, at.Memory, memory)
}

// wholeBytes is how much of an input or output lies in whole vectors.
func (l *loop) wholeBytes() int64 { return l.valueBytes &^ (l.vectorBytes - 1) }

func (l *loop) open() {
	l.before, l.offset, l.used = &l.Cursor, l.word(0), l.buffersEnd
	if l.unrolled {
		return
	}
	l.outer = openCycle(&l.Cursor)
	l.before = &l.outer.entry
	l.start, l.stop = l.outer.phi(l.word(0)), l.outer.phi(l.word(0))
}

// eachVector makes an unrolled loop. The highest vector is stored first: it needs the carries
// of all the others, so the scheduler interleaves their work.
func (l *loop) eachVector(body func()) {
	for l.position = 0; l.position < l.paddedBytes; l.position += l.vectorBytes {
		l.offset, l.asked, l.loaded = l.word(l.position), 0, map[int]graph.Node{}
		body()
	}
	for _, emit := range slices.Backward(l.stores) {
		emit()
	}
}

// store writes the current vector of a stream.
func (l *loop) store(address, x graph.Node, access graph.Access) {
	if l.unrolled {
		at := l.Position
		l.stores = append(l.stores, func() { l.SetPosition(l.Store(address, x, access), at) })
	} else {
		l.Store(address, x, access)
	}
}

// eachInStretch makes an inner loop.
func (l *loop) eachInStretch(body func()) {
	first := l.start
	if l.descends {
		first = l.word(l.paddedBytes - l.vectorBytes)
	}
	l.inner = openCycle(&l.Cursor)
	l.offset, l.registers, l.loaded = l.inner.phi(first), l.carryRegisters(), map[int]graph.Node{}
	body()
	next := l.BinaryConst(graph.Add, l.offset, l.vectorBytes)
	more := l.Compare(graph.Ult, next, l.stop)
	if l.descends {
		next = l.BinaryConst(graph.Add, l.offset, -l.vectorBytes)
		more = l.CompareConst(graph.Sge, next, 0)
	}
	l.inner.repeatIf(&l.Cursor, more, l.longestStretch()/l.vectorBytes)
	l.AppendInputs(l.offset, next)
	for _, emit := range l.afterward {
		emit()
	}
	l.afterward = l.afterward[:0]
}

func (l *loop) longestStretch() int64 {
	switch {
	case l.tileBytes != 0:
		return l.tileBytes
	case l.skip != nil:
		return maxStrideBytes
	}
	return l.paddedBytes
}

// close ends the outer loop, and leaves the cursor after it.
func (l *loop) close() {
	if !l.unrolled {
		l.closeOuter()
	}
	for _, emit := range l.epilogue {
		emit()
	}
}

func (l *loop) closeOuter() {
	end, stride := l.word(l.paddedBytes), l.longestStretch()
	if l.staged {
		end = l.word(l.wholeBytes())
	} else if l.Piece != 0 {
		tiles := l.BinaryConst(graph.LShr, l.BinaryConst(graph.Add, l.length, 8*maxVectorBytes-1), 9)
		end = l.BinaryConst(graph.Mul, tiles, maxVectorBytes)
	}
	firstStop := func(bytes int64) { l.SetInput(l.stop, onEntry, l.BinaryConst(graph.UMin, end, bytes)) }
	l.SetInput(l.outer.region, onEntry, l.before.Control)
	l.SetInput(l.outer.memory, onEntry, l.before.Memory)
	switch {
	case l.skip != nil:
		firstStop(chunkBytes)
		l.repeatAfterScan(end)
	case stride < l.paddedBytes:
		firstStop(stride)
		l.outer.repeatIf(&l.Cursor, l.Compare(graph.Ult, l.stop, end), l.paddedBytes/stride)
		l.nextStretch(l.stop, l.word(stride), end)
	default:
		l.SetInput(l.stop, onEntry, end)
	}
	if l.staged {
		l.outer.repeatIf(&l.Cursor, l.Compare(graph.Eq, l.stop, end), 2)
		l.AppendInputs(l.start, end)
		l.AppendInputs(l.stop, l.word(l.paddedBytes))
		for _, p := range l.outerPhis {
			l.AppendInputs(p.phi, p.last)
		}
	}
}

// nextStretch gives the outer phis their values for a back edge.
func (l *loop) nextStretch(start, length, end graph.Node) {
	l.AppendInputs(l.start, start)
	l.AppendInputs(l.stop, l.Binary(graph.UMin, l.Binary(graph.Add, start, length), end))
	for _, p := range l.outerPhis {
		l.AppendInputs(p.phi, p.next)
	}
}

// reserve is the address of scratch memory that lasts as long as the loop.
func (l *loop) reserve(bytes int64) graph.Node {
	start := obj.AlignUp(l.used, min(bytes&-bytes, l.vectorBytes))
	l.used = start + bytes
	l.scratchSize = max(l.scratchSize, obj.AlignUp(l.used, maxVectorBytes))
	return l.Offset(l.scratch, start)
}

// reserveState is reserve for what a streaming kernel hands to its next call.
func (l *loop) reserveState(bytes int64) graph.Node {
	if l.Piece == 0 {
		return l.reserve(bytes)
	}
	start := obj.AlignUp(l.stateUsed, min(bytes&-bytes, l.vectorBytes))
	l.stateUsed = start + bytes
	return l.Offset(l.state, start)
}

// clear zeroes some vectors before the loop.
func (l *loop) clear(address graph.Node, bytes int64) {
	c := openCycle(l.before)
	offset := c.phi(l.word(0))
	l.before.Store(l.Binary(graph.AddPtr, address, offset), l.zero(), l.aligned())
	next := l.BinaryConst(graph.Add, offset, l.vectorBytes)
	c.repeatIf(l.before, l.CompareConst(graph.Ult, next, bytes), bytes/l.vectorBytes)
	l.AppendInputs(offset, next)
}

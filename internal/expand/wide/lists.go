package wide

import (
	"pablo/graph"
	"pablo/internal/expand/stream"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// Round k of a word takes the carries of round k of the word below. Most rounds are idle in most
// words, so the carries come as a list, and a word leaps from one entry to the next.
//
// An entry is the number of a round, counted from 1, its words of carries, and the lists of the
// loops and long shifts within that round. A zero ends the list, so an entry that carries nothing is all zeros.
// If the loop Rests, the list has the rounds that carry something, and an entry has two numbers: the
// first and the last of some rounds that carry the same. Otherwise the list has the rounds that differ
// from the one before, and an entry holds until the next. Either way, markers that follow each other
// along one path, a round apart, share an entry. A loop that only one marker enters counts from the first
// entry that the word was given, so that scans from different places can come to the same list.

// A list is that of an outermost loop. Each word reads one buffer and writes the other.
type list struct {
	module.RoundList
	length  graph.Node // the address, in the state, of its bytes without the last zero
	buffers graph.Node // the address of two pointers: to the list, and to room for the next
}

const buffersPerList = 2

// bytes is the size of an entry, past its numbers, whose lists are empty.
func (s shape) bytes() int64 { return 8 * (s.words() + s.lists) }

// slack is the most that a nest writes between one test for room and the next.
func (n *nest) slack() (bytes int64) {
	for _, s := range n.shapes {
		bytes += 40 + s.bytes()
	}
	return bytes
}

func (n *nest) newList() list {
	l := list{length: n.reserveZero(graph.I64), buffers: n.reserve(8 * buffersPerList)}
	l.Line, l.LengthAt = n.call.Line, n.stateUsed-8
	size := obj.AlignUp(n.slack(), n.vectorBytes)
	n.lists, n.blank = append(n.lists, l), n.reserve(size)
	n.clear(n.blank, size)
	return l
}

// backlogOf reads the carries of a list's first entry. It needs a loop that Rests, with none within it.
func (n *nest) backlogOf(l list) backlog {
	return backlog{[]graph.Node{l.length}, func() (first, more graph.Node) {
		length, size := n.Load(graph.I64, l.length, wordAccess), n.shapes[n.call.Part].words()
		entry := n.Select(n.isSet(length), n.Offset(n.Load(graph.Ptr, l.buffers, wordAccess), 16), n.blank)
		words := n.loadAll(n.wordsAt(entry, size))
		hasOthers := n.Convert(graph.Zext, graph.I64, n.CompareConst(graph.Ugt, length, 16+8*size))
		return words[0], n.anyOf(append(words[1:], hasOthers))
	}}
}

// runRounds is the whole nest for one word.
func (n *nest) runRounds(l list) {
	// Past the end of the text, a loop need not ever settle.
	left := n.BinaryConst(graph.SMax, n.Binary(graph.Sub, n.length, n.BinaryConst(graph.Shl, n.offset, 3)), 0)
	partial := n.Not(n.Binary(graph.Shl, n.word(-1), n.BinaryConst(graph.And, left, 63)))
	n.valid = n.Select(n.CompareConst(graph.Ult, left, 64), partial, n.word(-1))

	buffers := n.loadAll([]graph.Node{l.buffers, n.Offset(l.buffers, 8)})
	h := &handover{read: buffers[0], write: buffers[1]}
	n.limit = n.Offset(n.Binary(graph.AddPtr, h.write, n.room), -n.slack())
	n.rounds(n.call.Part, h)
	n.Store(l.length, n.BinaryConst(graph.Add, n.Binary(graph.Sub, h.write, buffers[1]), -8), wordAccess)
	n.Store(l.buffers, buffers[1], wordAccess)
	n.Store(n.Offset(l.buffers, 8), buffers[0], wordAccess)
	n.storeResults()
}

// failIf returns with the result that asks for more room.
func (e *emitter) failIf(cond graph.Node) {
	const never graph.Probability = 1
	out := e.Cursor
	out.Control, e.Control = e.Graph.Branch(e.Control, cond, never)
	out.Return(e.word(0))
}

// rounds runs a loop on the lists at which outer stands, and moves it past them.
func (n *nest) rounds(l *stream.Part, outer *handover) {
	run := n.everyRound
	if l.Rests {
		run = n.busyRounds
	}
	read, write := run(l, outer.read, outer.write)
	n.Store(write, n.word(0), wordAccess)
	outer.read, outer.write = n.Offset(read, 8), n.Offset(write, 8)
}

// entry runs a round on the carries at from, and writes an entry for it, which may yet be dropped.
func (n *nest) entry(l *stream.Part, from, to graph.Node) *handover {
	n.failIf(n.Compare(graph.Ugt, to, n.limit))
	words := n.shapes[l].words()
	h := n.newHandover(l, n.loadAll(n.wordsAt(from, words)))
	h.read, h.write = n.Offset(from, 8*words), n.Offset(to, 8+8*words)
	n.round(l, h)
	return h
}

func (n *nest) wordsAt(start graph.Node, count int64) (addresses []graph.Node) {
	for i := range count {
		addresses = append(addresses, n.Offset(start, 8*i))
	}
	return addresses
}

// commit writes the number and the carries of an entry.
func (n *nest) commit(number, to graph.Node, h *handover) {
	n.Store(to, number, wordAccess)
	for i, address := range n.wordsAt(n.Offset(to, 8), int64(len(h.out))) {
		n.Store(address, h.out[i], wordAccess)
	}
}

// busyRounds runs the rounds that have a marker or a carry. It returns the ends of both lists.
func (n *nest) busyRounds(l *stream.Part, in, out graph.Node) (read, write graph.Node) {
	forgotten := n.word(0)
	if n.Program.EntersOnce(l) {
		forgotten = n.BinaryConst(graph.Add, n.BinaryConst(graph.UMax, n.Load(graph.I64, in, wordAccess), 1), -1)
	}
	c := n.enter(l)
	count, read, write := c.phi(n.word(1)), c.phi(in), c.phi(out)
	written := c.phi(n.blank) // the last number of the latest entry, and then its carries
	due := n.Load(graph.I64, read, wordAccess)
	markers := n.Binary(graph.And, n.union(n.word(0), l.Triggers, n.value), n.valid)
	busy, idle := n.Graph.Branch(n.Control, n.isSet(markers), graph.Certain-graph.Certain/usualRounds)
	leap, done := n.Graph.Branch(idle, n.isSet(due), graph.Certain/2)
	n.Control = n.Add(graph.Region, graph.Control, 0, graph.None, busy, leap)
	number := n.Add(graph.Phi, graph.I64, 0, n.Control, count, n.Binary(graph.UMax, count, due))

	isDue := n.Compare(graph.Ult, n.BinaryConst(graph.Add, due, -1), number) // never at the end of the list
	lastDue := n.Select(isDue, n.Load(graph.I64, n.Offset(read, 8), wordAccess), n.word(0))
	to := n.Offset(write, 8)
	h := n.entry(l, n.Select(isDue, n.Offset(read, 16), n.blank), to)
	next := n.valuesOf(l.Next)
	inLists := n.Binary(graph.Sub, h.write, n.Offset(to, 8+n.shapes[l].bytes()))
	carries := n.isSet(n.Binary(graph.Or, n.anyOf(h.out), inLists))
	goOnAfter := func(last, isRead, isNew graph.Node) {
		c.repeat(n.Control, n.Memory)
		n.feedBack(l, next)
		n.AppendInputs(count, n.BinaryConst(graph.Add, last, 1))
		n.AppendInputs(read, n.Select(isRead, h.read, read))
		n.AppendInputs(write, n.Select(isNew, h.write, write))
		n.AppendInputs(written, n.Select(isNew, to, written))
	}

	// Most rounds neither write an entry nor share one, and must not wait for the tests below.
	mayShare := n.Binary(graph.Or, carries, n.Compare(graph.Ugt, lastDue, number))
	var shared graph.Node
	shared, n.Control = n.Graph.Branch(n.Control, mayShare, graph.Certain/usualRounds)
	goOnAfter(number, isDue, n.Const(graph.I1, 0))

	// A round that changes nothing is repeated for as long as its carries are.
	n.Control = shared
	changed := n.isSet(n.Binary(graph.And, n.changes(l, next), n.valid))
	last := n.Select(changed, number, n.Binary(graph.UMax, number, lastDue))
	renumbered := n.Binary(graph.Sub, number, forgotten)
	follows := n.Compare(graph.Eq, n.BinaryConst(graph.Add, n.Load(graph.I64, written, wordAccess), 1), renumbered)
	isSame := n.Binary(graph.And, follows, n.Not(n.differs(l, h, to, n.Offset(written, 8))))
	n.Store(write, renumbered, wordAccess)
	n.commit(n.Binary(graph.Sub, last, forgotten), n.Select(n.Binary(graph.And, carries, isSame), written, to), h)
	goOnAfter(last, n.Compare(graph.Eq, last, lastDue), n.Binary(graph.And, carries, n.Not(isSame)))

	n.Control, n.Memory, n.ends[l] = done, c.memory, n.valuesOf(l.Phis)
	return read, write
}

// everyRound runs rounds until one changes nothing. The next can differ only when its carries do.
func (n *nest) everyRound(l *stream.Part, in, out graph.Node) (nextRead, nextWrite graph.Node) {
	c := n.enter(l)
	number, read, write := c.phi(n.word(1)), c.phi(in), c.phi(out)
	carries, written := c.phi(n.blank), c.phi(n.blank) // those of the round before
	isDue := n.Compare(graph.Eq, number, n.Load(graph.I64, read, wordAccess))
	from := n.Select(isDue, n.Offset(read, 8), carries)
	h := n.entry(l, from, write)
	n.ends[l] = n.valuesOf(l.Next)
	changed := n.Binary(graph.And, n.changes(l, n.ends[l]), n.valid)
	holds := n.Binary(graph.And, n.value(l.Condition), n.valid)
	differs := n.differs(l, h, write, written)
	n.commit(number, write, h)
	nextRead, nextWrite = n.Select(isDue, h.read, read), n.Select(differs, h.write, write)
	nextWritten := n.Select(differs, n.Offset(write, 8), written)

	due := n.Load(graph.I64, nextRead, wordAccess)
	following := n.BinaryConst(graph.Add, number, 1)
	nextNumber := n.Select(n.isSet(changed), following, due)
	c.repeatIf(&n.Cursor, n.isSet(n.anyOf([]graph.Node{changed, holds, due})), usualRounds)
	n.feedBack(l, n.ends[l])
	n.AppendInputs(number, n.BinaryConst(graph.UMax, nextNumber, 1)) // a zero would match the end of the list
	n.AppendInputs(read, nextRead)
	n.AppendInputs(write, nextWrite)
	n.AppendInputs(carries, from)
	n.AppendInputs(written, nextWritten)
	return nextRead, nextWrite
}

// differs compares the entry that is being written at to with the carries of an earlier one.
// No entry is the start of another, so the first difference lies within both.
func (n *nest) differs(l *stream.Part, h *handover, to, earlier graph.Node) graph.Node {
	s, difference := n.shapes[l], n.word(0)
	for i, old := range n.loadAll(n.wordsAt(earlier, s.words())) {
		difference = n.Binary(graph.Or, difference, n.Binary(graph.Xor, old, h.out[i]))
	}
	if s.lists == 0 {
		return n.isSet(difference)
	}
	c := openCycle(&n.Cursor)
	pair := []graph.Node{c.phi(n.Offset(to, 8+8*s.words())), c.phi(n.Offset(earlier, 8*s.words()))}
	words := n.loadAll(pair)
	unequal := n.Binary(graph.Xor, words[0], words[1])
	hasMore := n.Compare(graph.Ult, n.Offset(pair[0], 8), h.write)
	c.repeatIf(&n.Cursor, n.Binary(graph.And, hasMore, n.CompareConst(graph.Eq, unequal, 0)), usualRounds)
	for _, pointer := range pair {
		n.AppendInputs(pointer, n.Offset(pointer, 8))
	}
	return n.isSet(n.Binary(graph.Or, difference, unequal))
}

// loadLists copies each list from the state to its buffers, before the loop. The sizes of the
// state and of scratch memory are settled by now.
func (l *loop) loadLists() {
	at, from, buffer := l.before, graph.None, graph.None
	if len(l.lists) > 0 {
		from, buffer = l.Offset(l.state, l.stateSize()), l.Offset(l.scratch, l.scratchSize)
	}
	for _, list := range l.lists {
		length := at.Load(graph.I64, list.length, wordAccess)
		copyWords(at, buffer, from, length)
		at.Store(l.Binary(graph.AddPtr, buffer, length), l.word(0), wordAccess)
		for i := range int64(buffersPerList) {
			at.Store(l.Offset(list.buffers, 8*i), buffer, wordAccess)
			buffer = l.Binary(graph.AddPtr, buffer, l.room)
		}
		from = l.Binary(graph.AddPtr, from, length)
	}
}

// saveLists puts the lists back, and returns how many bytes of the state are in use.
func (e *emitter) saveLists() graph.Node {
	used := e.word(0)
	for _, list := range e.lists {
		to := e.Offset(e.Binary(graph.AddPtr, e.state, used), e.stateSize())
		length := e.Load(graph.I64, list.length, wordAccess)
		used = e.Binary(graph.Add, used, length)
		e.failIf(e.Compare(graph.Ugt, used, e.room))
		copyWords(&e.Cursor, to, e.Load(graph.Ptr, list.buffers, wordAccess), length)
	}
	return e.BinaryConst(graph.Add, used, e.stateSize())
}

// copyWords is a MemCopy that needs no library.
func copyWords(at *graph.Cursor, to, from, bytes graph.Node) {
	when(at, at.CompareConst(graph.Ne, bytes, 0), graph.Certain/2, func() {
		c := openCycle(at)
		offset := c.phi(at.Const(graph.I64, 0))
		word := at.Load(graph.I64, at.Binary(graph.AddPtr, from, offset), wordAccess)
		at.Store(at.Binary(graph.AddPtr, to, offset), word, wordAccess)
		next := at.BinaryConst(graph.Add, offset, 8)
		c.repeatIf(at, at.Compare(graph.Ult, next, bytes), usualRounds)
		at.AppendInputs(offset, next)
	})
}

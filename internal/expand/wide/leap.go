package wide

import (
	"slices"

	"pablo/graph"
	"pablo/internal/expand/stream"
)

// A loop that rests leaps from one word with work to the next. A stretch has at most 64 words, so
// one register says which of them have a marker, and another which end the run that a carry is crossing.

// A backlog is what a nest carries from word to word.
type backlog struct {
	words []graph.Node // the addresses of words that are all zero if it is nothing
	// read gives the first word of carries, and a word that is zero unless there is more.
	read func() (first, more graph.Node)
}

// eachBusyWord runs the nest on the words of the stretch where it may change or carry something.
func (n *nest) eachBusyWord(b backlog, run func()) {
	triggers := n.Program.FirstTriggers(n.call.Part)
	marked := n.markedWords(func() graph.Node {
		n.copyFirsts(n.call)
		return n.union(n.zero(), triggers, func(v stream.Value) graph.Node { return n.input(n.call, v) })
	})
	when(&n.Cursor, n.isSet(n.anyOf(append(n.loadAll(b.words), marked))), graph.Certain/2, func() {
		stops := n.tabulateStops(b)
		c := openCycle(&n.Cursor)
		ahead := c.phi(n.allWords())
		busy := n.Binary(graph.And, n.Binary(graph.Or, marked, stops()), ahead)
		var done graph.Node
		n.Control, done = n.Graph.Branch(n.Control, n.isSet(busy), graph.Certain-graph.Certain/16)
		n.offset = n.Binary(graph.Add, n.start, n.BinaryConst(graph.Shl, n.Unary(graph.TrailingZeros, busy), 3))
		run()
		c.repeat(n.Control, n.Memory)
		above := n.Not(n.Binary(graph.Xor, busy, n.BinaryConst(graph.Add, busy, -1)))
		n.AppendInputs(ahead, n.Binary(graph.And, ahead, above))
		n.Control, n.Memory = done, c.memory
	})
}

func (l *loop) wordNumber(offset graph.Node) graph.Node {
	return l.BinaryConst(graph.LShr, l.Binary(graph.Sub, offset, l.start), 3)
}

func (l *loop) allWords() graph.Node {
	return l.Binary(graph.LShr, l.word(-1), l.Binary(graph.Sub, l.word(64), l.wordNumber(l.stop)))
}

// markedWords has a bit for each word of the stretch in which a stream has one.
func (l *loop) markedWords(current func() graph.Node) graph.Node {
	empty := l.wordsWhere(func() []graph.Node { return []graph.Node{l.emptyLanes(current())} })
	return l.Binary(graph.Xor, empty[0], l.allWords())
}

// wordsWhere joins masks of each vector's lanes into masks of the stretch's words.
func (l *loop) wordsWhere(lanes func() []graph.Node) (masks []graph.Node) {
	l.eachInStretch(func() {
		for _, mask := range lanes() {
			earlier := l.inner.phi(l.word(0))
			placed := l.Binary(graph.Shl, l.Convert(graph.Zext, graph.I64, mask), l.wordNumber(l.offset))
			joined := l.Binary(graph.Or, earlier, placed)
			masks, l.afterward = append(masks, joined), append(l.afterward, func() { l.AppendInputs(earlier, joined) })
		}
	})
	return masks
}

// tabulateStops returns what gives the words that the backlog of the moment cannot just pass through.
func (n *nest) tabulateStops(b backlog) func() graph.Node {
	passages := slices.DeleteFunc(slices.Clone(n.call.Passages), func(p stream.Passage) bool {
		return n.fields[p.Sum][0].word > 0
	})
	if len(passages) == 0 {
		return func() graph.Node { return n.Select(n.isSet(n.anyOf(n.loadAll(b.words))), n.word(-1), n.word(0)) }
	}
	// The table is by the lowest carry that is set, and its last entry is for none.
	table, passable := n.reserve(8*65), int64(0)
	n.before.Store(n.Offset(table, 8*64), n.word(0), wordAccess)
	full := n.wordsWhere(func() (lanes []graph.Node) {
		for _, p := range passages {
			lanes = append(lanes, n.fullLanes(n.input(n.call, p.Class)))
		}
		return lanes
	})
	for i, p := range passages {
		bit := n.shapes[n.call.Part].used[0] - n.fields[p.Sum][0].above - 1
		n.Store(n.Offset(table, 8*bit), n.Not(full[i]), wordAccess)
		passable |= 1 << bit
	}
	return func() graph.Node {
		carries, more := b.read()
		others := n.Binary(graph.And, carries, n.BinaryConst(graph.Or, n.BinaryConst(graph.Add, carries, -1), ^passable))
		entry := n.Binary(graph.AddPtr, table, n.BinaryConst(graph.Shl, n.Unary(graph.TrailingZeros, carries), 3))
		return n.Select(n.isSet(n.Binary(graph.Or, others, more)), n.word(-1), n.Load(graph.I64, entry, wordAccess))
	}
}

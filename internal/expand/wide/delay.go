package wide

import "pablo/graph"

// A long shift within a loop holds back too many words to copy them for each round. These give what
// x was some words ago. The bits that are left over are a carry like any other.

// throughWordRing is for an outermost Fixpoint, of which only the last round counts.
func (n *nest) throughWordRing(x graph.Node, words int64) graph.Node {
	size := (8*words + n.vectorBytes - 1) &^ (n.vectorBytes - 1)
	ring, place := n.reserveState(size), n.reserveZero(graph.I64)
	if n.Piece == 0 {
		n.clear(ring, size)
	}
	offset := n.Load(graph.I64, place, wordAccess)
	address, next := n.Binary(graph.AddPtr, ring, offset), n.BinaryConst(graph.Add, offset, 8)
	n.afterWord = append(n.afterWord, func() {
		n.Store(address, x, wordAccess)
		n.Store(place, n.Select(n.CompareConst(graph.Eq, next, 8*words), n.word(0), next), wordAccess)
	})
	return n.Load(graph.I64, address, wordAccess)
}

// throughQueue is for a loop of Rounds, where each round holds back its own. A list in the round's
// entry has a pair for each word that is not zero: how many words from now it is due, and its bits.
func (n *nest) throughQueue(h *handover, x graph.Node, words int64) graph.Node {
	isDue := n.CompareConst(graph.Eq, n.Load(graph.I64, h.read, wordAccess), 1)
	oldest := n.Load(graph.I64, n.Select(isDue, n.Offset(h.read, 8), n.blank), wordAccess)
	put := func(at, wait, bits graph.Node) {
		n.failIf(n.Compare(graph.Ugt, at, n.limit))
		n.Store(at, wait, wordAccess)
		n.Store(n.Offset(at, 8), bits, wordAccess)
	}

	first := n.Select(isDue, n.Offset(h.read, 16), h.read)
	c := openCycle(&n.Cursor)
	read, write := c.phi(first), c.phi(h.write)
	wait := n.Load(graph.I64, read, wordAccess)
	var done graph.Node
	n.Control, done = n.Graph.Branch(n.Control, n.isSet(wait), graph.Certain/2)
	put(write, n.BinaryConst(graph.Add, wait, -1), n.Load(graph.I64, n.Offset(read, 8), wordAccess))
	c.repeat(n.Control, n.Memory)
	n.AppendInputs(read, n.Offset(read, 16))
	n.AppendInputs(write, n.Offset(write, 16))

	n.Control, n.Memory = done, c.memory
	put(write, n.word(words), x)
	write = n.Select(n.isSet(x), n.Offset(write, 16), write)
	n.Store(write, n.word(0), wordAccess)
	h.read, h.write = n.Offset(read, 8), n.Offset(write, 8)
	return oldest
}

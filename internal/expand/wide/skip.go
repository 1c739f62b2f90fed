package wide

import (
	"slices"

	"pablo/graph"
	"pablo/internal/expand/logic"
	"pablo/internal/ir"
)

// Where some leaf of a pass is zero, the pass may have nothing to do: the markers of a closure die
// out, and most text has no byte with its high bit set. Such a pass works a chunk at a time, and
// between chunks it scans that leaf for the next one that needs it.
const (
	chunkBytes     = 256
	maxStrideBytes = 32 * chunkBytes // between scans
	minChunks      = 8               // a shorter stream is not worth scanning

	// minSkippedSteps is the least work for each vector that pays for the scan.
	minSkippedSteps = 8
	// maxSparseLeaves bounds the leaves that are tried.
	maxSparseLeaves = 8
)

// A skip says how a pass can leap over the zeros of a leaf.
type skip struct {
	leaf    graph.Node   // the address of that stream
	access  graph.Access // for reading it
	cleared []graph.Node // the addresses of the streams that are zero there and must be written
}

// findSkip looks for a leaf at whose zeros every sink is zero, or is already in its buffer.
// Of the inputs, only the first is likely to be sparse: in a text it is the high bits.
func (p *pass) findSkip(network *logic.Network, roots []logic.Signal) *skip {
	if p.valueBytes < minChunks*chunkBytes || !p.Optimize || p.descends {
		return nil
	}
	for i, leaf := range p.leaves[:min(len(p.leaves), maxSparseLeaves)] {
		var s skip
		switch {
		case p.plan.values[leaf].role == input && p.old.Aux(leaf) == graph.ProjValue:
			s.leaf, s.access = p.inputAddress(0), wordAccess.InSlice(readOnly)
		case p.isBuffered(leaf):
			s.leaf, s.access = p.buffer(leaf), p.aligned()
		default:
			continue
		}
		results, ok := network.WhenZero(i, roots)
		if ok && p.listCleared(&s, network, i, results) && p.Permit("skip zeros") {
			p.Because(expansion) // most of what follows is made with or without a skip
			return &s
		}
	}
	return nil
}

func (p *pass) listCleared(s *skip, network *logic.Network, zeroLeaf int, results []logic.Signal) bool {
	for i, n := range p.sinks {
		v := &p.plan.values[n]
		resident, inPlace := p.leafInSlot[v.slot]
		switch {
		case inPlace && (results[i] == network.Input(resident) || results[i] == logic.Zero && resident == zeroLeaf):
		case results[i] != logic.Zero:
			return false
		case v.output != noOutput:
			s.cleared = append(s.cleared, p.outputAddress(int64(v.output)))
		case v.stored:
			s.cleared = append(s.cleared, p.buffer(n))
		}
	}
	return true
}

// isWorthSkipping reports whether the pass does enough, and keeps all that it carries in sight.
func (p *pass) isWorthSkipping() bool {
	work := 0
	for _, step := range p.program.Steps {
		switch step.Op {
		case logic.Input, logic.Constant:
		case logic.Shift, logic.Add, logic.AddSubset:
			work += 4
		default:
			work++
		}
	}
	return work >= minSkippedSteps && !slices.ContainsFunc(p.program.Steps, func(step logic.Step) bool {
		return step.Op == logic.Shift && step.Aux >= 8*p.vectorBytes
	}) && !slices.ContainsFunc(p.leaves, func(leaf graph.Node) bool { return p.plan.values[leaf].role == pattern })
}

// repeatAfterScan closes the outer loop. While there is nothing to skip, it looks less and less often.
func (l *loop) repeatAfterScan(end graph.Node) {
	more, done := l.Graph.Branch(l.Control, l.Compare(graph.Ult, l.stop, end), graph.Certain-graph.Certain/8)
	memory := l.Memory
	l.Control = more
	resume := l.scan(end)
	l.outer.repeat(l.Control, l.Memory)
	twice := l.BinaryConst(graph.Shl, l.Binary(graph.Sub, l.stop, l.start), 1)
	longer := l.BinaryConst(graph.UMin, twice, l.longestStretch())
	l.nextStretch(resume, l.Select(l.Compare(graph.Eq, resume, l.stop), longer, l.word(chunkBytes)), end)
	l.Control, l.Memory = done, memory
}

// scan returns the offset of the next chunk with work in it. It never skips the last.
func (l *loop) scan(end graph.Node) graph.Node {
	pending := l.pending(l.carries)
	c := openCycle(&l.Cursor)
	offset := c.phi(l.stop)
	isLast := l.Compare(graph.Sge, offset, l.BinaryConst(graph.Add, end, -chunkBytes))
	atEnd, inside := l.Graph.Branch(c.region, isLast, graph.Unlikely)

	reader, leaf := graph.Cursor{Graph: l.Graph, Control: inside, Memory: c.memory}, l.indexed(l.skip.leaf, offset)
	if l.skip.access.Slice() == readOnly {
		reader.Memory = graph.EntryMemory
	}
	for at := int64(0); at < chunkBytes; at += l.vectorBytes {
		pending = l.Binary(graph.Or, pending, reader.Load(l.vector, l.Offset(leaf, at), l.skip.access))
	}
	busy, idle := l.Graph.Branch(inside, l.Convert(ir.AnySet, graph.I1, pending), graph.Certain/2)
	l.Control = idle
	for _, stream := range l.skip.cleared {
		for at := int64(0); at < chunkBytes; at += l.vectorBytes {
			l.Store(l.Offset(l.indexed(stream, offset), at), l.zero(), wordAccess)
		}
	}
	c.repeat(idle, l.Memory)
	l.AppendInputs(offset, l.BinaryConst(graph.Add, offset, chunkBytes))
	l.Control, l.Memory = l.Add(graph.Region, graph.Control, 0, graph.None, atEnd, busy), c.memory
	return offset
}

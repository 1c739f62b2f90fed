package cfg

import "pablo/internal/dense"

// LoopID indexes Flow.Loops. Zero is the function itself.
type LoopID = int32

// Loop is a cycle of blocks, with all those that its back edges close.
type Loop struct {
	Header      Block
	Parent      LoopID
	Depth       int32
	Irreducible bool // it can be entered elsewhere than at Header
	Innermost   bool
}

type loopForest struct {
	// Loops lists inner loops before those that hold them, after entry 0.
	Loops []Loop

	loopOf  []LoopID
	leader  []Block   // union-find: the header of the outermost loop found so far
	entries [][]Block // for each irreducible loop, the sources of its side entries
	pending []Block
}

// FindLoops computes the loop forest by Havlak's method. It follows Analyze.
func (f *Flow) FindLoops() {
	f.Loops = append(f.Loops[:0], Loop{Header: 0})
	f.entries = append(f.entries[:0], nil)
	f.loopOf = dense.Zeroed(f.loopOf, f.Len())
	f.leader = dense.Filled(f.leader, f.Len(), None)
	for i := len(f.preorder) - 1; i > 0; i-- {
		header := f.preorder[i]
		for _, p := range f.Preds(header) {
			if f.descends(p, header) {
				f.pending = append(f.pending, p)
			}
		}
		if len(f.pending) > 0 {
			f.collectLoop(header)
		}
	}
	for id := len(f.Loops) - 1; id > 0; id-- {
		loop := &f.Loops[id]
		loop.Depth = f.Loops[loop.Parent].Depth + 1
	}
}

// collectLoop walks back from the pending latches to header.
func (f *Flow) collectLoop(header Block) {
	id := LoopID(len(f.Loops))
	loop := Loop{Header: header, Innermost: true}
	var entries []Block
	f.loopOf[header] = id
	for len(f.pending) > 0 {
		source := dense.Pop(&f.pending)
		b := f.outermost(source)
		switch {
		case b == header:
			continue
		case !f.descends(b, header):
			loop.Irreducible, entries = true, append(entries, source)
			continue
		}
		f.leader[b] = header
		if inner := f.loopOf[b]; inner != 0 {
			f.Loops[inner].Parent, loop.Innermost = id, false
			f.pending = append(f.pending, f.entries[inner]...)
		} else {
			f.loopOf[b] = id
		}
		f.pending = append(f.pending, f.Preds(b)...)
	}
	f.Loops, f.entries = append(f.Loops, loop), append(f.entries, entries)
}

func (f *Flow) descends(b, ancestor Block) bool {
	return f.blocks[ancestor].pre <= f.blocks[b].pre && f.blocks[b].pre < f.blocks[ancestor].subEnd
}

func (f *Flow) outermost(b Block) Block {
	root := b
	for f.leader[root] != None {
		root = f.leader[root]
	}
	for b != root {
		b, f.leader[b] = f.leader[b], root
	}
	return root
}

// LoopOf is the innermost loop that holds b.
func (f *Flow) LoopOf(b Block) LoopID { return f.loopOf[b] }

// LoopDepth is how many loops hold b.
func (f *Flow) LoopDepth(b Block) int32 { return f.Loops[f.loopOf[b]].Depth }

// IsHeader reports whether b heads a loop.
func (f *Flow) IsHeader(b Block) bool { return f.loopOf[b] != 0 && f.Loops[f.loopOf[b]].Header == b }

// InLoop reports whether loop holds b, at any depth.
func (f *Flow) InLoop(b Block, loop LoopID) bool {
	id := f.loopOf[b]
	for f.Loops[id].Depth > f.Loops[loop].Depth {
		id = f.Loops[id].Parent
	}
	return id == loop
}

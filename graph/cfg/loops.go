package cfg

import "pablo/internal/base/dense"

// LoopID indexes Flow.Loops. Zero is the function itself.
type LoopID = int32

// Loop is a cycle of blocks, with all those that its back edges close.
type Loop struct {
	Header      Block
	Parent      LoopID
	Depth       int32
	Irreducible bool // it can be entered elsewhere than at Header
	Innermost   bool

	reach       int32 // the least depth-first number of a block that lies above both it and a side entry
	first, size int32 // in a preorder of the forest, it and the loops within it are these
}

type loopForest struct {
	loopOf    []LoopID
	leader    []Block               // union-find: the header of the outermost loop found so far
	entries   [][]Block             // by loop: the sources of side entries that the next loop around it would hold
	waiting   map[Block][]sideEntry // by the nearest block above both ends, in the depth-first tree
	jumps     []Block               // in the depth-first tree, spaced as in the dominator tree; made on demand
	pending   []Block
	unclaimed []int32 // by loop
}

// sideEntry is an edge from source into the loop of header that passes the header by.
type sideEntry struct{ source, header Block }

// FindLoops computes the loop forest by Havlak's method. As Ramalingam showed, that stays near
// linear if each side entry is put aside until a loop could hold its source. It follows Analyze.
func (f *Flow) FindLoops() {
	f.Loops = append(f.Loops[:0], Loop{Header: 0})
	f.entries = append(f.entries[:0], nil)
	f.loopOf = dense.Zeroed(f.loopOf, f.Len())
	f.leader = dense.Filled(f.leader, f.Len(), None)
	f.waiting, f.jumps = nil, f.jumps[:0]
	for i := len(f.preorder) - 1; i > 0; i-- {
		header := f.preorder[i]
		for _, e := range f.waiting[header] {
			id := f.loopOf[f.outermost(e.header)]
			f.entries[id] = append(f.entries[id], e.source)
		}
		for _, p := range f.Preds(header) {
			if f.descends(p, header) {
				f.pending = append(f.pending, p)
			}
		}
		if len(f.pending) > 0 {
			f.collectLoop(header)
		}
	}
	f.numberLoops()
}

// numberLoops gives each loop the end of what is left of its parent's range.
func (f *Flow) numberLoops() {
	loops := f.Loops
	for id := 1; id < len(loops); id++ {
		loops[id].size++
		loops[loops[id].Parent].size += loops[id].size
	}
	loops[0].size++
	f.unclaimed = dense.Zeroed(f.unclaimed, len(loops))
	f.unclaimed[0] = loops[0].size
	for id := len(loops) - 1; id > 0; id-- {
		loop := &loops[id]
		f.unclaimed[id] = f.unclaimed[loop.Parent]
		f.unclaimed[loop.Parent] -= loop.size
		loop.first, loop.Depth = f.unclaimed[loop.Parent], loops[loop.Parent].Depth+1
	}
}

// collectLoop walks back from the pending latches to header.
func (f *Flow) collectLoop(header Block) {
	id := LoopID(len(f.Loops))
	loop := Loop{Header: header, Innermost: true, reach: f.blocks[header].pre}
	f.loopOf[header] = id
	for len(f.pending) > 0 {
		source := dense.Pop(&f.pending)
		b := f.outermost(source)
		switch {
		case b == header:
			continue
		case !f.descends(b, header):
			loop.reach = min(loop.reach, f.putAside(sideEntry{source, header}))
			continue
		}
		f.leader[b] = header
		if inner := f.loopOf[b]; inner != 0 {
			f.Loops[inner].Parent, loop.Innermost = id, false
			loop.reach = min(loop.reach, f.Loops[inner].reach)
			f.pending = append(f.pending, f.entries[inner]...)
		} else {
			f.loopOf[b] = id
		}
		f.pending = append(f.pending, f.Preds(b)...)
	}
	loop.Irreducible = loop.reach < f.blocks[header].pre
	f.Loops, f.entries = append(f.Loops, loop), append(f.entries, nil)
}

// putAside returns the depth-first number of the block at which e waits.
func (f *Flow) putAside(e sideEntry) int32 {
	if f.waiting == nil {
		f.waiting = map[Block][]sideEntry{}
		f.findJumps()
	}
	above := e.header
	for !f.descends(e.source, above) {
		if jump := f.jumps[above]; f.descends(e.source, jump) {
			above = f.blocks[above].parent
		} else {
			above = jump
		}
	}
	f.waiting[above] = append(f.waiting[above], e)
	return f.blocks[above].pre
}

func (f *Flow) findJumps() {
	f.jumps = dense.Zeroed(f.jumps, f.Len())
	depth := make([]int32, f.Len())
	for _, b := range f.preorder[1:] {
		parent := f.blocks[b].parent
		depth[b], f.jumps[b] = depth[parent]+1, parent
		if up := f.jumps[parent]; depth[parent]-depth[up] == depth[up]-depth[f.jumps[up]] {
			f.jumps[b] = f.jumps[up]
		}
	}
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
	return uint32(f.Loops[f.loopOf[b]].first-f.Loops[loop].first) < uint32(f.Loops[loop].size)
}

package regalloc

import "pablo/regalloc/mir"

// segmentID indexes plan.segments. Zero is none.
type segmentID = int32

// A segment is a stretch of one block during which a variable is in some register.
type segment struct {
	span
	v     mir.Var
	block int32
	next  segmentID // the def that overwrites or copies it as it ends

	hint    mir.Reg // a register that one of its operands requires
	color   mir.Reg // the colorer's offer
	in, out mir.Reg // where it really is at its block's start and end

	loaded     bool // it starts with a reload
	read       bool
	exits      bool
	fixedStart bool // its def has a required register
	fixedEnd   bool // its last use has one
	crossing   bool // it outlasts a clobber
	clean      bool // its slot holds the value too
	store      bool // it is stored as it starts
}

type eventKind uint8

const (
	// evictUnused frees a register before an instruction.
	evictUnused eventKind = iota
	// evictUsed frees it once the instruction has read it.
	evictUsed
)

// An event takes a live value out of its register.
type event struct {
	number  int32
	segment segmentID
	kind    eventKind
	store   bool
}

// plan is what the spiller decides.
type plan struct {
	segments  []segment
	segmentOf []segmentID // by operand; zero for a phi that is in memory
	exits     []segmentID
	events    []event
	// links gives, for each edge and each entry segment of its target, the segment that feeds
	// it, or zero if the value comes from memory.
	links      []segmentID
	edgeStores []segmentID
	stores     []storePlan // by variable
	blocked    []blockage
	absent     []mir.Var
}

// A blockage is the units that an instruction's fixed operands and clobbers take at a point.
type blockage struct {
	at    point
	block int32
	units units
}

func (a *Allocator) exitsOf(b int32) []segmentID {
	return a.exits[a.blocks[b].exit.from:a.blocks[b].exit.to]
}

func (a *Allocator) linksOf(e *edge) []segmentID {
	return a.links[e.links:][:a.blocks[e.to].entry.len()]
}

// isPhiOf reports whether one of b's phis defines v.
func (a *Allocator) isPhiOf(v mir.Var, b int32) bool {
	return a.vars[v].defBlock == b && a.vars[v].defIndex < a.blocks[b].phis
}

// source is the variable whose value v takes along e.
func (a *Allocator) source(v mir.Var, e *edge) mir.Var {
	if a.isPhiOf(v, e.to) {
		return a.phiUse(a.defOf(v), e)
	}
	return v
}

// markExits gives each variable that leaves b in a register the returned mark, and its segment.
func (a *Allocator) markExits(b int32) int32 {
	stamp := a.nextStamp()
	for _, s := range a.exitsOf(b) {
		v := &a.vars[a.segments[s].v]
		v.mark, v.scratch = stamp, s
	}
	return stamp
}

// markedExit is v's segment after markExits, or zero.
func (a *Allocator) markedExit(v mir.Var, stamp int32) segmentID {
	if a.vars[v].mark != stamp {
		return 0
	}
	return a.vars[v].scratch
}

func (a *Allocator) linkEdges() {
	a.links = a.links[:0]
	for i := range a.edges {
		e := &a.edges[i]
		e.links = int32(len(a.links))
		stamp := a.markExits(e.from)
		for s := a.blocks[e.to].entry.from; s < a.blocks[e.to].entry.to; s++ {
			a.links = append(a.links, a.markedExit(a.source(a.segments[s].v, e), stamp))
		}
	}
}

package x86

import (
	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

func (e *Emitter) enqueue(b mir.BlockID) {
	if !e.blocks[b].queued {
		e.blocks[b].queued = true
		e.work = append(e.work, b)
	}
}

func (e *Emitter) dequeue() mir.BlockID {
	b := dense.Pop(&e.work)
	e.blocks[b].queued = false
	return b
}

// findLiveRegisters sets each block's liveIn. A set can grow only once for each register.
func (e *Emitter) findLiveRegisters() {
	for b := range mir.BlockID(len(e.blocks)) {
		var exposed, killed regSet
		insts := e.instsOf(b)
		for i := range insts {
			exposed |= insts[i].uses &^ killed
			killed |= insts[i].defs
		}
		e.blocks[b].liveIn = exposed
		e.blocks[b].killed = killed
		e.enqueue(b)
	}
	for len(e.work) > 0 {
		b := e.dequeue()
		for _, p := range e.f.Blocks[b].Preds {
			pred := &e.blocks[p]
			if more := e.blocks[b].liveIn &^ (pred.killed | pred.liveIn); more != 0 {
				pred.liveIn |= more
				e.enqueue(p)
			}
		}
	}
}

// markLiveAfter sets liveAfter on b's instructions, and deletes the moves that nothing reads.
func (e *Emitter) markLiveAfter(b mir.BlockID) {
	var live regSet
	for _, s := range e.f.Blocks[b].Succs {
		live |= e.blocks[s].liveIn
	}
	insts := e.instsOf(b)
	for i := len(insts) - 1; i >= 0; i-- {
		in := &insts[i]
		if in.move && in.defs&live == 0 {
			in.form = nil
			continue
		}
		in.liveAfter = live
		live = live&^in.defs | in.uses
	}
}

// findDirtyUppers sets dirtyIn wherever a long vector may have been used since the last call.
// Code that does not expect that, in a caller or a callee, would run slowly.
func (e *Emitter) findDirtyUppers() {
	for b := range mir.BlockID(len(e.blocks)) {
		if e.blocks[b].dirtyOut {
			e.enqueue(b)
		}
	}
	for len(e.work) > 0 {
		for _, s := range e.f.Blocks[e.dequeue()].Succs {
			succ := &e.blocks[s]
			succ.dirtyIn = true
			if !succ.dirtyOut && !succ.hasCall {
				succ.dirtyOut = true
				e.enqueue(s)
			}
		}
	}
}

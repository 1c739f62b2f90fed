package x86

import (
	"slices"

	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// isBrief reports whether the function is as obj.Code.Brief says.
func (e *Emitter) isBrief() bool {
	const mostInstructions = 1024
	fr := &e.frame
	if len(e.insts) > mostInstructions || fr.pushed()+max(fr.size, redZone) > obj.BriefFrame {
		return false
	}
	if fr.pointer || fr.protected || slices.Contains(fr.saved, RBP) {
		return false
	}
	for b := range mir.BlockID(len(e.blocks)) {
		if e.blocks[b].hasCall || slices.ContainsFunc(e.instsOf(b), mayTakeLong) {
			return false
		}
	}
	return e.isAcyclic()
}

func mayTakeLong(in inst) bool {
	op := in.form.op
	return op == TAILCALL || op == ASSEMBLY || op == REPMOVS || op == REPSTOS
}

// isAcyclic takes away the blocks that nothing leads to, for as long as there are any.
func (e *Emitter) isAcyclic() bool {
	blocks := e.f.Blocks
	ways, ready := make([]int32, len(blocks)), append(e.work[:0], 0)
	for b := range blocks {
		for _, to := range blocks[b].Succs {
			ways[to]++
		}
	}
	for i := 0; i < len(ready) && ways[0] == 0; i++ {
		for _, to := range blocks[ready[i]].Succs {
			if ways[to]--; ways[to] == 0 {
				ready = append(ready, to)
			}
		}
	}
	e.work = ready[:0]
	return len(ready) == len(blocks) && ways[0] == 0
}

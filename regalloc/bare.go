package regalloc

import (
	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// bareLive is the units that hold the values of bare registers around one instruction.
type bareLive struct{ before, after units }

// findBareRegisters finds where bare registers are live, since no variable may be there.
func (a *Allocator) findBareRegisters() {
	a.reserved = a.reserved[:0]
	if !a.readsBare {
		return
	}
	a.reserved = dense.Zeroed(a.reserved, int(a.numbers))
	a.bareIn = dense.Zeroed(a.bareIn, len(a.blocks))
	a.pending = append(a.pending[:0], a.flow.Order...)
	for len(a.pending) > 0 {
		b := dense.Pop(&a.pending)
		var live units
		for _, s := range a.flow.Succs(b) {
			live.add(a.bareIn[s])
		}
		body, head := a.bodyOf(b), a.blocks[b].head
		for i := len(body) - 1; i >= 0; i-- {
			written, read := a.m.clobbers[body[i].Clobbers], units{}
			for _, op := range a.f.OperandsOf(&body[i]) {
				if op.Var == 0 && op.Role == mir.Use {
					read.add(a.m.units[op.Reg])
				} else if op.Var == 0 {
					written.add(a.m.units[op.Reg])
				}
			}
			after := live
			live = live.without(written).or(read)
			a.reserved[head+1+int32(i)] = bareLive{live, after}
		}
		a.reserved[head] = bareLive{live, live}
		if live != a.bareIn[b] {
			a.bareIn[b] = live
			a.pending = append(a.pending, a.flow.Preds(b)...)
		}
	}
}

func (a *Allocator) reservedAt(number int32) bareLive {
	if len(a.reserved) == 0 {
		return bareLive{}
	}
	return a.reserved[number]
}

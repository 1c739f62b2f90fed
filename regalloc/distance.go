package regalloc

import (
	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// Within a block, a distance counts instructions, as in Belady's rule. Across a branch it is
// the distance whose urgency is the expected urgency, so a use on a cold path seems far.
const (
	dead         = -1
	farAway      = 1e9
	horizon      = 32   // the distance at which urgency has halved
	exitDiscount = 1e-3 // a use after the loop is that much less urgent
	callLength   = 16   // a call counts as so many instructions
)

func urgency(distance float32) float32   { return horizon / (horizon + distance) }
func distanceAt(urgency float32) float32 { return horizon/min(max(urgency, 1e-9), 1) - horizon }

type liveOut struct {
	v        mir.Var
	distance float32
}

type distances struct {
	// nextUse gives, for each operand, when its variable is read next, counted from the
	// start of the block, or dead.
	nextUse []float32
	leaving []liveOut
}

// findDistances fills nextUse and the live spans. A first pass over the loops carries
// distances around their back edges.
func (a *Allocator) findDistances() {
	a.nextUse = dense.Filled(a.nextUse, len(a.f.Operands), farAway)
	a.spans = append(a.spans[:0], listedSpan{})
	order := a.flow.Order
	for i := len(order) - 1; i >= 0 && !a.opts.Fast; i-- {
		if a.flow.LoopOf(order[i]) != 0 {
			a.scanBackward(order[i], false)
		}
	}
	for i := len(order) - 1; i >= 0; i-- {
		a.scanBackward(order[i], true)
	}
}

// findLiveOut lists the variables that b hands on.
func (a *Allocator) findLiveOut(b int32) {
	stamp := a.nextStamp()
	a.leaving = a.leaving[:0]
	note := func(v mir.Var, urgency float32) {
		if info := &a.vars[v]; info.mark == stamp {
			info.weight += urgency
		} else {
			info.mark, info.weight = stamp, urgency
			a.leaving = append(a.leaving, liveOut{v: v})
		}
	}
	for _, id := range a.outEdgesOf(b) {
		e := &a.edges[id]
		odds := e.freq / a.blocks[b].freq
		if a.exitsLoop(e) {
			odds *= exitDiscount
		}
		for _, live := range a.liveInsOf(e.to) {
			note(live.v, odds*urgency(live.distance))
		}
		phis := a.phisOf(e.to)
		for i := range phis {
			note(a.phiUse(&phis[i], e), odds*urgency(max(a.nextUse[phis[i].First], 0)))
		}
	}
	for i := range a.leaving {
		a.leaving[i].distance = distanceAt(a.vars[a.leaving[i].v].weight)
	}
}

// scanBackward walks b from its end. A variable is live while its mark is the stamp, and then
// its scratch is the point where its span ends.
func (a *Allocator) scanBackward(b int32, withSpans bool) {
	a.findLiveOut(b)
	info, body, stamp := &a.blocks[b], a.bodyOf(b), a.stamp
	length := float32(len(body))
	for i := range body {
		if body[i].Clobbers != 0 {
			length += callLength
		}
	}
	for _, out := range a.leaving {
		v := &a.vars[out.v]
		v.distance, v.scratch = length+out.distance, info.end()
		if v.unbounded && withSpans && v.defBlock != b {
			a.addSpan(v, info.start(), v.scratch)
		}
	}
	define := func(operand int32, at point) {
		v := &a.vars[a.f.Operands[operand].Var]
		a.nextUse[operand] = v.distance
		if v.mark != stamp {
			a.nextUse[operand], v.scratch = dead, at
		}
		if withSpans {
			a.addSpan(v, at, v.scratch)
		}
	}
	for i := len(body) - 1; i >= 0; i-- {
		inst, number := &body[i], info.head+1+int32(i)
		ops := a.f.OperandsOf(inst)
		for j := range ops {
			switch op := &ops[j]; {
			case op.Var == 0:
			case op.Role != mir.Use:
				define(inst.First+int32(j), writePoint(number, op.Role))
			case a.vars[op.Var].mark == stamp:
				a.nextUse[inst.First+int32(j)] = a.vars[op.Var].distance
			default:
				a.nextUse[inst.First+int32(j)] = dead
			}
		}
		for j := range ops {
			if v := &a.vars[ops[j].Var]; ops[j].Role == mir.Use {
				if v.distance = float32(i); v.mark != stamp {
					v.mark, v.scratch = stamp, usePoint(number)
					if v.unbounded && withSpans && v.defBlock != b {
						a.addSpan(v, info.start(), v.scratch)
					}
				}
			}
		}
	}
	for i := range info.phis {
		define(a.f.Blocks[b].Insts[i].First, info.start())
	}
	liveIns := a.liveInsOf(b)
	for i := range liveIns {
		v := &a.vars[liveIns[i].v]
		liveIns[i].distance = v.distance
		if withSpans {
			a.addSpan(v, info.start(), v.scratch)
		}
	}
}

package record

import (
	"maps"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
)

// A holder is something that a state may list: a variable by its index or, after all those, the
// value of an instruction.
type holder = int32

// states finds what is live at each safepoint of a function.
type states struct {
	liveness ssa.Liveness
	within   map[int32][]holder // by instruction: during a call, or before a Lock
	known    bool               // false without safepoints, or if the states would be too large

	entrySafepoint int32 // the instruction that it precedes, or -1
}

// planSafepoints bounds each loop by a safepoint on its back edges, and recursion by one at the
// start of each function that calls.
func (t *translator) planSafepoints(g *graph.Graph) {
	t.OnBackEdge, t.known, t.entrySafepoint = nil, false, -1
	if !module.Of(g).Safepoints {
		return
	}
	if len(t.source.Callees) > 0 {
		t.entrySafepoint = int32(t.source.Params)
	}
	t.known = t.findLiveness() && t.findStatesWithinBlocks()
	t.OnBackEdge = func(target cfg.Block) { t.safepointBefore(target, deopt.BackEdge) }
}

func (t *translator) safepointBefore(b cfg.Block, reason deopt.Reason) {
	var live []holder
	if t.known {
		live = t.liveness.In(b)
	}
	site, state := t.stateOf(live, reason, b)
	module.SafePoint(&t.Cursor, site, state...)
}

// safepointInCall follows a call, and holds the caller's state in case the callee stops.
func (t *translator) safepointInCall() {
	if module.Of(t.Graph).Safepoints {
		site, state := t.stateHere(deopt.InCall)
		module.SafePoint(&t.Cursor, site, state...)
	}
}

func (t *translator) stateHere(reason deopt.Reason) (*deopt.Site, []graph.Node) {
	var live []holder
	if t.known {
		live = t.within[t.at]
	}
	return t.stateOf(live, reason, t.source.Code[t.at].Block)
}

// stateOf describes some holders. A stack frame is gone after a stop, so the state of a function
// that has Locals is never complete.
func (t *translator) stateOf(live []holder, reason deopt.Reason, b cfg.Block) (*deopt.Site, []graph.Node) {
	site := t.newSite(reason, b)
	site.Complete = t.known && t.source.FrameSize == 0
	t.scratch = t.scratch[:0]
	for _, h := range live {
		if i := h - t.valueHolder(0); i < 0 {
			site.Variables = append(site.Variables, t.source.Variables[h].InState())
			t.scratch = append(t.scratch, t.Get(t.variables[h]))
		} else if site.Complete {
			temporary := Variable{Type: t.source.Code[i].Type}.InState()
			temporary.Temporary = true
			site.Variables, t.scratch = append(site.Variables, temporary), append(t.scratch, t.nodes[i])
		}
	}
	return site, t.scratch
}

func (t *translator) newSite(reason deopt.Reason, b cfg.Block) *deopt.Site {
	module.Of(t.Graph).DeclareRuntime()
	site := &deopt.Site{Reason: reason, Place: t.at, Function: t.source.Name, Block: t.source.Blocks[b].Name}
	if startsBlock(reason) {
		site.Place = b
	}
	return site
}

func (t *translator) valueHolder(instruction int32) holder {
	return holder(len(t.source.Variables)) + instruction
}

// eachRead gives read the holders that instruction i needs.
func (t *translator) eachRead(i int32, read func(holder)) {
	in := &t.source.Code[i]
	if in.Kind == Get {
		read(holder(in.Aux))
	}
	for _, operand := range t.source.operandsOf(in) {
		if t.source.Code[operand].Kind != Constant {
			read(t.valueHolder(operand))
		}
	}
}

// written is the holder that instruction i gives a value.
func (t *translator) written(i int32) holder {
	if in := &t.source.Code[i]; in.Kind == Set {
		return holder(in.Aux)
	}
	return t.valueHolder(i)
}

// findLiveness counts the parameters as given before the first block.
func (t *translator) findLiveness() bool {
	source, l := t.source, &t.liveness
	l.Reset(len(source.Variables) + len(source.Code))
	for _, b := range t.flow.Order {
		for i := max(source.Blocks[b].First, int32(source.Params)); i < source.Blocks[b].End; i++ {
			t.eachRead(i, func(h holder) { l.Read(b, h) })
			l.Write(b, t.written(i))
		}
	}
	return l.Solve(t.flow)
}

// findStatesWithinBlocks walks back through each block that calls or locks. Like Solve, it gives
// up if the answer is far larger than the function.
func (t *translator) findStatesWithinBlocks() bool {
	source, budget := t.source, 1<<20+64*len(t.source.Code)
	t.within = map[int32][]holder{}
	mayStop := func(in Instruction) bool { return in.Kind == Call || in.Kind == Lock }
	for _, b := range t.flow.Order {
		block := &source.Blocks[b]
		if !slices.ContainsFunc(source.Code[block.First:block.End], mayStop) {
			continue
		}
		live := map[holder]bool{}
		add := func(h holder) { live[h] = true }
		note := func(i int32) {
			t.within[i] = slices.Sorted(maps.Keys(live))
			budget -= len(live)
		}
		for _, next := range t.flow.Succs(b) {
			for _, h := range t.liveness.In(next) {
				add(h)
			}
		}
		for i := block.End - 1; i >= block.First; i-- {
			if delete(live, t.written(i)); source.Code[i].Kind == Call {
				note(i)
			}
			if t.eachRead(i, add); source.Code[i].Kind == Lock {
				note(i)
			}
			if budget < 0 {
				return false
			}
		}
	}
	return true
}

package pablo

import (
	"maps"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
)

// role is what safepoints need to know of an instruction.
type role uint8

const (
	computes role = iota
	constant      // no state holds it, since the interpreter can make it again
	reads         // the variable in aux
	writes        // the variable in aux
	calls
	locks
)

// A holder is something that a state may list: a variable by its index or, after all those, the
// value of an instruction.
type holder = int32

// states finds what is live at each safepoint of a function.
type states struct {
	liveness ssa.Liveness
	within   map[int32][]holder // by instruction: during a call, or before a Lock
	known    bool               // false without safepoints, or if the states would be too large
	sites    int

	entrySafepoint int32 // the instruction that it precedes, or -1
}

// planSafepoints bounds each loop by a safepoint on its back edges, and recursion by one at the
// start of each function that calls.
func (t *translator) planSafepoints() {
	t.OnBackEdge, t.known, t.sites, t.entrySafepoint = nil, false, 0, -1
	if !module.Of(t.Graph).Safepoints {
		return
	}
	if len(t.source.callees) > 0 {
		t.entrySafepoint = int32(len(t.source.params))
	}
	t.known = t.findLiveness() && t.findStatesWithinBlocks()
	t.OnBackEdge = func(target cfg.Block) { t.safepointBefore(target, deopt.BackEdge) }
}

func (t *translator) safepointAtEntry() { t.safepointBefore(0, deopt.Entry) }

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
	return t.stateOf(live, reason, t.source.code[t.at].block)
}

// stateOf describes some holders. A stack frame is gone after a stop, so the state of a function
// that has Locals is never complete.
func (t *translator) stateOf(live []holder, reason deopt.Reason, b cfg.Block) (*deopt.Site, []graph.Node) {
	site := t.newSite(reason, b)
	site.Complete = t.known && t.source.frameSize == 0
	t.scratch = t.scratch[:0]
	for _, h := range live {
		if i := h - t.valueHolder(0); i < 0 {
			site.Variables = append(site.Variables, t.source.variables[h].inState())
			t.scratch = append(t.scratch, t.Get(t.variables[h]))
		} else if site.Complete {
			temporary := variable{typ: t.source.code[i].typ}.inState()
			temporary.Temporary = true
			site.Variables, t.scratch = append(site.Variables, temporary), append(t.scratch, t.nodes[i])
		}
	}
	return site, t.scratch
}

func (t *translator) newSite(reason deopt.Reason, b cfg.Block) *deopt.Site {
	module.Of(t.Graph).DeclareRuntime()
	t.sites++
	return &deopt.Site{Reason: reason, ID: t.sites, Function: t.source.name, Block: t.source.blocks[b].name}
}

func (t *translator) valueHolder(instruction int32) holder {
	return holder(len(t.source.variables)) + instruction
}

// eachRead gives read the holders that instruction i needs.
func (t *translator) eachRead(i int32, read func(holder)) {
	in := &t.source.code[i]
	if in.role == reads {
		read(holder(in.aux))
	}
	for _, operand := range t.source.operands[in.first:][:in.count] {
		if t.source.code[operand].role != constant {
			read(t.valueHolder(operand))
		}
	}
}

// written is the holder that instruction i gives a value.
func (t *translator) written(i int32) holder {
	if in := &t.source.code[i]; in.role == writes {
		return holder(in.aux)
	}
	return t.valueHolder(i)
}

// findLiveness counts the parameters as given before the first block.
func (t *translator) findLiveness() bool {
	source, l := t.source, &t.liveness
	l.Reset(len(source.variables) + len(source.code))
	for _, b := range t.flow.Order {
		for i := max(source.blocks[b].first, int32(len(source.params))); i < source.blocks[b].end; i++ {
			t.eachRead(i, func(h holder) { l.Read(b, h) })
			l.Write(b, t.written(i))
		}
	}
	return l.Solve(&t.flow)
}

// findStatesWithinBlocks walks back through each block that calls or locks. Like Solve, it gives
// up if the answer is far larger than the function.
func (t *translator) findStatesWithinBlocks() bool {
	source, budget := t.source, 1<<20+64*len(t.source.code)
	t.within = map[int32][]holder{}
	for _, b := range t.flow.Order {
		block := &source.blocks[b]
		if !slices.ContainsFunc(source.code[block.first:block.end], func(in instruction) bool { return in.role == calls || in.role == locks }) {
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
		for i := block.end - 1; i >= block.first; i-- {
			if delete(live, t.written(i)); source.code[i].role == calls {
				note(i)
			}
			if t.eachRead(i, add); source.code[i].role == locks {
				note(i)
			}
			if budget < 0 {
				return false
			}
		}
	}
	return true
}

func (v variable) inState() deopt.Variable {
	kind := deopt.Integer
	switch {
	case v.typ.is(signeds):
		kind = deopt.Signed
	case v.typ.is(floats):
		kind = deopt.Float
	case v.typ == Ptr:
		kind = deopt.Pointer
	}
	return deopt.Variable{Name: v.name, Bits: v.typ.inGraph().Bits(), Kind: kind}
}

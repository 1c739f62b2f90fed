package x86

import (
	"pablo/graph"
	"pablo/internal/debug/locate"
	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// The emitter tells Options.Trace, if there is one, what it writes.

// tracing is what the emitter keeps for that.
type tracing struct {
	spots []spot // by mark
	kind  obj.MarkKind

	entry      graph.Position
	entryLine  int32
	hasBegun   bool // some instruction has been in its turn
	isJumpedTo bool // none has since the target of a jump
}

func (e *Emitter) startTrace() {
	t := e.options.Trace
	if t == nil {
		return
	}
	t.Reset()
	e.tracing = tracing{spots: e.tracing.spots[:0]}
	t.HomeOf = e.homeOf
	for r := range mir.Reg(locate.FirstSlot) {
		t.Cells = append(t.Cells, describeRegister(r))
	}
	for slot := range int32(len(e.f.Slots)) {
		t.Cells = append(t.Cells, e.frame.describe(obj.InFrame, memory{space: spaceSlot, ref: slot}))
	}
	// The parameters are there before the prologue.
	for i := range e.f.Blocks[0].Insts {
		if entry := &e.f.Blocks[0].Insts[i]; entry.Op == ENTRY {
			e.tracing.entry, e.tracing.entryLine = graph.Position(entry.Position), entry.Line
			e.traceDefs(entry)
		}
	}
}

func (e *Emitter) homeOf(n graph.Node) locate.Home {
	home := FrameOf(e.f).HomeOf(n)
	if a := home.Address; a.Space == Object || a.Space == Incoming {
		return locate.Home{Fixed: e.frame.describe(obj.FrameAddress, memory{space: a.Space, ref: a.Ref, disp: a.Disp})}
	}
	return locate.Home{Var: e.original(home.Var)}
}

// findMoved applies Options.IsMoved. What the allocator has added has no node, and goes with the rest of its line.
func (e *Emitter) findMoved() {
	if e.options.IsMoved == nil {
		return
	}
	for b := range mir.BlockID(len(e.blocks)) {
		for rest := e.instsOf(b); len(rest) > 0; {
			origin, count, isMoved := rest[0].source().Origin, 0, false
			for ; count < len(rest) && rest[count].source().Origin == origin; count++ {
				isMoved = isMoved || e.options.IsMoved(graph.Node(rest[count].source().node), graph.Position(origin.Position))
			}
			for i := range count {
				rest[i].isMoved = isMoved
			}
			rest = rest[count:]
		}
	}
}

// original is the variable whose value v has.
func (e *Emitter) original(v mir.Var) mir.Var {
	for copied := FrameOf(e.f).Copied; int(v) < len(copied) && copied[v] != 0; {
		v = copied[v]
	}
	return v
}

func describeRegister(r mir.Reg) obj.Value {
	const firstVector, firstHighVector = 17, 67 // as the psABI numbers xmm0 and xmm16
	v := obj.Value{Kind: obj.InRegister}
	switch {
	case r == 0 || r >= K0:
		return obj.Value{}
	case r < XMM0:
		v.Register = dwarfNumbers[r]
	case numbers[r] < 16:
		v.Register = firstVector + numbers[r]
	default:
		v.Register = firstHighVector + numbers[r] - 16
	}
	return v
}

// describe counts from the caller's stack pointer where it can, as that holds in the prologue too.
func (fr *frame) describe(kind obj.ValueKind, m memory) obj.Value {
	isFixed := !fr.realigned() || m.space == Incoming
	fr.resolve(&m)
	switch {
	case !isFixed:
		return obj.Value{Kind: kind, Register: dwarfNumbers[m.base], Number: int64(m.disp)}
	case m.base == reg(RBP):
		return obj.Value{Kind: kind, Register: obj.CallFrame, Number: int64(m.disp) - 16}
	}
	return obj.Value{Kind: kind, Register: obj.CallFrame, Number: int64(m.disp) - fr.size - fr.pushed()}
}

// mark starts an instruction.
func (e *Emitter) mark() {
	if e.options.Trace != nil {
		e.markAs(e.tracing.kind, e.code.here())
	}
}

func (e *Emitter) markAs(kind obj.MarkKind, at spot) {
	m, position := obj.Mark{Text: int32(len(e.text)), Kind: kind}, e.tracing.entry
	if kind != obj.InPrologue {
		position = graph.Position(e.source.Position)
	}
	if kind == obj.InBody || kind == obj.InCallee {
		m.Line = e.source.Line
	}
	switch t := &e.tracing; {
	case kind != obj.InBody || m.Line == 0:
	case !e.source.isMoved:
		if t.hasBegun = true; t.isJumpedTo {
			m.Turn, t.isJumpedTo = obj.JumpedTo, false
		}
	case t.hasBegun:
		m.Turn = obj.Moved
	default: // a breakpoint on the function stops here, and is to see the parameters as they came
		m.Line, m.Turn, position = t.entryLine, obj.Moved, t.entry
	}
	e.options.Trace.Mark(m, position)
	e.tracing.spots = append(e.tracing.spots, at)
}

// traceWritten follows each instruction, the emitter's own too.
func (e *Emitter) traceWritten(in *inst) {
	t, written := e.options.Trace, regSet(0)
	for i := 0; t.FollowsValues && i < len(in.form.params); i++ {
		if p := &in.form.params[i]; p.role != mir.Use && p.kinds&kindRegister != 0 {
			written |= in.regs[p.place].set()
		}
	}
	t.Clobber(uint64(written))
	switch in.form.op {
	case CALL:
		t.Clobber(uint64(e.destroyed))
		lastByte := e.code.here()
		lastByte.bytes--
		e.markAs(obj.InCallee, lastByte)
	case RET, opJump, UD2:
		t.Stop()
	}
}

// traceResults follows all that was written for one of the function's own instructions.
func (e *Emitter) traceResults(in *inst) {
	t := e.options.Trace
	if t == nil || !t.FollowsValues || in.from == nil {
		return
	}
	switch operands := e.f.OperandsOf(in.from); {
	case in.updatesSlot:
		t.Define(locate.FirstSlot+locate.Cell(in.ref), e.original(operands[0].Var))
	case in.from.Op == mir.Copy || in.from.Op == mir.Spill || in.from.Op == mir.Reload:
		t.Move(cellOf(&operands[0]), cellOf(&operands[1]))
	case in.from.Op != ENTRY:
		t.Clobber(uint64(in.defs))
		e.traceDefs(in.from)
	}
}

func (e *Emitter) traceDefs(from *mir.Inst) {
	for _, o := range e.f.OperandsOf(from) {
		if o.Role != mir.Use && o.Var != 0 {
			e.options.Trace.Define(cellOf(&o), e.original(o.Var))
		}
	}
}

// traceMerged starts a block. The moves into a register that nothing reads have been dropped.
func (e *Emitter) traceMerged(b mir.BlockID) {
	for _, o := range e.f.Blocks[b].Merged {
		isFilled := o.Slot != 0 || e.options.Quick || e.blocks[b].liveIn&reg(o.Reg).set() != 0
		if isFilled && e.options.Trace != nil {
			e.options.Trace.Define(cellOf(&o), e.original(o.Var))
		}
	}
}

func cellOf(o *mir.Operand) locate.Cell {
	if o.Slot != 0 {
		return locate.FirstSlot + locate.Cell(o.Slot-1)
	}
	return locate.Cell(o.Reg)
}

// traceWays notes that control may go on to any of b's successors, though no branch says so.
func (e *Emitter) traceWays(b mir.BlockID) {
	for i := 0; e.options.Trace != nil && i < len(e.f.Blocks[b].Succs); i++ {
		e.options.Trace.Branch(int32(e.succ(b, i)))
	}
}

// finishTrace follows the layout of the code.
func (e *Emitter) finishTrace() {
	for i := 0; e.options.Trace != nil && e.options.Bytes && i < len(e.tracing.spots); i++ {
		e.options.Trace.Marks[i].Offset = e.code.offset(e.tracing.spots[i])
	}
}

package x86

import (
	"fmt"
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/base/diag"
	"pablo/internal/debug/locate"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// Options say how to emit a function.
type Options struct {
	CPU      cpu.Features
	File     *obj.File    // names the symbols; it is only read
	Symbol   obj.SymbolID // the function's own, which keeps its labels apart from others'
	Guard    obj.SymbolID // if set, canaries copy this near word and not the C library's
	Bytes    bool         // fill Code.Bytes and Code.CFI
	Assembly bool         // fill Code.Assembly
	Quick    bool         // skip the peepholes and the alignment of loops

	// Comment, if set, gives a comment for an instruction's first line of assembly, or "".
	Comment func(line, node int32) string
	// Listing, if set, is given each line of assembly. The text is valid only during the call.
	Listing func(text []byte, line, node int32)
	// Trace, if set, is told what debug information needs.
	Trace *locate.Trace
	// IsMoved, if set, tells the trace which instructions run out of their turn in the source.
	IsMoved func(graph.Node, graph.Position) bool
}

// source is where an instruction came from.
type source struct {
	mir.Origin
	node    int32
	isMoved bool
}

func (in *inst) source() source {
	if in.from == nil {
		return source{}
	}
	return source{in.from.Origin, in.from.Node, in.isMoved}
}

// Emitter turns allocated functions into code, one at a time, and keeps its memory for the next.
// The zero value is ready to use.
type Emitter struct {
	f       *mir.Func
	options Options

	insts     []inst
	blocks    []block
	clobbers  [clobbersSwitch + 1]regSet
	loads     loads
	work      []mir.BlockID
	order     []mir.BlockID
	firstEdge mir.BlockID
	frame     frame
	early     earlyExits
	tables    [][]label
	exits     []exit
	calls     callRanges

	code       assembler
	text       []byte
	source     source
	commented  source
	frameBase  mir.Reg // the register from which the unwinder finds the caller's frame
	outOfReach bool
	prefixed   bool   // the next instruction has begun
	destroyed  regSet // by the instruction at hand
	tracing    tracing

	firstStatement obj.Place   // that has text
	fault          *diag.Error // of a statement
}

// Emit gives the code of f, whose registers are allocated. It does not change f.
func (e *Emitter) Emit(f *mir.Func, options Options) (*obj.Code, error) {
	e.f, e.options = f, options
	if err := e.checkBars(); err != nil {
		return nil, err
	}
	e.decode()
	if e.findMoved(); !options.Quick {
		e.improve()
	}
	if err := e.layOutFrame(); err != nil {
		return nil, err
	}
	e.findDirtyUppers()
	e.firstEdge = e.firstEdgeBlock()
	e.findEarlyExits()
	e.orderBlocks()
	e.putFunction()
	if e.fault != nil {
		return nil, e.fault
	}
	if e.outOfReach {
		return nil, fmt.Errorf("%s has an address more than 2 GiB from its stack frame", f.Name)
	}

	code := &obj.Code{Align: functionAlign}
	if constants := FrameOf(f).Constants; len(constants)+len(e.tables) > 0 {
		const entryAlign = 4
		code.Pool = &obj.Pool{Align: max(poolAlign(len(constants)), entryAlign), AssemblyStart: len(e.text)}
	}
	if options.Bytes {
		e.code.finish(code, FrameOf(f).Constants, e.tables)
		code.Exits, code.Brief = e.finishExits(), e.isBrief()
	}
	if e.finishTrace(); options.Assembly {
		e.printData(FrameOf(f))
		code.Assembly = slices.Clone(e.text)
	}
	code.Relocs, code.Exceptions = e.code.relocs(), e.exceptionTable()
	code.Statement = e.firstStatement
	return code, nil
}

func (e *Emitter) putFunction() {
	e.code.reset(len(e.blocks))
	e.text = e.text[:0]
	e.tables = dense.Zeroed(e.tables, len(FrameOf(e.f).JumpTables))
	e.source, e.commented = source{}, source{}
	e.frameBase = RSP
	e.outOfReach, e.firstStatement, e.fault = false, obj.Place{}, nil
	e.directive(".cfi_startproc")
	e.startTrace()
	e.startCallRanges()
	if e.tracing.kind = obj.InPrologue; FrameOf(e.f).LandingMark {
		e.put(&inst{form: formOf(opEndbr, 0)})
	}
	e.tracing.kind = obj.InBody
	exitsRemain := e.putEarlyTests()
	if exitsRemain {
		e.unwind(unwinding{op: cfaRemember}, "remember_state")
	}
	e.source, e.tracing.kind = source{}, obj.InPrologue
	e.prologue()
	e.tracing.kind = obj.InBody
	e.putAll(e.early.waiting)
	e.jump(e.blocks[e.early.start].target, e.order[0])
	for i, b := range e.order {
		next := mir.BlockID(-1)
		if i+1 < len(e.order) {
			next = e.order[i+1]
		}
		if e.blocks[b].aligned {
			e.code.align()
			e.directive(".p2align 4")
		}
		e.label(label(b))
		if preds := e.f.Blocks[b].Preds; i > 0 && (len(preds) != 1 || preds[0] != e.order[i-1]) {
			e.tracing.isJumpedTo = true
		}
		if e.blocks[b].landing && e.options.File.TracksBranches {
			e.put(&inst{form: formOf(opEndbr, 0)})
		}
		e.putBlock(b, next)
	}
	e.source = source{}
	e.putSmashed()
	if exitsRemain {
		e.unwind(unwinding{op: cfaRestore}, "restore_state")
		e.putUnlikelyExits()
	}
	e.source = source{}
	e.mark()
	e.directive(".cfi_endproc")
}

// putBlock writes b, which next follows.
func (e *Emitter) putBlock(b, next mir.BlockID) {
	dirty := e.blocks[b].dirtyIn
	insts := e.instsOf(b)
	e.traceMerged(b)
	for i := range insts {
		in := &insts[i]
		e.source, e.destroyed = in.source(), in.defs
		op := in.form.op
		if op == NOP && i == len(insts)-1 && len(e.f.Blocks[b].Succs) == 1 && e.succ(b, 0) != next {
			e.jump(e.succ(b, 0), next)
			return
		}
		if op > FRAMEADDRESS {
			dirty = dirty || in.size > 16
			e.putSelected(in)
			e.traceResults(in)
			continue
		}
		if op <= RET {
			if dirty && in.size == 0 {
				e.put(&inst{form: formOf(opVzeroupper, 0)})
			}
			dirty, in.size = in.size > 16, 0
		}
		r := mir.Reg(in.regs[nowhere])
		switch op {
		case ENTRY:
		case RET, TAILCALL:
			e.leave(in, next >= 0)
		case JCC:
			e.putBranch(in.cond, e.succ(b, 0), e.succ(b, 1), next)
			return
		case SWITCH:
			e.putSwitch(b, r, int32(in.imm))
			e.traceWays(b)
			return
		case CALL:
			e.putCall(in, b)
			e.noteExit(in)
		case TLSADDRESS, TLSBASE:
			e.putTLSCall(in)
		case ALLOCA:
			e.allocate(r)
		case STACKSAVE:
			e.putMove(r, RSP)
		case STACKRESTORE:
			e.putMove(RSP, r)
		case FRAMEADDRESS:
			e.putMove(r, RBP)
		default:
			e.putSelected(in)
		}
		if e.traceResults(in); in.caught {
			e.traceWays(b)
		}
	}
	if len(e.f.Blocks[b].Succs) == 0 {
		return
	}
	switch to, isWarm := e.succ(b, 0), e.f.Blocks[b].Freq >= warmFrequency; {
	case to != next && !dirty && isWarm && e.isShortReturn(to):
		e.source = e.instsOf(to)[0].source()
		e.traceMerged(to)
		e.leave(&e.instsOf(to)[0], next >= 0)
	case to != next && e.isShortDispatch(to):
		e.putBlock(to, next)
	default:
		e.jump(to, next)
	}
}

// isShortDispatch reports whether b does little but jump through a table, in a loop, as in an interpreter.
// A copy of it saves a jump, and the processor predicts each copy by itself.
func (e *Emitter) isShortDispatch(b mir.BlockID) bool {
	const maxInsts = 6
	insts := e.instsOf(b)
	if e.options.Quick || len(insts) == 0 || len(insts) > maxInsts || e.f.Blocks[b].Freq < hotFrequency {
		return false
	}
	isSpecial := func(in inst) bool { return in.form.op <= FRAMEADDRESS || in.form.op == ASSEMBLY }
	return insts[len(insts)-1].form.op == SWITCH && !slices.ContainsFunc(insts[:len(insts)-1], isSpecial)
}

// isShortReturn reports whether b only returns, in hardly more bytes than a jump to it takes.
func (e *Emitter) isShortReturn(b mir.BlockID) bool {
	insts := e.instsOf(b)
	return len(insts) == 1 && insts[0].form.op == RET && len(e.frame.saved) <= 2 && !e.frame.protected &&
		!FrameOf(e.f).Compact
}

func (e *Emitter) jump(to, next mir.BlockID) {
	if to != next {
		e.branch(always, label(to))
	}
}

func (e *Emitter) putBranch(c Cond, then, otherwise, next mir.BlockID) {
	likelier := e.f.Blocks[otherwise].Freq > e.f.Blocks[then].Freq
	if then == next || otherwise != next && likelier {
		c, then, otherwise = c.Not(), otherwise, then
	}
	switch {
	case then == otherwise:
	case c == FloatEqual:
		e.branch(Parity, label(otherwise))
		e.branch(Equal, label(then))
	case c == FloatNotEqual:
		e.branch(NotEqual, label(then))
		e.branch(Parity, label(then))
	default:
		e.branch(c, label(then))
	}
	e.jump(otherwise, next)
}

func (e *Emitter) putSwitch(b mir.BlockID, index mir.Reg, table int32) {
	if e.tables[table] == nil {
		for _, position := range FrameOf(e.f).JumpTables[table] {
			e.tables[table] = append(e.tables[table], label(e.succ(b, int(position))))
		}
	}
	base, target := R11, R10
	if index == base {
		base, target = target, base
	}
	e.putLea(base, memory{space: spaceTable, ref: table})
	e.put(regMem(formOf(MOVSXD, 0), 8, target, memory{base: reg(base), index: reg(index), scale: 4}))
	e.putRegs(ADD, target, base)
	jump := regReg(formOf(opJump, formIndirect), 0, 0, target)
	if e.options.File.TracksBranches {
		jump.mode = modeUntracked // the table is in read-only memory, and the index is in range
	}
	e.put(jump)
}

// leave writes the epilogue, then in: a return or a tail call.
func (e *Emitter) leave(in *inst, codeFollows bool) {
	if e.frame.protected {
		e.checkCanary(in)
		codeFollows = true
	}
	base, remember := e.frameBase, codeFollows && !e.frame.isEmpty()
	if remember {
		e.unwind(unwinding{op: cfaRemember}, "remember_state")
	}
	e.tracing.kind = obj.InEpilogue
	e.epilogue()
	e.tracing.kind = obj.InBody
	e.putDeparture(in)
	if remember {
		e.unwind(unwinding{op: cfaRestore}, "restore_state")
	}
	e.frameBase = base
}

func (e *Emitter) putDeparture(in *inst) {
	last := &inst{form: in.form, memory: in.memory}
	switch in.form {
	case formOf(TAILCALL, 0):
		last.form = formOf(opJump, 0)
	case formOf(TAILCALL, formIndirect):
		last = regReg(formOf(opJump, formIndirect), 0, 0, R11)
		last.mode = in.mode & modeUntracked
	}
	e.put(last)
}

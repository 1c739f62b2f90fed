package llvm

import (
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// A C++20 coroutine becomes three functions, each built from the whole body. The ramp is the function itself, and runs
// up to the first suspension. The other two take the frame, and enter the body just after the suspension that the frame
// names, one to resume it and one to destroy it. What must outlast a suspension lives in the frame. That starts with
// the addresses of those two and then the promise, as LLVM's and GCC's do, so any compiler's code can hold a handle.

// entrance says which function is built from a body.
type entrance uint8

const (
	fromStart entrance = iota
	toResume
	toDestroy
	toDoNothing // it has no body
)

// coroutineStep marks the intrinsics that shape a coroutine.
type coroutineStep uint8

const (
	stepID coroutineStep = 1 + iota
	stepBegin
	stepSave
	stepSuspend
	stepEnd
	stepInRamp
)

// The start of a frame. The first word is null once the coroutine is done.
const (
	resumeOffset  = 0
	destroyOffset = 8
	headerBytes   = 16
)

var takesFrame = &graph.Signature{Params: []graph.Param{{Type: graph.Ptr}}}

// addEntrances gives a coroutine its other two functions.
func (t *topLevel) addEntrances(ramp *module.Function, from body) {
	const inherited = frameAttrs&^graph.AlwaysInline | bodyAttrs | graph.NoBuiltins
	for i, suffix := range [...]string{".resume", ".destroy"} {
		own := t.module.Symbols[ramp.Symbol]
		s := obj.Symbol{Name: own.Name + suffix, Section: own.Section, Comdat: own.Comdat}
		from.entrance = toResume + entrance(i)
		f := t.addLocalFunction(s, from)
		f.Attrs, f.Hardening, from.function.entrances[i] = ramp.Attrs&inherited, ramp.Hardening, f.Symbol
	}
}

func (t *topLevel) addLocalFunction(s obj.Symbol, from body) *module.Function {
	s.Kind, s.Linkage, s.Defined = obj.Function, obj.Internal, true
	if t.unit.globals[s.Name] != nil {
		s.Linkage = obj.Private
	}
	f := t.module.NewFunction(t.module.Add(s), takesFrame)
	t.module.Functions, t.unit.bodies = append(t.module.Functions, f), append(t.unit.bodies, from)
	return f
}

// addIdleCoroutine makes the frame of std::noop_coroutine, if the file asks for it.
func (t *topLevel) addIdleCoroutine() {
	if g := t.unit.globals["llvm.coro.noop"]; g != nil {
		idle := t.addLocalFunction(obj.Symbol{Name: "noop.resume"}, body{function: g, entrance: toDoNothing}).Symbol
		t.unit.idleFrame = t.module.Add(obj.Symbol{
			Name: "noop.frame", Linkage: obj.Private, Defined: true, ReadOnly: true, Size: headerBytes, Align: 8,
			Relocs: []obj.Reloc{{Offset: resumeOffset, Symbol: idle}, {Offset: destroyOffset, Symbol: idle}},
		})
	}
}

func buildIdle(f *module.Function) {
	f.Graph = f.NewGraph(1)
	entry := graph.Cursor{Graph: f.Graph, Control: graph.EntryControl, Memory: graph.EntryMemory}
	entry.Return()
}

func coroutineIntrinsics() map[string]*intrinsic {
	within := func(pattern string, step coroutineStep, build func(b *builder, c *call) graph.Node) *intrinsic {
		i := single(pattern, func(b *builder, c *call) graph.Node {
			if b.coroutine == nil {
				b.p.failAt(c.pos, "this intrinsic needs a function that is marked presplitcoroutine")
			}
			return build(b, c)
		})
		i.step = step
		return i
	}
	constant := func(pattern string, step coroutineStep, of func(b *builder) int64) *intrinsic {
		return within(pattern, step, func(b *builder, c *call) graph.Node { return b.Const(c.result, of(b)) })
	}
	inRamp := func(b *builder) int64 { return int64(1 - min(b.entrance, 1)) }
	frame := func(b *builder, c *call) graph.Node { return b.frame(c.pos) }
	return map[string]*intrinsic{
		"coro.id":         constant("bkppp", stepID, inRamp),
		"coro.alloc":      constant("bb", 0, inRamp), // no frame is put on its caller's stack
		"coro.is_in_ramp": constant("b", stepInRamp, inRamp),
		"coro.size":       constant("n", 0, func(b *builder) int64 { return b.coroutine.size }),
		"coro.align":      constant("n", 0, func(b *builder) int64 { return b.coroutine.align }),
		"coro.begin":      within("pbp", stepBegin, (*builder).buildBegin),
		"coro.frame":      within("p", 0, frame),
		"coro.free":       within("pbp", 0, func(_ *builder, c *call) graph.Node { return c.args[1] }),
		"coro.save":       within("bp", stepSave, (*builder).buildSave),
		"coro.suspend":    within("cbk", stepSuspend, (*builder).buildSuspend),
		"coro.end":        within("bpk*|vpk*", stepEnd, (*builder).buildEnd),

		"coro.noop": single("p", func(b *builder, _ *call) graph.Node {
			return ir.Global(b.Graph, b.p.unit.idleFrame)
		}),
		"coro.done": single("bp", func(b *builder, c *call) graph.Node {
			return b.CompareConst(graph.Eq, b.Load(graph.Ptr, c.args[0], 0), 0)
		}),
		"coro.promise": single("ppkk", func(b *builder, c *call) graph.Node {
			offset := max(b.Aux(c.args[1]), headerBytes)
			if fromPromise := !b.Is(c.args[2], 0); fromPromise {
				offset = -offset
			}
			return b.Offset(c.args[0], offset)
		}),
	}
}

// isCoroutineCall reports whether an intrinsic stands for a call of a function, which may unwind.
func isCoroutineCall(name string) bool {
	return name == "llvm.coro.resume" || name == "llvm.coro.destroy" ||
		strings.HasPrefix(name, "llvm.coro.await.suspend.")
}

// parseCoroutineCall reads one of those, from its name on, as that call.
func (p *parser) parseCoroutineCall(in *instruction, name string) (mayUnwind bool) {
	pos := p.start
	p.next()
	p.parseArguments(false, false)
	p.parseCallAttrs()
	signature, pattern, isAwait := takesFrame, "vp", strings.Contains(name, "await")
	if isAwait {
		pattern = "vppp|bppp"
	}
	if !p.matches(pattern, 0, in.typ, p.stack) {
		p.failAt(pos, "the arguments or the result do not suit @%s", shorten(name))
	}
	if isAwait {
		// The last argument is a function of the others.
		p.stack = slices.Insert(p.stack[:2], 0, p.stack[2])
		signature = &graph.Signature{Params: slices.Repeat(takesFrame.Params, 2)}
		if in.typ != typeVoid {
			signature.Results = []graph.Param{{Type: graph.I1}}
		} else if strings.HasSuffix(name, ".handle") {
			signature.Results, p.transfers = takesFrame.Params, append(p.transfers, int32(len(p.code)-1))
		}
	} else {
		offset := int64(resumeOffset)
		if name == "llvm.coro.destroy" {
			offset = destroyOffset
		}
		p.stack = slices.Insert(p.stack, 0, p.loadExpression(typePtr, p.stack[0], offset))
	}
	in.aux = int64(len(p.sites))
	p.sites = append(p.sites, graph.CallSite{Signature: signature, Attrs: p.attrs.Attrs & graph.NoUnwind})
	return p.attrs.Attrs&graph.NoUnwind == 0
}

// loadExpression is an operand that reads memory where it is used.
func (p *parser) loadExpression(id typeID, base operand, offset int64) operand {
	address, loaded, first := operand{typ: typePtr, pos: base.pos}, operand{typ: id, pos: base.pos}, len(p.stack)
	p.push(base)
	p.finishExpression(&address, instruction{opcode: opElementPointer, typ: typePtr, aux: offset}, first)
	p.push(address)
	p.finishExpression(&loaded, instruction{opcode: opLoad, typ: id}, first)
	return loaded
}

// hasFrame reports whether the coroutine is sure to have begun.
func (b *builder) hasFrame() bool {
	co := b.coroutine
	return co.frame != graph.None && (b.entrance != fromStart || b.flow.Dominates(co.beginsIn, b.block))
}

func (b *builder) frame(pos int32) graph.Node {
	if !b.hasFrame() {
		b.p.failAt(pos, "the coroutine's frame is needed where it may not have begun")
	}
	return b.coroutine.frame
}

func (b *builder) buildBegin(c *call) graph.Node {
	co := b.coroutine
	if b.entrance != fromStart {
		b.p.failAt(c.pos, "a coroutine can begin only once")
	}
	co.frame = c.args[1]
	for i, offset := range [...]int64{resumeOffset, destroyOffset} {
		b.Store(b.Offset(co.frame, offset), ir.Global(b.Graph, b.function.entrances[i]), 0)
	}
	for local := range int32(len(b.states)) {
		if b.isKnown(local) {
			b.keepInFrame(local)
		}
	}
	return co.frame
}

// buildSave notes in the frame where the coroutine is about to stop. Another thread may resume it from then on.
func (b *builder) buildSave(c *call) graph.Node {
	if number, found := b.coroutine.suspensionAt[c.pos]; found {
		b.markSuspended(c.pos, number, b.coroutine.suspensions[number].isFinal)
	}
	return b.Bool(false)
}

func (b *builder) markSuspended(pos int32, number int, isDone bool) {
	frame := b.frame(pos)
	b.Store(b.Offset(frame, b.coroutine.stateOffset), b.Const(graph.I32, int64(number)), 0)
	if isDone {
		b.Store(b.Offset(frame, resumeOffset), b.Const(graph.Ptr, 0), 0)
	}
}

// buildSuspend resumes the coroutine that await_suspend has named, if it has. Once the ramp is left that is a jump,
// so that coroutines can hand over to one another without end.
func (b *builder) buildSuspend(c *call) graph.Node {
	if b.buildSave(c); len(c.args) > 2 {
		site := graph.CallSite{Signature: takesFrame}
		if b.entrance != fromStart {
			site.Attrs = graph.Tail | graph.MustTail
		}
		next := c.args[2]
		b.Call(site, b.Load(graph.Ptr, b.Offset(next, resumeOffset), 0), next)
	}
	return b.Const(graph.I8, -1)
}

// buildEnd leaves a coroutine that an exception ends as it is at its final suspension.
func (b *builder) buildEnd(c *call) graph.Node {
	co := b.coroutine
	if unwinds := !b.Is(c.args[1], 0); unwinds && b.hasFrame() {
		b.markSuspended(c.pos, slices.IndexFunc(co.suspensions, func(s suspension) bool { return s.isFinal }), true)
	}
	if c.typ == typeVoid {
		return graph.None
	}
	return b.Bool(b.entrance != fromStart)
}

// keepInFrame stores a value that has just been made, if it must outlast a suspension.
func (b *builder) keepInFrame(local int32) {
	slot, id := b.coroutine.slots[local], b.p.locals[local].typ
	if slot.offset == 0 || slot.isObject || !b.hasFrame() {
		return
	}
	for i, p := range b.p.flatten(nil, id, slot.offset) {
		b.Store(b.Offset(b.coroutine.frame, p.offset), b.part(id, b.states[local].value, i), 0)
	}
}

// keepReturned does so for the result of an invoke, at the start of the block to which it returns.
func (b *builder) keepReturned() {
	for _, pred := range b.flow.Preds(b.block) {
		if b.exitOf(pred).opcode == opCatch && b.flow.Succs(pred)[graph.ProjReturned] == b.block {
			if result := b.p.code[b.p.blocks[pred].end-2].result; b.isKnown(result) {
				b.keepInFrame(result)
			}
		}
	}
}

// fromFrame gives a local that is not at hand.
func (b *builder) fromFrame(o operand) (v value, found bool) {
	co := b.coroutine
	switch slot := co.slots[o.index]; {
	case slot.isObject:
		address := b.Offset(b.frame(o.pos), slot.offset+max(slot.realign-1, 0))
		if slot.realign != 0 {
			address = b.BinaryConst(graph.And, address, -slot.realign)
		}
		return value(address), true
	case b.entrance == fromStart || b.isKnown(o.index):
		return 0, false
	case o.index == co.handle:
		return value(co.frame), true
	default:
		return b.eachPart(o.typ, func(_ int, p part) graph.Node {
			if slot.offset == 0 {
				return b.Const(p.typ, 0) // a token, or what only the ramp uses after the coroutine's end
			}
			return b.Load(p.typ, b.Offset(co.frame, slot.offset+p.offset), 0)
		}), true
	}
}

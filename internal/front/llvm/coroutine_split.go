package llvm

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
)

// coroutine is the layout of a frame, which is the same for all three entrances, and what one of them knows of it.
type coroutine struct {
	frame    graph.Node // once it is known
	handle   int32      // the local that names it
	beginsIn cfg.Block

	suspensions  []suspension
	suspensionAt map[int32]int // by the position of the instruction that records it

	size, align int64
	stateOffset int64       // of the number of the suspension
	slots       []frameSlot // by local
}

type suspension struct {
	block   cfg.Block
	ways    [3]operand // by entrance: where it goes on
	isFinal bool
}

// frameSlot is where a local is kept. Its offset is zero if it is not.
type frameSlot struct {
	offset   int64
	isObject bool  // of an alloca: it holds the object, not the address
	realign  int64 // if set, the object is at the next multiple of this, to which the frame may not be aligned
}

// splitter lays a coroutine's frame out, and then rewrites the parsed body for one entrance.
type splitter struct {
	*builder
	*coroutine
	uses     dense.Groups[use] // by local
	promise  int32
	idAt     int32 // the instruction that names it
	seen     []int32
	searches int32
}

// splitCoroutine follows analyzeFlow, which must then run again.
func (b *builder) splitCoroutine() *coroutine {
	s := splitter{builder: b, coroutine: &coroutine{suspensionAt: map[int32]int{}}, idAt: -1}
	s.findSteps()
	s.findUses()
	s.layOut()
	s.rewrite()
	return s.coroutine
}

func (s *splitter) stepOf(at int32) coroutineStep {
	if in := &s.p.code[at]; in.opcode == opIntrinsic {
		return s.p.called[in.aux].step
	}
	return 0
}

func (s *splitter) findSteps() {
	p := s.p
	saves := map[int32]int32{} // the position of each, by its result
	for _, block := range s.flow.Order {
		for at := p.blocks[block].first; at < p.blocks[block].end; at++ {
			switch in := &p.code[at]; s.stepOf(at) {
			case stepID:
				s.idAt, s.promise = at, s.takePromise(at)
			case stepBegin:
				if s.handle != 0 {
					p.failAt(in.pos, "a coroutine can begin only once")
				}
				s.handle, s.beginsIn = in.result, block
			case stepSave:
				saves[in.result] = in.pos
			case stepSuspend:
				recordedAt := in.pos
				if save := p.operandsOf(in)[0]; save.kind == operandLocal && saves[save.index] != 0 {
					recordedAt = saves[save.index]
				}
				s.suspensionAt[recordedAt] = len(s.suspensions)
				s.addSuspension(block, at)
			}
		}
	}
	for _, at := range p.transfers {
		s.handOver(at)
	}
}

// takePromise gives the alloca that llvm.coro.id names, and makes that no use of it. Older clangs cast it just before.
func (s *splitter) takePromise(at int32) (alloca int32) {
	p := s.p
	o := &p.operandsOf(&p.code[at])[1]
	if cast := &p.code[max(at-1, 0)]; o.kind == operandLocal && cast.opcode == opCast && cast.result == o.index {
		o = &p.operands[cast.first]
	}
	if o.kind == operandLocal && o.typ == typePtr {
		alloca, *o = o.index, operand{typ: typePtr}
	}
	return alloca
}

func (s *splitter) addSuspension(block cfg.Block, at int32) {
	p := s.p
	in, exit := &p.code[at], &p.code[at+1]
	args := p.operandsOf(exit)
	if exit.opcode != opSwitch || !args[0].is(in.result) {
		p.refuseAt(in.pos, "a suspension must be followed by a switch on its result, as clang writes it")
	}
	point := suspension{block, [...]operand{args[1], args[1], args[1]}, p.operandsOf(in)[1].value != 0}
	for pair := range slices.Chunk(args[2:], 2) {
		if way := pair[0].value + 1; way >= 0 && way < int64(len(point.ways)) {
			point.ways[way] = pair[1]
		}
	}
	for _, way := range point.ways[toResume:] {
		if way.index != point.ways[fromStart].index && p.code[p.blocks[s.target(way)].first].opcode == opPhi {
			p.refuseAt(way.pos, "a coroutine cannot go on at a phi; give its IR as clang's front end writes it")
		}
	}
	s.suspensions = append(s.suspensions, point)
}

// handOver names the handle that await_suspend gives, and makes it an argument of the suspension that follows.
func (s *splitter) handOver(at int32) {
	p := s.p
	in, next := &p.code[at], at+1
	home, _ := slices.BinarySearchFunc(p.blocks, at, func(b block, at int32) int { return int(b.end - 1 - at) })
	if exit := &p.code[next]; exit.opcode == opCatch || exit.opcode == opBranch && exit.count == 1 {
		next = p.blocks[s.target(p.operandsOf(exit)[0])].first
	}
	if s.stepOf(next) != stepSuspend {
		p.refuseAt(in.pos, "a suspension must follow this at once, as clang writes it")
	}
	in.typ, in.result = typePtr, p.newLocal()
	p.locals[in.result] = local{typ: typePtr, block: cfg.Block(home)}
	p.stack = append(p.stack, p.operandsOf(&p.code[next])...)
	p.push(operand{kind: operandLocal, typ: typePtr, index: in.result, pos: in.pos})
	p.takeOperands(&p.code[next], 0)
}

// rewrite cuts the ways on from each suspension, and gives the other entrances a first block that takes them.
func (s *splitter) rewrite() {
	p := s.p
	isInFrame := func(local int32) bool { return s.slots[local].isObject }
	onStack := slices.DeleteFunc(s.fixedAllocas(), func(in instruction) bool { return isInFrame(in.result) })
	setOperands := func(in *instruction, opcode opcode, operands ...operand) {
		in.opcode, in.typ, in.result, p.stack = opcode, typeVoid, 0, append(p.stack, operands...)
		p.takeOperands(in, 0)
	}
	var cases []operand
	for number, point := range s.suspensions {
		exit := p.blocks[point.block].end - 1
		if handsOver := p.code[exit-1].count > 2; handsOver && s.entrance != fromStart {
			setOperands(&p.code[exit], opReturn)
		} else {
			setOperands(&p.code[exit], opBranch, point.ways[fromStart])
		}
		way, mayEnter := point.ways[s.entrance], !point.isFinal || s.entrance == toDestroy
		if mayEnter && way.index != point.ways[fromStart].index {
			cases = append(cases, operand{typ: typeI32, value: int64(number)}, way)
		}
	}
	for i := range p.blocks {
		for at := p.blocks[i].first; at < p.blocks[i].end; at++ {
			in := &p.code[at]
			isMarker := in.opcode == opIntrinsic && p.called[in.aux].marks != 0 &&
				s.markedObject(in).kind == operandLocal
			leaves := in.opcode == opReturn || s.stepOf(at) == stepEnd && p.operandsOf(in)[1].value == 0
			switch {
			case in.opcode == opAlloca && isInFrame(in.result), isMarker && isInFrame(s.markedObject(in).index):
				setOperands(in, opNothing)
			case leaves && s.entrance != fromStart:
				setOperands(in, opReturn)
				p.blocks[i].end = at + 1
			}
		}
	}
	if s.entrance == fromStart {
		return
	}
	dispatch := instruction{opcode: opUnreachable, typ: typeVoid, line: p.blocks[0].line}
	if len(cases) > 0 {
		state := p.loadExpression(typeI32, operand{kind: operandLocal, typ: typePtr, index: s.handle}, s.stateOffset)
		setOperands(&dispatch, opSwitch, append([]operand{state}, cases[1:]...)...)
	}
	p.blocks[0].first = int32(len(p.code))
	p.code = append(append(p.code, onStack...), dispatch)
	p.blocks[0].end = int32(len(p.code))
}

package llvm

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/obj"
)

// use is an operand that is a local, and where it is read: at an instruction or, for a phi, at the end of a block.
type use struct {
	block cfg.Block
	at    int32 // indexes parser.code
}

func (o operand) is(local int32) bool { return o.kind == operandLocal && o.index == local }

func (s *splitter) findUses() {
	p := s.p
	s.uses.Reset(len(p.locals))
	for _, block := range s.flow.Order {
		for at := p.blocks[block].first; at < p.blocks[block].end; at++ {
			operands := p.operandsOf(&p.code[at])
			for i, o := range operands {
				switch {
				case o.kind != operandLocal || o.typ == typeLabel:
				case p.code[at].opcode == opPhi:
					from := s.target(operands[i+1])
					s.uses.Add(o.index, use{from, p.blocks[from].end - 1})
				default:
					s.uses.Add(o.index, use{block, at})
				}
			}
		}
	}
	s.uses.Seal()
	s.seen = make([]int32, len(p.blocks))
}

// finding is what a search makes of an instruction.
type finding uint8

const (
	onward finding = iota
	blocked
	reached
)

// searchBack walks against the flow from some uses. It reports whether judge finds something, or else whether it comes
// to a place where control enters: with resumed set, after a suspension, and otherwise at the function's start.
func (s *splitter) searchBack(from []use, resumed bool, judge func(at int32) finding) bool {
	s.searches++
	for work := slices.Clone(from); len(work) > 0; {
		u, v := dense.Pop(&work), onward
		for at := u.at - 1; at >= s.p.blocks[u.block].first && v == onward; at-- {
			v = judge(at)
		}
		if v == reached || v == onward && u.block == 0 && !resumed {
			return true
		}
		if v == blocked || s.seen[u.block] == s.searches {
			continue
		}
		s.seen[u.block] = s.searches
		for _, pred := range s.flow.Preds(u.block) {
			last := s.p.blocks[pred].end - 1
			switch step, isRamps := s.choiceAt(pred, u.block); {
			case resumed && step == stepSuspend && !isRamps:
				return true
			case resumed && step == stepInRamp && isRamps:
			default:
				work = append(work, use{pred, last})
			}
		}
	}
	return false
}

// choiceAt gives the step on whose result a block branches, if it does, and whether the ramp's way leads to next.
func (s *splitter) choiceAt(block, next cfg.Block) (step coroutineStep, isRamps bool) {
	last := s.p.blocks[block].end - 1
	args := s.p.operandsOf(&s.p.code[last])
	if last == s.p.blocks[block].first || len(args) < 2 || args[1].typ != typeLabel ||
		!args[0].is(s.p.code[last-1].result) {
		return 0, false
	}
	return s.stepOf(last - 1), s.target(args[1]) == next
}

// outlasts reports whether a use may come after a suspension, with nothing between that renews the local.
func (s *splitter) outlasts(uses []use, renews func(at int32) bool) bool {
	return s.searchBack(uses, true, func(at int32) finding {
		if renews(at) || s.stepOf(at) == stepEnd {
			return blocked
		}
		return onward
	})
}

// marks reports whether an instruction is the given marker of an alloca's life.
func (s *splitter) marks(at, alloca int32, op graph.Op) bool {
	in := &s.p.code[at]
	if in.opcode != opIntrinsic || s.p.called[in.aux].marks != op {
		return false
	}
	return s.markedObject(in).is(alloca)
}

// needsFrame reports whether what an alloca holds may have to outlast a suspension.
func (s *splitter) needsFrame(alloca *instruction) bool {
	p, object := s.p, alloca.result
	starts := func(at int32) bool { return s.marks(at, object, graph.LifeStart) }
	uses := slices.DeleteFunc(slices.Clone(s.uses.Of(object)), func(u use) bool { return starts(u.at) })
	if alloca.metadata.outsideFrame || len(uses) == 0 {
		return false
	}
	if s.needsNoMemory(alloca) {
		writes := func(at int32) bool {
			in := &p.code[at]
			return in.opcode == opStore && p.operands[in.first].is(object)
		}
		loads := slices.DeleteFunc(uses, func(u use) bool { return p.code[u.at].opcode != opLoad })
		return s.outlasts(loads, func(at int32) bool { return starts(at) || writes(at) })
	}
	// Its address may be anywhere, so it is needed until its life is said to end.
	isEnded := slices.ContainsFunc(uses, func(u use) bool { return s.marks(u.at, object, graph.LifeEnd) })
	if isEnded && !s.outlasts(uses, starts) {
		return false
	}
	isRampsOwn := s.searchBack(uses, false, func(at int32) finding {
		switch s.stepOf(at) {
		case stepBegin:
			return blocked
		case stepEnd:
			if unwinds := p.operandsOf(&p.code[at])[1].value != 0; !unwinds {
				return reached
			}
		}
		return onward
	})
	return !isRampsOwn || s.outlasts(uses, starts)
}

func (s *splitter) layOut() {
	p := s.p
	s.slots, s.size, s.align = make([]frameSlot, len(p.locals)), headerBytes, headerBytes
	allot := func(pos int32, size, align int64) int64 {
		offset := obj.AlignUp(s.size, align)
		if s.size = offset + size; s.size > maxFrameSize {
			p.failAt(pos, "this coroutine's frame is larger than the limit of 1 GiB")
		}
		return offset
	}
	place := func(alloca *instruction) {
		count := min(p.operands[alloca.first].value, maxFrameSize/max(alloca.aux, 1)+1)
		size, slot := alloca.aux*count, frameSlot{isObject: true}
		if alloca.result == s.promise {
			s.align = max(s.align, alloca.align())
		}
		if alloca.align() > s.align {
			size, slot.realign = size+alloca.align(), alloca.align()
		}
		slot.offset = allot(alloca.pos, size, min(alloca.align(), s.align))
		s.slots[alloca.result] = slot
	}
	allocas := s.fixedAllocas()
	if at := slices.IndexFunc(allocas, func(in instruction) bool { return in.result == s.promise }); at >= 0 {
		place(&allocas[at])
	}
	s.stateOffset = allot(0, 4, 4)
	isFixed := make([]bool, len(p.locals))
	for i := range allocas {
		if isFixed[allocas[i].result] = true; allocas[i].result != s.promise && s.needsFrame(&allocas[i]) {
			place(&allocas[i])
		}
	}
	for local := range int32(len(p.locals)) {
		defines := func(at int32) bool { return p.code[at].result == local }
		isImplied := isFixed[local] || local == s.handle || s.idAt >= 0 && defines(s.idAt)
		if t := p.types[p.locals[local].typ]; !isImplied && s.outlasts(s.uses.Of(local), defines) {
			s.slots[local].offset = allot(p.locals[local].pos, t.size, min(t.align, headerBytes))
		}
	}
}

// fixedAllocas are copies of those that would be part of a stack frame.
func (s *splitter) fixedAllocas() []instruction {
	return slices.DeleteFunc(slices.Clone(s.p.code[:s.p.blocks[0].end]), func(in instruction) bool {
		return in.opcode != opAlloca || s.p.operands[in.first].kind != operandInt || s.p.operands[in.first].value < 0
	})
}

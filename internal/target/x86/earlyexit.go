package x86

import (
	"math/bits"

	"pablo/regalloc/mir"
)

// A function often starts with a few tests that may return at once. Those run before the
// prologue. What they would put in callee-saved registers or slots waits until after it, and
// each exit gets a copy of its path to the return, with no epilogue.

const (
	maxEarlyBlocks = 8
	maxEarlyInsts  = 40
	maxExitInsts   = 12
)

var calleeSavedSet = setOf(calleeSaved)

// span is a range of earlyExits.insts.
type span struct{ start, end int }

// earlyTest is a block that runs before the prologue.
type earlyTest struct {
	block  mir.BlockID
	body   span
	exit   span // empty if the block has no branch
	leaves Cond
	likely bool
	label  label
	source source
}

type earlyExits struct {
	tests   []earlyTest
	insts   []inst
	waiting []inst      // what follows the prologue
	start   mir.BlockID // where the function goes on from there
}

// standIns tells where the values are that the callee-saved registers should have had.
type standIns struct {
	register [R15 + 1]reg
	constant [R15 + 1]int64
	known    regSet // which have a constant
}

func (s *standIns) forget(written regSet) {
	s.known &^= written
	for r, standIn := range s.register {
		if (reg(r).set()|standIn.set())&written != 0 {
			s.register[r] = 0
		}
	}
}

func (in *inst) isCopy() bool { return in.move && in.form == formOf(MOV, formLoad) && !in.inMemory }

func (in *inst) isSpill() bool {
	return in.inMemory && in.space == spaceSlot && in.defs == 0 && table[in.form.op].traits&pure != 0
}

// constant gives the value that in puts in a general register, if it does no more than that.
func (in *inst) constant() (int64, bool) {
	if in.form == formOf(MOV, formLoadImm) {
		if in.size < 8 {
			return int64(uint32(in.imm)), true
		}
		return in.imm, true
	}
	zeroes := in.form == formOf(XOR, formRegister) && in.regs[inReg] == in.regs[inRM] && in.size >= 4
	return 0, zeroes && in.liveAfter&flagsBit == 0
}

// rewrite makes in read no callee-saved register. It reports whether it could.
func (s *standIns) rewrite(in *inst) bool {
	if from := in.regs[inRM]; in.isCopy() && s.known&from.set() != 0 {
		in.form, in.imm, in.uses = formOf(MOV, formLoadImm), s.constant[from], 0
		in.regs = [placeCount]reg{inRM: in.regs[inReg]}
		in.size = 8
		in.simplify()
	}
	if _, ok := in.constant(); ok {
		return true
	}
	for used := in.uses & calleeSavedSet; used != 0; used &= used - 1 {
		r := reg(bits.TrailingZeros64(uint64(used)))
		standIn := s.register[r]
		if standIn == 0 || in.defs&r.set() != 0 {
			return false
		}
		for _, field := range [...]*reg{&in.regs[inReg], &in.regs[inRM], &in.regs[inV], &in.base, &in.index} {
			if *field == r {
				*field = standIn
			}
		}
		in.uses = in.uses&^r.set() | standIn.set()
	}
	return true
}

// note records the effect of in, once rewritten. It reports whether in has to wait for the
// prologue, and whether it can do either that or run now.
func (s *standIns) note(in *inst) (waits, ok bool) {
	s.forget(in.defs)
	if in.defs&calleeSavedSet == 0 {
		op := in.form.op
		inFrame := in.inMemory && (in.space == spaceSlot || Object <= in.space && in.space <= Outgoing)
		plain := op > FRAMEADDRESS && op != CMPXCHG16B && op != ASSEMBLY && in.size <= 16 && !inFrame
		return in.isSpill(), plain || in.isSpill()
	}
	if value, ok := in.constant(); ok {
		s.constant[in.result()] = value
		s.known |= in.result().set()
		return true, true
	}
	if in.isCopy() {
		s.register[in.result()] = in.regs[inRM]
	}
	return true, in.move || in.form.op == LEA
}

// findEarlyExits fills e.early, whose start is the entry if there are none.
func (e *Emitter) findEarlyExits() {
	x := &e.early
	*x = earlyExits{tests: x.tests[:0], insts: x.insts[:0], waiting: x.waiting[:0]}
	if e.options.Quick || FrameOf(e.f).Compact || e.frame.isEmpty() || len(e.f.Blocks[0].Preds) > 0 {
		return
	}
	var s standIns
	var held regSet // what the waiting instructions read, and what the prologue destroys
	if e.frame.protected || e.frame.probes() {
		held = reg(R11).set()
	}
	tests, waiting := 0, 0
	for b := mir.BlockID(0); len(x.tests) < maxEarlyBlocks && len(e.f.Blocks[b].Preds) <= 1; {
		test, ok := e.runEarly(b, &s, &held)
		if !ok {
			break
		}
		succs := e.f.Blocks[b].Succs
		b = succs[0]
		if len(succs) == 2 {
			if test.exit, ok = e.copyExit(succs[0], s); ok {
				b = succs[1]
			} else if test.exit, ok = e.copyExit(succs[1], s); ok {
				test.leaves = test.leaves.Not()
			}
			if !ok || e.blocks[b].liveIn&flagsBit != 0 {
				break
			}
			test.likely = e.f.Blocks[b].Freq < e.f.Blocks[test.block].Freq/2 && len(e.f.Blocks[b].Preds) == 1
			tests, waiting, x.start = len(x.tests)+1, len(x.waiting), b
		}
		x.tests = append(x.tests, test)
	}
	x.tests, x.waiting = x.tests[:tests], x.waiting[:waiting]
	if x.start >= e.firstEdge {
		x.waiting = append(x.waiting, e.instsOf(x.start)...)
		x.start = e.f.Blocks[x.start].Succs[0]
	}
}

// runEarly sorts b's instructions into those that run before the prologue and those that wait.
func (e *Emitter) runEarly(b mir.BlockID, s *standIns, held *regSet) (earlyTest, bool) {
	x := &e.early
	test := earlyTest{block: b, body: span{start: len(x.insts)}}
	if len(e.f.Blocks[b].Succs) == 0 || len(e.instsOf(b)) > maxEarlyInsts {
		return test, false
	}
	for _, in := range e.instsOf(b) {
		if op := in.form.op; op == ENTRY && in.size == 0 || op == JCC && in.cond < FloatEqual {
			test.leaves, test.source = in.cond, in.source()
			continue
		}
		if !s.rewrite(&in) {
			return test, false
		}
		switch waits, ok := s.note(&in); {
		case !ok || !waits && in.defs&*held != 0:
			return test, false
		case waits:
			*held |= in.uses
			x.waiting = append(x.waiting, in)
		default:
			x.insts = append(x.insts, in)
		}
	}
	test.body.end = len(x.insts)
	return test, true
}

// copyExit copies the straight path from b out of the function, if it can do without a frame.
func (e *Emitter) copyExit(b mir.BlockID, s standIns) (span, bool) {
	x := &e.early
	exit, budget := span{start: len(x.insts)}, maxExitInsts
	for ; budget > 0; budget-- {
		for _, in := range e.instsOf(b) {
			if budget--; budget < 0 || !s.rewrite(&in) {
				return exit, false
			}
			if op := in.form.op; (op == RET || op == TAILCALL) && in.size == 0 {
				x.insts = append(x.insts, in)
				exit.end = len(x.insts)
				return exit, true
			}
			waits, ok := s.note(&in)
			if !ok {
				return exit, false
			}
			if !waits {
				x.insts = append(x.insts, in)
			}
		}
		if len(e.f.Blocks[b].Succs) != 1 {
			break
		}
		b = e.f.Blocks[b].Succs[0]
	}
	return exit, false
}

func (e *Emitter) putAll(insts []inst) {
	for i := range insts {
		in := &insts[i]
		e.source = in.source()
		if op := in.form.op; op == RET || op == TAILCALL {
			e.putDeparture(in)
		} else {
			e.putSelected(in)
			e.traceResults(in)
		}
	}
}

// putEarlyTests writes all that precedes the prologue. It reports whether exits remain for later.
func (e *Emitter) putEarlyTests() (remain bool) {
	x := &e.early
	for i := range x.tests {
		test := &x.tests[i]
		e.label(label(test.block))
		e.putAll(x.insts[test.body.start:test.body.end])
		if test.exit.end == 0 {
			continue
		}
		e.source = test.source
		test.label = e.newLabel()
		if test.likely {
			e.branch(test.leaves.Not(), test.label)
			e.putAll(x.insts[test.exit.start:test.exit.end])
			e.label(test.label)
		} else {
			e.branch(test.leaves, test.label)
			remain = true
		}
	}
	return remain
}

func (e *Emitter) putUnlikelyExits() {
	for _, test := range e.early.tests {
		if test.exit.end != 0 && !test.likely {
			e.label(test.label)
			e.putAll(e.early.insts[test.exit.start:test.exit.end])
		}
	}
}

package x86

import "pablo/regalloc/mir"

// All code touches its stack as that grows, asked or not, so that it cannot step over a guard
// page. Less than one interval below the last touch is ever left for the next push to cross.

const (
	pageSize          = 4096
	maxUnrolledProbes = 4
)

func probeInterval(asked int64) int64 {
	if asked == 0 {
		return pageSize
	}
	return min(max(asked&^(StackAlign-1), StackAlign), pageSize)
}

// probes reports whether the prologue has to touch the stack.
func (fr *frame) probes() bool {
	if fr.realigned() {
		return fr.size+fr.align > fr.probe
	}
	return fr.size >= fr.probe
}

func (e *Emitter) touch() { e.put(regMem(formOf(TEST, 0), 4, RSP, based(RSP, 0))) }

// grow makes room for the locals, when rsp is depth bytes below the caller's.
func (e *Emitter) grow(depth int64) {
	fr := &e.frame
	describe := func(base mir.Reg, bytes int64) {
		if depth += bytes; !fr.pointer {
			e.frameAt(base, depth)
		}
	}
	steps, rest := fr.size/fr.probe, fr.size%fr.probe
	if steps <= maxUnrolledProbes {
		for range steps {
			e.putImm(SUB, RSP, fr.probe)
			describe(RSP, fr.probe)
			e.touch()
		}
	} else {
		e.putLea(R11, based(RSP, rest-fr.size))
		describe(R11, fr.size-rest)
		loop := e.newLabel()
		e.label(loop)
		e.putImm(SUB, RSP, fr.probe)
		e.touch()
		e.putRegs(CMP, RSP, R11)
		e.branch(NotEqual, loop)
		describe(RSP, 0)
	}
	if rest > 0 {
		e.putImm(SUB, RSP, rest)
		describe(RSP, rest)
	}
}

// growAligned is grow for a realigned frame, where the rounding alone may pass over many pages.
func (e *Emitter) growAligned() {
	fr := &e.frame
	if !fr.probes() {
		e.putImm(AND, RSP, -fr.align)
		if fr.size > 0 {
			e.putImm(SUB, RSP, fr.size)
		}
		return
	}
	e.putLea(R11, based(RSP, -fr.size))
	e.putImm(AND, R11, -fr.align)
	loop := e.newLabel()
	e.label(loop)
	e.touch()
	e.putImm(SUB, RSP, fr.probe)
	e.putRegs(CMP, RSP, R11)
	e.branch(Above, loop)
	e.putMove(RSP, R11)
	e.touch()
}

// allocate takes as many bytes from the stack as r says, and leaves their address in r.
func (e *Emitter) allocate(r mir.Reg) {
	loop, done := e.newLabel(), e.newLabel()
	e.label(loop)
	e.touch() // first, since what was taken last may not have been touched
	e.put(regImm(formOf(CMP, formCompareImm), r, e.frame.probe))
	e.branch(Below, done)
	e.putImm(SUB, RSP, e.frame.probe)
	e.putImm(SUB, r, e.frame.probe)
	e.branch(always, loop)
	e.label(done)
	e.putRegs(SUB, RSP, r)
	e.putLea(r, based(RSP, e.frame.outgoing))
}

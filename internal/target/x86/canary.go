package x86

import (
	"slices"

	"pablo/regalloc/mir"
)

// SmashHandler is the C function that a protected frame calls. Module.Library must have it.
const SmashHandler = "__stack_chk_fail"

// The canary is the emitter's own, so that the allocator can keep no copy of it where an overflow reaches.

// threadGuard is the offset from %fs of the C library's secret word.
const threadGuard = 0x28

func (e *Emitter) guard() memory {
	if e.options.Guard != 0 {
		return memory{space: Symbol, ref: int32(e.options.Guard)}
	}
	return memory{space: Thread, disp: threadGuard}
}

// withCanary loads the guard into r, and then applies a form to r and the frame's canary.
func (e *Emitter) withCanary(f *form, r mir.Reg) {
	canary := e.frame.locals
	canary.disp += int32(e.frame.canary)
	load, use := regMem(formOf(MOV, formLoad), 8, r, e.guard()), regMem(f, 8, r, canary)
	e.put(&load)
	e.put(&use)
}

func (e *Emitter) setCanary() { e.withCanary(formOf(MOV, formStore), R11) }

// checkCanary precedes the epilogue of departure, a return or a tail call.
func (e *Emitter) checkCanary(departure *inst) {
	free := R11
	for _, r := range slices.Backward(callerSaved) {
		if free = r; departure.uses&reg(r).set() == 0 {
			break
		}
	}
	if e.frame.smashed == 0 {
		e.frame.smashed = e.newLabel()
	}
	e.withCanary(formOf(CMP, formRegister), free)
	e.branch(NotEqual, e.frame.smashed)
}

// putSmashed writes the call that all the checks share, if there are any.
func (e *Emitter) putSmashed() {
	if e.frame.smashed != 0 {
		e.label(e.frame.smashed)
		e.put(&inst{form: formOf(CALL, 0), memory: memory{ref: int32(FrameOf(e.f).OnSmash)}})
		e.put(&inst{form: formOf(UD2, 0)})
	}
}

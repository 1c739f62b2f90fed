package x86

import (
	"fmt"
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

const (
	redZone = 128
	// MaxFrame is the most bytes that a function's stack frame may take.
	MaxFrame = 1<<31 - 1<<20
)

// frame is the layout of a stack frame. From the top down it holds the return address, rbp if
// that is the frame pointer, the saved registers, the canary, the objects that may be overrun,
// other large objects, small ones, spill slots, and outgoing arguments.
type frame struct {
	saved    []mir.Reg
	pointer  bool
	align    int64 // the stack is realigned if this is over StackAlign
	size     int64 // what the prologue subtracts from rsp
	outgoing int64
	probe    int64 // the stack is touched at least this often as it grows

	protected bool  // it has a canary
	canary    int64 // at this offset
	smashed   label // where the checks of it go when they fail, or zero before the first

	locals         memory // where offset zero is
	incoming       memory
	slots, objects []int64
}

func (fr *frame) realigned() bool { return fr.align > StackAlign }

// pushed is how many bytes lie between the caller's stack pointer and the locals.
func (fr *frame) pushed() int64 {
	bytes := 8 + 8*int64(len(fr.saved))
	if fr.pointer {
		bytes += 8
	}
	return bytes
}

func (e *Emitter) layOutFrame() error {
	f, fr := e.f, &e.frame
	var written regSet
	fr.protected, fr.smashed, fr.probe = FrameOf(f).OnSmash != 0, 0, probeInterval(FrameOf(f).ProbeSize)
	pushes, calls := FrameOf(f).stackNeeds()
	calls = calls || fr.protected
	fr.slots = dense.Zeroed(fr.slots, len(f.Slots))
	for b := range mir.BlockID(len(e.blocks)) {
		calls = calls || e.blocks[b].hasCall
		insts := e.instsOf(b)
		for i := range insts {
			written |= insts[i].defs
		}
	}
	dynamic := FrameOf(f).Pointer
	canRealign := written&reg(RBP).set() == 0 && (!dynamic || written&reg(RBX).set() == 0)
	size := fr.placeLocals(f, canRealign)
	if size > MaxFrame {
		return fmt.Errorf("%s needs a stack frame of more than %d bytes", f.Name, MaxFrame)
	}
	fr.pointer = dynamic || fr.realigned()
	if fr.realigned() && !canRealign || fr.pointer && written&reg(RBP).set() != 0 {
		return fmt.Errorf("%s uses a register that its stack frame needs", f.Name)
	}
	if dynamic && fr.realigned() {
		written |= reg(RBX).set()
	}
	fr.saved = fr.saved[:0]
	for _, r := range calleeSaved {
		if written&reg(r).set() != 0 {
			fr.saved = append(fr.saved, r)
		}
	}

	switch {
	case fr.realigned():
		size = obj.AlignUp(size, fr.align)
	case calls || dynamic || fr.align == StackAlign:
		size = obj.AlignUp(size+fr.pushed(), StackAlign) - fr.pushed()
	default:
		size = obj.AlignUp(size, 8)
	}
	fr.size = size
	fr.locals = based(RSP, 0)
	switch {
	case dynamic && fr.realigned():
		fr.locals = based(RBX, 0)
	case dynamic:
		fr.locals = based(RBP, 16-fr.pushed()-size)
	case !calls && !pushes && size <= redZone:
		fr.size = 0
		fr.locals = based(RSP, -size)
	}
	fr.incoming = based(RSP, fr.size+fr.pushed())
	if fr.pointer {
		fr.incoming = based(RBP, 16)
	}
	return nil
}

// placeLocals gives the slots and objects their offsets, the small ones first so that most
// displacements are short. It returns their size, or more than MaxFrame.
func (fr *frame) placeLocals(f *mir.Func, canRealign bool) int64 {
	fr.outgoing = obj.AlignUp(FrameOf(f).Outgoing, StackAlign)
	fr.align = 1
	fr.objects = dense.Zeroed(fr.objects, len(FrameOf(f).Objects))
	end := fr.outgoing
	place := func(size, align int64) int64 {
		align = min(max(align, 1), 1<<31)
		fr.align = max(fr.align, align)
		offset := obj.AlignUp(end, align)
		end = min(offset+min(size, 1<<31), 1<<31)
		return offset
	}
	const small = 8
	for _, isSmall := range [...]bool{true, false} {
		for i, slot := range f.Slots {
			if size := slotBytes(slot.Size); (size <= small) == isSmall {
				align := size
				if !canRealign {
					align = min(align, StackAlign) // only slower: no move of a slot needs more
				}
				fr.slots[i] = place(size, align)
			}
		}
	}
	const large = 128
	for _, isLarge := range [...]bool{false, true} {
		for i, object := range FrameOf(f).Objects {
			if object.Exposure == Unexposed && (object.Size > large) == isLarge {
				fr.objects[i] = place(object.Size, object.Align)
			}
		}
	}
	for exposure := AddressTaken; exposure <= LargeArray; exposure++ {
		for i, object := range FrameOf(f).Objects {
			if object.Exposure == exposure {
				fr.objects[i] = place(object.Size, object.Align)
			}
		}
	}
	if fr.protected {
		fr.canary = place(8, 8)
	}
	return obj.AlignUp(end, max(fr.align/StackAlign*StackAlign, 1))
}

// resolve makes an address in the frame a plain one. It reports whether the displacement fits.
func (fr *frame) resolve(m *memory) bool {
	from, offset := fr.locals, int64(0)
	switch m.space {
	case Object:
		offset = fr.objects[m.ref]
	case spaceSlot:
		offset = fr.slots[m.ref]
	case Incoming:
		from = fr.incoming
	case Outgoing:
		from = based(RSP, 0)
	default:
		return true
	}
	disp := int64(from.disp) + offset + int64(m.disp)
	m.space, m.base, m.disp = Plain, from.base, int32(disp)
	return disp == int64(m.disp)
}

func (e *Emitter) pushOrPop(op mir.Op, r mir.Reg) {
	e.put(&inst{form: formOf(op, 0), regs: [placeCount]reg{inOpcode: reg(r)}})
}

func (e *Emitter) prologue() {
	fr := &e.frame
	depth := int64(8)
	if fr.pointer {
		depth += 8
		e.pushOrPop(opPush, RBP)
		e.frameAt(RSP, depth)
		e.savedAt(RBP, depth)
		e.putMove(RBP, RSP)
		e.frameAt(RBP, depth)
	}
	for _, r := range fr.saved {
		depth += 8
		e.pushOrPop(opPush, r)
		if !fr.pointer {
			e.frameAt(RSP, depth)
		}
		e.savedAt(r, depth)
	}
	if fr.realigned() {
		e.growAligned()
	} else {
		e.grow(depth)
	}
	if fr.locals.base == reg(RBX) {
		e.putMove(RBX, RSP)
	}
	if fr.protected {
		e.setCanary()
	}
}

func (e *Emitter) epilogue() {
	fr := &e.frame
	depth := fr.pushed()
	switch {
	case fr.pointer && len(fr.saved) == 0:
		e.putMove(RSP, RBP)
	case fr.pointer:
		e.putLea(RSP, based(RBP, 16-depth))
	case fr.size > 0:
		e.putImm(ADD, RSP, fr.size)
		e.frameAt(RSP, depth)
	}
	for _, r := range slices.Backward(fr.saved) {
		depth -= 8
		e.pushOrPop(opPop, r)
		if !fr.pointer {
			e.frameAt(RSP, depth)
		}
	}
	if fr.pointer {
		e.pushOrPop(opPop, RBP)
		e.frameAt(RSP, 8)
	}
}

// isEmpty reports whether the prologue and epilogue have no instructions.
func (fr *frame) isEmpty() bool { return fr.size == 0 && fr.pushed() == 8 }

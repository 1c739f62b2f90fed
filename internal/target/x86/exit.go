package x86

import (
	"slices"

	"pablo/internal/ir/deopt"
	"pablo/regalloc/mir"
)

// A block that leaves native code ends in a STATE for each value and then a LEAVE. To the
// allocator those are plain uses, so any number of values fits and its checker proves them. The
// moves that it puts among them are never run: they are traced, to see where each value came from.

// exit is a LEAVE on its way to Code.Exits. Until the frame is laid out, a slot's Value is its index.
type exit struct {
	deopt.Exit
	after spot
	put   bool
}

// origins tells where the contents of each register and slot were at the first STATE.
type origins struct {
	registers map[mir.Reg]deopt.Location
	slots     map[int32]deopt.Location
}

func (o *origins) of(operand *mir.Operand) deopt.Location {
	if operand.Slot != 0 {
		if l, ok := o.slots[operand.Slot]; ok {
			return l
		}
		return deopt.Location{Place: deopt.InSlot, Value: int64(operand.Slot - 1)}
	}
	if kindOf(operand.Reg) != kindGPR {
		panic("x86: a state passes through a register that the runtime does not save")
	}
	if l, ok := o.registers[operand.Reg]; ok {
		return l
	}
	return deopt.Location{Place: deopt.InRegister, Register: numbers[operand.Reg]}
}

// decodeExit turns the end of a block into a call of the runtime. Where callers may be asked for
// their state, the runtime returns, and then so does the function.
func (e *Emitter) decodeExit(tail []mir.Inst) {
	leave := &tail[len(tail)-1]
	x := exit{Exit: FrameOf(e.f).Exits[leave.Imm]}
	x.Locations = slices.Clone(x.Locations)
	call := inst{form: formOf(CALL, 0), imm: int64(len(e.exits) + 1), from: leave}
	call.ref = leave.Ref
	from := origins{map[mir.Reg]deopt.Location{}, map[int32]deopt.Location{}}
	for i := range tail[:len(tail)-1] {
		switch operands := e.f.OperandsOf(&tail[i]); tail[i].Op {
		case STATE:
			l := from.of(&operands[0])
			x.Locations[tail[i].Imm] = l
			if l.Place == deopt.InRegister {
				call.uses |= (reg(RAX) + reg(l.Register)).set()
			}
		case mir.Copy, mir.Reload:
			from.registers[operands[0].Reg] = from.of(&operands[1])
		case mir.Spill:
			from.slots[operands[0].Slot] = from.of(&operands[1])
		default:
			panic("x86: " + OpName(tail[i].Op) + " stands among the states of an exit")
		}
	}
	last := inst{form: formOf(UD2, 0), from: leave}
	if x.Sites[0].Complete {
		last.form = formOf(RET, 0)
	}
	e.insts, e.exits = append(e.insts, call, last), append(e.exits, x)
}

// noteExit follows the writing of a call, which may be an exit's.
func (e *Emitter) noteExit(call *inst) {
	if call.imm != 0 {
		x := &e.exits[call.imm-1]
		x.after, x.put = e.code.here(), true
	}
}

// finishExits follows the layout of the frame and of the code.
func (e *Emitter) finishExits() (exits []deopt.Exit) {
	for _, x := range e.exits {
		if !x.put {
			continue
		}
		x.Offset = int64(e.code.offset(x.after))
		args := e.frame.incoming
		x.Return = deopt.Location{Place: deopt.InSlot, Register: numbers[args.base], Value: int64(args.disp) - 8}
		for i, l := range x.Locations {
			if l.Place == deopt.InSlot {
				slot := memory{space: spaceSlot, ref: int32(l.Value)}
				e.frame.resolve(&slot)
				x.Locations[i].Register, x.Locations[i].Value = numbers[slot.base], int64(slot.disp)
			}
		}
		exits = append(exits, x.Exit)
	}
	return exits
}

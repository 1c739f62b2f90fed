package x86

import (
	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// CaughtBy makes a CALL one that the frame's handler of that index catches.
func CaughtBy(handler int64) Arg { return Arg{modifier: modifyHandler, imm: 1 + handler} }

// callRanges lists the calls of a function that has handlers. Those that no handler catches are
// listed too, since a personality may end the program at a call that it does not find.
type callRanges struct {
	entry  label
	ranges []callRange
}

// callRange is a run of calls that unwind alike.
type callRange struct {
	start, end, pad label
	handler         int32 // as in block
}

func (e *Emitter) startCallRanges() {
	e.calls = callRanges{ranges: e.calls.ranges[:0]}
	for _, b := range e.order {
		if e.blocks[b].handler != 0 {
			if e.blocks[e.succ(b, unwoundWay)].landing = true; e.calls.entry == 0 {
				e.calls.entry = e.newLabel()
				e.label(e.calls.entry)
			}
		}
	}
}

// unwoundWay is the position of a caught call's landing pad among its block's Succs.
const unwoundWay = 1

func (e *Emitter) putCall(call *inst, b mir.BlockID) {
	if e.calls.entry == 0 {
		e.putSelected(call)
		return
	}
	var next callRange
	if call.caught {
		next.handler, next.pad = e.blocks[b].handler, label(e.succ(b, unwoundWay))
	}
	ranges := e.calls.ranges
	if last := len(ranges) - 1; last < 0 || ranges[last].handler != next.handler || ranges[last].pad != next.pad {
		next.start = e.newLabel()
		e.label(next.start)
		ranges = append(ranges, next)
	}
	e.putSelected(call)
	end := e.newLabel()
	e.label(end)
	ranges[len(ranges)-1].end, e.calls.ranges = end, ranges
}

// exceptionTable follows the layout of the code. It gives nil if no call is caught.
func (e *Emitter) exceptionTable() *obj.ExceptionTable {
	if e.calls.entry == 0 {
		return nil
	}
	place := func(l label) (p obj.CodePlace) {
		if e.options.Bytes {
			p.Offset = int64(e.code.offset(e.code.labels[l]))
		}
		if e.options.Assembly {
			p.Label = string(e.appendLabel(nil, l))
		}
		return p
	}
	table := &obj.ExceptionTable{Catching: FrameOf(e.f).Catching, Entry: place(e.calls.entry)}
	for _, r := range e.calls.ranges {
		calls := obj.CallRange{Start: place(r.start), End: place(r.end), Pad: table.Entry, Handler: r.handler}
		if r.handler != 0 {
			calls.Pad = place(r.pad)
		}
		table.Ranges = append(table.Ranges, calls)
	}
	return table
}

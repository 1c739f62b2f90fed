package regalloc

import (
	"fmt"
	"math"

	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// A place is a register, or a slot numbered after the registers.
type place int32

const allBytes = math.MaxUint8

// content is what a place holds at some moment in a block: a value that the block defines,
// what a place held at the block's start, or neither.
type content struct {
	value  mir.Var
	origin place
	bytes  uint8
	writer *mir.Inst
}

// A need is a claim that a place holds a value at the start of a block.
type need struct {
	block int32
	place place
	value mir.Var
	bytes uint8
}

// A reader is the operand on whose behalf a need is traced.
type reader struct {
	block int32
	inst  *mir.Inst
	v     mir.Var
	reg   mir.Reg
}

type claim struct {
	need
	reader reader
}

type blockPlace struct {
	block int32
	place place
}

type tracer struct {
	contents []content // by place, valid if the block has written it
	written  []place
	atExit   map[blockPlace]content
	writes   []int32 // by place: how many blocks write it
	writer   []int32 // by place: the last of them
	claims   []claim
	traced   map[need]struct{}
	homes    map[home]bool
}

func (c *Checker) resetTracer() {
	places := len(c.m.units) + len(c.after.Slots)
	c.contents = dense.Zeroed(c.contents, places)
	c.writes, c.writer = dense.Zeroed(c.writes, places), dense.Zeroed(c.writer, places)
	c.written, c.claims = c.written[:0], c.claims[:0]
	c.atExit, c.traced, c.homes = map[blockPlace]content{}, map[need]struct{}{}, nil
}

func (c *Checker) placeOf(op *mir.Operand) place {
	if op.Slot != 0 {
		return place(len(c.m.units)) + place(op.Slot-1)
	}
	return place(op.Reg)
}

func untouched(p place) content { return content{origin: p, bytes: allBytes} }

func (c *Checker) contentOf(p place) content {
	if c.contents[p].writer == nil {
		return untouched(p)
	}
	return c.contents[p]
}

func (c *Checker) write(p place, now content) {
	if c.contents[p].writer == nil {
		c.written = append(c.written, p)
	}
	c.contents[p] = now
}

func (c *Checker) writeRegister(r mir.Reg, now content) {
	for _, other := range c.overlapping[r] {
		c.write(place(other), content{writer: now.writer})
	}
	c.write(place(r), now)
}

func (c *Checker) finishBlock(b int32) {
	for _, p := range c.written {
		c.atExit[blockPlace{b, p}] = c.contents[p]
		c.contents[p] = content{}
		c.writes[p]++
		c.writer[p] = b
	}
	c.written = c.written[:0]
}

func (c *Checker) exitContent(b int32, p place) content {
	if found, ok := c.atExit[blockPlace{b, p}]; ok {
		return found
	}
	return untouched(p)
}

// read checks that r holds v, or leaves that to be traced from the start of the block.
func (c *Checker) read(b int32, inst *mir.Inst, v mir.Var, r mir.Reg) error {
	value := &c.values[v]
	wanted := claim{need{b, place(r), value.root, value.bytes}, reader{b, inst, v, r}}
	return c.demand(wanted, c.contentOf(place(r)))
}

// through checks a claim against what its block put in the place. Unless that settles it,
// the claim is changed to one about the start of the block.
func (c *Checker) through(wanted *claim, found content) (settled bool, err error) {
	switch value := &c.values[wanted.value]; {
	case found.bytes < wanted.bytes && (found.origin != 0 || found.value == wanted.value):
		return true, c.wrong(wanted, "a move on the way there is too narrow for it")
	case found.value != 0 && found.value == wanted.value:
		return true, nil
	case found.value != 0:
		return true, c.wrong(wanted, "it may hold "+c.Names.OfVar(found.value)+" instead")
	case found.origin == 0:
		return true, c.wrong(wanted, fmt.Sprintf("%s may have overwritten it", c.Names.OfOp(found.writer)))
	case value.def == nil:
		return true, c.wrong(wanted, "it has no definition")
	case value.block == wanted.block && value.def.Op != mir.Phi && !IsRemat(c.before, value.def):
		wanted.place = found.origin
		return true, c.wrong(wanted, "its latest value was not put there")
	}
	wanted.place = found.origin
	return false, nil
}

func (c *Checker) demand(wanted claim, found content) error {
	settled, err := c.through(&wanted, found)
	if _, seen := c.traced[wanted.need]; !settled && !seen {
		c.traced[wanted.need] = struct{}{}
		c.claims = append(c.claims, wanted)
	}
	return err
}

func (c *Checker) wrong(wanted *claim, why string) error {
	r := wanted.reader
	from := c.registerName(r.reg)
	if int(wanted.place) >= len(c.m.units) {
		from += ", which is filled from a slot"
	} else if wanted.place != place(r.reg) {
		from += ", which is filled from " + c.registerName(mir.Reg(wanted.place))
	}
	return c.fault(r.block, r.inst, "%s reads %s from %s, but %s", c.Names.OfOp(r.inst), c.Names.OfVar(r.v), from, why)
}

// trace follows every claim back over the edges until a definition settles it.
func (c *Checker) trace() error {
	for next := 0; next < len(c.claims); next++ {
		if err := c.traceClaim(c.claims[next]); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checker) traceClaim(wanted claim) error {
	b, value := wanted.block, &c.values[wanted.value]
	if b == 0 {
		return c.wrong(&wanted, "nothing may have put it there")
	}
	isPhi := value.block == b && value.def.Op == mir.Phi
	// A place that one block alone writes, between the definition and here, needs no walk.
	if only := c.writer[wanted.place]; c.writes[wanted.place] == 1 && only != b && int(only) < len(c.before.Blocks) &&
		c.flow.Dominates(only, b) && c.flow.Dominates(value.block, only) {
		wanted.block = only
		return c.demand(wanted, c.exitContent(only, wanted.place))
	}
	for _, way := range c.ways.Of(b) {
		earlier := wanted
		if isPhi {
			use := &c.values[c.before.Operands[value.def.First+1+way.predIndex].Var]
			earlier.value, earlier.bytes = use.root, min(wanted.bytes, use.bytes)
		}
		if err := c.traceWay(earlier, way); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checker) traceWay(wanted claim, way way) error {
	for i := way.via.to - 1; i >= way.via.from; i-- {
		wanted.block = c.detours[i]
		if settled, err := c.through(&wanted, c.exitContent(wanted.block, wanted.place)); settled {
			return err
		}
	}
	wanted.block = way.from
	return c.demand(wanted, c.exitContent(way.from, wanted.place))
}

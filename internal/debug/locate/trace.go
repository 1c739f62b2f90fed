// Package locate says where a function's lines and variables are in its finished code.
//
// An emitter tells a Trace what each instruction does to registers and slots, in the order of the code and
// after its last peephole. A value is then known to be wherever all paths have left it.
package locate

import (
	"math/bits"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/debug/facts"
	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// Cell is a register, numbered from 1 up to FirstSlot, or a slot of the frame.
type Cell int32

// FirstSlot follows the registers, which thus fit the bits of a word.
const FirstSlot Cell = 64

// Home is where a node's value is: in whatever holds a virtual register, or else always the same.
type Home struct {
	Var   mir.Var
	Fixed obj.Value
}

type eventKind uint8

const (
	marks eventKind = iota
	defines
	moves
	clobbers
	labels
	branches
	stops
)

type event struct {
	kind      eventKind
	to, from  int32 // cells, a cell and a variable, a label, or a mark
	registers uint64
}

// Trace is a function's code, as far as debug information needs it. It may be reused.
type Trace struct {
	// FollowsValues says that the cells matter, and not just the marks. Reset keeps it.
	FollowsValues bool

	Marks  []obj.Mark            // without their calls
	HomeOf func(graph.Node) Home // if the function tracks variables
	Cells  []obj.Value           // by Cell: how a debugger reads it

	positions []graph.Position // by mark
	events    []event

	blocks  [][]event
	blockAt []cfg.Block // by label: 1 + its block, once it is placed
	calls   inlinedCalls
	locator locator
}

// Reset empties t.
func (t *Trace) Reset() {
	t.Marks, t.Cells, t.positions, t.events = t.Marks[:0], t.Cells[:0], t.positions[:0], t.events[:0]
}

func (t *Trace) add(e event) {
	if t.FollowsValues {
		t.events = append(dense.Roomy(t.events, 1), e)
	}
}

// Mark starts an instruction. What it does follows.
func (t *Trace) Mark(m obj.Mark, p graph.Position) {
	t.add(event{kind: marks, to: int32(len(t.Marks))})
	t.Marks, t.positions = append(dense.Roomy(t.Marks, 1), m), append(dense.Roomy(t.positions, 1), p)
}

// Define puts a virtual register's value in a cell, or something else if that is zero.
func (t *Trace) Define(c Cell, v mir.Var) { t.add(event{kind: defines, to: int32(c), from: int32(v)}) }

// Move copies a cell.
func (t *Trace) Move(to, from Cell) { t.add(event{kind: moves, to: int32(to), from: int32(from)}) }

// Clobber destroys the registers whose bits are set.
func (t *Trace) Clobber(registers uint64) {
	switch last := len(t.events) - 1; {
	case last >= 0 && t.events[last].kind == clobbers:
		t.events[last].registers |= registers
	case registers != 0:
		t.add(event{kind: clobbers, registers: registers})
	}
}

// Label gives a number to the place that the code has reached.
func (t *Trace) Label(label int32) { t.add(event{kind: labels, to: label}) }

// Branch says that control may go to a label from here.
func (t *Trace) Branch(label int32) { t.add(event{kind: branches, to: label}) }

// Stop says that control does not go on to what follows.
func (t *Trace) Stop() { t.add(event{kind: stops}) }

// cutBlocks cuts the events where control joins or parts.
func (t *Trace) cutBlocks(flow *cfg.Flow) [][]event {
	blocks, blockAt, start := t.blocks[:0], t.blockAt[:0], 0
	for i, e := range t.events {
		if e.kind == labels || i > start && e.kind < labels && t.events[i-1].kind > labels {
			blocks, start = append(blocks, t.events[start:i]), i
		}
		if e.kind == labels {
			blockAt = dense.Extended(blockAt, 1+int(e.to))
			blockAt[e.to] = cfg.Block(1 + len(blocks))
		}
	}
	blocks = append(blocks, t.events[start:])
	flow.Reset(len(blocks))
	for b, events := range blocks {
		goesOn := b+1 < len(blocks)
		for _, e := range events {
			if e.kind == branches && int(e.to) < len(blockAt) && blockAt[e.to] != 0 {
				flow.AddEdge(cfg.Block(b), blockAt[e.to]-1)
			}
			goesOn = goesOn && e.kind != stops
		}
		if goesOn {
			flow.AddEdge(cfg.Block(b), cfg.Block(b+1))
		}
	}
	flow.Analyze()
	t.blocks, t.blockAt = blocks, blockAt
	return blocks
}

// apply updates which variable each cell holds. No cell keeps a value from an earlier round of a loop,
// since it did not hold that variable on the way in.
func (e *event) apply(held *facts.Set) {
	switch e.kind {
	case defines:
		held.Put(e.to, e.from)
	case moves:
		held.Put(e.to, held.Get(e.from))
	case clobbers:
		for left := e.registers; left != 0; left &= left - 1 {
			held.Put(int32(bits.TrailingZeros64(left)), 0)
		}
	}
}

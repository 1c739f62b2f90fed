package wide

import (
	"cmp"

	"pablo/graph"
	"pablo/internal/expand/logic"
	"pablo/internal/expand/stream"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
)

// A sweep runs a logic program on a loop's current stretch: that of a pass, or of a guarded body.
type sweep struct {
	*loop
	ends      ends
	program   logic.Program
	names     map[int32]string // by source line, if names are kept
	isGuarded bool
	tiling

	// These hold for the current inner loop.
	recalled map[past]graph.Node
	results  map[int32]graph.Node // by step
}

// The ends of a sweep give it the current vector of each input, and take that of each result.
type ends interface {
	prepare()
	leaf(index int) graph.Node
	sink(index int, x graph.Node)
	isStateless(leaf int) bool // it can be read on some stretches and not on others
	overwrites(sink int) bool  // it takes the place of a leaf
}

func (e *emitter) target() logic.Target {
	ternary := e.CPU.Has(cpu.AVX512)
	return logic.Target{Ternary: ternary, SplitShifts: ternary && !e.CPU.Has(cpu.VBMI)}
}

// carryRegisters is how many vector registers a loop can spare for carries.
func (e *emitter) carryRegisters() int {
	if e.CPU.Has(cpu.AVX512) {
		return 16
	}
	return 6
}

func (p *sweep) hasCalls() bool { return len(p.program.Arguments) > 0 }

func (p *sweep) runSegments() {
	around := p.Position
	for _, s := range p.segments {
		switch {
		case s.call != nil && s.call.Kind == stream.Guard:
			p.guard(s.call)
		case s.call != nil && s.call.Kind == stream.Sweeps:
			p.sweepRounds(s.call)
		case s.call != nil:
			p.runInWords(s.call)
		case len(s.tasks) > 0:
			p.eachInStretch(func() { p.body(s.tasks) })
		}
		p.Position = around
	}
}

func (p *sweep) body(tasks []task) {
	p.recalled, p.results = map[past]graph.Node{}, map[int32]graph.Node{}
	p.ends.prepare()
	around := p.Position
	for _, t := range tasks {
		if t.sink != noSink {
			p.ends.sink(t.sink, p.result(t.step))
			continue
		}
		step := &p.program.Steps[t.step]
		p.Position = cmp.Or(graph.Position(step.Line), p.Position)
		p.results[t.step] = p.step(step)
		p.SetName(p.results[t.step], p.names[step.Line])
		if tile := p.tileOf[t.step]; tile != noTile {
			p.copied[t.step] = true
			p.Store(p.inTile(tile), p.results[t.step], p.aligned())
		}
	}
	p.Position = around
}

// result is a step's value. An input, or what an earlier loop left, is read when it is first needed.
func (p *sweep) result(index int32) graph.Node {
	if p.results[index] == graph.None {
		p.results[index] = p.fetch(index)
	}
	return p.results[index]
}

func (p *sweep) fetch(index int32) graph.Node {
	switch step := &p.program.Steps[index]; {
	case step.Op == logic.Constant:
		return p.Const(p.vector, step.Aux)
	case step.Op == logic.Input && !p.copied[index]:
		return p.ends.leaf(int(step.Aux))
	}
	return p.Load(p.vector, p.inTile(p.tileOf[index]), p.aligned())
}

func (p *sweep) step(step *logic.Step) graph.Node {
	var x [3]graph.Node
	for i, operand := range step.Operands() {
		x[i] = p.result(operand)
	}
	switch step.Op {
	case logic.Input:
		return p.ends.leaf(int(step.Aux))
	case logic.AndNot:
		return p.Binary(ir.AndNot, x[0], x[1])
	case logic.Ternary:
		return p.Make(ir.Ternary, p.vector, step.Aux, graph.None, x[:]...)
	case logic.Shift:
		return p.shift(step.Args[0], step.Aux)
	case logic.AccumulateOr:
		return p.accumulate(graph.Or, x[0])
	case logic.AccumulateXor:
		if step.Aux == 1 {
			return p.parity(x[0])
		}
		return p.accumulate(graph.Xor, x[0])
	case logic.ShiftWithin:
		return p.lanesLeft(x[0], step.Aux)
	case logic.ShiftAcross:
		return p.lanesRight(p.bytesUp(past{step: step.Args[0]}, 8), 64-step.Aux)
	case logic.Add, logic.AddSubset:
		return p.add(x[0], x[1], step.Op == logic.AddSubset)
	}
	return wholeStep(p.Graph, p.vector, *step, x[0], x[1])
}

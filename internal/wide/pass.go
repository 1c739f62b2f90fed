package wide

import (
	"cmp"
	"slices"

	"pablo/internal/cpu"
	"pablo/internal/dense"
	"pablo/internal/graph"
	"pablo/internal/logic"
)

// A pass is one stage's loop. Its leaves are the streams that it reads or makes up, and its sinks
// those that it stores or tests. Between them lies a logic network.
type pass struct {
	*loop
	leaves  []graph.Node
	sinks   []graph.Node
	program logic.Program

	loaded   []graph.Node  // by leaf
	tenants  map[int32]int // by slot: the leaf that is read from it
	results  []graph.Node  // by step
	previous map[graph.Node]graph.Node
}

func (e *emitter) pass(at *stage) {
	e.Line = e.old.LineOf(at.members[0])
	p := &pass{loop: e.startLoop(at.descends), tenants: map[int32]int{}, previous: map[graph.Node]graph.Node{}}
	p.findLeaves(at.members)
	p.makeProgram(at.members)
	p.registers = p.carryRegisters()

	var sinksOf dense.Groups[graph.Node]
	sinksOf.Reset(len(p.program.Steps))
	for i, n := range p.sinks {
		sinksOf.Add(p.program.Results[i], n)
	}
	sinksOf.Seal()
	p.loaded, p.results = make([]graph.Node, len(p.leaves)), make([]graph.Node, len(p.program.Steps))
	for i, leaf := range p.leaves {
		if p.descends && !p.isBuffered(leaf) {
			p.leaf(i) // before its source is overwritten
		}
	}
	for i := range int32(len(p.results)) {
		if step := &p.program.Steps[i]; step.Op != logic.Input {
			p.Line = cmp.Or(step.Line, p.Line)
			p.results[i] = p.step(step)
		}
		for _, n := range sinksOf.Of(i) {
			p.sink(n, p.result(i))
		}
	}
	p.finish()
}

// streams lists the operands that a member reads a vector at a time.
func (p *pass) streams(n graph.Node) []graph.Node {
	switch op := p.old.Op(n); {
	case p.plan.isVariableShift(n):
		return nil
	case isShift(op), op == graph.Cmp:
		return p.old.Operands(n)[:1]
	}
	return p.old.Operands(n)
}

// findLeaves lists the leaves, the most read first, since those become the network's basis.
func (p *pass) findLeaves(members []graph.Node) {
	const inner = -1
	reads := p.numbers
	for _, n := range members {
		for _, in := range p.streams(n) {
			leaf := p.plan.values[in].base
			if reads[leaf] == inner || isUniform(p.old, leaf) {
				continue
			}
			if reads[leaf]++; reads[leaf] == 1 {
				p.leaves = append(p.leaves, leaf)
			}
		}
		if reads[n] = inner; p.plan.isVariableShift(n) {
			reads[n], p.leaves = 1, append(p.leaves, n)
		}
	}
	// A basis in the order of the inputs keeps a byte's bits in their order of significance.
	slices.SortStableFunc(p.leaves, func(a, b graph.Node) int { return int(reads[b] - reads[a]) })
	slices.Sort(p.leaves[:min(len(p.leaves), 8)])
}

func (p *pass) makeProgram(members []graph.Node) {
	network, signals := logic.New(len(p.leaves), len(p.leaves), len(members)), p.numbers
	for i, leaf := range p.leaves {
		signals[leaf] = int32(network.Input(i))
	}
	signal := func(n graph.Node) logic.Signal {
		v := &p.plan.values[n]
		s := logic.Signal(signals[v.base])
		if v.inverted != p.old.Is(v.base, -1) {
			return s.Not()
		}
		return s
	}
	var roots []logic.Signal
	for _, n := range members {
		v := &p.plan.values[n]
		switch op := p.old.Op(n); {
		case p.plan.isVariableShift(n):
		case op == graph.Freeze || op == graph.Cmp:
			signals[n] = int32(signal(p.old.In(n, 1)))
		case networkOperands(p.old, n) == nil: // a shift by the whole width
			signals[n] = int32(logic.Zero)
		default:
			signals[n] = int32(addToNetwork(network, p.old, n, signal))
		}
		if v.stored || v.output != noOutput || v.role == test {
			p.sinks, roots = append(p.sinks, n), append(roots, logic.Signal(signals[n]))
		}
	}
	for _, n := range members {
		signals[n] = 0
	}
	for i, leaf := range p.leaves {
		signals[leaf] = 0
		if p.isBuffered(leaf) {
			p.tenants[p.plan.values[leaf].slot] = i
		}
	}
	ternary := p.CPU.Has(cpu.AVX512)
	target := logic.Target{Ternary: ternary, SplitShifts: ternary && !p.CPU.Has(cpu.VBMI)}
	simplify(p.old, network, roots, target, p.Options)
	skip := p.findSkip(network, roots)
	if p.program = network.Map(roots, target); p.isWorthSkipping() {
		p.skip = skip
	}
}

// isBuffered reports whether the pass finds leaf in a buffer.
func (p *pass) isBuffered(leaf graph.Node) bool {
	v, here := &p.plan.values[leaf], &p.plan.values[p.sinks[0]]
	return v.role == merged || v.role == computed && (v.home != here.home || v.stage != here.stage)
}

// carryRegisters is how many vector registers the pass can spare for carries.
func (p *pass) carryRegisters() int {
	if p.CPU.Has(cpu.AVX512) {
		return 16
	}
	return 6
}

// result is a step's value. An input is read when it is first needed.
func (p *pass) result(index int32) graph.Node {
	if step := &p.program.Steps[index]; step.Op == logic.Input {
		return p.leaf(int(step.Aux))
	}
	return p.results[index]
}

func (p *pass) leaf(index int) graph.Node {
	if p.loaded[index] != graph.None {
		return p.loaded[index]
	}
	n := p.leaves[index]
	var x graph.Node
	switch v := &p.plan.values[n]; {
	case v.role == input:
		x = p.loadInput(p.old.Aux(n) - graph.ProjValue)
	case v.role == pattern:
		x = p.pattern(n)
	case p.isBuffered(n):
		x = p.Load(p.vector, p.at(p.buffer(n)), p.aligned())
	default:
		x = p.loadShifted(p.buffer(p.old.In(n, 1)), p.scalar(p.old.In(n, 2)))
	}
	p.SetName(x, p.old.Name(n))
	p.loaded[index] = x
	return x
}

func (p *pass) step(step *logic.Step) graph.Node {
	var x [3]graph.Node
	for i, operand := range step.Operands() {
		x[i] = p.result(operand)
	}
	switch step.Op {
	case logic.AndNot:
		return p.Binary(graph.AndNot, x[0], x[1])
	case logic.Ternary:
		return p.Make(graph.Ternary, p.vector, step.Aux, graph.None, x[:]...)
	case logic.Shift:
		return p.shift(x[0], step.Aux)
	case logic.ShiftWithin:
		return p.lanesLeft(x[0], step.Aux)
	case logic.ShiftAcross:
		return p.lanesRight(p.bytesUp(x[0], 8), 64-step.Aux)
	case logic.Add, logic.AddSubset:
		return p.add(x[0], x[1], step.Op == logic.AddSubset)
	}
	return wholeStep(p.Graph, p.vector, *step, x[0], x[1])
}

func (p *pass) sink(n, x graph.Node) {
	p.SetName(x, p.old.Name(n))
	switch v := &p.plan.values[n]; {
	case v.role == test:
		p.made[n] = p.anySet(x)
	case v.output != noOutput:
		p.storeOutput(int64(v.output), x)
	default:
		if tenant, ok := p.tenants[v.slot]; ok {
			p.leaf(tenant) // read it before it is gone
		}
		p.Store(p.at(p.buffer(n)), x, p.aligned())
	}
}

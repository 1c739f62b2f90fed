package logic

import "slices"

// Op is what a Step does.
type Op uint8

const (
	Constant Op = iota // Aux is 0 or -1
	Input              // Aux is its number
	Call               // Aux is its id; see Program.Arguments
	Not
	Shift       // left, by Aux bits
	ShiftWithin // the bits of such a shift that stay in their 64-bit word; Aux is 1 to 63
	ShiftAcross // the bits of it that move to the next word
	AccumulateOr
	AccumulateXor
	Result // number Aux of a Call
	And
	Or
	Xor
	AndNot
	Add
	AddSubset // an Add in which the second operand has every bit of the first
	Ternary   // each bit is bit 4a+2b+c of Aux
)

// Step is one operation on whole streams.
type Step struct {
	Op   Op
	Args [3]int32 // earlier steps
	Aux  int64
	Line int32
}

// Operands lists the steps that s reads.
func (s *Step) Operands() []int32 {
	switch {
	case s.Op < Not:
		return nil
	case s.Op < And:
		return s.Args[:1]
	case s.Op < Ternary:
		return s.Args[:2]
	}
	return s.Args[:]
}

// Program is a network as steps.
type Program struct {
	Steps     []Step
	Results   []int32           // the step for each root
	Arguments map[int32][]int32 // by Call step
}

// A mapper computes each node either plain or inverted. Where no user insists, it takes the form
// that is zero when the operands are. One of And, Or, Xor and AndNot always gives that.
type mapper struct {
	Program
	nodes    []node
	roots    []Signal
	uses     []int32
	cuts     []cut
	steps    []int32 // by signal: one more than its step, or 0
	insisted []bool  // by signal: something other than a gate reads it
}

// Map turns the part of the network that roots need into steps. Like Simplify, it may change both.
func (n *Network) Map(roots []Signal, t Target) Program {
	if t.SplitShifts {
		r := n.rewriter(roots)
		r.run(r.splitShift)
	}
	m := mapper{nodes: n.nodes, roots: roots, uses: n.countUses(roots), cuts: make([]cut, len(n.nodes))}
	m.steps, m.insisted = make([]int32, 2*len(n.nodes)), make([]bool, 2*len(n.nodes))
	m.Arguments = map[int32][]int32{}
	m.chooseCuts(t.Ternary)
	for _, root := range roots {
		m.insisted[root] = true
	}
	for i := range m.nodes {
		if x := &m.nodes[i]; m.uses[i] > 0 && !x.isGate() {
			m.insisted[x.a], m.insisted[x.b] = true, true
		}
	}
	for i := 1; i < len(m.nodes); i++ {
		switch x := &m.nodes[i]; {
		case m.uses[i] == 0, x.kind == argument:
		case x.kind == call:
			m.mapCall(signalOf(i))
		case x.isGate():
			m.mapGate(signalOf(i), t.Ternary)
		default:
			step := Step{Op: stepOps[x.kind], Aux: x.amount, Line: x.line}
			for k, operand := range []Signal{x.a, x.b}[:len(step.Operands())] {
				step.Args[k] = m.step(operand)
			}
			m.define(signalOf(i), step)
		}
	}
	for _, root := range roots {
		m.Results = append(m.Results, m.step(root))
	}
	return m.Program
}

var stepOps = [...]Op{
	input: Input, shift: Shift, shiftWithin: ShiftWithin, shiftAcross: ShiftAcross, add: Add, addSubset: AddSubset,
	accumulateOr: AccumulateOr, accumulateXor: AccumulateXor, result: Result,
}

func (r *rewriter) splitShift(old Signal) Signal {
	x := r.from.node(old)
	if x.kind != shift || x.amount >= 64 {
		return r.copy(old)
	}
	part := func(k kind) Signal { return r.to.make(operation{kind: k, a: r.rename(x.a), amount: x.amount}) }
	return r.to.Or(part(shiftWithin), part(shiftAcross))
}

func (m *mapper) define(s Signal, step Step) {
	m.Steps = append(m.Steps, step)
	m.steps[s] = int32(len(m.Steps))
}

// step is the step that computes s. Its node has been mapped, but perhaps as its complement.
func (m *mapper) step(s Signal) int32 {
	switch {
	case m.steps[s] != 0:
	case s.plain() == Zero:
		m.define(s, Step{Op: Constant, Aux: -int64(s)})
	default:
		m.define(s, Step{Op: Not, Args: [3]int32{m.steps[s.Not()] - 1}, Line: m.nodes[s.index()].line})
	}
	return m.steps[s] - 1
}

func (m *mapper) mapCall(s Signal) {
	x := &m.nodes[s.index()]
	var arguments []int32
	for list := x.a; list != Zero; list = m.nodes[list.index()].a {
		arguments = append(arguments, m.step(m.nodes[list.index()].b))
	}
	slices.Reverse(arguments)
	m.define(s, Step{Op: Call, Aux: x.amount, Line: x.line})
	m.Arguments[m.step(s)] = arguments
}

func (m *mapper) mapGate(s Signal, ternary bool) {
	c := &m.cuts[s.index()]
	step := Step{Line: m.nodes[s.index()].line}
	var operands [3]uint8
	for k := range step.Args {
		leaf := signalOf(int(c.leaves[min(k, c.size-1)]))
		leaf = leaf.Flip(m.steps[leaf] == 0)
		step.Args[k], operands[k] = m.step(leaf), flipTable(leafTables[k], leaf.inverted())
	}
	table := compose(c.table, operands)
	inverted := table&1 != 0
	if ternary && m.insisted[s] != m.insisted[s.Not()] {
		inverted = m.insisted[s.Not()]
	}
	a, b := leafTables[0], leafTables[1]
	switch table = flipTable(table, inverted); table {
	case a & b:
		step.Op = And
	case a | b:
		step.Op = Or
	case a ^ b:
		step.Op = Xor
	case a &^ b:
		step.Op = AndNot
	case b &^ a:
		step.Op, step.Args[0], step.Args[1] = AndNot, step.Args[1], step.Args[0]
	default:
		step.Op, step.Aux = Ternary, int64(table)
	}
	m.define(s.Flip(inverted), step)
}

// Package stream decides whether a Pablo program can run a tile at a time, and says how.
//
// Every operation but a branch moves bits only upward, so a tile needs only the carries of the tile
// below. What is left is control, and Analyze turns that into data flow. A branch goes if its body,
// given a zero condition, yields what skipping it yields. A loop becomes a Part that is repeated
// until nothing changes, if a round with a zero condition changes nothing that is read later.
//
// It needs the graph as it was read, since the optimizer reshapes loops, and what it folds at one
// width may not hold at another. It does not change the graph.
package stream

import (
	"math/big"
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/ir/module"
)

// Value is a stream: an index of Program.Nodes.
type Value int32

// The uniform streams.
const (
	Zero Value = 0
	Ones Value = 1
)

// Op is what a Node does.
type Op uint8

const (
	Constant Op = iota // see Program.Constant
	Input              // Aux is its number
	And
	Or
	Xor
	Add
	Shift   // A, left by Aux bits
	OrScan  // the y that equals A | y<<Aux; Aux is a power of two, and at most 64
	XorScan // the same with ^
	Phi     // variable Aux of Part
	Call    // runs Part
	Outcome // variable Aux of the Part that A calls, once it is done
	shiftBy // A, left by B; none is left in a program that streams
)

// Node is an operation on streams. An operand that it does not have is Zero.
type Node struct {
	operation
	Line  int32
	Name  string
	Scope *Part // the innermost loop with whose rounds it changes; nil if none
}

type operation struct {
	Op   Op
	A, B Value
	Aux  int64
	Part *Part
}

// Kind says how a Part runs on a tile.
type Kind uint8

const (
	// Fixpoint is a loop whose rounds all take the same carries. Those of the last go on.
	Fixpoint Kind = iota
	// Rounds is a loop whose round k takes the carries of round k of the tile below.
	Rounds
	// Guard is a body that runs once, or not at all. It never lies within a loop.
	Guard
	// Sweeps is a loop like Rounds that ends after SweptRounds, or sooner. It always Rests, and it
	// has no loop within it or around it.
	Sweeps
)

// Part is a loop, or a body that can be skipped. The variables of a loop go from First through
// Next, round after round, until they no longer change. Those of a Guard are First where it is
// skipped, and Next where it runs.
type Part struct {
	Kind              Kind
	Line              int32
	Phis, First, Next []Value

	// A loop of Rounds never ends if Condition is not zero once nothing changes.
	Condition Value

	// If Rests is set, the part changes nothing and carries nothing out where nothing is carried in
	// and its Triggers are zero. Those are among the Phis of a loop. A Guard's is its Condition.
	Rests    bool
	Triggers []Value
	Passages []Passage

	// IsOptional says of Sweeps that any stretch may leave out any round that has no carry for it.
	IsOptional bool

	Inputs []Value // what it reads from outside, but for the uniform streams
	Body   []Value // what it computes, in order; that of an inner part is not listed again

	depth int
	call  Value
	test  Value  // the condition of its first exit
	since Value  // the first node that was made for it
	grows []bool // by variable: no round clears a bit of it
	fades []bool // by variable: it ends as zero
}

// Program is a kernel without branches. Each node comes after its operands.
type Program struct {
	Nodes   []Node
	Outputs []Value
	Body    []Value // what lies in no Part, in order

	ReturnLine int32

	widths
	text       *module.Text // what the inputs are, if they are sure to come from a text
	line       int32        // of new nodes
	known      map[operation]Value
	constants  []*big.Int
	literals   map[string]Value
	runs       map[Value]runs // of the nodes that depend on no input
	provers    []*prover
	solutions  map[Value]Value // see Unsolved
	solves     bool            // a loop may give way to sums
	sweeps     bool            // or start with Sweeps
	isReshaped bool            // some loop has done either
	densities  []float32       // by node, as far as they have been asked for
}

func newProgram(w widths) *Program {
	p := &Program{widths: w, known: map[operation]Value{}, literals: map[string]Value{}, runs: map[Value]runs{}}
	p.solutions = map[Value]Value{}
	p.constant(big.NewInt(0))
	p.constant(big.NewInt(-1))
	return p
}

// Constant is the value of such a node.
func (p *Program) Constant(v Value) *big.Int { return p.constants[p.Nodes[v].Aux] }

// IsLongShift reports whether v is a shift within a loop that holds back its words in memory of its own.
// A Fixpoint with one does not rest.
func (p *Program) IsLongShift(v Value) bool {
	n := &p.Nodes[v]
	return n.Op == Shift && n.Aux > maxGuardedShift && n.Scope != nil &&
		(n.Scope.Kind == Rounds || p.Nodes[n.Scope.call].Scope == nil)
}

// Has reports whether some part is of kind k.
func (p *Program) Has(k Kind) bool { return p.has(p.Body, k) }

func (p *Program) has(body []Value, k Kind) bool {
	return slices.ContainsFunc(body, func(v Value) bool {
		n := &p.Nodes[v]
		return n.Op == Call && (n.Part.Kind == k || p.has(n.Part.Body, k))
	})
}

func (p *Program) constant(value *big.Int) Value {
	key := value.Text(32)
	v, ok := p.literals[key]
	if !ok {
		v = p.intern(operation{Op: Constant, Aux: int64(len(p.constants))})
		p.literals[key], p.constants, p.runs[v] = v, append(p.constants, value), runsOf(value)
	}
	return v
}

func (p *Program) intern(o operation) Value {
	v, ok := p.known[o]
	if !ok {
		v = Value(len(p.Nodes))
		n := Node{operation: o, Line: p.line}
		for _, in := range p.operands(&n) {
			n.Scope = inner(n.Scope, p.Nodes[in].Scope)
		}
		if o.Op == Phi {
			n.Scope = o.Part
		}
		p.known[o], p.Nodes = v, append(p.Nodes, n)
	}
	return v
}

func inner(a, b *Part) *Part {
	if a == nil || b != nil && b.depth > a.depth {
		return b
	}
	return a
}

func (p *Program) operands(n *Node) []Value {
	switch n.Op {
	case Constant, Input, Phi:
		return nil
	case Call:
		return n.Part.Inputs
	}
	return []Value{n.A, n.B}
}

// make is an operation, or something simpler that equals it.
func (p *Program) make(o operation) Value {
	if o.Op >= And && o.Op <= Add && o.A > o.B {
		o.A, o.B = o.B, o.A
	}
	if amount, ok := p.amount(p.runs[o.B]); ok && o.Op == shiftBy {
		o = operation{Op: Shift, A: o.A, Aux: amount}
	}
	if v, ok := p.fold(o); ok {
		return v
	}
	r := p.compute(o, p.runs[o.A], p.runs[o.B])
	if small, ok := r.int64(); ok {
		return p.constant(big.NewInt(small))
	}
	v := p.intern(o)
	if r != nil {
		p.runs[v] = r
	}
	return v
}

func (p *Program) fold(o operation) (Value, bool) {
	switch op, a, b := o.Op, o.A, o.B; {
	case op == Xor && a == b, op == And && p.isComplement(b, a), op == Shift && o.Aux >= p.most:
		return Zero, true
	case op == Shift && o.Aux == 0, op == Or && a == Ones, op == shiftBy && a == Zero:
		return a, true
	case a == Zero && op == And:
		return a, true
	case a == Zero, op == And && a == Ones, a == b && (op == And || op == Or):
		return b, true
	case op == Or && p.Nodes[b].Op == Or && (p.Nodes[b].A == a || p.Nodes[b].B == a):
		return b, true
	case op == Xor && a == Ones:
		return p.complementOf(b)
	case op == Add && a == b:
		return p.shift(a, 1), true
	}
	return Zero, false
}

// complementOf is x, if v is the complement of x.
func (p *Program) complementOf(v Value) (Value, bool) {
	n := &p.Nodes[v]
	return n.B, n.Op == Xor && n.A == Ones
}

func (p *Program) isComplement(v, of Value) bool {
	plain, ok := p.complementOf(v)
	return ok && plain == of
}

func (p *Program) binary(op Op, a, b Value) Value { return p.make(operation{Op: op, A: a, B: b}) }
func (p *Program) not(a Value) Value              { return p.binary(Xor, a, Ones) }
func (p *Program) shift(a Value, by int64) Value  { return p.make(operation{Op: Shift, A: a, Aux: by}) }

func (p *Program) matchStar(markers, class Value) Value {
	sum := p.binary(Add, p.binary(And, markers, class), class)
	return p.binary(Or, p.binary(Xor, sum, class), markers)
}

// openLoop starts a loop. It is deeper than all that were started before.
func (p *Program) openLoop(k Kind) *Part {
	return &Part{Kind: k, Line: p.line, depth: len(p.Nodes), since: Value(len(p.Nodes))}
}

// addVariable gives a loop a variable whose Next is still to be set.
func (p *Program) addVariable(l *Part, first Value) Value {
	phi := p.intern(operation{Op: Phi, Aux: int64(len(l.Phis)), Part: l})
	l.Phis, l.First, l.Next = append(l.Phis, phi), append(l.First, first), append(l.Next, phi)
	return phi
}

// closeLoop makes the Call of a loop whose variables are complete.
func (p *Program) closeLoop(l *Part) {
	l.Body, l.Inputs = p.enclose(l.roots(), func(v Value) bool { return p.Nodes[v].Scope == l })
	l.grows, l.fades = make([]bool, len(l.Phis)), dense.Extended(l.fades, len(l.Phis))
	for i, phi := range l.Phis {
		l.grows[i] = p.implies(phi, l.Next[i])
	}
	p.line = l.Line
	l.call = p.intern(operation{Op: Call, Part: l})
}

func (l *Part) roots() []Value { return slices.Concat(l.First, l.Next, []Value{l.Condition}) }

func (p *Program) outcome(l *Part, variable int) Value {
	return p.intern(operation{Op: Outcome, A: l.call, Aux: int64(variable)})
}

// enclose lists, in order, the nodes inside that some roots need, and those outside that they read.
func (p *Program) enclose(roots []Value, isInside func(Value) bool) (body, inputs []Value) {
	seen := map[Value]bool{Zero: true, Ones: true}
	for work := slices.Clone(roots); len(work) > 0; {
		switch v := dense.Pop(&work); {
		case seen[v]:
		case isInside(v):
			seen[v], body, work = true, append(body, v), append(work, p.operands(&p.Nodes[v])...)
		default:
			seen[v], inputs = true, append(inputs, v)
		}
	}
	slices.Sort(body)
	slices.Sort(inputs)
	return body, inputs
}

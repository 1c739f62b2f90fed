// Package logic simplifies networks of operations on bit streams, and maps them to instructions.
//
// A network has Boolean gates, constant left shifts and additions, all of one width that it need
// not know. Simplify makes it smaller: it folds shifts into additions, moves shifts across gates,
// and rebuilds the functions of the first eight inputs, which in a text program are its character
// classes. Map turns it into steps for a machine with two-input or three-input logic.
package logic

import "math/bits"

// Signal is a node's result, or its complement if the lowest bit is set.
type Signal int32

// The constant streams.
const (
	Zero Signal = 0
	Ones Signal = 1
)

// Not is the complement of s.
func (s Signal) Not() Signal { return s ^ 1 }

func (s Signal) index() int32   { return int32(s >> 1) }
func (s Signal) inverted() bool { return s&1 != 0 }
func (s Signal) plain() Signal  { return s &^ 1 }
func signalOf(index int) Signal { return Signal(index << 1) }

// Flip is the complement of s if on is set, and otherwise s.
func (s Signal) Flip(on bool) Signal {
	if on {
		return s.Not()
	}
	return s
}

// through translates s by a table that has an entry for each node.
func (s Signal) through(renamed []Signal) Signal { return renamed[s.index()] ^ s&1 }

type kind int32

const (
	constant kind = iota
	input
	and
	xor
	shift
	shiftWithin
	shiftAcross
	add
	addSubset // every bit of a is set in b
	accumulateOr
	accumulateXor
	argument // the list a, and then b
	call
	result
)

type operation struct {
	kind   kind
	a, b   Signal
	amount int64
}

type node struct {
	operation
	line    int32
	isClass bool // it is a Boolean function of the basis, and table says which
	table   table
}

func (o operation) isGate() bool { return o.kind == and || o.kind == xor }

// Network is a list of nodes, each after its operands. No two do the same operation, and no two
// are the same function of the basis.
type Network struct {
	Line int32 // the source line that new nodes get

	inputs int
	basis  int
	nodes  []node
	known  []int32 // a hash table of the nodes but the first, by function for a class and else by operation
}

// New makes a network with only inputs, and expects about size nodes. The first few inputs, at most
// eight, are its basis: once simplified, a node that reads one of them may read any.
func New(inputs, basis, size int) *Network {
	n := &Network{
		inputs: inputs,
		basis:  min(basis, basisSize),
		nodes:  make([]node, 1, 1+inputs+size),
		known:  make([]int32, 2<<bits.Len(uint(inputs+size))),
	}
	n.nodes[0].isClass = true
	for i := range inputs {
		in := node{operation: operation{kind: input, amount: int64(i)}, isClass: i < n.basis}
		if in.isClass {
			in.table = variables[i]
		}
		n.intern(&in)
	}
	return n
}

// Input is the ith input.
func (n *Network) Input(i int) Signal { return signalOf(1 + i) }

func (n *Network) node(s Signal) *node { return &n.nodes[s.index()] }

func (n *Network) table(s Signal) table { return n.node(s).table.seenBy(s) }

// is reports whether s is the plain result of a node of kind k.
func (n *Network) is(s Signal, k kind) bool { return !s.inverted() && n.node(s).kind == k }

// And is a & b.
func (n *Network) And(a, b Signal) Signal {
	switch {
	case n.implies(a, b):
		return a
	case n.implies(b, a):
		return b
	case n.implies(a, b.Not()), n.implies(b, a.Not()):
		return Zero
	}
	return n.make(operation{kind: and, a: min(a, b), b: max(a, b)})
}

// Or is a | b.
func (n *Network) Or(a, b Signal) Signal { return n.And(a.Not(), b.Not()).Not() }

// Xor is a ^ b.
func (n *Network) Xor(a, b Signal) Signal {
	sign := (a ^ b) & 1
	switch a, b = min(a, b).plain(), max(a, b).plain(); a {
	case b:
		return Zero ^ sign
	case Zero:
		return b ^ sign
	}
	return n.make(operation{kind: xor, a: a, b: b}) ^ sign
}

// Shift is a << amount.
func (n *Network) Shift(a Signal, amount int64) Signal {
	if a == Zero || amount == 0 {
		return a
	}
	return n.make(operation{kind: shift, a: a, amount: amount})
}

// Add is a + b.
func (n *Network) Add(a, b Signal) Signal {
	if n.implies(b, a) {
		a, b = b, a
	}
	if n.implies(a, b) {
		return n.addSubset(a, b)
	}
	return n.make(operation{kind: add, a: min(a, b), b: max(a, b)})
}

func (n *Network) addSubset(a, b Signal) Signal {
	switch a {
	case Zero:
		return b
	case b:
		return n.Shift(a, 1)
	}
	return n.make(operation{kind: addSubset, a: a, b: b})
}

// Accumulate is the y that equals a combined, by Or or Xor, with y shifted left by stride.
func (n *Network) Accumulate(a Signal, exclusive bool, stride int64) Signal {
	switch {
	case a == Zero:
		return a
	case exclusive:
		return n.make(operation{kind: accumulateXor, a: a, amount: stride})
	}
	return n.make(operation{kind: accumulateOr, a: a, amount: stride})
}

// Call runs something that the network knows only by its id, and that reads the given streams.
// Its signal is only for Result.
func (n *Network) Call(id int64, arguments []Signal) Signal {
	list := Zero
	for _, s := range arguments {
		list = n.make(operation{kind: argument, a: list, b: s})
	}
	return n.make(operation{kind: call, a: list, amount: id})
}

// Result is one of the streams that a Call makes.
func (n *Network) Result(of Signal, index int64) Signal {
	return n.make(operation{kind: result, a: of, amount: index})
}

// implies reports whether b is plainly set wherever a is.
func (n *Network) implies(a, b Signal) bool {
	if a.inverted() && b.inverted() {
		a, b = b.Not(), a.Not()
	}
	if n.is(a, shift) && n.is(b, shift) && n.node(a).amount == n.node(b).amount {
		a, b = n.node(a).a, n.node(b).a
	}
	switch {
	case n.impliesAtOnce(a, b):
		return true
	case n.node(a).isClass && n.node(b).isClass:
		return false
	case n.is(a, and) && (n.impliesAtOnce(n.node(a).a, b) || n.impliesAtOnce(n.node(a).b, b)):
		return true
	}
	either := n.node(b)
	return n.is(b.Not(), and) && (n.impliesAtOnce(a, either.a.Not()) || n.impliesAtOnce(a, either.b.Not()))
}

func (n *Network) impliesAtOnce(a, b Signal) bool {
	if n.node(a).isClass && n.node(b).isClass {
		return n.table(a).without(n.table(b)).isEmpty()
	}
	return a == b || a == Zero || b == Ones
}

func (n *Network) make(o operation) Signal {
	made := node{operation: o, line: n.Line}
	if o.isGate() && n.node(o.a).isClass && n.node(o.b).isClass {
		made.isClass, made.table = true, combine(o.kind, n.table(o.a), n.table(o.b))
		if made.function().isEmpty() {
			return made.sign()
		}
	}
	return n.intern(&made)
}

// A class and its complement share the entry of the function that is false at zero.
func (x *node) sign() Signal    { return Signal(x.table.a & 1) }
func (x *node) function() table { return x.table.seenBy(x.sign()) }

// intern adds a node, unless it is there already.
func (n *Network) intern(x *node) Signal {
	slot := n.slotOf(x)
	if *slot != 0 {
		return signalOf(int(*slot)) ^ x.sign() ^ n.nodes[*slot].sign()
	}
	*slot, n.nodes = int32(len(n.nodes)), append(n.nodes, *x)
	if 2*len(n.nodes) > len(n.known) {
		n.known = make([]int32, 2*len(n.known))
		for i := 1; i < len(n.nodes); i++ {
			*n.slotOf(&n.nodes[i]) = int32(i)
		}
	}
	return signalOf(len(n.nodes) - 1)
}

func (n *Network) slotOf(x *node) *int32 {
	f, at := x.function(), mix(uint64(x.a)<<32|uint64(x.b), uint64(x.amount)<<8|uint64(x.kind))
	if x.isClass {
		at = f.hash()
	}
	for ; ; at++ {
		slot := &n.known[at&(len(n.known)-1)]
		old := &n.nodes[*slot]
		isSame := x.isClass == old.isClass && (x.isClass && old.function() == f || old.operation == x.operation)
		if *slot == 0 || isSame {
			return slot
		}
	}
}

// apply makes the operation of a node that is not an input.
func (n *Network) apply(o operation) Signal {
	switch o.kind {
	case and:
		return n.And(o.a, o.b)
	case xor:
		return n.Xor(o.a, o.b)
	case shift:
		return n.Shift(o.a, o.amount)
	case add:
		return n.Add(o.a, o.b)
	case addSubset:
		return n.addSubset(o.a, o.b)
	case accumulateOr, accumulateXor:
		return n.Accumulate(o.a, o.kind == accumulateXor, o.amount)
	}
	return n.make(o)
}

// countUses counts each node's uses by the roots and by the nodes that they need.
func (n *Network) countUses(roots []Signal) []int32 {
	uses := make([]int32, len(n.nodes))
	for _, root := range roots {
		uses[root.index()]++
	}
	for i := len(n.nodes) - 1; i > n.inputs; i-- {
		if uses[i] > 0 {
			uses[n.nodes[i].a.index()]++
			uses[n.nodes[i].b.index()]++
		}
	}
	return uses
}

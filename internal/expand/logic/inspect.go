package logic

import "pablo/internal/base/byteset"

// Len is more than the Index of any signal.
func (n *Network) Len() int { return len(n.nodes) }

// Index numbers the node of a signal and of its complement. A node's operands have lower numbers.
func (s Signal) Index() int { return int(s.index()) }

// IsInverted reports whether s is the complement of its node.
func (s Signal) IsInverted() bool { return s.inverted() }

// A Definition says how a node is computed. Its Op is Input, And, Xor, Shift, Add or AddSubset,
// or else Call for any other kind of node.
type Definition struct {
	Op     Op
	A, B   Signal
	Amount int64 // of a Shift, or the number of an Input
}

// Definition is that of the node of s, whether or not s is its complement.
func (n *Network) Definition(s Signal) Definition {
	x := n.node(s)
	d := Definition{Call, x.a, x.b, x.amount}
	switch x.kind {
	case input:
		d.Op = Input
	case and:
		d.Op = And
	case xor:
		d.Op = Xor
	case shift:
		d.Op = Shift
	case add:
		d.Op = Add
	case addSubset:
		d.Op = AddSubset
	}
	return d
}

// Class gives the bytes at which s is set, if it is a function of the basis. Input k is bit k of a byte.
func (n *Network) Class(s Signal) (byteset.Set, bool) {
	t := n.table(s)
	return byteset.Set{t.a, t.b, t.c, t.d}, n.node(s).isClass
}

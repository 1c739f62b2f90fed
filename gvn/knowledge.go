package gvn

// A rewrite may give a node an operand that is equal only where its users run, or only where a
// flag's promise is kept. Value numbering may then share the node with other code. So what is
// known of a node's bits must always follow from its present operands, not from earlier ones.

import (
	"fmt"

	"pablo/graph"
	"pablo/internal/base/dense"
)

// learn adds to what is known of n's bits. Knowledge grows until an operand is replaced, so the worklist ends.
func (o *Optimizer) learn(n graph.Node) knownBits {
	o.known = dense.Extended(o.known, o.g.Len())
	fresh, old := o.computeBits(n), o.known[n]
	o.known[n] = knownBits{old.zero | fresh.zero&^old.one, old.one | fresh.one&^old.zero}
	return o.known[n]
}

func (o *Optimizer) recheck(n graph.Node) {
	if int(n) < len(o.known) && o.known[n] != (knownBits{}) {
		o.stale = append(o.stale, n)
	}
}

func (o *Optimizer) recheckUsers(n graph.Node) {
	for user := range o.g.Uses(n) {
		o.recheck(user)
	}
}

// unlearn drops what no longer follows, from the stale nodes and from all that relied on them.
func (o *Optimizer) unlearn() {
	for len(o.stale) > 0 {
		n := dense.Pop(&o.stale)
		if o.g.Op(n) == graph.Dead {
			continue
		}
		if kept := o.known[n].meet(o.computeBits(n)); kept != o.known[n] {
			o.known[n] = kept
			o.recheckUsers(n)
		}
	}
}

// Verify checks that what is known of each node follows from its operands, if Run has just left g.
func (o *Optimizer) Verify(g *graph.Graph) error {
	if g.Folder != o || o.g != g || g.IsTouched() {
		return nil
	}
	for n := range graph.Node(min(g.Len(), len(o.known))) {
		if known := o.known[n]; known != (knownBits{}) && g.Op(n).IsPure() && known.meet(o.computeBits(n)) != known {
			return fmt.Errorf("%s: its known bits do not follow from its operands'", g.Describe(n))
		}
	}
	return nil
}

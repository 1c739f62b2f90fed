package sieve

import (
	"pablo/internal/base/byteset"
	"pablo/internal/expand/logic"
)

const (
	// maxSettle leaves a barrier a quarter of a word to be in.
	maxSettle = 48
	// patience is for how many positions more barriers are waited for, once there are some.
	patience = 6
	// enoughShare is the part of a text from which nearly every word has a barrier.
	enoughShare = 0.1
)

// A bit is what is known of a stream at some distance after a byte. Each set has the values of that
// byte for which the bit is sure to be zero, to be one, and not to depend on anything before the byte.
type bit struct{ zero, one, fresh byteset.Set }

func (x bit) flip(on bool) bit {
	if on {
		x.zero, x.one = x.one, x.zero
	}
	return x
}

func known(zero, one, fresh byteset.Set) bit { return bit{zero, one, fresh.Or(zero).Or(one)} }

func (x bit) and(y bit) bit { return known(x.zero.Or(y.zero), x.one.And(y.one), x.fresh.And(y.fresh)) }
func (x bit) or(y bit) bit  { return x.flip(true).and(y.flip(true)).flip(true) }

func (x bit) xor(y bit) bit {
	return bit{x.zero.And(y.zero).Or(x.one.And(y.one)), x.zero.And(y.one).Or(x.one.And(y.zero)), x.fresh.And(y.fresh)}
}

// meet is what is known of a bit that may be either.
func (x bit) meet(y bit) bit { return bit{x.zero.And(y.zero), x.one.And(y.one), x.fresh.And(y.fresh)} }

// A trace runs a circuit on a byte and those after it, for all values of that byte at once,
// with carries of which nothing is known.
type trace struct {
	*circuit
	nodes []traced // those that the outputs need, in order
	slot  []int32  // by node
}

type traced struct {
	logic.Definition
	signal  logic.Signal
	bit     bit
	carry   bit   // into the current position
	history []bit // of a shift's operand
}

func findBarriers(c *circuit, n *needs) (barriers byteset.Set, settle int) {
	t, longest := newTrace(c, n)
	for at := 0; at < maxSettle && longest <= maxSettle && Share(barriers) < enoughShare; at++ {
		if at > settle+patience+longest && (!barriers.IsEmpty() || at > maxSettle/2+longest) {
			break
		}
		t.solve(at)
		if more := t.advance(); more != barriers {
			barriers, settle = more, at
		}
	}
	return barriers, settle
}

// newTrace also gives the longest shift.
func newTrace(c *circuit, n *needs) (t *trace, longest int) {
	t = &trace{circuit: c, slot: make([]int32, c.Len())}
	isLive := make([]bool, c.Len())
	for _, s := range c.outputs {
		isLive[s.Index()] = true
	}
	for s, v := range c.variables {
		isLive[s.Index()], isLive[v.first.Index()], isLive[v.next.Index()] = true, true, true
	}
	for i := len(isLive) - 1; i > 0; i-- {
		if d := c.definition(logic.Signal(2 * i)); isLive[i] {
			isLive[d.A.Index()], isLive[d.B.Index()] = true, true
		}
	}
	for i := range isLive {
		if !isLive[i] {
			continue
		}
		x := traced{Definition: c.definition(logic.Signal(2 * i)), signal: logic.Signal(2 * i)}
		switch {
		case x.Op == logic.Shift:
			longest = max(longest, int(min(x.Amount, maxSettle+1)))
		case x.Op == logic.Add && n.scansApart(x.A, x.B):
			x.Op = logic.AddSubset
		case x.Op == logic.Add && n.scansApart(x.B, x.A):
			x.Op, x.A, x.B = logic.AddSubset, x.B, x.A
		}
		t.slot[i], t.nodes = int32(len(t.nodes)), append(t.nodes, x)
	}
	return t, longest
}

// scansApart reports whether no marker stands just past a run of the class. As in a sum of a subset,
// a carry then comes only out of the class.
func (n *needs) scansApart(markers, class logic.Signal) bool {
	return n.both(n.both(n.of(markers), n.of(class.Not())), n.shifted(n.of(class), 1)).isNever()
}

func (t *trace) of(s logic.Signal) bit { return t.nodes[t.slot[s.Index()]].bit.flip(s.IsInverted()) }

// solve finds the bits at a position. Of a variable it first assumes everything, and then only what
// each round keeps.
func (t *trace) solve(at int) {
	for s := range t.variables {
		t.nodes[t.slot[s.Index()]].bit = bit{byteset.All, byteset.All, byteset.All}
	}
	for changed := true; changed; {
		for i := range t.nodes {
			t.compute(&t.nodes[i], at)
		}
		changed = false
		for i := 0; i < len(t.nodes) && t.nodes[i].Op <= logic.Input; i++ {
			x := &t.nodes[i]
			if v, ok := t.variables[x.signal]; ok {
				weaker := x.bit.meet(t.of(v.first)).meet(t.of(v.next))
				changed, x.bit = changed || weaker != x.bit, weaker
			}
		}
	}
}

func (t *trace) compute(x *traced, at int) {
	switch x.Op {
	case logic.Constant:
		set, _ := t.Class(x.signal)
		if x.bit = (bit{fresh: byteset.All}); at == 0 || set.IsEmpty() {
			x.bit.zero, x.bit.one = set.Not(), set
		}
	case logic.Input:
		if _, isVariable := t.variables[x.signal]; !isVariable {
			x.bit = bit{fresh: byteset.All}
		}
		if t.heads[x.signal] {
			x.bit.zero = byteset.All
		}
	case logic.And:
		x.bit = t.of(x.A).and(t.of(x.B))
	case logic.Xor:
		x.bit = t.of(x.A).xor(t.of(x.B))
	case logic.Shift:
		if back := at - int(x.Amount); back >= 0 {
			x.bit = x.history[back]
		}
	default:
		x.bit = t.of(x.A).xor(t.of(x.B)).xor(x.carry)
	}
}

// advance goes on to the next position, and gives the bytes for which all that is carried there is fresh.
func (t *trace) advance() byteset.Set {
	fresh := byteset.All
	for i := range t.nodes {
		switch x := &t.nodes[i]; x.Op {
		case logic.Shift:
			if x.history = append(x.history, t.of(x.A)); len(x.history) < int(x.Amount) {
				fresh = byteset.Set{}
			}
			for _, held := range x.history[max(len(x.history)-int(x.Amount), 0):] {
				fresh = fresh.And(held.fresh)
			}
		case logic.AddSubset:
			x.carry = t.of(x.B).and(t.of(x.A).or(x.carry))
			fresh = fresh.And(x.carry.fresh)
		case logic.Add:
			a, b := t.of(x.A), t.of(x.B)
			x.carry = a.and(b).or(x.carry.and(a.or(b)))
			fresh = fresh.And(x.carry.fresh)
		}
	}
	return fresh
}

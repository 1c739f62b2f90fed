package stream

import (
	"maps"
	"math"
	"slices"

	"pablo/internal/expand/logic"
	"pablo/internal/ir/module"
)

// bounds says where a value may have a bit, in whatever round: only on a digit, say, or only after
// a comma. A bound is a function of what the streams outside all loops hold at a position and before it.
//
// The bound of a loop's variable is that of its First or of its Next, which makes it an invariant.
type bounds struct {
	*Program
	*logic.Diagrams
	found     map[query]function
	collision map[scanQuery]int64
	bits      map[place]function
	budget    int // the work at which to give up

	// By how far back a position is: whether it is in the streams at all, and at or after the end of the text.
	exists, ended map[int64]function
	possible      function // what those say of each other
}

// A place is the bit of a value some positions back.
type place struct {
	value Value
	back  int64
}

// A query looks through at most depth shifts, sums and variables.
type query struct {
	literal
	back  int64
	depth int
}

type scanQuery struct {
	markers, class Value
	depth          int
}

// What a deep look finds may be too large to keep, so the shallow ones come first.
var boundDepths = [...]int{3, 6, 12}

const (
	maxBoundSize = 150
	maxBoundWork = 8000

	// These stand for how long after the end of the text two markers may first collide.
	anywhere, nowhere = -1, math.MaxInt64
)

func newBounds(p *Program) *bounds {
	return &bounds{
		Program: p, Diagrams: logic.NewDiagrams(), possible: logic.True,
		found: map[query]function{}, collision: map[scanQuery]int64{}, bits: map[place]function{},
		exists: map[int64]function{}, ended: map[int64]function{},
	}
}

// bounded reports whether a claim can be shown at some depth.
func (m *merger) bounded(claim func(b *bounds, depth int) bool) bool {
	if m.bounds == nil || m.bounds.isSpent() { // what was given up would hide what the next claim needs
		m.bounds = newBounds(m.Program)
	}
	b := m.bounds
	b.budget = b.work() + maxBoundWork
	return slices.ContainsFunc(boundDepths[:], func(depth int) bool { return !b.isSpent() && claim(b, depth) })
}

// isWithin reports whether the class has all the markers, in every round.
func (m *merger) isWithin(markers, class Value) bool {
	return m.implies(markers, class) || m.bounded(func(b *bounds, depth int) bool {
		return b.never(b.outside(markers, class, depth))
	})
}

// scansApart reports whether (markers + class) &^ class moves each marker on its own, wherever all
// the masks are set.
//
// Any number of markers within a run come out as one, at the position after it. But if a marker
// already stands there, the two collide: the sum clears that bit and carries on.
func (m *merger) scansApart(markers, class Value, masks []literal) bool {
	return m.bounded(func(b *bounds, depth int) bool {
		spoiled := b.spoiled(scanQuery{markers, class, depth}, 0)
		for _, mask := range masks {
			spoiled = b.And(spoiled, b.of(query{mask, 0, depth}))
		}
		return b.never(spoiled)
	})
}

func (b *bounds) work() int     { return len(b.found) + b.Size() }
func (b *bounds) isSpent() bool { return b.work() > b.budget }

func (b *bounds) never(x function) bool { return b.And(x, b.possible) == logic.False }

func (b *bounds) outside(markers, class Value, depth int) function {
	return b.And(b.of(query{literal{markers, false}, 0, depth}), b.of(query{literal{class, true}, 0, depth}))
}

// spoiled is where a collision may have changed a scan's sum.
func (b *bounds) spoiled(scan scanQuery, back int64) function {
	if _, ok := b.collision[scan]; !ok {
		b.collision[scan] = b.firstCollision(scan)
	}
	switch delay := b.collision[scan]; delay {
	case nowhere:
		return logic.False
	case anywhere:
		return logic.True
	default:
		return b.threshold(b.ended, back+delay)
	}
}

func (b *bounds) firstCollision(scan scanQuery) int64 {
	markers := query{literal{value: scan.markers}, 0, scan.depth}
	class := markers.about(scan.class, false)
	collides := b.And(b.outside(scan.markers, scan.class, scan.depth), b.shifted(class, 1))
	if b.never(collides) || b.never(b.And(b.of(markers), b.of(class))) {
		return nowhere
	}
	for _, delay := range slices.Backward(slices.Sorted(maps.Keys(b.ended))) {
		if b.never(b.Without(collides, b.ended[delay])) {
			return delay
		}
	}
	return anywhere
}

// threshold is one of some variables, each of which implies those that are less far back.
func (b *bounds) threshold(chain map[int64]function, back int64) function {
	if _, ok := chain[back]; !ok {
		x := b.Variable()
		for _, other := range slices.Sorted(maps.Keys(chain)) {
			far, near := x, chain[other]
			if other > back {
				far, near = near, far
			}
			if more := b.Without(b.possible, b.Without(far, near)); !b.Exceeds(more, maxBoundSize) {
				b.possible = more
			}
		}
		chain[back] = x
	}
	return chain[back]
}

func (b *bounds) of(q query) function {
	if q.value <= Ones {
		return b.signed(function(q.value), q.negated)
	}
	x, ok := b.found[q]
	if !ok {
		if b.isSpent() {
			return b.opaque(q)
		}
		if x = b.compute(q); b.isSpent() || b.Exceeds(x, maxBoundSize) {
			x = b.opaque(q)
		}
		b.found[q] = x
	}
	return x
}

func (b *bounds) signed(x function, negated bool) function {
	if negated {
		return b.Xor(x, logic.True)
	}
	return x
}

// opaque is the bound that knows nothing of how a value is computed.
func (b *bounds) opaque(q query) function {
	if b.Nodes[q.value].Scope != nil {
		return logic.True
	}
	return b.signed(b.bit(place{q.value, q.back}), q.negated)
}

func (b *bounds) bit(at place) function {
	if _, ok := b.bits[at]; !ok {
		b.bits[at] = b.Variable()
	}
	return b.bits[at]
}

// about asks the same of another value.
func (q query) about(v Value, negated bool) query {
	q.literal = literal{v, negated}
	return q
}

func (b *bounds) compute(q query) function {
	n := &b.Nodes[q.value]
	switch {
	case n.Op == Input:
		return b.signed(b.input(place{q.value, q.back}), q.negated)
	case n.Op == And && !q.negated, n.Op == Or && q.negated:
		return b.And(b.of(q.about(n.A, q.negated)), b.of(q.about(n.B, q.negated)))
	case n.Op == And, n.Op == Or:
		return b.Or(b.of(q.about(n.A, q.negated)), b.of(q.about(n.B, q.negated)))
	case n.Op == Xor:
		return b.xor(q, n.A, n.B)
	case n.Op == Outcome && b.Nodes[n.A].Part.Kind == Guard: // to skip a body changes nothing
		return b.of(q.about(b.Nodes[n.A].Part.Next[n.Aux], q.negated))
	}
	switch q.depth--; {
	case q.depth < 0:
	case n.Op == Shift:
		return b.shifted(q.about(n.A, q.negated), n.Aux)
	case q.negated:
	case n.Op == Add:
		return b.And(b.opaque(q), b.sum(q, n))
	case n.Op == Phi:
		return b.variable(q, n.Part, n.Aux)
	case n.Op == Outcome:
		return b.And(b.opaque(q), b.variable(q, b.Nodes[n.A].Part, n.Aux))
	}
	return b.opaque(q)
}

func (b *bounds) xor(q query, x, y Value) function {
	with := func(negated bool) function {
		if left := b.of(q.about(x, negated)); left != logic.False {
			return b.And(left, b.of(q.about(y, negated == q.negated)))
		}
		return logic.False
	}
	return b.Or(with(false), with(true))
}

// shifted is the bound of q's value, shifted left, and then negated if q is.
func (b *bounds) shifted(q query, by int64) function {
	q.back += by
	exists := b.threshold(b.exists, q.back)
	if q.negated {
		return b.Or(b.signed(exists, true), b.of(q))
	}
	return b.And(exists, b.of(q))
}

// input knows that a text's bytes are zero from its end on.
func (b *bounds) input(at place) function {
	if b.text == nil {
		return b.bit(at)
	}
	ended := b.threshold(b.ended, at.back)
	for i, input := range b.text.Inputs { // side by side, the bits of a byte keep the diagrams narrow
		if input.Kind == module.BasisBit {
			b.bit(place{b.known[operation{Op: Input, Aux: int64(i)}], at.back})
		}
	}
	switch b.text.Inputs[b.Nodes[at.value].Aux].Kind {
	case module.BasisBit:
		return b.Without(b.bit(at), ended)
	case module.BeforeEnd:
		return b.signed(ended, true)
	case module.AtEnd:
		return b.Without(ended, b.threshold(b.ended, at.back+1))
	}
	return b.bit(at)
}

// sum has a bit only where its operands differ or a carry arrives. Until two markers collide,
// a carry comes only out of the class.
func (b *bounds) sum(q query, n *Node) function {
	carry := logic.True
	for _, operands := range [][2]Value{{n.A, n.B}, {n.B, n.A}} {
		markers, class := operands[0], operands[1]
		spoiled := logic.True
		if b.implies(markers, class) {
			spoiled = logic.False
		} else if b.Nodes[class].Scope == nil {
			spoiled = b.spoiled(scanQuery{markers, class, q.depth}, q.back)
		}
		if spoiled != logic.True {
			carry = b.And(carry, b.Or(spoiled, b.shifted(q.about(class, false), 1)))
		}
	}
	return b.Or(b.xor(q, n.A, n.B), carry)
}

// variable has a bit only if it starts with it, or if a round that begins without it sets it.
func (b *bounds) variable(q query, l *Part, i int64) function {
	x := b.of(q.about(l.First[i], false))
	inLoop := view{Program: b.Program, changes: func(v Value) bool { return b.Nodes[v].Scope == l }}
	for _, term := range inLoop.flatten(literal{value: l.Next[i]}, Or) {
		if term != (literal{value: l.Phis[i]}) {
			x = b.Or(x, b.of(q.about(term.value, term.negated)))
		}
	}
	return x
}

package stream

import "pablo/internal/expand/logic"

// These find the sums of a nest that move markers through runs of a class.

// runsFrom recognizes (start + class) ^ class.
func (m *merger) runsFrom(x literal) (start, class Value, ok bool) {
	n := m.Nodes[x.value]
	start, class, ok = m.addsClass(literal{n.B, x.negated})
	return start, class, ok && n.Op == Xor && n.A == class && m.isWithin(start, class)
}

// addsClass recognizes start + class, where the class does not change.
func (m *merger) addsClass(x literal) (start, class Value, ok bool) {
	n := m.Nodes[x.value]
	if start, class = n.A, n.B; m.varies(class) {
		start, class = class, start
	}
	return start, class, n.Op == Add && !x.negated && !m.varies(class)
}

// addsOwnClass recognizes start + (start | class), where the class is the Or of some terms that do not change.
func (m *merger) addsOwnClass(x literal) (start Value, class []literal, ok bool) {
	n := m.Nodes[x.value]
	if n.Op != Add || x.negated {
		return Zero, nil, false
	}
	for _, operands := range [][2]Value{{n.A, n.B}, {n.B, n.A}} {
		start, class = operands[0], m.old().invariants(literal{value: operands[1]}, Or)
		if m.always(func(f *proof) bool { return f.Or(f.of(start), f.anyOf(class)) == f.of(operands[1]) }) {
			return start, class, true
		}
	}
	return Zero, nil, false
}

// scan is the union of a sum that moves each marker past a run of a class, as far as the
// product x keeps it. That must be only outside the class.
func (m *merger) scan(sum, x literal) (u union, ok bool) {
	if start, class, ok := m.addsClass(sum); ok && m.masksOut(x, literal{value: class}) {
		if !m.implies(start, class) && !m.isLone(start) && !m.scansApart(start, class, m.old().invariants(x, And)) {
			return u, false
		}
		if u = m.of(start); u.stays != nil {
			u.stays = []*stay{{earlier: u.stays, markers: start, class: class}}
		}
		u.value = m.scanThru(u.value, m.value(class))
		return u, true
	}
	// Here each marker makes a carry of its own, whatever carry it meets.
	start, class, ok := m.addsOwnClass(sum)
	if !ok || !m.masksOut(x, class...) {
		return u, false
	}
	u = m.of(start)
	passed := Zero
	for _, term := range class {
		passed = m.binary(Or, passed, m.old().fixed(term))
	}
	return union{value: m.advanceThenScanThru(u.value, passed), lasts: u.lasts}, true
}

// isLone reports whether v has at most one bit in any round.
func (m *merger) isLone(v Value) bool {
	if m.tracker == nil {
		m.tracker = m.newTracker(m.nest)
	}
	return m.tracker.isLone(v)
}

// masksOut reports whether the product x is zero wherever one of some classes is set.
func (m *merger) masksOut(x literal, classes ...literal) bool {
	masks := m.old().invariants(x, And)
	return m.always(func(f *proof) bool { return f.And(f.allOf(masks), f.anyOf(classes)) == logic.False })
}

// starAsScan is shorter than the union of a MatchStar, if the product x keeps only what lies outside its class.
func (m *merger) starAsScan(star, x literal) (Value, bool) {
	terms := m.old().flatten(star, Or)
	if len(terms) != 2 {
		return Zero, false
	}
	for i, markers := range terms {
		start, class, ok := m.runsFrom(terms[1-i])
		startsFromMarkers := func(f *proof) bool { return f.And(f.literal(markers), f.of(class)) == f.of(start) }
		if ok && m.masksOut(x, literal{value: class}) && m.always(startsFromMarkers) {
			return m.scanThru(m.union(markers).value, m.value(class)), true
		}
	}
	return Zero, false
}

// scanThru equals a MatchStar outside the class. The sum makes the last step of a shift for nothing.
func (p *Program) scanThru(markers, class Value) Value {
	if n := p.Nodes[markers]; n.Op == Shift {
		return p.advanceThenScanThru(p.shift(n.A, n.Aux-1), class)
	}
	if p.implies(markers, class) {
		return p.binary(Add, markers, class)
	}
	return p.binary(Or, p.binary(Add, p.binary(And, markers, class), class), markers)
}

func (p *Program) advanceThenScanThru(markers, class Value) Value {
	return p.binary(Add, markers, p.binary(Or, markers, class))
}

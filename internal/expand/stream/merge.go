package stream

import (
	"slices"

	"pablo/internal/expand/logic"
)

// A merger handles a nest whose rounds distribute over Or, as the stars of a regular expression do.
//
// Such a nest moves each marker on its own, so the round in which a marker gets somewhere does not
// matter. Take for each value its union over all rounds. Those are the least solution of the loops'
// own equations, but that a mask of the places seen so far hides only those seen from the start.
// One Fixpoint finds that solution for the whole nest, and needs no list of rounds.
type merger struct {
	*lowering
	nest, made *Part
	unions     map[literal]union
	variables  map[Value]int // by old phi: which of made
	pending    []Value       // old phis whose equations are still to be made
	bounds     *bounds       // nil until a scan needs them
	tracker    *tracker      // the same
	failed     bool
}

// A union is that of a value over all rounds, with what shows that the rounds come to an end.
type union struct {
	value Value
	lasts bool // it may have a bit in any round, however late
	// It may hold a variable's bit in the same place, if any of these may. They are costly, and a shift drops them.
	stays []*stay
}

// A stay is a variable, and the scans since, each of which would move all the markers that lie in its class.
type stay struct {
	earlier             []*stay // nil for a variable
	markers, class      Value
	isRuledOut, isKnown bool
}

func (m *merger) mayStay(s *stay) bool {
	if !s.isKnown && s.earlier != nil {
		s.isKnown, s.isRuledOut = true, !slices.ContainsFunc(s.earlier, m.mayStay) || m.isWithin(s.markers, s.class)
	}
	return !s.isRuledOut
}

func (w *lowering) merge(l *Part) (func(int) Value, bool) {
	w.line = l.Line
	m := &merger{lowering: w, nest: l, made: w.openLoop(Fixpoint)}
	m.unions, m.variables = map[literal]union{}, map[Value]int{}
	m.require(l.Kind == Rounds)
	m.ends(l)
	for i, phi := range l.Phis {
		if m.require(l.grows[i] || l.fades[i]); l.grows[i] {
			m.variable(phi)
		}
	}
	for ; len(m.pending) > 0 && !m.failed; m.pending = m.pending[1:] {
		m.solve(m.pending[0])
	}
	if m.failed {
		return nil, false
	}
	w.closeLoop(m.made)
	end := m.finish()
	return func(i int) Value {
		if l.fades[i] {
			return Zero
		}
		return end(m.variables[l.Phis[i]])
	}, true
}

// finish returns what gives the outcome of each new variable.
func (m *merger) finish() func(int) Value {
	l := m.made
	if m.solves && m.Nodes[l.call].Scope == nil {
		if outcomes := m.solveAutomaton(l); outcomes != nil {
			return func(i int) Value { return outcomes[i] }
		}
	}
	isOnlyGathered := func(phi Value) bool { return m.readers(l, phi) <= 1 }
	if m.findRest(l, slices.DeleteFunc(slices.Clone(l.Phis), isOnlyGathered)); !l.Rests {
		m.findRest(l, l.Phis)
	}
	found := m.peel(l)
	return func(i int) Value { return m.binary(Or, found[i], m.outcome(l, i)) }
}

// readers counts the nodes of a loop that read v.
func (p *Program) readers(l *Part, v Value) (count int) {
	for _, user := range l.Body {
		if slices.Contains(p.operands(&p.Nodes[user]), v) {
			count++
		}
	}
	return count
}

func (m *merger) require(holds bool) { m.failed = m.failed || !holds }

// ends requires that a loop of the nest comes to an end.
func (m *merger) ends(l *Part) {
	m.require(l.Kind == Rounds && m.Nodes[l.test].Scope == l && !m.of(l.test).lasts)
}

func (m *merger) varies(v Value) bool {
	scope := m.Nodes[v].Scope
	return scope != nil && scope.depth >= m.nest.depth
}

// variable is the union of a phi, as far as it is known when a round starts.
func (m *merger) variable(phi Value) Value {
	l, i := m.Nodes[phi].Part, m.Nodes[phi].Aux
	if _, ok := m.variables[phi]; !ok {
		if front, ok := m.frontOf(l, int(i)); ok {
			m.variable(front)
			m.variables[phi] = m.variables[front]
		} else {
			first := Zero
			if !m.varies(l.First[i]) {
				first = m.value(l.First[i])
			}
			m.variables[phi], m.pending = len(m.made.Phis), append(m.pending, phi)
			m.addVariable(m.made, first)
		}
	}
	if made := m.made.Phis[m.variables[phi]]; !m.varies(l.First[i]) {
		return made
	}
	return m.binary(Or, m.made.Phis[m.variables[phi]], m.of(l.First[i]).value)
}

// frontOf is the variable of which variable i is just the union, as what was seen is of what is new.
func (m *merger) frontOf(l *Part, i int) (Value, bool) {
	for k, front := range l.Phis {
		if l.grows[i] && !l.grows[k] && l.First[k] == l.First[i] && m.gathers(l.Phis[i], l.Next[k]) {
			return front, true
		}
	}
	return Zero, false
}

// gathers reports whether a round adds just v to a variable.
func (m *merger) gathers(phi, v Value) bool {
	next := m.Nodes[phi].Part.Next[m.Nodes[phi].Aux]
	return m.always(func(f *proof) bool { return f.Or(f.of(phi), f.of(v)) == f.of(next) })
}

// solve makes the equation of a variable.
func (m *merger) solve(phi Value) {
	l, i := m.Nodes[phi].Part, m.Nodes[phi].Aux
	known, next := m.variable(phi), m.of(l.Next[i])
	m.require(l.grows[i] || !next.lasts && !slices.ContainsFunc(next.stays, m.mayStay) && m.Nodes[l.Next[i]].Scope == l)
	m.made.Next[m.variables[phi]] = m.crossRuns(m.binary(Or, known, next.value), known)
}

// crossRuns lets one sum do the work of a round for each place in a run of a class, if the
// equation next moves known by one place through that class.
func (m *merger) crossRuns(next, known Value) Value {
	made := view{m.Program, func(v Value) bool { return m.Nodes[v].Scope == m.made }, func(v Value) Value { return v }}
	for _, term := range made.flatten(literal{value: next}, Or) {
		step, classAfter := term, Ones
		if others, rest := made.factors(term); len(rest) == 1 {
			step, classAfter = rest[0], others
		}
		n := m.Nodes[step.value]
		if n.Op != Shift || n.Aux != 1 || step.negated {
			continue
		}
		class, rest := made.factors(literal{value: n.A})
		if !slices.Equal(rest, []literal{{value: known}}) {
			continue
		}
		if classAfter == Ones {
			return m.matchStar(next, class)
		}
		if class == Ones {
			return m.binary(Or, next, m.binary(And, m.matchStar(m.shift(next, 1), classAfter), classAfter))
		}
	}
	return next
}

func (m *merger) of(v Value) union { return m.union(literal{value: v}) }

func (m *merger) union(x literal) union {
	if plain, ok := m.complementOf(x.value); ok {
		x = literal{plain, !x.negated}
	}
	if !m.varies(x.value) {
		return union{value: m.old().fixed(x), lasts: true}
	}
	u, ok := m.unions[x]
	if !ok && !m.failed {
		u = m.compute(x)
		m.unions[x] = u
	}
	return u
}

func (m *merger) compute(x literal) (u union) {
	n := m.Nodes[x.value]
	m.line = n.Line
	switch {
	case n.Op == And && !x.negated, n.Op == Or && x.negated:
		return m.product(x)
	case n.Op == And, n.Op == Or:
		return m.sum(x, m.old().flatten(x, Or))
	case x.negated:
	case n.Op == Xor && m.implies(n.A, m.not(n.B)):
		return m.sum(x, []literal{{value: n.A}, {value: n.B}})
	case n.Op == Xor && m.isSeen(n.A) && m.implies(n.A, n.B):
		return m.masked(x, m.of(n.B).value, n.A)
	case n.Op == Shift, n.Op == OrScan:
		m.require(n.Aux <= maxLoopShift || m.Nodes[m.nest.call].Scope == nil)
		u = m.of(n.A)
		n.A = u.value
		if u.value = m.make(n.operation); n.Op == Shift {
			u.stays = nil
		}
		return u
	case n.Op == Phi:
		return union{m.variable(x.value), n.Part.grows[n.Aux], []*stay{{}}}
	case n.Op == Outcome:
		l := m.Nodes[n.A].Part
		m.ends(l)
		m.require(l.grows[n.Aux])
		return union{value: m.binary(Or, m.variable(l.Phis[n.Aux]), m.of(l.Next[n.Aux]).value), lasts: true}
	}
	m.failed = true
	return u
}

// sum is the union of x, which is the Or of some terms. A MatchStar is two of them.
func (m *merger) sum(x literal, terms []literal) (u union) {
	for _, term := range terms {
		var t union
		if start, class, ok := m.runsFrom(term); ok && m.holds(literal{value: start}, x) {
			t = m.of(start)
			t.value = m.matchStar(t.value, m.value(class))
		} else {
			t = m.union(term)
		}
		isOuter := m.Nodes[term.value].Scope != m.Nodes[x.value].Scope
		u.value, u.lasts = m.binary(Or, u.value, t.value), u.lasts || t.lasts || isOuter
		for _, s := range t.stays {
			if !slices.Contains(u.stays, s) {
				u.stays = append(u.stays, s)
			}
		}
	}
	return u
}

// holds reports whether y is set wherever x is.
func (m *merger) holds(x, y literal) bool {
	return m.always(func(f *proof) bool { return f.Without(f.literal(x), f.literal(y)) == logic.False })
}

// product is the union of an And of one stream of markers, of fixed ones, and perhaps of a mask.
func (m *merger) product(x literal) (u union) {
	fixed, rest := m.old().factors(x)
	seen := Zero
	if i := slices.IndexFunc(rest, func(f literal) bool { return f.negated && m.isSeen(f.value) }); i >= 0 {
		seen = rest[i].value
		rest = slices.Delete(rest, i, i+1)
	}
	// A round may add its markers to what was seen before it moves them, and not after.
	front := Zero
	isFront := func(f literal) bool { return f.negated && m.feeds(x, f.value) }
	if i := slices.IndexFunc(rest, isFront); i >= 0 && seen != Zero {
		front = rest[i].value
		rest = slices.Delete(rest, i, i+1)
	}
	if m.require(len(rest) == 1); m.failed {
		return u
	}
	u, isScan := m.scan(rest[0], x)
	if !isScan {
		u = m.union(rest[0])
		if shorter, ok := m.starAsScan(rest[0], x); ok {
			u.value = shorter
		}
	}
	switch u.value = m.binary(And, u.value, fixed); {
	case front != Zero:
		l := m.Nodes[front].Part
		m.require(m.Nodes[seen].Part == l && m.gathers(seen, front) && m.readers(l, x.value) == 0 &&
			m.implies(l.First[m.Nodes[seen].Aux], l.First[m.Nodes[front].Aux]))
		return union{value: u.value}
	case seen != Zero:
		return m.masked(x, u.value, seen)
	}
	return u
}

// feeds reports whether v is a variable, and the only one, that a round sets to x.
func (m *merger) feeds(x literal, v Value) bool {
	n := &m.Nodes[v]
	return n.Op == Phi && !x.negated && slices.Index(n.Part.Next, x.value) == int(n.Aux) &&
		!slices.Contains(n.Part.Next[n.Aux+1:], x.value)
}

func (m *merger) isSeen(v Value) bool {
	n := &m.Nodes[v]
	return n.Op == Phi && m.varies(v) && n.Part.grows[n.Aux]
}

// masked is the union of x, which is some markers without what was seen. Their own union is given.
func (m *merger) masked(x literal, markers, seen Value) union {
	l, i := m.Nodes[seen].Part, m.Nodes[seen].Aux
	m.require(!x.negated && m.Nodes[x.value].Scope == l && m.gathers(seen, x.value))
	// To find again what the markers started from does no harm, if nothing else sees them.
	isHarmless := func(k int) bool {
		return l.Next[k] != x.value || l.fades[k] && m.implies(l.First[i], l.First[k])
	}
	readers := m.readers(l, x.value)
	if slices.Contains(m.operands(&m.Nodes[l.Next[i]]), x.value) {
		readers--
	}
	for k := range l.Phis {
		if !isHarmless(k) {
			readers++
		}
	}
	if readers == 0 {
		return union{value: markers}
	}
	first := l.First[i]
	for m.varies(first) { // it may be kept from one run of an inner loop to the next
		n := m.Nodes[first]
		if m.require(n.Op == Phi && n.Part.Next[n.Aux] == m.outcome(l, int(i))); m.failed {
			return union{}
		}
		l, i, first = n.Part, n.Aux, n.Part.First[n.Aux]
	}
	return union{value: m.binary(And, markers, m.not(m.value(first)))}
}

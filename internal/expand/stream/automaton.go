package stream

import (
	"cmp"
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/expand/logic"
)

// Seen one position at a time, a merged loop is a nondeterministic automaton. Its states are the
// bits that it carries, and the streams from outside say which state leads to which.
// Where no cycle has more than two states, a few sums find all its states at all positions,
// and no loop is left. So go a cursor that walks from quote to quote, and a run of escapes.
type automaton struct {
	*proof
	loop    *Part
	recipes map[function]recipe // nil while what is computed depends on unknown states
	isLarge bool

	start  transition   // what the loop's first values lead to
	states []transition // what each state leads to
	solved map[int]Value
}

// A transition says where each state is entered from one position, and each variable is set there.
type transition struct{ enters, sets []function }

// A recipe is a gate that computes a function, or else a value that does.
type recipe struct {
	op    Op
	a, b  function
	value Value
}

const (
	maxStates, maxAutomatonBody = 12, 100
	maxTransitionSize           = 600
)

// solveAutomaton gives the outcomes of an innermost Fixpoint without the loop, or nil.
func (p *Program) solveAutomaton(l *Part) []Value {
	var count int64
	for _, v := range l.Body {
		switch n := &p.Nodes[v]; n.Op {
		case Add:
			count++
		case Shift:
			count += min(n.Aux, maxStates+1)
		case Phi, And, Or, Xor:
		default:
			return nil
		}
	}
	if count > maxStates || len(l.Body) > maxAutomatonBody {
		return nil
	}
	a := &automaton{proof: p.prover(0).plain, loop: l, solved: map[int]Value{}}
	a.recipes = map[function]recipe{logic.False: {value: Zero}, logic.True: {value: Ones}}
	for _, v := range l.Inputs {
		if _, ok := a.recipes[a.of(v)]; !ok {
			a.recipes[a.of(v)] = recipe{value: v}
		}
	}
	a.start = a.advance(make([]function, count), a.all(a.root, l.First))
	for i := range count {
		alone := make([]function, count)
		alone[i] = logic.True
		a.states = append(a.states, a.advance(alone, make([]function, len(l.Phis))))
	}
	whole := *a
	if a.mergeEqualStates(); !a.isSolvable() || !whole.isUnionOfStates() || a.isLarge {
		return nil
	}
	p.line, p.isReshaped = l.Line, true
	outcomes := make([]Value, len(l.Phis))
	for i := range outcomes {
		outcomes[i] = a.gather(func(t transition) function { return t.sets[i] }, func(int) bool { return true })
		if outcomes[i] > l.call {
			p.solutions[outcomes[i]] = p.outcome(l, i)
		}
	}
	return outcomes
}

// Unsolved is the outcome of the loop that v stands for, or else v. Facts are easier to read off the loop.
func (p *Program) Unsolved(v Value) Value { return cmp.Or(p.solutions[v], v) }

// gate computes a function, and notes how if that is new.
func (a *automaton) gate(op Op, x, y function) function {
	var z function
	switch {
	case a.isLarge:
	case op == And:
		z = a.And(x, y)
	case op == Or:
		z = a.Or(x, y)
	default:
		z = a.Xor(x, y)
	}
	if _, ok := a.recipes[z]; !ok {
		if a.isLarge = a.Exceeds(z, maxTransitionSize); a.recipes != nil {
			a.recipes[z] = recipe{op: op, a: x, b: y}
		}
	}
	return z
}

// stream computes a function that gate has found.
func (a *automaton) stream(x function) Value {
	r := a.recipes[x]
	if r.op != Constant {
		r = recipe{value: a.binary(r.op, a.stream(r.a), a.stream(r.b))}
		a.recipes[x] = r
	}
	return r.value
}

// advance runs the loop on one position. Its variables only grow, so each takes at most one round.
func (a *automaton) advance(states, variables []function) (t transition) {
	for range len(variables) + 1 {
		if t = a.round(states, variables); slices.Equal(t.sets, variables) {
			return t
		}
		variables = t.sets
	}
	a.isLarge = true
	return t
}

func (a *automaton) round(states, variables []function) (t transition) {
	bits := map[Value]function{}
	bit := func(v Value) function {
		if a.Nodes[v].Scope == a.loop {
			return bits[v]
		}
		return a.of(v)
	}
	for _, v := range a.loop.Body {
		switch n, carried := &a.Nodes[v], states[len(t.enters):]; n.Op {
		case Phi:
			bits[v] = variables[n.Aux]
		case Shift:
			bits[v], t.enters = carried[0], append(append(t.enters, carried[1:n.Aux]...), bit(n.A))
		case Add:
			sum, carry := a.add(bit(n.A), bit(n.B), carried[0])
			bits[v], t.enters = sum, append(t.enters, carry)
		default:
			bits[v] = a.gate(n.Op, bit(n.A), bit(n.B))
		}
	}
	for _, v := range a.loop.Next {
		t.sets = append(t.sets, bit(v))
	}
	return t
}

// add is one bit of a sum.
func (a *automaton) add(x, y, carried function) (sum, carry function) {
	return a.gate(Xor, a.gate(Xor, x, y), carried), a.gate(Or, a.gate(And, x, y), a.gate(And, a.gate(Or, x, y), carried))
}

// isUnionOfStates reports whether any states together lead to just what each does alone.
func (a *automaton) isUnionOfStates() bool {
	a.recipes = nil
	states := make([]function, len(a.states))
	want := slices.Concat(a.start.enters, a.start.sets)
	for i, t := range a.states {
		states[i] = a.Variable()
		for k, x := range slices.Concat(t.enters, t.sets) {
			want[k] = a.gate(Or, want[k], a.gate(And, states[i], x))
		}
	}
	got := a.advance(states, a.all(a.root, a.loop.First))
	return !a.isLarge && slices.Equal(want, slices.Concat(got.enters, got.sets))
}

// mergeEqualStates leaves one of those that have the same future, such as the carries of a step and of a scan after it.
func (a *automaton) mergeEqualStates() {
	groupOf, groups := make([]int, len(a.states)), 1
	grouped := func(t transition) transition {
		enters := make([]function, groups)
		for state, x := range t.enters {
			enters[groupOf[state]] = a.gate(Or, enters[groupOf[state]], x)
		}
		return transition{enters, t.sets}
	}
	for {
		var distinct []transition
		finer := make([]int, len(a.states))
		for i, t := range a.states {
			t = grouped(t)
			isSame := func(u transition) bool { return slices.Equal(t.enters, u.enters) && slices.Equal(t.sets, u.sets) }
			if finer[i] = slices.IndexFunc(distinct, isSame); finer[i] < 0 {
				finer[i], distinct = len(distinct), append(distinct, t)
			}
		}
		if len(distinct) <= groups {
			a.start, a.states = grouped(a.start), distinct
			return
		}
		groupOf, groups = finer, len(distinct)
	}
}

func (a *automaton) reaches(from, to int) bool {
	seen := make([]bool, len(a.states))
	for work := []int{from}; len(work) > 0; {
		for next, x := range a.states[dense.Pop(&work)].enters {
			if x != logic.False && !seen[next] {
				seen[next], work = true, append(work, next)
			}
		}
	}
	return seen[to]
}

// mates lists the other states that share a cycle with one.
func (a *automaton) mates(state int) (others []int) {
	for other := range a.states {
		if other != state && a.reaches(state, other) && a.reaches(other, state) {
			others = append(others, other)
		}
	}
	return others
}

// gather is where the start, or one of some states, leads to something.
func (a *automaton) gather(leads func(transition) function, isWanted func(state int) bool) Value {
	all := a.stream(leads(a.start))
	for state, t := range a.states {
		if x := leads(t); x != logic.False && isWanted(state) {
			all = a.binary(Or, all, a.binary(And, a.solve(state), a.stream(x)))
		}
	}
	return all
}

package stream

import "slices"

// lowering copies a nest of loops into the form in which it runs.
type lowering struct {
	*Program
	made map[Value]Value
	ends map[*Part]func(int) Value
}

// lower returns what gives the outcome of each variable of an outermost loop. Of a variable that no round
// reads, only the last value counts. That is computed once, from the outcomes of the others.
func (p *Program) lower(l *Part) func(int) Value {
	lasts := map[int]Value{}
	for i, next := range l.Next {
		if _, isRead := slices.BinarySearch(l.Body, l.Phis[i]); isRead {
			continue
		}
		needs, _ := p.enclose([]Value{next}, func(v Value) bool { return p.Nodes[v].Scope == l })
		if !slices.ContainsFunc(needs, p.isCall) {
			lasts[i] = next
		}
	}
	if len(lasts) > 0 {
		l.Next = slices.Clone(l.Next)
		for i := range lasts {
			l.Next[i], l.fades[i] = l.Phis[i], false
		}
		p.reclose(l)
	}
	end := (&lowering{Program: p, made: map[Value]Value{}, ends: map[*Part]func(int) Value{}}).loop(l)
	return func(i int) Value {
		last, ok := lasts[i]
		if !ok {
			return end(i)
		}
		state := make([]Value, len(l.Phis))
		for k := range state {
			if !l.fades[k] {
				state[k] = end(k)
			}
		}
		return p.substitute(l, []Value{last}, state)[0]
	}
}

func (p *Program) isCall(v Value) bool { return p.Nodes[v].Op == Call }

// loop returns what gives the outcome of each variable.
func (w *lowering) loop(l *Part) func(int) Value {
	for _, in := range l.Inputs {
		w.value(in)
	}
	if end, ok := w.merge(l); ok {
		return end
	}
	w.line = l.Line
	made := w.openLoop(l.Kind)
	made.fades = l.fades
	var triggers []Value
	for i, phi := range l.Phis {
		if w.made[phi] = w.addVariable(made, w.value(l.First[i])); l.fades[i] {
			triggers = append(triggers, w.made[phi])
		}
	}
	for i, next := range l.Next {
		made.Next[i] = w.value(next)
	}
	made.Condition, made.test = w.value(l.Condition), w.value(l.test)
	w.closeLoop(made)
	w.findRest(made, triggers)
	if made.Kind == Rounds {
		w.sweepCounted(made)
	}
	return func(i int) Value { return w.outcome(made, i) }
}

func (w *lowering) value(v Value) Value {
	n := w.Nodes[v]
	if n.Scope == nil {
		return v
	}
	made, ok := w.made[v]
	switch {
	case ok:
	case n.Op == Outcome:
		l := w.Nodes[n.A].Part
		if w.ends[l] == nil {
			w.ends[l] = w.loop(l)
		}
		made = w.ends[l](int(n.Aux))
	default:
		n.A, n.B = w.value(n.A), w.value(n.B)
		w.line = n.Line
		made = w.make(n.operation)
	}
	w.made[v] = made
	return made
}

package stream

import "slices"

// SweptRounds is the most rounds that Sweeps run.
const SweptRounds = 24

// isWorthSweeping reports whether a loop may have markers all over a text, and can run on vectors.
func (p *Program) isWorthSweeping(l *Part) bool {
	isUnfit := func(v Value) bool {
		n := &p.Nodes[v]
		return n.Op == Call || n.Op == shiftBy || n.Op == Shift && n.Aux > maxGuardedShift
	}
	isDense := func(v Value) bool { return p.density(v) > 0 } // a lone cursor starts from a constant
	return p.sweeps && l.Rests && p.Nodes[l.call].Scope == nil && !slices.ContainsFunc(l.Body, isUnfit) &&
		slices.ContainsFunc(p.FirstTriggers(l), isDense)
}

// sweepFirst has the first rounds of a loop of Rounds run on vectors. The loop goes on from where they end.
func (p *Program) sweepFirst(l *Part) {
	if !p.isWorthSweeping(l) {
		return
	}
	s := p.openLoop(Sweeps)
	for i, first := range l.First {
		if phi := p.addVariable(s, first); slices.Contains(l.Triggers, l.Phis[i]) {
			s.Triggers = append(s.Triggers, phi)
		}
	}
	s.Next, s.Rests = p.copyRound(l, s.Phis), true
	p.closeLoop(s)
	for i := range l.First {
		if s.Next[i] != s.Phis[i] {
			l.First[i] = p.outcome(s, i)
		}
	}
	p.reclose(l)
}

// reclose makes a new Call for a loop whose variables have changed.
func (p *Program) reclose(l *Part) {
	delete(p.known, p.Nodes[l.call].operation)
	p.closeLoop(l)
}

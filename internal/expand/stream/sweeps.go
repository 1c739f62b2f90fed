package stream

import "slices"

const (
	// SweptRounds is the most rounds that Sweeps run.
	SweptRounds = 24
	// minSweptDensity is that of two given bytes. A merged loop does well enough on rarer markers.
	minSweptDensity = 1.0 / (1 << 16)
	// maxSweptBody bounds what is compiled twice, and the carries that each round has for itself.
	maxSweptBody = 256
)

// isWorthSweeping reports whether a loop can run on vectors, and its markers seem more common than some density.
func (p *Program) isWorthSweeping(l *Part, density float32) bool {
	isUnfit := func(v Value) bool {
		n := &p.Nodes[v]
		return n.Op == Call || n.Op == shiftBy || n.Op == Shift && n.Aux > maxGuardedShift
	}
	isDense := func(v Value) bool { return p.density(v) > density }
	fits := len(l.Body) <= maxSweptBody && !slices.ContainsFunc(l.Body, isUnfit)
	return p.sweeps && l.Rests && p.Nodes[l.call].Scope == nil && fits &&
		slices.ContainsFunc(p.FirstTriggers(l), isDense)
}

// openSweeps starts with the variables of a loop, and with one of its rounds.
func (p *Program) openSweeps(l *Part) *Part {
	s := p.openLoop(Sweeps)
	p.isReshaped = true
	for i, first := range l.First {
		if phi := p.addVariable(s, first); slices.Contains(l.Triggers, l.Phis[i]) {
			s.Triggers = append(s.Triggers, phi)
		}
	}
	s.Next, s.Rests = p.copyRound(l, s.Phis), true
	return s
}

// closeSweeps has the loop go on from where they end.
func (p *Program) closeSweeps(s, l *Part) {
	p.closeLoop(s)
	for i := range l.First {
		if s.Next[i] != s.Phis[i] {
			l.First[i] = p.outcome(s, i)
		}
	}
	p.reclose(l)
}

// sweepCounted has the first rounds of a loop of Rounds run on vectors, unless it starts from a constant.
func (p *Program) sweepCounted(l *Part) {
	if p.isWorthSweeping(l, 0) {
		p.closeSweeps(p.openSweeps(l), l)
	}
}

// sweepMerged does so for a Fixpoint. Each round moves only the markers that are new.
// It returns what must be added to each outcome.
func (p *Program) sweepMerged(l *Part) []Value {
	s, found := p.openSweeps(l), make([]Value, len(l.Phis))
	s.IsOptional = true
	for _, front := range s.Triggers {
		i := p.Nodes[front].Aux
		seen := p.addVariable(s, l.First[i])
		s.Next[i] = p.binary(And, s.Next[i], p.not(seen))
		s.Next[len(s.Next)-1] = p.binary(Or, seen, s.Next[i])
	}
	p.closeSweeps(s, l)
	for k, front := range s.Triggers {
		found[p.Nodes[front].Aux] = p.outcome(s, len(l.Phis)+k)
	}
	return found
}

// reclose makes a new Call for a loop whose variables have changed.
func (p *Program) reclose(l *Part) {
	delete(p.known, p.Nodes[l.call].operation)
	p.closeLoop(l)
}

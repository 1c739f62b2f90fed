package stream

import "slices"

const (
	// maxPeeledCost bounds a round that is worth copying.
	maxPeeledCost = 80
	// maxFusedCost bounds one that is better copied than swept, even if the text may need many rounds or none.
	maxFusedCost = 24
	// minPeeledWidth is where loops start to run on single words, and the rest on vectors.
	minPeeledWidth = 513
	// Rarer markers are better passed over. A single byte is not that rare.
	minPeeledDensity = 1.0 / 2048
	// almostAll keeps the complement of a large union from seeming empty.
	almostAll = 1 - 1.0/256
)

// peel runs two rounds of a merged loop before it, on vectors. Most markers need no more, and the
// loop starts only from what the second round has added. It returns what must be added to each outcome.
func (p *Program) peel(l *Part) []Value {
	cost := 0
	for _, v := range l.Body {
		cost += costs[p.Nodes[v].Op]
	}
	isDense := func(v Value) bool { return p.density(v) >= minPeeledDensity }
	isWorthIt := cost <= maxPeeledCost && p.most >= minPeeledWidth && slices.ContainsFunc(p.FirstTriggers(l), isDense)
	if (cost > maxFusedCost || !isWorthIt) && p.isWorthSweeping(l, minSweptDensity) {
		return p.sweepMerged(l)
	}
	if !l.Rests || p.Nodes[l.call].Scope != nil || !isWorthIt {
		return make([]Value, len(l.Phis))
	}
	once := p.copyRound(l, l.First)
	twice := p.copyRound(l, once)
	for i := range l.First {
		l.First[i] = Zero
		if slices.Contains(l.Triggers, l.Phis[i]) {
			l.First[i] = p.binary(And, twice[i], p.not(once[i]))
		}
	}
	p.reclose(l)
	return twice
}

// copyRound gives the variables of an innermost loop after one round.
func (p *Program) copyRound(l *Part, state []Value) []Value {
	copies := map[Value]Value{Ones: Ones}
	for _, v := range l.Inputs {
		copies[v] = v
	}
	for _, v := range l.Body {
		if n := p.Nodes[v]; n.Op == Phi {
			copies[v] = state[n.Aux]
		} else {
			n.A, n.B, p.line = copies[n.A], copies[n.B], n.Line
			copies[v] = p.make(n.operation)
		}
	}
	next := make([]Value, len(state))
	for i, v := range l.Next {
		next[i] = copies[v]
	}
	return next
}

// density guesses what share of v's bits are set, as if a text were random.
func (p *Program) density(v Value) float32 {
	for at := Value(len(p.densities)); at <= v; at++ {
		var d float32
		switch n := &p.Nodes[at]; {
		case at == Ones:
			d = 1
		case n.Op == Constant:
		case n.Op == And && p.Nodes[n.A].Op == Add: // a scan keeps its markers
			d = p.densities[n.A]
		case n.Op == And && p.Nodes[n.B].Op == Add:
			d = p.densities[n.B]
		case n.Op == And:
			d = p.densities[n.A] * p.densities[n.B]
		case n.Op == Xor && n.A == Ones:
			d = 1 - p.densities[n.B]
		case n.Op == Xor && p.Nodes[n.B].Op == Add: // what a sum changes
			d = p.densities[n.B]
		case n.Op == Or, n.Op == Xor:
			d = min(p.densities[n.A]+p.densities[n.B]*(1-p.densities[n.A]), almostAll)
		case n.Op == Add:
			d = min(p.densities[n.A], p.densities[n.B])
		case n.Op == Shift:
			d = p.densities[n.A]
		default:
			d = 0.5
		}
		p.densities = append(p.densities, d)
	}
	return p.densities[v]
}

package stream

import (
	"slices"

	"pablo/internal/expand/logic"
)

// A Passage is a sum in a loop that Rests. Where Class is all ones, the triggers are zero and
// only that sum has a carry, the loop changes nothing, and hands on just that carry.
type Passage struct{ Sum, Class Value }

// maxPassages bounds the proofs for one loop, and what each vector costs.
const maxPassages = 16

// findPassages looks at each outermost loop of a body that has none within it.
func (p *Program) findPassages(body []Value) {
	for _, v := range body {
		switch l := p.Nodes[v].Part; {
		case !p.isCall(v), l.Kind == Sweeps, !l.Rests:
		case l.Kind == Guard:
			p.findPassages(l.Body)
		case !slices.ContainsFunc(l.Body, p.isCall):
			sums := slices.DeleteFunc(slices.Clone(l.Body), func(v Value) bool { return p.Nodes[v].Op != Add })
			for _, sum := range sums[:min(len(sums), maxPassages)] {
				if class, ok := p.classOf(l, sum); ok && p.passes(l, Passage{sum, class}) {
					l.Passages = append(l.Passages, Passage{sum, class})
				}
			}
		}
	}
}

// resting is a round of a loop in which some variables are zero, and the others may be anything.
func (p *Program) resting(l *Part, triggers []Value) (f *proof, round *frame, state []function) {
	f = p.prover(0).newProof(func(v Value) bool { return p.Nodes[v].Scope != l })
	state = f.all(f.root, l.Phis)
	for _, phi := range triggers {
		state[p.Nodes[phi].Aux] = logic.False
	}
	return f, newFrame(f.root, l, state), state
}

// classOf is the input that a sum adds to zero while its loop rests.
func (p *Program) classOf(l *Part, sum Value) (Value, bool) {
	f, round, _ := p.resting(l, l.Triggers)
	operands := f.all(round, []Value{p.Nodes[sum].A, p.Nodes[sum].B})
	i := slices.IndexFunc(l.Inputs, func(v Value) bool { return f.of(v) == slices.Max(operands) })
	if i < 0 || slices.Min(operands) != logic.False {
		return Zero, false
	}
	return l.Inputs[i], true
}

func (p *Program) passes(l *Part, through Passage) bool {
	f, round, state := p.resting(l, l.Triggers)
	f.zero = f.Xor(f.plain.of(through.Class), logic.True)
	round.values[through.Sum] = logic.False // ones and a carry
	return f.agree(state, f.all(round, l.Next)) && f.isZero(f.in(round, l.Condition)) && !f.restless
}

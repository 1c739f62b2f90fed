package stream

import (
	"pablo/internal/expand/logic"
	"pablo/internal/ir/module"
)

// A pair is two states that lead to each other: where each stays, and where it moves to the other.
type pair struct {
	states       [2]int
	stays, moves [2]function
}

func (a *automaton) pairOf(first, second int) pair {
	p := pair{states: [2]int{first, second}}
	for i, state := range p.states {
		p.stays[i], p.moves[i] = a.states[state].enters[state], a.states[state].enters[p.states[1-i]]
	}
	return p
}

// never reports whether no transition that matters has some property. Unless an output is late,
// nothing past the end of a text is seen, so it does not matter where the end leads.
func (a *automaton) never(x function) bool {
	if a.text != nil && a.text.Tail() <= 1 {
		for i, input := range a.text.Inputs {
			switch v := a.known[operation{Op: Input, Aux: int64(i)}]; input.Kind {
			case module.BeforeEnd:
				x = a.And(x, a.of(v))
			case module.AtEnd:
				x = a.Without(x, a.of(v))
			}
		}
	}
	return x == logic.False
}

// toggles reports whether, at each position, the two either change places or do not.
func (a *automaton) toggles(p pair) bool {
	return a.never(a.And(a.Or(p.stays[0], p.stays[1]), a.Or(p.moves[0], p.moves[1])))
}

// resets reports whether a move always leads where the other state does too, and neither dies alone.
func (a *automaton) resets(p pair) bool {
	follows := func(i int) bool { return a.never(a.Without(p.moves[i], p.stays[1-i])) }
	return follows(0) && follows(1) && a.never(a.Xor(a.Or(p.stays[0], p.moves[0]), a.Or(p.stays[1], p.moves[1])))
}

func (a *automaton) isSolvable() bool {
	for state := range a.states {
		switch mates := a.mates(state); {
		case len(mates) > 1:
			return false
		case len(mates) == 1:
			if p := a.pairOf(state, mates[0]); !a.toggles(p) && !a.resets(p) {
				return false
			}
		}
	}
	return true
}

// solve has a bit at each position that the automaton comes to in a state.
func (a *automaton) solve(state int) Value {
	if v, ok := a.solved[state]; ok {
		return v
	}
	mate := append(a.mates(state), state)[0]
	fromOutside := func(to int) Value {
		isOutside := func(other int) bool { return other != state && other != mate }
		return a.gather(func(t transition) function { return t.enters[to] }, isOutside)
	}
	p, entered := a.pairOf(state, mate), [2]Value{fromOutside(state), fromOutside(mate)}
	switch {
	case mate == state:
		a.solved[state] = a.carried(entered[0], a.stream(p.stays[0]))
	case a.toggles(p):
		a.solved[state], a.solved[mate] = a.solveToggling(p, entered)
	default:
		either := a.carried(a.binary(Or, entered[0], entered[1]), a.lives(p, 0))
		for i, to := range p.states {
			moved := a.binary(And, either, a.stream(p.moves[1-i]))
			a.solved[to] = a.carried(a.binary(Or, entered[i], moved), a.stream(p.stays[i]))
		}
	}
	return a.solved[state]
}

func (a *automaton) lives(p pair, i int) Value { return a.stream(a.gate(Or, p.stays[i], p.moves[i])) }

// solveToggling follows two tracks, which trade states wherever those change places, and so never meet.
func (a *automaton) solveToggling(p pair, entered [2]Value) (first, second Value) {
	swaps := Ones
	if a.Or(p.stays[0], p.stays[1]) != logic.False {
		swaps = a.stream(a.gate(Or, p.moves[0], p.moves[1]))
	}
	oddAfter := a.scan(Xor, swaps, 1)
	oddBefore := a.binary(Xor, oddAfter, swaps)
	var tracks [2]Value
	for i := range tracks {
		lives := a.choose(oddBefore, a.lives(p, 1-i), a.lives(p, i))
		tracks[i] = a.carried(a.choose(oddAfter, entered[1-i], entered[i]), lives)
	}
	return a.choose(oddBefore, tracks[1], tracks[0]), a.choose(oddBefore, tracks[0], tracks[1])
}

func (p *Program) choose(condition, set, unset Value) Value {
	if set == unset {
		return set
	}
	return p.binary(Or, p.binary(And, condition, set), p.binary(And, p.not(condition), unset))
}

// carried is the y that equals (entered | y&kept) << 1: the carries of a sum.
func (p *Program) carried(entered, kept Value) Value {
	if kept == Zero {
		return p.shift(entered, 1)
	}
	either := p.binary(Or, entered, kept)
	return p.binary(Xor, p.binary(Xor, p.binary(Add, entered, either), either), entered)
}

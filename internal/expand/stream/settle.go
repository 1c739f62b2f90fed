package stream

import (
	"slices"

	"pablo/internal/expand/logic"
)

// These are the proofs about where a loop ends, and where it has nothing to do.

// ends is what a part's variables are once it is done.
func (f *proof) ends(at *frame, l *Part) []function {
	if at.ends[l] == nil && l.Kind == Guard {
		at.ends[l] = f.all(at, l.Next)
	} else if at.ends[l] == nil {
		at.ends[l] = f.run(at, l)
	}
	return at.ends[l]
}

func (f *proof) run(at *frame, l *Part) []function {
	first := f.all(at, l.First)
	_, invariants := f.enclose(l.Next, func(v Value) bool { return f.Nodes[v].Scope == l })
	start := atom{op: Outcome, a: f.list(f.all(at, invariants)), b: f.list(first), part: l}
	if f.settled[start] {
		f.restless = true
		return first
	}
	round := newFrame(at, l, first)
	next, carries := f.afterRound(round)
	isSureToEnd := l.Kind != Rounds || f.isZero(f.in(round, l.test))
	defer func() {
		if !isSureToEnd {
			f.unending = max(f.unending, l.since)
		}
	}()
	if f.agree(first, next) {
		isSureToEnd = isSureToEnd || f.isZero(f.in(round, l.Condition))
		return first
	}
	f.restless = true
	if isInnermost := !slices.ContainsFunc(l.Body, f.isCall); isInnermost {
		round = newFrame(at, l, next)
		again, carriesAgain := f.afterRound(round)
		// A stretch that has left out the first round would take a carry in another state than the proof's.
		if mayMixRounds := l.IsOptional && (carries || carriesAgain); !mayMixRounds && f.agree(next, again) {
			isSureToEnd = isSureToEnd || f.isZero(f.in(round, l.Condition))
			if l.IsOptional {
				return f.selected(f.variable(atom{op: wasRun, part: l}), next, first)
			}
			return next
		}
	}
	for i := range next {
		end := start
		if end.aux = int64(i); l.fades[i] {
			next[i] = logic.False
		} else if next[i] = f.variable(end); l.grows[i] {
			next[i] = f.Or(next[i], first[i])
		}
	}
	f.settled[atom{op: Outcome, a: start.a, b: f.list(next), part: l}] = true
	return next
}

// afterRound gives a loop's variables after a round, and reports whether that round may carry.
func (f *proof) afterRound(round *frame) (next []function, carries bool) {
	wasRestless := f.restless
	f.restless = false
	next, carries = f.all(round, round.loop.Next), f.restless
	f.restless = wasRestless || carries
	return next, carries
}

// selected gives some functions where a condition holds, and others elsewhere.
func (f *proof) selected(condition function, some, others []function) []function {
	chosen := make([]function, len(some))
	for i := range chosen {
		chosen[i] = f.Or(f.And(some[i], condition), f.Without(others[i], condition))
	}
	return chosen
}

// maxIdleRounds is how many rounds the variables may take to settle once the condition is zero.
const maxIdleRounds = 3

// settle goes round a loop from any state until nothing changes, and gives that round, or nil.
// The first round is the program's own, up to the node at which it exits.
func (f *proof) settle(l *Part, exitsAt Value) *frame {
	state := f.all(f.root, l.Next)
	if f.unending < exitsAt {
		f.unending = 0
	}
	var earlier [][]function
	for range maxIdleRounds {
		round := newFrame(f.root, l, state)
		next := f.all(round, l.Next)
		if f.agree(state, next) {
			return round
		}
		f.cycles = f.cycles || slices.ContainsFunc(earlier, func(old []function) bool { return f.agree(old, next) })
		earlier, state = append(earlier, state), next
	}
	return nil
}

// findRest sets Rests if the loop does nothing while the given variables are zero.
func (p *Program) findRest(l *Part, triggers []Value) {
	if l.Kind == Fixpoint && slices.ContainsFunc(l.Body, p.IsLongShift) {
		return
	}
	f, round, state := p.resting(l, triggers)
	if f.agree(state, f.all(round, l.Next)) && f.isZero(f.in(round, l.Condition)) && f.innerLoopsRest(round, l) {
		l.Rests, l.Triggers = !f.restless, triggers
	}
}

// innerLoopsRest reports whether the loops in a round of l have nothing to do.
func (f *proof) innerLoopsRest(round *frame, l *Part) bool {
	return !slices.ContainsFunc(l.Body, func(v Value) bool {
		return f.Nodes[v].Op == Call && !f.rests(round, f.Nodes[v].Part)
	})
}

// rests reports whether nothing triggers a part.
func (f *proof) rests(at *frame, l *Part) bool {
	return l.Rests && !slices.ContainsFunc(f.FirstTriggers(l), func(v Value) bool { return !f.isZero(f.in(at, v)) })
}

// FirstTriggers is what the Triggers of a part are as it starts.
func (p *Program) FirstTriggers(l *Part) (firsts []Value) {
	if l.Kind == Guard {
		return l.Triggers
	}
	for _, phi := range l.Triggers {
		firsts = append(firsts, l.First[p.Nodes[phi].Aux])
	}
	return firsts
}

package sieve

import (
	"maps"
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/expand/logic"
)

// A need is what the text must have had for a stream to have a bit at some position.
type need struct {
	tails   []tail    // the bytes up to there are as one of these; with none, there is never a bit
	clauses []*clause // and all of these hold
	past    *need     // what is left of it at any later position; nil until asked for
}

func (x *need) isNever() bool { return len(x.tails) == 0 }

// anywhere is the tails that say nothing.
func anywhere() []tail { return []tail{{}} }

// needs finds the need of each signal when it is asked for.
type needs struct {
	*circuit
	classes
	found   []*need // by signal
	varies  []bool  // by signal: its need rests on what is assumed of a variable
	assumed map[logic.Signal]*need

	restsOnVariable bool // of the need that is being computed
}

// maxSweeps bounds the search for what holds of the variables in every round.
const maxSweeps = 12

// solveNeeds starts from variables that never have a bit, and weakens that until a round keeps it.
func solveNeeds(c *circuit) *needs {
	n := &needs{circuit: c, classes: newClasses(), assumed: map[logic.Signal]*need{}}
	variables := slices.Sorted(maps.Keys(c.variables))
	for _, v := range variables {
		n.assumed[v] = &need{}
	}
	for sweep, changed := 0, true; changed; sweep++ {
		changed = false
		var after []*need
		for _, v := range variables {
			after = append(after, n.afterRound(v))
		}
		for i, v := range variables {
			old, weaker := n.assumed[v], n.since(after[i])
			if !old.isNever() && !weaker.isNever() {
				weaker = &need{tails: anywhere(), clauses: common(old.clauses, weaker.clauses)}
			}
			if sweep >= maxSweeps {
				weaker = &need{tails: anywhere()}
			}
			if !weaker.isNever() && (old.isNever() || len(weaker.clauses) < len(old.clauses)) {
				n.assumed[v], changed = weaker, true
			}
		}
		for i, v := range variables {
			if !changed { // what a round makes of a truth is true, and may say more
				n.assumed[v] = after[i]
			}
		}
		for s, varies := range n.varies {
			if varies {
				n.found[s] = nil
			}
		}
	}
	return n
}

// afterRound knows that a variable has a bit only if it starts with it, or if a round that begins without it sets it.
func (n *needs) afterRound(v logic.Signal) *need {
	return n.either(n.of(n.variables[v].first), n.of(n.substitute(n.variables[v].next, v, logic.Zero, gateDepth)))
}

// ofOutputs gives the clauses that hold wherever any output has a bit.
func (n *needs) ofOutputs() []*clause {
	all := &need{}
	for _, output := range n.outputs {
		if all = n.since(n.either(all, n.since(n.of(output)))); !all.isNever() && len(all.clauses) == 0 {
			break
		}
	}
	return all.clauses
}

func (n *needs) of(s logic.Signal) *need {
	if int(s) >= len(n.found) {
		n.found, n.varies = dense.Extended(n.found, 2*n.Len()), dense.Extended(n.varies, 2*n.Len())
	}
	if n.found[s] == nil {
		outer := n.restsOnVariable
		n.restsOnVariable = false
		x := n.compute(s)
		n.found[s], n.varies[s], n.restsOnVariable = x, n.restsOnVariable, outer
	}
	n.restsOnVariable = n.restsOnVariable || n.varies[s]
	return n.found[s]
}

func (n *needs) compute(s logic.Signal) *need {
	if set, isClass := n.Class(s); isClass {
		if set.IsEmpty() {
			return &need{}
		}
		return &need{tails: []tail{{n.number(set)}}}
	}
	switch d, isPlain := n.Definition(s), !s.IsInverted(); {
	case d.Op == logic.And && isPlain:
		return n.withMarkers(s, n.both(n.of(d.A), n.of(d.B)))
	case d.Op == logic.And:
		return n.withMarkers(s, n.either(n.of(d.A.Not()), n.of(d.B.Not())))
	case d.Op == logic.Xor:
		b := d.B.Flip(isPlain)
		return n.withMarkers(s, n.either(n.both(n.of(d.A), n.of(b)), n.both(n.of(d.A.Not()), n.of(b.Not()))))
	case d.Op == logic.Shift && isPlain:
		return n.shifted(n.of(d.A), d.Amount)
	case isSum(d.Op) && isPlain:
		return n.either(n.either(n.of(d.A), n.of(d.B)), n.carry(d))
	case n.assumed[s] != nil:
		n.restsOnVariable = true
		return n.assumed[s]
	}
	return &need{tails: anywhere()}
}

// gateDepth is how many gates may lie between a sum and what takes its class out again.
const gateDepth = 4

// withMarkers adds to the need of a gate. Without a marker and a carry, a sum is its other operand.
// A gate that is zero then, as a MatchStar or a scan is, needs one of the two.
func (n *needs) withMarkers(s logic.Signal, x *need) *need {
	for _, sum := range n.sumsUnder(s, gateDepth, nil) {
		d := n.Definition(sum)
		for _, operands := range [][2]logic.Signal{{d.A, d.B}, {d.B, d.A}} {
			markers, other := operands[0], operands[1]
			if n.substitute(n.substitute(s, sum, other, gateDepth), markers, logic.Zero, 2*gateDepth) == logic.Zero {
				return n.both(x, n.either(n.of(markers), n.carry(d)))
			}
		}
	}
	return x
}

// sumsUnder lists the sums that are at most so many gates below s.
func (n *needs) sumsUnder(s logic.Signal, depth int, sums []logic.Signal) []logic.Signal {
	switch d := n.definition(s); {
	case isSum(d.Op) && !slices.Contains(sums, plain(s)):
		return append(sums, plain(s))
	case depth > 0 && (d.Op == logic.And || d.Op == logic.Xor):
		return n.sumsUnder(d.A, depth-1, n.sumsUnder(d.B, depth-1, sums))
	}
	return sums
}

// substitute gives what equals s wherever old equals fresh.
func (n *needs) substitute(s, old, fresh logic.Signal, depth int) logic.Signal {
	if plain(s) == plain(old) {
		return fresh.Flip(s != old)
	}
	d := n.definition(s)
	if depth == 0 || s.Index() < old.Index() || d.Op != logic.And && d.Op != logic.Xor {
		return s
	}
	switch a, b := n.substitute(d.A, old, fresh, depth-1), n.substitute(d.B, old, fresh, depth-1); {
	case a == d.A && b == d.B:
		return s
	case d.Op == logic.And:
		return n.And(a, b).Flip(s.IsInverted())
	default:
		return n.Xor(a, b).Flip(s.IsInverted())
	}
}

// carry is the need of a carry into a position: both operands have made it, and one has passed it on.
func (n *needs) carry(sum logic.Definition) *need {
	a, b := n.of(sum.A), n.of(sum.B)
	passes := b
	if sum.Op != logic.AddSubset {
		passes = n.either(a, b)
	}
	return n.both(n.shifted(passes, 1), n.since(n.both(a, b)))
}

func (n *needs) both(a, b *need) *need {
	x := &need{clauses: a.clauses}
	for _, c := range b.clauses {
		x.clauses = with(x.clauses, c)
	}
	for i := range a.tails {
		for _, t := range b.tails {
			for k := range t {
				t[k] = n.classes.both(t[k], a.tails[i][k])
			}
			if !slices.Contains(t[:], noByte) {
				x.tails = n.add(x.tails, t)
			}
		}
	}
	return x
}

func (n *needs) either(a, b *need) *need {
	switch {
	case a.isNever():
		return b
	case b.isNever():
		return a
	}
	x := &need{tails: slices.Clone(a.tails)}
	for _, t := range b.tails {
		x.tails = n.add(x.tails, t)
	}
	ofA, ofB := n.since(a).clauses, n.since(b).clauses
	if len(ofA) > 0 && len(ofB) > 0 {
		x.clauses = common(ofA, ofB)
		union := *ofA[0]
		for _, f := range ofB[0].factors[:ofB[0].count] {
			n.include(&union, f)
		}
		x.clauses = with(x.clauses, new(n.seal(union)))
	}
	return x
}

func (n *needs) shifted(a *need, by int64) *need {
	x := &need{clauses: n.since(a).clauses}
	for _, t := range a.tails {
		var moved tail
		copy(moved[min(by, int64(len(t))):], t[:])
		x.tails = n.add(x.tails, moved)
	}
	return x
}

// since makes clauses of a need's tails. A single tail gives one for each of its windows.
func (n *needs) since(a *need) *need {
	if a.isNever() {
		return a
	}
	if a.past != nil {
		return a.past
	}
	var union clause
	for i := range a.tails {
		n.include(&union, n.rarestWindow(&a.tails[i]))
	}
	clauses := with(a.clauses, new(n.seal(union)))
	for back := FactorBytes - 1; len(a.tails) == 1 && back < len(tail{}); back++ {
		if f := a.tails[0].window(back); f[0] != anyByte && f[FactorBytes-1] != anyByte {
			clauses = with(clauses, &clause{[MaxFactors]factor{f}, 1, n.rate(f)})
		}
	}
	a.past = &need{tails: anywhere(), clauses: clauses}
	a.past.past = a.past
	return a.past
}

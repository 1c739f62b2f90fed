// Package sieve finds out which parts of a text a program need not see.
//
// It proves two things of the program's logic. An output has a bit only after one of a few short
// strings of classes, the factors of a Clause. And some bytes are barriers: nothing that comes
// before one has any effect soon after it. So the text between two barriers can be left out if it
// has no factor. Its outputs are zero, as they would be in a text that began at the first barrier,
// and what follows the second cannot tell.
package sieve

import (
	"slices"

	"pablo/internal/base/byteset"
	"pablo/internal/expand/stream"
	"pablo/internal/ir/module"
)

const (
	// FactorBytes is the length of a factor.
	FactorBytes = 4
	// MaxFactors is how many a clause may have: one for each bit of a byte.
	MaxFactors = 8

	maxChoices = 4
	// maxRate is the share of a text's positions at which a clause may be expected, and still be tried.
	maxRate = 1.0 / 64
)

// A Factor is a class for each of some consecutive bytes. Where it stands for a shorter string, the
// last classes have every byte.
type Factor [FactorBytes]byteset.Set

// A Clause is some factors, of which one must start at or before any bit of an output.
type Clause []Factor

// Sieve is what holds of a program from position From of a text up to its end.
type Sieve struct {
	Clauses []Clause // each is enough; the one that seems rarest is first
	From    int64

	// What the program computes more than Settle positions after a barrier does not depend on
	// anything before the barrier.
	Barriers byteset.Set
	Settle   int
}

// Find gives nil if the program must see all of a text, or if little of a usual one could be left out.
func Find(p *stream.Program, text *module.Text) *Sieve {
	c, ok := newCircuit(p, text)
	if !ok {
		return nil
	}
	needs := solveNeeds(c)
	clauses := needs.ofOutputs()
	if len(clauses) == 0 {
		return nil
	}
	s := &Sieve{From: c.from}
	s.Barriers, s.Settle = findBarriers(c, needs)
	// If each barrier is a factor, there is nothing to leave out.
	barrier := Clause{{s.Barriers, byteset.All, byteset.All, byteset.All}}
	for _, found := range clauses {
		clause := needs.spell(found)
		isWeaker := slices.ContainsFunc(s.Clauses, func(better Clause) bool { return better.implies(clause) })
		if !isWeaker && !barrier.implies(clause) && len(s.Clauses) < maxChoices {
			s.Clauses = append(s.Clauses, clause)
		}
	}
	if s.Barriers.IsEmpty() || len(s.Clauses) == 0 {
		return nil
	}
	return s
}

// implies reports whether each factor of c holds one of d.
func (c Clause) implies(d Clause) bool {
	for _, f := range c {
		if !slices.ContainsFunc(d, f.holds) {
			return false
		}
	}
	return true
}

func (f Factor) holds(g Factor) bool {
next:
	for start := range f {
		for i, class := range g {
			if class != byteset.All && (start+i >= len(f) || !f[start+i].Within(class)) {
				continue next
			}
		}
		return true
	}
	return false
}

// shares guesses how common each byte is in prose, code and logs. A scan finds out for itself, so
// the guess only says what to try.
var shares = [...]struct {
	bytes byteset.Set
	each  float32
}{
	{byteset.All, 0.0001},
	{byteset.ASCII, 0.0008},
	{byteset.Of("\t\n\r!\"#$%&'()*+,-./0123456789:;<=>?[\\]_{|}ABCDEFGHILMNOPRSTUjqz"), 0.003},
	{byteset.Of("\t\n\",./0123()=kvwxy"), 0.007},
	{byteset.Of("bcdfghlmpu"), 0.016},
	{byteset.Of("aeinorst"), 0.04},
	{byteset.Of(" "), 0.1},
}

// Share guesses what part of a text is in a class.
func Share(class byteset.Set) (share float32) {
	for _, group := range shares {
		share += group.each * float32(class.And(group.bytes).Len())
	}
	return min(share, 1)
}

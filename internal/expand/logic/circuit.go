package logic

import (
	"slices"

	"pablo/internal/base/dense"
)

// firstGate is the number of a circuit's first gate, after the constant and the basis.
const firstGate = 1 + basisSize

type gate struct {
	table table
	kind  kind
	a, b  Signal
}

// A circuit computes some functions of the basis. Each gate comes after its operands.
type circuit struct {
	gates   []gate
	targets []Signal
}

func (c *circuit) reset() {
	c.gates, c.targets = append(c.gates[:0], gate{}), c.targets[:0]
	for _, v := range variables {
		c.gates = append(c.gates, gate{table: v})
	}
}

func (c *circuit) table(s Signal) table { return c.gates[s.index()].table.seenBy(s) }

func (c *circuit) add(k kind, a, b Signal) Signal {
	switch {
	case k == and && (a == Zero || b == Ones || a == b):
		return a
	case k == and && (b == Zero || a == Ones):
		return b
	}
	c.gates = append(c.gates, gate{combine(k, c.table(a), c.table(b)), k, a, b})
	return signalOf(len(c.gates) - 1)
}

func (c *circuit) or(a, b Signal) Signal { return c.add(and, a.Not(), b.Not()).Not() }

// countUses counts each gate's uses by the targets and the gates that they need.
// The operands of gate cut do not count.
func (c *circuit) countUses(uses []int32, cut int) []int32 {
	uses = dense.Zeroed(uses, len(c.gates))
	for _, t := range c.targets {
		uses[t.index()]++
	}
	for i := len(c.gates) - 1; i >= firstGate; i-- {
		if uses[i] > 0 && i != cut {
			uses[c.gates[i].a.index()]++
			uses[c.gates[i].b.index()]++
		}
	}
	return uses
}

// identity starts a renaming in which only the constant and the basis are known.
func identity(renamed []Signal, size int) []Signal {
	renamed = dense.Zeroed(renamed, size)
	for i := range firstGate {
		renamed[i] = signalOf(i)
	}
	return renamed
}

// sweep removes the gates that no target needs.
func (s *search) sweep(c *circuit) {
	s.uses = c.countUses(s.uses, 0)
	s.renamed = identity(s.renamed, len(c.gates))
	kept := c.gates[:firstGate]
	for i := firstGate; i < len(c.gates); i++ {
		if g := c.gates[i]; s.uses[i] > 0 {
			g.a, g.b = g.a.through(s.renamed), g.b.through(s.renamed)
			s.renamed[i] = signalOf(len(kept))
			kept = append(kept, g)
		}
	}
	c.gates = kept
	for i, t := range c.targets {
		c.targets[i] = t.through(s.renamed)
	}
}

// A support is the signals that one three-input instruction reads.
type support struct {
	leaves [3]int32
	size   int
}

func single(leaf int32) support { return support{[3]int32{leaf}, 1} }

// merged is the union of two supports, if it has at most three leaves.
func (s support) merged(other support) (support, bool) {
	for _, leaf := range other.leaves[:other.size] {
		if slices.Contains(s.leaves[:s.size], leaf) {
			continue
		}
		if s.size == len(s.leaves) {
			return s, false
		}
		s.leaves[s.size] = leaf
		s.size++
	}
	return s, true
}

// cost estimates the instructions that a swept circuit takes, in eighths.
func (s *search) cost(c *circuit) int {
	gates := len(c.gates) - firstGate
	if !s.ternary {
		return 8 * gates
	}
	s.uses = c.countUses(s.uses, 0)
	s.supports = dense.Zeroed(s.supports, len(c.gates))
	absorbed := 0
	for i := firstGate; i < len(c.gates); i++ {
		operands := [2]int32{c.gates[i].a.index(), c.gates[i].b.index()}
		for _, choice := range [][2]bool{{true, true}, {true, false}, {false, true}, {false, false}} {
			reads, fits, taken := support{}, true, 0
			for k := 0; k < 2 && fits; k++ {
				switch from := operands[k]; {
				case !choice[k]:
					reads, fits = reads.merged(single(from))
				case from < firstGate || s.uses[from] > 1:
					fits = false
				default:
					reads, fits = reads.merged(s.supports[from])
					taken++
				}
			}
			if fits {
				s.supports[i] = reads
				absorbed += taken
				break
			}
		}
	}
	return 7*(gates-absorbed) + gates
}

package logic

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"pablo/internal/base/dense"
)

// visitsPerEffort bounds the search on a large circuit, where each attempt visits many gates.
const visitsPerEffort = 40_000

// A search looks for a small circuit. It builds one from the truth tables alone, takes that or
// the program's own, and then over and over cuts out a gate and builds it anew from the rest.
type search struct {
	best, trial circuit
	bestCost    int
	ternary     bool
	random      *rand.Rand
	budget      int // the visits to gates that are left

	style style
	limit int // the size at which the trial is given up

	uses      []int32
	renamed   []Signal
	supports  []support
	dependent []bool
	flipped   []table
	covers    [2][]cover
	digests   []uint64
}

// rebuildClasses replaces the functions of the basis with a smaller circuit.
func (n *Network) rebuildClasses(roots []Signal, t Target) {
	s := &search{ternary: t.Ternary, random: rand.New(rand.NewPCG(1, 1)), budget: visitsPerEffort * (4 + t.Effort)}
	uses := n.countUses(roots)
	wanted := n.extractClasses(&s.best, roots, uses)
	if len(s.best.gates) <= firstGate+1 {
		return
	}
	s.bestCost = s.cost(&s.best)
	for _, descending := range []bool{false, true} {
		s.style = style{descending: descending, tryXor: true, leastShare: wholeShare / 8}
		s.buildAfresh()
	}
	for range t.Effort * (len(s.best.gates) - firstGate) {
		if s.budget > 0 && len(s.best.gates) > firstGate {
			s.style = randomStyle(s.random)
			s.rebuildGate(firstGate + s.random.IntN(len(s.best.gates)-firstGate))
		}
	}
	n.replaceClasses(&s.best, wanted, roots)
}

// extractClasses copies the live classes into c. Its targets are those that the roots or other
// kinds of node use, which it also returns.
func (n *Network) extractClasses(c *circuit, roots []Signal, uses []int32) (wanted []Signal) {
	c.reset()
	renamed := identity(nil, max(len(n.nodes), firstGate))
	listed := make([]bool, len(n.nodes))
	want := func(s Signal) {
		if x := n.node(s); x.isClass && x.isGate() && !listed[s.index()] {
			listed[s.index()] = true
			wanted, c.targets = append(wanted, s.plain()), append(c.targets, renamed[s.index()])
		}
	}
	for i := 1 + n.inputs; i < len(n.nodes); i++ {
		switch x := &n.nodes[i]; {
		case uses[i] == 0:
		case x.isClass:
			renamed[i] = c.add(x.kind, x.a.through(renamed), x.b.through(renamed))
		default:
			want(x.a)
			want(x.b)
		}
	}
	for _, root := range roots {
		want(root)
	}
	return wanted
}

func (n *Network) replaceClasses(c *circuit, wanted, roots []Signal) {
	r := n.rewriter(roots)
	made := identity(nil, len(c.gates))
	// A basis stream that the network lacks is one on which no target depends.
	for i := n.basis; i < basisSize; i++ {
		made[1+i] = Zero
	}
	// A gate belongs to the source line of the class that it gives, or else of one that it serves.
	lines := make([]int32, len(c.gates))
	for i, old := range wanted {
		lines[c.targets[i].index()] = n.node(old).line
	}
	for i := len(c.gates) - 1; i >= firstGate; i-- {
		for _, in := range []Signal{c.gates[i].a, c.gates[i].b} {
			lines[in.index()] = cmp.Or(lines[in.index()], lines[i])
		}
	}
	for i := firstGate; i < len(c.gates); i++ {
		g := &c.gates[i]
		r.to.Line = lines[i]
		made[i] = r.to.apply(operation{kind: g.kind, a: g.a.through(made), b: g.b.through(made)})
	}
	for i, old := range wanted {
		r.renamed[old.index()] = c.targets[i].through(made)
	}
	r.run(func(old Signal) Signal {
		if n.node(old).isClass {
			return r.rename(old)
		}
		return r.copy(old)
	})
}

// buildAfresh builds the targets one by one, the smallest sets first, since unions can use them.
func (s *search) buildAfresh() {
	order := make([]int, len(s.best.targets))
	for i := range order {
		order[i] = i
	}
	size := func(i int) int {
		members := s.best.table(s.best.targets[i]).count()
		return min(members, 1<<basisSize-members)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(size(a), size(b)) })
	s.trial.reset()
	s.trial.targets = dense.Zeroed(s.trial.targets, len(order))
	s.limit = len(s.best.gates) + basisSize
	for _, i := range order {
		wanted := s.best.table(s.best.targets[i])
		s.trial.targets[i] = s.build(wanted, wanted.not())
	}
	s.keepIfNoWorse()
}

// failed reports whether the trial was given up, and so computes nothing in particular.
func (s *search) failed() bool { return len(s.trial.gates) > s.limit || s.budget <= 0 }

func (s *search) keepIfNoWorse() {
	if s.failed() {
		return
	}
	s.sweep(&s.trial)
	if cost := s.cost(&s.trial); cost <= s.bestCost {
		s.best, s.trial, s.bestCost = s.trial, s.best, cost
	}
}

// rebuildGate tries another way to compute one gate, at the arguments where a target depends on it.
func (s *search) rebuildGate(cut int) {
	best, trial := &s.best, &s.trial
	s.budget -= 2 * len(best.gates)
	care := s.observe(cut)
	s.uses = best.countUses(s.uses, cut)
	s.renamed = identity(s.renamed, len(best.gates))
	copyGates := func(dependent bool) {
		for i := firstGate; i < len(best.gates); i++ {
			if g := &best.gates[i]; s.uses[i] > 0 && s.dependent[i] == dependent && i != cut {
				s.renamed[i] = trial.add(g.kind, g.a.through(s.renamed), g.b.through(s.renamed))
			}
		}
	}
	trial.reset()
	copyGates(false)
	s.limit = len(best.gates) + 2
	s.renamed[cut] = s.build(best.gates[cut].table.and(care), care.without(best.gates[cut].table))
	copyGates(true)
	for _, t := range best.targets {
		trial.targets = append(trial.targets, t.through(s.renamed))
	}
	s.keepIfNoWorse()
}

// observe marks the gates that depend on one, and finds the arguments at which a change in it
// changes a target.
func (s *search) observe(cut int) (care table) {
	gates := s.best.gates
	s.dependent = dense.Zeroed(s.dependent, len(gates))
	s.flipped = dense.Extended(s.flipped, len(gates))
	s.dependent[cut], s.flipped[cut] = true, gates[cut].table.not()
	value := func(x Signal) table {
		if s.dependent[x.index()] {
			return s.flipped[x.index()].seenBy(x)
		}
		return s.best.table(x)
	}
	for i := cut + 1; i < len(gates); i++ {
		if g := &gates[i]; s.dependent[g.a.index()] || s.dependent[g.b.index()] {
			s.dependent[i], s.flipped[i] = true, combine(g.kind, value(g.a), value(g.b))
		}
	}
	for _, t := range s.best.targets {
		if s.dependent[t.index()] {
			care = care.or(value(t).xor(s.best.table(t)))
		}
	}
	return care
}

package logic

import "slices"

// Target describes a machine, and how long to search for a small network.
type Target struct {
	Ternary     bool // one instruction does any function of three inputs
	SplitShifts bool // a shift is the Or of two parts, which a Ternary may absorb
	Sparse      bool // no class may be shifted, so that nothing is carried where there is no marker
	Effort      int  // attempts at a better circuit, for each gate of the classes
}

// Simplify rewrites the network, and changes roots to their new signals. Other signals become void.
func (n *Network) Simplify(roots []Signal, t Target) {
	if slices.ContainsFunc(n.nodes, func(x node) bool { return x.kind == shift }) {
		r := n.rewriter(roots)
		r.run(r.absorbShift)
		if !t.Sparse {
			n.doubleRuns(roots)
		}
		f := factoring{rewriter: n.rewriter(roots)}
		f.findInnerUnions()
		f.run(f.factor)
	}
	n.rebuildClasses(roots, t)
}

// absorbShift rewrites MatchStar(x << 1, c). That stream has a bit after each bit of x, and after
// each of its own that is in c: just the carries of an addition that generates at x and
// propagates through c. So the shift is free.
func (r *rewriter) absorbShift(old Signal) Signal {
	markers, class, ok := r.from.matchStar(old.Not())
	if !ok || !r.from.is(markers, shift) || r.from.node(markers).amount != 1 {
		return r.copy(old)
	}
	to := r.to
	x := r.rename(r.from.node(markers).a)
	either := to.Or(x, r.rename(class))
	return to.Xor(to.addSubset(x, either), to.Xor(x, either)).Not()
}

// matchStar recognizes (((markers & class) + class) ^ class) | markers.
func (n *Network) matchStar(s Signal) (markers, class Signal, ok bool) {
	if !n.is(s.Not(), and) {
		return Zero, Zero, false
	}
	union := n.node(s)
	for _, pair := range [][2]Signal{{union.a, union.b}, {union.b, union.a}} {
		markers, runs := pair[0].Not(), pair[1].Not()
		difference := n.node(runs)
		if difference.kind != xor {
			continue
		}
		// A sum is newer than its operands, so it is the second.
		sum, class := n.node(difference.b), difference.a.Flip(runs.inverted())
		if sum.kind != addSubset || sum.b != class || !n.is(sum.a, and) {
			continue
		}
		if start := n.node(sum.a); start.a == min(markers, class) && start.b == max(markers, class) {
			return markers, class, true
		}
	}
	return Zero, Zero, false
}

// factoring takes common shifts and masks out of unions: (a<<1)&c | (b<<1)&c is ((a|b)<<1)&c.
// For a list of words, that shares their common endings.
type factoring struct {
	*rewriter
	inner []bool // by old node: it is a union whose only user is a larger union
}

// maxFactorDepth bounds both the recursion and how often a node is looked at.
const maxFactorDepth = 32

// isPrivate reports whether an old node has one user and is not a class, so it may be taken apart.
func (f *factoring) isPrivate(old Signal) bool {
	return f.uses[old.index()] == 1 && !f.from.node(old).isClass
}

func (f *factoring) isPrivateUnion(old Signal) bool {
	return f.isPrivate(old) && f.from.is(old.Not(), and)
}

func (f *factoring) findInnerUnions() {
	f.inner = make([]bool, len(f.from.nodes))
	for i := range f.from.nodes {
		if x := &f.from.nodes[i]; x.kind == and && f.uses[i] > 0 {
			f.inner[x.a.index()] = f.isPrivateUnion(x.a.Not())
			f.inner[x.b.index()] = f.isPrivateUnion(x.b.Not())
		}
	}
}

func (f *factoring) factor(old Signal) Signal {
	x := f.from.node(old)
	if !x.isGate() || x.isClass {
		return f.copy(old)
	}
	if s, ok := f.shiftAfterGate(x.operation); ok {
		return s
	}
	if x.kind == xor || f.inner[old.index()] {
		return f.copy(old)
	}
	return f.union([]Signal{x.a.Not(), x.b.Not()}, 0).Not()
}

// shiftAfterGate makes one shift of the two equal ones that feed a gate.
func (f *factoring) shiftAfterGate(gate operation) (Signal, bool) {
	a, b := f.from.node(gate.a), f.from.node(gate.b)
	if a.kind != shift || b.kind != shift || a.amount != b.amount || !f.isPrivate(gate.a) || !f.isPrivate(gate.b) ||
		gate.a.inverted() && gate.b.inverted() {
		return Zero, false
	}
	gate.a, gate.b = f.rename(a.a).Flip(gate.a.inverted()), f.rename(b.a).Flip(gate.b.inverted())
	return f.to.Shift(f.to.apply(gate), a.amount), true
}

// A factorGroup is the terms of a union that do the same thing to different streams.
type factorGroup struct {
	factor operation // a shift by amount, or an and with b
	first  Signal    // the first whole term
	rests  []Signal
}

// union makes the Or of old signals.
func (f *factoring) union(terms []Signal, depth int) Signal {
	var groups []factorGroup
	index := map[operation]int{}
	classes := Zero
	for len(terms) > 0 {
		term := terms[len(terms)-1]
		terms = terms[:len(terms)-1]
		x := f.from.node(term)
		factor, rest, ok := f.split(term)
		switch {
		case x.isClass:
			classes = f.to.Or(classes, f.rename(term))
		case f.isPrivateUnion(term):
			terms = append(terms, x.b.Not(), x.a.Not())
		case !ok || depth == maxFactorDepth:
			groups = append(groups, factorGroup{first: term})
		default:
			if _, seen := index[factor]; !seen {
				index[factor] = len(groups)
				groups = append(groups, factorGroup{factor: factor, first: term})
			}
			group := &groups[index[factor]]
			group.rests = append(group.rests, rest)
		}
	}
	// The oldest terms go first, so that none waits long in a register.
	slices.SortStableFunc(groups, func(a, b factorGroup) int { return int(a.first - b.first) })
	result := classes
	for _, group := range groups {
		term := f.rename(group.first)
		if len(group.rests) > 1 {
			group.factor.a, group.factor.b = f.union(group.rests, depth+1), f.rename(group.factor.b)
			term = f.to.apply(group.factor)
		}
		result = f.to.Or(result, term)
	}
	return result
}

// split parts a term into what others may have in common with it, and the rest.
func (f *factoring) split(term Signal) (factor operation, rest Signal, ok bool) {
	x := f.from.node(term)
	switch {
	case !f.isPrivate(term) || term.inverted():
		return factor, Zero, false
	case x.kind == shift:
		return operation{kind: shift, amount: x.amount}, x.a, true
	case f.from.node(x.a).isClass || !f.from.node(x.b).isClass && f.uses[x.a.index()] > f.uses[x.b.index()]:
		return operation{kind: and, b: x.a}, x.b, x.kind == and
	}
	return operation{kind: and, b: x.b}, x.a, x.kind == and
}

package stream

import (
	"math/big"
	"slices"

	"pablo/internal/expand/logic"
)

// A proof reads gates as Boolean functions, and whatever moves bits as a variable that equal
// operands share. A function that grows past a limit becomes a variable too, which keeps the time
// linear. What one limit hides another may show.
var limits = [...]int{48, 6, 400}

type function = logic.Function

// An atom names a variable.
type atom struct {
	op   Op
	a, b function
	aux  int64
	part *Part
}

// The ops of the atoms that stand for no node.
const (
	oversized = shiftBy + 1 + iota // the function a
	matchStar                      // of the markers a and the class b
	listed                         // the list a, and then b
	wasRun                         // the stretches that did not leave out every round of optional Sweeps
)

type prover struct {
	*Program
	*logic.Diagrams
	limit int
	atoms map[atom]function
	plain *proof // assumes nothing

	literals map[function]Value // the constants that it has met
}

// A proof assumes that some streams are zero.
type proof struct {
	*prover
	zero     function // is false everywhere
	atoms    map[atom]function
	settled  map[atom]bool      // the inputs and variables at which a loop is known to stop changing
	firsts   map[operation]atom // see monotone
	root     *frame
	restless bool  // some operation that it has looked at may carry
	unending Value // the start of the last loop that it has looked at and that may not end
	cycles   bool  // settle has seen the variables go round in a circle

	// isPlain says what is read without the assumption, and so is read only once for all proofs.
	isPlain func(Value) bool
}

// A frame is one round of a loop, or what lies outside all those that have a frame.
type frame struct {
	outer  *frame
	loop   *Part
	values map[Value]function
	ends   map[*Part][]function
}

func newFrame(outer *frame, l *Part, state []function) *frame {
	f := &frame{outer, l, map[Value]function{}, map[*Part][]function{}}
	for i, x := range state {
		f.values[l.Phis[i]] = x
	}
	return f
}

func (p *Program) prover(attempt int) *prover {
	for len(p.provers) <= attempt {
		r := &prover{Program: p, Diagrams: logic.NewDiagrams(), limit: limits[len(p.provers)]}
		r.atoms, r.literals = map[atom]function{}, map[function]Value{logic.True: Ones}
		r.plain = r.newProof(func(Value) bool { return false })
		for v := range Value(len(p.Nodes)) {
			if p.Nodes[v].Op == Input { // at the root, classes keep the diagrams narrow
				r.plain.of(v)
			}
		}
		p.provers = append(p.provers, r)
	}
	return p.provers[attempt]
}

func (r *prover) newProof(isPlain func(Value) bool) *proof {
	return &proof{
		prover: r, root: newFrame(nil, nil, nil), isPlain: isPlain,
		atoms: map[atom]function{}, settled: map[atom]bool{}, firsts: map[operation]atom{},
	}
}

// assume adds that v is zero, and returns the first node that this says something about.
func (f *proof) assume(v Value) Value {
	first, seen := v, map[Value]bool{}
	var add func(Value)
	add = func(v Value) {
		if first = min(first, v); f.Nodes[v].Op == Or && !seen[v] {
			seen[v] = true
			add(f.Nodes[v].A)
			add(f.Nodes[v].B)
		}
		if more := f.Or(f.zero, f.plain.of(v)); !f.Exceeds(more, 8*f.limit) {
			f.zero = more
		}
	}
	add(v)
	return first
}

// maxLookBack is how many nodes before a body a proof reads anew, for what its condition implies.
const maxLookBack = 500

// shows reports whether a claim holds if some streams are zero. It is about the nodes from since on.
func (p *Program) shows(zeros []Value, since Value, claim func(*proof) bool) bool {
	try := func(attempt int, lookBack Value) bool {
		first := since
		f := p.prover(attempt).newProof(func(v Value) bool { return v < first })
		for _, v := range slices.Backward(zeros) {
			first = max(min(first, f.assume(v)), since-lookBack)
		}
		return claim(f)
	}
	return try(0, 0) || try(0, maxLookBack) || try(1, maxLookBack) || try(2, maxLookBack)
}

// always reports whether a claim holds with no assumption.
func (p *Program) always(claim func(*proof) bool) bool {
	return claim(p.prover(0).plain) || claim(p.prover(1).plain)
}

// implies reports whether b is set wherever a is.
func (p *Program) implies(a, b Value) bool {
	return p.always(func(f *proof) bool { return f.Without(f.of(a), f.of(b)) == logic.False })
}

func (p *Program) equal(a, b Value) bool {
	return p.always(func(f *proof) bool { return f.of(a) == f.of(b) })
}

func (f *proof) same(a, b function) bool { return a == b || f.isZero(f.Xor(a, b)) }
func (f *proof) isZero(a function) bool {
	return a == logic.False || f.zero != logic.False && f.Without(a, f.zero) == logic.False
}
func (f *proof) of(v Value) function        { return f.in(f.root, v) }
func (f *proof) agree(a, b []function) bool { return slices.EqualFunc(a, b, f.same) }

func (f *proof) all(at *frame, values []Value) []function {
	functions := make([]function, len(values))
	for i, v := range values {
		functions[i] = f.in(at, v)
	}
	return functions
}

// in is what v is in some round.
func (f *proof) in(at *frame, v Value) function {
	if v <= Ones {
		return function(v)
	}
	n := &f.Nodes[v]
	for at.outer != nil && at.loop != n.Scope {
		at = at.outer
	}
	x, ok := at.values[v]
	if !ok {
		if at == f.root && f.isPlain(v) {
			x = f.plain.of(v)
		} else {
			x = f.evaluate(at, n)
		}
		if !f.isZero(x) && f.Exceeds(x, f.limit) {
			x = f.variable(atom{op: oversized, a: x})
		}
		if f.isZero(x) {
			x = logic.False
		}
		if at.values[v] = x; n.Op == Constant && x != logic.False {
			f.literals[x] = v
		}
	}
	return x
}

func (f *proof) evaluate(at *frame, n *Node) function {
	if n.Op == Outcome {
		return f.ends(at, f.Nodes[n.A].Part)[n.Aux]
	}
	a, b := f.in(at, n.A), f.in(at, n.B)
	switch n.Op {
	case And:
		return f.And(a, b)
	case Or:
		return f.Or(a, b)
	case Xor:
		return f.Xor(a, b)
	case Add:
		if a, b = min(a, b), max(a, b); a == logic.False {
			return b
		}
		if sum, ok := f.addConstants(a, b); ok {
			f.restless = true
			return sum
		}
		if f.isZero(f.Without(b, a)) {
			a, b = b, a
		}
		if f.isZero(f.Without(a, b)) {
			return f.addSubset(n, a, b)
		}
	case Shift, shiftBy, OrScan, XorScan:
		if a == logic.False {
			return a
		}
		if n.Op == Shift {
			return f.monotone(n, atom{op: Shift, a: a, aux: n.Aux})
		}
	default:
		return f.variable(atom{op: n.Op, aux: n.Aux, part: n.Part})
	}
	f.restless = true
	return f.variable(atom{op: n.Op, a: a, b: b, aux: n.Aux})
}

// addConstants folds a sum such as ^0 + 1, with which a program subtracts.
func (f *proof) addConstants(a, b function) (function, bool) {
	literal := func(x function) (Value, bool) {
		if f.same(x, logic.True) {
			return Ones, true
		}
		v, ok := f.literals[x]
		return v, ok
	}
	x, isX := literal(a)
	y, isY := literal(b)
	if !isX || !isY {
		return logic.False, false
	}
	return f.of(f.constant(new(big.Int).Add(f.Constant(x), f.Constant(y)))), true
}

// addSubset is markers + class, where the class has all the markers. Outside the markers,
// the sum differs from the class just where a MatchStar reaches.
func (f *proof) addSubset(n *Node, markers, class function) function {
	reached := f.Or(markers, f.monotone(n, atom{op: matchStar, a: markers, b: class}))
	carriedInto := f.And(markers, f.variable(atom{op: Add, a: markers, b: class}))
	return f.Or(f.Xor(reached, class), carriedInto)
}

// monotone is the variable for an operation that moves each bit of a on its own. Given fewer bits
// than in the first round, it gives fewer.
func (f *proof) monotone(n *Node, x atom) function {
	f.restless = true
	first, ok := f.firsts[n.operation]
	if !ok {
		f.firsts[n.operation] = x
	} else if f.same(x.b, first.b) && f.isZero(f.Without(x.a, first.a)) {
		return f.And(f.variable(x), f.variable(first))
	}
	return f.variable(x)
}

// variable gives the same one to atoms that are equal under the assumption.
func (f *proof) variable(plain atom) function {
	key := plain
	key.a, key.b = f.Without(plain.a, f.zero), f.Without(plain.b, f.zero)
	if key.op == Add {
		key.a, key.b = min(key.a, key.b), max(key.a, key.b)
	}
	if _, ok := f.atoms[key]; !ok {
		if _, ok := f.prover.atoms[plain]; !ok {
			f.prover.atoms[plain] = f.Variable()
		}
		f.atoms[key] = f.prover.atoms[plain]
	}
	return f.atoms[key]
}

func (f *proof) list(functions []function) function {
	all := logic.False
	for _, x := range functions {
		all = f.variable(atom{op: listed, a: all, b: x})
	}
	return all
}

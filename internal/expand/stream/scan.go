package stream

import (
	"math/bits"
	"slices"

	"pablo/internal/expand/logic"
)

// A doubling scan gives each bit the Xor, or the Or, of the bits that lie a multiple of some stride
// below it. It marks what lies between quotes:
//
//	for step := stride; step < N; step *= 2 { x ^= x << step }
//
// The rounds depend on the width, but the result is just the y that equals x ^ y<<stride.
// The variables that depend on no input are computed round by round, so their spelling is free.
type scan struct {
	*Program
	loop *Part
	exit exit

	moved []Value // by variable: x << step, or Zero if it is no scan
	ops   []Op    // by variable: Or or Xor
}

// maxScanRounds is enough for a step to pass every width, and for a count of a word's bits.
const maxScanRounds = 130

// readScan gives the results of a loop that is nothing but scans.
func (p *Program) readScan(l *Part, exits []exit) ([]Value, bool) {
	s := scan{Program: p, loop: l, exit: exits[0], moved: make([]Value, len(l.Phis)), ops: make([]Op, len(l.Phis))}
	body, _ := p.enclose(l.Next, func(v Value) bool { return p.Nodes[v].Scope == l })
	body = slices.DeleteFunc(body, func(v Value) bool { return p.Nodes[v].Op != shiftBy })
	if len(exits) > 1 || len(body) == 0 {
		return nil, false
	}
	for i, x := range l.Phis {
		for _, moved := range body {
			for _, op := range []Op{Or, Xor} {
				if p.Nodes[moved].A == x && p.equal(l.Next[i], p.binary(op, x, moved)) {
					s.moved[i], s.ops[i] = moved, op
				}
			}
		}
	}
	results := slices.Clone(s.exit.results)
	for k, v := range results {
		if p.Nodes[v].Scope != l {
			continue
		}
		i := max(slices.Index(l.Phis, v), slices.Index(l.Next, v))
		if i < 0 || s.moved[i] == Zero {
			return nil, false
		}
		stride, ok := s.stride(i, v == l.Next[i])
		if !ok {
			return nil, false
		}
		p.line = p.Nodes[l.Next[i]].Line
		results[k] = p.scan(s.ops[i], l.First[i], stride)
	}
	return results, true
}

// constantIn is what v is in a round whose constants are given, or nil.
func (s *scan) constantIn(round map[Value]runs, v Value) runs {
	n := &s.Nodes[v]
	if n.Scope != s.loop {
		return s.runs[v]
	}
	if _, ok := round[v]; !ok && (n.Op < Phi || n.Op == shiftBy) {
		round[v] = s.compute(n.operation, s.constantIn(round, n.A), s.constantIn(round, n.B))
	}
	return round[v]
}

// stride is the first step of variable i, if each is twice the last, and the loop goes on until they
// cover the width. The last round has made its shift if isAfter is set.
func (s *scan) stride(i int, isAfter bool) (stride int64, ok bool) {
	l, round := s.loop, map[Value]runs{}
	for k, phi := range l.Phis {
		round[phi] = s.runs[l.First[k]]
	}
	by := s.Nodes[s.moved[i]].B
	if stride, ok = s.amount(s.constantIn(round, by)); !ok || stride == 0 {
		return 0, false
	}
	if s.constantIn(round, s.exit.condition) == nil {
		return stride, s.doubles(by) && s.endsWhenDone(i, isAfter)
	}
	// Only these widths come as far as the current round.
	reached := s.widths
	for step, rounds := stride, 0; rounds < maxScanRounds; step, rounds = min(2*step, s.most), rounds+1 {
		condition := s.constantIn(round, s.exit.condition)
		isRight := func() bool {
			amount, ok := reached.amount(s.constantIn(round, by))
			return ok && amount == step
		}
		covered := step
		if isAfter {
			covered *= 2
		}
		// The widths up to the condition's lowest bit leave here.
		lowest := min(condition.lowestFrom(0), s.most)
		if condition == nil || isAfter && !isRight() || lowest >= reached.least && lowest > covered {
			return 0, false
		}
		if reached.least = max(reached.least, lowest+1); lowest == s.most {
			return stride, true
		}
		if !isRight() {
			return 0, false
		}
		next := map[Value]runs{}
		for k, phi := range l.Phis {
			next[phi] = s.constantIn(round, l.Next[k])
		}
		round = next
	}
	// A test of the step itself ends when that is shifted out, and until then the step is huge.
	return stride, s.doubles(by) && (s.exit.condition == by || s.exit.condition == l.Next[s.Nodes[by].Aux])
}

// doubles reports whether v is a variable that each round doubles.
func (s *scan) doubles(v Value) bool {
	n := s.Nodes[v]
	return n.Op == Phi && n.Part == s.loop && s.loop.Next[n.Aux] == s.shift(v, 1)
}

// endsWhenDone reports whether a test of the data is zero only if variable i has stopped changing,
// and is zero once every step is past the width. A scan that one round leaves as it is, is done.
func (s *scan) endsWhenDone(i int, isAfter bool) bool {
	l := s.loop
	isDone := s.shows([]Value{s.exit.condition}, l.since, func(f *proof) bool {
		state := f.all(f.root, l.Next)
		again := f.in(newFrame(f.root, l, state), l.Next[i])
		return f.same(f.of(l.Phis[i]), state[i]) || isAfter && f.same(state[i], again)
	})
	f := s.prover(0).newProof(func(v Value) bool { return v < l.since })
	step := s.Nodes[s.moved[i]].B
	body, _ := s.enclose([]Value{s.exit.condition}, func(v Value) bool { return s.Nodes[v].Scope == l })
	for _, v := range body {
		if n := &s.Nodes[v]; n.Op == shiftBy && (n.B == step || n.B == l.Next[s.Nodes[step].Aux]) {
			f.root.values[v] = logic.False
		}
	}
	return isDone && f.isZero(f.of(s.exit.condition))
}

// scan is the y that equals x combined with y<<stride.
func (p *Program) scan(op Op, x Value, stride int64) Value {
	if bits.OnesCount64(uint64(stride)) == 1 && stride <= 64 {
		return p.make(operation{Op: map[Op]Op{Or: OrScan, Xor: XorScan}[op], A: x, Aux: stride})
	}
	for ; stride < 64; stride *= 2 {
		x = p.binary(op, x, p.shift(x, stride))
	}
	l := p.openLoop(Fixpoint)
	y := p.addVariable(l, x)
	l.Next[0] = p.binary(op, x, p.shift(y, stride))
	p.closeLoop(l)
	return p.outcome(l, 0)
}

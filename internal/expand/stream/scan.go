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

	// The variable, or its complement if flip is Ones, is combined by op with each of its shifts in turn.
	variable int
	flip     Value
	op       Op
	shifts   []Value
}

const (
	// maxScanRounds is enough for a step to pass every width, and for a count of a word's bits.
	maxScanRounds = 130
	// maxScanSteps bounds the steps of one round, and with them the search.
	maxScanSteps = 4
)

// variableShifts lists the shifts by no constant that the variables of a loop depend on.
func (p *Program) variableShifts(l *Part) []Value {
	body, _ := p.enclose(l.Next, func(v Value) bool { return p.Nodes[v].Scope == l })
	return slices.DeleteFunc(body, func(v Value) bool { return p.Nodes[v].Op != shiftBy })
}

// readScan gives the results of a loop that is nothing but scans.
func (p *Program) readScan(l *Part, exits []exit) ([]Value, bool) {
	shifts := p.variableShifts(l)
	if len(shifts) == 0 {
		return nil, false
	}
	results := slices.Clone(exits[0].results)
	for k, v := range results {
		if !slices.ContainsFunc(exits, func(e exit) bool { return e.results[k] != v || p.Nodes[v].Scope == l }) {
			continue
		}
		s := scan{Program: p, loop: l, variable: max(slices.Index(l.Phis, v), slices.Index(l.Next, v))}
		if s.variable < 0 || !s.findSteps(shifts) {
			return nil, false
		}
		// Each exit must do as the only one.
		var stride int64
		for _, e := range exits {
			isAfter := e.results[k] == l.Next[s.variable]
			found, ok := s.stride(e, isAfter)
			if !ok || !isAfter && e.results[k] != l.Phis[s.variable] {
				return nil, false
			}
			stride = found
		}
		p.line = p.Nodes[l.Next[s.variable]].Line
		results[k] = s.flipped(p.scan(s.op, s.flipped(l.First[s.variable]), stride))
	}
	return results, true
}

func (s *scan) flipped(v Value) Value { return s.binary(Xor, v, s.flip) }

// findSteps reports whether a round of the variable is made of steps by some of the shifts.
func (s *scan) findSteps(shifts []Value) bool {
	for _, s.flip = range []Value{Zero, Ones} {
		for _, s.op = range []Op{Or, Xor} {
			if s.shifts = s.stepsFrom(s.flipped(s.loop.Phis[s.variable]), shifts, maxScanSteps); s.shifts != nil {
				return true
			}
		}
	}
	return false
}

func (s *scan) stepsFrom(x Value, shifts []Value, most int) []Value {
	for i, moved := range shifts {
		if most == 0 || !s.equal(s.Nodes[moved].A, x) {
			continue
		}
		next := s.binary(s.op, x, moved)
		if s.equal(s.flipped(next), s.loop.Next[s.variable]) {
			return []Value{moved}
		}
		if rest := s.stepsFrom(next, shifts[i+1:], most-1); rest != nil {
			return append([]Value{moved}, rest...)
		}
	}
	return nil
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

// stride is the first step, if each is twice the last, and the loop goes on until they
// cover the width. The last round has made its shifts if isAfter is set.
func (s *scan) stride(e exit, isAfter bool) (stride int64, ok bool) {
	l, round := s.loop, map[Value]runs{}
	for k, phi := range l.Phis {
		round[phi] = s.runs[l.First[k]]
	}
	by := s.Nodes[s.shifts[0]].B
	if stride, ok = s.amount(s.constantIn(round, by)); !ok || stride == 0 {
		return 0, false
	}
	if s.constantIn(round, e.condition) == nil {
		return stride, s.doubles() && s.endsWhenDone(e, isAfter)
	}
	// Only these widths come as far as the current round.
	reached := s.widths
	for step, rounds := stride, 0; rounds < maxScanRounds; step, rounds = min(step<<len(s.shifts), s.most), rounds+1 {
		condition := s.constantIn(round, e.condition)
		isRight := func() bool {
			for k, moved := range s.shifts {
				amount, ok := reached.amount(s.constantIn(round, s.Nodes[moved].B))
				if !ok || amount != min(step<<k, s.most) {
					return false
				}
			}
			return true
		}
		covered := step
		if isAfter {
			covered <<= len(s.shifts)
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
	return stride, s.doubles() && (e.condition == by || e.condition == l.Next[s.Nodes[by].Aux])
}

// doubles reports whether the first step is a variable, and each later one twice the last, from round to round.
func (s *scan) doubles() bool {
	step := s.Nodes[s.shifts[0]].B
	n := s.Nodes[step]
	if n.Op != Phi || n.Part != s.loop {
		return false
	}
	for _, moved := range s.shifts {
		if s.Nodes[moved].B != step {
			return false
		}
		step = s.shift(step, 1)
	}
	return s.loop.Next[n.Aux] == step
}

// endsWhenDone reports whether a test of the data is zero only if the variable has stopped changing,
// and is zero once every step is past the width. A scan that one round leaves as it is, is done.
func (s *scan) endsWhenDone(e exit, isAfter bool) bool {
	l, i := s.loop, s.variable
	if len(s.shifts) > 1 { // two steps may undo each other
		return false
	}
	isDone := s.shows([]Value{e.condition}, l.since, func(f *proof) bool {
		state := f.all(f.root, l.Next)
		again := f.in(newFrame(f.root, l, state), l.Next[i])
		return f.same(f.of(l.Phis[i]), state[i]) || isAfter && f.same(state[i], again)
	})
	f := s.prover(0).newProof(func(v Value) bool { return v < l.since })
	step := s.Nodes[s.shifts[0]].B
	body, _ := s.enclose([]Value{e.condition}, func(v Value) bool { return s.Nodes[v].Scope == l })
	for _, v := range body {
		if n := &s.Nodes[v]; n.Op == shiftBy && (n.B == step || n.B == l.Next[s.Nodes[step].Aux]) {
			f.root.values[v] = logic.False
		}
	}
	return isDone && f.isZero(f.of(e.condition))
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

package stream

import (
	"slices"

	"pablo/graph/cfg"
	"pablo/internal/base/diag"
	"pablo/internal/expand/logic"
)

// A trip is one reading of a loop's blocks: for all its rounds at once, or for one of them.
type trip struct {
	outer *trip
	id    cfg.LoopID
	part  *Part // nil for one round
	arms  int   // how many branches are open within it
	exits []exit
	after cfg.Block // where the program goes on, once that is known
}

// An exit is a test that leaves a loop if its condition is zero.
type exit struct {
	line      int32
	at        Value // the first node that was made after it
	condition Value
	results   []Value // what escapes, and then the values for the phis where several exits meet
}

// maxUnrolledRounds bounds a loop whose tests are all constant.
const maxUnrolledRounds = 256

func (t *trip) isUnrolled() bool { return t == nil || t.part == nil && t.outer.isUnrolled() }

// loop reads the loop that starts at header, and returns the block to go on with.
func (r *reader) loop(header cfg.Block) (cfg.Block, *diag.Error) {
	first, t := r.arrived, &trip{outer: r.open, id: r.LoopOf(header), after: cfg.None}
	r.open, r.line = t, r.g.LineOf(r.Blocks[header].Head)
	defer func() { r.open = t.outer }()
	err := r.allRounds(header)
	if err == nil {
		return t.after, nil
	}
	*t, r.arrived = trip{outer: t.outer, id: t.id, after: cfg.None}, first
	for range maxUnrolledRounds {
		if r.round(header) != nil {
			break
		}
		if t.after != cfg.None {
			return t.after, nil
		}
	}
	return header, err
}

func (r *reader) round(header cfg.Block) *diag.Error {
	b, err := r.block(header)
	if err != nil {
		return err
	}
	return r.walk(b, r.latch(r.open.id))
}

// take follows a branch whose condition is a constant.
func (r *reader) take(from, to cfg.Block) (cfg.Block, *diag.Error) {
	switch t := r.open; {
	case !r.leaves(from, to):
		return to, nil
	case t.part != nil || t.arms > 0:
		return to, refuse(r.line, "this branch leaves its loop on some paths only")
	default:
		t.after = to
		return r.latch(t.id), nil
	}
}

// exit notes a branch at the end of from that leaves the open loop. It goes to none on a zero condition.
func (r *reader) exit(from cfg.Block, condition Value, none cfg.Block) (err *diag.Error) {
	t, line, after := r.open, r.line, none
	switch {
	case t.part == nil:
		return refuse(line, "this test is not a constant")
	case !r.leaves(from, none):
		return refuse(line, "this loop ends as soon as any bit is set, which depends on the whole text")
	case t.arms > 0:
		return refuse(line, "this branch leaves its loop from within another branch")
	case len(r.exits[t.id]) > 1:
		for join := r.join(r.latch(t.id)); after != join && err == nil; after, err = r.block(after) {
			if len(r.Succs(after)) > 1 || r.IsHeader(after) {
				return refuse(line, "the exits of this loop lead to different places")
			}
		}
	}
	t.after = after
	results := append(r.valuesOf(r.escapes[t.id]), r.arrived...)
	t.exits = append(t.exits, exit{line, Value(len(r.Nodes)), condition, results})
	return err
}

// allRounds reads the open loop with variables for its phis.
func (r *reader) allRounds(header cfg.Block) *diag.Error {
	t, l := r.open, r.openLoop(Rounds)
	for i, first := range r.arrived {
		r.addVariable(l, first)
		r.Nodes[l.Phis[i]].Line = r.g.LineOf(r.phis[header][i])
	}
	t.part, r.arrived = l, l.Phis
	if err := r.round(header); err != nil {
		return err
	}
	if len(t.exits) == 0 {
		return refuse(l.Line, "this loop never ends")
	}
	l.Next = r.arrived
	results, isScan := r.readScan(l, t.exits)
	if !isScan {
		var err *diag.Error
		if results, err = r.converge(l, t.exits); err != nil {
			if results = r.convergeRotated(l, t.exits); results == nil {
				return err
			}
		}
	}
	for i, n := range r.escapes[t.id] {
		r.values[n] = results[i]
		r.passName(n)
	}
	r.arrived = results[len(r.escapes[t.id]):]
	return nil
}

// converge shows that rounds after a loop's last change no result, and soon change nothing at all.
// The results are then those of the round that no longer changes, and each tile can find that alone.
func (r *reader) converge(l *Part, exits []exit) ([]Value, *diag.Error) {
	l.Condition = Ones
	for _, e := range exits {
		l.Condition = r.binary(And, l.Condition, e.condition)
	}
	results := exits[0].results
	l.test = exits[0].condition
	l.fades = slices.Repeat([]bool{true}, len(l.Phis))
	for _, e := range exits {
		if r.Nodes[e.condition].Scope != l && !r.promises {
			return nil, refuse(e.line, "the condition of this loop never changes")
		}
		var ends []function
		cycles := false
		isShown := r.shows([]Value{e.condition}, l.since, func(f *proof) bool {
			last := f.settle(l, e.at)
			if cycles = cycles || f.cycles; last == nil || f.unending > l.since && !r.promises {
				return false
			}
			ends = f.all(last, l.Phis)
			return f.isZero(f.in(last, l.Condition)) && f.agree(f.all(last, results), f.all(f.root, e.results))
		})
		switch {
		case isShown:
		case cycles:
			return nil, refuse(e.line, "the variables of this loop go on changing once its condition is zero")
		case r.promises:
		case len(r.variableShifts(l)) > 0:
			return nil, refuse(e.line, "this loop shifts by a varying amount, and is not seen to be a doubling scan")
		default:
			return nil, refuse(e.line, "a round of this loop on a zero condition may change a result, or never end")
		}
		for i, phi := range l.Phis {
			isTested := phi == e.condition || l.Next[i] == e.condition
			l.fades[i] = l.fades[i] && (isTested || ends != nil && ends[i] == logic.False)
		}
	}
	return r.finish(l, results), nil
}

// convergeRotated reads a loop as a branch on its first test, around a loop that ends each round with the
// next test. The proof then knows how a round made what is tested, as when it is the change from the last round.
func (r *reader) convergeRotated(l *Part, exits []exit) []Value {
	tested := append([]Value{exits[0].condition}, exits[0].results...)
	first, next := r.substitute(l, tested, l.First), r.substitute(l, tested, l.Next)
	if len(exits) > 1 || first == nil || r.promises {
		return nil
	}
	// A variable that only the test read would keep the rounds from merging.
	read, _ := r.enclose(slices.Concat(next, l.Next), func(v Value) bool { return r.Nodes[v].Scope == l })
	l.Next = slices.Clone(l.Next)
	for i, phi := range l.Phis {
		if !slices.Contains(read, phi) {
			l.Next[i] = phi
		}
	}
	results, err := r.converge(l, []exit{{exits[0].line, Value(len(r.Nodes)), next[0], next[1:]}})
	if err != nil {
		return nil
	}
	isEntered, isKnown := r.hasBitFrom(r.runs[first[0]], 0)
	body := &Part{Kind: Guard, First: first[1:], Next: results, since: l.since}
	if isEntered && isKnown || r.shows(first[:1], l.since, func(f *proof) bool { return f.isIdle(body) }) {
		return results
	}
	return nil
}

// substitute gives what some values are in a round that starts from state, or nil if they need an inner loop.
func (p *Program) substitute(l *Part, values, state []Value) (made []Value) {
	image := map[Value]Value{}
	of := func(v Value) Value {
		if p.Nodes[v].Scope != l {
			return v
		} else if p.Nodes[v].Op == Phi {
			return state[p.Nodes[v].Aux]
		}
		return image[v]
	}
	body, _ := p.enclose(values, func(v Value) bool { return p.Nodes[v].Scope == l && p.Nodes[v].Op != Phi })
	for _, v := range body {
		n := p.Nodes[v]
		if n.Op == Call {
			return nil
		}
		n.A, n.B, p.line = of(n.A), of(n.B), n.Line
		image[v] = p.make(n.operation)
	}
	for _, v := range values {
		made = append(made, of(v))
	}
	return made
}

// finish closes a loop, and gives what some of its values are once it no longer changes.
func (p *Program) finish(l *Part, values []Value) []Value {
	variableOf := func(v Value) int { return max(slices.Index(l.Phis, v), slices.Index(l.Next, v)) }
	isGate := func(v Value) bool {
		n := &p.Nodes[v]
		return n.Scope == l && n.Op >= And && n.Op <= Xor && variableOf(v) < 0
	}
	gates, leaves := p.enclose(values, isGate)
	variables := make([]int, len(leaves))
	for k, v := range leaves {
		if p.Nodes[v].Scope == l && variableOf(v) < 0 {
			p.addVariable(l, Zero)
			l.Next[len(l.Next)-1] = v
		}
		variables[k] = variableOf(v)
	}
	p.closeLoop(l)
	end, fades := func(i int) Value { return p.outcome(l, i) }, slices.Clone(l.fades)
	if p.Nodes[l.call].Scope == nil { // no loop around it needs to see it as it was written
		end = p.lower(l)
	}
	ends := map[Value]Value{Zero: Zero, Ones: Ones}
	for k, v := range leaves {
		switch i := variables[k]; {
		case p.Nodes[v].Scope != l:
			ends[v] = v
		case !fades[i]:
			ends[v] = end(i)
		}
	}
	for _, v := range gates {
		n := p.Nodes[v]
		ends[v] = p.binary(n.Op, ends[n.A], ends[n.B])
	}
	results := make([]Value, len(values))
	for i, v := range values {
		results[i] = ends[v]
	}
	return results
}

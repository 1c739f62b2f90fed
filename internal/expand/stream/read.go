package stream

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/diag"
	"pablo/internal/ir/module"
)

// Options say what a program must be right for.
type Options struct {
	// AnyWidth asks for every width from MinWidth up to the kernel's, as a text of unknown length needs.
	AnyWidth bool
	// Guards asks for large bodies to be skipped where they have no work.
	Guards bool
	// Vectors asks for loops to do what they can on vectors, and not a word at a time.
	Vectors bool
}

const (
	// MinWidth is the least width at which no shift amount that matters wraps.
	MinWidth = 64

	// maxDelay bounds the sum of a program's shifts, which is the size of its state.
	maxDelay = 1 << 27
	// maxLoopShift bounds a shift within a Fixpoint within another loop, whose carries each round copies.
	maxLoopShift = 1 << 14
	// Unrolling, and arms that share code, may read this many nodes, and some for each of the graph's.
	baseBudget, budgetPerNode = 20_000, 8
)

// Analyze returns the program of a module's kernel, or else the place and the reason
// that keep it from streaming. The error has no file name.
func Analyze(m *module.Module, o Options) (*Program, *diag.Error) {
	r := newReader(m, o)
	err := r.read(m, o)
	if err != nil && r.isReshaped { // which may have hidden what a proof needs
		o.Vectors = false
		return Analyze(m, o)
	}
	if err != nil {
		return nil, err
	}
	r.known, r.provers = nil, nil
	return r.Program, nil
}

func newReader(m *module.Module, o Options) *reader {
	w := widths{m.Kernel.Width, m.Kernel.Width}
	if o.AnyWidth {
		w.least = min(w.most, MinWidth)
	}
	r := &reader{Program: newProgram(w), promises: m.Kernel.Promises}
	r.solves, r.sweeps = o.Vectors && w.most >= minPeeledWidth, o.Vectors && o.AnyWidth
	if o.AnyWidth {
		r.text = m.Kernel.Text
	}
	return r
}

func (r *reader) read(m *module.Module, o Options) *diag.Error {
	if err := r.findFlow(m.Functions[0].Graph); err != nil {
		return err
	}
	r.values, r.budget = make([]Value, r.g.Len()), baseBudget+budgetPerNode*r.g.Len()
	for i := range m.Kernel.Inputs {
		r.intern(operation{Op: Input, Aux: int64(i)})
	}
	if err := r.walk(0, r.end); err != nil {
		return err
	}
	r.Outputs = r.arrived
	r.placeGuards(r.guards, o.Guards)
	if err := r.checkShifts(r.Body, new(int64), o.AnyWidth); err != nil {
		return err
	}
	r.findPassages(r.Body)
	return nil
}

func refuse(line int32, reason string) *diag.Error {
	return &diag.Error{Line: int(max(line, 1)), Column: 1, Message: reason}
}

func (p *Program) checkShifts(body []Value, delay *int64, isBounded bool) *diag.Error {
	for _, v := range body {
		switch n := &p.Nodes[v]; n.Op {
		case shiftBy:
			if p.runs[n.B] != nil {
				return refuse(n.Line, "the amount of this shift depends on the length of the text")
			}
			return refuse(n.Line, "the amount of this shift is not a constant, and it is no part of a doubling scan")
		case Shift:
			if n.Scope != nil && n.Aux > maxLoopShift && !p.IsLongShift(v) {
				return refuse(n.Line, "this scan is in a loop, and its stride is longer than 16,384 bits")
			}
			if *delay += n.Aux; isBounded && *delay > maxDelay {
				return refuse(n.Line, "the shifts up to this one hold back more than 2^27 bits")
			}
		case Call:
			if err := p.checkShifts(n.Part.Body, delay, isBounded); err != nil {
				return err
			}
		}
	}
	return nil
}

// A reader follows the control flow, and takes each branch as if its condition were not zero.
type reader struct {
	*Program
	flow
	promises bool
	budget   int

	values  []Value // by graph node, as it was last computed
	arrived []Value // for the phis of the next block, or the results
	zeros   []Value // the conditions of the branches whose other way is being read
	open    *trip   // the innermost loop that is being read
	guards  []*Part
}

// walk reads the blocks from b up to stop, which every path from b reaches.
func (r *reader) walk(b, stop cfg.Block) (err *diag.Error) {
	for b != stop && err == nil {
		if r.IsHeader(b) {
			b, err = r.loop(b)
		} else {
			b, err = r.block(b)
		}
	}
	return err
}

// block reads b, and returns the block to go on with.
func (r *reader) block(b cfg.Block) (cfg.Block, *diag.Error) {
	g, end := r.g, r.Blocks[b].End
	for i, phi := range r.phis[b] {
		r.values[phi] = r.arrived[i]
	}
	if r.budget -= 1 + len(r.code[b]); r.budget < 0 {
		return b, refuse(g.LineOf(end), "too many paths lead here")
	}
	for _, n := range r.code[b] {
		if !r.compute(n) {
			return b, refuse(g.LineOf(n), "this operation needs whole streams")
		}
	}
	r.line, r.arrived = g.LineOf(end), nil
	switch g.Op(end) {
	case graph.If:
		return r.branch(b)
	case graph.Return:
		r.arrived, r.ReturnLine = r.valuesOf(g.Inputs(end)[graph.InResults:]), r.line
		return r.end, nil
	case graph.Region:
		for _, phi := range r.phis[r.Succs(b)[0]] {
			r.arrived = append(r.arrived, r.values[g.In(phi, r.Blocks[b].Way)])
		}
		return r.forward(b)[0], nil
	}
	return b, refuse(r.line, "the program never returns from here")
}

func (r *reader) valuesOf(nodes []graph.Node) []Value {
	values := make([]Value, len(nodes))
	for i, n := range nodes {
		values[i] = r.values[n]
	}
	return values
}

// A comparison is read as the difference of its operands.
var opsOfGraph = map[graph.Op]Op{
	graph.And: And, graph.Or: Or, graph.Xor: Xor, graph.Add: Add, graph.Cmp: Xor,
	graph.Shl: shiftBy, graph.ShlOrZero: shiftBy,
}

func (r *reader) compute(n graph.Node) bool {
	g := r.g
	r.line = g.LineOf(n)
	op, ok := opsOfGraph[g.Op(n)]
	switch {
	case g.Op(n) == graph.Const:
		r.values[n] = r.constant(g.Big(n))
	case g.Op(n) == graph.Proj:
		r.values[n] = r.intern(operation{Op: Input, Aux: g.Aux(n) - graph.ProjValue})
		r.Nodes[r.values[n]].Line = r.line
	case !ok || !g.Type(g.Left(n)).IsWide(), g.Op(n) == graph.Cmp && g.Cond(n) != graph.Eq && g.Cond(n) != graph.Ne:
		return false
	default:
		r.values[n] = r.binary(op, r.values[g.Left(n)], r.values[g.Right(n)])
	}
	r.passName(n)
	return true
}

// passName names the value of n after it, unless that has a name.
func (r *reader) passName(n graph.Node) {
	if made := &r.Nodes[r.values[n]]; made.Name == "" {
		made.Name = r.g.Name(n)
	}
}

// branch reads both ways from b up to where they meet, and keeps that for a nonzero condition.
func (r *reader) branch(b cfg.Block) (cfg.Block, *diag.Error) {
	test, line := r.g.In(r.Blocks[b].End, graph.InCondition), r.line
	condition, some, none := r.values[test], r.Succs(b)[0], r.Succs(b)[1]
	if r.g.Op(test) == graph.Cmp && r.g.Cond(test) == graph.Eq {
		some, none = none, some
	}
	if isSet, ok := r.hasBitFrom(r.runs[condition], 0); ok {
		if !isSet {
			some = none
		}
		return r.take(b, some)
	}
	if r.leaves(b, some) || r.leaves(b, none) {
		return some, r.exit(b, condition, none)
	}
	if r.open != nil {
		r.open.arms++
		defer func() { r.open.arms-- }()
	}
	body, join := &Part{Kind: Guard, Line: line, Condition: condition, since: Value(len(r.Nodes))}, r.join(b)
	if err := r.walk(some, join); err != nil {
		return b, err
	}
	body.Next, r.zeros = r.arrived, append(r.zeros, condition)
	defer func() { r.zeros = r.zeros[:len(r.zeros)-1] }()
	if err := r.walk(none, join); err != nil {
		return b, err
	}
	body.First = r.arrived
	if !r.promises && !r.shows(r.zeros, body.since, func(f *proof) bool { return f.isIdle(body) }) {
		return b, refuse(line, "to take this branch on a zero condition may change a result, or never end")
	}
	r.line, r.arrived = line, r.guard(body)
	return join, nil
}

// isIdle reports whether a body gives what skipping it gives, and has no loop that might not end.
func (f *proof) isIdle(body *Part) bool {
	skipped := f.all(f.root, body.First)
	f.unending = 0 // that way is the program's own
	return f.agree(f.all(f.root, body.Next), skipped) && f.unending < body.since
}

// guard returns the results of a body. Outside loops, placeGuards may later have it skipped.
func (r *reader) guard(body *Part) []Value {
	results := slices.Clone(body.Next)
	if r.open != nil && !r.open.isUnrolled() {
		return results
	}
	body.call, r.guards = r.intern(operation{Op: Call, Part: body}), append(r.guards, body)
	for i, v := range results {
		if v >= body.since && v != body.First[i] && r.runs[v] == nil {
			results[i] = r.outcome(body, i)
		}
	}
	return results
}

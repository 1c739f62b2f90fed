package ssi

import (
	"math"
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/induction"
	"pablo/internal/analysis/ranges"
	"pablo/internal/ir/module"
)

func maySimplify(g *graph.Graph, n graph.Node) bool {
	switch op := g.Op(n); op {
	case graph.And:
		return g.Op(g.Right(n)) == graph.Const
	case graph.Zext:
		return g.Op(g.Left(n)) == graph.Trunc
	case graph.Sigma, graph.Cmp, graph.Overflows, graph.Sext, graph.AShr:
		return true
	default:
		return op >= graph.UDiv && op <= graph.SRem || op >= graph.UMin && op <= graph.SMax
	}
}

// Simplify replaces the nodes that the intervals decide or make cheaper, and removes the Sigmas.
// It does nothing unless g was just analysed.
func (r *Ranges) Simplify(g *graph.Graph) {
	if g != r.g {
		return
	}
	// The Folder has learned bits of nodes that, away from their uses, may now have other values.
	folder := g.Folder
	g.Folder = nil
	changed := false
	// Users come first, so each still sees the operands that were analysed.
	for _, e := range slices.Backward(r.entries) {
		if e.IsEmpty() || g.UseCount(e.node) == 0 {
			continue
		}
		g.Position = g.PositionOf(e.node)
		if rule, better := r.better(e.node, e.Interval); better != graph.None && g.Permit(rule) {
			g.Replace(e.node, better)
			changed = true
		} else if g.Op(e.node) == graph.Sigma && e.IsConstant() && r.passLength(e.node, e.Low) {
			changed = true
		}
	}
	r.form.Remove()
	g.Folder, r.g = folder, nil
	if r.wasTidy && !changed && module.Of(g).Debug.Rewrites == nil {
		// Renaming there and back leaves nothing for the optimizer to do.
		r.stack = g.TakeTouched(r.stack[:0])
		for _, n := range r.stack {
			g.Visit(n)
		}
		r.stack = r.stack[:0]
	}
}

func (r *Ranges) better(n graph.Node, result ranges.Interval) (rule string, better graph.Node) {
	g := r.g
	op, t, in := g.Op(n), g.Type(n), g.Operands(n)
	// Where a test made a number known, the register that holds it is as good as the constant.
	if result.IsConstant() && (t == graph.I1 || op != graph.Sigma && op != graph.Phi) {
		return "range of one value", g.Const(t, result.Low)
	}
	if !maySimplify(g, n) {
		return "", graph.None
	}
	x, y := r.of(in[0]), r.of(in[len(in)-1])
	switch op {
	case graph.Cmp:
		if holds, known := r.relate(g.Cond(n), in[0], in[1]); known {
			return "comparison that follows from earlier ones", g.Bool(holds)
		}
		if start := r.startForNullTest(n); start != graph.None {
			return "null test of a pointer that walks an object", g.Compare(g.Cond(n), start, in[1])
		}
	case graph.And:
		if x.Ones()&^y.Least == 0 {
			return "mask that changes nothing in range", in[0]
		}
	case graph.Zext, graph.Sext:
		return r.betterExtension(n, x)
	case graph.AShr:
		if x.IsNonNegative() {
			return "shift of a non-negative value", g.MakeFlagged(graph.LShr, g.Flags(n), t, 0, graph.None, in...)
		}
	case graph.UMin, graph.UMax, graph.SMin, graph.SMax:
		c := [...]graph.Cond{graph.Ule, graph.Uge, graph.Sle, graph.Sge}[op-graph.UMin]
		if holds, known := x.Decide(c, y); known && holds {
			return "bound that is never passed", in[0]
		}
		if holds, known := y.Decide(c, x); known && holds {
			return "bound that is never passed", in[1]
		}
	case graph.UDiv, graph.SDiv, graph.URem, graph.SRem:
		return r.betterDivision(n, x, y)
	}
	return "", graph.None
}

// startForNullTest is the first value of the counter that n compares with null, if that decides the test:
// a step within an object neither leads to null nor from it. Rust's Option<&T> puts such tests in loops.
func (r *Ranges) startForNullTest(n graph.Node) graph.Node {
	g := r.g
	if g.Cond(n) > graph.Ne || !g.Is(g.Right(n), 0) {
		return graph.None
	}
	counter, ok := induction.CounterBehind(g, r.form.Origin(g.Left(n)), r.form.Origin)
	staysInside := ok && g.Op(counter.Next) == graph.AddPtr && g.Flags(counter.Next)&graph.InBounds != 0
	// Some C counts in a pointer from null, and so breaks the promise. That keeps working.
	if !staysInside || counter.Step == 0 || r.of(counter.Start).IsConstant() {
		return graph.None
	}
	return counter.Start
}

func (r *Ranges) betterExtension(n graph.Node, x ranges.Interval) (rule string, better graph.Node) {
	g := r.g
	op, t, narrow := g.Op(n), g.Type(n), g.Left(n)
	cutsWord := g.Op(narrow) == graph.Trunc && g.Type(g.Left(narrow)).IsWord()
	if cutsWord && r.of(g.Left(narrow)).Survives(g.Type(narrow), op) {
		return "truncation that loses nothing in range", g.Resize(op, t, g.Left(narrow))
	}
	if op == graph.Sext && x.IsNonNegative() {
		unsigned := g.MakeFlagged(graph.Zext, graph.NonNegative, t, 0, graph.None, narrow)
		return "extension of a value that is non-negative here", unsigned
	}
	return "", graph.None
}

// betterDivision keeps the control of the division, at which its operands' intervals hold.
func (r *Ranges) betterDivision(n graph.Node, x, y ranges.Interval) (rule string, better graph.Node) {
	g := r.g
	op, t, dividend, divisor := g.Op(n), g.Type(n), g.Left(n), g.Right(n)
	wasSigned := op == graph.SDiv || op == graph.SRem
	if wasSigned {
		if !x.IsNonNegative() || !y.IsNonNegative() {
			return "", graph.None
		}
		op -= graph.SDiv - graph.UDiv
	}
	divide := func(t graph.Type) graph.Node {
		left, right := g.Resize(graph.Zext, t, dividend), g.Resize(graph.Zext, t, divisor)
		return g.MakeFlagged(op, g.Flags(n), t, 0, g.ControlOf(n), left, right)
	}
	switch {
	case op == graph.URem && x.Most < y.Least:
		return "remainder of a smaller value", dividend
	case t == graph.I64 && max(x.Most, y.Most) <= math.MaxUint32 && g.Op(divisor) != graph.Const:
		return "division that fits 32 bits", g.Convert(graph.Zext, t, divide(graph.I32))
	case wasSigned:
		return "division of values that are non-negative here", divide(t)
	}
	return "", graph.None
}

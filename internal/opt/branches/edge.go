package branches

import (
	"pablo/graph"
	"pablo/internal/ir/eval"
)

const (
	maxDepth = 3 // of an expression that is evaluated
	maxTests = 3 // that are looked at before an edge
)

// edge evaluates expressions as they stand when a Region is entered by one of its inputs.
type edge struct {
	g      *graph.Graph
	region graph.Node
	input  int
	facts  [maxTests]fact
	count  int
}

// fact is a condition that was tested on the way to an edge.
type fact struct {
	cond  graph.Node
	holds bool
}

// knownOperand is the constant that a branch tests when its block is entered by the given input, or None.
func (t *Threader) knownOperand(branch graph.Node, input int) graph.Node {
	g := t.g
	e := edge{g: g, region: g.ControlOf(branch), input: input}
	control := g.In(e.region, input)
	for steps := 0; steps < 2*maxTests && e.count < maxTests && g.Op(control) == graph.Proj; steps++ {
		step := g.ControlOf(control)
		if g.Op(step) == graph.If {
			e.facts[e.count] = fact{g.In(step, graph.InCondition), g.Aux(control) == graph.ProjTrue}
			e.count++
		}
		control = g.ControlOf(step)
	}
	tested := g.In(branch, graph.InCondition)
	if v, ok := e.evaluate(tested, maxDepth, true); ok {
		return g.Const(g.Type(tested), v)
	}
	return graph.None
}

// valueOnEdge is what n stands for on an input of region.
func valueOnEdge(g *graph.Graph, n, region graph.Node, input int) graph.Node {
	if g.Op(n) == graph.Phi && g.ControlOf(n) == region {
		return g.In(n, input)
	}
	return n
}

// evaluate finds n's value if it can. If inside is not set, n is computed before the edge.
func (e *edge) evaluate(n graph.Node, depth int, inside bool) (int64, bool) {
	g := e.g
	if before := valueOnEdge(g, n, e.region, e.input); inside && before != n {
		n, inside = before, false
	}
	if !g.Type(n).IsWord() {
		return 0, false
	}
	if v, ok := g.Int(n); ok {
		return v, true
	}
	for _, f := range e.facts[:e.count] {
		if v, ok := e.follows(f, n, inside); ok {
			return v, true
		}
	}
	op := g.Op(n)
	isBitwise, isResize := op >= graph.And && op <= graph.AShr, op >= graph.Zext && op <= graph.Trunc
	if depth == 0 || op != graph.Cmp && op != graph.Add && !isBitwise && !isResize {
		return 0, false
	}
	var values [2]int64
	missing := false
	for i, in := range g.Operands(n) {
		v, ok := e.evaluate(in, depth-1, inside)
		switch {
		case ok && (op == graph.And && v == 0 || op == graph.Or && v == -1):
			return v, true
		case !ok && op != graph.And && op != graph.Or:
			return 0, false
		}
		values[i], missing = v, missing || !ok
	}
	v, ok := eval.Of(g, n).Eval(values[0], values[1], 0)
	return v, ok && !missing
}

// follows finds n's value from one fact.
func (e *edge) follows(f fact, n graph.Node, inside bool) (int64, bool) {
	g := e.g
	if n == f.cond {
		return truth(f.holds), true
	}
	if g.Op(f.cond) != graph.Cmp {
		return 0, false
	}
	given, x, y := g.Cond(f.cond), g.Left(f.cond), g.Right(f.cond)
	if !f.holds {
		given = given.Negated()
	}
	if n == x && given == graph.Eq {
		return g.Int(y)
	}
	if g.Op(n) != graph.Cmp {
		return 0, false
	}
	asked, a, b := g.Cond(n), g.Left(n), g.Right(n)
	if inside {
		a, b = valueOnEdge(g, a, e.region, e.input), valueOnEdge(g, b, e.region, e.input)
	}
	if a == y && b == x {
		asked, a, b = asked.Swapped(), b, a
	}
	if a != x || b != y {
		return 0, false
	}
	holds, known := eval.Implies(given, asked)
	return truth(holds), known
}

func truth(holds bool) int64 {
	if holds {
		return -1
	}
	return 0
}

package gvn

import (
	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// What is believed of a node only falls: from unseen, to one Const node, to varying.
// For control, varying means reached.
const (
	unseen  = graph.None
	varying = graph.TopNode
)

type propagator struct {
	belief  []graph.Node
	lowered []graph.Node
}

// Propagate is optimistic constant propagation. It takes every value for a constant and
// every path for dead until it finds otherwise, which sees through loops as no local rule can.
// Run must follow it.
func (o *Optimizer) Propagate(g *graph.Graph) {
	o.g = g
	o.belief = ir.Table(g, o.belief)
	count := graph.Node(g.Len())
	for n := graph.TopNode; n < count; n++ {
		switch op := g.Op(n); {
		case op == graph.Const:
			o.lower(n, n)
		case op == graph.Load:
			// Its variable may have been found to be constant since it was last visited.
			if base, _ := ir.SplitOffset(g, g.In(n, graph.InAddress)); g.Op(base) == graph.Global {
				g.Touch(n)
			}
			o.lower(n, varying)
		case op == graph.Start, op != graph.Dead && !g.IsControl(n) && op != graph.Phi && !isComputed(g, n):
			o.lower(n, varying)
		}
	}
	for len(o.lowered) > 0 {
		n := dense.Pop(&o.lowered)
		for user, i := range g.Uses(n) {
			if o.belief[user] != varying || g.Op(user) == graph.Region || g.Op(user).IsBranch() {
				o.reconsider(user, i)
			}
		}
	}
	for n := graph.TopNode; n < count; n++ {
		c := o.belief[n]
		if c > varying && c != n && g.Op(n) != graph.Dead && g.Permit("constant on every path taken") {
			g.Replace(n, c)
		}
	}
}

// isComputed reports whether n is a scalar that follows from its operands alone.
func isComputed(g *graph.Graph, n graph.Node) bool {
	op, t := g.Op(n), g.Type(n)
	return op.IsPure() && op != graph.Load && t.IsValue() && !t.IsVector() && len(g.Operands(n)) > 0
}

func (o *Optimizer) lower(n, to graph.Node) {
	old := o.belief[n]
	if to == unseen || to == old || old == varying {
		return
	}
	if old != unseen {
		to = varying
	}
	o.belief[n] = to
	o.lowered = append(o.lowered, n)
}

// reconsider updates n now that its ith input has fallen.
func (o *Optimizer) reconsider(n graph.Node, i int) {
	g := o.g
	reached := func(control graph.Node) bool { return o.belief[control] == varying }
	switch op := g.Op(n); {
	case op == graph.Region:
		o.lower(n, varying)
		for phi := range g.Uses(n) {
			if g.Op(phi) == graph.Phi {
				o.lower(phi, o.belief[g.In(phi, i)])
			}
		}
	case op == graph.Phi:
		if i > 0 && reached(g.In(g.ControlOf(n), i)) {
			o.lower(n, o.belief[g.In(n, i)])
		}
	case op == graph.If, op == graph.Switch:
		if reached(g.ControlOf(n)) {
			o.reachWays(n, o.belief[g.In(n, graph.InCondition)])
		}
	case g.IsControl(n):
		if i == 0 {
			o.lower(n, varying)
		}
	default:
		o.lower(n, o.evaluateBeliefs(n))
	}
}

func (o *Optimizer) reachWays(branch, value graph.Node) {
	g := o.g
	if value == unseen {
		return
	}
	way := int64(-1)
	if v, ok := g.Int(value); ok && g.Op(branch) == graph.If {
		way = wayOf(v != 0)
	} else if ok {
		way = eval.Way(&g.Switches[g.Aux(branch)], v)
	}
	for proj := range g.Uses(branch) {
		if way < 0 || g.Aux(proj) == way {
			o.lower(proj, varying)
		}
	}
}

func (o *Optimizer) evaluateBeliefs(n graph.Node) graph.Node {
	g := o.g
	var operands [maxOperands]graph.Node
	if len(g.Operands(n)) > len(operands) {
		return varying
	}
	beliefs := operands[:len(g.Operands(n))]
	for i, in := range g.Operands(n) {
		beliefs[i] = o.belief[in]
	}
	op := g.Op(n)
	if v, ok := g.Int(beliefs[0]); ok && op == graph.Select {
		return beliefs[1+wayOf(v != 0)]
	}
	anyVaries := false
	for _, b := range beliefs {
		if b == unseen {
			return unseen
		}
		anyVaries = anyVaries || b == varying
	}
	for _, b := range beliefs {
		if (op == graph.And || op == graph.Mul) && g.Is(b, 0) || op == graph.Or && g.Is(b, -1) {
			return b
		}
	}
	shiftsZero := (op == graph.Shl || op == graph.ShlOrZero) && g.Is(beliefs[0], 0)
	if shiftsZero || op == graph.Select && beliefs[1] == beliefs[2] {
		return beliefs[len(beliefs)-2]
	}
	if anyVaries {
		return varying
	}
	return max(o.evaluate(eval.Of(g, n), beliefs), varying)
}

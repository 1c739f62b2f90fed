package graph

import (
	"errors"
	"fmt"
)

// Verify checks the edges, shape and types of every live node.
// Dominance and the states of memory need a schedule, so sched.Check checks those.
func (g *Graph) Verify() error {
	checks := []func(Node) error{g.checkEdges, g.checkControl, g.checkUnwinding, g.checkTypes, g.checkPosition}
	for _, n := range g.Live() {
		for _, check := range checks {
			if err := check(n); err != nil {
				return fmt.Errorf("%s: %w", g.Describe(n), err)
			}
		}
	}
	return nil
}

// Describe identifies n in an internal error.
func (g *Graph) Describe(n Node) string {
	return fmt.Sprintf("node %d (%v %v %v, line %d)", n, g.Op(n), g.Type(n), g.Inputs(n), g.LineOf(n))
}

func (g *Graph) checkEdges(n Node) error {
	op := g.Op(n)
	if op == Dead {
		return errors.New("was removed, but is still used")
	}
	if want := int(ops[op].inputs); want != AnyNumber && want != len(g.Operands(n)) {
		return fmt.Errorf("needs %d operands", want)
	}
	for i, in := range g.Operands(n) {
		if in == None && (op != MergeMem || i == 0) {
			return fmt.Errorf("lacks input %d", i+1)
		}
	}
	uses := 0
	for user, i := range g.Uses(n) {
		if i < 0 || i >= len(g.Inputs(user)) || g.In(user, i) != n {
			return fmt.Errorf("lists a use by node %d that does not exist", user)
		}
		uses++
	}
	if uses != g.UseCount(n) {
		return fmt.Errorf("has %d uses but counts %d", uses, g.UseCount(n))
	}
	return nil
}

func (g *Graph) checkControl(n Node) error {
	op, control := g.Op(n), g.In(n, InControl)
	switch {
	case op == Proj:
		if g.Type(control) != Tuple {
			return errors.New("projects a node with one result")
		}
	case op == Phi:
		if g.Op(control) != Region || len(g.Inputs(control)) != len(g.Inputs(n)) {
			return errors.New("does not match its region")
		}
	case op.Traps() || op.IsEffect() || op.IsStep() && op != Start && op != Region:
		if g.Type(control) != Control {
			return errors.New("needs control")
		}
	case control != None:
		return errors.New("should have no control")
	}
	if !g.IsControl(n) {
		return nil
	}
	want := 1
	switch {
	case ops[op].traits&Ends != 0:
		want = 0
	case op == If, op == Catch:
		want = 2
	case op == Switch:
		want = g.Switches[g.Aux(n)].Ways
	}
	next := g.controlSuccessors(nil, n)
	if len(next) != want {
		return fmt.Errorf("has %d control successors, not %d", len(next), want)
	}
	for way, proj := range next {
		if op.IsBranch() && g.Aux(proj) != int64(way) {
			return fmt.Errorf("lacks way %d", way)
		}
	}
	return nil
}

func (g *Graph) checkUnwinding(n Node) error {
	control := g.ControlOf(n)
	switch step := g.ControlOf(control); {
	case g.Op(n) == Catch && (g.Op(step) != Call || g.UseCount(control) != 1):
		return errors.New("does not directly follow a call")
	case g.Op(n) == Landing && (g.Op(step) != Catch || g.Aux(control) != ProjUnwound):
		return errors.New("does not directly follow a Catch")
	}
	return nil
}

func (g *Graph) checkTypes(n Node) error {
	op, t, operands := g.Op(n), g.Type(n), g.Operands(n)
	all := func(nodes []Node, want Type) bool {
		for _, in := range nodes {
			if in != None && in != TopNode && g.Type(in) != want {
				return false
			}
		}
		return true
	}
	var first Type
	if len(operands) > 0 {
		first = g.Type(operands[0])
	}
	ok := ops[op].traits&Uniform == 0 || all(operands, t)
	if takesMemory := op.IsEffect() || op == Load || ops[op].traits&Ends != 0; takesMemory {
		ok = first == Memory
	}
	switch op {
	case Region:
		ok = len(operands) > 0 && all(operands, Control)
	case If:
		ok = first == I1
	case Switch:
		ok = first.IsWord()
	case MergeMem:
		ok = all(operands, Memory)
	case Load, Store, MemSet, MemCopy:
		ok = ok && g.Type(g.In(n, InAddress)) == Ptr
	case LifeStart, LifeEnd:
		ok = ok && g.Op(g.In(n, InAddress)) == Local
	case Call:
		signature := g.Calls[g.Aux(n)].Signature
		if signature == nil {
			return errors.New("its CallSite has no Signature")
		}
		ok = ok && len(signature.Params) == len(g.Inputs(n))-InArgs
		for i, p := range signature.Params {
			ok = ok && g.Type(g.In(n, InArgs+i)) == p.Type
		}
	case Cmp, FCmp, Overflows:
		ok = all(operands, first) && t == Vector(I1, first.Lanes())
	case Select:
		ok = all(operands[1:], t) && (first == I1 || first == Vector(I1, t.Lanes()))
	case AddWords, SubWords:
		ok = len(operands)%2 == 1 && all(operands, I64)
	case Zext, Sext:
		ok = first.Lanes() == t.Lanes() && first.Bits() < t.Bits()
	case Trunc:
		ok = first.Lanes() == t.Lanes() && first.Bits() > t.Bits()
	case Bitcast:
		ok = first.Bits() == t.Bits()
	}
	if !ok {
		types := make([]Type, len(operands))
		for i, in := range operands {
			types[i] = g.Type(in)
		}
		return fmt.Errorf("cannot take operands of types %v", types)
	}
	return nil
}

package track

import (
	"cmp"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/obj"
)

// Value is what some steps make of a node or, if that is None, of what Kind names.
// The zero Value is lost.
type Value struct {
	Node   graph.Node
	Kind   Kind
	Number int64
	Steps  *obj.Step
}

// Kind says what the Number of a Value with no Node is.
type Kind uint8

const (
	Lost Kind = iota
	Constant
	Symbol
	Parameter // its index; nothing uses it, but a caller that inlines the function may have it
)

func (v Value) isLost() bool { return v.Node == graph.None && v.Kind == Lost }

// fate is the node that took a removed one's place or, if negative, the complement of an index of Tracker.derived.
type fate int32

// maxSteps bounds how far a value is traced back.
const maxSteps = 8

// Of is a node's value. Steps make it exact if it ends within a byte.
func (t *Tracker) Of(n graph.Node) Value {
	v, typ := Value{Node: n}, t.g.Type(n)
	if typ.IsWord() && typ.Bits()%8 != 0 {
		v.Steps = t.before(nil, obj.And, int64(typ.Mask()))
	}
	return v
}

// before gives the steps that do one more thing first. Equal steps are one pointer.
func (t *Tracker) before(rest *obj.Step, op obj.StepOp, number int64) *obj.Step {
	step := obj.Step{Op: op, Number: number, Next: rest}
	shared := t.steps[step]
	if shared == nil {
		shared = new(step)
		t.sharedSteps()[step] = shared
	}
	return shared
}

func (t *Tracker) sharedSteps() map[obj.Step]*obj.Step {
	if t.steps == nil {
		t.steps = map[obj.Step]*obj.Step{}
	}
	return t.steps
}

// then is what steps make of v.
func (t *Tracker) then(v Value, steps *obj.Step) Value {
	if v.Steps == nil || steps == nil {
		v.Steps = cmp.Or(v.Steps, steps)
		return v
	}
	first := make([]*obj.Step, 0, maxSteps)
	for s := v.Steps; s != nil; s = s.Next {
		first = append(first, s)
	}
	count := len(first)
	for s := steps; s != nil; s = s.Next {
		count++
	}
	if count > maxSteps {
		return Value{}
	}
	for len(first) > 0 {
		s := dense.Pop(&first)
		steps = t.before(steps, s.Op, s.Number)
	}
	v.Steps = steps
	return v
}

// Current is v in terms of a node that is still there and is no constant, or else of none.
func (t *Tracker) Current(v Value) Value {
	if v.Node == graph.None {
		return v
	}
	g, n := t.g, v.Node
	switch g.Op(n) {
	case graph.Dead:
		return t.then(t.fateOf(n), v.Steps)
	case graph.Top:
		return Value{}
	case graph.Global:
		return Value{Kind: Symbol, Number: int64(ir.SymbolOf(g, n)), Steps: v.Steps}
	case graph.Const:
		if k, ok := g.Int(n); ok && g.Type(n).Bytes() <= 8 && !g.Type(n).IsVector() {
			return Value{Kind: Constant, Number: k, Steps: v.Steps}
		}
		return Value{}
	}
	return v
}

// fateOf follows a removed node's successors. It changes nothing but the steps that it shares.
func (t *Tracker) fateOf(n graph.Node) Value {
	v := Value{Node: n}
	for v.Node != graph.None && t.g.Op(v.Node) == graph.Dead {
		if int(v.Node) >= len(t.fates) {
			return Value{}
		}
		if f := t.fates[v.Node]; f >= 0 {
			v.Node = graph.Node(f)
		} else {
			v = t.then(t.derived[^f], v.Steps)
		}
	}
	return t.Current(v)
}

func (t *Tracker) noteRemoval(n, successor graph.Node) {
	g, typ := t.g, t.g.Type(n)
	if !typ.IsValue() {
		return
	}
	var v Value
	switch {
	case successor != graph.None:
		// Legalization may put a longer word in a word's place.
		if to := g.Type(successor); to == typ || to.IsWord() && typ.IsWord() && to.Bits() >= typ.Bits() {
			v.Node = successor
		}
	case g.Op(n) == graph.Const, g.Op(n) == graph.Global:
		v = t.Current(Value{Node: n})
	case g.Op(n) == graph.Proj && g.ControlOf(n) == graph.StartNode:
		v = Value{Kind: Parameter, Number: g.Aux(n) - graph.ProjValue}
	default:
		v = t.Derive(Value{Node: n})
	}
	t.fates = dense.Extended(t.fates, g.Len())
	if t.fates[n] = fate(v.Node); !v.isLost() && v != (Value{Node: v.Node}) {
		t.fates[n], t.derived = ^fate(len(t.derived)), append(dense.Roomy(t.derived, 1), v)
	}
}

// ForgetUnusedParameters says that the function has become a loop, whose later rounds have other arguments.
func (t *Tracker) ForgetUnusedParameters() {
	if t == nil {
		return
	}
	forget := func(v *Value) {
		if v.Kind == Parameter {
			*v = Value{}
		}
	}
	for i := range t.derived {
		forget(&t.derived[i])
	}
	for i := range t.bindings {
		forget(&t.bindings[i].Value)
	}
}

// Derive gives v in terms of its node's operand, if a debugger can do what the node does.
func (t *Tracker) Derive(v Value) Value {
	g, n := t.g, v.Node
	operands := g.Operands(n)
	if len(operands) == 0 || len(operands) > 2 || g.Op(n) == graph.Phi {
		return Value{}
	}
	x, from := operands[0], g.Type(operands[0])
	if g.Op(n) == graph.Freeze || g.Op(n) == graph.Sigma || g.Op(n) == graph.Bitcast && !from.IsVector() && !g.Type(n).IsVector() {
		return t.Current(Value{Node: x, Steps: v.Steps})
	}
	if !g.Type(n).IsWord() || !from.IsWord() {
		return Value{}
	}
	steps, ok := t.stepsOf(n, from)
	if !ok {
		return Value{}
	}
	return t.Current(t.then(Value{Node: x, Steps: steps}, v.Steps))
}

// Through gives v in terms of a user of its node, if a debugger can undo what that does. An index often outlasts
// the int that it was made of, and the next value of a counter outlasts the counter.
func (t *Tracker) Through(user graph.Node, v Value) Value {
	g := t.g
	op := g.Op(user)
	if op == graph.Sext || op == graph.Zext {
		return Value{Node: user, Steps: v.Steps}
	}
	if op != graph.Add && op != graph.AddPtr && op != graph.Xor || g.Op(g.Right(user)) != graph.Const || g.Left(user) != v.Node {
		return Value{}
	}
	k, _ := g.Int(g.Right(user))
	undo := t.before(nil, obj.Plus, -k)
	if op == graph.Xor {
		undo = t.before(nil, obj.Xor, k)
	}
	return t.then(Value{Node: user, Steps: undo}, v.Steps)
}

// stepsOf gives the steps that make n of its first operand, whose upper bits may be anything.
func (t *Tracker) stepsOf(n graph.Node, from graph.Type) (steps *obj.Step, ok bool) {
	g := t.g
	switch g.Op(n) {
	case graph.Trunc:
		return nil, true
	case graph.Zext:
		return t.before(nil, obj.And, int64(from.Mask())), true
	case graph.Sext:
		return t.before(nil, obj.SignExtend, from.Bits()), true
	}
	if len(g.Operands(n)) < 2 {
		return nil, false
	}
	right := t.Current(Value{Node: g.Right(n)})
	k := right.Number
	if right.Kind != Constant || right.Steps != nil {
		return nil, false
	}
	switch g.Op(n) {
	case graph.Add, graph.AddPtr:
		return t.before(nil, obj.Plus, k), true
	case graph.Sub:
		return t.before(nil, obj.Plus, -k), true
	case graph.Mul:
		return t.before(nil, obj.Times, k), true
	case graph.Shl:
		return t.before(nil, obj.Times, 1<<(k&63)), true
	case graph.And:
		return t.before(nil, obj.And, k), true
	case graph.Or:
		return t.before(t.before(nil, obj.Xor, k), obj.And, ^k), true
	case graph.Xor:
		return t.before(nil, obj.Xor, k), true
	case graph.LShr:
		return t.before(t.before(nil, obj.ShiftRight, k&63), obj.And, int64(from.Mask())), true
	}
	return nil, false
}

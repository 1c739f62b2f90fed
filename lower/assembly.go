package lower

import (
	"cmp"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/asm"
	"pablo/internal/ir/module"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// assembly selects a Call that is a statement of inline assembly.
func (s *Selector) assembly(n graph.Node) {
	statement, args := module.StatementOf(s.g, n), s.g.Inputs(n)[graph.InArgs:]
	declared := s.g.Calls[s.g.Aux(n)].Signature.Results
	results := slices.Clone(s.resultsOf(n, graph.ProjValue, len(declared)))
	if statement.IsBarrier() {
		s.passBarrier(statement, args, results, declared)
		return
	}
	bindings := make([]x86.Binding, len(statement.Operands))
	for i := range bindings {
		o := &statement.Operands[i]
		if o.Arg != asm.None && o.Place != asm.OnStack {
			bindings[i] = s.bindInput(statement, o, args[o.Arg])
		}
		if o.Result != asm.None && o.Place == asm.InRegister {
			if bindings[i].Out = results[o.Result]; bindings[i].Out == 0 {
				bindings[i].Out = s.newVar(declared[o.Result].Type)
			}
		}
	}
	isElsewhere := func(o asm.Operand) bool { return o.Place != asm.OnStack }
	stack := slices.DeleteFunc(slices.Clone(statement.Operands), isElsewhere)
	slices.SortStableFunc(stack, func(a, b asm.Operand) int { return a.Depth - b.Depth })
	for _, o := range slices.Backward(stack) {
		if o.Arg != asm.None {
			s.push(args[o.Arg], maxX87Depth)
		}
	}
	s.add(s.builder.Assembly(statement, bindings))
	for _, o := range stack {
		switch start := len(s.f.Operands); {
		case o.Result == asm.None:
		case results[o.Result] == 0:
			s.emit(x86.FPOP, 0)
		default:
			s.bind(results[o.Result], s.pop(declared[o.Result].Type), start)
		}
	}
	for _, o := range stack {
		if o.Arg != asm.None && !o.Popped {
			s.emit(x86.FPOP, 0)
		}
	}
}

// passBarrier has each input computed, and hands it on to the output that shares its place.
func (s *Selector) passBarrier(statement *asm.Statement, args []graph.Node, results []mir.Var, declared []graph.Param) {
	for _, o := range statement.Operands {
		start, v := len(s.f.Operands), mir.Var(0)
		if o.Arg != asm.None && !s.isConstant(args[o.Arg]) && o.Place != asm.InMemory {
			v = s.reg(args[o.Arg])
		}
		switch {
		case o.Result == asm.None || results[o.Result] == 0:
		case o.Arg == asm.None || args[o.Arg] == graph.TopNode:
			s.bind(results[o.Result], s.zero(declared[o.Result].Type), start)
		case v == 0:
			s.bind(results[o.Result], s.fresh(args[o.Arg]), start)
		default:
			s.bind(results[o.Result], v, len(s.f.Operands))
		}
	}
}

func (s *Selector) bindInput(statement *asm.Statement, o *asm.Operand, arg graph.Node) x86.Binding {
	if bound, ok := s.immediate(o, arg); ok {
		return bound
	}
	switch o.Place {
	case asm.Immediate:
		fault := statement.Errorf("an operand of this assembly is not a constant that suits the constraint %q",
			o.Constants)
		s.fault = cmp.Or(s.fault, fault)
		return x86.Binding{Immediate: true}
	case asm.InMemory:
		// The text may take the address with lea, which ignores a segment.
		a := s.address(arg)
		if a.Space.IsSegmented() || statement.Crowded && a.Index != 0 {
			a = x86.Address{Base: s.pointerTo(a)}
		}
		return x86.Binding{Address: a}
	}
	if arg == graph.TopNode {
		return x86.Binding{In: s.zero(s.g.Calls[s.g.Aux(s.node)].Signature.Params[o.Arg].Type)}
	}
	v := s.reg(arg)
	if s.g.Type(arg) == graph.I1 {
		v = s.zext(arg)
	}
	if o.Early {
		// No other input may share its register, though it has the same value.
		own := s.newVar(s.g.Type(arg))
		s.bind(own, v, len(s.f.Operands))
		v = own
	}
	return x86.Binding{In: v}
}

// immediate binds a constant, if o takes it. Where a register will do, that gets the constants
// which few instructions take: the long ones, and addresses, as all code is position-independent.
func (s *Selector) immediate(o *asm.Operand, arg graph.Node) (x86.Binding, bool) {
	g := s.g
	must := o.Place == asm.Immediate || strings.Contains(o.Constants, "X")
	if base, offset := ir.SplitOffset(g, arg); g.Op(base) == graph.Global {
		named := o.Place == asm.Immediate || !s.symbol(base).ThreadLocal
		bound := x86.Binding{Immediate: true, Symbol: s.symbolID(base), Value: offset}
		return bound, must && named && strings.ContainsAny(o.Constants, "isXeZ")
	}
	signed, constant := g.Int(arg)
	unsigned, _ := g.Uint(arg)
	letter := strings.IndexFunc(o.Constants, func(c rune) bool { return x86.TakesConstant(c, signed, unsigned) })
	if !constant || !g.Type(arg).IsWord() || letter < 0 {
		return x86.Binding{}, false
	}
	if g.Type(arg) == graph.I1 || strings.IndexByte("LNZ", o.Constants[letter]) >= 0 {
		signed = int64(unsigned)
	}
	return x86.Binding{Immediate: true, Value: signed}, must || fitsInt32(signed)
}

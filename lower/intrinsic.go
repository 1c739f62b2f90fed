package lower

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

func (s *Selector) callOf(n graph.Node) x86.IntrinsicCall { return x86.IntrinsicCall(s.g.Aux(n)) }

// intrinsic selects an Intrinsic. If it overwrites a source and has a choice, it takes kept.
func (s *Selector) intrinsic(n, kept graph.Node) mir.Var {
	row, t := s.callOf(n).Intrinsic(), s.g.Type(n)
	switch {
	case row.Tests():
		return s.condition(n)
	case row.Fused:
		return s.fused(n, kept)
	case row.InMask && t.IsInt():
		mask := s.newMask()
		s.emitIntrinsic(n, graph.None, x86.R(mask))
		return s.gpr(x86.KMOV, 1, x86.R(mask))
	}
	result := s.newValue(t)
	s.emitIntrinsic(n, kept, x86.R(result))
	return result
}

// testIntrinsic sets the flags from an Intrinsic that gives an I1.
func (s *Selector) testIntrinsic(n graph.Node) x86.Cond {
	row := s.callOf(n).Intrinsic()
	if row.Discards {
		s.emitIntrinsic(n, graph.None, x86.R(0))
	} else {
		s.emitIntrinsic(n, graph.None)
	}
	return row.Cond
}

func (s *Selector) intrinsicEffect(n graph.Node) {
	row := s.callOf(n).Intrinsic()
	var results []x86.Arg
	var flag mir.Var
	for i, v := range s.resultsOf(n, graph.ProjValue, len(row.Results)) {
		if row.Results[i] == graph.I1 {
			flag = v
		} else {
			results = append(results, x86.R(v))
		}
	}
	if s.emitIntrinsic(n, graph.None, results...); flag != 0 {
		s.define(flag, x86.SETCC, 1, x86.If(row.Cond))
	}
}

// emitIntrinsic emits the instruction of n, whose first arguments are its results.
func (s *Selector) emitIntrinsic(n, kept graph.Node, args ...x86.Arg) {
	row, in := s.callOf(n).Intrinsic(), s.g.Operands(n)
	if row.IsEffect {
		in = in[1:]
	}
	op, roles, sources := row.Op, row.Roles(), slices.Clone(row.Sources)
	isKept := func(source int) bool { return s.nodes[in[sources[source]]].root == s.nodes[kept].root }
	dies := func(source int) bool { return s.diesHere(in[sources[source]]) }
	switch {
	case x86.Commutes(op) && row.Folds == 1 && s.isMemory(in[sources[0]], row.FoldedBytes):
		sources[0], sources[1] = sources[1], sources[0]
	case row.Other != 0 && !isKept(0) && (isKept(1) || !dies(0) && dies(1)):
		op, sources[0], sources[1] = row.Other, sources[1], sources[0]
	}
	for i, operand := range sources {
		folds := i == row.Folds && !row.IsAligned && !s.callOf(n).IsRounded()
		args = append(args, s.intrinsicSource(in[operand], roles[operand], folds, row.FoldedBytes))
	}
	args = s.callOf(n).AppendConstants(args)
	old := graph.None
	if at := slices.Index(roles, x86.Passthrough); at >= 0 {
		old = in[at]
	}
	for i, role := range roles {
		switch {
		case role != x86.MergingMask && role != x86.ZeroingMask, s.g.Is(in[i], -1):
		case role == x86.ZeroingMask:
			args = append(args, x86.Zeroing(s.reg(in[i])))
		case old == graph.None:
			args = append(args, x86.Under(s.reg(in[i])))
		default:
			args = append(args, s.merging(s.reg(in[i]), old))
		}
	}
	s.emit(op, row.Size, args...)
}

func (s *Selector) intrinsicSource(x graph.Node, role x86.Role, folds bool, bytes int) x86.Arg {
	switch k, isConstant := s.g.Uint(x); {
	case role == x86.Memory:
		return x86.M(s.address(x))
	case role == x86.Count && isConstant:
		return x86.Imm(int64(min(k, 0xff)))
	case role == x86.Count:
		return x86.R(s.vec(x86.MOVD, 4, s.r(x)))
	case !folds || x86.IsLaneMask(s.g.Type(x)):
		return s.r(x)
	case s.g.Type(x).IsInt():
		return s.rm(x, bytes)
	}
	return s.vm(x, bytes)
}

// fused selects a multiply-add, with the negations of its operands. It overwrites kept, if that is one of them.
func (s *Selector) fused(n, kept graph.Node) mir.Var {
	g, t := s.g, s.g.Type(n)
	in, kinds := [3]graph.Node(g.Operands(n)), []string{"madd", "msub", "nmadd", "nmsub"}
	var rounding []x86.Arg
	kind, first := 0, 0
	if g.Op(n) == ir.Intrinsic {
		if rounding = s.callOf(n).AppendConstants(nil); s.callOf(n).Intrinsic().Alternates {
			kinds, first = []string{"maddsub", "msubadd"}, 2
		}
	}
	for i := first; i < len(in); i++ {
		if g.Op(in[i]) == graph.FNeg {
			in[i], kind = g.Left(in[i]), kind^[...]int{2, 2, 1}[i]
		}
	}
	a, b, c := in[0], in[1], in[2]
	if b == kept || a != kept && (s.isMemory(a, readSize(t)) || !s.diesHere(a) && s.diesHere(b)) {
		a, b = b, a
	}
	order := "213"
	isSpent := g.Op(c) == graph.Phi || s.diesHere(c) && !s.isMemory(c, readSize(t))
	if c == kept || a != kept && (isSpent || s.isMemory(b, readSize(t))) {
		order, a, b, c = "231", c, a, b
	}
	op := x86.Named("vf" + kinds[kind] + order + [...]string{"ss", "sd", "ps", "pd"}[shapeOf(t)])
	last := s.intrinsicSource(c, x86.Source, rounding == nil, readSize(t))
	return s.vec(op, vectorSize(t), append([]x86.Arg{s.r(a), s.r(b), last}, rounding...)...)
}

// roundingImmediates are those of ROUNDSS, by ir.Rounding.
var roundingImmediates = [...]int64{
	ir.NearestEven: 8, ir.Floor: 9, ir.Ceiling: 10, ir.TowardZero: 11, ir.CurrentMode: 4, ir.CurrentModeQuietly: 12,
}

func (s *Selector) roundFloat(n graph.Node) mir.Var {
	t := s.g.Type(n)
	return s.vec(x86.ROUNDSS+shapeOf(t), vectorSize(t), s.r(s.g.Left(n)), x86.Imm(roundingImmediates[s.g.Aux(n)]))
}

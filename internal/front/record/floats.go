package record

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
	"pablo/internal/ir/module"
)

// callLibrary calls the function of the C library that an instruction names.
func (t *translator) callLibrary(in *Instruction, attrs graph.Attrs, result graph.Type, args ...graph.Node) graph.Node {
	signature := &graph.Signature{Results: []graph.Param{{Type: result}}}
	for _, arg := range args {
		signature.Params = append(signature.Params, graph.Param{Type: t.Type(arg)})
	}
	callee := ir.Global(t.Graph, module.Of(t.Graph).Library[t.source.Library[in.Aux]])
	call := t.Call(graph.CallSite{Signature: signature, Attrs: attrs | graph.WillReturn}, callee, args...)
	return t.Add(graph.Proj, result, graph.ProjValue, call)
}

// elementary calls a function of math.h, for each lane if there are any.
func (t *translator) elementary(in *Instruction, args []graph.Node) graph.Node {
	const pure = graph.NoReads | graph.NoWrites
	typ := in.Type.Graph
	if !typ.IsVector() {
		return t.callLibrary(in, pure, typ, args...)
	}
	result, scalars := t.Const(typ, 0), slices.Clone(args)
	for lane := range typ.Lanes() {
		index := t.Const(graph.I64, int64(lane))
		for i, arg := range args {
			scalars[i] = t.Make(graph.Extract, typ.Elem(), 0, graph.None, arg, index)
		}
		result = t.Make(graph.Insert, typ, 0, graph.None, result, t.callLibrary(in, pure, typ.Elem(), scalars...), index)
	}
	return result
}

func (t *translator) fused(in *Instruction, args []graph.Node) graph.Node {
	if typ := in.Type.Graph; t.machine.ComputesFloats(ir.FusedMulAdd, typ.Elem()) {
		return t.Make(ir.FusedMulAdd, typ, 0, graph.None, args...)
	}
	return t.elementary(in, args)
}

// round needs no library. Where there is no instruction, a sum with no room for a fraction does the rounding.
func (t *translator) round(mode ir.Rounding, x graph.Node) graph.Node {
	typ := t.Type(x)
	if t.machine.ComputesFloats(ir.RoundFloat, typ.Elem()) {
		return t.Make(ir.RoundFloat, typ, int64(mode), graph.None, x)
	}
	float := func(v float64) graph.Node { return t.number(typ, eval.FloatPattern(typ.Elem(), v)) }
	less := func(a, b graph.Node) graph.Node {
		return t.Make(graph.FCmp, graph.Vector(graph.I1, typ.Lanes()), int64(graph.FloatLess), graph.None, a, b)
	}
	ints := graph.Vector(graph.Int(typ.Elem().Bits()), typ.Lanes())
	magnitude, alwaysWhole := t.Unary(graph.FAbs, x), float(1<<52)
	if typ.Elem() == graph.F32 {
		alwaysWhole = float(1 << 23)
	}
	sign := t.Binary(graph.Xor, t.Convert(graph.Bitcast, ints, x), t.Convert(graph.Bitcast, ints, magnitude))
	signed := func(n graph.Node) graph.Node {
		return t.Convert(graph.Bitcast, typ, t.Binary(graph.Or, t.Convert(graph.Bitcast, ints, n), sign))
	}
	whole := t.Binary(graph.FSub, t.Binary(graph.FAdd, magnitude, alwaysWhole), alwaysWhole)
	switch mode {
	case ir.TowardZero:
		whole = t.Select(less(magnitude, whole), t.Binary(graph.FSub, whole, float(1)), whole)
	case ir.Floor:
		whole = signed(whole)
		whole = t.Select(less(x, whole), t.Binary(graph.FSub, whole, float(1)), whole)
	case ir.Ceiling:
		whole = signed(whole)
		whole = t.Select(less(whole, x), t.Binary(graph.FAdd, whole, float(1)), whole)
	}
	return t.Select(less(magnitude, alwaysWhole), signed(whole), x)
}

package x86

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// laneSeries has the operations on bytes that stand for an op. Those on longer lanes follow them.
var laneSeries = map[graph.Op]struct {
	first        mir.Op
	longestBytes int64
}{
	ir.SAddSat: {PADDSB, 2}, ir.UAddSat: {PADDUSB, 2}, ir.SSubSat: {PSUBSB, 2}, ir.USubSat: {PSUBUSB, 2},
	ir.Average: {PAVGB, 2}, ir.Abs: {PABSB, 8},
}

type conversion struct {
	op       graph.Op
	to, from graph.Type
}

// laneConversions are those of SSE2.
var laneConversions = map[conversion]mir.Op{
	{graph.SIntToFloat, graph.F32, graph.I32}: CVTDQ2PS, {graph.FloatToSInt, graph.I32, graph.F32}: CVTTPS2DQ,
	{graph.SIntToFloat, graph.F64, graph.I32}: CVTDQ2PD, {graph.FloatToSInt, graph.I32, graph.F64}: CVTTPD2DQ,
	{graph.FConvert, graph.F64, graph.F32}: CVTPS2PD, {graph.FConvert, graph.F32, graph.F64}: CVTPD2PS,
}

// LaneInstruction is the one instruction that does an op on vectors, with lanes of to for its
// result and of from for its operand. It is zero if m lacks it, or if op is one that every machine has a way to do.
func (m Machine) LaneInstruction(op graph.Op, to, from graph.Type) mir.Op {
	var found mir.Op
	lane := mir.Op(log2(uint8(to.Bytes())))
	switch series, inSeries := laneSeries[op]; {
	case inSeries && to.Bytes() <= series.longestBytes:
		found = series.first + lane
	case op == ir.RoundFloat:
		found = ROUNDSS + lane
	case laneConversions[conversion{op, to, from}] != 0:
		found = laneConversions[conversion{op, to, from}]
	case !m.Has(cpu.AVX512):
	case op == graph.Popcount:
		found = Named("vpopcnt" + "bwdq"[lane:lane+1])
	case op == graph.LeadingZeros && to.Bytes() >= 4:
		found = VPLZCNTD + lane - 2
	case op >= graph.SIntToFloat && op <= graph.FloatToUInt && min(to.Bytes(), from.Bytes()) >= 4:
		found = Named("v" + conversionName(op, to, from))
	}
	if found == 0 || !Supports(m.Features, found, 16) {
		return 0
	}
	return found
}

var convertedLanes = map[graph.Type]string{graph.F32: "ps", graph.F64: "pd", graph.I32: "dq", graph.I64: "qq"}

func conversionName(op graph.Op, to, from graph.Type) string {
	stem, source, result := "cvt", convertedLanes[from], convertedLanes[to]
	switch op {
	case graph.UIntToFloat:
		source = "u" + source
	case graph.FloatToSInt:
		stem = "cvtt"
	case graph.FloatToUInt:
		stem, result = "cvtt", "u"+result
	}
	return stem + source + "2" + result
}

// ComputesFloats reports whether there is an instruction for FusedMulAdd or RoundFloat on a scalar of type t.
func (m Machine) ComputesFloats(op graph.Op, t graph.Type) bool {
	hasExtension := op == ir.FusedMulAdd && m.Has(cpu.FMA) || op == ir.RoundFloat && m.Has(cpu.SSE41)
	return hasExtension && (t == graph.F32 || t == graph.F64)
}

func (m Machine) Lacks(g *graph.Graph, n graph.Node) bool {
	switch op := g.Op(n); op {
	case ir.FusedMulAdd, ir.RoundFloat:
		return !m.ComputesFloats(op, g.Type(n).Elem())
	case ir.Intrinsic, ir.IntrinsicEffect:
		return !IntrinsicCall(g.Aux(n)).Intrinsic().RunsOn(m)
	}
	return false
}

func (m Machine) HoldsMask(t graph.Type) bool {
	lanes := t.Lanes()
	return m.Has(cpu.AVX512) && IsLaneMask(t) && lanes > 1 && lanes <= 64 && lanes&(lanes-1) == 0
}

// supportsMasks reports whether n, which takes or gives a vector of I1, can be done with mask registers.
func (m Machine) supportsMasks(g *graph.Graph, n graph.Node) bool {
	t := g.Type(n)
	for _, in := range g.Operands(n) {
		if !m.Holds(g.Type(in)) && !m.HoldsMask(g.Type(in)) {
			return false
		}
	}
	switch op := g.Op(n); op {
	case graph.Const, graph.Phi, graph.Freeze, graph.And, graph.Or, graph.Xor:
		return m.HoldsMask(t)
	case graph.Cmp, graph.FCmp:
		return m.Holds(g.Type(g.Left(n)))
	case graph.Select, graph.Sext:
		return m.Holds(t)
	case graph.Bitcast:
		return t.IsWord() || m.HoldsMask(t) && g.Type(g.Left(n)).IsWord()
	default:
		return op == ir.Intrinsic || op == ir.IntrinsicEffect || ir.IsMaskedAccess(op) && m.supportsAccess(g, n)
	}
}

// supportsAccess takes a masked access whose operands all fit registers. It must fill one, since the mask's
// spare lanes may be set.
func (m Machine) supportsAccess(g *graph.Graph, n graph.Node) bool {
	op, t, mask := g.Op(n), g.Type(g.In(n, graph.InValue)), g.Type(g.In(n, ir.InMask))
	isIndexed, isLong := op == ir.Gather || op == ir.Scatter, t.Elem().Bits() >= 32
	size := t.Bytes()
	if isIndexed {
		size = max(size, g.Type(g.In(n, ir.InIndices)).Bytes())
	}
	switch {
	case size < 16, isIndexed && !isLong:
		return false
	case m.Has(cpu.AVX512) && !isIndexed && ir.ModeOf(g, n) == ir.Packed:
		return IsLaneMask(mask) && (isLong || Supports(m.Features, Named("vpcompressb"), int(size)))
	case m.Has(cpu.AVX512):
		return IsLaneMask(mask)
	case mask.Bits() != t.Bits() || !isLong:
		return false
	case isIndexed:
		return op == ir.Gather && m.Has(cpu.AVX2)
	}
	return ir.ModeOf(g, n) != ir.Packed && m.Has(cpu.AVX)
}

// funnelsLanes reports whether there is an instruction for a funnel shift of lanes of elem.
func (m Machine) funnelsLanes(elem graph.Type, rotates bool) bool {
	return m.Has(cpu.AVX512) && (rotates && elem.Bits() >= 32 || elem != graph.I8 && Supports(m.Features, VPSHLDW, 16))
}

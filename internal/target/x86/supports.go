package x86

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target"
	"pablo/internal/target/cpu"
)

// Holds reports whether a value of type t fits one register. A vector does if it has
// several lanes of a machine type and a power of two bytes; a short one lies in the low lanes.
func (m Machine) Holds(t graph.Type) bool {
	if !t.IsVector() {
		return !t.IsWide()
	}
	elem, size := t.Elem(), t.Bits()
	return !m.Has(cpu.NoSSE) && (IsMachineInt(elem) || elem == graph.F32 || elem == graph.F64) &&
		t.Lanes() > 1 && size&(size-1) == 0 && size <= int64(m.VectorBits())
}

func IsMachineInt(t graph.Type) bool {
	return t == graph.I8 || t == graph.I16 || t == graph.I32 || t == graph.I64
}

// IsLaneMask reports whether t is a vector of I1.
func IsLaneMask(t graph.Type) bool { return t.IsVector() && t.Elem() == graph.I1 }

// Supports reports whether n can be selected as it is.
//
// Without AVX-512, a vector of I1 has no register. Then only a Cmp or FCmp may make one, and only a Select
// or Sext of the compared vectors' size, or a Bitcast to an integer, may use it.
func (m Machine) Supports(g *graph.Graph, n graph.Node) bool {
	op, t := g.Op(n), g.Type(n)
	vector := t.IsVector()
	if m.HoldsMask(t) {
		return m.supportsMasks(g, n)
	}
	if !m.Holds(t) && (!IsLaneMask(t) || op != graph.Cmp && op != graph.FCmp) {
		return false
	}
	for i, in := range g.Operands(n) {
		from := g.Type(in)
		vector = vector || from.IsVector()
		switch {
		case m.Holds(from), op == graph.Shuffle && i+1 == graph.InPicks:
		case m.HoldsMask(from):
			return m.supportsMasks(g, n)
		case !IsLaneMask(from) || i != 0 || !takesLaneMask(g, n):
			return false
		}
	}
	if vector {
		return m.supportsVector(g, n)
	}
	return m.supportsScalar(g, n)
}

func takesLaneMask(g *graph.Graph, n graph.Node) bool {
	mask := g.Left(n)
	if g.Op(mask) != graph.Cmp && g.Op(mask) != graph.FCmp {
		return false
	}
	switch g.Op(n) {
	case graph.Select, graph.Sext:
		return g.Type(n).Bits() == g.Type(g.Left(mask)).Bits()
	case graph.Bitcast:
		return g.Type(n).IsWord()
	}
	return false
}

func (m Machine) supportsScalar(g *graph.Graph, n graph.Node) bool {
	t := g.Type(n)
	switch g.Op(n) {
	case graph.ShlOrZero, ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat, ir.Abs, ir.Average:
		return false
	case graph.Switch:
		return g.Switches[g.Aux(n)].Dense
	case graph.Popcount:
		return m.Has(cpu.POPCNT)
	case graph.FunnelL, graph.FunnelR:
		return IsMachineInt(t)
	case graph.UMulHigh, graph.SMulHigh:
		return t.Bits() <= 32 || t == graph.I64
	case graph.Overflows:
		return IsMachineInt(g.Type(g.Left(n)))
	case graph.Load:
		return IsOneAccess(t)
	case graph.Store:
		return IsOneAccess(g.Type(g.In(n, graph.InValue)))
	case graph.Proj:
		return g.Op(g.ControlOf(n)) != graph.Ordered || !t.IsValue() || IsOneAccess(t)
	case graph.Ordered:
		return len(g.Inputs(n)) == graph.InValue || IsOneAccess(g.Type(g.In(n, graph.InValue)))
	}
	return true
}

// IsOneAccess reports whether one instruction moves exactly the bytes of t.
func IsOneAccess(t graph.Type) bool { return t.Bytes()&(t.Bytes()-1) == 0 || t == graph.F80 }

func (m Machine) supportsVector(g *graph.Graph, n graph.Node) bool {
	elem := g.Type(n).Elem()
	switch op := g.Op(n); op {
	case graph.UDiv, graph.SDiv, graph.URem, graph.SRem, graph.ShlOrZero, graph.TrailingZeros, graph.ByteSwap,
		graph.Overflows, ir.Leave:
		return false
	case graph.Popcount, graph.LeadingZeros, graph.SIntToFloat, graph.UIntToFloat, graph.FloatToSInt, graph.FloatToUInt,
		ir.RoundFloat, ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat, ir.Abs, ir.Average:
		return m.LaneInstruction(op, elem, g.Type(g.Left(n)).Elem()) != 0
	case ir.MaskedLoad, ir.MaskedStore, ir.Gather, ir.Scatter:
		return m.supportsAccess(g, n)
	case graph.FunnelL, graph.FunnelR:
		return m.funnelsLanes(elem, g.Left(n) == g.Right(n))
	case graph.UMulHigh, graph.SMulHigh:
		return elem == graph.I16 || elem == graph.I32 && (op == graph.UMulHigh || m.Has(cpu.SSE41))
	case graph.Shl, graph.LShr, graph.AShr:
		return m.shiftsLanes(op, elem, target.SpreadOf(g, g.Right(n)))
	}
	return true
}

// shiftsLanes reports whether there are instructions that shift lanes of elem by such an amount.
func (m Machine) shiftsLanes(op graph.Op, elem graph.Type, amount target.Spread) bool {
	switch {
	case amount == target.Constant:
		return true
	case elem == graph.I8:
		return false
	case m.Has(cpu.AVX512):
		return true
	case elem == graph.I64 && op == graph.AShr:
		return false
	}
	return amount == target.Uniform || elem != graph.I16 && m.Has(cpu.AVX2)
}

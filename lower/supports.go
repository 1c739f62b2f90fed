package lower

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
)

// SupportsType reports whether a value of type t fits one register. A vector does if it has
// several lanes of a machine type and a power of two bytes; a short one lies in the low lanes.
func SupportsType(features cpu.Features, t graph.Type) bool {
	if !t.IsVector() {
		return !t.IsWide()
	}
	elem, size := t.Elem(), t.Bits()
	return !features.Has(cpu.NoSSE) && (isMachineInt(elem) || elem == graph.F32 || elem == graph.F64) &&
		t.Lanes() > 1 && size&(size-1) == 0 && size <= int64(features.VectorBits())
}

func isMachineInt(t graph.Type) bool {
	return t == graph.I8 || t == graph.I16 || t == graph.I32 || t == graph.I64
}

// isLaneMask reports whether t is a vector of I1.
func isLaneMask(t graph.Type) bool { return t.IsVector() && t.Elem() == graph.I1 }

// Supports reports whether n can be selected as it is.
//
// A vector of I1 has no register. Only a Cmp or FCmp may make one, and only a Select or Sext
// of the compared vectors' size, or a Bitcast to an integer, may use it.
func Supports(features cpu.Features, g *graph.Graph, n graph.Node) bool {
	op, t := g.Op(n), g.Type(n)
	vector := t.IsVector()
	if !SupportsType(features, t) && (!isLaneMask(t) || op != graph.Cmp && op != graph.FCmp) {
		return false
	}
	for i, in := range g.Operands(n) {
		from := g.Type(in)
		vector = vector || from.IsVector()
		switch {
		case SupportsType(features, from), op == graph.Shuffle && i == 2:
		case !isLaneMask(from) || i != 0 || !takesLaneMask(g, n):
			return false
		}
	}
	if vector {
		return supportsVector(features, g, n)
	}
	return supportsScalar(features, g, n)
}

func takesLaneMask(g *graph.Graph, n graph.Node) bool {
	mask := g.In(n, 1)
	if g.Op(mask) != graph.Cmp && g.Op(mask) != graph.FCmp {
		return false
	}
	switch g.Op(n) {
	case graph.Select, graph.Sext:
		return g.Type(n).Bits() == g.Type(g.In(mask, 1)).Bits()
	case graph.Bitcast:
		return g.Type(n).IsWord()
	}
	return false
}

func supportsScalar(features cpu.Features, g *graph.Graph, n graph.Node) bool {
	t := g.Type(n)
	switch g.Op(n) {
	case graph.ShlOrZero:
		return false
	case graph.Switch:
		return g.Switches[g.Aux(n)].Dense
	case graph.Popcount:
		return features.Has(cpu.SSE4)
	case graph.FunnelL, graph.FunnelR:
		return isMachineInt(t)
	case graph.UMulHigh, graph.SMulHigh:
		return t.Bits() <= 32 || t == graph.I64
	case graph.Overflows:
		return isMachineInt(g.Type(g.In(n, 1)))
	case graph.Load:
		return isOneAccess(t)
	case graph.Store:
		return isOneAccess(g.Type(g.In(n, graph.InValue)))
	case graph.Proj:
		return g.Op(g.ControlOf(n)) != graph.Ordered || !t.IsValue() || isOneAccess(t)
	case graph.Ordered:
		return len(g.Inputs(n)) == graph.InValue || isOneAccess(g.Type(g.In(n, graph.InValue)))
	}
	return true
}

// isOneAccess reports whether one instruction moves exactly the bytes of t.
func isOneAccess(t graph.Type) bool { return t.Bytes()&(t.Bytes()-1) == 0 || t == graph.F80 }

func supportsVector(features cpu.Features, g *graph.Graph, n graph.Node) bool {
	elem := g.Type(n).Elem()
	switch op := g.Op(n); op {
	case graph.UDiv, graph.SDiv, graph.URem, graph.SRem, graph.ShlOrZero, graph.FunnelR,
		graph.Popcount, graph.LeadingZeros, graph.TrailingZeros, graph.ByteSwap, graph.Overflows,
		graph.UIntToFloat, graph.FloatToUInt:
		return false
	case graph.FunnelL:
		_, constant := splatConstant(g, g.In(n, 3))
		return constant && elem != graph.I8 && features.Has(cpu.VBMI)
	case graph.UMulHigh, graph.SMulHigh:
		return elem == graph.I16 || elem == graph.I32 && op == graph.UMulHigh
	case graph.Shl, graph.LShr, graph.AShr:
		return supportsVectorShift(features, g, n)
	case graph.SIntToFloat:
		return g.Type(g.In(n, 1)).Elem() == graph.I32
	case graph.FloatToSInt:
		return elem == graph.I32
	}
	return true
}

func supportsVectorShift(features cpu.Features, g *graph.Graph, n graph.Node) bool {
	elem, amount := g.Type(n).Elem(), g.In(n, 2)
	_, constant := splatConstant(g, amount)
	switch {
	case constant:
		return true
	case elem == graph.I8:
		return false
	case features.Has(cpu.AVX512):
		return true
	case elem == graph.I64 && g.Op(n) == graph.AShr:
		return false
	}
	return g.Op(amount) == graph.Splat || elem != graph.I16 && features.Has(cpu.AVX2)
}

// splatConstant returns the value of every lane of n, if n is a constant and they are equal.
func splatConstant(g *graph.Graph, n graph.Node) (int64, bool) {
	if g.Op(n) == graph.Splat {
		return g.Int(g.In(n, 1))
	}
	if g.Op(n) != graph.Const {
		return 0, false
	}
	if v, ok := g.Int(n); ok && (v == 0 || v == -1) {
		return v, true
	}
	first := ir.Lane(g, n, 0)
	for i := 1; i < g.Type(n).Lanes(); i++ {
		if ir.Lane(g, n, i) != first {
			return 0, false
		}
	}
	return first, true
}

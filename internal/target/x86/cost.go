package x86

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target"
	"pablo/internal/target/cpu"
)

const (
	callSize       = 5 // besides the arguments
	reciprocalTime = 3 // of a division by a constant
	divideTime     = 12
	gatherTime     = 4 // for each lane
	x87Time        = 8 // its operands go by way of memory
)

func (Machine) Size(g *graph.Graph, n graph.Node) int {
	switch g.Op(n) {
	case graph.Dead, graph.Top, graph.Start, graph.Region, graph.Proj, graph.Phi, graph.MergeMem, graph.Return,
		graph.Halt, ir.Leave, ir.SafePoint, graph.LifeStart, graph.LifeEnd, ir.ObjectSize, ir.IsConstant,
		graph.Catch, ir.TypeID,
		graph.Const, graph.Global, graph.Local, graph.Trunc, graph.Zext, graph.Bitcast, graph.Freeze, graph.AddPtr:
		return 0
	case graph.Call:
		return callSize + len(g.Inputs(n)) - graph.InArgs
	case graph.Switch:
		return 2 + g.UseCount(n)
	case graph.MemCopy, graph.MemSet:
		return callSize
	}
	return 1
}

func (m Machine) Time(g *graph.Graph, n graph.Node) int {
	switch op, t := g.Op(n), g.Type(n); {
	case m.Size(g, n) == 0, op == graph.Cmp && g.Op(ir.SoleUser(g, n)) == graph.If: // a test fuses with its jump
		return 0
	case op == graph.Switch, op.IsEffect() && op != graph.Store:
		return target.Unbounded
	case t == graph.F80:
		return x87Time
	case op >= graph.UDiv && op <= graph.SRem && g.Op(g.Right(n)) == graph.Const:
		return reciprocalTime
	case op >= graph.UDiv && op <= graph.SRem, op == graph.FDiv, op == graph.FSqrt:
		return divideTime
	case t.IsWide():
		return int(min((t.Bits()+63)/64, target.Unbounded))
	}
	return 1
}

func (Machine) Delay(g *graph.Graph, n graph.Node) int {
	const eachCycle = 4
	if g.Type(n).IsFloat() || g.Op(n) == graph.Mul {
		return 3 * eachCycle
	}
	return eachCycle
}

func (Machine) SelectTime(g *graph.Graph, condition, ifTrue, ifFalse graph.Node) int {
	t, compared := g.Type(ifTrue), g.Operands(condition)
	switch {
	case t.IsWord():
		return 1
	case t != graph.F32 && t != graph.F64, g.Op(condition) != graph.FCmp, g.Type(compared[0]) != t:
		return target.Unbounded
	case slices.Contains(compared, ifTrue) && slices.Contains(compared, ifFalse):
		return 1 // a minimum or maximum
	}
	return 3 // the comparison's mask blends the two
}

func (m Machine) LaneTime(o target.LaneOp) int {
	bits, sse4 := max(o.To.Bits(), o.From.Bits()), m.Has(cpu.SSE4)
	if o.From == graph.I1 && o.To == graph.I1 && (o.Op < graph.And || o.Op > graph.Xor) {
		return target.Unbounded
	}
	switch o.Op {
	case graph.Add, graph.Sub, graph.And, graph.Or, graph.Xor, graph.FAdd, graph.FSub, graph.FMul, graph.FNeg,
		graph.FAbs, graph.FCmp:
		return 1
	case ir.FusedMulAdd, ir.RoundFloat:
		return oneIf(m.ComputesFloats(o.Op, o.To), target.Unbounded)
	case ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat, ir.Abs, ir.Average:
		return oneIf(m.LaneInstruction(o.Op, o.To, o.From) != 0, 7)
	case ir.SumDistances, ir.SumProducts:
		return 1
	case graph.Zext, graph.Sext, graph.FConvert:
		return oneIf(sse4 && o.From != graph.I1, 2)
	case graph.Select:
		return oneIf(m.Has(cpu.AVX512), 3)
	case graph.Trunc:
		return 3
	case graph.Shuffle:
		return m.shuffleTime(bits, o.Sources)
	case graph.Insert:
		return 2 * m.PreferredVectorBits() / int(bits)
	case ir.MaskedLoad, ir.MaskedStore:
		return m.maskedTime(o.Op, bits)
	case ir.Gather:
		return gatherTime * m.PreferredVectorBits() / int(bits)
	case graph.UDiv, graph.SDiv, graph.URem, graph.SRem:
		if high := m.LaneTime(target.LaneOp{Op: graph.SMulHigh, To: o.To, From: o.To}); o.Last == target.Constant {
			return min(high+4, target.Unbounded)
		}
	case graph.Popcount, graph.LeadingZeros:
		if o.Op == graph.Popcount && sse4 {
			return oneIf(m.LaneInstruction(o.Op, o.To, o.From) != 0, 7)
		}
		return oneIf(m.LaneInstruction(o.Op, o.To, o.From) != 0, target.Unbounded)
	case graph.FDiv, graph.FSqrt:
		return divideTime
	case graph.Mul:
		return oneIf(bits == 16 || bits == 32 && sse4 || bits == 64 && m.Has(cpu.AVX512), 6)
	case graph.Cmp:
		return oneIf(bits < 64 || sse4, 10)
	case graph.UMin, graph.UMax, graph.SMin, graph.SMax:
		if bits == 64 && !sse4 {
			return 10
		}
		return oneIf(bits < 64 && sse4 || m.Has(cpu.AVX512), 4)
	case graph.UMulHigh, graph.SMulHigh:
		if bits == 16 || bits == 32 && (sse4 || o.Op == graph.UMulHigh) {
			return oneIf(bits == 16, 6)
		}
	case graph.Shl, graph.LShr, graph.AShr:
		return oneIf(m.shiftsLanes(o.Op, o.To, o.Last), target.Unbounded)
	case graph.FunnelL, graph.FunnelR:
		if m.funnelsLanes(o.To, false) {
			return 1
		} else if o.Last == target.Constant {
			return 3
		}
	case graph.ByteSwap:
		if sse4 || bits <= 32 {
			return oneIf(sse4, 3*int(bits)/16)
		}
	case graph.Bitcast:
		return oneIf(o.From != graph.I1, target.Unbounded)
	case graph.SIntToFloat, graph.UIntToFloat, graph.FloatToSInt, graph.FloatToUInt:
		if o.Op == graph.UIntToFloat && o.From == graph.I32 && (o.To == graph.F32 || o.To == graph.F64) {
			return oneIf(m.LaneInstruction(o.Op, o.To, o.From) != 0, 6*32/int(o.To.Bits()))
		}
		return oneIf(m.LaneInstruction(o.Op, o.To, o.From) != 0, target.Unbounded)
	}
	return target.Unbounded
}

func oneIf(hasInstruction bool, otherwise int) int {
	if hasInstruction {
		return 1
	}
	return otherwise
}

// shuffleTime is for a register whose lanes of so many bits come from anywhere in some others.
func (m Machine) shuffleTime(bits int64, sources int) int {
	merges := max(sources-1, 1)
	switch {
	case m.Has(cpu.AVX512) && (bits > 8 || m.Has(cpu.VBMI)):
		return merges
	case bits >= 32:
		return 2 * merges
	case m.Has(cpu.SSSE3):
		return 3 * merges
	}
	return int(64/bits) * merges
}

func (m Machine) maskedTime(op graph.Op, bits int64) int {
	switch {
	case m.Has(cpu.AVX512):
		return 1
	case !m.Has(cpu.AVX) || bits < 32:
		return target.Unbounded
	case op == ir.MaskedStore:
		return 8
	}
	return 2
}

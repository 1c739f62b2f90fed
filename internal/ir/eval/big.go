package eval

import (
	"math/big"
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
)

// EvalBig is Eval for scalar integers of any width. It does not change its operands, and
// operands that the operation lacks may be nil. Bitwise logic, sums, signed operations and
// equality cost no more than their operands' significant bits, whatever the width.
func (o Operation) EvalBig(x, y, z *big.Int) (*big.Int, bool) {
	if !o.Result.IsInt() || !o.Operand.IsInt() {
		return nil, false
	}
	v := o.evalBig(x, y, z)
	if v == nil {
		return nil, false
	}
	return graph.WrapBig(v, o.Result.Bits()), true
}

func (o Operation) evalBig(x, y, z *big.Int) *big.Int {
	width, v := o.Operand.Bits(), new(big.Int)
	unsigned := func(n *big.Int) *big.Int { return ir.UnsignedBig(n, width) }
	switch o.Op {
	case ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat, ir.Abs, ir.Average:
		return o.laneArithmeticBig(x, y)
	case graph.Add:
		return v.Add(x, y)
	case graph.Sub:
		return v.Sub(x, y)
	case graph.Mul:
		return v.Mul(x, y)
	case graph.UMulHigh:
		return v.Rsh(v.Mul(unsigned(x), unsigned(y)), uint(width))
	case graph.SMulHigh:
		return v.Rsh(v.Mul(x, y), uint(width))
	case graph.UDiv, graph.URem, graph.SDiv, graph.SRem:
		return o.divideBig(x, y)
	case graph.And:
		return v.And(x, y)
	case graph.Or:
		return v.Or(x, y)
	case graph.Xor:
		return v.Xor(x, y)
	case graph.Shl, graph.ShlOrZero:
		if by := shiftAmount(y, width); by < uint(width) {
			v.Lsh(x, by)
		}
		return v
	case graph.LShr:
		return v.Rsh(unsigned(x), shiftAmount(y, width))
	case graph.AShr:
		return v.Rsh(x, shiftAmount(y, width))
	case graph.FunnelL, graph.FunnelR:
		by := uint(v.Mod(unsigned(z), big.NewInt(width)).Uint64())
		if o.Op == graph.FunnelL {
			by = uint(width) - by
		}
		return v.Rsh(v.Or(v.Lsh(x, uint(width)), unsigned(y)), by)
	case graph.UMin:
		return pick(compareUnsigned(x, y) < 0, x, y)
	case graph.UMax:
		return pick(compareUnsigned(x, y) > 0, x, y)
	case graph.SMin:
		return pick(x.Cmp(y) < 0, x, y)
	case graph.SMax:
		return pick(x.Cmp(y) > 0, x, y)
	case graph.Popcount:
		count := 0
		for _, word := range unsigned(x).Bits() {
			count += bits.OnesCount(uint(word))
		}
		return v.SetInt64(int64(count))
	case graph.LeadingZeros:
		return v.SetInt64(width - int64(unsigned(x).BitLen()))
	case graph.TrailingZeros:
		return pick(x.Sign() == 0, big.NewInt(width), v.SetUint64(uint64(x.TrailingZeroBits())))
	case graph.Cmp:
		if graph.Cond(o.Aux).IsSigned() {
			return v.SetInt64(truth(Holds(graph.Cond(o.Aux), x.Cmp(y))))
		}
		return v.SetInt64(truth(Holds(graph.Cond(o.Aux), compareUnsigned(x, y))))
	case graph.Select:
		return pick(x.Sign() != 0, y, z)
	case graph.Zext:
		return unsigned(x)
	case graph.Sext, graph.Trunc, graph.Freeze, graph.Sigma:
		return x
	}
	return nil
}

func (o Operation) divideBig(x, y *big.Int) *big.Int {
	if y.Sign() == 0 {
		return nil
	}
	if o.Op == graph.UDiv || o.Op == graph.URem {
		x, y = ir.UnsignedBig(x, o.Operand.Bits()), ir.UnsignedBig(y, o.Operand.Bits())
	}
	quotient, rest := new(big.Int).QuoRem(x, y, new(big.Int))
	return pick(o.Op == graph.UDiv || o.Op == graph.SDiv, quotient, rest)
}

// shiftAmount reads v as unsigned, and caps it at width. A negative v is at least
// 2^(width-1), which is never less than width.
func shiftAmount(v *big.Int, width int64) uint {
	if v.Sign() < 0 || !v.IsInt64() {
		return uint(width)
	}
	return uint(min(v.Int64(), width))
}

func compareUnsigned(x, y *big.Int) int {
	if (x.Sign() < 0) != (y.Sign() < 0) {
		return y.Cmp(x)
	}
	return x.Cmp(y)
}

func pick(first bool, x, y *big.Int) *big.Int {
	if first {
		return x
	}
	return y
}

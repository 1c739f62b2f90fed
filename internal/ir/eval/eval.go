// Package eval computes the values of operations, for constant folding and for the interpreter.
package eval

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// Operation is all that decides a pure node's value besides its operands.
type Operation struct {
	Op      graph.Op
	Aux     int64
	Result  graph.Type
	Operand graph.Type // of the first operand
}

// Of describes n, which has at least one operand.
func Of(g *graph.Graph, n graph.Node) Operation {
	return Operation{g.Op(n), g.Aux(n), g.Type(n), g.Type(g.Left(n))}
}

// FitsWords reports whether Eval applies: the result and operands are scalars of at most 64 bits.
func (o Operation) FitsWords() bool {
	fits := func(t graph.Type) bool { return t.IsWord() || t == graph.F32 || t == graph.F64 }
	return fits(o.Result) && fits(o.Operand)
}

// Eval computes o on sign-extended bit patterns. It fails if o traps or is not arithmetic.
// Where the result is poison, it gives some value.
func (o Operation) Eval(x, y, z int64) (int64, bool) {
	var v int64
	var ok bool
	switch {
	case o.Op < graph.FAdd:
		v, ok = o.evalInt(x, y, z)
	case ir.IsLaneArithmetic(o.Op):
		v, ok = o.evalLaneArithmetic(x, y, z), true
	default:
		v, ok = o.evalFloat(x, y)
	}
	return o.Result.Wrap(v), ok
}

func (o Operation) evalInt(x, y, z int64) (int64, bool) {
	width, mask := uint64(o.Operand.Bits()), o.Operand.Mask()
	ux, uy := uint64(x)&mask, uint64(y)&mask
	switch o.Op {
	case graph.Add, graph.AddPtr:
		return x + y, true
	case graph.Sub:
		return x - y, true
	case graph.Mul:
		return x * y, true
	case graph.UMulHigh:
		high, low := bits.Mul64(ux, uy)
		return int64(high<<(64-width) | low>>width), true
	case graph.SMulHigh:
		high, low := signedProduct(x, y)
		return high<<(64-width) | int64(uint64(low)>>width), true
	case graph.UDiv, graph.URem, graph.SDiv, graph.SRem:
		return o.divide(x, y)
	case graph.And:
		return x & y, true
	case graph.Or:
		return x | y, true
	case graph.Xor:
		return x ^ y, true
	case graph.Shl, graph.ShlOrZero:
		return x << uy, true
	case graph.LShr:
		return int64(ux >> uy), true
	case graph.AShr:
		return x >> uy, true
	case graph.FunnelL:
		by := uint64(z) & mask % width
		return int64(ux<<by | uy>>(width-by)), true
	case graph.FunnelR:
		by := uint64(z) & mask % width
		return int64(ux<<(width-by) | uy>>by), true
	case graph.UMin:
		return int64(min(ux, uy)), true
	case graph.UMax:
		return int64(max(ux, uy)), true
	case graph.SMin:
		return min(x, y), true
	case graph.SMax:
		return max(x, y), true
	case graph.Popcount:
		return int64(bits.OnesCount64(ux)), true
	case graph.LeadingZeros:
		return int64(width) - int64(bits.Len64(ux)), true
	case graph.TrailingZeros:
		return min(int64(bits.TrailingZeros64(ux)), int64(width)), true
	case graph.ByteSwap:
		return int64(bits.ReverseBytes64(ux) >> (64 - width)), true
	case graph.Cmp:
		if graph.Cond(o.Aux).IsSigned() {
			return truth(Holds(graph.Cond(o.Aux), cmp.Compare(x, y))), true
		}
		return truth(Holds(graph.Cond(o.Aux), cmp.Compare(ux, uy))), true
	case graph.Overflows:
		return truth(o.overflows(x, y)), true
	case graph.Select:
		return x&y | ^x&z, true
	case graph.Zext:
		return int64(ux), true
	case graph.Sext, graph.Trunc, graph.Bitcast, graph.Freeze, graph.Sigma:
		return x, true
	}
	return 0, false
}

func signedProduct(x, y int64) (high, low int64) {
	h, l := bits.Mul64(uint64(x), uint64(y))
	return int64(h) - x>>63&y - y>>63&x, int64(l)
}

func (o Operation) divide(x, y int64) (int64, bool) {
	mask := o.Operand.Mask()
	switch {
	case y == 0:
		return 0, false
	case o.Op == graph.UDiv:
		return int64((uint64(x) & mask) / (uint64(y) & mask)), true
	case o.Op == graph.URem:
		return int64((uint64(x) & mask) % (uint64(y) & mask)), true
	case y == -1 && x == ^int64(mask>>1):
		return 0, false
	case o.Op == graph.SDiv:
		return x / y, true
	}
	return x % y, true
}

func (o Operation) overflows(x, y int64) bool {
	t := o.Operand
	switch graph.Overflow(o.Aux) {
	case graph.SignedAdd:
		sum := t.Wrap(x + y)
		return (x^sum)&(y^sum) < 0
	case graph.SignedSub:
		return (x^y)&(x^t.Wrap(x-y)) < 0
	case graph.SignedMul:
		high, low := signedProduct(x, y)
		return high != low>>63 || t.Wrap(low) != low
	}
	high, low := bits.Mul64(uint64(x)&t.Mask(), uint64(y)&t.Mask())
	return high != 0 || low > t.Mask()
}

// Canonicalizing is the Aux of an FMul by one that is there for what it does besides: it makes
// a signalling NaN quiet, and flushes a denormal if the processor is set to. Other float operations
// may hand a NaN on as it is.
const Canonicalizing = 1

// FloatValue is the number that an F32 or F64 bit pattern stands for.
func FloatValue(t graph.Type, pattern int64) float64 {
	if t == graph.F32 {
		return float64(math.Float32frombits(uint32(pattern)))
	}
	return math.Float64frombits(uint64(pattern))
}

// FloatPattern rounds v to an F32 or F64 and returns its bits.
func FloatPattern(t graph.Type, v float64) int64 {
	if t == graph.F32 {
		return int64(int32(math.Float32bits(float32(v))))
	}
	return int64(math.Float64bits(v))
}

// evalFloat works in float64, which is wide enough that rounding again to float32 is exact.
func (o Operation) evalFloat(x, y int64) (int64, bool) {
	a, b := FloatValue(o.Operand, x), FloatValue(o.Operand, y)
	sign := int64(1) << (o.Operand.Bits() - 1)
	var v float64
	switch o.Op {
	case graph.FAdd:
		v = a + b
	case graph.FSub:
		v = a - b
	case graph.FMul:
		v = a * b
	case graph.FDiv:
		v = a / b
	case graph.FSqrt:
		v = math.Sqrt(a)
	case graph.FConvert:
		v = a
	case graph.FNeg:
		return x ^ sign, true
	case graph.FAbs:
		return x &^ sign, true
	case graph.FCmp:
		return truth(graph.FloatCond(o.Aux)&floatOutcome(a, b) != 0), true
	case graph.SIntToFloat:
		return intToFloat(o.Result, x), true
	case graph.UIntToFloat:
		return intToFloat(o.Result, uint64(x)&o.Operand.Mask()), true
	case graph.FloatToSInt, graph.FloatToUInt:
		return floatToInt(a), true
	default:
		return 0, false
	}
	if math.IsNaN(v) && !math.IsNaN(a) && !math.IsNaN(b) {
		v = defaultNaN
	}
	return FloatPattern(o.Result, v), true
}

func floatOutcome(a, b float64) graph.FloatCond {
	switch {
	case a == b:
		return graph.FloatEqual
	case a > b:
		return graph.FloatGreater
	case a < b:
		return graph.FloatLess
	}
	return graph.FloatUnordered
}

// intToFloat rounds once: going by way of float64 would round an F32 twice.
func intToFloat[T int64 | uint64](t graph.Type, v T) int64 {
	if t == graph.F32 {
		return int64(math.Float32bits(float32(v)))
	}
	return int64(math.Float64bits(float64(v)))
}

// floatToInt gives 0 out of range, where Go's result would depend on the host.
func floatToInt(v float64) int64 {
	switch {
	case v >= 0 && v < 1<<64:
		return int64(uint64(v))
	case v < 0 && v >= -1<<63:
		return int64(v)
	}
	return 0
}

// Implies says what c, once it holds of two values, means for another comparison of them.
func Implies(c graph.Cond, asked graph.Cond) (holds, known bool) {
	if c > graph.Ne && asked > graph.Ne && c.IsSigned() != asked.IsSigned() {
		return false, false
	}
	always, never := true, true
	for order := -1; order <= 1; order++ {
		if Holds(c, order) {
			always, never = always && Holds(asked, order), never && !Holds(asked, order)
		}
	}
	return always, always || never
}

// Way is the way that a Switch with this table takes for a value.
func Way(t *graph.SwitchTable, value int64) int64 {
	byValue := func(c graph.Case, v int64) int { return cmp.Compare(c.Value, v) }
	i, found := slices.BinarySearchFunc(t.Cases, value, byValue)
	if !found {
		return 0
	}
	return int64(t.Cases[i].Way)
}

// truth is the sign-extended pattern of an I1.
func truth(holds bool) int64 {
	if holds {
		return -1
	}
	return 0
}

// Holds reports whether c is true of operands whose order is -1, 0 or 1.
func Holds(c graph.Cond, order int) bool {
	return [...]bool{order == 0, order < 0, order <= 0}[c.Unsigned()/2] != (c&1 != 0)
}

// NegatedFloat holds exactly when c does not.
func NegatedFloat(c graph.FloatCond) graph.FloatCond { return c ^ 15 }

// SwappedFloat is c with its operands exchanged.
func SwappedFloat(c graph.FloatCond) graph.FloatCond {
	return c&(graph.FloatEqual|graph.FloatUnordered) | c&graph.FloatGreater<<1 | c&graph.FloatLess>>1
}

package interp

import (
	"fmt"
	"math/big"
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// evaluate computes a node whose value depends on its operands alone.
func evaluate(g *graph.Graph, n graph.Node, in []value) (value, error) {
	if len(in) == 0 {
		return value{}, unsupported(g.Op(n))
	}
	o := eval.Of(g, n)
	switch {
	case o.Op == graph.Bitcast || o.Op == graph.Freeze || o.Op == graph.Sigma:
		return in[0], nil
	case o.Op == graph.Select && !o.Operand.IsVector():
		return in[2+in[0].word], nil // true is -1
	case o.Op == ir.AndNot || o.Op == ir.Ternary:
		return logic(o, in), nil
	case o.Result.IsVector() || o.Operand.IsVector():
		return evaluateVector(g, n, in)
	}
	var operands [3]value
	copy(operands[:], in)
	return evaluateScalar(o, operands[0], operands[1], operands[2])
}

func unsupported(op graph.Op) error {
	return fmt.Errorf("the program uses %v, but %w", op, ErrUnsupported)
}

func evaluateScalar(o eval.Operation, x, y, z value) (value, error) {
	var v value
	var ok bool
	switch {
	case o.Op == graph.Select:
		return [...]value{y, z}[1+x.word], nil
	case o.Op == ir.UDivWide:
		if ok = uint64(x.word) < uint64(z.word); ok {
			quotient, _ := bits.Div64(uint64(x.word), uint64(y.word), uint64(z.word))
			v.word = int64(quotient)
		}
	case o.Op == ir.F80Word:
		return fromBig(new(big.Int).Rsh(x.unsigned(graph.F80), uint(64*o.Aux))).wrap(o.Result), nil
	case o.Op == ir.F80FromWords:
		return decode(append(x.bytes(graph.I64), y.bytes(graph.I16)...), graph.F80), nil
	case o.FitsWords():
		v.word, ok = o.Eval(x.word, y.word, z.word)
	case o.Result.IsFloat() || o.Operand.IsFloat():
		v, ok = evaluateExactly(o, x, y)
	case o.Op == graph.ByteSwap:
		data := x.bytes(o.Result)
		slices.Reverse(data)
		return decode(data, o.Result), nil
	case o.Op == graph.Overflows:
		return overflows(o, x, y), nil
	default:
		var wide *big.Int
		if wide, ok = o.EvalBig(x.big(), y.big(), z.big()); ok {
			v = fromBig(wide)
		}
	}
	switch {
	case ok:
		return v, nil
	case o.Op.Traps():
		return v, ErrDivision
	}
	return v, unsupported(o.Op)
}

func overflows(o eval.Operation, x, y value) value {
	exact := new(big.Int)
	switch graph.Overflow(o.Aux) {
	case graph.SignedAdd:
		exact.Add(x.big(), y.big())
	case graph.SignedSub:
		exact.Sub(x.big(), y.big())
	case graph.SignedMul:
		exact.Mul(x.big(), y.big())
	case graph.UnsignedMul:
		return fromBool(int64(exact.Mul(x.unsigned(o.Operand), y.unsigned(o.Operand)).BitLen()) > o.Operand.Bits())
	}
	return fromBool(graph.WrapBig(exact, o.Operand.Bits()).Cmp(exact) != 0)
}

// carryChain gives the results of AddWords or SubWords.
func carryChain(op graph.Op, in []value) []value {
	step := bits.Add64
	if op == graph.SubWords {
		step = bits.Sub64
	}
	var results []value
	carry := uint64(in[0].word)
	for pair := range slices.Chunk(in[1:], 2) {
		var word uint64
		word, carry = step(uint64(pair[0].word), uint64(pair[1].word), carry)
		results = append(results, value{word: int64(word)})
	}
	return append(results, value{word: int64(carry)})
}

// logic computes AndNot or Ternary, which treat all bits alike.
func logic(o eval.Operation, in []value) value {
	if o.Op == ir.AndNot {
		return fromBig(new(big.Int).AndNot(in[0].big(), in[1].big()))
	}
	result := new(big.Int)
	for row := range 8 {
		term := big.NewInt(-(o.Aux >> row & 1))
		for i, v := range in {
			if row&(4>>i) != 0 {
				term.And(term, v.big())
			} else {
				term.AndNot(term, v.big())
			}
		}
		result.Or(result, term)
	}
	return fromBig(result)
}

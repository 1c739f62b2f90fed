package eval_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"pablo/graph"
	"pablo/internal/ir/eval"
)

// The evaluator for words and the one for math/big share no arithmetic.
func TestEvalAgreesWithBig(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for op := graph.Add; op <= graph.Cmp; op++ {
		for range 2000 {
			typ := graph.Int([]int64{1, 3, 8, 17, 32, 63, 64}[r.IntN(7)])
			o := eval.Operation{Op: op, Result: typ, Operand: typ}
			if op == graph.Cmp {
				o.Aux, o.Result = r.Int64N(10), graph.I1
			}
			value := func() int64 { return typ.Wrap(int64(r.Uint64())>>r.IntN(64) ^ int64(r.IntN(2))<<(typ.Bits()-1)) }
			x, y, z := value(), value(), value()
			want, defined := o.EvalBig(big.NewInt(x), big.NewInt(y), big.NewInt(z))
			got, ok := o.Eval(x, y, z)
			overflows := (op == graph.SDiv || op == graph.SRem) && y == -1 && x == typ.Wrap(1<<(typ.Bits()-1))
			if op != graph.ByteSwap && (ok != (defined && !overflows) || ok && got != want.Int64()) {
				t.Fatalf("%v %v of %d, %d, %d gives %d, %v; math/big gives %v", op, typ, x, y, z, got, ok, want)
			}
		}
	}
}

package ranges

import (
	"math/rand/v2"
	"testing"

	"pablo/graph"
	"pablo/internal/ir/eval"
)

// around gives a value, often near an end of a range, and an interval that holds it.
func around(r *rand.Rand, t graph.Type) (int64, Interval) {
	v := t.Wrap([]int64{0, highest(t), int64(r.Uint64()) >> r.IntN(64)}[r.IntN(3)] + r.Int64N(9) - 4)
	near := func() Interval {
		before, after := r.Uint64()&t.Mask()>>(1+r.IntN(64)), r.Uint64()&t.Mask()>>(1+r.IntN(64))
		return run(t, uint64(v)-before, before+after)
	}
	return v, near().Meet(t, near())
}

func (r Interval) holds(t graph.Type, v int64) bool { return r.Union(Exactly(t, v)) == r }

// keptPromises lists the flags that are true of a sum, difference or product.
func keptPromises(o eval.Operation, x, y, result int64) (flags graph.Flags) {
	t := o.Operand
	overflows := func(kind graph.Overflow) bool {
		v, _ := eval.Operation{Op: graph.Overflows, Aux: int64(kind), Result: graph.I1, Operand: t}.Eval(x, y, 0)
		return v != 0
	}
	if o.Op > graph.Mul {
		return 0
	}
	if !overflows(graph.Overflow(o.Op - graph.Add)) {
		flags |= graph.NoSignedWrap
	}
	ux, ur := uint64(x)&t.Mask(), uint64(result)&t.Mask()
	carries := o.Op == graph.Add && ur < ux || o.Op == graph.Sub && ur > ux
	if !carries && (o.Op != graph.Mul || !overflows(graph.UnsignedMul)) {
		flags |= graph.NoUnsignedWrap
	}
	return flags
}

func TestIntervalsHoldEveryResult(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		typ := graph.Int([]int64{1, 2, 3, 8, 32, 63, 64}[r.IntN(7)])
		x, xs := around(r, typ)
		y, ys := around(r, typ)
		if !xs.holds(typ, x) {
			t.Fatalf("%v: %v lacks %d", typ, xs, x)
		}
		check := func(op graph.Op, aux int64, result graph.Type) {
			o := eval.Operation{Op: op, Aux: aux, Result: result, Operand: typ}
			v, defined := o.Eval(x, y, 0)
			flags := keptPromises(o, x, y, v) & graph.Flags(r.IntN(4))
			if got := Transfer(o, flags, xs, ys); defined && !got.holds(result, v) {
				t.Fatalf("%v %v %d of %d in %v and %d in %v is %d, not in %v", op, typ, aux, x, xs, y, ys, v, got)
			}
			if op == graph.Cmp && v != 0 && !xs.Satisfying(typ, graph.Cond(aux), ys).holds(typ, x) {
				t.Fatalf("%v: %d in %v is lost by being %v %d in %v", typ, x, xs, graph.Cond(aux), y, ys)
			}
		}
		for op := graph.Add; op <= graph.TrailingZeros; op++ {
			if op < graph.Shl || op > graph.AShr || uint64(y) < uint64(typ.Bits()) {
				check(op, 0, typ)
			}
		}
		for c := graph.Eq; c <= graph.Sgt; c++ {
			check(graph.Cmp, int64(c), graph.I1)
		}
		for kind := graph.SignedAdd; kind <= graph.UnsignedMul; kind++ {
			check(graph.Overflows, int64(kind), graph.I1)
		}
		if other := graph.Int(1 + r.Int64N(64)); other < typ {
			check(graph.Trunc, 0, other)
		} else if other > typ {
			check(graph.Zext, 0, other)
			check(graph.Sext, 0, other)
		}
		if wider := xs.Widened(typ, ys); !wider.holds(typ, x) || !wider.holds(typ, y) {
			t.Fatalf("%v: widening %v by %v gives %v", typ, xs, ys, wider)
		}
	}
}

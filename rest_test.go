package pablo_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"pablo"
	"pablo/graph"
)

// endsAtOnce stops a call at its first safepoint.
func endsAtOnce() context.Context { return endsOnceAsked{endedContext(), new(atomic.Bool)} }

func TestResumedCodeKnowsWhatWasMadeOfConstants(t *testing.T) {
	var m pablo.Module
	b := m.Func("f", pablo.I64, pablo.I64)
	number := func(x int64) pablo.Value { return b.Int(pablo.I64, x) }
	seven := b.Var("seven", b.Add(number(3), number(4)))
	fourteen, total := b.Shl(b.Get(seven), number(1)), b.Var("total", number(0))
	var skipped pablo.Var
	b.If(b.Lt(b.Param(0), number(0)), func() { skipped = b.Var("skipped", number(1000)) }, nil)
	b.For(b.Param(0), func(i pablo.Value) {
		quotients := b.Add(b.Div(i, b.Get(seven)), b.Div(i, fourteen))
		b.Set(total, b.Add(b.Xor(b.Get(total), quotients), b.Get(skipped)))
	})
	b.Return(b.Get(total))
	const trips = 100_000
	var want int64
	for i := range int64(trips) {
		want ^= i/7 + i/14
	}
	refuseDivisions := pablo.Pass{Name: "refuse", After: "optimize", Run: func(f *graph.Function) error {
		for _, n := range f.Graph.Live() {
			if op := f.Graph.Op(n); op == graph.SDiv || op == graph.UDiv {
				if _, isConstant := f.Graph.Int(f.Graph.Inputs(n)[2]); !isConstant {
					return errors.New("a divisor is not a constant")
				}
			}
		}
		return nil
	}}
	options := pablo.Options{Safepoints: true, Verify: true, Passes: &pablo.Passes{refuseDivisions}}
	f := find(t, load(t, &m, &options), "f")
	_, err := f.Call(endsAtOnce(), pablo.Int(trips))
	if got, err := f.Resume(t.Context(), stopOf(t, err, context.Canceled)); err != nil || got.Int() != want {
		t.Errorf("got %v and the error %v, want %d", got, err, want)
	}
}

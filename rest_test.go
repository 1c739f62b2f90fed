package pablo_test

import (
	"context"
	"errors"
	"sync"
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

// callInLoop builds a loop that passes a safepoint on each of n trips.
func callInLoop(b *pablo.Builder, n pablo.Value, callee string) {
	b.For(n, func(pablo.Value) { b.Call(callee) })
}

func TestImportKeepsItsAddressAcrossAStop(t *testing.T) {
	var m pablo.Module
	m.Import("g", func() {})
	b := m.Func("f", pablo.I1, pablo.I64, pablo.Ptr)
	b.Store(b.Param(1), b.Address("g"))
	callInLoop(b, b.Param(0), "g")
	b.Return(b.Eq(b.Load(pablo.Ptr, b.Param(1)), b.Address("g")))
	for _, execution := range executions {
		f := find(t, load(t, &m, &pablo.Options{Safepoints: true, Execution: execution}), "f")
		_, err := f.Call(endsAtOnce(), pablo.Int(3), pablo.Pointer(new(uint64)))
		_, err = f.Resume(endedContext(), stopOf(t, err, context.Canceled))
		if same, err := f.Resume(t.Context(), stopOf(t, err, context.Canceled)); err != nil || !same.Bool() {
			t.Errorf("with %v, got %v and the error %v", execution, same, err)
		}
	}
}

func TestStopOfAReenteredFuncIsNotTakenForTheOuterCalls(t *testing.T) {
	var m pablo.Module
	var f *pablo.Func
	m.Import("again", func() error {
		_, err := f.Call(endsAtOnce(), pablo.Int(3))
		return err
	})
	b := m.Func("f", pablo.I64, pablo.I64)
	callInLoop(b, b.Param(0), "again")
	b.Return(b.Param(0))
	for _, execution := range executions {
		f = find(t, load(t, &m, &pablo.Options{Safepoints: true, Execution: execution}), "f")
		if _, err := f.Call(t.Context(), pablo.Int(1)); stopOf(t, err, context.Canceled).Resumable() {
			t.Errorf("with %v, the Stop is resumable", execution)
		}
	}
}

func TestGoroutinesThatResumeOneStopGetTheirOwnResults(t *testing.T) {
	var m pablo.Module
	m.Import("g", func() {})
	b := m.FuncMulti("f", []pablo.Type{pablo.I64, pablo.I64}, pablo.I64, pablo.Ptr)
	callInLoop(b, b.Param(0), "g")
	ticket := b.AtomicAdd(b.Param(1), b.Int(pablo.I64, 1))
	b.Return(ticket, ticket)
	// The race detector sees the interpreter's stores.
	f := find(t, load(t, &m, &pablo.Options{Safepoints: true, Execution: pablo.Interpret}), "f")
	const goroutines, rounds = 4, 500
	var tickets atomic.Int64
	var taken [1 + goroutines*rounds]atomic.Bool
	_, err := f.CallMulti(endsAtOnce(), pablo.Int(2), pablo.Pointer(&tickets))
	stop := stopOf(t, err, context.Canceled)
	var group sync.WaitGroup
	for range goroutines {
		group.Go(func() {
			for range rounds {
				got, err := f.ResumeMulti(t.Context(), stop)
				if err != nil || got[0] != got[1] || taken[got[0].Int()].Swap(true) {
					t.Errorf("got %v, which is another's, or the error %v", got, err)
					return
				}
			}
		})
	}
	group.Wait()
}

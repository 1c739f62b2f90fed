package pablo_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pablo"
)

// Each function hands its arguments back in reverse, through a recursion that cannot be inlined away.
func TestSeveralResults(t *testing.T) {
	for _, types := range [][]pablo.Type{
		{}, {pablo.I8}, {pablo.I64, pablo.F32}, {pablo.U8, pablo.I1, pablo.I16}, {pablo.F64, pablo.F32, pablo.F64},
		slices.Repeat([]pablo.Type{pablo.I8, pablo.F32, pablo.U32, pablo.I1, pablo.F64}, 3),
	} {
		results := slices.Clone(types)
		slices.Reverse(results)
		var m pablo.Module
		b := m.FuncMulti("reverse", results, append(types, pablo.I64)...)
		var params []value
		var args []pablo.Scalar
		for i, typ := range types {
			arg, isSpecial := map[pablo.Type]pablo.Scalar{
				pablo.I8: pablo.Int(-1 - i), pablo.I1: pablo.Bool(true), pablo.F32: pablo.Float(0.5), pablo.F64: pablo.Float(1e99),
			}[typ]
			if !isSpecial {
				arg = pablo.Int(200 + i)
			}
			params, args = append(params, b.Param(i)), append(args, arg)
		}
		depth := b.Param(len(types))
		b.If(b.Gt(depth, b.Int(pablo.I64, 0)), func() {
			inner := b.CallMulti("reverse", append(slices.Clone(params), b.Sub(depth, b.Int(pablo.I64, 1)))...)
			b.Guard(b.Lt(depth, b.Int(pablo.I64, 9)), "too deep")
			b.Return(inner...)
		}, nil)
		slices.Reverse(params)
		b.Return(params...)

		want := slices.Clone(args)
		slices.Reverse(want)
		inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
			f := find(t, code, "reverse")
			if got, err := f.CallMulti(t.Context(), append(args, pablo.Int(5))...); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("got %v, %v, want %v", got, err, want)
			}
			_, err := f.CallMulti(t.Context(), args...)
			wantError(t, err, "reverse takes")
			if _, err = f.Call(t.Context(), append(args, pablo.Int(5))...); len(types) > 1 {
				wantError(t, err, "use CallMulti")
			}
		})
	}
}

func TestFileHasNoAdapter(t *testing.T) {
	var m pablo.Module
	b := m.FuncMulti("both", []pablo.Type{pablo.I64, pablo.I64}, pablo.I64)
	b.Return(b.Param(0), b.Param(0))
	var text strings.Builder
	if err := pablo.WriteAssembly(&text, &m, nil); err != nil || strings.Contains(text.String(), "results") {
		t.Errorf("got %v and\n%s", err, &text)
	}
}

func TestVectorsAndSeveralResultsOutlastAStop(t *testing.T) {
	var m pablo.Module
	words := pablo.Vector(pablo.U32, 16)
	b := m.FuncMulti("spin", []pablo.Type{pablo.U32, pablo.F64, pablo.U64}, pablo.Ptr, pablo.Ptr)
	start := b.Load(words, b.Param(1))
	odd, pair := b.Ne(b.And(start, b.Int(words, 1)), b.Int(words, 0)), b.Load(pablo.Vector(pablo.F32, 2), b.Param(1))
	lanes, again, done := b.Var("lanes", start), b.Block("again"), b.Block("done")
	b.Label(again)
	b.Set(lanes, b.RotateLeft(b.Get(lanes), b.Int(pablo.I64, 8)))
	b.Branch(b.Eq(b.AtomicLoad(pablo.I64, b.Param(0)), b.Int(pablo.I64, 0)), again, done)
	b.Label(done)
	b.Store(b.Param(1), b.Add(pair, pair))
	b.Return(b.Reduce(b.OnesCount(b.Get(lanes)), b.Add), b.Float(pablo.F64, 2.5), b.MaskBits(odd))

	for _, cpu := range []pablo.CPU{pablo.Baseline, pablo.Native} {
		f := find(t, load(t, &m, &pablo.Options{Safepoints: true, Verify: true, CPU: cpu}), "spin")
		goOn, input := int64(0), []uint32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}
		stop := stopSoon(t, func(ctx context.Context) error {
			_, err := f.CallMulti(ctx, pablo.Pointer(&goOn), pablo.Slice(input))
			return err
		})
		if len(stop.Frames) != 1 || len(stop.Frames[0].Variables) != 1 || stop.Frames[0].Variables[0].Wide.BitLen() < 480 {
			t.Errorf("the frames are %v", stop.Frames)
		}
		_, err := f.ResumeMulti(endedContext(), stop)
		stop, _ = errors.AsType[*pablo.Stop](err)
		goOn = 1
		got, err := f.ResumeMulti(t.Context(), stop)
		if fmt.Sprint(got, input[:3]) != fmt.Sprint([]any{33, 2.5, 0x5555}, []int{2, 4, 3}) {
			t.Errorf("got %v, %v and %v", got, err, input)
		}
	}
}

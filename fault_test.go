//go:build linux

package pablo_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"pablo"
	"pablo/internal/testing/testenv"
)

func wantPlace(t *testing.T, err error, function, file string, line int) {
	t.Helper()
	fault, ok := errors.AsType[*pablo.Fault](err)
	if !ok || fault.Function != function || filepath.Base(fault.File) != file || fault.Line != line {
		t.Errorf("got the error %v, want a Fault in %s at %s:%d", err, function, file, line)
	}
	wantError(t, err, fmt.Sprintf("%s:%d", file, line))
}

func TestFaultNamesTheCallThatBuiltTheOperation(t *testing.T) {
	var m pablo.Module
	lines := map[string]int{}
	define := func(name string, line int, build func(b builder, p, n value) value) {
		b := m.Func(name, pablo.I64, pablo.Ptr, pablo.I64)
		b.Return(b.Add(b.Param(1), build(b, b.Param(0), b.Param(1))))
		b = m.Func("calls "+name, pablo.I64, pablo.Ptr, pablo.I64)
		b.Return(b.Not(b.Call(name, b.Param(0), b.Param(1))))
		lines[name] = line
	}
	define("load", lineNumber()+1, func(b builder, p, n value) value {
		factor := b.Load(pablo.I64, p)
		return b.Mul(factor, n)
	})
	define("float", lineNumber()+1, func(b builder, p, n value) value {
		term := b.Load(pablo.F64, p)
		return b.Bitcast(pablo.I64, b.Add(b.Bitcast(pablo.F64, n), term))
	})
	define("test", lineNumber()+1, func(b builder, p, n value) value {
		bits := b.Load(pablo.I64, p)
		return b.Select(b.Eq(b.And(bits, b.Int(pablo.I64, 1<<20)), b.Int(pablo.I64, 0)), n, b.Not(n))
	})
	define("divide", lineNumber(), func(b builder, p, n value) value { return b.Div(n, b.Bitcast(pablo.I64, p)) })
	define("trap", lineNumber()+2, func(b builder, p, n value) value {
		b.If(b.Gt(n, b.Int(pablo.I64, 0)), func() {
			b.Trap()
		}, nil)
		return n
	})
	define("copy", lineNumber()+1, func(b builder, p, n value) value {
		b.Copy(p, b.Offset(p, 8), n)
		return n
	})
	define("loop", lineNumber()+3, func(b builder, p, n value) value {
		total := b.Var("total", n)
		b.For(n, func(i value) {
			term := b.Load(pablo.I64, b.Element(pablo.I64, p, i))
			b.Set(total, b.Add(b.Get(total), term))
		})
		return b.Get(total)
	})
	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		for name, line := range lines {
			for _, entry := range []string{name, "calls " + name} {
				_, err := find(t, code, entry).Call(t.Context(), pablo.Pointer[int](nil), pablo.Int(1000))
				wantPlace(t, err, name, "fault_test.go", line)
				_, err = bind[func(*int, int) (int, error)](t, code, entry)(nil, 1000)
				wantPlace(t, err, name, "fault_test.go", line)
			}
		}
	})
}

func TestFaultNamesTheLineOfLLVM(t *testing.T) {
	source := pablo.LLVM{File: "two.ll", Text: `define internal i32 @inner(ptr %p, i32 %x) {
		  %y = load volatile i32, ptr %p
		  %z = udiv i32 %y, 7
		  ret i32 %z
		}
		define i32 @outer(ptr %p, i32 %x) {
		  %r = call i32 @inner(ptr %p, i32 %x)
		  ret i32 %r
		}
		define i32 @jump(ptr %f, i32 %x) {
		  %y = call i32 %f()
		  %z = add i32 %x, %y
		  ret i32 %z
		}`}
	inEachWay(t, source, func(t *testing.T, code *pablo.Code) {
		_, err := bind[func(*int, int32) (int32, error)](t, code, "outer")(nil, 1)
		wantPlace(t, err, "inner", "two.ll", 2)
		_, err = bind[func(*int, int32) (int32, error)](t, code, "jump")(nil, 1)
		wantPlace(t, err, "jump", "two.ll", 11)
	})
	if code := load(t, source, nil); code.IsNative() {
		_, err := bind[func(*int, int32) (int32, error)](t, code, "outer")(nil, 1)
		wantError(t, err, "(in inner, two.ll:2; called from outer, two.ll:7)")
	}
}

func TestFaultNamesTheSourceOfLLVM(t *testing.T) {
	source := pablo.LLVM{File: "described.ll", Text: string(testenv.ReadFile(t, "testdata/llvm/described.ll"))}
	inEachWay(t, source, func(t *testing.T, code *pablo.Code) {
		for entry, want := range map[string]pablo.Fault{
			"own":     {Function: "own", File: "row.c", Line: 3},
			"inlined": {Function: "at", File: "at.h", Line: 12},
			"unknown": {Function: "unknown", File: "described.ll", Line: 14},
		} {
			_, err := bind[func(*int) (int32, error)](t, code, entry)(nil)
			wantPlace(t, err, want.Function, want.File, want.Line)
		}
	})
}

func TestFaultAfterResumeOrInOtherCodeHasItsPlace(t *testing.T) {
	var cancel context.CancelFunc
	var m pablo.Module
	m.Import("cancel", func() { cancel() })
	b := m.Func("late", pablo.I64, pablo.I64)
	b.For(b.Param(0), func(value) {
		b.Call("cancel")
	})
	quotient, line := b.Div(b.Param(0), b.And(b.Param(0), b.Int(pablo.I64, 1))), lineNumber()
	b.Return(quotient)
	for _, execution := range executions {
		late := find(t, load(t, &m, &pablo.Options{Safepoints: true, Execution: execution}), "late")
		ctx, stopIt := context.WithCancel(t.Context())
		cancel = func() {
			stopIt()
			time.Sleep(time.Millisecond) // for the news to reach the safepoints
		}
		_, err := late.Call(ctx, pablo.Int(10_000))
		cancel = func() {}
		_, err = late.Resume(t.Context(), stopOf(t, err, context.Canceled))
		wantPlace(t, err, "late", "fault_test.go", line)
		_, err = find(t, load(t, relay(late), nil), "f").Call(t.Context(), pablo.Int(2))
		wantPlace(t, err, "late", "fault_test.go", line)
	}
}

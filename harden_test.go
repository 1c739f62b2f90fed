//go:build amd64 && linux

package pablo_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pablo"
)

func wantFault(t *testing.T, code *pablo.Code, name string, argument int, kind pablo.FaultKind) {
	t.Helper()
	_, err := find(t, code, name).Call(t.Context(), pablo.Int(argument))
	if fault, ok := errors.AsType[*pablo.Fault](err); !ok || fault.Kind != kind {
		t.Errorf("%s(%d): got %v, want %v", name, argument, err, kind)
	}
}

func TestNoAllocaJumpsTheGuard(t *testing.T) {
	// The recursion runs out of stack even if the first frame happens to be aligned already.
	const function = `
		define i64 @%[1]s(i64 %%n) noinline {
		  %%a = alloca i8, i64 %[2]s, align %[3]d
		  store volatile i8 1, ptr %%a
		  %%r = call i64 @%[1]s(i64 %%n)
		  store volatile i8 2, ptr %%a
		  ret i64 %%r
		}`
	for _, align := range []int{64, 1 << 12, 1 << 21, 1 << 24, 1 << 28} {
		text := fmt.Sprintf(function, "fixed", "1", align) + fmt.Sprintf(function, "dynamic", "%n", align)
		atEachEffort(t, pablo.LLVM{Text: text}, func(t *testing.T, code *pablo.Code) {
			wantFault(t, code, "fixed", 0, pablo.StackOverflow)
			for _, size := range []int{0, 4000, 1 << 40} {
				wantFault(t, code, "dynamic", size, pablo.StackOverflow)
			}
		})
	}
}

func TestSmashedCanaryTraps(t *testing.T) {
	const text = `
		declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
		define i64 @fill(i64 %n) ssp {
		  %a = alloca [24 x i8]
		  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 %n, i1 true)
		  ret i64 %n
		}`
	atEachEffort(t, pablo.LLVM{Text: text}, func(t *testing.T, code *pablo.Code) {
		wantFault(t, code, "fill", 25, pablo.Trapped)
		if got := call(t, code, "fill", pablo.Int(24)); got.Int() != 24 {
			t.Errorf("a fill that fits gives %v", got)
		}
	})
}

func TestBarredRegistersAreRefused(t *testing.T) {
	for features, typ := range map[string]string{"-sse": "double", "-sse2": "<2 x float>", "-x87": "x86_fp80"} {
		text := strings.NewReplacer("FEATURES", features, "TYPE", typ).Replace(`
			define void @f(ptr %p) "target-features"="FEATURES" {
			  %x = load TYPE, ptr %p %y = fmul TYPE %x, %x store TYPE %y, ptr %p
			  ret void
			}`)
		_, err := pablo.Compile(pablo.LLVM{Text: text}, nil)
		wantError(t, err, "3:1: f needs the")
	}
}

//go:build amd64 && linux

package pablo_test

import (
	"errors"
	"runtime"
	"testing"

	"pablo"
)

func TestLongDoubleWorksAfterFaults(t *testing.T) {
	const text = `
		define double @add(ptr %p, ptr %q) {
		  %x = load double, ptr %p
		  %y = load double, ptr %q
		  %a = fpext double %x to x86_fp80
		  %b = fpext double %y to x86_fp80
		  %s = fadd x86_fp80 %a, %b
		  %r = fptrunc x86_fp80 %s to double
		  ret double %r
		}`
	atEachEffort(t, pablo.LLVM{Text: text}, func(t *testing.T, code *pablo.Code) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		x := 1.5
		good, bad := pablo.Pointer(&x), pablo.Pointer[float64](nil)
		for faults := range 20 { // the x87 stack has 8 places
			if sum := call(t, code, "add", good, good); sum.Float() != 3 {
				t.Fatalf("after %d faults, 1.5 + 1.5 = %v", faults, sum)
			}
			if _, err := find(t, code, "add").Call(t.Context(), good, bad); !errors.As(err, new(*pablo.Fault)) {
				t.Fatalf("a nil pointer gives %v", err)
			}
		}
	})
}

package pipeline_test

import (
	"bytes"
	"fmt"
	"testing"

	"pablo/internal/pipeline"
)

// manyVariables is a loop with n variables, all live throughout. Each of its n arms changes one.
// The arms are the cases of a switch, which takes n phis of n operands, or else follow one another.
func manyVariables(n int, isSwitch bool) []byte {
	var out bytes.Buffer
	each := func(format string) {
		for k := range n {
			fmt.Fprintf(&out, format, k, k+1, (k+1)%n)
		}
	}
	const arm = "arm%[1]d:\n%%c%[1]d = call i64 @step(i64 %%h%[3]d)\n%%a%[1]d = add i64 %%h%[1]d, %%c%[1]d\n"
	out.WriteString("declare i64 @step(i64)\ndefine i64 @f(i64 %x) {\nentry:\nbr label %head\nhead:\n")
	each("%%h%[1]d = phi i64 [%%x, %%entry], [%%v%[1]d, %%latch]\n")
	out.WriteString("%key = call i64 @step(i64 %x)\n")
	if isSwitch {
		out.WriteString("switch i64 %key, label %latch [\n")
		each("i64 %[1]d, label %%arm%[1]d\n")
		out.WriteString("]\n")
		each(arm + "br label %%latch\n")
		out.WriteString("latch:\n")
		for v := range n {
			fmt.Fprintf(&out, "%%v%d = phi i64 [%%h%[1]d, %%head], [%%a%[1]d, %%arm%[1]d]", v)
			for k := range n {
				if k != v {
					fmt.Fprintf(&out, ", [%%h%d, %%arm%d]", v, k)
				}
			}
			out.WriteString("\n")
		}
	} else {
		out.WriteString("br label %test0\n")
		each("test%[1]d:\n%%k%[1]d = call i64 @step(i64 %%key)\n%%is%[1]d = icmp eq i64 %%k%[1]d, 0\n" +
			"br i1 %%is%[1]d, label %%arm%[1]d, label %%join%[1]d\n" + arm + "br label %%join%[1]d\n" +
			"join%[1]d:\n%%v%[1]d = phi i64 [%%h%[1]d, %%test%[1]d], [%%a%[1]d, %%arm%[1]d]\nbr label %%test%[2]d\n")
		fmt.Fprintf(&out, "test%d:\nbr label %%latch\nlatch:\n", n)
	}
	out.WriteString("%more = icmp ne i64 %key, -1\nbr i1 %more, label %head, label %out\nout:\nret i64 %v0\n}\n")
	return out.Bytes()
}

// Past the budget for exact liveness, a phi must still share a slot with its operands.
func TestCodeGrowsInStepWithVariables(t *testing.T) {
	bytesPerArm := func(n int, isSwitch bool) int {
		unit, err := pipeline.ReadLLVM("many.ll", manyVariables(n, isSwitch), pipeline.Options{Bytes: true})
		if err == nil {
			err = unit.Compile()
		}
		if err != nil {
			t.Fatal(err)
		}
		size := 0
		for _, s := range unit.Module.Symbols {
			if s.Code != nil {
				size += len(s.Code.Bytes)
			}
		}
		return size / n
	}
	for _, isSwitch := range []bool{false, true} {
		small, large := bytesPerArm(100, isSwitch), bytesPerArm(800, isSwitch)
		if small == 0 || large > small*5/4 {
			t.Errorf("switch %v: an arm takes %d bytes among 100, and %d among 800", isSwitch, small, large)
		}
	}
}

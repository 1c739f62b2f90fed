package llvm_test

import (
	"strings"
	"testing"

	"pablo/internal/pipeline"
)

func TestMustTailIsAJumpOrRefused(t *testing.T) {
	const endless = `declare void @g() noreturn
define void @f() { musttail call void @g()
  ret void }`
	for level := range 3 {
		got := assemblyOf(t, []byte(endless), pipeline.Options{Level: level, Assembly: true})
		if !strings.Contains(got, "jmp\tg") {
			t.Errorf("at -O%d:\n%s", level, got)
		}
	}
	const crowded = `declare void @g(x86_fp80)
define void @f() {
  musttail call void @g(x86_fp80 zeroinitializer)
  ret void }`
	wantFault(t, toObject(crowded), 3, "cannot be a jump")
}

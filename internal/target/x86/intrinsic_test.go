package x86

import (
	"slices"
	"testing"

	"pablo/internal/target/cpu"
)

func TestEveryIntrinsicHasItsInstruction(t *testing.T) {
	all := Machine{cpu.V4.With(cpu.ParseList("+avx512bitalg")) | cpu.VBMI | cpu.OnRequest}
	_, byName := intrinsicIndex()
	for name := range byName {
		row := LookupIntrinsic(name)
		if row.Name != name || !row.RunsOn(all) {
			t.Errorf("%s is %s, which no processor has", name, OpName(row.Op))
		}
		if !row.halves {
			continue
		}
		half := IntrinsicCall(all.HalveIntrinsic(int64(row.Call()))).Intrinsic()
		if half.Op != row.Op || 2*half.Size != row.Size || half.Cond != row.Cond || !slices.Equal(half.Roles(), row.Roles()) {
			t.Errorf("%s is not half of %s", half.Name, name)
		}
	}
}

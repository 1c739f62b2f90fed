package x86

import (
	"testing"

	"pablo/regalloc/mir"
)

func TestEveryOperationHasFormsAndItsOwnName(t *testing.T) {
	seen := map[string]bool{}
	for op := mir.FirstTargetOp; int(op) < len(table); op++ {
		entry := &table[op]
		if len(entry.forms) == 0 || seen[entry.name] {
			t.Errorf("operation %d, %q, after %q, has no form or another's name", op, entry.name, table[op-1].name)
		}
		seen[entry.name] = true
	}
}

package main

import (
	"testing"

	"pablo/regalloc"
)

// A seed other than 0 makes the allocator's choices random.
func TestAllocatedCodeComputesTheSame(t *testing.T) {
	var allocator regalloc.Allocator
	for seed := range uint64(20) {
		f := factorialPlusSum()
		if err := allocator.Allocate(f, regalloc.Options{Stress: seed, Verify: true}); err != nil {
			t.Fatal(err)
		}
		if len(f.Slots) == 0 {
			t.Errorf("seed %d: nothing was spilled", seed)
		}
		for n, want := range map[int64]int64{1: 1, 5: 130, 10: 3628845} {
			if got := run(f, n); got != want {
				t.Errorf("seed %d: f(%d) = %d, want %d, in\n%s", seed, n, got, want, f.Text(names))
			}
		}
	}
}

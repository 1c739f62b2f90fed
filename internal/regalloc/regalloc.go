// Package regalloc assigns registers to machine IR, for any register file.
package regalloc

import (
	"errors"

	"pablo/internal/mir"
)

// Options steer one allocation.
type Options struct {
	Stress uint64 // if not zero, a seed for random legal choices and few registers
	Verify bool   // prove the result with the checker
	Fast   bool   // spend less time, for -O0
}

// Allocator holds scratch memory that is reused from one function to the next.
// The zero value is ready. It serves one goroutine at a time.
type Allocator struct{}

// Allocate rewrites f, which is in SSA form, so that it has no phis and every operand has a
// register or a slot. Blocks that it adds on edges are appended to f.Blocks and end in mir.Jump.
func (a *Allocator) Allocate(f *mir.Func, opts Options) error {
	return errors.New("the register allocator is not written yet")
}

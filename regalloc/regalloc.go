// Package regalloc assigns registers to machine IR, for any register file.
//
// Describe the registers in a [mir.RegisterFile], and build a [mir.Func] in SSA form whose entry block
// has no predecessor. Its operands may demand a register, a class, or a tie to another operand.
// [Allocator.Allocate] then leaves it with no phis, and with a register or a slot for every operand.
// It adds only copies, spills, reloads and jumps, and repeats instructions that are marked [mir.Remat].
//
// Spilling and assignment are decoupled:
//
//  1. Liveness, next-use distances, and webs of variables that can share one location.
//  2. Spilling, after Braun and Hack, cuts live ranges into segments until the pressure fits.
//     It picks no registers. Spill stores then go to the cheapest points.
//  3. Coloring offers one register to each group of connected segments, hottest first.
//  4. Assignment walks each block, takes those offers where it can, solves the constraints of each
//     instruction by a bounded search, and joins the blocks with parallel moves.
//
// A [Checker] proves a result, this allocator's or another's, without trusting any of that.
package regalloc

import (
	"fmt"
	"math/rand/v2"

	"pablo/regalloc/mir"
)

// Options steer one allocation.
type Options struct {
	Stress uint64 // if not zero, a seed for random legal choices and few registers
	Verify bool   // prove the result with the checker
	Fast   bool   // spend less time, for -O0
	Merged bool   // fill each block's Merged, for debug information
}

// Error is a fault in a function or in its allocation.
type Error struct {
	Func    string
	Block   mir.BlockID
	Inst    mir.Inst // the instruction at fault, or zero if it is the block itself
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("function %s, block %d: %s", e.Func, e.Block, e.Message)
}

// Allocator holds scratch memory that is reused from one function to the next.
// The zero value is ready. It serves one goroutine at a time.
type Allocator struct {
	// Names words the errors.
	Names mir.Names

	f       *mir.Func
	opts    Options
	random  *rand.Rand // set under stress
	m       *machine
	targets map[*mir.RegisterFile]*machine
	vars    []variable

	controlFlow
	liveness
	spanFinder
	webs
	plan
	spiller
	colorer
	assigner
	solver
	mover
	resolver
	frame

	original mir.Func
	checker  Checker
}

// variable is what the allocator knows of a mir.Var.
type variable struct {
	defBlock int32
	defIndex int32 // in its block's Insts
	web      mir.Var
	spans    int32 // its first live span
	class    mir.Class

	defined   bool
	used      bool
	remat     bool // its definition is repeated wherever it is needed
	global    bool // it, or for a web's root some member, wants a register from the colorer
	unbounded bool // its liveness was too costly to find, so it crosses blocks in memory
	spanned   bool // it is unbounded, but all of its spans are known
	merges    bool // a phi defines or reads it
	late      bool // a terminator defines it
	revived   bool // it outlasts a call that returns twice, so its slot is its own for good
	evicted   bool // the spiller has taken it out of its register before

	// These change as a block is walked.
	reg      mir.Reg
	segment  segmentID
	distance float32 // index of its next use
	mark     int32   // compared with a stamp
	scratch  int32
	weight   float32
}

// Allocate rewrites f, which is in SSA form, so that it has no phis and every operand has a
// register or a slot. Blocks that it adds on edges are appended to f.Blocks and end in mir.Jump.
// Unreachable blocks are emptied. An instruction keeps its place in f.Operands, and a copy stays even
// if it moves nothing. The order of a block's Preds does not affect the result.
func (a *Allocator) Allocate(f *mir.Func, opts Options) error {
	if opts.Verify {
		f.CopyTo(&a.original)
	}
	if err := a.lowerPressure(f, opts); err != nil {
		return err
	}
	a.color()
	if err := a.assign(); err != nil {
		return err
	}
	if err := a.resolveEdges(); err != nil {
		return err
	}
	if a.layOutSlots(); opts.Merged {
		a.noteMerged()
	}
	a.rewrite()
	if opts.Verify {
		a.checker.Names = a.Names
		return a.checker.Check(&a.original, f)
	}
	return nil
}

// lowerPressure plans which values are in registers where. It leaves f as it is.
func (a *Allocator) lowerPressure(f *mir.Func, opts Options) error {
	if err := a.analyze(f, opts); err != nil {
		return err
	}
	a.findBareRegisters()
	a.findDistances()
	a.completeSpans()
	a.findRevived()
	a.buildWebs()
	a.spill()
	a.placeStores()
	return nil
}

// CheckSSA reports whether f is in the form that Allocate needs, and Checker.Check of its original.
func (a *Allocator) CheckSSA(f *mir.Func) error { return a.analyze(f, Options{}) }

// analyze starts on f, and finds its loops and its liveness.
func (a *Allocator) analyze(f *mir.Func, opts Options) error {
	if opts.Verify || !isSealed(f) {
		if err := validate(f, a.Names); err != nil {
			return err
		}
	}
	a.f, a.opts, a.random = f, opts, nil
	if opts.Stress != 0 {
		a.random = rand.New(rand.NewPCG(opts.Stress, uint64(len(f.Blocks))))
	}
	if a.m = a.targets[f.File]; a.m == nil {
		m, err := newMachine(f.File)
		if err != nil {
			return err
		}
		if a.targets == nil {
			a.targets = map[*mir.RegisterFile]*machine{}
		}
		a.m, a.targets[f.File] = m, m
	}
	if err := a.analyzeFlow(); err != nil {
		return err
	}
	return a.findLiveness()
}

func (a *Allocator) fault(b int32, inst *mir.Inst, format string, args ...any) error {
	return newError(a.f, b, inst, format, args...)
}

func newError(f *mir.Func, b int32, inst *mir.Inst, format string, args ...any) error {
	err := &Error{Func: f.Name, Block: mir.BlockID(b), Message: fmt.Sprintf(format, args...)}
	if inst != nil {
		err.Inst = *inst
	}
	return err
}

// chance is true about once in n times under stress, and never otherwise.
func (a *Allocator) chance(n int) bool { return a.random != nil && a.random.IntN(n) == 0 }

// Package pipeline reads a source and runs the passes over its functions, in parallel.
// It alone knows their order, which is the table in passes.go. What it makes does not
// depend on the number of cores.
package pipeline

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/expand/wide"
	"pablo/internal/front/llvm"
	"pablo/internal/front/pablo"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/opt/inline"
	"pablo/internal/run/kernel"
	"pablo/internal/target/x86"
)

// Unit is a source on its way to an object file.
type Unit struct {
	// Module holds the symbols and, after Compile, the functions' code.
	Module   *module.Module
	Warnings []*diag.Error

	file    string
	options Options
	llvm    *llvm.Unit
	code    []*obj.Code // by function
	plan    *inline.Plan
	hidden  []bool // by symbol; see inline.FindHidden
	workers []*worker
	times   passTimes

	streaming *wide.Streaming // nil unless the kernel streams
	whyNot    *diag.Error

	calledOnly []bool       // by symbol; see inline.FindCalledOnly
	guard      obj.SymbolID // see x86.Options
}

// ReadPablo reads a Pablo program.
func ReadPablo(file string, source []byte, options Options) (*Unit, error) {
	started := time.Now()
	program, err := pablo.Parse(file, source, pablo.Overrides{Inputs: options.Inputs, Outputs: options.Outputs})
	if err != nil {
		return nil, err
	}
	u, err := FromPablo(program, options)
	if err == nil {
		u.times.add("read", time.Since(started))
	}
	return u, err
}

// FromPablo builds the graph of a parsed program.
func FromPablo(program *pablo.Program, options Options) (*Unit, error) {
	if options.Width == 0 {
		options.Width = program.Width
	}
	if options.Name == "" {
		options.Name = kernel.DefaultName(program.File)
	}
	u := &Unit{file: program.File, options: options, Warnings: program.Warnings}
	w := u.takeWorker()
	defer w.release()
	var err error
	describer := u.describer(nil)
	build := pablo.Options{Debug: u.options.Debug}
	if options.Piece == 0 { // a fold at the largest width may not hold at the text's
		build.Folder, build.Safepoints = w.folder(), options.Safepoints
	}
	if u.Module, err = program.Build(options.Width, options.Name, build); err == nil {
		u.Module.Describe = describer
		u.findStreaming()
	}
	return u, err
}

// ReadLLVM reads the top level of an LLVM IR file. Compile reads its functions.
func ReadLLVM(file string, source []byte, options Options) (*Unit, error) {
	started := time.Now()
	unit, err := llvm.Read(file, source)
	if err != nil {
		return nil, err
	}
	unit.OnHost = options.OnHost
	unit.Interpreted = options.Safepoints || options.StopAfter != "" && options.OnHost
	if unit.NeedsLoader != nil && (options.InMemory || unit.Interpreted) {
		return nil, unit.NeedsLoader
	}
	u := &Unit{Module: unit.Module, Warnings: unit.TakeWarnings(), file: file, options: options, llvm: unit}
	u.Module.Describe, u.Module.CompressDebug = u.describer(unit.Debug()), options.CompressDebug
	if u.Module.Debug, u.Module.Safepoints = u.options.Debug, options.Safepoints; options.Safepoints {
		u.Module.DeclareRuntime()
	}
	u.times.add("read", time.Since(started))
	return u, nil
}

// FromModule takes a module whose graphs are built.
func FromModule(name string, m *module.Module, options Options) *Unit {
	return &Unit{Module: m, file: name, options: options}
}

// Define gives the module a function, whose nodes are folded as build makes them. The graph
// expects about size of them.
func (u *Unit) Define(f *module.Function, size int, build func(*graph.Graph)) {
	w := u.takeWorker()
	defer w.release()
	f.Graph = f.NewGraph(size)
	if w.options.numbersValues() {
		w.gvn.Attach(f.Graph)
	}
	build(f.Graph)
	f.Graph.Folder = nil
	u.Module.Functions = append(u.Module.Functions, f)
}

// Signature describes the kernel of a Pablo program.
func (u *Unit) Signature() kernel.Signature {
	k := u.Module.Kernel
	return kernel.Signature{Name: k.Name, Width: k.Width, Inputs: k.Inputs, Outputs: k.Outputs}
}

// SignatureOf is that of llvm.Unit. No other source declares functions.
func (u *Unit) SignatureOf(name string) (s *graph.Signature, declared bool) {
	if u.llvm == nil {
		return nil, false
	}
	return u.llvm.SignatureOf(name)
}

// Compile runs the passes, once. To interpret a module, stop it after "optimize".
func (u *Unit) Compile() error {
	plan, err := u.options.plan()
	if err != nil {
		return err
	}
	if u.options.Piece != 0 && u.whyNot != nil {
		return u.whyNot
	}
	u.Module.NoUnwinder = u.options.InMemory
	if err := u.checkModuleAssembly(); err != nil {
		return err
	}
	u.Module.DeclareImplied()
	u.declareCanaries()
	for _, plugin := range u.options.Plugins {
		for _, name := range plugin.Imports {
			u.Module.Import(name)
		}
	}
	for _, f := range u.Module.Functions {
		f.Machine = x86.Machine{Features: u.options.CPU} // a reader may change it
		f.Thrift = max(f.Thrift, u.options.Thrift)
	}
	u.code = make([]*obj.Code, len(u.Module.Functions))
	for range u.parallelism() {
		u.workers = append(u.workers, u.takeWorker())
	}
	err = u.runStages(plan)
	if u.llvm != nil {
		u.Warnings = append(u.Warnings, u.llvm.TakeWarnings()...)
	}
	var warnings []*diag.Error
	for _, w := range u.workers {
		warnings = append(warnings, w.warnings...)
		w.release()
	}
	slices.SortFunc(warnings, func(a, b *diag.Error) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	u.Warnings = append(u.Warnings, slices.CompactFunc(warnings, func(a, b *diag.Error) bool { return *a == *b })...)
	for i, f := range u.Module.Functions {
		u.Module.Symbols[f.Symbol].Code = u.code[i]
	}
	return err
}

func (u *Unit) runStages(plan [stageCount]stage) error {
	m := u.Module
	isForInlining := func(f *module.Function) bool { return f.Attrs&graph.AlwaysInline != 0 || f.Borrowed }
	needsWholeModule := m.HasQueries || len(u.options.Plugins) > 0 || slices.ContainsFunc(m.Functions, isForInlining)
	if u.options.Level == 0 && !needsWholeModule {
		return u.each(u.largestFirst(), slices.Concat(plan[reading], plan[deciding], plan[finishing]), nil)
	}
	if !m.HasQueries {
		plan[deciding], plan[finishing] = nil, slices.Concat(plan[deciding], plan[finishing])
	}
	refs := make([]inline.References, len(m.Functions))
	for s, passes := range plan {
		if len(passes) == 0 {
			continue
		}
		if s > simplifying {
			refs = inline.DropBorrowed(m, refs)
		}
		if s > reading {
			refs = inline.Prune(m, refs)
			u.findUses(refs)
		}
		order := u.largestFirst()
		if u.plan = nil; s == simplifying {
			u.plan = inline.NewPlan(m, refs)
			order = u.plan.Order
		}
		if isLast := len(slices.Concat(plan[s+1:]...)) == 0; isLast {
			refs = nil
		}
		if err := u.each(order, passes, refs); err != nil {
			return err
		}
	}
	return nil
}

// findUses sees how the module as a whole uses its symbols.
func (u *Unit) findUses(refs []inline.References) {
	if u.options.Level > 0 {
		u.hidden = inline.FindHidden(u.Module, refs)
	}
	if u.Module.TracksBranches {
		u.calledOnly = inline.FindCalledOnly(u.Module, refs)
	}
}

func (u *Unit) parallelism() int {
	if u.options.Observe != nil || u.options.Debug.Rewrites != nil {
		return 1
	}
	return max(min(runtime.GOMAXPROCS(0), len(u.Module.Functions)), 1)
}

// largestFirst orders the functions so that no core is left with a big one at the end.
func (u *Unit) largestFirst() []int {
	order, sizes := make([]int, len(u.Module.Functions)), make([]int, len(u.Module.Functions))
	for i, f := range u.Module.Functions {
		order[i] = i
		if f.Graph != nil {
			sizes[i] = f.Graph.Len()
		} else {
			sizes[i] = u.llvm.Size(i)
		}
	}
	if len(u.workers) > 1 {
		slices.SortStableFunc(order, func(a, b int) int { return sizes[b] - sizes[a] })
	}
	return order
}

// each runs passes on the functions in order, and then finds what each refers to, if refs is set.
// The error is that of the first in the source that fails.
func (u *Unit) each(order []int, passes []pass, refs []inline.References) error {
	errs := make([]error, len(u.Module.Functions))
	var next atomic.Int64
	u.onAllWorkers(func(w *worker) {
		for i := next.Add(1) - 1; int(i) < len(order); i = next.Add(1) - 1 {
			index := order[i]
			if errs[index] = w.run(index, passes); errs[index] == nil && refs != nil {
				refs[index] = inline.FindReferences(w.fn.Graph)
			}
			if u.plan != nil {
				u.plan.Finish(index)
			}
		}
	})
	return cmp.Or(errs...)
}

func (u *Unit) onAllWorkers(work func(*worker)) {
	var group sync.WaitGroup
	for _, w := range u.workers[1:] {
		group.Go(func() { work(w) })
	}
	work(u.workers[0])
	group.Wait()
}

package pipeline

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"pablo/graph"
	"pablo/gvn"
	"pablo/internal/analysis/ssi"
	"pablo/internal/base/diag"
	"pablo/internal/expand/legalize"
	"pablo/internal/expand/macro"
	"pablo/internal/expand/wide"
	"pablo/internal/front/llvm"
	"pablo/internal/ir/module"
	"pablo/internal/opt/branches"
	"pablo/internal/opt/inline"
	"pablo/internal/opt/loops"
	"pablo/internal/opt/memory"
	"pablo/internal/opt/selects"
	"pablo/internal/opt/vectorize"
	"pablo/internal/target/x86"
	"pablo/lower"
	"pablo/regalloc"
	"pablo/regalloc/mir"
	"pablo/sched"
)

// InternalError is a fault of the compiler's own.
type InternalError struct {
	Function, Pass string
	Cause          error
	Stack          []byte // if the pass panicked
}

func (e *InternalError) Error() string {
	return fmt.Sprintf("internal error in pass %s on function %q: %v", e.Pass, e.Function, e.Cause)
}

func (e *InternalError) Unwrap() error { return e.Cause }

// tools are the passes' scratch memory, which lasts from function to function.
type tools struct {
	gvn        gvn.Optimizer
	threader   branches.Threader
	ranges     ssi.Ranges
	inliner    inline.Inliner
	memory     memory.Optimizer
	selects    selects.Converter
	loops      loops.Optimizer
	vectorizer vectorize.Vectorizer
	macros     macro.Optimizer
	legalizer  legalize.Legalizer
	schedule   sched.Schedule
	selector   lower.Selector
	allocator  regalloc.Allocator
	emitter    x86.Emitter
}

func newTools() *tools {
	t := new(tools)
	s := &t.schedule
	t.threader.Schedule, t.inliner.Schedule, t.memory.Schedule, t.loops.Schedule, t.vectorizer.Schedule = s, s, s, s, s
	t.macros.Schedule = s
	return t
}

var toolPool = sync.Pool{New: func() any { return newTools() }}

// worker compiles one function at a time.
type worker struct {
	*tools
	unit       *Unit
	options    *Options
	reader     *llvm.BodyReader
	times      passTimes
	complaints []*diag.Error
	broken     bool // a pass panicked, so the tools may be in any state

	index     int
	fn        *module.Function
	scheduled bool
	machine   *mir.Func
	note      func(graph.Node) string
}

func (u *Unit) takeWorker() *worker {
	w := &worker{tools: toolPool.Get().(*tools), unit: u, options: &u.options}
	w.gvn.Stress = nil
	return w
}

func (w *worker) release() {
	for _, t := range w.times {
		w.unit.times.add(t.Pass, t.Time)
	}
	if !w.broken {
		toolPool.Put(w.tools)
	}
}

func (w *worker) folder() func(*graph.Graph) graph.Folder {
	if !w.options.numbersValues() {
		return nil
	}
	return w.gvn.Attach
}

func (w *worker) name() string { return w.unit.Module.Symbols[w.fn.Symbol].Name }

// run takes a function through passes.
func (w *worker) run(index int, passes []pass) (err error) {
	w.index, w.fn = index, w.unit.Module.Functions[index]
	w.scheduled, w.machine = false, nil
	var stress *rand.Rand
	if w.options.Stress != 0 {
		stress = rand.New(rand.NewPCG(w.options.Stress, uint64(index)))
	}
	w.gvn.Stress, w.schedule.Stress = stress, stress
	w.memory.Hidden = w.unit.hidden
	current := ""
	defer func() {
		if cause := recover(); cause != nil {
			err = &InternalError{w.name(), current, fmt.Errorf("%v", cause), debug.Stack()}
			w.tools, w.reader, w.broken = newTools(), nil, true
		}
	}()
	if g := w.fn.Graph; g != nil && g.Folder != &w.gvn {
		if g.Folder = nil; w.folder() != nil {
			w.gvn.Attach(g)
		}
	}
	for i := range passes {
		current = passes[i].name
		if err := w.runPass(&passes[i]); err != nil {
			return w.explain(err, current)
		}
	}
	switch {
	case w.unit.code[index] != nil:
		w.fn.Graph.Release()
		w.fn.Graph = nil
	case len(w.unit.code) > 1 || w.options.StopAfter != "":
		w.fn.Graph.Folder = nil // a lone function keeps its value numbers for the next stage
	}
	return nil
}

func (w *worker) runPass(p *pass) error {
	w.note = nil
	if w.options.enables(p) {
		started := w.startTimer()
		if p.run != nil {
			if err := p.run(w); err != nil {
				return err
			}
			started = w.stopTimer(p.name, started)
		}
		if p.tidy {
			w.tidy()
			w.stopTimer("gvn", started)
		}
		if err := w.verify(); err != nil {
			return err
		}
	} else if p.name != w.options.StopAfter {
		return nil
	}
	if w.options.Observe != nil {
		s := Snapshot{Pass: p.name, Name: w.name(), Function: w.fn, Machine: w.machine, Note: w.note}
		if w.scheduled {
			s.Schedule = &w.schedule
		}
		w.options.Observe(s)
	}
	return nil
}

func (w *worker) tidy() {
	switch g := w.fn.Graph; {
	case !w.options.numbersValues():
		w.gvn.Sweep(g)
	case g.IsTouched():
		w.gvn.Run(g)
	}
}

func (w *worker) verify() error {
	if !w.options.Verify || w.machine != nil {
		return nil
	}
	if err := w.fn.Graph.Verify(); err != nil {
		return err
	}
	if err := w.gvn.Verify(w.fn.Graph); err != nil {
		return err
	}
	if w.scheduled {
		return w.schedule.Verify()
	}
	return sched.Check(w.fn.Graph)
}

// refusal is a pass's answer to an input that is past its limits.
type refusal struct{ error }

// explain tells a fault of the input from one of the compiler.
func (w *worker) explain(err error, pass string) error {
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		if fault.File == "" {
			fault.File = w.unit.file
		}
		return fault
	}
	if r, ok := errors.AsType[refusal](err); ok {
		return r.error
	}
	return &InternalError{Function: w.name(), Pass: pass, Cause: err}
}

func (w *worker) parse() error {
	if w.fn.Graph != nil {
		return nil
	}
	if w.reader == nil {
		w.reader = w.unit.llvm.NewBodyReader(w.options.CPU, w.folder())
	}
	return w.reader.Build(w.index)
}

// findRanges leaves Sigmas, so it runs only if the pass that removes them does.
func (w *worker) findRanges() {
	if !slices.Contains(w.options.Disable, "ranges") {
		w.ranges.Analyze(w.fn.Graph, &w.schedule)
		w.note = w.ranges.Note
	}
}

func (w *worker) expandKernel() error {
	if w.unit.Module.Kernel == nil {
		return nil
	}
	o := w.options
	long := o.Safepoints && o.Piece == 0 && macro.SweepsLong(w.fn.Graph)
	err := wide.Expand(w.unit.Module, wide.Options{
		CPU: o.CPU, Optimize: o.Level > 0, Folder: w.folder(), Piece: o.Piece, Program: w.unit.streaming,
	})
	if err != nil {
		return refusal{err}
	}
	if mayNotEnd := w.unit.Module.Kernel.ListBuffers > 0; long || o.Safepoints && mayNotEnd {
		w.macros.PollSweeps(w.fn.Graph)
	}
	return nil
}

func (w *worker) startTimer() (now time.Time) {
	if w.options.Timed {
		now = time.Now()
	}
	return now
}

func (w *worker) stopTimer(pass string, started time.Time) time.Time {
	now := w.startTimer()
	if w.options.Timed {
		w.times.add(pass, now.Sub(started))
	}
	return now
}

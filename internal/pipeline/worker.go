package pipeline

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"time"

	"pablo/graph"
	"pablo/gvn"
	"pablo/internal/analysis/ssi"
	"pablo/internal/base/diag"
	"pablo/internal/debug/locate"
	"pablo/internal/debug/timing"
	"pablo/internal/expand/legalize"
	"pablo/internal/expand/macro"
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
	packer     vectorize.Packer
	macros     macro.Optimizer
	legalizer  legalize.Legalizer
	schedule   sched.Schedule
	selector   lower.Selector
	allocator  regalloc.Allocator
	emitter    x86.Emitter
	trace      locate.Trace
	timing     timing.Finder
}

func newTools() *tools {
	t := new(tools)
	s := &t.schedule
	t.threader.Schedule, t.inliner.Schedule, t.memory.Schedule, t.loops.Schedule, t.vectorizer.Schedule = s, s, s, s, s
	t.packer.Schedule = s
	t.macros.Schedule = s
	return t
}

var toolPool = sync.Pool{New: func() any { return newTools() }}

// worker compiles one function at a time.
type worker struct {
	*tools
	unit     *Unit
	options  *Options
	reader   *llvm.BodyReader
	times    passTimes
	warnings []*diag.Error
	broken   bool // a pass panicked, so the tools may be in any state

	pass     string
	index    int
	fn       *module.Function
	reached  forms // those that do not show in the graph
	straight bool  // it was found to have no loop
	machine  *mir.Func
	note     func(graph.Node) string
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

// abandonTools follows a panic, which may have left them in any state.
func (w *worker) abandonTools() { w.tools, w.reader, w.broken = newTools(), nil, true }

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
	w.reached, w.straight, w.machine = noPoisonTests, false, nil
	var stress *rand.Rand
	if w.options.Stress != 0 {
		stress = rand.New(rand.NewPCG(w.options.Stress, uint64(index)))
	}
	w.gvn.Stress, w.schedule.Stress = stress, stress
	w.memory.Hidden = w.unit.hidden
	unseen := false
	defer func() {
		if cause := recover(); cause != nil {
			err = &InternalError{w.name(), w.pass, fmt.Errorf("%v", cause), debug.Stack()}
			w.abandonTools()
		}
		if unseen {
			err = nil // so that one can look at the graph before a pass that fails
		}
	}()
	if g := w.fn.Graph; g != nil && g.Folder != &w.gvn {
		if g.Folder = nil; w.folder() != nil {
			w.gvn.Attach(g)
		}
	}
	for i := range passes {
		unseen = passes[i].unseen
		if err := w.options.Interrupted(); err != nil {
			return err
		}
		if err := w.runPass(&passes[i]); err != nil {
			return w.explain(err)
		}
	}
	for _, warning := range w.fn.Warnings {
		warning.File, w.warnings = w.unit.file, append(w.warnings, warning)
	}
	w.fn.Warnings = nil
	switch {
	case w.unit.code[index] != nil:
		w.fn.Graph.Release()
		w.fn.Graph, w.fn.Variables = nil, nil
	case len(w.unit.code) > 1 || w.options.StopAfter != "":
		w.fn.Graph.Folder = nil // a lone function keeps its value numbers for the next stage
	}
	return nil
}

func (w *worker) runPass(p *pass) error {
	w.note = nil
	if err := w.apply(p); err != nil {
		return err
	}
	if w.options.Observe != nil && !p.unseen && (w.options.enables(p) || p.name == w.options.StopAfter) {
		s := Snapshot{Pass: p.name, Name: w.name(), Function: w.fn, Machine: w.machine, Note: w.note}
		if w.reached&scheduled != 0 {
			s.Schedule = &w.schedule
		}
		w.options.Observe(s)
	}
	return nil
}

// apply does all that a pass's row says.
func (w *worker) apply(p *pass) error {
	if !w.options.enables(p) || w.has(p.skips) {
		return nil
	}
	for round := 1; w.traits(p.only) == p.only; round++ {
		changed, err := w.applyOnce(p)
		for _, name := range p.then {
			if changed && err == nil {
				err = w.apply(named(name))
			}
		}
		if !changed || err != nil || !p.repeat || round == maxRounds {
			return err
		}
	}
	return nil
}

func (w *worker) applyOnce(p *pass) (changed bool, err error) {
	w.pass = p.name
	g, before, started := w.fn.Graph, w.forms(), w.startTimer()
	var version uint64
	if g != nil {
		version, g.Position = g.Version(), 0 // so that a pass that gives its nodes none is found out
	}
	if err := p.run(w); err != nil {
		return false, err
	}
	started = w.stopTimer(p.name, started)
	w.reached = (w.reached&^p.ends | p.leaves) &^ graphForms
	changed = w.fn.Graph != g || g.Version() != version
	if !p.raw && (changed || w.options.numbersValues() || p.leaves&swept != 0) {
		w.tidy()
		w.stopTimer("gvn", started)
	}
	if w.options.Verify {
		if err = w.verify(); err == nil {
			err = p.checkForms(before, w.forms())
		}
	}
	return changed, err
}

// forms is what the function's are, if they are to be checked.
func (w *worker) forms() forms {
	if !w.options.Verify || w.fn.Graph == nil {
		return 0
	}
	return formsOf(w.fn.Graph) | w.reached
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
	if w.reached&selected != 0 {
		return nil
	}
	if err := w.fn.Graph.Verify(); err != nil {
		return err
	}
	if err := w.gvn.Verify(w.fn.Graph); err != nil {
		return err
	}
	if w.reached&scheduled != 0 {
		return w.schedule.Verify()
	}
	return sched.Check(w.fn.Graph)
}

// refusal is a pass's answer to an input that is past its limits.
type refusal struct{ error }

// explain tells a fault of the input from one of the compiler.
func (w *worker) explain(err error) error {
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		if fault.File == "" {
			fault.File = w.unit.file
		}
		return fault
	}
	if r, ok := errors.AsType[refusal](err); ok {
		return r.error
	}
	return &InternalError{Function: w.name(), Pass: w.pass, Cause: err}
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

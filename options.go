package pablo

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
	"pablo/internal/target/cpu"
)

// Options steer a compilation. A nil *Options means the same as the zero value.
type Options struct {
	// Effort is how hard the optimizer works.
	Effort Effort

	// CPU is the least processor that the code needs. If it is empty, loaded code is for
	// [Native], and assembly and objects are for [Baseline].
	CPU CPU

	// Safepoints lets a context stop a call that is under way, with a [Stop]. It is only for
	// code that is loaded into this process.
	Safepoints bool

	// Verify checks the compiler's invariants after every pass, which is slow.
	Verify bool

	// Warnings, if set, gets a line for each warning about the source, as pablo-opt prints it.
	Warnings io.Writer

	// Passes are rewrites of the caller's own. It is a pointer so that Options can be compared.
	Passes *Passes

	// Context, if set, ends the compilation early, with its cause. It has no bearing on calls.
	Context context.Context

	// Imports are what loaded code may call besides itself. It is a pointer so that Options can be compared.
	Imports *Imports

	// Execution chooses between native code and the interpreter.
	Execution Execution

	// StackSize is how many bytes of stack each call of a [Func] or a [Kernel] has: from 16 KiB to 16 MiB,
	// or 8 MiB if it is zero. A call under way takes 1 MiB more than that of address space.
	StackSize int
}

// Passes are rewrites to plug into a compilation. Those that follow the same pass of the compiler
// run in their order here.
type Passes []Pass

// Pass is a caller's own rewrite of graphs. It runs at every [Effort], and value numbering follows
// it at all but [Least]. [Options.Verify] checks what it leaves. docs/passes.md shows how to write one.
type Pass struct {
	// Name is for messages.
	Name string

	// After names the compiler's pass that it follows: one of pablo-opt --list-passes up to
	// "optimize", other than "ssi".
	After string

	// Imports names the outside functions that it may add calls of. [graph.Host.Find] gives their symbols.
	Imports []string

	// Run is called for each function, on several goroutines at once, and must not keep the function.
	// An error ends the compilation, and is returned wrapped. A panic becomes an error too.
	Run func(*graph.Function) error
}

func (p *Passes) list() Passes {
	if p == nil {
		return nil
	}
	return *p
}

func (p *Passes) plugins() (plugins []pipeline.Plugin, err error) {
	for i, pass := range p.list() {
		if pass.Name == "" || pass.After == "" || pass.Run == nil {
			return nil, fmt.Errorf("pass %d of Options.Passes needs a Name, an After and a Run", i+1)
		}
		plugins = append(plugins, pipeline.Plugin(pass))
	}
	return plugins, nil
}

// Effort trades the time to compile against the speed of the code.
type Effort int

// The efforts, from the slowest compile to the fastest.
const (
	Full  Effort = iota // all optimizations, as -O2
	Quick               // those that leave loops alone, as -O1
	Least               // none, as -O0
)

// CPU names a set of x86-64 extensions, as the flag --cpu does.
type CPU string

// The levels of the System V ABI, and the processor of this machine.
const (
	Baseline CPU = "x86-64"    // SSE2
	V2       CPU = "x86-64-v2" // SSE4.2
	V3       CPU = "x86-64-v3" // AVX2
	V4       CPU = "x86-64-v4" // AVX-512
	Native   CPU = "native"
)

// Execution says what runs loaded code.
type Execution int

// Native code runs on x86-64 under Linux, macOS and Windows. The interpreter gives the same results
// on any host, but is hundreds of times slower.
const (
	PreferNative  Execution = iota // native code where it can run, and else the interpreter
	RequireNative                  // native code, or an error that matches [errors.ErrUnsupported]
	Interpret                      // the interpreter
)

func (o *Options) interprets() bool {
	o = o.orDefault()
	return o.Execution == Interpret || o.Execution == PreferNative && !jit.Supported()
}

func (o *Options) orDefault() *Options {
	if o == nil {
		return &Options{}
	}
	return o
}

func (o *Options) resolve(fallback CPU) (pipeline.Options, error) {
	o = o.orDefault()
	if o.Effort < Full || o.Effort > Least {
		return pipeline.Options{}, fmt.Errorf("unknown Effort %d: use Full, Quick or Least", o.Effort)
	}
	plugins, err := o.Passes.plugins()
	if err != nil {
		return pipeline.Options{}, err
	}
	options := pipeline.Options{Level: int(Least - o.Effort), Safepoints: o.Safepoints, Verify: o.Verify}
	options.Plugins = plugins
	if ctx := o.Context; ctx != nil {
		if ctx.Err() != nil {
			return pipeline.Options{}, context.Cause(ctx)
		}
		options.Interrupt = func() error { return context.Cause(ctx) }
	}
	options.CPU, err = cpu.Parse(string(cmp.Or(o.CPU, fallback)))
	return options, err
}

// compile runs the passes, and reports the warnings even if they fail.
func (o *Options) compile(unit *pipeline.Unit) error {
	err := unit.Compile()
	o.warn(unit.Warnings)
	return exported(err)
}

func (o *Options) warn(warnings []*diag.Error) {
	if o == nil || o.Warnings == nil {
		return
	}
	for _, w := range warnings {
		fmt.Fprintln(o.Warnings, w.Warning())
	}
}

// forLoading resolves the options of code that this process will run.
func (o *Options) forLoading() (pipeline.Options, error) {
	o = o.orDefault()
	options, err := o.resolve(Native)
	options.Bytes, options.OnHost, options.InMemory = true, true, true
	switch {
	case err != nil:
	case o.Execution < PreferNative || o.Execution > Interpret:
		err = fmt.Errorf("unknown Execution %d: use PreferNative, RequireNative or Interpret", o.Execution)
	case o.StackSize != 0 && (o.StackSize < jit.MinStackSize || o.StackSize > jit.MaxStackSize):
		err = fmt.Errorf("a StackSize of %d is not from 16 KiB to 16 MiB", o.StackSize)
	case o.interprets():
		options.CPU, options.StopAfter = cpu.Baseline, "optimize"
		options.Disable = []string{"vectorize"} // it runs vectors no faster than their lanes
	case !jit.Supported():
		err = unsupported(jit.ErrUnsupported.Error())
	case !cpu.Host().Has(options.CPU):
		err = unsupported(fmt.Sprintf("this processor cannot run %v code", options.CPU))
	}
	return options, err
}

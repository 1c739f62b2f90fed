package pipeline

import (
	"pablo/graph"
	"pablo/internal/ir/module"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
	"pablo/sched"
)

// Options steer a compilation.
type Options struct {
	Level int // of optimization: 0, 1 or 2
	CPU   cpu.Features
	// Thrift is the least for every function. One of LLVM IR may ask for more.
	Thrift module.Thrift

	// Which forms of obj.Code to make.
	Bytes, Assembly bool

	// Lines asks for debug information with the lines of the input itself, unless that has its own.
	Lines bool
	// CompressDebug asks for debug information to be compressed in an object.
	CompressDebug bool

	// OnHost says that this processor will run the code, so no function may add a feature that it lacks.
	OnHost bool
	// InMemory says that this process will run it, with no C library.
	InMemory bool

	// Safepoints lets a context stop the code, which can then only be loaded into memory.
	Safepoints bool

	// For Pablo programs.
	Name            string   // the kernel's symbol; if empty, the file's stem
	Width           int64    // if zero, the program's own
	Inputs, Outputs []string // if nil, the program's own
	Piece           int64    // see wide.Options
	Hasty           bool     // the same

	Verify  bool     // check the invariants after every pass
	Stress  uint64   // if not zero, a seed for legal but random choices
	Disable []string // optional passes to leave out
	Debug   module.Debug

	Plugins []Plugin

	// StopAfter, if set, names the last of our passes to run. The plugins that follow it run too.
	// So do the passes up to "summarize", unobserved, if it is one of those among which inlining goes on.
	StopAfter string
	// Observe, if set, is called after every pass on every function, one function at a time.
	Observe func(Snapshot)
	// Annotate, if set, may give the emitter callbacks for a function. Calls may be concurrent.
	Annotate func(*module.Function, *x86.Options)
	// Interrupt, if set, is asked before every pass. An error from it ends the compilation.
	Interrupt func() error
	// Timed asks for Unit.Times.
	Timed bool
}

// Interrupted asks Interrupt.
func (o *Options) Interrupted() error {
	if o.Interrupt == nil {
		return nil
	}
	return o.Interrupt()
}

// Snapshot is a function just after a pass. It is valid only during the call that is given it.
type Snapshot struct {
	Pass     string
	Name     string
	Function *module.Function
	Schedule *sched.Schedule         // from "sched" on
	Machine  *mir.Func               // from "lower" on
	Note     func(graph.Node) string // what the pass found out about a node; may be nil
}

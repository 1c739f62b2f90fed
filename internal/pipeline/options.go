package pipeline

import (
	"fmt"
	"slices"
	"strings"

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

	// Which forms of obj.Code to make.
	Bytes, Assembly bool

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

	Verify  bool     // check the invariants after every pass
	Stress  uint64   // if not zero, a seed for legal but random choices
	Disable []string // optional passes to leave out
	Debug   module.Debug

	// StopAfter, if set, names the last pass to run.
	StopAfter string
	// Observe, if set, is called after every pass on every function, one function at a time.
	Observe func(Snapshot)
	// Annotate, if set, may give the emitter callbacks for a function. Calls may be concurrent.
	Annotate func(*module.Function, *x86.Options)
	// Timed asks for Unit.Times.
	Timed bool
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

// PassInfo describes a pass.
type PassInfo struct {
	Name  string
	Level int // the lowest -O level that runs it; at 0 it cannot be turned off
}

// Passes lists the passes in order. One that runs twice is listed where it runs last.
func Passes() []PassInfo {
	var list []PassInfo
	for _, p := range slices.Concat(readPasses, simplifyPasses, answerPasses, optimizePasses, generatePasses) {
		list = slices.DeleteFunc(list, func(old PassInfo) bool { return old.Name == p.name })
		list = append(list, PassInfo{p.name, p.level})
	}
	return list
}

// Check refuses the names of passes that do not exist, or that cannot be turned off.
func (o *Options) Check() error {
	if o.StopAfter == "" && len(o.Disable) == 0 {
		return nil
	}
	var all, optional []string
	for _, p := range Passes() {
		all = append(all, p.Name)
		if p.Level > 0 {
			optional = append(optional, p.Name)
		}
	}
	if o.StopAfter != "" && !slices.Contains(all, o.StopAfter) {
		return fmt.Errorf("no pass is named %q: use one of %s", o.StopAfter, strings.Join(all, ", "))
	}
	for _, name := range o.Disable {
		if !slices.Contains(optional, name) {
			return fmt.Errorf("no optional pass is named %q: use one of %s", name, strings.Join(optional, ", "))
		}
	}
	return nil
}

func (o *Options) enables(p *pass) bool {
	return o.Level >= p.level && !slices.Contains(o.Disable, p.name)
}

func (o *Options) numbersValues() bool { return o.Level > 0 && !slices.Contains(o.Disable, "gvn") }

// upToStop cuts the stages after the last run of StopAfter.
func (o *Options) upToStop(stages ...[]pass) [][]pass {
	for i := len(stages) - 1; i >= 0; i-- {
		for j := len(stages[i]) - 1; j >= 0; j-- {
			if stages[i][j].name == o.StopAfter {
				stages[i] = stages[i][:j+1]
				clear(stages[i+1:])
				return stages
			}
		}
	}
	return stages
}

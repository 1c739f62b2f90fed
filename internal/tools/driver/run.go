package driver

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"pablo/internal/base/sysmem"
	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
	"pablo/internal/target/cpu"
)

// Engine is a value of --engine.
type Engine string

const (
	Native      Engine = "jit"
	Interpreter Engine = "interp"
)

// Engines lists them all.
var Engines = []Engine{Native, Interpreter}

// Value is an input or output of a Pablo program. Its name has no %.
type Value struct {
	Name  string
	Value *big.Int
}

// Run says how to run a program.
type Run struct {
	Engine  Engine
	Timeout time.Duration // of the program itself, without its compile; 0 for none
}

// Limit applies the timeout from now on.
func (r Run) Limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("timed out after %v", r.Timeout))
}

// IsNative reports whether a run uses native code. If the host cannot, it says so in a note.
func (j *Job) IsNative(r Run) bool {
	var obstacle string
	switch {
	case r.Engine == Interpreter:
		return false
	case !jit.Supported():
		obstacle = jit.ErrUnsupported.Error()
	case !cpu.Host().Has(j.Options.CPU):
		obstacle = fmt.Sprintf("this processor cannot run %v code", j.Options.CPU)
	case j.Source.Language == LLVM && !canLink:
		obstacle = "only Linux can link and run our object files"
	default:
		return true
	}
	j.Note(obstacle + ": using the interpreter")
	return false
}

// runOptions are the job's options, for one engine.
func (j *Job) runOptions(native bool) pipeline.Options {
	options := j.Options
	options.Bytes, options.OnHost, options.Safepoints = native, true, j.Source.Language != LLVM
	if !native {
		options.StopAfter, options.Debug.Names = optimized, true
	}
	return options
}

// RunKernel runs a Pablo program and returns its outputs.
func (j *Job) RunKernel(ctx context.Context, r Run, given []Value) ([]Value, error) {
	native := j.IsNative(r)
	unit, err := j.read(j.runOptions(native))
	if err != nil {
		return nil, err
	}
	signature := unit.Signature()
	inputs, err := matchInputs(signature.Inputs, given)
	if err != nil {
		return nil, err
	}
	// Each output is held twice: in the kernel's buffer, and as a number.
	words := int64(len(signature.Inputs)+2*len(signature.Outputs)) * signature.Words()
	if err := sysmem.Check(fmt.Sprintf("a run at width %d", signature.Width), 8*words); err != nil {
		return nil, err
	}
	if err := j.finish(unit); err != nil {
		return nil, err
	}

	ctx, cancel := r.Limit(ctx)
	defer cancel()
	results, err := await(ctx, func(ctx context.Context) ([]*big.Int, error) {
		if native {
			return runNative(ctx, unit, inputs)
		}
		return interp.RunKernel(ctx, unit.Module, inputs)
	})
	outputs := make([]Value, len(results))
	for i, result := range results {
		outputs[i] = Value{signature.Outputs[i], result}
	}
	return outputs, err
}

// matchInputs puts the given values in the order of the inputs. The last of a name counts.
func matchInputs(names []string, given []Value) ([]*big.Int, error) {
	inputs := make([]*big.Int, len(names))
	for _, v := range given {
		i := slices.Index(names, v.Name)
		if i < 0 && len(names) == 0 {
			return nil, fmt.Errorf("%%%s is not an input: the program has none", v.Name)
		}
		if i < 0 {
			return nil, fmt.Errorf("%%%s is not an input: the program has %%%s", v.Name, strings.Join(names, ", %"))
		}
		inputs[i] = v.Value
	}
	var missing []string
	for i, name := range names {
		if inputs[i] == nil {
			missing = append(missing, name)
		}
	}
	if len(missing) == 0 {
		return inputs, nil
	}
	remedy := fmt.Sprintf("--set %s=VALUE", missing[0])
	if strings.HasPrefix(missing[0], "basis") {
		remedy = "--text FILE, or " + remedy
	}
	return nil, fmt.Errorf("no value for input %%%s: use %s", strings.Join(missing, ", %"), remedy)
}

func runNative(ctx context.Context, unit *pipeline.Unit, inputs []*big.Int) ([]*big.Int, error) {
	k, err := kernel.Load(&unit.Module.File, unit.Signature())
	if err != nil {
		return nil, err
	}
	defer k.Close()
	return k.Run(ctx, inputs)
}

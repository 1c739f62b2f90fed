// Package interp runs graphs directly.
//
// It needs valid graphs, at any stage from the reader's to the last before instruction selection,
// and does not change them. Memory is its own, and every access is checked, unless it is a Program.
// Of the C library it has only abort, exit, mathematics, and the functions that allocate, copy and compare memory.
package interp

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"sync/atomic"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/base/sysmem"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/run/outside"
)

// ErrUnsupported is the cause when a program needs what only native code has, such as printf.
var ErrUnsupported = errors.New("the interpreter does not support it")

// The faults of a program that native code also detects.
var (
	ErrDivision      = errors.New("a division by zero, or one that overflows")
	ErrStackOverflow = errors.New("the stack overflowed")
	ErrTrap          = errors.New("the program trapped")
)

// Error says where a run ended early, and why: a fault of the program, or its context's cause.
type Error struct {
	Cause      error
	diag.Place        // with no File, unless a Program was told how to locate lines
	Block      string // its label, if the graph keeps names
}

func (e *Error) Error() string {
	where := e.Function
	if e.Block != "" {
		where = fmt.Sprintf("block %s of %s", e.Block, where)
	}
	if e.File != "" {
		where = fmt.Sprint(e.Place)
	} else if e.Line > 0 {
		where += fmt.Sprintf(", line %d", e.Line)
	}
	return fmt.Sprintf("%v (in %s)", e.Cause, where)
}

func (e *Error) Unwrap() error { return e.Cause }

// Machine holds a module's memory from call to call. It serves one goroutine at a time,
// and the graphs must not change while it is in use.
type Machine struct {
	// Imports stand for the functions that have no body, by name.
	Imports map[string]*outside.Func
	// AtSafePoint, if set, is shown the state of the innermost call at each.
	AtSafePoint func([]deopt.Frame)

	module    *module.Module
	functions map[uint64]*function // by address
	memory
	stack                       []*frame
	stackBytes, maxStackBytes   int64 // of all calls in progress but the outermost
	objectBytes, maxObjectBytes int64 // of the objects that all of them have
	locate                      diag.Locator
	outside                     outside.Call
	standsIn                    bool    // it is a Program's
	results                     []value // of the outermost call
	scratch                     []value

	ctx      context.Context // of the run under way
	stopping *atomic.Bool    // it has ended
}

// New lays out a module's data.
func New(module *module.Module) (*Machine, error) {
	if len(module.Verbatim.Text) > 0 {
		return nil, module.FaultAt(module.FirstStatement(), noAssembly)
	}
	m := &Machine{module: module, maxStackBytes: defaultStackBytes, maxObjectBytes: defaultStackBytes}
	if err := m.layOut(&module.File, nil); err != nil {
		return nil, err
	}
	m.findFunctions()
	return m, nil
}

func (m *Machine) findFunctions() {
	m.functions = map[uint64]*function{}
	for _, f := range m.module.Functions {
		if f.Graph != nil {
			m.functions[m.addresses[f.Symbol]] = &function{Function: f, name: m.module.Symbols[f.Symbol].Name}
		}
	}
}

// Call runs a function of the module. Arguments and results are bit patterns, and results are
// sign-extended. A run that ends early gives an *Error or, at a safepoint or guard, a *deopt.Stop.
func (m *Machine) Call(ctx context.Context, f *module.Function, args ...*big.Int) ([]*big.Int, error) {
	if len(args) != len(f.Signature.Params) {
		return nil, fmt.Errorf("%s has %d parameters, but %d values were given",
			m.module.Symbols[f.Symbol].Name, len(f.Signature.Params), len(args))
	}
	values := make([]value, len(args))
	for i, arg := range args {
		values[i] = fromBig(arg)
	}
	m.unwind()
	if err := m.enter(m.functions[m.addresses[f.Symbol]], f.Signature, values); err != nil {
		return nil, err
	}
	return m.run(ctx)
}

// RunKernel runs a Pablo program that does not have the kernel ABI yet. Inputs are taken
// modulo 2^N, and outputs are unsigned.
func RunKernel(ctx context.Context, module *module.Module, inputs []*big.Int) ([]*big.Int, error) {
	m, err := New(module)
	if err != nil {
		return nil, err
	}
	outputs, err := m.Call(ctx, module.Functions[0], inputs...)
	return unsigned(outputs, module.Kernel.Width), err
}

func unsigned(values []*big.Int, width int64) []*big.Int {
	for i, v := range values {
		values[i] = ir.UnsignedBig(v, width)
	}
	return values
}

// CheckMemory refuses a function whose values memory cannot hold. Running it does so too.
func CheckMemory(f *module.Function) error { return (&function{Function: f}).prepare() }

func checkMemory(widest graph.Type, bytes int64) error {
	return sysmem.Check(fmt.Sprintf("the interpreter at width %d", widest.Bits()), bytes)
}

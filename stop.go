package pablo

import (
	"errors"
	"math/big"

	"pablo/internal/front/record"
	"pablo/internal/ir/deopt"
	"pablo/internal/run/outside"
)

// The causes of the stops that no context asked for.
var (
	ErrGuard     = deopt.ErrGuard
	ErrArenaFull = deopt.ErrExhausted
)

// Stop is the error of a call that left native code before its end: its context ended, a guard
// failed, or an arena was full. What the code had stored by then stays stored.
type Stop struct {
	// Cause is the context's cause, [ErrGuard] or [ErrArenaFull].
	Cause error
	// Guard is the label of the guard that failed.
	Guard string
	// Frames starts with the call that stopped. If the Stop is resumable, all its callers follow.
	Frames []Frame

	state *deopt.Stop
	owner resumer
	args  []Scalar // keeps alive the memory that the state points to
}

// Frame is a call in progress, in the terms of its source.
type Frame struct {
	Function string
	Block    string // at a loop, the block that was about to start
	Line     int    // 0 in a Module

	// Variables are those that a guard names or, at a safepoint, those that may be read again.
	// In LLVM IR they are the block's scalar phis.
	Variables []Variable
}

// Variable is a variable of the source, with its value at a [Stop].
type Variable struct {
	Name  string
	Value Scalar   // in a Module or LLVM IR
	Wide  *big.Int // in a Program, or the bits of a vector; it is unsigned, and must not be changed
}

// String is the name and the value, as "total=5".
func (v Variable) String() string {
	if v.Wide != nil {
		return v.Name + "=" + v.Wide.String()
	}
	return v.Name + "=" + v.Value.String()
}

func (s *Stop) Error() string { return s.state.Error() }

func (s *Stop) Unwrap() error { return s.Cause }

// Resumable reports whether [Func.Resume] or [Kernel.Resume] can finish the call. That needs
// [Options.Safepoints], a stop by the context, and a Program or a Module. No function that was
// under way may be imported or have a [Builder.Local], and a very wide Program must have reached a safepoint in time.
func (s *Stop) Resumable() bool { return s.owner != nil && s.state.Resumable() }

func exportStop(from *deopt.Stop) *Stop {
	stop := &Stop{Cause: from.Cause, Guard: from.Frames[0].Label, Frames: make([]Frame, len(from.Frames)), state: from}
	for i, f := range from.Frames {
		frame := &stop.Frames[i]
		frame.Function, frame.Block, frame.Line = f.Function, f.Block, f.Line
		for j, v := range f.Variables {
			switch {
			case v.Temporary:
			case v.Kind == deopt.Stream:
				frame.Variables = append(frame.Variables, Variable{Name: v.Name, Wide: f.Values[j]})
			default:
				value := scalarInState(v, f.Values[j].Uint64())
				frame.Variables = append(frame.Variables, Variable{Name: v.Name, Value: value})
			}
		}
	}
	return stop
}

// scalarInState gives an odd width of LLVM IR the type I64.
func scalarInState(v deopt.Variable, bits uint64) Scalar {
	if v.Bits == 1 {
		return scalarOf(I1, bits)
	}
	for t := I8; t <= Ptr; t++ {
		if (record.Variable{Name: v.Name, Type: t.recorded()}).InState() == v {
			return scalarOf(t, bits)
		}
	}
	return scalarOf(I64, uint64(int64(bits<<(64-v.Bits))>>(64-v.Bits)))
}

// resumer is the *Func or *Kernel whose call stopped.
type resumer interface{ isResumer() }

func (*Func) isResumer()   {}
func (*Kernel) isResumer() {}

// owned is exported, for the error of a call that may be resumed.
func owned(err error, owner resumer, args []Scalar) error {
	if err == nil {
		return nil
	}
	_, isImports := errors.AsType[outside.Failure](err) // any Stop in it is that of a call within this one
	err = exported(err)
	switch stop, ok := errors.AsType[*Stop](err); {
	case ok && !isImports:
		stop.owner, stop.args = owner, args
	case ok && stop.owner == owner:
		stop.owner = nil // to resume it would pass off the inner call's result as this one's
	}
	return err
}

func (s *Stop) checkResumer(r resumer) error {
	switch {
	case s != nil && !s.Resumable():
		return errors.New("the Stop is not resumable: its variables are not all that the rest of the call needs")
	case s == nil || s.owner != r:
		return errors.New("a Stop must be resumed by the Func or Kernel that returned it")
	}
	return nil
}

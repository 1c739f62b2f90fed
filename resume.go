package pablo

import (
	"context"
	"errors"
	"math/big"

	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
)

// resumer is the *Func or *Kernel whose call stopped.
type resumer interface{ isResumer() }

func (*Func) isResumer()   {}
func (*Kernel) isResumer() {}

// owned is exported, for the error of a call that may be resumed.
func owned(err error, owner resumer, args []Scalar) error {
	if err == nil {
		return nil
	}
	err = exported(err)
	if stop, ok := errors.AsType[*Stop](err); ok {
		stop.owner, stop.args = owner, args
	}
	return err
}

func (s *Stop) checkResumer(r resumer) error {
	switch {
	case s == nil || s.owner != r:
		return errors.New("a Stop must be resumed by the Func or Kernel that returned it")
	case !s.Resumable():
		return errors.New("the Stop is not resumable: its variables are not all that the rest of the call needs")
	}
	return nil
}

// referenceOf builds the graphs on which stops are resumed. Nothing folds or optimizes them.
func referenceOf(source Source) (*module.Module, error) {
	unit, err := readSource(source, pipeline.Options{Safepoints: true})
	if err != nil {
		return nil, err
	}
	return unit.Module, nil
}

// Resume finishes a call of f that has stopped, in an interpreter, which is far slower than native
// code. It works on the same memory, and gives what the call would have. If the context ends it
// stops again, but never without having made progress, unless it waits for a lock.
func (f *Func) Resume(ctx context.Context, stop *Stop) (Scalar, error) {
	if err := stop.checkResumer(f); err != nil {
		return Scalar{}, err
	}
	var results []*big.Int
	err := f.code.loaded.Hold(func(address func(name string) uint64) (err error) {
		results, err = interp.InHost(f.code.reference, address).ResumeStop(ctx, stop.state)
		return err
	})
	if err = owned(asFault(err), f, stop.args); err != nil || f.result == Void {
		return Scalar{}, err
	}
	return scalarOf(f.result, deopt.Unsigned(results[0], 64).Uint64()), nil
}

// asFault gives a fault in the interpreter the type that it has in native code.
func asFault(err error) error {
	var kind FaultKind
	switch _, bad := errors.AsType[interp.BadAddress](err); {
	case bad:
		kind = BadAddress
	case errors.Is(err, interp.ErrDivision):
		kind = DivisionByZero
	case errors.Is(err, interp.ErrStackOverflow):
		kind = StackOverflow
	case errors.Is(err, interp.ErrTrap):
		kind = Trapped
	default:
		return err
	}
	return &Fault{Kind: kind, message: err.Error()}
}

// Resume finishes a run of k that has stopped, as [Func.Resume] does, and returns the outputs.
func (k *Kernel) Resume(ctx context.Context, stop *Stop) ([]*big.Int, error) {
	if err := stop.checkResumer(k); err != nil {
		return nil, err
	}
	var outputs []*big.Int
	err := k.loaded.Hold(func() error {
		reference, err := referenceOf(k.source)
		if err == nil {
			outputs, err = interp.ResumeKernel(ctx, reference, stop.state)
		}
		return err
	})
	return outputs, owned(err, k, nil)
}

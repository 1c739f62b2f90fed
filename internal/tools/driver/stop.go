package driver

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"pablo/internal/ir/deopt"
	"pablo/internal/run/jit"
)

const (
	// A person would rather wait this long for the end of a trip, and see its values.
	tripPatience = 300 * time.Millisecond
	// A run that takes longer to stop is in a read, or in one operation of the interpreter.
	patience = 600 * time.Millisecond

	maxShownVariables = 24
)

// await runs a program that stops when the context ends, and then says where it was. One that
// does not stop soon is abandoned, and ends with the process.
func await[T any](ctx context.Context, run func(context.Context) (T, error)) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := run(jit.WithPatience(ctx, tripPatience))
		done <- outcome{result, err}
	}()
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		select {
		case o = <-done:
		case <-time.After(patience):
			o.err = context.Cause(ctx)
		}
	}
	if stop, ok := errors.AsType[*deopt.Stop](o.err); ok {
		o.err = fmt.Errorf("%w%s", stop, listVariables(stop.Frames[0]))
	}
	return o.result, o.err
}

func listVariables(f deopt.Frame) string {
	var text strings.Builder
	for i, v := range f.Variables[:min(len(f.Variables), maxShownVariables)] {
		fmt.Fprintf(&text, "\n  %%%s = %s", v.Name, shorten(f.Values[i]))
	}
	if more := len(f.Variables) - maxShownVariables; more > 0 {
		fmt.Fprintf(&text, "\n  and %d more", more)
	}
	return text.String()
}

// shorten writes a value in a few words, however wide it is.
func shorten(v *big.Int) string {
	const (
		longest = 128 // bits that are shown in full
		shown   = 64  // at each end of a longer value
	)
	length := v.BitLen()
	if length <= longest {
		return fmt.Sprintf("%#x (%d)", v, v)
	}
	high := new(big.Int).Rsh(v, uint((length+3)/4*4-shown))
	low := new(big.Int).And(v, new(big.Int).SetUint64(1<<shown-1))
	return fmt.Sprintf("%#x...%016x (%d bits)", high, low, length)
}

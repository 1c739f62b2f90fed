package lower_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
)

var firstSeed = flag.Uint64("seed", 1, "the first seed")

func compile(t *testing.T, source string, options pipeline.Options) (*module.Module, error) {
	t.Helper()
	options.Verify = true
	unit, err := pipeline.ReadLLVM(t.Name(), []byte(source), options)
	if err != nil {
		return nil, err
	}
	err = unit.Compile()
	if internal, ok := errors.AsType[*pipeline.InternalError](err); ok {
		err = fmt.Errorf("%w\n%s", err, internal.Stack)
	}
	return unit.Module, err
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// word favors small numbers, powers of two and the ends of ranges.
func word(r *rand.Rand) int64 {
	bit := int64(1) << r.IntN(64)
	return pick(r, -1, r.Int64N(50), bit, bit-1, -bit, 0xff, 0xffff, 1<<31, 1<<32-1, 1<<63-1, int64(r.Uint64()))
}

package pablo

import (
	"cmp"
	"fmt"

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

func (o *Options) resolve(fallback CPU) (pipeline.Options, error) {
	if o == nil {
		o = &Options{}
	}
	if o.Effort < Full || o.Effort > Least {
		return pipeline.Options{}, fmt.Errorf("unknown Effort %d: use Full, Quick or Least", o.Effort)
	}
	features, err := cpu.Parse(string(cmp.Or(o.CPU, fallback)))
	return pipeline.Options{
		Level: int(Least - o.Effort), CPU: features, Safepoints: o.Safepoints, Verify: o.Verify,
	}, err
}

// forLoading resolves the options of code that this process will run.
func (o *Options) forLoading() (pipeline.Options, error) {
	options, err := o.resolve(Native)
	options.Bytes, options.OnHost, options.InMemory = true, true, true
	switch {
	case err != nil:
	case !jit.Supported():
		err = unsupported(jit.ErrUnsupported.Error())
	case !cpu.Host().Has(options.CPU):
		err = unsupported(fmt.Sprintf("this processor cannot run %v code", options.CPU))
	}
	return options, err
}

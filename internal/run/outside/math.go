package outside

import (
	"math"
	"sync"

	"pablo/graph"
)

// Math is the function of math.h with that name, for float or double, or nil. None sets errno.
func Math(name string) *Func { return mathFunctions()[name] }

var mathFunctions = sync.OnceValue(func() map[string]*Func {
	table := map[string]*Func{}
	for _, p := range []precision{{graph.F64, "", table}, {graph.F32, "f", table}} {
		p.definePlain()
		p.defineOthers()
	}
	return table
})

var (
	unaryFunctions = map[string]func(float64) float64{
		"sin": sin, "cos": cos, "tan": tan, "asin": asin, "acos": acos, "atan": atan,
		"sinh": sinh, "cosh": cosh, "tanh": tanh,
		"asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"exp": exp, "exp2": exp2, "exp10": exp10, "expm1": math.Expm1,
		"log": log, "log2": log2, "log10": log10, "log1p": math.Log1p, "logb": math.Logb,
		"sqrt": math.Sqrt, "cbrt": math.Cbrt, "fabs": math.Abs,
		"erf": math.Erf, "erfc": math.Erfc, "tgamma": math.Gamma, "lgamma": logGamma,
		"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "round": math.Round,
		"roundeven": math.RoundToEven, "rint": math.RoundToEven, "nearbyint": math.RoundToEven,
	}
	binaryFunctions = map[string]func(x, y float64) float64{
		"pow": pow, "atan2": atan2, "hypot": math.Hypot, "fmod": math.Mod, "remainder": math.Remainder,
		"copysign": math.Copysign, "fdim": positiveDifference,
		"fmin": ignoringNaN(math.Min), "fmax": ignoringNaN(math.Max),
	}
	roundingsToLong = map[string]func(float64) float64{
		"lround": math.Round, "llround": math.Round, "lrint": math.RoundToEven, "llrint": math.RoundToEven,
	}
)

// precision defines the functions of one type. Those of a float compute in double, and round.
type precision struct {
	float  graph.Type
	suffix string
	table  map[string]*Func
}

func (p precision) value(bits uint64) float64 {
	if p.float == graph.F32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (p precision) bits(x float64) uint64 {
	if p.float == graph.F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// define takes the type of the result, and then those of the parameters.
func (p precision) define(name string, run func(*Call) error, types ...graph.Type) {
	signature := &graph.Signature{}
	if types[0] != graph.Void {
		signature.Results = []graph.Param{{Type: types[0]}}
	}
	for _, t := range types[1:] {
		signature.Params = append(signature.Params, graph.Param{Type: t})
	}
	p.table[name+p.suffix] = &Func{signature, run}
}

func (p precision) definePure(name string, compute func(args []uint64) uint64, types ...graph.Type) {
	p.define(name, func(c *Call) error {
		c.Results[0] = compute(c.Args)
		return nil
	}, types...)
}

func (p precision) definePlain() {
	t := p.float
	for name, f := range unaryFunctions {
		p.definePure(name, func(args []uint64) uint64 { return p.bits(f(p.value(args[0]))) }, t, t)
	}
	for name, f := range binaryFunctions {
		p.definePure(name, func(args []uint64) uint64 { return p.bits(f(p.value(args[0]), p.value(args[1]))) }, t, t, t)
	}
	for name, f := range roundingsToLong {
		p.definePure(name, func(args []uint64) uint64 { return toLong(f(p.value(args[0]))) }, graph.I64, t)
	}
}

func (p precision) defineOthers() {
	t, fuse := p.float, math.FMA
	if t == graph.F32 {
		fuse = fuseToOdd
	}
	p.definePure("fma", func(args []uint64) uint64 {
		return p.bits(fuse(p.value(args[0]), p.value(args[1]), p.value(args[2])))
	}, t, t, t, t)
	scale := func(args []uint64) uint64 { return p.bits(math.Ldexp(p.value(args[0]), int(int32(args[1])))) }
	p.definePure("ldexp", scale, t, t, graph.I32)
	p.definePure("scalbn", scale, t, t, graph.I32)
	p.define("frexp", func(c *Call) error {
		fraction, exponent := math.Frexp(p.value(c.Args[0]))
		c.Results[0] = p.bits(fraction)
		return c.Store(c.Args[1], uint64(exponent), graph.I32.Bytes())
	}, t, t, graph.Ptr)
	p.define("modf", func(c *Call) error {
		whole, fraction := splitAtPoint(p.value(c.Args[0]))
		c.Results[0] = p.bits(fraction)
		return c.Store(c.Args[1], p.bits(whole), t.Bytes())
	}, t, t, graph.Ptr)
	p.define("sincos", func(c *Call) error {
		x := p.value(c.Args[0])
		if err := c.Store(c.Args[1], p.bits(sin(x)), t.Bytes()); err != nil {
			return err
		}
		return c.Store(c.Args[2], p.bits(cos(x)), t.Bytes())
	}, graph.Void, t, graph.Ptr, graph.Ptr)
}

// Pass compiles an LLVM file to assembly with a rewrite of its own: a division by a floating-point
// constant becomes a product, which is several times as fast. The compiler cannot do that unasked,
// since the last bit of the result may differ.
//
//	go run ./examples/pass examples/pass/convert.ll
package main

import (
	"log"
	"math"
	"os"

	"pablo"
	"pablo/graph"
)

// After "constants", callees are inlined and all the divisors that are constant are known to be.
var options = &pablo.Options{
	Passes: &pablo.Passes{{Name: "reciprocals", After: "constants", Run: multiplyByReciprocals}},
	Verify: true,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: pass FILE.ll")
	}
	text, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = pablo.WriteAssembly(os.Stdout, pablo.LLVM{File: os.Args[1], Text: string(text)}, options)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// multiplyByReciprocals rewrites x / c to x * (1/c). It leaves the dead nodes for the compiler to remove.
func multiplyByReciprocals(f *graph.Function) error {
	g := f.Graph
	for _, n := range g.Live() {
		if g.Op(n) != graph.FDiv || g.Type(n) != graph.F64 || g.Op(g.Right(n)) != graph.Const {
			continue
		}
		// A constant holds its bit pattern.
		reciprocal := 1 / math.Float64frombits(uint64(g.Aux(g.Right(n))))
		if isNormal(reciprocal) {
			g.Replace(n, g.BinaryConst(graph.FMul, g.Left(n), int64(math.Float64bits(reciprocal))))
		}
	}
	return nil
}

// isNormal reports whether x is finite and has its full precision.
func isNormal(x float64) bool { return 0x1p-1022 <= math.Abs(x) && math.Abs(x) <= math.MaxFloat64 }

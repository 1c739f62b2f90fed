package main

import (
	_ "embed"
	"errors"
	"math"
	"strings"
	"testing"

	"pablo"
)

//go:embed convert.ll
var convert string

func TestOnlyTheDivisionByAVariableIsLeft(t *testing.T) {
	for o, want := range map[*pablo.Options]int{nil: 3, options: 1} {
		var assembly strings.Builder
		if err := pablo.WriteAssembly(&assembly, pablo.LLVM{Text: convert}, o); err != nil {
			t.Fatal(err)
		}
		if got := strings.Count(assembly.String(), "divsd"); got != want {
			t.Errorf("%d divisions, want %d, in\n%s", got, want, &assembly)
		}
	}
}

func TestTheProgramStillRunsRight(t *testing.T) {
	code, err := pablo.Compile(pablo.LLVM{Text: convert}, options)
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	defer code.Close()
	check := func(name string, want float64, args ...pablo.Scalar) {
		f, err := code.Func(name)
		if err != nil {
			t.Fatal(err)
		}
		got, err := f.Call(t.Context(), args...)
		if right := math.Abs(got.Float()-want) <= 1e-15*math.Abs(want); err != nil || !right {
			t.Errorf("%s%v = %v, %v; want %v", name, args, got, err, want)
		}
	}
	for _, x := range []float64{-40, 0, 32, 98.6, 212, 1e300} {
		check("celsius", (x-32)/1.8, pablo.Float(x))
		check("speed", x/1000/3, pablo.Float(x), pablo.Float(3))
	}
}

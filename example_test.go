package pablo_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/big"
	"path/filepath"
	"strings"
	"time"

	"pablo"
)

// A function that adds the squares of a slice.
func Example() {
	var m pablo.Module
	b := m.Func("squares", pablo.F64, pablo.Ptr, pablo.I64)
	total := b.Var("total", b.Float(pablo.F64, 0))
	b.For(b.Param(1), func(i pablo.Value) {
		x := b.Load(pablo.F64, b.Element(pablo.F64, b.Param(0), i))
		b.Set(total, b.Add(b.Get(total), b.Mul(x, x)))
	})
	b.Return(b.Get(total))

	code, err := pablo.Compile(&m, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer code.Close()
	squares, err := code.Func("squares")
	if err != nil {
		log.Fatal(err)
	}
	xs := []float64{1, 2, 2.5}
	fmt.Println(squares.Call(context.Background(), pablo.Slice(xs), pablo.Int(len(xs))))
	// Output: 11.25 <nil>
}

// A compiled function that Go calls, and that calls Go.
func ExampleBind() {
	var m pablo.Module
	m.Import("weight", func(word string) int { return strings.Count(word, "a") })
	b := m.Func("score", pablo.I64, pablo.Ptr, pablo.I64, pablo.I64)
	b.Return(b.Mul(b.Call("weight", b.Param(0), b.Param(1)), b.Param(2)))

	code, err := pablo.Compile(&m, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer code.Close()
	f, err := code.Func("score")
	if err != nil {
		log.Fatal(err)
	}
	score, err := pablo.Bind[func(word string, factor int) int](f)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(score("banana", 10))
	// Output: 30
}

// Euclid's algorithm, in blocks and variables.
func ExampleBuilder() {
	var m pablo.Module
	b := m.Func("gcd", pablo.U64, pablo.U64, pablo.U64)
	x, y := b.Var("x", b.Param(0)), b.Var("y", b.Param(1))
	test, step, done := b.Block("test"), b.Block("step"), b.Block("done")

	b.Label(test)
	b.Branch(b.Ne(b.Get(y), b.Int(pablo.U64, 0)), step, done)

	b.Label(step)
	rest := b.Rem(b.Get(x), b.Get(y))
	b.Set(x, b.Get(y))
	b.Set(y, rest)
	b.Jump(test)

	b.Label(done)
	b.Return(b.Get(x))

	code, err := pablo.Compile(&m, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer code.Close()
	gcd, err := code.Func("gcd")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(gcd.Call(context.Background(), pablo.Int(1071), pablo.Int(462)))
	// Output: 21 <nil>
}

// A misuse of a builder is reported when the module is compiled.
func ExampleError() {
	var m pablo.Module
	b := m.Func("mixed", pablo.I64, pablo.I64, pablo.F64)
	b.Return(b.Add(b.Param(0), b.Param(1)))

	_, err := pablo.Compile(&m, nil)
	if mistake, ok := errors.AsType[*pablo.Error](err); ok {
		fmt.Println(filepath.Base(mistake.File))
		fmt.Println(mistake.Message)
	}
	// Output:
	// example_test.go
	// Builder.Add: an operand has the type F64 where I64 is needed
}

// A guard hands the variables back to Go when an assumption fails.
func ExampleBuilder_Guard() {
	var m pablo.Module
	b := m.Func("power", pablo.I64, pablo.I64)
	x := b.Var("x", b.Int(pablo.I64, 1))
	b.For(b.Param(0), func(pablo.Value) {
		b.Guard(b.Lt(b.Get(x), b.Int(pablo.I64, 1000)), "small", x)
		b.Set(x, b.Mul(b.Get(x), b.Int(pablo.I64, 3)))
	})
	b.Return(b.Get(x))

	code, err := pablo.Compile(&m, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer code.Close()
	power, err := code.Func("power")
	if err != nil {
		log.Fatal(err)
	}
	_, err = power.Call(context.Background(), pablo.Int(40))
	if stop, ok := errors.AsType[*pablo.Stop](err); ok {
		fmt.Println(stop.Guard, stop.Frames[0].Variables)
	}
	// Output: small [x=2187]
}

// With safepoints, a context stops a loop that would never end.
func ExampleStop() {
	var m pablo.Module
	b := m.Func("spin", pablo.Void)
	loop := b.Block("forever")
	b.Label(loop)
	b.Jump(loop)

	code, err := pablo.Compile(&m, &pablo.Options{Safepoints: true})
	if err != nil {
		log.Fatal(err)
	}
	defer code.Close()
	spin, err := code.Func("spin")
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	_, err = spin.Call(ctx)
	if stop, ok := errors.AsType[*pablo.Stop](err); ok {
		fmt.Println(stop.Frames[0].Block, stop.Cause)
	}
	// Output: forever context deadline exceeded
}

func ExampleLLVM() {
	code, err := pablo.Compile(pablo.LLVM{Text: `
		define void @bump(ptr %counter, i32 %by) {
		  %old = load i32, ptr %counter
		  %new = add i32 %old, %by
		  store i32 %new, ptr %counter
		  ret void
		}`}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer code.Close()
	bump, err := code.Func("bump")
	if err != nil {
		log.Fatal(err)
	}
	counter := int32(40)
	_, err = bump.Call(context.Background(), pablo.Pointer(&counter), pablo.Int(2))
	fmt.Println(counter, err)
	// Output: 42 <nil>
}

func ExampleKernel() {
	kernel, err := pablo.CompileKernel(pablo.Program{Width: 256, Text: `
		%high = shl %a, 100
		%sum = add %high, %b`}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer kernel.Close()
	outputs, err := kernel.Run(context.Background(), big.NewInt(1), big.NewInt(-1))
	fmt.Printf("%v -> %v = %#x %v\n", kernel.Inputs(), kernel.Outputs(), outputs, err)
	// Output: [a b] -> [sum] = [0xfffffffffffffffffffffffff] <nil>
}

// Each character of UTF-8 that is not ASCII starts with a byte whose two high bits are set.
func ExampleScanner() {
	scanner, err := pablo.CompileScanner(pablo.Program{Text: "%starts = and %basis0, %basis1"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer scanner.Close()
	err = scanner.Scan(context.Background(), strings.NewReader("naïve café"), func(marks pablo.Marks) error {
		for offset := range marks.All() {
			fmt.Println(offset)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 2
	// 10
}

// A scanner in the kernel language, with a stream and a number.
func ExampleKernelFile() {
	scanner, err := pablo.CompileKernels(pablo.KernelFile{Text: `
		kernel Numbers :: [<i1>[8] b] -> [<i1> ends, i64 digits] {
			digit = Class(b, "0-9")
			ends = Advance(digit) & ~digit
			digits = Count(digit)
		}`}, nil)
	if err != nil {
		panic(err)
	}
	defer scanner.Close()
	var ends []int64
	err = scanner.Scan(context.Background(), strings.NewReader("pay 120 of 4500"), func(m pablo.Marks) error {
		if scanner.IsNumber(m.Output) {
			fmt.Println(scanner.Outputs()[m.Output], m.Words[0])
		} else {
			ends = m.AppendOffsets(ends)
		}
		return nil
	})
	fmt.Println(ends, err)
	// Output:
	// digits 7
	// [7 15] <nil>
}

//go:build amd64 && (linux || darwin || windows)

package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"
)

const never = math.MaxInt

// outcome is what a program prints, and then its error.
func outcome(ctx context.Context, text string, hotTrips int) string {
	steps, err := parse("p.toy", text)
	if err != nil {
		return err.Error()
	}
	var out strings.Builder
	m := newMachine(steps, hotTrips, &out)
	if err := m.run(ctx); err != nil {
		out.WriteString(err.Error())
	}
	return out.String()
}

func TestSample(t *testing.T) {
	var out strings.Builder
	if err := run("collatz.toy", &out); err != nil || out.String() != "10000000000010514\n803\n" {
		t.Errorf("got %q and the error %v", &out, err)
	}
}

func TestPrograms(t *testing.T) {
	for text, want := range map[string]string{
		"f = 1; for n < 25 { n = n + 1; f = f * n }; print(f)":                    "15511210043330985984000000\n",
		"for i < 3 { print(i); i = i + 1 }":                                       "0\n1\n2\n",
		"x = -9223372036854775807 - 1; for i < 1 { x = x / -1; i = 1 }; print(x)": "9223372036854775808\n",
		"\uFEFFfor i < 5 {\r\n\tx = 6 / (3 - i)\r\n\ti = i + 1\r\n}":              "p.toy:2:2: division by zero",
		"x = 1\ny = x << 2": "p.toy:2:5: the language does not have this",
		"x = 0x":            "p.toy:1:7: hexadecimal literal has no digits",
		"} + func() {":      "p.toy: a } has no {",
	} {
		for _, hotTrips := range []int{0, never} {
			if got := outcome(t.Context(), text, hotTrips); got != want {
				t.Errorf("%q, hot after %d trips: got %q, want %q", text, hotTrips, got, want)
			}
		}
	}
}

func randomExpression(r *rand.Rand, depth int) string {
	if depth == 0 {
		leaves := strings.Fields("a b c a b c i1 i2 1 -1 7 3037000500 9223372036854775807 9223372036854775808")
		return leaves[r.IntN(len(leaves))]
	}
	ops := strings.Fields("+ + + - - - * * * / % < <= > >= == !=")
	return fmt.Sprintf("(%s %s %s)",
		randomExpression(r, depth-1), ops[r.IntN(len(ops))], randomExpression(r, r.IntN(depth)))
}

func randomStatement(r *rand.Rand, depth int) string {
	e := randomExpression(r, 1+r.IntN(2))
	switch choice := r.IntN(6); {
	case depth > 0 && choice == 0:
		return fmt.Sprintf("if %s {\n%s} else {\n%s}\n", e, randomStatement(r, depth-1), randomStatement(r, depth-1))
	case depth > 0:
		return fmt.Sprintf("for i%d = 0; i%[1]d < 5; i%[1]d = i%[1]d + 1 {\n%s%s}\n",
			depth, randomStatement(r, depth-1), randomStatement(r, 0))
	case choice == 0:
		return fmt.Sprintf("print(%s)\n", e)
	}
	// The remainder lets a variable pass 64 bits, but not by far.
	return fmt.Sprintf("%c = %s\nif %[1]c / 4 / 9223372036854775807 { %[1]c = %[1]c %% 1000 }\n", 'a'+r.IntN(3), e)
}

func TestNativeLoopsAgreeWithTheInterpreter(t *testing.T) {
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		text := "a = 3; b = -5; c = 11\n" + randomStatement(r, 2) + "print(a); print(b); print(c)"
		if got, want := outcome(t.Context(), text, r.IntN(3)), outcome(t.Context(), text, never); got != want {
			t.Fatalf("%s\nprints\n%s\nbut the interpreter prints\n%s", text, got, want)
		}
	}
}

func TestEndlessLoopSaysWhereItWas(t *testing.T) {
	where := regexp.MustCompile(`^p.toy:2:1: context deadline exceeded \(in block line 2 of loop\), with \[n=\d+\]$`)
	// A slow machine may spend all of a short time on compiling.
	for limit := 20 * time.Millisecond; ; limit *= 4 {
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		got := outcome(ctx, "n = 1\nfor n > 0 { n = n % 1000 + 1 }", 0)
		if cancel(); where.MatchString(got) {
			return
		}
		if limit > 5*time.Second {
			t.Fatal(got)
		}
	}
}

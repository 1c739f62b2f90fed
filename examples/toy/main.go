// Toy runs a small language whose integers have no limit. Hot loops become native code that bets
// on 64 bits, and a guard hands the variables back to the interpreter when the bet is lost.
//
//	toy collatz.toy
//
// A program is a list of statements, written as in Go: x = e, print(e), if with else, and for
// with a condition. Expressions have + - * / % and comparisons, which give 1 or 0. Variables
// start at 0. Ctrl-C says where the program was.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: toy FILE")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "toy:", err)
		os.Exit(1)
	}
}

func run(file string, out io.Writer) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	steps, err := parse(file, string(text))
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	const hotTrips = 1000 // they take about as long to interpret as a loop does to compile
	return newMachine(steps, hotTrips, out).run(ctx)
}

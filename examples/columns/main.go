// Columns adds up an expression over the rows of a CSV file that pass a filter. It compiles the two
// into one native loop.
//
//	columns -sum 'price * quantity' -where 'quantity < 24 && discount >= 0.05' < sales.csv
//
// The first row names the columns. Expressions are written as in Go, with + - * /, comparisons,
// && || and !. Integers become floats where the two meet, and in a division.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
)

func main() {
	sum := flag.String("sum", "1", "what to add up")
	where := flag.String("where", "true", "which rows count")
	if flag.Parse(); flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "usage: columns [-sum EXPRESSION] [-where EXPRESSION] < FILE")
		os.Exit(2)
	}
	if err := run(*sum, *where); err != nil {
		fmt.Fprintln(os.Stderr, "columns:", err)
		os.Exit(1)
	}
}

func run(sum, where string) error {
	t, err := readTable(os.Stdin)
	if err != nil {
		return err
	}
	total, err := t.query(context.Background(), sum, where)
	if err == nil {
		_, err = fmt.Println(total)
	}
	return err
}

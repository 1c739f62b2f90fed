// Columns adds up an expression over the rows of a CSV file that pass a filter, in all or by group.
// It compiles each query to native code.
//
//	columns -sum 'price * quantity' -where 'quantity < 24 && item != "tea"' -by region < sales.csv
//
// The first row names the columns, which hold integers, floats or strings. Expressions are written as in
// Go, with + - * / %, comparisons, && || and !. Integers become floats where the two meet, and in a division.
// The functions are len, min, max, abs, floor, ceil, round and sqrt, and those in functions.go.
//
// As in SQL, floats are added up in any order, and both sides of an operator may be computed. But in a
// filter of the form a && b && c, no part sees a row that one before it has refused.
package main

import (
	"context"
	"encoding/csv"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"pablo"
)

func main() {
	var q question
	flag.StringVar(&q.sum, "sum", "1", "what to add up")
	flag.StringVar(&q.where, "where", "true", "which rows count")
	flag.StringVar(&q.by, "by", "", "what to group them by")
	timeout := flag.Duration("timeout", time.Hour, "when to give up")
	if flag.Parse(); flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "usage: columns [-sum EXPRESSION] [-where EXPRESSION] [-by EXPRESSION] < FILE")
		os.Exit(2)
	}
	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	err := answer(ctx, os.Stdout, os.Stdin, q)
	if cancel(); err != nil {
		fmt.Fprintln(os.Stderr, "columns:", err)
		os.Exit(1)
	}
}

// answer writes the total, or a record for each group in the order of their keys.
func answer(ctx context.Context, out io.Writer, in io.Reader, asked question) error {
	t, err := readTable(in)
	if err != nil {
		return err
	}
	q, err := t.parse(asked)
	if err != nil {
		return err
	}
	p, err := q.compile(&pablo.Options{Safepoints: true})
	if err != nil {
		return err
	}
	defer p.code.Close()
	found, err := p.run(ctx)
	if err != nil {
		return err
	}
	return csv.NewWriter(out).WriteAll(q.records(found))
}

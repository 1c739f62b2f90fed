// Library times the Go library in a process of its own, for pablo-bench.
//
//	library offsets|masks|reader|bytes PROGRAM TEXT
//	library calls
//
// It prints the seconds of the best run, how many bits were found, the sum of their offsets, the
// seconds that compiling took, and the allocations in a run.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"pablo"
)

// shortRuns is how many runs of under a microsecond are timed together.
const shortRuns = 20_000

type result struct {
	seconds, compiling float64
	count, sum         int64
	allocations        uint64
}

func main() {
	log.SetFlags(0)
	var r result
	var err error
	switch args := os.Args[1:]; len(args) {
	case 1:
		err = r.calls()
	case 3:
		err = r.scan(args[0], args[1], args[2])
	default:
		err = errors.New("this program is for pablo-bench to run")
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.seconds, r.count, r.sum, r.compiling, r.allocations)
}

// best times four batches. The first also warms the caches, and makes room for the results.
func (r *result) best(runs int, run func() error) error {
	r.seconds, r.allocations = math.Inf(1), math.MaxUint64
	for range 4 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := time.Now()
		for range runs {
			if err := run(); err != nil {
				return err
			}
		}
		r.seconds = min(r.seconds, time.Since(start).Seconds()/float64(runs))
		runtime.ReadMemStats(&after)
		r.allocations = min(r.allocations, (after.Mallocs-before.Mallocs)/uint64(runs))
	}
	return nil
}

// calls times ten calls of a function that adds.
func (r *result) calls() error {
	var m pablo.Module
	f := m.Func("add", pablo.I64, pablo.I64, pablo.I64)
	f.Return(f.Add(f.Param(0), f.Param(1)))
	code, err := pablo.Compile(&m, nil)
	if err != nil {
		return err
	}
	add, err := code.Func("add")
	if err != nil {
		return err
	}
	err = r.best(shortRuns, func() error {
		_, err := add.Call(context.Background(), pablo.Int(1), pablo.Int(2))
		return err
	})
	r.seconds *= 10
	return err
}

func (r *result) compile(file string) (*pablo.Scanner, error) {
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	defer func(start time.Time) { r.compiling = time.Since(start).Seconds() }(time.Now())
	if filepath.Ext(file) == ".pablo" {
		return pablo.CompileKernels(pablo.KernelFile{File: file, Text: string(source)}, nil)
	}
	return pablo.CompileScanner(pablo.Program{File: file, Text: string(source)}, nil)
}

func (r *result) scan(mode, program, file string) error {
	scanner, err := r.compile(program)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var offsets []int64
	list := func(m pablo.Marks) error { offsets = m.AppendOffsets(offsets); return nil }
	count := func(m pablo.Marks) error { r.count += int64(m.Count()); return nil }
	ctx, reader := context.Background(), new(bytes.Reader)
	switch mode {
	case "offsets":
		err = r.best(1, func() error { offsets = offsets[:0]; return scanner.ScanBytes(ctx, text, list) })
		r.count = int64(len(offsets))
	case "masks":
		err = r.best(1, func() error { r.count = 0; return scanner.ScanBytes(ctx, text, count) })
	case "bytes":
		err = r.best(shortRuns, func() error { r.count = 0; return scanner.ScanBytes(ctx, text, count) })
	case "reader":
		err = r.best(shortRuns, func() error { r.count = 0; reader.Reset(text); return scanner.Scan(ctx, reader, count) })
	default:
		err = fmt.Errorf("unknown mode %q", mode)
	}
	for _, offset := range offsets {
		r.sum += offset
	}
	return err
}

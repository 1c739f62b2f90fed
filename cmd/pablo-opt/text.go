package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"pablo/internal/run/text"
	"pablo/internal/tools/driver"
)

func (a *app) runText(ctx context.Context, job *driver.Job, f *runFlags, values []driver.Value) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200) // most compiles then need no collection, and a scan makes no garbage
	}
	run, err := job.PrepareText(f.run, values)
	if err != nil {
		return err
	}
	if f.positions {
		printer := text.NewPositions(a.Out, run.Outputs, f.json)
		defer printer.Discard()
		run.Flush = printer.Flush
		if err := run.Scan(ctx, f.text, a.In, printer.Add); err != nil {
			return err
		}
		return printer.Finish()
	}
	counts := make(text.Totals, len(run.Outputs))
	if err := run.Scan(ctx, f.text, a.In, counts.Sink(run.Outputs)); err != nil {
		return err
	}
	name := func(i int) string { return run.Outputs[i].Name }
	return a.printResults(len(counts), f.json, name, func(w *bufio.Writer, i int) { _, _ = fmt.Fprint(w, counts[i]) })
}

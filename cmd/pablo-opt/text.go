package main

import (
	"bufio"
	"context"
	"fmt"

	"pablo/internal/run/text"
	"pablo/internal/tools/driver"
)

func (a *app) runText(ctx context.Context, job *driver.Job, f *runFlags, values []driver.Value) error {
	run, err := job.PrepareText(f.run, values)
	if err != nil {
		return err
	}
	if f.positions {
		printer := text.NewPositions(a.Out, run.Outputs, f.json)
		defer printer.Discard()
		if err := run.Scan(ctx, f.text, a.In, printer.Add); err != nil {
			return err
		}
		return printer.Finish()
	}
	counts := make(text.Counts, len(run.Outputs))
	if err := run.Scan(ctx, f.text, a.In, counts.Add); err != nil {
		return err
	}
	name := func(i int) string { return run.Outputs[i] }
	return a.printResults(len(counts), f.json, name, func(w *bufio.Writer, i int) { _, _ = fmt.Fprint(w, counts[i]) })
}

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
	out := bufio.NewWriter(a.Out) // keeps the first error for Flush
	if f.json {
		printJSON(out, len(counts), func(i int) string { return run.Outputs[i] }, func(i int) { _, _ = fmt.Fprint(out, counts[i]) })
		return out.Flush()
	}
	for i, name := range run.Outputs {
		_, _ = fmt.Fprintf(out, "%s = %d\n", name, counts[i])
	}
	return out.Flush()
}

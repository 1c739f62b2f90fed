package main

import (
	"bufio"
	"context"
	"fmt"

	"pablo/internal/run/text"
	"pablo/internal/tools/driver"
)

func (a *app) runText(ctx context.Context, job *driver.Job, f *runFlags, values []driver.Value) error {
	run, err := job.PrepareText(f.run, values, !f.positions)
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
	counts := make([]uint64, len(run.Outputs))
	note := func(output int, _ int64, words []uint64) error {
		counts[output] = words[0]
		return nil
	}
	if err := run.Scan(ctx, f.text, a.In, note); err != nil {
		return err
	}
	name := func(i int) string { return run.Outputs[i].Name }
	return a.printResults(len(counts), f.json, name, func(w *bufio.Writer, i int) { _, _ = fmt.Fprint(w, counts[i]) })
}

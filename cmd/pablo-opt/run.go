package main

import (
	"context"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"pablo/internal/front/pablo"
	"pablo/internal/tools/driver"
)

type runFlags struct {
	jobFlags
	run       driver.Run
	sets      []string
	text      string
	positions bool
	json      bool
}

func (a *app) runCommand() *cobra.Command {
	f := runFlags{run: driver.Run{Engine: driver.Native}}
	cmd := &cobra.Command{
		Use:   "run [flags] FILE [-- ARGS]",
		Short: "Compile in memory and run",
		Long: `Compile in memory and run.

A Pablo program takes its inputs from --set and --text, and its outputs are printed.
An LLVM program is linked by cc and its main gets ARGS; pablo-opt exits with its status.`,
		Example: `  pablo-opt run sum.pir --set n=100
  pablo-opt run multiply.pir --width 256 --set a=0xffffffffffffffffff --set b=-3 --json
  pablo-opt run email.pir --text mail.txt --positions
  pablo-opt run xml.pablo --text feed.xml --output Tags.name
  pablo-opt run main.ll --timeout 2s -- first second`,
		RunE: func(cmd *cobra.Command, args []string) error {
			files := len(args)
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				files = min(max(dash, 1), files)
			}
			if err := oneFile(cmd, args[:files]); err != nil {
				return err
			}
			return a.run(cmd, &f, args[0], args[1:])
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.sets, "set", nil, "an input's value, as `a=5`: decimal or 0x, signed, of any size")
	flags.StringVar(&f.text, "text", "",
		"scan the bytes of `FILE`, or of standard input for -, and count the set bits of each output")
	flags.BoolVar(&f.positions, "positions", false, "with --text, print the byte offsets of the set bits")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
	addChoice(cmd, &f.run.Engine, "engine", driver.Engines, "the `ENGINE`, native code or the graph interpreter")
	flags.DurationVar(&f.run.Timeout, "timeout", 0, "stop a program that runs longer than `TIME`, such as 2s")
	f.add(cmd, "native")
	return cmd
}

func (f *runFlags) checkRun(cmd *cobra.Command, path string, args []string) error {
	switch language := f.languageOf(path); {
	case f.run.Timeout < 0:
		return usagef("--timeout %v is negative", f.run.Timeout)
	case language == driver.MinIR:
		return usagef("MinIR cannot be run: compile it with -o and link it")
	case language == driver.LLVM:
		return refuseFlags(cmd, "Pablo programs", "set", "text", "positions", "json")
	case language == driver.Kernels && (f.text == "" || f.sets != nil || len(args) > 0):
		return usagef("a program in the kernel language takes its input from --text FILE alone")
	case len(args) > 0:
		return usagef("a Pablo program takes no arguments: use --set NAME=VALUE")
	case f.text == "":
		return refuseFlags(cmd, "--text FILE", "positions", "must-stream")
	case f.text == "-" && path == "-":
		return usagef("the program and --text cannot both be standard input")
	}
	return refuseFlags(cmd, "runs without --text, which makes N the length of the text", "width")
}

func (a *app) run(cmd *cobra.Command, f *runFlags, path string, args []string) error {
	if err := f.checkRun(cmd, path, args); err != nil {
		return err
	}
	inputs, err := parseSets(f.sets)
	if err != nil {
		return err
	}
	a.limits = f.run
	job, err := a.job(cmd, &f.jobFlags, path)
	if err != nil {
		return err
	}
	// The first signal stops the program, and a second ends us at once.
	ctx, stop := signal.NotifyContext(cmd.Context(), driver.EndingSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop)

	if job.Source.Language == driver.LLVM {
		a.status, err = job.RunMain(ctx, f.run, args, a.Streams)
		return err
	}
	if f.text != "" {
		return a.runText(ctx, job, f, inputs)
	}
	outputs, err := job.RunKernel(ctx, f.run, inputs)
	if err != nil {
		return err
	}
	return a.printValues(outputs, f.json)
}

func parseSets(sets []string) ([]driver.Value, error) {
	var inputs []driver.Value
	for _, set := range sets {
		name, text, found := strings.Cut(set, "=")
		if !found {
			return nil, usagef("--set %s: expected NAME=VALUE", set)
		}
		value, ok := pablo.ParseConstant(strings.TrimSpace(text))
		if !ok {
			return nil, usagef("--set %s: %q is not a decimal or 0x hexadecimal number", name, text)
		}
		inputs = append(inputs, driver.Value{Name: strings.TrimPrefix(strings.TrimSpace(name), "%"), Value: value})
	}
	return inputs, nil
}

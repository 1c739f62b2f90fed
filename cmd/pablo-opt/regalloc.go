package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pablo/internal/front/minir"
	"pablo/internal/tools/driver"
)

// minirFlags are the flags of every command that reads or writes MinIR.
type minirFlags struct {
	target, original string
	stats            bool
}

func (f *minirFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.target, "target", "", "take a MinIR file's registers from `FILE`")
	flags.StringVar(&f.original, "original", "",
		"prove an allocated MinIR file against the `FILE` that it was made from")
	flags.BoolVar(&f.stats, "stats", false, "print spills, reloads, copies and register pressure on standard error")
}

func (a *app) regallocCommand() *cobra.Command {
	f := compileFlags{jobFlags: jobFlags{language: driver.MinIR, cpu: "x86-64"}}
	f.request.Kind, f.request.Stage = driver.KindMinIR, driver.StageRegalloc
	cmd := &cobra.Command{
		Use:   "regalloc [flags] FILE",
		Short: "Allocate registers for a MinIR file, on the target that it describes",
		Long: `Allocate registers for a MinIR file, on the target that it describes. MinIR goes to standard output.

A function that has its registers already is proved instead. A FILE of - is standard input.`,
		Example: `  pablo-opt regalloc loop.min --stats
  pablo-opt regalloc loop.min --target arm.min --after spill -o spilled.min`,
		Args: oneFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			kind := driver.KindOf(f.out)
			if kind != driver.KindMinIR && (kind != driver.KindAssembly || filepath.Ext(f.out) == ".s") {
				return usagef("regalloc writes MinIR: to get %s, leave out the word regalloc", f.out)
			}
			return a.compile(cmd, &f, args[0])
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.out, "out", "o", "", "write to `OUT`")
	f.minir.add(cmd)
	addChoice(cmd, &f.request.Stage, "after", driver.Stages[1:], "the `STAGE` to stop after")
	flags.StringVar(&f.request.Function, "func", "", "the `NAME` of the one function to keep")
	addChoice(cmd, &f.language, "lang", []driver.Language{driver.MinIR}, "the `LANGUAGE` of FILE")
	flags.VarP(newLevelFlag(&f.options), "opt-level", "O", "optimization `LEVEL`: -O0 takes less time")
	flags.BoolVar(&f.options.Verify, "verify", false, "prove the allocation")
	flags.Uint64Var(&f.options.Stress, "stress", 0, "make legal but random choices, from a `SEED`")
	return cmd
}

// askForMinIR fills in what the request says of MinIR. For that kind, --after names a stage and no pass.
func (a *app) askForMinIR(cmd *cobra.Command, f *compileFlags, path string) (err error) {
	r := &f.request
	if r.Kind == driver.KindMinIR && f.options.StopAfter != "" {
		r.Stage, f.options.StopAfter = driver.Stage(f.options.StopAfter), ""
		if !slices.Contains(driver.Stages, r.Stage) {
			return usagef("MinIR can be written after lower, spill or regalloc, but not after %q", r.Stage)
		}
	}
	r.HasCPU, r.HasLevel = cmd.Flags().Changed("cpu"), cmd.Flags().Changed("opt-level")
	if f.minir.stats {
		r.Report = a.printStats
	}
	if f.languageOf(path) != driver.MinIR {
		return refuseFlags(cmd, "MinIR files", "target", "original")
	}
	if f.minir.target != "" {
		r.Target, err = a.read(f.minir.target, driver.MinIR)
	}
	if f.minir.original != "" && err == nil {
		r.Original, err = a.read(f.minir.original, driver.MinIR)
	}
	return err
}

func (a *app) printStats(functions []minir.Stats) {
	total := minir.Stats{Function: "total"}
	for _, s := range functions {
		a.printCosts(s)
		var classes []string
		for _, p := range s.Pressure {
			text := fmt.Sprintf("%s %d of %d", p.Class, p.After, p.Registers)
			if s.Proved {
				text = fmt.Sprintf("%s %d of %d before spilling", p.Class, p.Before, p.Registers)
			} else if p.Before > p.After {
				text += fmt.Sprintf(" (%d before spilling)", p.Before)
			}
			classes = append(classes, text)
		}
		if classes != nil {
			a.printf("  highest pressure: %s\n", strings.Join(classes, ", "))
		}
		total.Spills.Add(s.Spills)
		total.Reloads.Add(s.Reloads)
		total.Copies.Add(s.Copies)
	}
	if len(functions) != 1 {
		a.printCosts(total)
	}
}

func (a *app) printCosts(s minir.Stats) {
	a.printf("%s: spills %d (weighted %.6g), reloads %d (weighted %.6g), copies %d (weighted %.6g)\n", s.Function,
		s.Spills.Plain, s.Spills.Weighted, s.Reloads.Plain, s.Reloads.Weighted, s.Copies.Plain, s.Copies.Weighted)
}

// Pablo-bench times pablo-opt beside LLVM, a hand-written vector loop, clang and the specialists in scanning.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pablo/internal/target/cpu"
	"pablo/internal/tools/bench"
	"pablo/internal/tools/driver"
)

type options struct {
	bench.Config
	suites, settings    []string
	saved               []string
	pick                string
	textMB              int
	cpu                 string
	memoryMiB           int64
	jsonPath, chartPath string
}

func main() {
	var o options
	status := 2 // until the call is known to be right
	cmd := &cobra.Command{
		Use:   "pablo-bench [flags] [FILE...]",
		Short: "Time pablo-opt beside its peers, and check that they agree",
		Long: `Time pablo-opt beside its peers, and check that they agree.

Each FILE is a Pablo program that reads text, a whole LLVM program (.ll), or C (.c).
The default is the samples in testdata.

  kernel     Pablo IR at each --width, against LLVM and a hand-written loop
  text       run --text, against Hyperscan, ripgrep and wc -l
  program    a .ll file, against clang
  loops      each loop of a .c file such as those in testdata/loops, against clang -O3
  grep       examples/grep on each --pattern, against ripgrep
  json       a FILE named json*, from Go, against simdjson's first stage
  lexer      a FILE named lexer*, against plain C
  xml        a FILE named xml*, against expat's xmlwf
  positions  --positions for a FILE named json*, against copying its output
  latency    a FILE named json* on 200 bytes, and its compile
  hard       processor time and memory of a FILE named json*, lexer* or xml*, and of
             examples/grep, on 20 times --size of one string, from a pipe
  debug      our compile of a .c file's IR with debug metadata, against that without`,
		Example: `  pablo-bench --suite kernel --width 999936 testdata/pablo/email.pir
  pablo-bench --suite text --text big.txt --json text.json --svg text.svg
  pablo-bench --suite json --case json.pir --setting one-core --keep /tmp/bench
  pablo-bench javascript.ll
  pablo-bench --from kernels.json,text.json --svg both.svg`,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, files []string) error {
			if err := o.complete(files, cmd.Flags().Changed("suite")); err != nil {
				return err
			}
			status = 1
			return o.run(cmd.Context())
		},
	}
	cmd.SetErrPrefix("pablo-bench:")
	flags := cmd.Flags()
	flags.StringSliceVar(&o.suites, "suite", names(bench.Suites), "what to compare")
	flags.StringSliceVar(&o.settings, "setting", names(bench.Settings), "what a scan and its peers may use")
	flags.StringVar(&o.pick, "case", "", "run only the cases whose titles match this `regexp`")
	flags.StringArrayVar(&o.Patterns, "pattern", nil, "a `regexp` for the grep suite (default: five of different kinds)")
	flags.IntVar(&o.textMB, "size", 50, "the size of each generated text, in MB")
	flags.IntVar(&o.LoopCount, "elements", 4096, "how many elements each hot loop is given")
	flags.StringVar(&o.Keep, "keep", "", "keep texts and builds in this `folder`, so that the next run starts at once")
	flags.Int64SliceVar(&o.Widths, "width", []int64{64, 128, 256, 512, 2048, 4096, 999_936}, "the kernels' widths")
	flags.Int64Var(&o.MaxLLVMWidth, "max-llvm-width", 4096, "the greatest width to give LLVM")
	flags.StringVar(&o.Text, "text", "", "the text to search (default: Go's own sources, joined)")
	flags.StringVar(&o.PabloOpt, "pablo-opt", "", "the compiler to time (default: built from this source tree)")
	flags.StringVar(&o.Clang, "clang", "clang-19", "the clang to compare with")
	flags.StringVar(&o.cpu, "cpu", "native", "the CPU that kernels and loops are compiled for")
	flags.IntVar(&o.Rounds, "rounds", 5, "how many turns each contender gets")
	flags.DurationVar(&o.CompileBudget, "compile-budget", 20*time.Second, "the time after which a contender's compile is not repeated")
	flags.DurationVar(&o.TimeCap, "time-cap", 2*time.Minute, "the time that a process may take")
	flags.Int64Var(&o.memoryMiB, "memory-cap", 4096, "the memory that a process may take, in MiB")
	flags.StringVar(&o.jsonPath, "json", "", "write every sample and ratio to this `file`")
	flags.StringSliceVar(&o.saved, "from", nil, "measure nothing, and show the reports that --json wrote to these `files`")
	flags.StringVar(&o.chartPath, "svg", "", "write a chart to this `file`")

	ctx, stop := signal.NotifyContext(context.Background(), driver.EndingSignals()...)
	var help bytes.Buffer // cobra would drop the errors of its own writes
	cmd.SetOut(&help)
	err := cmd.ExecuteContext(ctx)
	if err == nil {
		if _, err = help.WriteTo(os.Stdout); err != nil {
			status = 1
			cmd.PrintErrln(cmd.ErrPrefix(), err)
		}
	}
	if stop(); err != nil {
		os.Exit(status)
	}
}

func (o *options) complete(files []string, namesSuites bool) (err error) {
	if o.Rounds < 1 || o.TimeCap <= 0 || o.memoryMiB < 1 {
		return errors.New("--rounds, --time-cap and --memory-cap must be positive")
	}
	if o.CompileBudget < 0 {
		return errors.New("--compile-budget must not be negative")
	}
	if len(o.saved) > 0 && (namesSuites || len(files) > 0 || o.pick != "") {
		return errors.New("--from measures nothing, so it takes no FILE, --suite or --case")
	}
	if o.LoopCount < 1 || o.LoopCount > 1e7 {
		return errors.New("--elements must be from 1 to 10000000")
	}
	if o.textMB < 1 || o.textMB > 4000 {
		return errors.New("--size must be from 1 to 4000")
	}
	if o.Suites, err = choose("suite", o.suites, bench.Suites); err != nil {
		return err
	}
	if o.Settings, err = choose("setting", o.settings, bench.Settings); err != nil {
		return err
	}
	if o.pick != "" {
		if o.Pick, err = regexp.Compile(o.pick); err != nil {
			return fmt.Errorf("--case: %w", err)
		}
	}
	if o.Patterns == nil && (namesSuites || len(files) == 0) {
		o.Patterns = bench.Patterns
	}
	for _, width := range o.Widths {
		if width < 1 || width > bench.MaxWidth {
			return fmt.Errorf("a width must be from 1 to %d", bench.MaxWidth)
		}
	}
	if o.CPU, err = cpu.Parse(o.cpu); err != nil {
		return err
	}
	if !cpu.Host().Has(o.CPU) {
		return fmt.Errorf("this processor cannot run %v code", o.CPU)
	}
	o.Files, o.Samples, o.TextBytes = files, "testdata", o.textMB*1e6
	o.MemoryCap, o.Progress = o.memoryMiB<<20, os.Stderr
	return nil
}

func names[T ~string](values []T) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}

func choose[T ~string](kind string, given []string, known []T) (chosen []T, err error) {
	for _, name := range given {
		if !slices.Contains(known, T(name)) {
			return nil, fmt.Errorf("unknown %s %q: use one of %s", kind, name, strings.Join(names(known), ", "))
		}
		chosen = append(chosen, T(name))
	}
	return chosen, nil
}

func (o *options) report(ctx context.Context) (*bench.Report, error) {
	if len(o.saved) > 0 {
		return bench.ReadReports(o.saved)
	}
	return bench.Run(ctx, o.Config)
}

func (o *options) run(ctx context.Context) error {
	report, err := o.report(ctx)
	if err != nil {
		return err
	}
	_, err = fmt.Print(report.Table())
	if o.jsonPath != "" {
		data, marshalErr := json.MarshalIndent(report, "", " ")
		err = errors.Join(err, marshalErr, os.WriteFile(o.jsonPath, append(data, '\n'), 0o666))
	}
	if o.chartPath != "" {
		err = errors.Join(err, os.WriteFile(o.chartPath, []byte(report.Chart()), 0o666))
	}
	if len(report.Failures) > 0 {
		err = errors.Join(err, errors.New("a run failed or gave a wrong result"))
	}
	return err
}

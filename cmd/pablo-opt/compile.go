package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"pablo/internal/base/sysmem"
	"pablo/internal/pipeline"
	"pablo/internal/tools/driver"
)

type compileFlags struct {
	jobFlags
	request    driver.Request
	minir      minirFlags
	out        string
	listPasses bool
}

func (a *app) compileCommand() *cobra.Command {
	var f compileFlags
	cmd := &cobra.Command{
		Use:   "pablo-opt [flags] FILE",
		Short: "Compile Pablo programs, LLVM IR or MinIR to x86-64",
		Long: `Compile Pablo programs, LLVM IR or MinIR to x86-64. Assembly goes to standard output.

FILE is in the kernel language if it ends in .pablo, LLVM IR if in .ll or .bc, MinIR if in .min,
and otherwise Pablo IR. A FILE of - is standard input.`,
		Example: `  pablo-opt sum.pir                                   print assembly
  pablo-opt email.pir --width 4096 --cpu x86-64-v3 -o email.o
  pablo-opt email.pir --width 4096 -o email.h         its C header
  pablo-opt xml.pablo --scanner -o xml.o              a scanner for C, fed a text in pieces
  pablo-opt main.ll -o main.o && cc main.o            compile LLVM IR, and link it
  pablo-opt sum.pir --emit dot | dot -Tsvg > sum.svg  draw the graph
  pablo-opt main.ll --func main -o main.html          browse every pass
  pablo-opt run sum.pir --set n=100                   compile in memory and run
  pablo-opt run xml.pablo --text feed.xml             scan a text`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.listPasses {
				return a.listPasses()
			}
			if err := oneFile(cmd, args); err != nil {
				return err
			}
			return a.compile(cmd, &f, args[0])
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.out, "out", "o", "",
		"write to `OUT`, whose ending picks the kind: .s .o .h .dot .html .min .ll")
	addChoice(cmd, &f.request.Kind, "emit", driver.Kinds, "the `KIND` of output")
	flags.BoolVar(&f.request.Scanner, "scanner", false,
		"compile a text program to NAME_open, NAME_feed and NAME_close, for C")
	flags.BoolVar(&f.request.Own.Functions, "function-sections", false,
		"give each function a section, which the linker can drop")
	flags.BoolVar(&f.request.Own.Data, "data-sections", false, "give each variable a section, which the linker can drop")
	flags.BoolVarP(&f.options.Lines, "debug", "g", false,
		"write debug information with the lines of FILE, unless it is LLVM IR that has its own")
	f.add(cmd, "x86-64")
	flags.BoolVar(&f.listPasses, "list-passes", false, "list the passes, and the -O level at which each runs")
	flags.StringVar(&f.options.StopAfter, "after", "",
		"the `PASS` that a dump shows (default: optimize, or lower for MinIR)")
	flags.StringVar(&f.request.Function, "func", "", "the `NAME` of the one function that a dump shows")
	flags.StringVar(&f.request.Focus, "focus", "", "draw only the neighbourhood of the value `NAME`")
	flags.IntVar(&f.request.Radius, "radius", 2, "how many `EDGES` away from --focus to draw")
	f.minir.add(cmd)
	complete(cmd, "after", append(passNames(0), string(driver.StageSpill)))
	return cmd
}

func (a *app) compile(cmd *cobra.Command, f *compileFlags, path string) error {
	f.request.Kind = cmp.Or(f.request.Kind, driver.KindOf(f.out))
	if err := f.checkKind(cmd, f.languageOf(path)); err != nil {
		return err
	}
	if err := f.checkScanner(cmd, f.languageOf(path)); err != nil {
		return err
	}
	rewrites := f.request.Kind == driver.KindMinIR && f.languageOf(path) == driver.MinIR
	if !rewrites && driver.IsSameFile(path, f.out) {
		return usagef("-o %s would overwrite the source", f.out)
	}
	if err := a.askForMinIR(cmd, f, path); err != nil {
		return err
	}
	job, err := a.job(cmd, &f.jobFlags, path)
	if err != nil {
		return err
	}
	if job.Source.Language == driver.LLVM {
		const bytesPerByte, most = 12, 256 << 20
		sysmem.Expect(min(bytesPerByte*len(job.Source.Text), most))
	}
	product, err := job.Make(f.request)
	if err != nil {
		return err
	}
	return a.write(f.out, product)
}

func (f *compileFlags) checkKind(cmd *cobra.Command, language driver.Language) error {
	kind := f.request.Kind
	if kind != driver.KindAssembly && kind != driver.KindObject {
		if err := refuseFlags(cmd, "assembly and objects", "function-sections", "data-sections", "debug"); err != nil {
			return err
		}
	}
	showsGraph := kind == driver.KindGraph || kind == driver.KindDot || kind == driver.KindHTML
	switch {
	case (kind == driver.KindHeader || kind == driver.KindLLVM) && !language.IsPablo():
		return usagef("--emit %s is only for Pablo programs", kind)
	case f.options.Lines && language == driver.MinIR:
		return usagef("-g is not for MinIR, which keeps no lines")
	case showsGraph && language == driver.MinIR:
		return usagef("MinIR has no graph for --emit %s to show", kind)
	case kind == driver.KindDot && f.request.Radius < 0:
		return usagef("--radius %d is negative", f.request.Radius)
	case kind == driver.KindDot:
		return nil
	case !showsGraph && kind != driver.KindMinIR:
		if err := refuseFlags(cmd, "dumps: add --emit graph, dot, html or minir", "after", "func"); err != nil {
			return err
		}
	}
	return refuseFlags(cmd, "--emit dot", "focus", "radius")
}

func (f *compileFlags) checkScanner(cmd *cobra.Command, language driver.Language) error {
	switch {
	case !f.request.Scanner:
		return refuseFlags(cmd, "text programs: add --scanner, or use run --text", "must-stream")
	case !language.IsPablo():
		return usagef("--scanner is only for Pablo programs")
	case f.request.Kind == driver.KindLLVM:
		return usagef("--emit llvm is only for a kernel of fixed width, without --scanner")
	}
	return refuseFlags(cmd, "kernels without --scanner, which makes N the length of the text", "width")
}

func (a *app) listPasses() error {
	var list []byte
	for _, p := range pipeline.Passes() {
		when := "always"
		if p.Level > 0 {
			when = fmt.Sprintf("from -O%d", p.Level)
		}
		list = fmt.Appendf(list, "%-12s %s\n", p.Name, when)
	}
	return driver.Bytes(list)(a.Out)
}

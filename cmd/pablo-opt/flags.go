package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pablo/internal/expand/stream"
	"pablo/internal/front/pablo"
	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
	"pablo/internal/run/kernel"
	"pablo/internal/target/cpu"
	"pablo/internal/tools/driver"
)

// choice is a flag whose value is one of a few words.
type choice[T ~string] struct {
	value   *T
	allowed []string
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return "string" }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = T(word)
	return nil
}

func addChoice[T ~string](cmd *cobra.Command, value *T, name string, allowed []T, usage string) {
	c := choice[T]{value: value}
	for _, word := range allowed {
		c.allowed = append(c.allowed, string(word))
	}
	cmd.Flags().Var(c, name, usage+": "+strings.Join(c.allowed, ", "))
	complete(cmd, name, c.allowed)
}

// complete gives the shell the values of a flag.
func complete(cmd *cobra.Command, flag string, words []string) {
	completions := cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, completions))
}

func passNames(minLevel int) []string {
	var names []string
	for _, p := range pipeline.Passes() {
		if p.Level >= minLevel {
			names = append(names, p.Name)
		}
	}
	return names
}

// jobFlags are the flags of every command that compiles.
type jobFlags struct {
	options  pipeline.Options
	language driver.Language
	kernels  []string
	cpu      string
	rewrites int64

	mustStream bool
}

func (f *jobFlags) add(cmd *cobra.Command, defaultCPU string) {
	flags, o := cmd.Flags(), &f.options
	flags.VarP(newLevelFlag(o), "opt-level", "O", "optimization `LEVEL`: -O0, -O1, -O2, or -Os and -Oz for size")
	flags.StringVar(&f.cpu, "cpu", defaultCPU, "the `CPU` to compile for: "+strings.Join(cpu.Names(), ", "))
	addChoice(cmd, &f.language, "lang", driver.Languages, "the `LANGUAGE` of FILE, whatever its name")
	flags.Func("width", "Pablo's width `N` (default: the file's .width, else 64)", f.setWidth)
	flags.StringVar(&o.Name, "name", "", "the `NAME` of the kernel's symbol (default: the file's stem)")
	flags.StringSliceVar(&o.Inputs, "input", nil, "the inputs, as `a,b`, in place of the file's .input")
	flags.StringSliceVar(&o.Outputs, "output", nil, "the outputs, as `x,y`, in place of the file's own")
	flags.StringSliceVar(&f.kernels, "kernel", nil, "the kernels of a .pablo file, in order, as `A,B` (default: all)")
	flags.BoolVar(&f.mustStream, "must-stream", false, "fail if a text program would hold the whole text")
	flags.BoolVar(&o.Verify, "verify", false,
		"check the invariants after every pass, and prove the register allocation")
	flags.Uint64Var(&o.Stress, "stress", 0, "make legal but random choices, from a `SEED`")
	flags.BoolVar(&o.Timed, "time-passes", false, "print the time of each pass on standard error")
	flags.StringSliceVar(&o.Disable, "disable", nil, "leave out an optional `PASS`")
	flags.Int64Var(&f.rewrites, "max-rewrites", 0, "stop optimizing after `K` rewrites, and name the last")
	complete(cmd, "cpu", cpu.Names())
	complete(cmd, "disable", passNames(1))
}

// setWidth reads a number as .width does, where a leading zero does not make it octal.
func (f *jobFlags) setWidth(text string) error {
	width, ok := pablo.ParseConstant(text)
	if !ok {
		return errors.New("it is not a decimal or 0x hexadecimal number")
	}
	if f.options.Width = 0; width.IsInt64() {
		f.options.Width = width.Int64()
	}
	return nil
}

// languageOf is the language that FILE is read as.
func (f *jobFlags) languageOf(path string) driver.Language {
	return cmp.Or(f.language, driver.LanguageOf(path))
}

// check completes the options, or says what is wrong with the call.
func (f *jobFlags) check(cmd *cobra.Command, path string) (err error) {
	given, o := cmd.Flags().Changed, &f.options
	if o.CPU, err = cpu.Parse(f.cpu); err != nil {
		return err
	}
	if err := f.checkLanguage(cmd, f.languageOf(path)); err != nil {
		return err
	}
	if given("width") {
		if err := pablo.CheckWidth(o.Width); err != nil {
			return err
		}
	}
	if !given("name") {
		o.Name = kernel.DefaultName(path)
	} else if !kernel.IsIdentifier(o.Name) {
		return fmt.Errorf("--name %q is not a C identifier", o.Name)
	}
	if given("stress") && o.Stress == 0 {
		o.Stress = 1 << 63 // to the passes, zero means none
	}
	if f.rewrites < 0 {
		return fmt.Errorf("--max-rewrites %d is negative", f.rewrites)
	}
	if given("max-rewrites") {
		o.Debug.Rewrites = &module.RewriteBudget{Limit: f.rewrites}
	}
	return o.Check()
}

// checkLanguage refuses the flags that mean nothing to FILE.
func (f *jobFlags) checkLanguage(cmd *cobra.Command, language driver.Language) error {
	switch {
	case language == driver.Kernels && cmd.Flags().Changed("width") && f.options.Width < stream.MinWidth:
		return fmt.Errorf("the kernel language needs a width of at least %d", stream.MinWidth)
	case language == driver.Kernels:
		return refuseFlags(cmd, "Pablo IR: a kernel's inputs are its ports", "input")
	case !language.IsPablo():
		if err := refuseFlags(cmd, "Pablo programs", "width", "name", "input", "output", "must-stream"); err != nil {
			return err
		}
	}
	return refuseFlags(cmd, "the kernel language: a .pablo file, or --lang kernel", "kernel")
}

// refuseFlags is an error if any of the flags was given.
func refuseFlags(cmd *cobra.Command, onlyFor string, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			return usagef("--%s is only for %s", name, onlyFor)
		}
	}
	return nil
}

// job checks the flags and reads FILE.
func (a *app) job(cmd *cobra.Command, f *jobFlags, path string) (*driver.Job, error) {
	if err := f.check(cmd, path); err != nil {
		return nil, usageError{err}
	}
	source, err := a.read(path, f.languageOf(path))
	if err != nil {
		return nil, err
	}
	return &driver.Job{
		Source: source, Options: f.options, Kernels: f.kernels, MustStream: f.mustStream,
		Warn: a.warn, Note: a.note, Timed: a.printTimes,
	}, nil
}

// oneFile accepts exactly one FILE.
func oneFile(_ *cobra.Command, args []string) error {
	switch len(args) {
	case 0:
		return usagef("no FILE was given")
	case 1:
		return nil
	}
	return usagef("expected one FILE, but got %q and %q", args[0], args[1])
}

// Pablo-opt compiles the kernel language, Pablo IR, LLVM IR and MinIR to x86-64, and runs programs.
// This package holds only flags and printing: the work is done by internal/tools/driver.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pablo/internal/base/diag"
	"pablo/internal/pipeline"
	"pablo/internal/tools/driver"
)

// Exit statuses.
const (
	statusFailed    = 1
	statusWrongCall = 2
)

func main() {
	putOffCollection()
	a := &app{Streams: driver.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}}
	os.Exit(a.execute(os.Args[1:]))
}

// putOffCollection lets the heap grow to 16 MB, where Go would first collect at 4. Most compiles for a
// text are over by then, and a collection would add an eighth to their time.
func putOffCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(400)
		runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

// app is one call of the program.
type app struct {
	driver.Streams
	args    []string
	sources []*driver.Source // those read so far, for excerpts
	limits  driver.Run       // how long a source may keep a run waiting
	started bool             // the flags were accepted; any error before that is a wrong call
	status  int              // of a program that ran
}

// usageError is a wrong call.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func (a *app) execute(args []string) int {
	a.args = args
	root := a.compileCommand()
	root.AddCommand(a.runCommand(), a.regallocCommand())
	root.Version = driver.Version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRun = func(*cobra.Command, []string) { a.started = true }
	root.SetArgs(args)
	var help bytes.Buffer // cobra would drop the errors of its own writes
	root.SetOut(&help)
	root.SetErr(a.Err)
	root.InitDefaultCompletionCmd(args...)
	if completion, _, err := root.Find([]string{"completion"}); err == nil && completion != root {
		// Left alone, it answers an unknown shell with its help and a status of 0.
		noShell := usagef("name a shell: bash, zsh, fish or powershell")
		completion.RunE = func(*cobra.Command, []string) error { return noShell }
	}

	cmd, err := executeSafely(root)
	if err == nil && help.Len() > 0 {
		a.started = true
		_, err = help.WriteTo(a.Out)
	}
	if err == nil {
		return a.status
	}
	a.report(err)
	if _, wrong := errors.AsType[usageError](err); wrong || !a.started {
		a.printf("Try '%s --help'.\n", cmd.CommandPath())
		return statusWrongCall
	}
	return statusFailed
}

// executeSafely turns a panic outside the passes into an error like theirs.
func executeSafely(root *cobra.Command) (cmd *cobra.Command, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			cmd = root
			err = &pipeline.InternalError{Pass: "read or write", Cause: fmt.Errorf("%v", cause), Stack: debug.Stack()}
		}
	}()
	return root.ExecuteC()
}

// read reads a source, and keeps it so that a fault in it can be shown.
func (a *app) read(path string, language driver.Language) (*driver.Source, error) {
	source, err := a.limits.AwaitSource(path, language, a.In)
	if err == nil {
		a.sources = append(a.sources, source)
	}
	return source, err
}

// write sends a product to the file of -o, or to standard output.
func (a *app) write(path string, product driver.Product) error {
	if path == "" || path == "-" {
		return product(a.Out)
	}
	return product.Save(path)
}

// printf writes to standard error, where a failure could not be reported anyway.
func (a *app) printf(format string, args ...any) {
	_, _ = fmt.Fprint(a.Err, diag.Printable(fmt.Sprintf(format, args...)))
}

func (a *app) note(text string) { a.printf("pablo-opt: note: %s\n", text) }

func (a *app) warn(w *diag.Error) { a.printf("%s\n", w.Warning()) }

func (a *app) report(err error) {
	if fault, ok := errors.AsType[*pipeline.InternalError](err); ok {
		a.reportInternal(fault)
		return
	}
	fault, ok := errors.AsType[*diag.Error](err)
	if !ok {
		a.printf("pablo-opt: %v\n", err)
		return
	}
	a.printf("%v\n", fault)
	for _, source := range a.sources {
		if source.Name == fault.File {
			a.printf("%s", fault.Excerpt(source.Text))
			break
		}
	}
}

func (a *app) reportInternal(fault *pipeline.InternalError) {
	words := []string{"PABLO_TRACE=1", "pablo-opt", "--verify"}
	for _, arg := range a.args {
		if arg != "--verify" {
			words = append(words, shellWord(arg))
		}
	}
	a.printf("pablo-opt: %v\nThis is a fault in the compiler. To reproduce it with every check and a trace:\n", fault)
	a.printf("  %s\nA lower -O level or --disable PASS may get round it.\n", strings.Join(words, " "))
	if os.Getenv("PABLO_TRACE") != "" {
		a.printf("%s", fault.Stack)
	}
}

func shellWord(arg string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%"
	if arg != "" && strings.Trim(arg, plain) == "" {
		return arg
	}
	return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
}

func (a *app) printTimes(times []pipeline.PassTime) {
	var total time.Duration
	for _, t := range times {
		total += t.Time
	}
	for _, t := range append(times, pipeline.PassTime{Pass: "total", Time: total}) {
		a.printf("%-12s %10.3f ms %5.1f%%\n", t.Pass, 1000*t.Time.Seconds(), 100*float64(t.Time)/float64(max(total, 1)))
	}
}

// Package cc is the C driver. It does not parse clang's command line: it asks clang which commands
// that stands for, and runs them. Where one would make machine code of IR, it takes the IR and
// compiles it in this process.
package cc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"pablo/internal/base/diag"
	"pablo/internal/tools/driver"
)

// session is one call of the driver.
type session struct {
	scratch string // a private folder, for all temporary files
	verbose bool

	children sync.Map // of *os.Process: those that a signal must reach
}

// status is the exit status of a failure that has been reported.
type status int

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main does what a command line asks, and returns the exit status.
func Main(argv []string) int {
	args := argv[1:]
	if strings.HasSuffix(strings.TrimSuffix(argv[0], ".exe"), "++") {
		args = slices.Insert(args, 0, "--driver-mode=g++")
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400) // the process is short, and most of what it allocates stays alive
	}
	return report(run(args))
}

func run(args []string) error {
	clang, err := driver.FindLLVMTool("clang", "PABLO_CLANG")
	if err != nil {
		return err
	}
	s := &session{verbose: slices.Contains(args, "-v") || slices.Contains(args, "--verbose")}
	if s.scratch, err = os.MkdirTemp("", "pablo-cc"); err != nil {
		return err
	}
	defer s.clean()
	s.cleanOnSignal()

	p, err := s.ask(clang, args)
	if err != nil {
		return err
	}
	onlyShow := slices.Contains(args, "-###")
	if s.verbose || onlyShow {
		printf("%s", p.banner)
	}
	_, _ = io.WriteString(os.Stderr, p.messages) // in colour, perhaps
	if slices.Contains(args, "--version") && len(p.answer) > 0 {
		p.answer = fmt.Appendf(p.answer, "Back end: pablo %s\n", driver.Version())
	}
	if _, err := os.Stdout.Write(p.answer); err != nil && len(p.answer) > 0 {
		return err
	}
	switch {
	case p.status != 0:
		return p.status
	case onlyShow:
		return show(p.commands)
	case len(p.commands) == 0 && len(p.answer) == 0 && p.messages == "" && !s.verbose:
		return errors.New("no input files") // which -### excuses
	}
	return s.runAll(p.commands)
}

// runAll goes on after a failure, as clang does, with the commands that do not need what is missing.
func (s *session) runAll(commands []command) error {
	var missing []string
	var first status
	for _, c := range commands {
		isMissing := func(arg string) bool { return slices.Contains(missing, arg) }
		if slices.ContainsFunc(c, isMissing) {
			missing = append(missing, c.output())
		} else if code := report(s.runOne(c)); code != 0 {
			if missing = append(missing, c.output()); first == 0 {
				first = status(code)
			}
		}
	}
	if first != 0 {
		return first
	}
	return nil
}

func (s *session) runOne(c command) error {
	switch {
	case c.isFrontEnd():
		return s.compile(c)
	case c.isLinker():
		return s.link(c)
	}
	return s.execute(c, standard)
}

// show prints the commands that would run.
func show(commands []command) error {
	for _, c := range commands {
		if c.isFrontEnd() {
			t, err := translate(c)
			if err != nil {
				return err
			}
			c = t.frontEnd
		}
		printf(" %s\n", c.spell(true))
	}
	return nil
}

var standard = driver.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}

// maxCommandBytes is well below what any system lets a program be started with.
const maxCommandBytes = 100 << 10

// execute runs a tool, which reports its own faults.
func (s *session) execute(c command, streams driver.Streams) error {
	if s.verbose {
		printf(" %s\n", c.spell(false))
	}
	args := c[1:]
	if len(strings.Join(args, " ")) > maxCommandBytes {
		file, err := s.save("args", []byte(args.spell(true)))
		if err != nil {
			return err
		}
		args = command{"@" + file}
	}
	cmd := exec.Command(c[0], args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.In, streams.Out, streams.Err
	return s.await(cmd)
}

func (s *session) await(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	s.children.Store(cmd.Process, nil)
	defer s.children.Delete(cmd.Process)
	err := cmd.Wait()
	exit, ended := errors.AsType[*exec.ExitError](err)
	switch {
	case ended && exit.Exited():
		return status(exit.ExitCode())
	case ended:
		return fmt.Errorf("%s was ended by %w", filepath.Base(cmd.Path), err)
	}
	return err
}

// place gives a new temporary path that ends in name.
func (s *session) place(name string) (string, error) {
	dir, err := os.MkdirTemp(s.scratch, "")
	return filepath.Join(dir, name), err
}

// save writes a temporary file.
func (s *session) save(name string, content []byte) (string, error) {
	path, err := s.place(name)
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(path, content, 0o600)
}

func (s *session) clean() { _ = os.RemoveAll(s.scratch) } // what is left behind spoils no result

// cleanOnSignal makes a signal that ends the driver end its tools and remove its files first.
func (s *session) cleanOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, driver.EndingSignals()...)
	go func() {
		caught := <-signals
		for child := range s.children.Range {
			_ = child.(*os.Process).Signal(caught) // it may have ended by now
		}
		s.clean()
		driver.DieBy(caught)
	}()
}

// report prints an error, unless that has been done, and gives the exit status for it.
func report(err error) int {
	if code, ok := errors.AsType[status](err); ok || err == nil {
		return int(code)
	}
	printf("pablo-cc: error: %v\n", err)
	return 1
}

// printf writes to standard error, where a failure could not be reported anyway.
func printf(format string, args ...any) {
	_, _ = io.WriteString(os.Stderr, diag.Printable(fmt.Sprintf(format, args...)))
}

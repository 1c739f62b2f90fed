package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pablo/internal/run/jit"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pablo-opt": main})
}

// TestScripts runs testdata/*.txtar, in which $PABLO is the folder of sample programs. Besides
// testscript's own, they have the command "status N ARGS", which runs pablo-opt and expects that
// exit status, and the conditions of [condition].
func TestScripts(t *testing.T) {
	samples, err := filepath.Abs("../../testdata/pablo")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:       "testdata",
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
		Condition: condition,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PABLO", samples)
			return nil
		},
	})
}

func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec("pablo-opt", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
	stderr := ts.ReadFile("stderr")
	if strings.Contains(stderr, "goroutine ") || strings.Contains(stderr, "internal error") {
		ts.Fatalf("pablo-opt crashed")
	}
}

// condition knows [jit], [elf], [cpu:LEVEL] and [tool:NAME]. In CI every tool counts as installed.
func condition(name string) (bool, error) {
	switch kind, argument, _ := strings.Cut(name, ":"); kind {
	case "jit":
		return jit.Supported(), nil
	case "elf":
		return runtime.GOOS == "linux" && runtime.GOARCH == "amd64", nil
	case "cpu":
		level, err := cpu.Parse(argument)
		return testenv.CanRun(level), err
	case "tool":
		_, err := exec.LookPath(argument)
		return err == nil || os.Getenv("CI") == "true", nil
	}
	return false, errors.New("unknown condition")
}

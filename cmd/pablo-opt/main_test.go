package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pablo/internal/run/jit"
	"pablo/internal/testing/testenv"
	"pablo/internal/tools/cc"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"pablo-opt": main,
		"pablo-cc":  func() { os.Exit(cc.Main(os.Args)) }, // for the manual's examples
	})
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

// condition knows [jit], and those of testenv.
func condition(name string) (bool, error) {
	if name == "jit" {
		return jit.Supported(), nil
	}
	return testenv.Condition(name)
}

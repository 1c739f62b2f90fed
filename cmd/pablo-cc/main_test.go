package main

import (
	"cmp"
	"debug/elf"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pablo/internal/testing/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pablo-cc": main, "pablo-c++": main})
}

// TestScripts runs testdata/*.txtar. Besides testscript's own, they have the command "ours FILE...",
// which checks who made an object, and the condition [tool:NAME]. In CI every tool counts as installed.
func TestScripts(t *testing.T) {
	testenv.Clang(t)
	testscript.Run(t, testscript.Params{
		Dir:       "testdata",
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"ours": expectOurs},
		Condition: testenv.Condition,
		Setup: func(env *testscript.Env) error {
			// A script has no home, where rustup would look for the toolchains.
			env.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup")))
			return nil
		},
	})
}

func expectOurs(ts *testscript.TestScript, negated bool, paths []string) {
	for _, path := range paths {
		file, err := elf.NewFile(strings.NewReader(ts.ReadFile(path)))
		ts.Check(err)
		var comment []byte
		if section := file.Section(".comment"); section != nil {
			comment, err = section.Data()
			ts.Check(err)
		}
		ours := strings.Contains(string(comment), "pablo") && !strings.Contains(string(comment), "clang")
		if ours == negated {
			ts.Fatalf("the comment of %s is %q", path, comment)
		}
	}
}

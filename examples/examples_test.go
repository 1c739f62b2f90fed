// Package examples holds programs that use the public packages, one to a directory.
package examples

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"pablo/internal/testing/testenv"
)

var (
	goBlock      = regexp.MustCompile("(?s)```go\n(.*?)```")
	firstProgram = regexp.MustCompile("(?s)```go\n(package main.*?// prints (\\S+).*?)```")
)

// A module of someone else's can import nothing internal, and need not have cgo.
func TestEachBuildsInAnotherModule(t *testing.T) {
	goTool, outside := testenv.Tool(t, "go"), t.TempDir()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(outside, os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	// Starting from our own requirements keeps the build off the network.
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(root, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(outside, name), text, 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	manual := firstProgram.FindSubmatch(testenv.ReadFile(t, "../docs/go-library.md"))
	if manual == nil {
		t.Fatal("go-library.md has no whole program that says what it prints")
	}
	if err := os.CopyFS(outside, fstest.MapFS{"manual/main.go": {Data: manual[1]}}); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CGO_ENABLED", "0")
	t.Setenv("GOWORK", "off")
	testenv.Run(t, outside, goTool, "mod", "edit", "-module=outside", "-require=pablo@v0.0.0", "-replace=pablo="+root)
	testenv.Run(t, outside, goTool, "build", "-o", "bin/", "./...")

	mains, _ := filepath.Glob(filepath.Join(outside, "*", "main.go"))
	if built, _ := os.ReadDir(filepath.Join(outside, "bin")); len(built) != len(mains) {
		t.Fatalf("built %v from %v", built, mains)
	}
	testenv.NeedELF(t)
	if got := testenv.Run(t, outside, "bin/grep", `^mod\w+ `, "go.mod"); strings.TrimSpace(got) != "module outside" {
		t.Errorf("grep printed %q", got)
	}
	if got := testenv.Run(t, outside, "bin/manual"); strings.TrimSpace(got) != string(manual[2]) {
		t.Errorf("the manual's program printed %q, not %s", got, manual[2])
	}
}

func TestTheManualQuotesThePass(t *testing.T) {
	source := testenv.ReadFile(t, "pass/main.go")
	quotes := goBlock.FindAllSubmatch(testenv.ReadFile(t, "../docs/passes.md"), -1)
	if len(quotes) == 0 {
		t.Fatal("passes.md has no Go")
	}
	for _, quote := range quotes {
		if !bytes.Contains(source, quote[1]) {
			t.Errorf("pass/main.go lacks what passes.md quotes:\n%s", quote[1])
		}
	}
}

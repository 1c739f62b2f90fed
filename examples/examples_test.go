// Package examples holds programs that use the public packages, one to a directory.
package examples

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/internal/testing/testenv"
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
	t.Setenv("CGO_ENABLED", "0")
	t.Setenv("GOWORK", "off")
	testenv.Run(t, outside, goTool, "mod", "edit", "-module=outside", "-require=pablo@v0.0.0", "-replace=pablo="+root)
	testenv.Run(t, outside, goTool, "build", "-o", "bin/", "./...")

	mains, _ := filepath.Glob("*/main.go")
	if built, _ := os.ReadDir(filepath.Join(outside, "bin")); len(built) != len(mains) {
		t.Fatalf("built %v from %v", built, mains)
	}
	testenv.NeedELF(t)
	if got := testenv.Run(t, outside, "bin/grep", `^mod\w+ `, "go.mod"); strings.TrimSpace(got) != "module outside" {
		t.Errorf("grep printed %q", got)
	}
}

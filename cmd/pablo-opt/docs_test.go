package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pablo/internal/testing/testenv"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console(\n.*?)\n```")
	outsideTool  = regexp.MustCompile(`(?:^|\| |&& )(cc|dot|clang\S*|python3) `)
)

// TestManual runs the console blocks of the manual that use pablo-opt, each in a folder that holds
// only testdata, scripts and examples. A command must print what is shown below it, where "..." stands for
// anything. If nothing is shown, it must succeed.
func TestManual(t *testing.T) {
	testenv.NeedELF(t)
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md")) // the pattern is well formed
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range consoleBlock.FindAllStringSubmatch(string(text), -1) {
			if strings.Contains(block[1], "pablo-opt") {
				t.Run(filepath.Base(page), func(t *testing.T) { runSession(t, root, block[1]) })
			}
		}
	}
}

func runSession(t *testing.T, root, session string) {
	dir := t.TempDir()
	for _, folder := range []string{"testdata", "scripts", "examples"} {
		if err := os.Symlink(filepath.Join(root, folder), filepath.Join(dir, folder)); err != nil {
			t.Fatal(err)
		}
	}
	for _, exchange := range strings.Split(session, "\n$ ")[1:] {
		command, shown, _ := strings.Cut(exchange, "\n")
		for _, tool := range outsideTool.FindAllStringSubmatch(command, -1) {
			if testenv.Tool(t, tool[1]); tool[1] == "python3" {
				testenv.PythonWith(t, "yaml")
			}
		}
		// TestMain has put pablo-opt on the PATH.
		script := strings.ReplaceAll(command, "go run ./cmd/", "")
		cmd := exec.Command(testenv.Tool(t, "bash"), "-o", "pipefail", "-c", script)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		ellipses := strings.NewReplacer(`\.\.\.`+"\n", ".*", "\n"+`\.\.\.`, ".*", `\.\.\.`, ".*")
		pattern := ellipses.Replace(regexp.QuoteMeta(shown))
		if shown == "" && err != nil || shown != "" && !regexp.MustCompile(`(?s)^`+pattern+`\n?$`).Match(output) {
			t.Errorf("$ %s\nended with %v, and printed:\n%s\nThe manual shows:\n%s", command, err, output, shown)
		}
	}
}

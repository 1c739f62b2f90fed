package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pablo/internal/testing/testenv"
)

const repository = "../.."

var (
	consoleBlock = regexp.MustCompile("(?s)```console(\n.*?)\n```")
	fencedBlock  = regexp.MustCompile("(?s)```.*?```")
	ourProgram   = regexp.MustCompile(`pablo-opt|pablo-cc|go run ./examples/`)
	outsideTool  = regexp.MustCompile(`(?:^|\| |&& )(cc|dot|clang\S*|python3|rustc|readelf|go) `)
)

// pages gives the text of each page of the manual, by its path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md")) // the pattern is well formed
	texts := map[string]string{}
	for _, path := range append(paths, filepath.Join(repository, "README.md")) {
		texts[path] = string(testenv.ReadFile(t, path))
	}
	return texts
}

// matches lists what the first group of a pattern matches in a text.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestManualsLinks(t *testing.T) {
	texts, notInAnchor := pages(t), regexp.MustCompile(`[^\w -]`)
	for page, text := range texts {
		for _, link := range matches(`\]\(([^):]+)\)`, fencedBlock.ReplaceAllString(text, "")) {
			path, anchor, hasAnchor := strings.Cut(link, "#")
			target := page
			if path != "" {
				target = filepath.Join(filepath.Dir(page), path)
			}
			isAnchor := func(heading string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-") == anchor
			}
			_, err := os.Stat(target)
			if err != nil || hasAnchor && !slices.ContainsFunc(matches(`(?m)^#+ (.*)`, texts[target]), isAnchor) {
				t.Errorf("%s links to %s, which does not exist", page, link)
			}
		}
	}
}

func TestManualHasEveryFlag(t *testing.T) {
	page := string(testenv.ReadFile(t, filepath.Join(repository, "docs", "command-line.md")))
	documented := matches(`(--[a-z-]+)`, page)
	for _, command := range [][]string{{"--help"}, {"run", "--help"}, {"regalloc", "--help"}} {
		flags := matches(`(?m)^  (?:-\w,|   ) (--\S+)`, testenv.Run(t, ".", "pablo-opt", command...))
		if len(flags) == 0 {
			t.Errorf("%v lists no flag", command)
		}
		for _, flag := range flags {
			if !slices.Contains(documented, flag) {
				t.Errorf("command-line.md lacks %s", flag)
			}
		}
	}
}

func TestManualHasEveryPass(t *testing.T) {
	page := string(testenv.ReadFile(t, filepath.Join(repository, "docs", "passes.md")))
	table := matches(`(?s)\| Pass \|(.*?)\n\n`, page)
	firstColumn := matches(`(?m)^\|(.*?)\|`, strings.Join(table, ""))
	if got, want := matches("`(\\w+)`", strings.Join(firstColumn, "")), passNames(0); !slices.Equal(got, want) {
		t.Errorf("passes.md lists\n%v\nbut the passes are\n%v", got, want)
	}
}

// TestManual runs the console blocks of the manual that use our programs, each in a folder that holds
// only testdata, scripts and examples. A command must print what is shown below it, where "..." stands for
// anything. If nothing is shown, it must succeed.
func TestManual(t *testing.T) {
	testenv.NeedELF(t)
	root, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	for page, text := range pages(t) {
		for _, block := range consoleBlock.FindAllStringSubmatch(text, -1) {
			if ourProgram.MatchString(block[1]) {
				t.Run(filepath.Base(page), func(t *testing.T) { t.Parallel(); runSession(t, root, block[1]) })
			}
		}
	}
}

func runSession(t *testing.T, root, session string) {
	if strings.Contains(session, "pablo-cc") {
		testenv.Clang(t)
	}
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
		// TestMain has put our commands on the PATH. The examples are built in their module.
		script := strings.ReplaceAll(command, "go run ", `go -C "$ROOT" run `)
		cmd := exec.Command(testenv.Tool(t, "bash"), "-o", "pipefail", "-c", script)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "ROOT="+root)
		output, err := cmd.CombinedOutput()
		ellipses := strings.NewReplacer(`\.\.\.`+"\n", ".*", "\n"+`\.\.\.`, ".*", `\.\.\.`, ".*")
		pattern := ellipses.Replace(regexp.QuoteMeta(shown))
		if shown == "" && err != nil || shown != "" && !regexp.MustCompile(`(?s)^`+pattern+`\n?$`).Match(output) {
			t.Errorf("$ %s\nended with %v, and printed:\n%s\nThe manual shows:\n%s", command, err, output, shown)
		}
	}
}

package view_test

import (
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/testing/testenv"
	"pablo/internal/tools/driver"
)

// emit writes a view of a source to a file, and returns its path.
func emit(t *testing.T, path string, kind driver.Kind, after string) string {
	t.Helper()
	source, err := driver.ReadSource(path, driver.LanguageOf(path), nil)
	if err != nil {
		t.Fatal(err)
	}
	job := driver.Job{Source: source, Options: pipeline.Options{Level: 2, StopAfter: after}}
	product, err := job.Make(driver.Request{Kind: kind})
	if err != nil {
		t.Fatal(err)
	}
	out := filepath.Join(t.TempDir(), "view."+string(kind))
	if err := product.Save(out); err != nil {
		t.Fatal(err)
	}
	return out
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestPictures(t *testing.T) {
	const samples = "../../../testdata/pablo/"
	for _, c := range []struct {
		path, after string
		want        []string
	}{
		{samples + "sum.pir", "parse", []string{">%total1<", "back<", ">from entry<", ">true: body<"}},
		{samples + "two-entry-loop.pir", "sched", []string{">irreducible loop ", ">B0 "}},
		{samples + "csv.pir", "ssi", []string{">%commas<"}},
		{"testdata/awkward.ll", "parse", []string{`>%\G<b><`, "</script><img>", `<b>f</b> "\N`, "a{b|c}", "&amp;"}},
		{"testdata/awkward.ll", "sched", []string{">loop loop ", "]]>"}},
	} {
		svg := testenv.Run(t, "", testenv.Tool(t, "dot"), "-Tsvg", emit(t, c.path, driver.KindDot, c.after))
		if strings.Contains(svg, "<b>") {
			t.Errorf("%s: a name became markup", c.path)
		}
		for _, want := range c.want {
			if !strings.Contains(html.UnescapeString(svg), want) {
				t.Errorf("the picture of %s after %s lacks %q", c.path, c.after, want)
			}
		}
	}
}

func TestCommentsHoldAnyName(t *testing.T) {
	const source = "define i32 @f(i32 %x) {\n  %\"a\\0A.err\" = mul i32 %x, %x\n  ret i32 %\"a\\0A.err\"\n}\n"
	path := filepath.Join(t.TempDir(), "f.ll")
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	if text := read(t, emit(t, path, driver.KindAssembly, "")); !strings.Contains(text, "# line 2: %a .err\n") {
		t.Errorf("got:\n%s", text)
	}
}

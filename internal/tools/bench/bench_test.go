package bench

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

const samples = "../../../testdata/pablo/"

func config(t *testing.T, suite Suite, files ...string) Config {
	return Config{
		Files: files, Suites: []Suite{suite}, Text: samples + "sample.txt", Clang: testenv.Clang(t), CPU: cpu.Host(),
		Samples: samples + "..", Settings: []Setting{OneCore}, TextBytes: 200_000,
		Rounds: 1, TimeCap: time.Minute, MemoryCap: 4 << 30, Progress: io.Discard,
	}
}

func peers(t *testing.T, c Config) (*Report, []string) {
	t.Helper()
	report, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, s := range report.Summary {
		names = append(names, s.Peer)
	}
	return report, names
}

func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHarness(t *testing.T) {
	testenv.NeedCPU(t, cpu.V3)
	testenv.CC(t)
	compiler := filepath.Join(t.TempDir(), "pablo-opt")
	testenv.Run(t, ".", "go", "build", "-o", compiler, "pablo/cmd/pablo-opt")

	t.Run("kernels agree", func(t *testing.T) {
		c := config(t, Kernels, samples+"csv.pir", samples+"call.pir", samples+"sum.pir")
		c.PabloOpt, c.Widths, c.MaxLLVMWidth = compiler, []int64{100, 1024}, 100
		report, names := peers(t, c)
		blockLoop := widestVectors(c.CPU).name + " block loop"
		if len(report.Failures) > 0 || !slices.Contains(names, "LLVM on iN") || !slices.Contains(names, blockLoop) ||
			slices.ContainsFunc(report.Summary, func(s Summary) bool { return s.Programs != 2 }) {
			t.Error(report.Table())
		}
	})
	t.Run("the block loop has the vectors of the level that is asked for", func(t *testing.T) {
		c := config(t, Kernels, samples+"email.pir")
		c.PabloOpt, c.Widths, c.CPU = compiler, []int64{512}, cpu.V3
		if report, names := peers(t, c); len(report.Failures) > 0 || !slices.Equal(names, []string{"AVX2 block loop"}) {
			t.Error(report.Table())
		}
	})
	t.Run("a wrong kernel is caught, and a slow peer is left out", func(t *testing.T) {
		c := config(t, Kernels, samples+"csv.pir")
		c.Widths, c.MaxLLVMWidth, c.TimeCap = []int64{64}, 64, time.Second
		c.PabloOpt = script(t, `exec "`+compiler+`" --output odd,quoted "$@"`)
		c.Clang = script(t, `[ "$1" = --version ] || sleep 60`)
		report, _ := peers(t, c)
		table := report.Table()
		if !strings.Contains(table, "LLVM on iN is left out: it took more than 1s") ||
			!strings.Contains(table, "FAILED: csv (kernel, N=64): pablo:") {
			t.Error(table)
		}
	})
	t.Run("text", func(t *testing.T) {
		testenv.Tool(t, "rg")
		c := config(t, Text, samples+"email.pir")
		c.PabloOpt = compiler
		report, names := peers(t, c)
		if table := report.Table(); len(report.Failures) > 0 || !slices.Contains(names, "wc -l") ||
			!slices.Contains(names, "ripgrep") || !strings.Contains(table, "Hyperscan") {
			t.Error(table)
		}
	})
	t.Run("specialists agree", func(t *testing.T) {
		testenv.Tool(t, "xmlwf")
		c := config(t, Grep)
		c.Suites = append(c.Suites, JSON, Lexer, XML, Positions, Latency)
		c.PabloOpt, c.Patterns, c.Settings = compiler, []string{`[a-z]+@\w`, "absent"}, []Setting{AllCores, AVX2}
		report, names := peers(t, c)
		for _, peer := range []string{"ripgrep", "plain C", "xmlwf", "copying the output", "ten calls", "pablo, one core"} {
			if len(report.Failures) > 0 || !slices.Contains(names, peer) || !strings.Contains(report.Table(), "simdjson") {
				t.Fatal(peer, report.Table())
			}
		}
	})
	t.Run("only the errors of XML are asked for", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "xml.pablo")
		for class, want := range map[string]string{"d": "", "#": "finds no error", "d'": "in a well-formed text"} {
			source := `kernel K :: [<i1>[8] b] -> [<i1> err, <i1> all] {
				all = <1>
				err = Advance(Class(b, "=")) & Class(b, "` + class + `")
			}`
			if err := os.WriteFile(file, []byte(source), 0o666); err != nil {
				t.Fatal(err)
			}
			c := config(t, XML, file)
			c.PabloOpt = compiler
			report, err := Run(t.Context(), c)
			if err == nil && report.Failures != nil {
				err = errors.New(report.Failures[0])
			}
			if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: got %v, want %q", class, err, want)
			}
		}
	})
	t.Run("a wrong count is caught, in the case that is picked", func(t *testing.T) {
		c := config(t, Lexer)
		c.Suites, c.Pick = append(c.Suites, XML), regexp.MustCompile(`scanthru.* on code|xml`)
		c.PabloOpt = script(t, `out=$("`+compiler+`" "$@") && echo "$out" | sed 's/: /: 1/g'`)
		if report, _ := peers(t, c); len(report.Cases) != 2 || len(report.Failures) != 2 {
			t.Error(report.Table())
		}
	})
	t.Run("loops agree, and a wrong one is caught", func(t *testing.T) {
		c := config(t, Loops, samples+"../loops/fastmath.c")
		c.PabloOpt, c.LoopCount, c.Pick = compiler, 100, regexp.MustCompile("f64_sum|f64_scale")
		if report, _ := peers(t, c); len(report.Cases) != 2 || len(report.Failures) > 0 {
			t.Error(report.Table())
		}
		c.PabloOpt = script(t, `sed -i 's/fadd/fsub/; s/fdiv/fmul/' "$1" && exec "`+compiler+`" "$@"`)
		if report, _ := peers(t, c); len(report.Failures) != 2 {
			t.Error(report.Table())
		}
	})
	t.Run("a hard text is piped in whole", func(t *testing.T) {
		c, piped := config(t, Hard, samples+"xml.pablo", samples+"email.pir"), filepath.Join(t.TempDir(), "piped")
		c.PabloOpt = script(t, `tee "`+piped+`" | "`+compiler+`" "$@"`)
		report, _ := peers(t, c)
		text, err := os.ReadFile(piped)
		if want := strings.Repeat(`<a b="1" `, 500_000)[:4_000_000]; string(text) != want || len(report.Cases) != 1 || report.Failures != nil {
			t.Error(len(text), err, report.Table())
		}
	})
	t.Run("half of the debug suite's compiles have metadata", func(t *testing.T) {
		c, counts := config(t, Debug, samples+"../loops/fastmath.c"), filepath.Join(t.TempDir(), "counts")
		c.PabloOpt = script(t, `echo "$1" $(grep -c DICompileUnit "$2") >>"`+counts+`"; exec "`+compiler+`" "$@"`)
		report, names := peers(t, c)
		got, err := os.ReadFile(counts)
		if string(got) != "-O0 0\n-O0 1\n-O2 0\n-O2 1\n" || !slices.Equal(names, []string{"pablo -O0 -g", "pablo -O2 -g"}) ||
			report.Summary[0].Ratios[CompileProcessorTime].Value <= 0 {
			t.Error(string(got), err, report.Table())
		}
	})
	t.Run("programs", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "nothing.ll")
		if err := os.WriteFile(file, []byte("define i32 @main() {\n  ret i32 0\n}\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		c := config(t, Programs, file)
		c.PabloOpt = compiler
		if report, names := peers(t, c); len(report.Failures) > 0 || len(names) != 3 {
			t.Error(report.Table())
		}
	})
}

func TestRatios(t *testing.T) {
	var r Report
	for _, peerSeconds := range [][]float64{{2, 4, 9}, {8, 16, 8}} {
		a, b := &Entry{Name: "ours", RunSeconds: []float64{1, 2, 1}}, &Entry{Name: "<peer>", RunSeconds: peerSeconds}
		r.Cases = append(r.Cases, Case{Suite: Text, Entries: []*Entry{a, b}, Comparisons: []Comparison{compare(a, b)}})
	}
	r.summarize()
	if got := r.Cases[0].Comparisons[0].Ratios[RunTime]; got != (Ratio{2, 2, 9}) {
		t.Errorf("the rounds give %v", got)
	}
	if got := r.Summary[0].Ratios[RunTime]; math.Abs(got.Value-4) > 1e-9 || got.Low != 2 || got.High != 8 {
		t.Errorf("the programs give %v", got)
	}
	var chart struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(r.Chart()), &chart); err != nil || !slices.Contains(chart.Texts, "text: <peer>") {
		t.Errorf("the chart has %q, %v", chart.Texts, err)
	}
}

func TestSavedReportsAreJoined(t *testing.T) {
	save := func(suite Suite, cores int) string {
		a, b := &Entry{Name: "ours", RunSeconds: []float64{1}}, &Entry{Name: "peer", RunSeconds: []float64{3}}
		c := Case{Suite: suite, Entries: []*Entry{a, b}, Comparisons: []Comparison{compare(a, b)}}
		data, err := json.Marshal(Report{Machine: Machine{Cores: cores}, Cases: []Case{c}})
		file := filepath.Join(t.TempDir(), "report.json")
		if err = errors.Join(err, os.WriteFile(file, data, 0o666)); err != nil {
			t.Fatal(err)
		}
		return file
	}
	r, err := ReadReports([]string{save(Text, 2), save(Loops, 2)})
	if err != nil || len(r.Summary) != 2 || r.Summary[1].Group != "loops" || r.Summary[1].Ratios[RunTime].Low != 3 {
		t.Errorf("got %+v, %v", r, err)
	}
	if _, err := ReadReports([]string{save(Text, 2), save(Loops, 4)}); !strings.Contains(fmt.Sprint(err), "4 cores") {
		t.Errorf("two machines give %v", err)
	}
}

// A machine without AVX-512 would not otherwise notice a fault in that half of the header.
func TestBlockLoopCompilesForAVX512(t *testing.T) {
	p, err := new(harness).readTextProgram(samples + "csv.pir")
	if err != nil {
		t.Fatal(err)
	}
	source, err := blockLoop(p.Program, 4096, widestVectors(cpu.V4))
	dir := t.TempDir()
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "kernel.c"), []byte(source), 0o666)); err != nil {
		t.Fatal(err)
	}
	assembly := testenv.Run(t, dir, testenv.Clang(t), "-O2", "-march="+march(cpu.V4), "-S", "-o", "-", "kernel.c")
	if !strings.Contains(assembly, "%zmm") {
		t.Error(assembly)
	}
}

//go:build linux && amd64

package pablo_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pablo"
	"pablo/internal/testing/testenv"
)

// statement is v[to] = v[to] OP v[from], on four variables.
type statement struct{ op, to, from int }

var operators = []struct {
	inC   string
	build func(*pablo.Builder, pablo.Value, pablo.Value) pablo.Value
}{
	{"+", (*pablo.Builder).Add}, {"-", (*pablo.Builder).Sub}, {"*", (*pablo.Builder).Mul}, {"^", (*pablo.Builder).Xor},
	{"+", (*pablo.Builder).Add}, {"^", (*pablo.Builder).Xor}, {"&", (*pablo.Builder).And}, {"|", (*pablo.Builder).Or},
}

// sample is a function of about 100 operations, which can be built or written in C. Its statements
// stand in a row, or else in a loop over an array, where every other run of them is conditional.
type sample struct {
	runs [][]statement
	loop bool
}

func newSample(seed uint64, loop bool) sample {
	r, s := rand.New(rand.NewPCG(seed, 1)), sample{loop: loop, runs: make([][]statement, 6)}
	statements := 97 // three more operations join the variables
	if loop {
		statements -= 12 // the counter takes three, the element three, and each condition two
	}
	for i := range statements {
		run := &s.runs[i*len(s.runs)/statements]
		*run = append(*run, statement{r.IntN(len(operators)), i % 4, (i + 1 + r.IntN(3)) % 4})
	}
	return s
}

func (s sample) build() *pablo.Module {
	var m pablo.Module
	b := m.Func("f", pablo.U64, pablo.Ptr, pablo.U64, pablo.U64, pablo.U64, pablo.U64)
	var v [4]pablo.Var
	for i := range v {
		v[i] = b.Var("v", b.Param(1+i))
	}
	build := func(run []statement) {
		for _, it := range run {
			b.Set(v[it.to], operators[it.op].build(b, b.Get(v[it.to]), b.Get(v[it.from])))
		}
	}
	if s.loop {
		b.For(b.Param(1), func(i pablo.Value) {
			b.Set(v[0], b.Add(b.Get(v[0]), b.Load(pablo.U64, b.Element(pablo.U64, b.Param(0), i))))
			for k := 0; k < len(s.runs); k += 2 {
				build(s.runs[k])
				b.If(b.Lt(b.Get(v[0]), b.Get(v[1])), func() { build(s.runs[k+1]) }, nil)
			}
		})
	} else {
		for _, run := range s.runs {
			build(run)
		}
	}
	b.Return(b.Add(b.Add(b.Get(v[0]), b.Get(v[1])), b.Add(b.Get(v[2]), b.Get(v[3]))))
	return &m
}

func (s sample) inC() string {
	var body strings.Builder
	for k, run := range s.runs {
		if s.loop && k%2 == 1 {
			body.WriteString("if (v0 < v1) ")
		}
		body.WriteString("{\n")
		for _, it := range run {
			fmt.Fprintf(&body, "v%d %s= v%d;\n", it.to, operators[it.op].inC, it.from)
		}
		body.WriteString("}\n")
	}
	format := "%s"
	if s.loop {
		format = "for (U i = 0, n = v0; i < n; i++) {\nv0 += p[i];\n%s}\n"
	}
	return "typedef unsigned long U;\nU f(U *p, U v0, U v1, U v2, U v3) {\n" + fmt.Sprintf(format,
		&body) + "return (v0 + v1) + (v2 + v3);\n}\n"
}

// BenchmarkCompileAgainstClang times a function from its first builder call until it can be
// called, and clang -O2 -c on the same function in C. Since much of clang's time goes to starting,
// it also times clang on an empty file.
func BenchmarkCompileAgainstClang(b *testing.B) {
	const compilesPerRound = 100
	clang, dir := testenv.Clang(b), b.TempDir()
	writeFiles(b, dir, map[string]string{"empty.c": "", "main.c": `#include <stdio.h>
		unsigned long f(), p[] = {5, 7, 11};
		int main(void) { printf("%lu", f(p, 3UL, 1234567UL, 89UL, 1011UL)); }`})
	timeClang := func(b *testing.B, file string) time.Duration {
		started := time.Now()
		testenv.Run(b, dir, clang, "-O2", "-c", file)
		return time.Since(started)
	}
	for _, shape := range []string{"straight", "loop"} {
		b.Run(shape, func(b *testing.B) {
			var ours, theirs, starting time.Duration
			for seed := uint64(0); b.Loop(); seed++ {
				s := newSample(seed, shape == "loop")
				writeFiles(b, dir, map[string]string{"f.c": s.inC()})
				theirs, starting = theirs+timeClang(b, "f.c"), starting+timeClang(b, "empty.c")

				for range compilesPerRound {
					ours += s.timeCompile(b) / compilesPerRound
				}

				got := call(b, load(b, s.build(), nil), "f", pablo.Slice([]uint64{5, 7, 11}), pablo.Int(3),
					pablo.Int(1234567), pablo.Int(89), pablo.Int(1011))
				testenv.Run(b, dir, clang, "-w", "main.c", "f.o")
				if want := testenv.Run(b, dir, "./a.out"); got.String() != want {
					b.Fatalf("sample %d gives %v, and %s from clang", seed, got, want)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.Seconds()*1e6/float64(b.N), "µs")
			b.ReportMetric(theirs.Seconds()*1e6/float64(b.N), "clang-µs")
			b.ReportMetric(starting.Seconds()*1e6/float64(b.N), "clang-empty-µs")
			b.ReportMetric(theirs.Seconds()/ours.Seconds(), "times-as-fast")
		})
	}
}

func (s sample) timeCompile(b *testing.B) time.Duration {
	started := time.Now()
	code, err := pablo.Compile(s.build(), nil)
	if err != nil {
		b.Fatal(err)
	}
	defer code.Close()
	if _, err := code.Func("f"); err != nil {
		b.Fatal(err)
	}
	return time.Since(started)
}

// BenchmarkCompile is our side of BenchmarkCompileAgainstClang alone, for profiles.
func BenchmarkCompile(b *testing.B) {
	for _, shape := range []string{"straight", "loop"} {
		b.Run(shape, func(b *testing.B) {
			b.ReportAllocs()
			var samples [16]sample
			for i := range samples {
				samples[i] = newSample(uint64(i), shape == "loop")
			}
			for i := 0; b.Loop(); i++ {
				samples[i%len(samples)].timeCompile(b)
			}
		})
	}
}

// BenchmarkCallAgainstCgo calls a function that adds two integers, in each way. This module has no cgo, so the
// peer is a program of its own, which times as many calls as ours.
func BenchmarkCallAgainstCgo(b *testing.B) {
	const callsPerRound = 1_000_000
	dir := b.TempDir()
	writeFiles(b, dir, map[string]string{"go.mod": "module peer\n", "main.go": fmt.Sprintf(`package main
// long goAdd(long, long);
// static long add(long x, long y) { return x + y; }
// static long callBack(long n) { long total = 0; while (n--) total = goAdd(total, 1); return total; }
import "C"
import "fmt"
import "os"
import "time"
//export goAdd
func goAdd(x, y C.long) C.long { return x + y }
func main() {
	started, total := time.Now(), C.long(0)
	if os.Args[1] == "out" { total = C.callBack(%[1]d) }
	for total < %[1]d { total = C.add(total, 1) }
	fmt.Print(float64(time.Since(started)) / float64(total))
}`, callsPerRound)})
	b.Setenv("CGO_ENABLED", "1")
	b.Setenv("CC", testenv.CC(b))
	testenv.Run(b, dir, testenv.Tool(b, "go"), "build")

	var m pablo.Module
	f := m.Func("add", pablo.I64, pablo.I64, pablo.I64)
	f.Return(f.Add(f.Param(0), f.Param(1)))
	m.Import("goAdd", func(x, y int) int { return x + y })
	f = m.Func("callBack", pablo.I64, pablo.I64)
	total := f.Var("total", f.Int(pablo.I64, 0))
	f.For(f.Param(0), func(pablo.Value) { f.Set(total, f.Call("goAdd", f.Get(total), f.Int(pablo.I64, 1))) })
	f.Return(f.Get(total))
	f = m.Func("addInALoop", pablo.I64, pablo.I64, pablo.I64) // of one trip, so that it is no leaf
	again, end := f.Block("again"), f.Block("end")
	x, y := f.Var("x", f.Param(0)), f.Var("y", f.Param(1))
	f.Label(again)
	f.Set(x, f.Add(f.Get(x), f.Get(y)))
	f.Set(y, f.Shr(f.Get(y), f.Int(pablo.I64, 1)))
	f.Branch(f.Eq(f.Get(y), f.Int(pablo.I64, 0)), end, again)
	f.Label(end)
	f.Return(f.Get(x))
	code, ctx := load(b, &m, nil), context.Background()
	add, leaf := find(b, code, "add"), bind[func(int, int) int](b, code, "add")
	onStack := bind[func(int, int) int](b, code, "addInALoop")
	for _, c := range []struct {
		name, peer string
		count      func(int) int
	}{
		{"Call", "in", func(n int) int {
			total := pablo.Int(0)
			for range n {
				total, _ = add.Call(ctx, total, pablo.Int(1))
			}
			return int(total.Int())
		}},
		{"Bind", "in", func(n int) (total int) {
			for range n {
				total = onStack(total, 1)
			}
			return total
		}},
		{"leaf", "in", func(n int) (total int) {
			for range n {
				total = leaf(total, 1)
			}
			return total
		}},
		{"callback", "out", bind[func(int) int](b, code, "callBack")},
	} {
		b.Run(c.name, func(b *testing.B) {
			var ours, theirs float64
			for b.Loop() {
				started := time.Now()
				if got := c.count(callsPerRound); got != callsPerRound {
					b.Fatalf("the sum is %d", got)
				}
				ours += float64(time.Since(started)) / callsPerRound
				each, err := strconv.ParseFloat(testenv.Run(b, dir, "./peer", c.peer), 64)
				if err != nil {
					b.Fatal(err)
				}
				theirs += each
			}
			b.ReportMetric(ours/float64(b.N), "ns/op")
			b.ReportMetric(theirs/float64(b.N), "cgo-ns/op")
			b.ReportMetric(ours/theirs, "of-cgo's-time")
		})
	}
}

func readSample(b *testing.B, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", "pablo", name))
	if err != nil {
		b.Fatal(err)
	}
	return string(text)
}

// compareSafepoints times a job without safepoints and with them, by turns, and reports the median
// ratio of a pair. The context could end, as one that is worth a safepoint can.
func compareSafepoints(b *testing.B, prepare func(*pablo.Options) func() error) {
	jobs := [2]func() error{prepare(nil), prepare(&pablo.Options{Safepoints: true})}
	var ratios []float64
	least := math.Inf(1)
	for round := 0; b.Loop(); round++ {
		var times [2]float64
		for _, i := range [2]int{round % 2, 1 - round%2} {
			started := time.Now()
			if err := jobs[i](); err != nil {
				b.Fatal(err)
			}
			times[i] = float64(time.Since(started))
		}
		ratios, least = append(ratios, times[1]/times[0]), min(least, times[0])
	}
	slices.Sort(ratios)
	b.ReportMetric(least, "ns/op")
	b.ReportMetric(100*(ratios[len(ratios)/2]-1), "%-more-with-safepoints")
}

// BenchmarkSafepoints runs each sample that has a loop. The others get no safepoint.
func BenchmarkSafepoints(b *testing.B) {
	for _, name := range []string{"sum", "fibonacci", "two-entry-loop", "multiply", "popcount"} {
		for _, width := range []int64{64, 256, 4096, 65536} {
			b.Run(fmt.Sprint(name, "/", width), func(b *testing.B) {
				compareSafepoints(b, func(o *pablo.Options) func() error { return numberJob(b, name, width, o) })
			})
		}
	}
	sample := readSample(b, "sample.txt")
	text := bytes.Repeat([]byte(sample), 1<<20/len(sample))
	for _, name := range []string{"csv", "uri", "call", "string"} {
		b.Run(name+"/text", func(b *testing.B) {
			compareSafepoints(b, func(o *pablo.Options) func() error {
				scanner, err := pablo.CompileScanner(pablo.Program{Text: readSample(b, name+".pir")}, o)
				if err != nil {
					b.Fatal(err)
				}
				b.Cleanup(func() { _ = scanner.Close() })
				return func() error {
					return scanner.Scan(b.Context(), bytes.NewReader(text), func(pablo.Marks) error { return nil })
				}
			})
		})
	}
}

// numberJob sets %n to a count of trips, and each other input to a pattern of bits. A sample whose
// trips follow from its width is called many times, so the cost of a call counts too.
func numberJob(b *testing.B, name string, width int64, o *pablo.Options) func() error {
	kernel, err := pablo.CompileKernel(pablo.Program{Text: readSample(b, name+".pir"), Width: width}, o)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = kernel.Close() })
	words, trips := int(width/64), 1<<25/width
	in := slices.Repeat([]uint64{0x9e3779b97f4a7c15}, words*len(kernel.Inputs()))
	out, calls, ctx := make([]uint64, words*len(kernel.Outputs())), max(trips/width, 1), b.Context()
	if i := slices.Index(kernel.Inputs(), "n"); i >= 0 {
		clear(in[i*words:][:words])
		in[i*words], calls = uint64(trips), 1
	}
	return func() (err error) {
		for i := int64(0); i < calls && err == nil; i++ {
			err = kernel.RunWords(ctx, in, out)
		}
		return err
	}
}

// BenchmarkStop times the way from cancelling a context to the return of the call, with its state.
func BenchmarkStop(b *testing.B) {
	outer := find(b, load(b, spinner(), &pablo.Options{Safepoints: true}), "outer")
	var delays []time.Duration
	for b.Loop() {
		ctx, cancel := context.WithCancel(b.Context())
		cancelled := make(chan time.Time, 1)
		time.AfterFunc(time.Millisecond, func() {
			cancelled <- time.Now()
			cancel()
		})
		if _, err := outer.Call(ctx, new(progress).args()...); err == nil {
			b.Fatal("the call was not stopped")
		}
		delays = append(delays, time.Since(<-cancelled))
	}
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(delays[len(delays)/2].Seconds()*1e6, "median-µs")
	b.ReportMetric(delays[len(delays)*99/100].Seconds()*1e6, "p99-µs")
}

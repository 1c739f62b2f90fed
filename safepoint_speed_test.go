//go:build linux && amd64

package pablo_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pablo"
)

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

package amd64_test

import (
	"bytes"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/internal/base/diag"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/tools/driver"
)

const testdata = "../../../../testdata/"

var workloads = flag.String("workloads", "", "a `folder` of more .ll files to take through MinIR")

func load(t testing.TB, path string) *driver.Source {
	t.Helper()
	source, err := driver.ReadSource(path, driver.LanguageOf(path), nil)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func minIR(text []byte) *driver.Source {
	return &driver.Source{Name: "test.min", Language: driver.MinIR, Text: text}
}

func compile(source *driver.Source, options pipeline.Options, request driver.Request) ([]byte, error) {
	job := driver.Job{Source: source, Options: options, Warn: func(*diag.Error) {}}
	product, err := job.Make(request)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = product(&out)
	return out.Bytes(), err
}

func mustCompile(t testing.TB, source *driver.Source, options pipeline.Options, request driver.Request) []byte {
	t.Helper()
	out, err := compile(source, options, request)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

var toObject = driver.Request{Kind: driver.KindObject}

func toMinIR(stage driver.Stage) driver.Request {
	return driver.Request{Kind: driver.KindMinIR, MinIRRequest: driver.MinIRRequest{Stage: stage}}
}

func glob(t testing.TB, patterns ...string) (paths []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern)
		if len(found) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		paths = append(paths, found...)
	}
	return paths
}

func TestRoundTripOfKernels(t *testing.T) {
	for _, path := range glob(t, testdata+"pablo/*.pir") {
		roundTrip(t, path, pipeline.Options{Level: 2, Width: 64})
		roundTrip(t, path, pipeline.Options{Level: 0, Width: 100})
		roundTrip(t, path, pipeline.Options{Level: 2, Width: 100_000, CPU: cpu.V4})
	}
}

func TestRoundTripOfPrograms(t *testing.T) {
	paths := glob(t, testdata+"llvm/run/*.ll", testdata+"opt/*.ll")
	holdsAssembly := func(path string) bool { return strings.HasPrefix(filepath.Base(path), "assembly") }
	paths = slices.DeleteFunc(paths, holdsAssembly) // which MinIR refuses
	if *workloads != "" {
		paths = append(paths, glob(t, filepath.Join(*workloads, "*.ll"))...)
	}
	for _, path := range paths {
		roundTrip(t, path, pipeline.Options{Level: 0})
		roundTrip(t, path, pipeline.Options{Level: 2})
		roundTrip(t, path, pipeline.Options{Level: 2, CPU: cpu.V4})
	}
}

// roundTrip finishes each export with no options, since the file must carry them.
func roundTrip(t *testing.T, path string, options pipeline.Options) {
	t.Run(fmt.Sprintf("%s/O%d/%v/%d",
		filepath.Base(path), options.Level, options.CPU, options.Width), func(t *testing.T) {
		source := load(t, path)
		direct := mustCompile(t, source, options, toObject)
		for _, stage := range []driver.Stage{driver.StageLower, driver.StageRegalloc} {
			exported := minIR(mustCompile(t, source, options, toMinIR(stage)))
			if !bytes.Equal(mustCompile(t, exported, pipeline.Options{}, toObject), direct) {
				t.Errorf("MinIR after %s gives another object than a direct compile", stage)
			}
		}
	})
}

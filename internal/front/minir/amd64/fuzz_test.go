package amd64_test

import (
	"bytes"
	"errors"
	"testing"

	"pablo/internal/base/diag"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/tools/driver"
)

// FuzzRead takes any text as far as it will go. What is refused must be refused with a place,
// and what is written must be read and proved again.
func FuzzRead(f *testing.F) {
	primes, aliasing := load(f, testdata+"minir/primes.ll"), load(f, testdata+"minir/aliasing.min")
	f.Add(aliasing.Text)
	for _, stage := range driver.Stages {
		f.Add(mustCompile(f, aliasing, pipeline.Options{Stress: 1}, toMinIR(stage)))
		f.Add(mustCompile(f, primes, pipeline.Options{Level: 2, Stress: 1}, toMinIR(stage)))
	}
	f.Add(mustCompile(f, load(f, testdata+"pablo/sum.pir"), pipeline.Options{Level: 2, Width: 512, CPU: cpu.V4},
		toMinIR("")))
	f.Add(bytes.ReplaceAll(mustCompile(f, primes, pipeline.Options{Level: 2}, toMinIR("")), []byte("cond: b, target:"),
		[]byte("cond: b, misspelt:")))
	f.Add([]byte("x: &x {registers: [A, B]}\ntarget: {classes: {C: {<<: *x}}}\n" +
		"functions: [{label: f, bbs: [{label: b, ops: [{op: o, defs: [v.C], k: !!binary AA==}]}]}]\n"))

	f.Fuzz(func(t *testing.T, text []byte) {
		options := pipeline.Options{Level: 2, Verify: true}
		for _, request := range []driver.Request{{Kind: driver.KindAssembly}, toMinIR(driver.StageSpill),
			toMinIR(driver.StageRegalloc)} {
			out, err := compile(minIR(text), options, request)
			if _, placed := errors.AsType[*diag.Error](err); err != nil && !placed {
				t.Fatalf("a fault has no place: %v", err)
			}
			if err != nil || request.Kind != driver.KindMinIR {
				continue
			}
			again, err := compile(minIR(out), options, toMinIR(driver.StageRegalloc))
			if err != nil && request.Stage == driver.StageRegalloc {
				t.Fatalf("%v in what was written:\n%s", err, out)
			}
			if request.Stage == driver.StageRegalloc && !bytes.Equal(again, out) {
				t.Fatalf("a proof changes\n%s\ninto\n%s", out, again)
			}
		}
	})
}

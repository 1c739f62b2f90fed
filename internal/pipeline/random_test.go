package pipeline_test

// Random programs with loops, jumps, calls and overlapping pointers must give the same status
// natively as their unoptimized graphs give in the interpreter. A failure leaves its program in a file.

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
	"pablo/internal/target/cpu"
)

var (
	firstProgram = flag.Uint64("first", 1, "seed of TestRandomPrograms' first program")
	programCount = flag.Uint64("programs", 100, "how many programs TestRandomPrograms tries")
)

func TestRandomPrograms(t *testing.T) {
	if !jit.Supported() {
		t.Skip("this host cannot run x86-64 code")
	}
	for seed := *firstProgram; seed < *firstProgram+*programCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source := randomProgram(seed)
			defer keepIfFailed(t, seed, source)
			want, err := interp.RunMain(t.Context(), compile(t, source, pipeline.Options{StopAfter: "optimize"}), "test")
			if err != nil {
				t.Fatal(err)
			}
			for _, options := range []pipeline.Options{{Level: 2}, {Level: int(min(seed%8, 2)), Stress: seed % 3 * seed, CPU: cpu.Host()}} {
				if got, err := runNatively(t, source, options); got != want || err != nil {
					t.Fatalf("-O%d, stress %d: main gives %d, %v; want %d", options.Level, options.Stress, got, err, want)
				}
			}
		})
	}
}

func keepIfFailed(t *testing.T, seed uint64, source []byte) {
	if t.Failed() {
		path := filepath.Join(os.TempDir(), fmt.Sprintf("pablo-random-%d.ll", seed))
		if err := os.WriteFile(path, source, 0o600); err != nil {
			t.Fatal(err)
		}
		t.Logf("the program is in %s", path)
	}
}

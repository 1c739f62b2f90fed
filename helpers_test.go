//go:build amd64 && (linux || darwin || windows)

package pablo_test

import (
	"testing"

	"pablo"
)

const stressGoroutines = 16

// load compiles a source for the length of a test.
func load(t testing.TB, source pablo.Source, o *pablo.Options) *pablo.Code {
	t.Helper()
	code, err := pablo.Compile(source, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := code.Close(); err != nil {
			t.Error(err)
		}
	})
	return code
}

func find(t testing.TB, code *pablo.Code, name string) *pablo.Func {
	t.Helper()
	f, err := code.Func(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func call(t testing.TB, code *pablo.Code, name string, args ...pablo.Scalar) pablo.Scalar {
	t.Helper()
	result, err := find(t, code, name).Call(t.Context(), args...)
	if err != nil {
		t.Fatalf("%s%v: %v", name, args, err)
	}
	return result
}

// atEachEffort compiles a source three ways, with the compiler checking itself.
func atEachEffort(t *testing.T, source pablo.Source, check func(*testing.T, *pablo.Code)) {
	t.Helper()
	t.Run("Full", func(t *testing.T) { check(t, load(t, source, &pablo.Options{Verify: true})) })
	t.Run("Quick", func(t *testing.T) {
		check(t, load(t, source, &pablo.Options{Effort: pablo.Quick, CPU: pablo.Baseline, Verify: true}))
	})
	t.Run("Least", func(t *testing.T) { check(t, load(t, source, &pablo.Options{Effort: pablo.Least, Verify: true})) })
}

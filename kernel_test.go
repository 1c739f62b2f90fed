//go:build amd64 && (linux || darwin || windows)

package pablo_test

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"pablo"
)

const sumAndMix = `
	%sum = add %a, %b
	%moved = shl %a, 3
	%mix = xor %moved, %b`

func loadKernel(t testing.TB, p pablo.Program) *pablo.Kernel {
	t.Helper()
	kernel, err := pablo.CompileKernel(p, &pablo.Options{Verify: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = kernel.Close() })
	return kernel
}

// numberOf reads words, the lowest first.
func numberOf(words []uint64) *big.Int {
	n := new(big.Int)
	for _, word := range slices.Backward(words) {
		n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(word))
	}
	return n
}

func TestKernelsAgreeWithMathBig(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, width := range []int64{1, 63, 64, 65, 256, 1000, 20_001} {
		kernel := loadKernel(t, pablo.Program{Text: sumAndMix, Width: width, Inputs: []string{"b", "a"}, Outputs: []string{"sum", "mix"}})
		if got := fmt.Sprint(kernel.Width(), kernel.Inputs(), kernel.Outputs()); got != fmt.Sprint(width, " [b a] [sum mix]") {
			t.Fatal(got)
		}
		words, modulus := int(width+63)/64, new(big.Int).Lsh(big.NewInt(1), uint(width))
		in, out := make([]uint64, 2*words), make([]uint64, 2*words)
		for i := range in {
			in[i], out[i] = r.Uint64(), r.Uint64()
		}
		b, a := numberOf(in[:words]), numberOf(in[words:])
		sum, mix := new(big.Int).Add(a, b), new(big.Int).Lsh(a, 3)
		want := fmt.Sprint([]*big.Int{sum.Mod(sum, modulus), mix.Mod(mix.Xor(mix, b), modulus)}, nil)

		err := kernel.RunWords(t.Context(), in, out)
		if fmt.Sprint([]*big.Int{numberOf(out[:words]), numberOf(out[words:])}, err) != want {
			t.Errorf("width %d: RunWords is wrong (error %v)", width, err)
		}
		negative := a.Sub(a, new(big.Int).Lsh(modulus, 64))
		if outputs, err := kernel.Run(t.Context(), b, negative); fmt.Sprint(outputs, err) != want {
			t.Errorf("width %d: Run is wrong (error %v)", width, err)
		}
	}
}

func TestKernelRefuses(t *testing.T) {
	kernel, one, words := loadKernel(t, pablo.Program{Text: sumAndMix, Width: 128}), big.NewInt(1), make([]uint64, 8)
	_, err := kernel.Run(t.Context(), one)
	wantError(t, err, "kernel has 2 inputs")
	_, err = kernel.Run(t.Context(), one, nil)
	wantError(t, err, "input 2 of kernel is nil")
	wantError(t, kernel.RunWords(t.Context(), words[:3], words[4:]), "takes 4 words and gives 4, but the buffers hold 3 and 4")
	wantError(t, kernel.RunWords(t.Context(), words[:4], words[3:7]), "overlap")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := kernel.RunWords(cancelled, words[:4], words[4:]); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
	if err := errors.Join(kernel.Close(), kernel.Close()); err != nil {
		t.Error(err)
	}
	if _, err := kernel.Run(t.Context(), one, one); !errors.Is(err, pablo.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

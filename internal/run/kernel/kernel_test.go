package kernel_test

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
	"pablo/internal/testing/kerneltest"
)

func TestPackIsModular(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int64{1, 63, 64, 65, 128, 1000} {
		s := kernel.Signature{Width: width}
		var values []*big.Int
		for range 50 {
			v := big.NewInt(random.Int64()>>random.IntN(64) - 2)
			values = append(values, v.Lsh(v, random.UintN(uint(2*width))), new(big.Int).Neg(v))
		}
		words := make([]uint64, s.Words()*int64(len(values)))
		s.Pack(words, values)
		for i, got := range s.Unpack(words) {
			if want := new(big.Int).Mod(values[i], new(big.Int).Lsh(big.NewInt(1), uint(width))); got.Cmp(want) != 0 {
				t.Errorf("%#x at width %d became %#x", values[i], width, got)
			}
		}
	}
}

func TestDefaultName(t *testing.T) {
	for path, want := range map[string]string{
		"dir/two-entry-loop.pir": "two_entry_loop", "2x.v1.pir": "_2x_v1", "xor.pir": "xor_",
		"é": "_", "-": "kernel", ".pir": "kernel",
	} {
		if got := kernel.DefaultName(path); got != want || !kernel.IsIdentifier(got) {
			t.Errorf("%q gave %q, want %q", path, got, want)
		}
	}
}

// Each kernel but the first breaks the ABI in a way that kerneltest must see.
func TestBrokenKernels(t *testing.T) {
	if !jit.Supported() || runtime.GOOS != "linux" {
		t.Skip("needs native code whose faults can be caught")
	}
	const load, store = "0fb607", "488906c3" // movzx eax, byte [rdi]; mov [rsi], rax; ret
	for code, want := range map[string]string{
		load + store:            "",
		"488b07" + store:        "above the width",     // mov rax, [rdi]
		"0fb602" + store:        "depends on junk",     // movzx eax, byte [rdx]
		load + "f617" + store:   "wrote to its inputs", // not byte [rdi]
		"8a4708" + load + store: "bad memory access",   // mov al, [rdi+8]
		"8a46ff" + load + store: "bad memory access",   // mov al, [rsi-1]
		"884240" + load + store: "bad memory access",   // mov [rdx+64], al
	} {
		bytes, _ := hex.DecodeString(code)
		var f obj.File
		f.Add(obj.Symbol{Name: "k", Kind: obj.Function, Defined: true, Code: &obj.Code{Bytes: bytes}})
		size := []obj.Chunk{{Bytes: []byte{64}}}
		f.Add(obj.Symbol{Name: "k" + kernel.ScratchSuffix, Defined: true, Size: 8, Chunks: size})
		k, err := kernel.Load(&f, kernel.Signature{Name: "k", Width: 8, Inputs: []string{"a"}, Outputs: []string{"b"}})
		if err != nil {
			t.Fatal(err)
		}
		outputs, err := kerneltest.Run(k, []*big.Int{big.NewInt(-2)})
		worked := err == nil && outputs[0].Int64() == 254
		if want == "" && !worked || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, %v; want %q", code, outputs, err, want)
		}
		if err := k.Call(nil, nil, nil); err == nil {
			t.Error("a call without buffers was allowed")
		}
		if err := k.Close(); err != nil {
			t.Error(err)
		}
	}
}

package emulate

import (
	"math/bits"
	"strings"
	"testing"

	"pablo/internal/obj"
)

// call runs lines, which are split at semicolons, with a buffer in rdi and x in rsi.
func call(lines string, buffer Arg, x uint64) (uint64, error) {
	var assembly string
	for line := range strings.SplitSeq(lines+"; ret; .cfi_endproc", "; ") {
		assembly += strings.Replace(line, " ", "\t", 1) + "\n"
	}
	file := &obj.File{}
	file.Add(obj.Symbol{Name: "f", Code: &obj.Code{Assembly: []byte(assembly)}})
	p, err := Load(file)
	if err != nil {
		return 0, err
	}
	p.MaxSteps = 100
	return p.Call("f", buffer, Int(x))
}

func TestFaults(t *testing.T) {
	const threeWords = "movl $7, %eax; kmovb %eax, %k1; "
	for lines, want := range map[string]string{
		"movq 16(%rdi), %rax":                        "",
		"movq 17(%rdi), %rax":                        "outside the buffer of argument 1",
		"movb -1(%rdi), %al":                         "outside the buffer of argument 1",
		"movq %rax, (%rdi)":                          "read-only",
		threeWords + "vmovdqu64 (%rdi), %zmm0{%k1}":  "",
		threeWords + "vmovdqu64 8(%rdi), %zmm0{%k1}": "outside",
		"pxor 1(%rdi), %xmm0":                        "not aligned",
		"movq %rax, -136(%rsp)":                      "red zone",
		"xorl %ebx, %ebx":                            "does not restore",
		"imull %eax, %eax; sete %al":                 "undefined",
		"call f":                                     "stack is not aligned",
		"jmp f":                                      "too long",
		"addps %xmm0, %xmm0":                         "does not know",
	} {
		_, err := call(lines, Slice(make([]uint64, 3)).ReadOnly(), 0)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", lines, err, want)
		}
	}
}

// The well-known matrices, since no other test can check this instruction on most machines.
func TestAffineTransformation(t *testing.T) {
	const x = 0x0123456789ABCDEF
	for matrix, want := range map[uint64]uint64{
		0x0102040810204080: x,
		0x8040201008040201: bits.ReverseBytes64(bits.Reverse64(x)),
		0x0001020408102040: x << 1 & 0xFEFEFEFEFEFEFEFE,
	} {
		got, err := call("vmovq %rsi, %xmm0; vgf2p8affineqb $0, (%rdi){1to2}, %xmm0, %xmm0; vmovq %xmm0, %rax",
			Slice([]uint64{matrix}), x)
		if got != want || err != nil {
			t.Errorf("matrix %#x gives %#x, %v; want %#x", matrix, got, err, want)
		}
	}
}

func TestLibrary(t *testing.T) {
	const calling = "pushq %rsi; movq %rsi, %r8; movl $3, %edx; "
	for lines, want := range map[string]string{
		"call memset":                      "***def",
		"leaq 2(%rdi), %rsi; call memmove": "cdedef",
		"leaq 3(%rdi), %rsi; call memcpy":  "defdef",
		"call memset; movb %r8b, 5(%rax)":  "***de" + string([]byte{byte(noise(8))}),
		"xorl %edx, %edx; call memcpy":     "abcdef",
	} {
		buffer := []byte("abcdef")
		if _, err := call(calling+lines+"; popq %rsi", Slice(buffer), '*'); err != nil || string(buffer) != want {
			t.Errorf("%s: got %q, %v; want %q", lines, buffer, err, want)
		}
	}
}

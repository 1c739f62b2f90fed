// Package cpu names the x86-64 extensions that generated code may use.
package cpu

import (
	"fmt"
	"slices"
	"strings"

	host "golang.org/x/sys/cpu"
)

// Features is a set of extensions beyond the x86-64 baseline, which has SSE2. Those of one function
// may also bar it from a part of the baseline.
type Features uint64

// Each of these gates only its own instructions. The table in list.go names them.
const (
	POPCNT Features = 1 << iota
	CX16
	BMI
	BMI2
	LZCNT
	MOVBE
	FMA
	AVX
	sse3
	ssse3
	sse41
	sse42
	crc32
	f16c
	avx2
	avx512f
	avx512bw
	avx512cd
	avx512dq
	avx512vl
	vbmi
	vbmi2
	gfni
	vpopcntdq
	bitalg
	aes
	vaes
	pclmul
	vpclmulqdq
	sha
	vnni
	avxvnni
	ifma
	avxifma

	// NoSSE bars all work in the vector registers, and so all floats. It stands for the lack of SSE2.
	NoSSE
	// NoVectorRegisters, on top of that, bars even saving a caller's.
	NoVectorRegisters
	// NoX87 bars the x87 registers.
	NoX87
	// NoImplicitVectors keeps the vector registers for the floats and vectors of the source.
	NoImplicitVectors
	// These cut longer vectors into pieces at a call.
	passesXMM
	passesYMM
	// These keep longer vectors out of the loops that are vectorized.
	PrefersXMM
	PrefersYMM

	// Bars are the features that take away.
	Bars = NoSSE | NoVectorRegisters | NoX87 | NoImplicitVectors | passesXMM | passesYMM | PrefersXMM | PrefersYMM
)

// Vector code uses each of these groups only if it has all of it.
const (
	SSSE3  = sse3 | ssse3
	SSE41  = SSSE3 | sse41
	SSE4   = SSE41 | sse42 | crc32
	AVX2   = SSE4 | AVX | avx2
	AVX512 = AVX2 | FMA | f16c | avx512f | avx512bw | avx512cd | avx512dq | avx512vl
	VBMI   = vbmi | vbmi2 | gfni // on top of AVX512; no level includes it
)

// OnRequest are the extensions that a function of LLVM IR uses only where an intrinsic asks.
const OnRequest = aes | vaes | pclmul | vpclmulqdq | sha | vnni | avxvnni | ifma | avxifma

// The levels of the System V ABI.
const (
	Baseline Features = 0
	V2                = SSE4 | POPCNT | CX16
	V3                = V2 | AVX2 | BMI | BMI2 | LZCNT | MOVBE | FMA | f16c
	V4                = V3 | AVX512
)

// levels are the values of --cpu, from the greatest down.
var levels = [...]struct {
	features Features
	name     string
}{{V4 | VBMI, "x86-64-v4+vbmi"}, {V4, "x86-64-v4"}, {V3, "x86-64-v3"}, {V2, "x86-64-v2"}, {Baseline, "x86-64"}}

// Has reports whether f includes all of want.
func (f Features) Has(want Features) bool { return f&want == want }

// OffersVectors reports whether the compiler may use vector registers for its own ends, such as a copy.
func (f Features) OffersVectors() bool { return f&(NoSSE|NoImplicitVectors) == 0 }

// VectorBits is the width of the widest integer vector register.
func (f Features) VectorBits() int {
	switch {
	case f.Has(AVX512):
		return 512
	case f.Has(AVX2):
		return 256
	}
	return 128
}

// RegisterBits is the width of the vector registers. With AVX but no AVX2, we fill them only to cross a call.
func (f Features) RegisterBits() int {
	if f.Has(AVX) {
		return max(f.VectorBits(), 256)
	}
	return f.VectorBits()
}

// PassedVectorBits is the width of the widest register in which a vector crosses a call.
func (f Features) PassedVectorBits() int {
	switch {
	case f.Has(passesXMM):
		return 128
	case f.Has(passesYMM):
		return min(f.RegisterBits(), 256)
	}
	return f.RegisterBits()
}

func (f Features) level() (i int) {
	for !f.Has(levels[i].features) {
		i++
	}
	return i
}

// Level is the greatest value of --cpu that f includes.
func (f Features) Level() Features { return levels[f.level()].features }

// String gives the name that Parse reads back as f.Level().
func (f Features) String() string { return levels[f.level()].name }

// Parse reads a value of --cpu.
func Parse(name string) (Features, error) {
	if name == "native" {
		return Host(), nil
	}
	for _, level := range levels {
		if name == level.name {
			return level.features, nil
		}
	}
	return 0, fmt.Errorf("unknown CPU %q: use one of %s", name, strings.Join(Names(), ", "))
}

// Names lists what Parse takes.
func Names() (names []string) {
	for _, level := range slices.Backward(levels[:]) {
		names = append(names, level.name)
	}
	return append(names, "native")
}

// Host is what this machine can run. It is Baseline on other architectures.
func Host() Features {
	x, level := &host.X86, hostLevel()
	features := level
	for _, e := range [...]struct {
		bit, needs Features
		isPresent  bool
	}{
		{aes, V2, x.HasAES}, {pclmul, V2, x.HasPCLMULQDQ}, {vpclmulqdq, V3, x.HasVPCLMULQDQ},
		{avxvnni, V3, x.HasAVXVNNI}, {avxifma, V3, x.HasAVXIFMA}, {vaes, V4, x.HasAVX512VAES},
		{vnni, V4, x.HasAVX512VNNI}, {ifma, V4, x.HasAVX512IFMA},
		{vpopcntdq, V4, x.HasAVX512VPOPCNTDQ}, {bitalg, V4, x.HasAVX512BITALG},
	} {
		if e.isPresent && level.Has(e.needs) {
			features |= e.bit
		}
	}
	return features
}

func hostLevel() Features {
	x := &host.X86
	switch {
	case !x.HasSSSE3 || !x.HasSSE41 || !x.HasSSE42 || !x.HasPOPCNT || !x.HasCX16:
		return Baseline
	case !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasFMA:
		return V2
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512CD || !x.HasAVX512DQ || !x.HasAVX512VL:
		return V3
	case !x.HasAVX512VBMI || !x.HasAVX512VBMI2 || !x.HasAVX512GFNI:
		return V4
	}
	return V4 | VBMI
}

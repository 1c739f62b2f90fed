// Package cpu names the x86-64 extensions that generated code may use.
package cpu

import (
	"fmt"

	host "golang.org/x/sys/cpu"
)

// Features is a set of extensions beyond the x86-64 baseline, which has SSE2. Those of one function
// may also bar it from a part of the baseline.
type Features uint16

const (
	// SSE4 is all of x86-64-v2: SSSE3, SSE4.1, SSE4.2, POPCNT and CMPXCHG16B.
	SSE4 Features = 1 << iota
	// AVX2 is all that x86-64-v3 adds: AVX2, BMI1, BMI2, FMA, LZCNT and MOVBE.
	AVX2
	// AVX512 is all that x86-64-v4 adds: AVX-512 F, BW, CD, DQ and VL.
	AVX512
	// VBMI is AVX-512 VBMI, VBMI2 and GFNI, which no level includes.
	VBMI

	// NoSSE bars the vector registers, and so all floats.
	NoSSE
	// NoX87 bars the x87 registers.
	NoX87
	// NoImplicitVectors keeps the vector registers for the floats and vectors of the source.
	NoImplicitVectors

	// Bars are the features that take away.
	Bars = NoSSE | NoX87 | NoImplicitVectors
)

// The levels of the System V ABI.
const (
	Baseline Features = 0
	V2                = SSE4
	V3                = V2 | AVX2
	V4                = V3 | AVX512
)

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

// String gives the name that Parse reads back as f.
func (f Features) String() string {
	switch {
	case f.Has(VBMI):
		return "x86-64-v4+vbmi"
	case f.Has(V4):
		return "x86-64-v4"
	case f.Has(V3):
		return "x86-64-v3"
	case f.Has(V2):
		return "x86-64-v2"
	}
	return "x86-64"
}

// Parse reads a value of --cpu.
func Parse(name string) (Features, error) {
	if name == "native" {
		return Host(), nil
	}
	for _, f := range []Features{Baseline, V2, V3, V4, V4 | VBMI} {
		if name == f.String() {
			return f, nil
		}
	}
	return 0, fmt.Errorf("unknown CPU %q: use x86-64, x86-64-v2, x86-64-v3, x86-64-v4, x86-64-v4+vbmi or native", name)
}

// Host is what this machine can run. It is Baseline on other architectures.
func Host() Features {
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

package cpu

import (
	"cmp"
	"slices"
	"strings"
)

// Processor is what LLVM knows of a processor by its name. The zero value is none.
type Processor struct {
	features    Features
	vectorWidth int // that it prefers
}

var processors = [...]struct {
	Processor
	names string
}{
	{Processor{V2, 512}, "x86-64-v2 nehalem corei7 westmere silvermont slm goldmont goldmont-plus tremont"},
	{Processor{V2 | AVX, 512}, "sandybridge corei7-avx ivybridge core-avx-i btver2 bdver1 bdver2 bdver3"},
	{Processor{V3, 512}, `x86-64-v3 haswell core-avx2 broadwell skylake alderlake raptorlake meteorlake arrowlake
		arrowlake-s lunarlake pantherlake wildcatlake gracemont sierraforest grandridge clearwaterforest
		bdver4 znver1 znver2 znver3`},
	{Processor{V3 | avx512f | avx512cd, 512}, "knl knm"},
	{Processor{V4, 256}, "x86-64-v4 skylake-avx512 skx cascadelake cooperlake cannonlake"},
	{Processor{V4 | VBMI, 256}, `icelake-client icelake-server rocketlake tigerlake sapphirerapids emeraldrapids
		graniterapids graniterapids-d diamondrapids novalake`},
	{Processor{V4 | VBMI, 512}, "znver4 znver5"},
}

// Named finds a processor. Like LLVM, it takes one that it does not know for the baseline.
func Named(name string) Processor {
	for _, p := range processors {
		if strings.Contains(p.names, name) && slices.Contains(strings.Fields(p.names), name) {
			return p.Processor
		}
	}
	return Processor{Baseline, 512}
}

// Request is what the attributes of one function say of its processor. Zero fields say nothing.
type Request struct {
	CPU, Tune         Processor
	Extensions        Change
	PreferredWidth    int // "prefer-vector-width"
	NeededWidth       int // "min-legal-vector-width", but at least 1
	NoImplicitVectors bool
}

// Merge adds what other says.
func (r *Request) Merge(other *Request) {
	r.CPU, r.Tune = cmp.Or(other.CPU, r.CPU), cmp.Or(other.Tune, r.Tune)
	r.Extensions = r.Extensions.Then(other.Extensions)
	r.PreferredWidth = cmp.Or(other.PreferredWidth, r.PreferredWidth)
	r.NeededWidth = cmp.Or(other.NeededWidth, r.NeededWidth)
	r.NoImplicitVectors = r.NoImplicitVectors || other.NoImplicitVectors
}

// Resolve gives the features of the function in a module for base, and the width in which LLVM would
// pass its vectors. Its PassedVectorBits are the same, unless it lacks the instructions for so many.
func (r *Request) Resolve(base Features) (own Features, passedBits int) {
	own = (base | r.CPU.features).With(r.Extensions)
	if r.NoImplicitVectors {
		own |= NoImplicitVectors
	}
	processor := cmp.Or(r.CPU, Processor{base, 256})
	preferred := cmp.Or(r.PreferredWidth, r.Tune.vectorWidth, processor.vectorWidth)
	theirs := processor.features.With(r.Extensions)
	avoidsZMM := theirs.Has(avx512vl) && preferred < 512 && r.NeededWidth != 0 && r.NeededWidth <= 256
	switch {
	case !theirs.Has(AVX):
		return own | passesXMM, 128
	case !theirs.Has(avx512f) || avoidsZMM:
		return own | passesYMM, 256
	}
	return own, 512
}

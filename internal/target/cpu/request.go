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

// What processors have beyond their level.
const (
	crypto     = aes | pclmul
	longCrypto = crypto | sha | vaes | vpclmulqdq
	iceLake    = V4 | VBMI | longCrypto | vpopcntdq | bitalg | vnni | ifma
	xeonPhi    = V3 | crypto | avx512f | avx512cd
)

var processors = [...]struct {
	Processor
	names string
}{
	{Processor{V2, 512}, "x86-64-v2 nehalem corei7"},
	{Processor{V2 | pclmul, 512}, "westmere silvermont slm"},
	{Processor{V2 | crypto | sha, 512}, "goldmont goldmont-plus tremont"},
	{Processor{V2 | AVX | pclmul, 512}, "sandybridge corei7-avx"},
	{Processor{V2 | AVX | pclmul | f16c, 512}, "ivybridge core-avx-i"},
	{Processor{V2 | AVX | crypto, 512}, "btver2 bdver1 bdver2 bdver3"},
	{Processor{V3, 512}, "x86-64-v3"},
	{Processor{V3 | pclmul, 512}, "haswell core-avx2 broadwell"},
	{Processor{V3 | crypto, 512}, "skylake bdver4"},
	{Processor{V3 | crypto | sha, 512}, "znver1 znver2"},
	{Processor{V3 | longCrypto, 512}, "znver3"},
	{Processor{V3 | longCrypto | gfni | avxvnni, 512}, `alderlake raptorlake meteorlake arrowlake
		arrowlake-s lunarlake pantherlake wildcatlake gracemont sierraforest grandridge clearwaterforest`},
	{Processor{xeonPhi, 512}, "knl knm"},
	{Processor{V4, 256}, "x86-64-v4"},
	{Processor{V4 | crypto, 256}, "skylake-avx512 skx"},
	{Processor{V4 | crypto | vnni, 256}, "cascadelake cooperlake"},
	{Processor{V4 | crypto | sha | vbmi | ifma, 256}, "cannonlake"},
	{Processor{iceLake, 256}, "icelake-client icelake-server rocketlake tigerlake"},
	{Processor{iceLake | avxvnni, 256}, `sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids
		novalake`},
	{Processor{iceLake, 512}, "znver4"},
	{Processor{iceLake | avxvnni, 512}, "znver5"},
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

// WithWholeAVX512 takes AVX-512 F for the whole group, with all lengths of vector. Every processor that
// has the one has the other, but for the Xeon Phi. It leaves a request that names that, or denies a part.
func (r Request) WithWholeAVX512(base Features) Request {
	whole := r.Extensions
	whole.short = false
	if named := r.CPU.features; named != Baseline && !named.Has(avx512f) {
		// -march=native lists all that its processor lacks, which says nothing of the one that this function is for.
		whole.removed &^= avx512bw | avx512cd | avx512dq | avx512vl
	}
	hasFoundation := (base | r.CPU.features).With(whole).Has(avx512f)
	if hasFoundation && whole.removed&AVX512 == 0 && r.CPU.features != xeonPhi {
		r.Extensions = whole.Then(Change{added: AVX512})
	}
	return r
}

// Resolve gives the features of the function in a module for base, and the width in which LLVM would
// pass its vectors. Its PassedVectorBits are the same, unless it has only a part of AVX-512.
func (r *Request) Resolve(base Features) (own Features, passedBits int) {
	own = (base | r.CPU.features).With(r.Extensions)
	if r.NoImplicitVectors {
		own |= NoImplicitVectors
	}
	processor := cmp.Or(r.CPU, Processor{base, 256})
	preferred := cmp.Or(r.PreferredWidth, r.Tune.vectorWidth, processor.vectorWidth)
	switch says := r.PreferredWidth != 0 || r.CPU.features.Has(avx512f); {
	case says && preferred < 256:
		own |= PrefersXMM
	case says && preferred < 512:
		own |= PrefersYMM
	}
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

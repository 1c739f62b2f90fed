package cpu

import (
	"slices"
	"strings"
)

// implies gives, by LLVM's names, the extensions that come with each.
var implies = map[string][]string{
	"sse2": {"sse"}, "sse3": {"sse2"}, "ssse3": {"sse3"}, "sse4.1": {"ssse3"}, "sse4.2": {"sse4.1"},
	"cx16": {"cx8"}, "gfni": {"sse2"}, "avx": {"sse4.2"}, "avx2": {"avx"}, "fma": {"avx"}, "f16c": {"avx"},
	"avx512f": {"avx2", "fma", "f16c"}, "avx512bw": {"avx512f"}, "avx512cd": {"avx512f"}, "avx512dq": {"avx512f"},
	"avx512vl": {"avx512f"}, "avx512vbmi": {"avx512bw"}, "avx512vbmi2": {"avx512bw"},
}

// levels lists the parts of each level, which also needs the levels before it.
var levels = [...]struct {
	feature Features
	parts   []string
}{
	{SSE4, []string{"sse4.2", "popcnt", "cx16"}},
	{AVX2, []string{"avx2", "bmi", "bmi2", "fma", "lzcnt", "movbe"}},
	{AVX512, []string{"avx512bw", "avx512cd", "avx512dq", "avx512vl"}},
	{VBMI, []string{"avx512vbmi", "avx512vbmi2", "gfni"}},
}

// Change is what a function's own list of extensions does to those of its module.
type Change struct {
	Added   Features
	Removed Features // a bar in it is set, since that is how it takes away
}

// List is a list of extensions that has been read: true for one that it grants, false for one that it denies.
type List map[string]bool

// ParseList reads a value of LLVM's "target-features", such as "+avx2,-fma". Later entries win.
func ParseList(text string) List {
	l := List{}
	for entry := range strings.SplitSeq(text, ",") {
		if name, denied := strings.CutPrefix(entry, "-"); denied {
			l.deny(name)
		} else {
			l.grant(strings.TrimPrefix(entry, "+"))
		}
	}
	return l
}

func (l List) grant(name string) {
	l[name] = true
	for _, implied := range implies[name] {
		l.grant(implied)
	}
}

func (l List) deny(name string) {
	if l.denies(name) {
		return // and so is all that needs it
	}
	l[name] = false
	for other, implied := range implies {
		if slices.Contains(implied, name) {
			l.deny(other)
		}
	}
}

func (l List) denies(name string) bool {
	granted, listed := l[name]
	return listed && !granted
}

// Change adds the levels of which l grants every part, and removes those of which it denies any.
func (l List) Change() (c Change) {
	if l.denies("sse2") || l["soft-float"] {
		c.Removed |= NoSSE
	}
	lost := c.Removed != 0
	for _, level := range levels {
		lost = lost || slices.ContainsFunc(level.parts, l.denies) || level.feature == AVX512 && l.denies("evex512")
		if lost {
			c.Removed |= level.feature
		} else if !slices.ContainsFunc(level.parts, func(part string) bool { return !l[part] }) {
			c.Added |= level.feature
		}
	}
	if l.denies("x87") || l["soft-float"] {
		c.Removed |= NoX87
	}
	return c
}

// VectorBits is the width of the registers in which other compilers pass vectors under l.
func (l List) VectorBits() int {
	switch {
	case l["avx512f"] && !l.denies("evex512"):
		return 512
	case l["avx"]:
		return 256
	}
	return 128
}

// With is f after a change. A level counts only on top of those before it.
func (f Features) With(c Change) Features {
	f = (f|c.Added)&^c.Removed | c.Removed&Bars
	whole := f & Bars
	for _, level := range levels {
		if !f.Has(level.feature) {
			break
		}
		whole |= level.feature
	}
	return whole
}

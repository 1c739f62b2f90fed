package cpu

import "strings"

// inverted are the bits that stand for the lack of an extension. Within a Change they stand for its presence.
const inverted = NoVectorRegisters | NoSSE | NoX87

// What comes with an extension, itself included.
const (
	withSSE2    = NoVectorRegisters | NoSSE
	withAVX     = withSSE2 | SSE4 | AVX
	withAVX2    = withAVX | avx2
	withAVX512F = withAVX2 | FMA | f16c | avx512f
)

// extensions are known by LLVM's names. One with no bit counts only for what it implies.
var extensions = [...]struct {
	name         string
	bit, implies Features
}{
	{"x87", NoX87, 0}, {"sse", NoVectorRegisters, 0}, {"sse2", NoSSE, NoVectorRegisters},
	{"sse3", sse3, withSSE2}, {"ssse3", ssse3, withSSE2 | sse3},
	{"sse4.1", sse41, withSSE2 | sse3 | ssse3}, {"sse4.2", sse42, withSSE2 | SSE41 | crc32},
	{"crc32", crc32, 0},
	{"popcnt", POPCNT, 0}, {"cx16", CX16, 0},
	{"bmi", BMI, 0}, {"bmi2", BMI2, 0}, {"lzcnt", LZCNT, 0}, {"movbe", MOVBE, 0},
	{"avx", AVX, withAVX}, {"avx2", avx2, withAVX}, {"fma", FMA, withAVX}, {"f16c", f16c, withAVX},
	{"fma4", 0, withAVX}, {"xop", 0, withAVX}, {"sm3", 0, withAVX}, {"sha512", 0, withAVX2}, {"sm4", 0, withAVX2},
	{"aes", aes, withSSE2}, {"pclmul", pclmul, withSSE2}, {"sha", sha, withSSE2},
	{"vaes", vaes, withAVX2 | aes}, {"vpclmulqdq", vpclmulqdq, withAVX | pclmul},
	{"avxvnni", avxvnni, withAVX2}, {"avxifma", avxifma, withAVX2},
	{"avx512f", avx512f, withAVX512F}, {"avx512bw", avx512bw, withAVX512F}, {"avx512cd", avx512cd, withAVX512F},
	{"avx512dq", avx512dq, withAVX512F}, {"avx512vl", avx512vl, withAVX512F}, {"gfni", gfni, withSSE2},
	{"avx512vbmi", vbmi, withAVX512F | avx512bw}, {"avx512vbmi2", vbmi2, withAVX512F | avx512bw},
	{"avx512vpopcntdq", vpopcntdq, withAVX512F}, {"avx512bitalg", bitalg, withAVX512F | avx512bw},
	{"avx512vnni", vnni, withAVX512F}, {"avx512ifma", ifma, withAVX512F},
}

// lookUp gives nothing for a name that means nothing to us.
func lookUp(name string) (bit, implies Features) {
	for _, e := range extensions {
		if e.name == name {
			return e.bit, e.implies
		}
	}
	switch {
	case strings.HasPrefix(name, "avx10"):
		return 0, withAVX512F | AVX512
	case strings.HasPrefix(name, "avx512"):
		return 0, withAVX512F
	case strings.HasPrefix(name, "avx"):
		return 0, withAVX2
	}
	return 0, 0
}

// Change is what a list of extensions does to a set of features.
type Change struct {
	added, removed Features
	short          bool // AVX-512 lacks its longest vectors, so we have none of it
}

// ParseList reads a value of LLVM's "target-features", such as "+avx2,-fma". Later entries win.
func ParseList(text string) (c Change) {
	short, soft := false, false
	for entry := range strings.SplitSeq(text, ",") {
		name, denied := strings.CutPrefix(strings.TrimPrefix(entry, "+"), "-")
		switch bit, implies := lookUp(name); {
		case name == "evex512":
			short = denied
		case name == "soft-float":
			soft = !denied
		case name == "crc32" && denied: // we use it only where it is asked for
		case denied:
			c = c.Then(denying(bit))
		default:
			c = c.Then(Change{added: bit | implies})
		}
	}
	c.short = short
	if soft {
		c = c.Then(denying(NoVectorRegisters | NoX87))
	}
	return c
}

// denying removes some extensions, and all that need them.
func denying(bits Features) Change {
	c := Change{removed: bits}
	for _, e := range extensions {
		if e.implies&bits != 0 {
			c.removed |= e.bit
		}
	}
	return c
}

// Then is c followed by next.
func (c Change) Then(next Change) Change {
	return Change{c.added&^next.removed | next.added, c.removed&^next.added | next.removed, c.short || next.short}
}

// With is f after a change.
func (f Features) With(c Change) Features {
	if c.short {
		c = c.Then(denying(avx512f))
	}
	return ((f^inverted)&^c.removed | c.added) ^ inverted
}

// Beyond lists, for ParseList, the extensions that f has and base lacks.
func (f Features) Beyond(base Features) string {
	var names []string
	for _, e := range extensions {
		if (f^inverted)&^(base^inverted)&e.bit != 0 {
			names = append(names, "+"+e.name)
		}
	}
	return strings.Join(names, ",")
}

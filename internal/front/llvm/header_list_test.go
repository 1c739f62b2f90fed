package llvm_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pablo/internal/testing/testenv"
)

// headerFeatures gives the extensions of each of clang's headers, by the start of its name.
var headerFeatures = map[string]string{
	"xmm": "sse2", "emm": "sse2", "pmm": "sse3", "tmm": "ssse3", "smm": "sse4.2", "popcnt": "popcnt", "crc32": "sse4.2",
	"avx": "avx", "avx2": "avx2", "fma": "fma", "f16c": "f16c", "bmi": "bmi", "bmi2": "bmi2", "lzcnt": "lzcnt",
	"adx": "adx", "adc": "sse2", "__wmmintrin_aes": "aes", "__wmmintrin_pclmul": "pclmul", "sha": "sha",
	"gfni": "gfni,avx512bw,avx512vl", "vaes": "vaes,avx512f", "vpclmulqdq": "vpclmulqdq,avx512f", "avxvnni": "avxvnni",
	"avx512f": "avx512f", "avx512bw": "avx512bw", "avx512dq": "avx512dq", "avx512cd": "avx512cd", "avx512vl": "avx512vl",
	"avx512vlbw": "avx512vl,avx512bw", "avx512vldq": "avx512vl,avx512dq", "avx512vlcd": "avx512vl,avx512cd",
	"avx512vbmi": "avx512vbmi", "avx512vbmivl": "avx512vbmi,avx512vl",
	"avx512vbmi2": "avx512vbmi2", "avx512vlvbmi2": "avx512vbmi2,avx512vl",
	"avx512vnni": "avx512vnni", "avx512vlvnni": "avx512vnni,avx512vl",
	"avx512ifma": "avx512ifma", "avx512ifmavl": "avx512ifma,avx512vl",
	"avx512vpopcntdq": "avx512vpopcntdq", "avx512vpopcntdqvl": "avx512vpopcntdq,avx512vl",
	"avx512bitalg": "avx512bitalg", "avx512vlbitalg": "avx512bitalg,avx512vl",
}

var (
	lineMarker = regexp.MustCompile(`(?m)^# \d+ "(?:.*/)?(\w+?)(?:intrin)?\.h".*$`)
	attribute  = regexp.MustCompile(`__attribute__ ?\(\((?:[^()]|\([^()]*\))*\)\)`)
	function   = regexp.MustCompile(`static\s+(?:__)?inline(?:__)?\s+([\w\s]+?)\s+(_\w+)\s*\(([^)]*)\)\s*\{`)
	macro      = regexp.MustCompile(`(?m)^#define (_(?:mm\d*_|k|cvt|bextr)\w+)\(([^)]*)\)`)
	lastWord   = regexp.MustCompile(`\w+\s*$`)
	errorLine  = regexp.MustCompile(`(?m)^cases\.c:(\d+):\d+: error`)
	// These have no one right result, change the processor's state, or are MMX's.
	notCompared = regexp.MustCompile(`undefined|cast(ps|pd|si)(128_..(256|512)|256_..512)|csr$|monitor|mwait|malloc|` +
		`free|_mm_.*_(pi|pu)\d+(x2)?(_|$)|_mm_cvt.*(pi|pu)\d|alignr_pi|_m_p|cvt.*ph_ps|cvtsh_ss`)
	// These are macros for others, and do not say what they take.
	synonyms = regexp.MustCompile(`i32lo|loaddup|_mm_test_(all|mix)|_mm256_permutexvar_(epi32|ps)`)
)

// headerIntrinsic is a function or a macro of immintrin.h.
type headerIntrinsic struct {
	name, features string
	isVoid         bool
	params         []headerParam
}

// headerParam has no type if it must be a constant.
type headerParam struct{ name, typ string }

func preprocess(t *testing.T, clang, text string, flags ...string) string {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "x.c"), []byte("#include <immintrin.h>\n"+text))
	return testenv.Run(t, dir, clang, append(flags, "-E", "x.c")...)
}

func listHeaders(t *testing.T, clang string) (list []headerIntrinsic) {
	text := preprocess(t, clang, "", "-dD")
	markers := lineMarker.FindAllStringSubmatchIndex(text, -1)
	var uses strings.Builder
	var macros []headerIntrinsic
	var inHeader = map[string]string{}
	for i, m := range markers[:len(markers)-1] {
		inHeader[text[m[2]:m[3]]] += text[m[1]:markers[i+1][0]]
	}
	for header, features := range headerFeatures {
		part := attribute.ReplaceAllString(inHeader[header], "")
		for _, f := range function.FindAllStringSubmatch(part, -1) {
			h := headerIntrinsic{name: f[2], features: features, isVoid: f[1] == "void"}
			for param := range strings.SplitSeq(f[3], ",") {
				if typ := strings.TrimSpace(lastWord.ReplaceAllString(param, "")); typ != "" {
					h.params = append(h.params, headerParam{typ: typ})
				}
			}
			if !strings.Contains(f[0], "__m64") {
				list = append(list, h)
			}
		}
		for _, f := range macro.FindAllStringSubmatch(part, -1) {
			isVoid := strings.Contains(f[1], "scatter") || strings.Contains(f[1], "prefetch")
			h := headerIntrinsic{name: f[1], features: features, isVoid: isVoid}
			var args []string
			for param := range strings.SplitSeq(f[2], ",") {
				h.params, args = append(h.params, headerParam{name: param}), append(args, fmt.Sprint("ARG", len(args)))
			}
			macros = append(macros, h)
			fmt.Fprintf(&uses, "USE_OF %s(%s)\n", h.name, strings.Join(args, ","))
		}
	}
	for i, expansion := range strings.Split(preprocess(t, clang, uses.String(), "-P"), "USE_OF")[1:] {
		macros[i].readCasts(expansion)
	}
	list = slices.DeleteFunc(append(list, macros...), func(h headerIntrinsic) bool {
		return notCompared.MatchString(h.name) || synonyms.MatchString(h.name)
	})
	slices.SortFunc(list, func(a, b headerIntrinsic) int { return strings.Compare(a.name, b.name) })
	return list
}

var castOfArgument = regexp.MustCompile(`\((__[mv]\w+|[\w ]+\*)\) ?\(*ARG(\d)`)

// readCasts takes the types of a macro's parameters from what it casts them to.
func (h *headerIntrinsic) readCasts(expansion string) {
	for _, cast := range castOfArgument.FindAllStringSubmatch(expansion, -1) {
		h.params[cast[2][0]-'0'].typ = cast[1]
	}
	switch h.name {
	case "_mm_insert_ps":
		h.params[0].typ, h.params[1].typ = "__m128", "__m128"
	case "_mm_cmp_ps", "_mm_cmp_pd", "_mm_cmp_ss", "_mm_cmp_sd":
		h.features = "avx"
	}
}

// indexParam is the parameter that has a gather's or scatter's indices, or -1.
func (h *headerIntrinsic) indexParam() int {
	if !strings.Contains(h.name, "gather") && !strings.Contains(h.name, "scatter") {
		return -1
	}
	pointer := slices.IndexFunc(h.params, func(p headerParam) bool { return strings.HasSuffix(p.typ, "*") })
	isVector := func(p headerParam) bool { return strings.HasPrefix(p.typ, "__") && !strings.Contains(p.typ, "mask") }
	if after := slices.IndexFunc(h.params[pointer:], isVector); after >= 0 {
		return pointer + after
	}
	return pointer - 1
}

var (
	floatType  = regexp.MustCompile(`^(const )?(float|__m\d+(_u)?|__v\d+sf)( const)?$`)
	doubleType = regexp.MustCompile(`^(const )?(double|__m\d+d(_u)?|__v\d+df)( const)?$`)
)

// pool names the member of the driver's struct from which parameter i is loaded.
func (h *headerIntrinsic) pool(i int) string {
	switch typ, isExtreme := h.params[i].typ, strings.Contains(h.name, "reduce_m"); {
	case i == h.indexParam() && strings.Contains(h.name, "_i32"):
		return "indices32"
	case i == h.indexParam():
		return "indices64"
	case floatType.MatchString(typ) && isExtreme: // which promise to have no NaN
		return "finiteFloats"
	case doubleType.MatchString(typ) && isExtreme:
		return "finiteDoubles"
	case floatType.MatchString(typ):
		return "floats"
	case doubleType.MatchString(typ):
		return "doubles"
	}
	return "bits"
}

// headerCase is a line of C that defines a function which calls an intrinsic. Its name has a # for its number.
type headerCase struct {
	*headerIntrinsic
	call, text string
}

// constantLimits are what an immediate may be below. A case is tried with each, and clang says which will do.
var constantLimits = []int{256, 32, 16, 8, 4, 2}

func (h *headerIntrinsic) newCase(r *rand.Rand, attempt int) headerCase {
	var loads strings.Builder
	var args []string
	qualifier := [...]string{"", "volatile "}[r.IntN(2)] // which keeps an operand from being folded
	for i, p := range h.params {
		switch name := strings.ToLower(strings.Trim(p.name, "_ ")); {
		case strings.HasSuffix(p.typ, "*"):
			args = append(args, fmt.Sprintf("(%s)(out + %d)", p.typ, 2048+64*i))
		case p.typ != "":
			fmt.Fprintf(&loads, "%s a%d = *(%s%[1]s *)&in->%[4]s[%[2]d]; ", p.typ, i, qualifier, h.pool(i))
			args = append(args, fmt.Sprint("a", i))
		case h.indexParam() >= 0:
			args = append(args, fmt.Sprint(1<<r.IntN(4)))
		case name == "r":
			args = append(args, fmt.Sprint([...]int{8 + r.IntN(4), 8, 4}[attempt%3]))
		default:
			args = append(args, fmt.Sprint(r.IntN(constantLimits[attempt])))
		}
	}
	call := h.name + "(" + strings.Join(args, ", ") + ")"
	body := "RESULT(" + call + ")"
	if h.isVoid {
		body = call + "; return 0"
	}
	return headerCase{h, call, fmt.Sprintf(`CASE(#, "%s") { %s%s; }`, h.features, &loads, body)}
}

// validCases makes up to two cases of each intrinsic that clang accepts.
func validCases(t *testing.T, clang string, r *rand.Rand, list []headerIntrinsic) (valid []headerCase) {
	var all []headerCase
	for i := range list {
		hasConstant := slices.ContainsFunc(list[i].params, func(p headerParam) bool { return p.typ == "" })
		for attempt := range constantLimits {
			if attempt == 0 || hasConstant {
				all = append(all, list[i].newCase(r, attempt))
			}
		}
	}
	check := exec.CommandContext(t.Context(), clang, "-fsyntax-only", "-w", "-ferror-limit=0", "-fno-caret-diagnostics",
		"-DSIDE=any", "cases.c")
	check.Dir = writeCases(t, all)
	complaints, _ := check.CombinedOutput()
	isInvalid, count := map[string]bool{}, map[string]int{}
	for _, m := range errorLine.FindAllSubmatch(complaints, -1) {
		isInvalid[string(m[1])] = true
	}
	for i, c := range all {
		if !isInvalid[fmt.Sprint(i+2)] && count[c.name] < 2 {
			valid = append(valid, c)
			count[c.name]++
		}
	}
	for _, h := range list {
		if count[h.name] == 0 {
			t.Errorf("found no way to call %s", h.name)
		}
	}
	return valid
}

// writeCases gives a new directory with cases.c, whose line n+2 is case n.
func writeCases(t *testing.T, cases []headerCase) string {
	dir, text := t.TempDir(), bytes.NewBufferString("#include \"cases.h\"\n")
	for i, c := range cases {
		fmt.Fprintln(text, strings.Replace(c.text, "#", fmt.Sprint(i), 1))
	}
	writeFile(t, filepath.Join(dir, "cases.h"), testenv.ReadFile(t, testdata+"headers/cases.h"))
	writeFile(t, filepath.Join(dir, "cases.c"), text.Bytes())
	return dir
}

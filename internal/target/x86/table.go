package x86

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// The table gives each operation a mnemonic and its forms. In a mnemonic, % stands for the
// size suffix, ? for the condition, and @ for the x or y that tells a vector's length.
//
// A form reads "arguments: opcode options". The arguments follow Intel's opcode maps:
//
//	          in reg   in rm   in rm, or memory   in vvvv   elsewhere
//	general   G        R       E                  B         Z in the opcode, r implied
//	vector    V        U       W                  H         L in the immediate
//	mask      K        P       Q                  N
//
// M is memory, X memory with a vector index, I an immediate and J a symbol. h and k are a mask, in a
// vector or a mask register, that is not named a second time.
// A register's own name requires it. = marks a
// result, and ^ is a source in the first result's register. A suffix gives an argument's
// width where that is not the instruction's size: b w d q t x y for 1 2 4 8 10 16 32 bytes,
// and /2 /4 /8 for a share of the size.
//
// An opcode is [prefix.][escape.]byte[/digit][+ModRM]. At size 1 its lowest bit is cleared.
// The options are those of form.setOption.

// traits are facts about an operation in all its forms.
type traits uint8

const (
	readsFlags traits = 1 << iota
	writesFlags
	keepsCarry
	commutes
	pure // its result depends on its arguments alone, and it is cheap to repeat
	needsFramePointer
	x87
	private // MinIR cannot have it
)

type operation struct {
	name     string
	mnemonic string
	texts    []string
	forms    atomic.Pointer[[]form] // parsed on first use, as a run needs few of them
	traits   traits
	clobbers uint8
}

// table is indexed by mir.Op. It has room for its rows from the start, so that start-up copies none.
var table = make([]operation, constantOps, 1024)

// plainName is a mnemonic without the marks that it ends in.
func plainName(mnemonic string) string {
	return strings.Replace(strings.TrimRight(mnemonic, "%@"), "?", "cc", 1)
}

// define makes the next operation.
func define(mnemonic string, t traits, forms ...string) mir.Op {
	table = append(table, operation{})
	return defineAs(mir.Op(len(table)-1), mnemonic, t, forms...)
}

// defineAs gives an operation its forms.
func defineAs(op mir.Op, mnemonic string, t traits, forms ...string) mir.Op {
	table[op] = operation{name: plainName(mnemonic), mnemonic: mnemonic, texts: forms, traits: t}
	return op
}

func formsOf(op mir.Op) []form {
	if forms := table[op].forms.Load(); forms != nil {
		return *forms
	}
	return parseForms(op)
}

func parseForms(op mir.Op) []form {
	entry := &table[op]
	forms := make([]form, len(entry.texts))
	for i, text := range entry.texts {
		forms[i] = parseForm(op, entry.mnemonic, text)
	}
	entry.forms.CompareAndSwap(nil, &forms) // all who race must get the same
	return *entry.forms.Load()
}

// series defines an operation for each item, and gives the first. The others are found by their offset from it.
func series[T any](items []T, defineOne func(i int, item T) mir.Op) mir.Op {
	first := defineOne(0, items[0])
	for i := 1; i < len(items); i++ {
		defineOne(i, items[i])
	}
	return first
}

// named gives op a name of its own, where its mnemonic will not do.
func named(name string, op mir.Op) mir.Op {
	table[op].name = name
	return op
}

func parseForm(op mir.Op, mnemonic, text string) form {
	f := form{op: op, name: mnemonic, digit: -1}
	for i := range f.at {
		f.at[i] = -1
	}
	params, encoding, _ := strings.Cut(text, ":")
	f.params = make([]param, 0, strings.Count(params, " ")+1)
	for word := range strings.FieldsSeq(params) {
		p := parseParam(word)
		if p.place == asResult {
			p.kinds = f.params[0].kinds
		}
		if word[0] == 'X' {
			f.quirks |= vectorIndex
		}
		f.at[p.place] = int8(len(f.params))
		f.accepts |= signature(p.kinds) << (8 * len(f.params))
		f.params = append(f.params, p)
	}
	opcode, options, _ := strings.Cut(strings.TrimSpace(encoding), " ")
	if opcode != "" && opcode != "-" {
		f.setOpcode(opcode)
	}
	for option := range strings.FieldsSeq(options) {
		f.setOption(option)
	}
	f.needsEVEX |= cpu.AVX512 | f.needs
	if f.encodable == 0 {
		f.encodable = legacy
	}
	return f
}

var paramLetters = [...]param{
	'G': {kinds: kindGPR, place: inReg},
	'R': {kinds: kindGPR, place: inRM},
	'E': {kinds: kindGPR | kindMemory, place: inRM},
	'B': {kinds: kindGPR, place: inV},
	'Z': {kinds: kindGPR, place: inOpcode},
	'V': {kinds: kindVec, place: inReg},
	'U': {kinds: kindVec, place: inRM},
	'W': {kinds: kindVec | kindMemory, place: inRM},
	'H': {kinds: kindVec, place: inV},
	'L': {kinds: kindVec, place: inImm},
	'K': {kinds: kindMask, place: inReg},
	'P': {kinds: kindMask, place: inRM},
	'Q': {kinds: kindMask | kindMemory, place: inRM},
	'N': {kinds: kindMask, place: inV},
	'M': {kinds: kindMemory, place: inRM},
	'X': {kinds: kindMemory, place: inRM},
	'I': {kinds: kindImm, place: inImm},
	'J': {kinds: kindSymbol},
}

var paramWidths = map[string]width{
	"": whole, "b": 1, "w": 2, "d": 4, "q": 8, "t": 10, "x": 16, "y": 32, "/2": half, "/4": quarter, "/8": eighth,
}

func parseParam(word string) param {
	word, isResult := strings.CutPrefix(word, "=")
	var p param
	switch {
	case word == "^":
		p.place = asResult
	case word == "r":
		p.kinds = kindGPR
	case word == "h":
		p.kinds = kindVec
	case word == "k":
		p.kinds = kindMask
	case word == "cl":
		p = param{kinds: kindGPR, fixed: RCX, width: 1, shown: true}
	case word == "xmm0":
		p = param{kinds: kindVec, fixed: XMM0, shown: !isResult}
	case word[0] == 'r':
		p = param{kinds: kindGPR, fixed: generalRegister(word)}
	default:
		p = paramLetters[word[0]]
		p.width = paramWidths[word[1:]]
		p.shown = true
	}
	if isResult {
		p.role = mir.Def
	}
	return p
}

func generalRegister(name string) mir.Reg {
	return RAX + mir.Reg(slices.Index(gprNames[3][:], name))
}

func (f *form) setOpcode(text string) {
	text, trailer, hasTrailer := strings.Cut(text, "+")
	if hasTrailer {
		f.trailer = hexByte(trailer)
	}
	text, digit, hasDigit := strings.Cut(text, "/")
	if hasDigit {
		f.digit = int8(hexByte(digit))
	}
	f.opcode = hexByte(text[len(text)-2:])
	for part := range strings.SplitSeq(text[:len(text)-2], ".") {
		if i := slices.Index([]string{"66", "F3", "F2"}, part); i >= 0 {
			f.prefix = uint8(i + 1)
		}
		if i := slices.Index([]string{"0F", "0F38", "0F3A"}, part); i >= 0 {
			f.escape = uint8(i + 1)
		}
	}
}

func hexByte(text string) uint8 {
	value, err := strconv.ParseUint(text, 16, 8)
	if err != nil {
		panic("x86: bad byte in the table: " + text)
	}
	return uint8(value)
}

func hex(value int) string { return strconv.FormatInt(int64(0x100+value), 16)[1:] }

var quirkNames = map[string]quirks{
	"avx1": firstAVX,
	"W1":   wide, "L1": longVEX, "merges": mergesUpper, "self": bothFields,
	"bcst": broadcasts, "nomask": unmasked, "lock": lockable, "reversible": reversible, "sized": sizeInOpcode,
	"vex1": wideVEX, "namevex": namesVEX, "er": rounds, "sae": silences,
}

func (f *form) setOption(option string) {
	key, value, _ := strings.Cut(option, "=")
	switch key {
	case "needs": // extensions, by LLVM's names
		f.needs = cpu.Baseline.With(cpu.ParseList(value))
	case "v2": // the vector group of that level
		f.needs = cpu.SSE4
	case "v3":
		f.needs = cpu.AVX2
	case "v4":
		f.needs = cpu.AVX512
	case "sse4": // the encodings that it has; legacy if none is named
		f.needs = cpu.SSE41
		fallthrough
	case "sse":
		f.encodable |= legacy
		f.quirks |= sse
	case "vex":
		f.encodable |= vex
	case "evex1":
		f.quirks |= wideEVEX
		fallthrough
	case "evex":
		f.encodable |= evex
	case "ssse3":
		f.needs = cpu.SSSE3
	case "vbmi", "vbmi2":
		f.needs = cpu.Baseline.With(cpu.ParseList("avx512" + key))
	case "unit":
		f.unit = hexByte(value)
	case "size": // any of b w d q x y z
		for _, letter := range value {
			f.sizes |= 1 << strings.IndexRune("bwdqxyz", letter)
		}
	case "name":
		f.name = value
	case "ename":
		f.nameEVEX = value
	case "store":
		f.store = hexByte(value)
	case "destroys":
		f.destroys = append(f.destroys, generalRegister(value))
	default:
		quirk := quirkNames[key]
		if quirk == 0 {
			panic("x86: bad option in the table: " + option)
		}
		f.quirks |= quirk
	}
}

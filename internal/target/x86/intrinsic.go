package x86

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// Intrinsic is a row of intrinsicRows: an instruction that a program asks for by name.
type Intrinsic struct {
	Name    string
	Results []graph.Type
	// Params are LLVM's. Those that are not constants are the operands of its node.
	Params []IntrinsicParam

	Op      mir.Op
	Other   mir.Op // if set, the same with the first two sources exchanged
	Size    int
	Sources []int // which operand each of the instruction's sources is
	Cond    Cond  // of a last result that is an I1
	// Folds is the source that may be memory, or -1, and FoldedBytes how much of it is then read.
	Folds, FoldedBytes int

	IsEffect   bool
	Joins      bool // its first two results are the halves of LLVM's first
	InMask     bool // its result is in a mask register
	Discards   bool // the instruction has a result before those that are wanted
	Fused      bool // it is a multiply-add, which has forms for negated sources
	Alternates bool // likewise, but it subtracts in the even lanes
	Lanewise   bool // a mask on it would choose among all the lanes of its result
	IsAligned  bool // its memory operand must be, even with AVX

	index  int
	halves bool // the row before does the same for each half
}

// IntrinsicParam is a parameter of an intrinsic. Its Type is Void if its Role says all that is needed.
type IntrinsicParam struct {
	Type graph.Type
	Role Role
}

// Role is what a parameter is to the instruction.
type Role byte

// The roles, by their letters in a row.
const (
	Source      Role = 0
	AnyLanes    Role = 'V' // a source of which only the size is given
	Memory      Role = 'p'
	Count       Role = 'n'
	Immediate   Role = 'i'
	RoundingArg Role = 'r'
	SilenceArg  Role = 's'
	MergingMask Role = 'k'
	ZeroingMask Role = 'z'
	Passthrough Role = '~'
)

// IsConstant reports whether a parameter goes into the Aux of the node.
func (r Role) IsConstant() bool { return r == Immediate || r == RoundingArg || r == SilenceArg }

// IntrinsicCall is the Aux of an intrinsic's node.
type IntrinsicCall int64

const (
	immediateShift = 16
	roundingShift  = 24
)

// Call is a call of i with no immediate and no rounding mode.
func (i *Intrinsic) Call() IntrinsicCall { return IntrinsicCall(i.index) }

// WithImmediate adds an immediate to c.
func (c IntrinsicCall) WithImmediate(imm uint8) IntrinsicCall {
	return c | IntrinsicCall(imm)<<immediateShift
}

// WithRounding adds a rounding mode to c.
func (c IntrinsicCall) WithRounding(r Rounding) IntrinsicCall {
	return c | IntrinsicCall(r+1)<<roundingShift
}

// Intrinsic is the one that c calls.
func (c IntrinsicCall) Intrinsic() *Intrinsic { return intrinsicAt(int(uint16(c))) }

// IsRounded reports whether c has a rounding mode, and so no memory operand.
func (c IntrinsicCall) IsRounded() bool { return c>>roundingShift != 0 }

// AppendConstants appends the arguments that stand for c's immediate and rounding mode.
func (c IntrinsicCall) AppendConstants(args []Arg) []Arg {
	if c.Intrinsic().has(Immediate) {
		args = append(args, Imm(int64(uint8(c>>immediateShift))))
	}
	if r := Rounding(c >> roundingShift); r != 0 {
		args = append(args, Rounded(r-1))
	}
	return args
}

func init() {
	ir.IntrinsicName = func(aux int64) string { return IntrinsicCall(aux).Intrinsic().Name }
}

type intrinsicRow struct {
	text   string
	step   int // among the lengths, or -1 if its family has only one
	half   int
	parsed atomic.Pointer[Intrinsic]
}

var intrinsicIndex = sync.OnceValues(func() (rows []*intrinsicRow, byName map[string]int) {
	byName = make(map[string]int, 1024)
	for _, family := range intrinsicRows {
		first, width := len(rows), 0
		expand(family, func(member string, step int) {
			if step == 0 {
				width = len(rows) - first + 1
			}
			if !strings.Contains(family, "[") {
				step = -1
			}
			if name, _, _ := strings.Cut(member, "|"); !strings.Contains(name, "-") {
				byName[name] = len(rows)
			}
			rows = append(rows, &intrinsicRow{text: member, step: step, half: len(rows) - width})
		})
	}
	return rows, byName
})

// LookupIntrinsic finds one by what follows "llvm.x86." in its name. It gives nil if there is none.
func LookupIntrinsic(name string) *Intrinsic {
	_, byName := intrinsicIndex()
	if index, ok := byName[name]; ok {
		return intrinsicAt(index)
	}
	return nil
}

func intrinsicAt(index int) *Intrinsic {
	rows, _ := intrinsicIndex()
	row := rows[index]
	if row.parsed.Load() == nil {
		row.parsed.Store(parseIntrinsic(index, row))
	}
	return row.parsed.Load()
}

func parseIntrinsic(index int, row *intrinsicRow) *Intrinsic {
	cells := append(strings.Split(row.text, "|"), "")
	i := &Intrinsic{Name: cells[0], Op: Named(cells[1]), Size: 16 << max(row.step, 0), index: index}
	length := i.Size
	results, params, _ := strings.Cut(cells[2], "=")
	order := ""
	for option := range strings.FieldsSeq(cells[3]) {
		if digits, ok := strings.CutPrefix(option, "order="); ok {
			order = digits
		} else {
			i.setOption(option)
		}
	}
	i.halves = i.halves && row.step == 1
	lanes := 8 * i.Size
	for word := range strings.FieldsSeq(params) {
		p := IntrinsicParam{Type: typeNamed(word, length, lanes)}
		if strings.Contains("Vpnirskz~", word) {
			p.Role = Role(word[0])
		}
		if p.Type.IsVector() && len(i.Params) == 0 {
			lanes = p.Type.Lanes()
		}
		if isShort := row.step == 0 || row.step == 1; !isShort || p.Role != RoundingArg && p.Role != SilenceArg {
			i.Params = append(i.Params, p)
		}
	}
	for word := range strings.FieldsSeq(results) {
		if i.Results = append(i.Results, typeNamed(word, length, lanes)); word == "L" {
			i.Results, i.Joins = append(i.Results, graph.I32), true
		}
		i.InMask = word[0] == 'K'
	}
	i.IsEffect = i.IsEffect || len(i.Results) == 0
	i.findSources(order)
	i.describeForm()
	return i
}

func (i *Intrinsic) setOption(option string) {
	switch key, value, _ := strings.Cut(option, "="); key {
	case "size": // of the instruction, if not the length
		i.Size, _ = strconv.Atoi(value)
	case "if":
		i.Cond = Cond(slices.Index(condNames[:], value))
	case "or":
		i.Other = Named(value)
	case "effect":
		i.IsEffect = true
	case "discards":
		i.Discards = true
	case "alternates":
		i.Alternates, i.Fused = true, true
	case "fused":
		i.Fused = true
	case "halves": // AVX without AVX2 has it, where we have no long vectors
		i.halves = true
	default:
		panic("x86: bad option of an intrinsic: " + option)
	}
}

var laneLetters = [...]graph.Type{
	'C': graph.I8, 'H': graph.I16, 'D': graph.I32, 'Q': graph.I64, 'S': graph.F32, 'R': graph.F64, 'V': graph.I8,
}

var scalarLetters = map[string]graph.Type{
	"c": graph.I8, "h": graph.I16, "w": graph.I32, "l": graph.I64, "f": graph.F32, "d": graph.F64, "p": graph.Ptr,
	"n": graph.I32, "F": graph.I1, "L": graph.I32, "Kc": graph.I8, "Kw": graph.I32,
}

func typeNamed(word string, length, maskLanes int) graph.Type {
	if word == "K" {
		return graph.Vector(graph.I1, maskLanes)
	}
	if int(word[0]) >= len(laneLetters) || laneLetters[word[0]] == graph.Void {
		return scalarLetters[word]
	}
	if word[1:] == "x" {
		length = 16
	} else if len(word) > 1 {
		length = max(length/int(word[1]-'0'), 16)
	}
	lane := laneLetters[word[0]]
	return graph.Vector(lane, length/int(lane.Bytes()))
}

// findSources takes digits that say which of the sources in LLVM's order each is, or none if they agree.
func (i *Intrinsic) findSources(order string) {
	var sources []int
	for operand, role := range i.Roles() {
		if role != MergingMask && role != ZeroingMask && role != Passthrough {
			sources = append(sources, operand)
		}
	}
	for _, digit := range order {
		i.Sources = append(i.Sources, sources[digit-'0'])
	}
	if order == "" {
		i.Sources = sources
	}
}

// Roles lists those of the operands.
func (i *Intrinsic) Roles() []Role {
	var roles []Role
	for _, p := range i.Params {
		if !p.Role.IsConstant() {
			roles = append(roles, p.Role)
		}
	}
	return roles
}

func (i *Intrinsic) has(role Role) bool {
	return slices.ContainsFunc(i.Params, func(p IntrinsicParam) bool { return p.Role == role })
}

// Tests reports whether its last result is read from the flags.
func (i *Intrinsic) Tests() bool {
	return len(i.Results) > 0 && i.Results[len(i.Results)-1] == graph.I1
}

// suits reports whether f is a form of the instruction that i can be.
func (i *Intrinsic) suits(f *form) bool {
	hasImmediate := f.at[inImm] >= 0 && f.params[f.at[inImm]].kinds == kindImm
	givesMask := len(f.params) > 0 && f.params[0].role == mir.Def && f.params[0].kinds == kindMask
	return hasImmediate == i.has(Immediate) && givesMask == i.InMask && (f.sizes == 0 || int(f.sizes)&i.Size != 0)
}

func (i *Intrinsic) describeForm() {
	forms := formsOf(i.Op)
	f := &forms[slices.IndexFunc(forms, func(f form) bool { return i.suits(&f) })]
	i.Folds, i.IsAligned = -1, f.encodable == legacy && f.quirks&sse == 0
	if at := int(f.at[inRM]); at >= 0 && !i.has(Count) && !i.has(Memory) {
		if p := &f.params[at]; p.role == mir.Use && p.kinds&kindMemory != 0 {
			i.Folds = at - slices.IndexFunc(f.params, func(p param) bool { return p.role == mir.Use })
			i.FoldedBytes = int(p.width.bytes(uint8(i.Size)))
		}
	}
	if len(i.Results) == 1 && f.sizes >= 16 && !i.InMask && !i.has(MergingMask) && !i.has(ZeroingMask) {
		i.Lanewise = int64(f.params[0].width.bytes(uint8(i.Size))) == i.Results[0].Bytes()
	}
}

// RunsOn reports whether m has the instruction, whole or for each half.
func (i *Intrinsic) RunsOn(m Machine) bool {
	if i.halves && m.Has(cpu.AVX) && m.VectorBits() < 8*i.Size {
		return IntrinsicCall(m.HalveIntrinsic(int64(i.Call()))).Intrinsic().RunsOn(m)
	}
	isVector := func(p IntrinsicParam) bool { return p.Type.IsVector() }
	needsEVEX := i.has(MergingMask) || i.has(ZeroingMask) || i.has(RoundingArg) || i.has(SilenceArg)
	if needsEVEX && !m.Has(cpu.AVX512) || !m.HasFloats() && slices.ContainsFunc(i.Params, isVector) {
		return false
	}
	return slices.ContainsFunc(formsOf(i.Op), func(f form) bool {
		return i.suits(&f) && f.encodings(m.Features, i.Size) != 0
	})
}

func (Machine) HalveIntrinsic(aux int64) int64 {
	rows, _ := intrinsicIndex()
	return aux>>immediateShift<<immediateShift | int64(rows[uint16(aux)].half)
}

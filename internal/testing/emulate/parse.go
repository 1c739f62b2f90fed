package emulate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type operandKind uint8

const (
	immediate operandKind = iota // also the target of a jump
	general
	vectorRegister
	maskRegister
	inMemory
)

type operand struct {
	kind      operandKind
	number    int
	size      int    // of a register, in bytes
	value     uint64 // an immediate or a displacement
	label     string // whose address is added to value
	base      int    // a general register, or noRegister
	index     int
	scale     uint64
	broadcast bool
}

const noRegister = -1

type instruction struct {
	text    string
	run     func(*machine, *instruction)
	args    []operand // in Intel order
	size    int       // the mnemonic's suffix, or else the longest vector register
	mask    int       // zero for none
	zeroing bool
	legacy  bool // an SSE instruction, which keeps the upper lanes
}

// ErrUnknown is the error for an instruction that the emulator lacks.
var ErrUnknown = errors.New("the emulator does not know this instruction")

var (
	maskPattern    = regexp.MustCompile(`\{%k([1-7])\}(\{z\})?$`)
	addressPattern = regexp.MustCompile(`^(-?\d*)(?:\((%\w+)?(?:,(%\w+)(?:,(\d))?)?\))?$`)
	symbolPattern  = regexp.MustCompile(`^(.*?)([+-]\d+)?\(%rip\)$`)
)

var registers = func() map[string]operand {
	all := map[string]operand{}
	addGeneral := func(number int, names ...string) {
		for i, name := range names {
			all["%"+name] = operand{kind: general, number: number, size: 8 >> i}
		}
	}
	for i, name := range strings.Fields("ax cx dx bx sp bp si di") {
		addGeneral(i, "r"+name, "e"+name, name, strings.TrimSuffix(name, "x")+"l")
		high := "r" + strconv.Itoa(8+i)
		addGeneral(8+i, high, high+"d", high+"w", high+"b")
		all["%k"+strconv.Itoa(i)] = operand{kind: maskRegister, number: i, size: 8}
	}
	for i := range 32 {
		for j, name := range []string{"%xmm", "%ymm", "%zmm"} {
			all[name+strconv.Itoa(i)] = operand{kind: vectorRegister, number: i, size: 16 << j}
		}
	}
	return all
}()

func parseInstruction(line string) (instruction, error) {
	in := instruction{text: line}
	mnemonic, args, _ := strings.Cut(strings.TrimPrefix(line, "lock "), "\t")
	if strings.HasSuffix(args, "}") {
		if match := maskPattern.FindStringSubmatch(args); match != nil {
			args = strings.TrimSuffix(args, match[0])
			in.mask = int(match[1][0] - '0')
			in.zeroing = match[2] != ""
		}
	}
	isJump := mnemonic[0] == 'j' || mnemonic == "call"
	for text := range strings.SplitSeq(args, ", ") {
		if text == "" {
			break
		}
		arg, err := parseOperand(text, isJump)
		if err != nil {
			return in, err
		}
		if arg.kind == vectorRegister {
			in.size = max(in.size, arg.size)
		}
		in.args = append(in.args, arg)
	}
	slices.Reverse(in.args)
	if !in.findVector(mnemonic) && !in.findMask(mnemonic) && !in.findScalar(mnemonic) {
		return in, ErrUnknown
	}
	return in, nil
}

func parseOperand(text string, isJump bool) (operand, error) {
	text, indirect := strings.CutPrefix(text, "*")
	if isJump && !indirect {
		return operand{label: strings.TrimSuffix(text, "@PLT")}, nil
	}
	if r, ok := registers[text]; ok {
		return r, nil
	}
	if text[0] == '$' {
		value, err := strconv.ParseInt(text[1:], 10, 64)
		return operand{value: uint64(value)}, err
	}
	arg := operand{kind: inMemory, base: noRegister, index: noRegister, scale: 1}
	text, _, arg.broadcast = strings.Cut(text, "{1to")
	var disp string
	if match := addressPattern.FindStringSubmatch(text); match != nil {
		disp = match[1]
		if match[2] != "" {
			arg.base = registers[match[2]].number
		}
		if match[3] != "" {
			arg.index = registers[match[3]].number
		}
		if match[4] != "" {
			arg.scale = uint64(match[4][0] - '0')
		}
	} else if match := symbolPattern.FindStringSubmatch(text); match != nil {
		arg.label, disp = match[1], match[2]
	} else {
		return arg, fmt.Errorf("cannot read the operand %s", text)
	}
	if disp == "" {
		return arg, nil
	}
	value, err := strconv.ParseInt(disp, 10, 32)
	arg.value = uint64(value)
	return arg, err
}
